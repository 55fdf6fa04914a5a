"""What people write to compare two result files, as a peer for `scopestore compare`."""

import sys

import pandas as pd
from scipy import stats

old, new = (pd.read_csv(path) for path in sys.argv[1:])
both = old.merge(new, on=["id", "category"], suffixes=("_old", "_new"))
for name in old.columns[2:]:
    before, after = both[f"{name}_old"], both[f"{name}_new"]
    print(name, before.mean(), after.mean(), "p =", stats.ttest_rel(after, before).pvalue)
    print((after - before).groupby(both.category).mean().sort_values().head())
print("regressed:", both.id[both.correct_new < both.correct_old].head(10).tolist())
