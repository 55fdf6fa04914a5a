"""Comparisons as HTML: for the review page, and as one self-contained file."""
