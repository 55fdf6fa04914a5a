"""`audit`: whether the baselines got where they are by the rules."""
