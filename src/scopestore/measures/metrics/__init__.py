"""One definition of each figure, for compare, gate, show, list, history and the page.

docs/measures.md defines them.
"""
