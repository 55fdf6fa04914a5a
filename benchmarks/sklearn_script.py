"""What someone would write to compare two classifiers: a paired bootstrap with scikit-learn.

Run as: python sklearn_script.py OLD.csv NEW.csv
"""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, f1_score

DRAWS = 2000

old, new = (pd.read_csv(path, index_col="id") for path in sys.argv[1:])
labels, before, after = old.y_true.to_numpy(), old.y_pred.to_numpy(), new.y_pred[old.index].values
random = np.random.default_rng(0)
differences = []
for _ in range(DRAWS):
    rows = random.integers(len(labels), size=len(labels))
    figures = [
        (
            accuracy_score(labels[rows], side[rows]),
            f1_score(labels[rows], side[rows], average="macro"),
        )
        for side in (before, after)
    ]
    differences.append(np.subtract(figures[1], figures[0]))
print(np.quantile(differences, [0.025, 0.975], axis=0))
