"""Simulated tables of predictions whose truth is known.

Each function draws one system's columns for the cases that `shared` draws, with its own `luck`.
At a `loss` of 0 it draws the baseline, and at 1 a system that is plainly worse.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import expit

import scopestore
from scopestore import Options, RunComparison

Columns = dict[str, Any]

_VOCABULARY = np.array([f"w{number}" for number in range(500)])


def rare_class(shared: Generator, luck: Generator, loss: float) -> Columns:
    labels = shared.choice(3, 1000, p=[0.57, 0.4, 0.03])
    ease = shared.normal(0, 1.5, 1000) + np.where(labels == 2, 1 - 1.8 * loss, 3)
    is_right = luck.random(1000) < expit(ease)
    wrong = np.where(luck.random(1000) < 0.1, (labels == 2) + 2 * (labels != 2), labels == 0)
    return {"y_true": labels, "y_pred": np.where(is_right, labels, wrong)}


def ranked(shared: Generator, luck: Generator, loss: float) -> Columns:
    labels = (shared.random(500) < 0.2).astype(int)
    logits = shared.normal(2 * labels - 2, 1) + luck.normal(0, 0.5 + 0.5 * loss, 500)
    return {"y_true": labels, "y_pred": (logits > 0).astype(int), "probability": expit(logits)}


def heavy_tails(shared: Generator, luck: Generator, loss: float) -> Columns:
    labels = shared.normal(100, 20, 500)
    errors = shared.standard_t(2.5, 500) + (1 + 0.35 * loss) * luck.standard_t(2.5, 500)
    return {"y_true": labels, "y_pred": labels + errors}


def speech(shared: Generator, luck: Generator, loss: float) -> Columns:
    lengths = 2 + shared.geometric(0.1, 200)
    spoken = [shared.choice(_VOCABULARY, length) for length in lengths]
    rates = expit(shared.normal(-2, 1, 200) + luck.normal(0.25 * loss, 0.5, 200))
    heard = [
        np.where(luck.random(len(words)) < rate, "um", words)
        for words, rate in zip(spoken, rates, strict=True)
    ]
    return {"reference": list(map(" ".join, spoken)), "hypothesis": list(map(" ".join, heard))}


def weighted(shared: Generator, luck: Generator, loss: float) -> Columns:
    weights, ease = shared.lognormal(0, 1, 500), shared.normal(1, 2, 500)
    return {"correct": luck.random(500) < expit(ease - 0.9 * loss), "sample_weight": weights}


def clustered(shared: Generator, luck: Generator, loss: float) -> Columns:
    """Ten questions on each of 20 passages. A system reads a whole passage well or badly."""
    passages = np.repeat(np.arange(20), 10)
    ease = shared.normal(1, 1, 200) + luck.normal(-1.3 * loss, 1.2, 20)[passages]
    return {"correct": luck.random(200) < expit(ease), "cluster": [f"p{n}" for n in passages]}


PREDICTORS: dict[str, Callable[[Generator, Generator, float], Columns]] = {
    "1,000 cases in 3 classes, 3% rare": rare_class,
    "500 probabilities": ranked,
    "500 heavy-tailed errors": heavy_tails,
    "200 transcripts": speech,
    "500 weighted cases": weighted,
    "20 clusters of 10": clustered,
}


def draw(name: str, seed: int, loss: float) -> tuple[Columns, Columns]:
    old, new = (
        PREDICTORS[name](np.random.default_rng(seed), np.random.default_rng([seed, side]), own)
        for side, own in ((1, 0.0), (2, loss))
    )
    return old, new


def judge(old: Columns, new: Columns) -> RunComparison:
    options = Options(columns={"cluster": "cluster"} if "cluster" in old else {})
    return scopestore.compare(_rows(old), _rows(new), options=options)


def _rows(columns: Columns) -> list[dict[str, Any]]:
    cells = zip(*(np.asarray(values).tolist() for values in columns.values()), strict=True)
    return [{"id": f"c{n}"} | dict(zip(columns, row, strict=True)) for n, row in enumerate(cells)]
