"""Judging challengers against a baseline: `compare`, `gate` and the review of either."""
