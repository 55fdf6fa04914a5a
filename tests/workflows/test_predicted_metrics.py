"""Figures of predictions in every command, against scikit-learn, jiwer, sacrebleu and sums."""

import json
import shlex
from pathlib import Path

import jiwer
import numpy as np
import pandas
import pytest
import sacrebleu
from sklearn import metrics

import scopestore
from scopestore import Options
from scopestore.errors import NotComparable
from scopestore.web.app import create_app
from scopestore.web.session import ReviewSession
from tests.builders import metric, write

CASES = 300
WORDS = ["the", "cat", "sat", "on", "a", "mat", "and", "slept", "all", "day"]


def classifier(noise, seed=1):
    labels = (np.random.default_rng(0).random(CASES) < 0.3).astype(int)
    logits = 4 * labels - 2 + np.random.default_rng(seed).normal(0, noise, CASES)
    chances = (1 / (1 + np.exp(-logits))).round(6)
    columns = {"y_true": labels, "y_pred": (chances > 0.5).astype(int), "probability": chances}
    return pandas.DataFrame({"id": range(CASES), **columns})


def regressor(noise):
    labels = np.random.default_rng(0).normal(50, 10, CASES).round(2)
    guesses = labels + np.random.default_rng(1).normal(noise, noise, CASES).round(2)
    return pandas.DataFrame({"id": range(CASES), "y_true": labels, "y_pred": guesses})


def transcriber(noise):
    draw = np.random.default_rng(0)
    said = [draw.choice(WORDS, draw.integers(5, 15)) for _ in range(CASES)]
    heard = [np.where(draw.random(len(words)) < noise / 20, "um", words) for words in said]
    texts = {"reference": list(map(" ".join, said)), "output": list(map(" ".join, heard))}
    return pandas.DataFrame({"id": range(CASES), **texts})


def of_classes(score, **settings):
    return lambda t: score(t.y_true, t.y_pred, sample_weight=t.get("sample_weight"), **settings)


def of_chances(score):
    return lambda t: score(t.y_true, t.probability, sample_weight=t.get("sample_weight"))


def of_texts(score):
    return lambda t: score(list(t.output), [list(t.reference)]).score


FIGURES = {
    "macro_f1": (classifier, of_classes(metrics.f1_score, average="macro")),
    "mcc": (classifier, of_classes(metrics.matthews_corrcoef)),
    "recall:0": (classifier, of_classes(metrics.recall_score, pos_label=0)),
    "auroc": (classifier, of_chances(metrics.roc_auc_score)),
    "brier": (classifier, of_chances(metrics.brier_score_loss)),
    "rmse": (regressor, of_classes(metrics.root_mean_squared_error)),
    "r2": (regressor, of_classes(metrics.r2_score)),
    "corpus_wer": (transcriber, lambda t: jiwer.wer(list(t.reference), list(t.output))),
    "corpus_bleu": (transcriber, of_texts(sacrebleu.corpus_bleu)),
}


def saved(old, new):
    old.to_csv("old.csv", index=False)
    new.to_csv("new.csv", index=False)
    return "old.csv", "new.csv"


def figures(differences, name):
    (found,) = (one for one in differences if one.name == name)
    return [found.baseline, found.challenger]


def words_of(result):
    return " ".join(result.output.split())


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_in_every_command(name, store, run_cli):
    model, right = FIGURES[name]
    old, new = model(1), model(4)
    saved(old, new)
    run_cli("import", "old.csv", "--baseline", "main", "--metric", name, "--primary", name)
    result = scopestore.compare("main", "new.csv", store=store)
    assert (result.verdict, result.blocking) == ("old-better", True)
    assert figures(result.metrics, name) == pytest.approx([right(old), right(new)])
    assert result.cases.regressed

    (point,) = scopestore.score_history("main", name, store=store)
    assert point.value == pytest.approx(right(old))
    shown = run_cli("baseline", "log", "main", "--metric", name).output.splitlines()[1].split()[3]
    assert float(shown) == pytest.approx(right(old), rel=0.01)
    assert f"{name} {shown}," in words_of(run_cli("list"))
    assert f"{name} {shown} " in words_of(run_cli("show", "main"))

    is_loss = right(new) > right(old)
    bound = {"at_most" if is_loss else "at_least": (right(old) + right(new)) / 2}
    for rule in (bound, {"not_worse": "noise"}):
        rules = {"require": [{"metric": name, **rule}]}
        selection = scopestore.gate(rules, "main", "new.csv", "old.csv", store=store)
        assert sorted(one.result for one in selection.candidates) == ["qualifies", "rejected"]
        assert selection.winner == point.move.target
    run_cli("audit", "--recompute")


@pytest.mark.parametrize("name", ["macro_f1", "auroc", "rmse"])
def test_slices_repeats_and_weights(name):
    model, right = FIGURES[name]
    extra = {"region": ["north", "south"] * (CASES // 2), "sample_weight": np.arange(CASES) % 7}
    sides = [[model(n).assign(**extra) for n in noises] for noises in ((1, 1.2), (3, 4))]
    tables = (pandas.concat(t.assign(seed=n) for n, t in enumerate(side)) for side in sides)
    result = scopestore.compare(*saved(*tables))
    whole = [np.mean([right(t) for t in side]) for side in sides]
    north = [np.mean([right(t[t.region == "north"]) for t in side]) for side in sides]
    assert figures(result.metrics, name) == pytest.approx(whole)
    assert figures([s for s in result.slices if s.value == "north"], name) == pytest.approx(north)


def test_copies_in_a_cluster_add_no_evidence():
    old, new = (pandas.concat([classifier(1.5, seed)[:30]] * 10) for seed in (1, 3))
    ids = {"id": range(CASES), "passage": old.id}
    files = saved(old.assign(**ids), new.assign(**ids))
    assert scopestore.compare(*files).blocking
    clustered = scopestore.compare(*files, options=Options(columns={"passage": "cluster"}))
    originals = scopestore.compare(*saved(old[:30], new[:30]))
    assert not clustered.blocking
    assert [m.p for m in clustered.metrics] == pytest.approx([m.p for m in originals.metrics])


def test_without_noise_one_lost_case_blocks():
    old = classifier(0.5)
    new = old.assign(y_pred=np.where(old.id == 7, 1 - old.y_true, old.y_pred))
    assert scopestore.compare(*saved(old, new)).verdict == "tie"
    result = scopestore.compare("old.csv", "new.csv", deterministic=True)
    assert (result.blocking, result.cases.regressed) == (True, ["7"])


@pytest.mark.parametrize("model", [classifier, regressor, transcriber])
def test_a_waiver_covers_its_loss_and_no_larger_one(model, run_cli):
    command = ["compare", *saved(model(1), model(3)), "--fail-on-regression"]
    write("scopestore.toml", run_cli(*command, exit=11).stdout.split("scopestore.toml:")[1])
    run_cli(*command)
    saved(model(1), model(8))
    run_cli(*command, exit=11)


@pytest.mark.parametrize("form", ["text", "markdown", "html", "page"])
def test_reports_give_the_kind_the_figures_and_the_confusions(form, store):
    old, new = (
        t.replace({"y_true": {0: "ham", 1: "spam"}, "y_pred": {0: "ham", 1: "spam"}})
        for t in (classifier(1), classifier(4))
    )
    scopestore.import_results(saved(old, new)[0], store=store)
    result = scopestore.compare("old.csv", "new.csv", store=store)
    if form == "page":
        sides = {"old": result.linked("baseline")[0], "new": result.linked("challenger")[0]}
        client = create_app(ReviewSession(store)).test_client()
        shown = client.get("/compare", query_string=sides).text
    else:
        shown = scopestore.render(result, form)
    assert "spam as the positive one" in shown
    assert f"{metrics.roc_auc_score(new.y_true, new.probability):.3f}" in shown
    before, after = (metrics.confusion_matrix(t.y_true, t.y_pred)[0, 1] for t in (old, new))
    assert f"+{after - before}" in shown.split("onfusions that changed most")[1]


@pytest.mark.parametrize("details", [True, False])
def test_a_verdict_needs_no_text(details, store, run_cli):
    old, new = transcriber(1), transcriber(4)
    options = Options(metrics="corpus_bleu", details=details)
    scopestore.import_results(saved(old, new)[0], store=store, baseline="main", options=options)
    first = scopestore.compare("main", "new.csv", store=store, options=options)
    for entry in list(store.entries("scopestore.case-details/1")):
        store.redact(entry.id, reason="private")
    sides = first.linked("baseline")[0], first.linked("challenger")[0]
    assert b"slept" not in b"".join(map(store.get_raw, (*sides, first.id)))
    again = scopestore.compare(*sides, store=store)
    right = FIGURES["corpus_bleu"][1]
    assert figures(again.metrics, "corpus_bleu") == pytest.approx([right(old), right(new)])
    assert "No finding" in run_cli("audit", "--recompute").output


def test_a_changed_label_is_an_edited_case():
    old = classifier(1)
    new = old.assign(y_true=np.where(old.id == 7, 1 - old.y_true, old.y_true))
    assert scopestore.compare(*saved(old, new)).cases.edited == ["7"]


def renamed(**names):
    return lambda t: t.rename(columns=names)


def with_inputs(**named):
    draw = np.random.default_rng(2)
    inputs = {name: draw.choice(values, CASES) for name, values in named.items()}
    return lambda t: t.assign(**inputs)


@pytest.mark.parametrize(
    ("model", "change", "advice"),
    [
        (classifier, lambda t: t.astype({"y_true": bool, "y_pred": float}), None),
        (classifier, renamed(probability="score"), None),
        (classifier, renamed(y_true="true_label", y_pred="label", probability="score"), None),
        (classifier, renamed(y_true="obs", y_pred="predict"), None),
        (classifier, with_inputs(poutcome=["other"] * 8 + ["failure", "success"]), None),
        (classifier, with_inputs(capital_loss=[0, 90], fnlwgt=[3, 8], education_num=[9, 13]), None),
        (regressor, lambda t: t.assign(error=t.y_true - t.y_pred), None),
        (classifier, renamed(y_true="Survived", y_pred="Predicted"), "--column survived=label"),
        (regressor, renamed(y_true="rating", y_pred="prediction"), "--column rating=label"),
        (
            classifier,
            lambda t: t[["id", "y_true"]].assign(score=t.probability),
            "--column score=probability",
        ),
        (
            classifier,
            lambda t: t[["id"]].assign(label=t.y_true, score=t.probability),
            "--column score=probability",
        ),
        (
            classifier,
            lambda t: t.drop(columns="probability").assign(score=abs(t.probability - 0.5) + 0.5),
            "--column score=probability",
        ),
    ],
)
def test_a_worse_model_does_not_pass_under_other_headers(model, change, advice, run_cli):
    old, new = model(1.5), model(4)
    command = ["compare", *saved(change(old), change(new)), "--fail-on-regression", "--format=json"]
    if advice:
        assert advice in words_of(run_cli(*command, exit=4))
    first = json.loads(run_cli(*command, *shlex.split(advice or ""), exit=11).stdout)["metrics"][0]
    right = metrics.accuracy_score if model is classifier else metrics.mean_absolute_error
    assert first["challenger"] == pytest.approx(right(new.y_true, new.y_pred))


def test_probabilities_that_say_nothing_are_a_loss():
    old = classifier(1)
    new = old.assign(probability=np.random.default_rng(3).random(CASES))
    result = scopestore.compare(*saved(old, new))
    right = FIGURES["auroc"][1]
    assert result.blocking
    assert figures(result.metrics, "auroc") == pytest.approx([right(old), right(new)])


def test_empty_probabilities_get_a_warning():
    result = scopestore.compare(*saved(classifier(1), classifier(1).assign(probability=None)))
    assert f"unknown in {CASES} rows" in scopestore.render(result, "markdown")


@pytest.mark.parametrize("name", ["weight", "weights", "instance_weight", "Sample Weight"])
def test_a_weighted_fall_is_no_gain(name):
    heavy = np.arange(200) < 20
    old = pandas.DataFrame({"id": range(200), name: np.where(heavy, 30, 1), "correct": heavy})
    result = scopestore.compare(*saved(old, old.assign(correct=~heavy)))
    assert result.verdict == "old-better"
    assert figures(result.metrics, "correct") == pytest.approx([600 / 780, 180 / 780])


def test_options_that_come_after_the_baseline_was_stored(store):
    old, new = classifier(1), classifier(4)
    scopestore.import_results(saved(old, new)[0], store=store, baseline="main")
    options = Options(metrics="recall:False", positive="True")
    result = scopestore.compare("main", "new.csv", store=store, options=options)
    right = FIGURES["recall:0"][1]
    assert figures(result.metrics, "recall:False") == pytest.approx([right(old), right(new)])
    for options in (Options(positive="0"), Options(task="numbers")):
        with pytest.raises(NotComparable, match="Import its file again"):
            scopestore.compare("main", "new.csv", store=store, options=options)


@pytest.mark.parametrize(
    ("above", "below"), [("errors", "words"), ("cost_usd", "solved"), ("total_tokens", "solved")]
)
def test_a_ratio_of_the_policy(above, below, store, run_cli):
    draw = np.random.default_rng(0)
    sizes = draw.integers(0, 2 if below == "solved" else 40, CASES)
    old = pandas.DataFrame({"id": range(CASES), above: draw.integers(0, 9, CASES), below: sizes})
    new = old.assign(**{above: old[above] + draw.integers(0, 3, CASES)})
    before, after = (t[above].sum() / t[below].sum() for t in (old, new))
    ratio = f'numerator = "{above}"\ndenominator = "{below}"\nbetter = "lower"'
    write("scopestore.toml", f"[compare.ratios.own]\n{ratio}")
    scopestore.import_results(saved(old, new)[0], store=store, baseline="main")
    result = scopestore.compare("main", "new.csv", store=store)
    assert result.blocking
    assert figures(result.metrics, "own") == pytest.approx([before, after])
    (point,) = scopestore.score_history("main", "own", store=store)
    assert point.value == pytest.approx(before)
    rules = {"require": [{"metric": "own", "at_most": (before + after) / 2}]}
    assert scopestore.gate(rules, "main", "new.csv", store=store).candidates[0].result == "rejected"
    Path("scopestore.toml").unlink()
    run_cli("audit", "--recompute")


def test_a_ratio_of_columns_that_are_no_figures_says_how_to_read_them(run_cli):
    table = classifier(1).assign(edits=2, words=lambda t: t.id + 1)
    ratio = '{ numerator = "edits", denominator = "words", better = "lower" }'
    write("scopestore.toml", f"[compare.ratios]\nown = {ratio}")
    command = ["compare", *saved(table, table.assign(edits=3)), "--fail-on-regression"]
    assert "--column edits=count" in words_of(run_cli(*command))
    run_cli(*command, "--column=edits=count", "--column=words=count", exit=11)


def test_pairing_by_id_does_not_excuse_another_label():
    old = classifier(1)
    result = scopestore.compare(old, old.assign(y_true=old.y_pred), pair_by="id")
    assert len(result.cases.edited) == (old.y_true != old.y_pred).sum() > 0
    assert result.verdict != "new-better"


def test_what_an_errored_case_cost_is_in_a_ratio():
    ratio = '[compare.ratios.price]\nnumerator = "cost"\ndenominator = "solved"\nbetter = "lower"'
    write("scopestore.toml", ratio)
    write("a.csv", "id,solved,cost,error\na,1,1,\nb,1,2,\nc,,9,timeout\n")
    assert metric(scopestore.compare("a.csv", "a.csv"), "price").baseline == (1 + 2 + 9) / 2
