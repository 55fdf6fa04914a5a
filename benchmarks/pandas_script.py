"""What people write to compare two result files, as a peer for `scopestore compare`."""

import sys

import pandas as pd
from scipy import stats

old, new = (pd.read_csv(path) for path in sys.argv[1:])
both = old.merge(new, on=["id", "category"], suffixes=("_old", "_new"))
both["change"] = both.correct_new - both.correct_old
print(both[["correct_old", "correct_new", "change"]].mean())
print("p =", stats.ttest_rel(both.correct_new, both.correct_old).pvalue)
print(both.groupby("category").change.mean().sort_values().head())
print("regressed:", both.id[both.change < 0].head(10).tolist())
