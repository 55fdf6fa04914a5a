"""Figures that are worked out from what cases predicted or counted, such as F1, RMSE and BLEU.

docs/measures.md defines them.
"""
