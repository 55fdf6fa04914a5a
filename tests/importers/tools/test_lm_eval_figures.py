"""lm-evaluation-harness's corpus figures, against totals that are made as it makes them."""

import json
import math
import random
import sys

import pytest
import sacrebleu
from sklearn.metrics import f1_score, matthews_corrcoef

import scopestore
from scopestore.errors import NotFound
from tests.builders import write, write_json

TIME = "2026-01-02T03-04-05.678901"
WORDS = ["the", "cat", "sat", "on", "a", "mat", "and", "slept", "all", "day."]


def of_texts(corpus_score):
    return lambda pairs: corpus_score([p[1] for p in pairs], [[p[0] for p in pairs]]).score


def per_unit(pairs):
    return sum(pair[0] for pair in pairs) / sum(pair[1] for pair in pairs)


def choice(draw, skill):
    gold = draw.randrange(2)
    return [gold, gold if draw.random() < skill else 1 - gold]


def translation(draw, skill):
    words = draw.choices(WORDS, k=12)
    return [" ".join(words), " ".join(w if draw.random() < skill else "um" for w in words)]


def likelihood(draw, skill):
    words = draw.randrange(5, 50)
    return [-words * (1 + draw.random()) / skill, words]


# By metric: what a document logs, and the harness's aggregation of that.
FIGURES = {
    "mcc": (choice, lambda pairs: matthews_corrcoef(*zip(*pairs, strict=True))),
    "f1": (choice, lambda pairs: f1_score(*zip(*pairs, strict=True))),
    "bleu": (translation, of_texts(sacrebleu.corpus_bleu)),
    "chrf": (translation, of_texts(sacrebleu.corpus_chrf)),
    "ter": (translation, of_texts(sacrebleu.corpus_ter)),
    "word_perplexity": (likelihood, lambda pairs: math.exp(-per_unit(pairs))),
    "bits_per_byte": (likelihood, lambda pairs: -per_unit(pairs) / math.log(2)),
    "perplexity": (
        lambda draw, skill: -(1 + draw.random()) / skill,
        lambda values: math.exp(-sum(values) / len(values)),
    ),
}


def output(folder, metric, skill, tasks=("t",), **entry):
    """Write an output folder, and return each task's total."""
    log, aggregate = FIGURES[metric]
    totals = {}
    for task in tasks:
        draw = random.Random(task)
        logged = [log(draw, skill) for _ in range(80)]
        rows = ({"doc_id": n, "doc": {"n": n}, metric: value} for n, value in enumerate(logged))
        write(f"{folder}/samples_{task}_{TIME}.jsonl", "\n".join(map(json.dumps, rows)))
        totals[task] = float(aggregate(logged))
    results = {
        "results": {task: {f"{metric},none": total} for task, total in totals.items()},
        "configs": {task: {"metric_list": [{"metric": metric, **entry}]} for task in tasks},
        "versions": dict.fromkeys(tasks, 1),
        "n-shot": dict.fromkeys(tasks, 0),
        "model_name": folder,
    }
    write_json(f"{folder}/results_{TIME}.json", results)
    return totals


@pytest.mark.parametrize("metric", FIGURES)
def test_each_tasks_figure_is_the_tools_own_and_is_tested(metric):
    old, new = output("old", metric, 0.6, "tu"), output("new", metric, 0.95, "tu")
    result = scopestore.compare("old", "new")
    found = {figure.name: figure for figure in result.metrics if figure.primary}
    assert found.keys() == {f"t/{metric}", f"u/{metric}"}
    for task in "tu":
        figure = found[f"{task}/{metric}"]
        assert (figure.baseline, figure.challenger) == pytest.approx((old[task], new[task]))
    assert result.verdict == "new-better"
    assert not result.reported
    assert not scopestore.compare("new", "old").passed


@pytest.mark.parametrize("metric", ["mcc", "bleu", "word_perplexity"])
def test_a_figure_is_gated_followed_and_recomputed(metric, store):
    good, poor, name = output("good", metric, 0.95), output("poor", metric, 0.5), f"t/{metric}"
    scopestore.import_results("good", store=store, baseline="main")
    result = scopestore.compare("main", "poor", store=store)
    assert result.blocking
    assert [m.challenger for m in result.metrics if m.name == name] == pytest.approx([poor["t"]])
    rules = {"require": [{"metric": name, "not_worse": "noise"}]}
    assert scopestore.gate(rules, "main", "poor", store=store).candidates[0].result == "rejected"
    (point,) = scopestore.score_history("main", name, store=store)
    assert point.value == pytest.approx(good["t"])
    assert scopestore.audit(store=store, recompute=True).ok


def test_an_aggregation_of_the_tasks_own_stays_untested():
    for folder in ("old", "new"):
        output(folder, "f1", 0.6, aggregation="def macro_f1(items): ...")
    assert [figure.name for figure in scopestore.compare("old", "new").reported] == ["t/f1"]


def test_bleu_is_not_read_without_its_extra(monkeypatch):
    output("old", "bleu", 0.6)
    monkeypatch.setitem(sys.modules, "sacrebleu", None)
    with pytest.raises(NotFound, match="translation extra"):
        scopestore.compare("old", "old")
