"""`import`, `put` and `baseline set`: storing what a user hands over."""
