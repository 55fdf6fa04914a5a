"""Figures of predictions against scikit-learn, jiwer and sacrebleu, and their slopes."""

import json
import warnings
from functools import partial

import jiwer
import numpy as np
import pytest
import sacrebleu
from scipy.stats import binomtest
from sklearn import metrics as sk

import scopestore
from scopestore import Options
from scopestore.measures.metrics.run_metrics import RunMetrics
from scopestore.records.run_sets import RunSet
from scopestore.workflows.loading.loader import Loader
from tests.builders import metric

SEEDS = range(25)
WORDS = ["the", "cat", "Cat", "sat", "down,", "ein", "Häuschen", "42", "."]

OF_CLASSES = {
    "accuracy": sk.accuracy_score,
    "macro_f1": partial(sk.f1_score, average="macro", zero_division=0),
    "weighted_f1": partial(sk.f1_score, average="weighted", zero_division=0),
    "mcc": sk.matthews_corrcoef,
    "f1:0": partial(sk.f1_score, labels=[0], average="macro", zero_division=0),
    "precision:0": partial(sk.precision_score, labels=[0], average="macro", zero_division=0),
    "recall:0": partial(sk.recall_score, labels=[0], average="macro", zero_division=0),
}
OF_PROBABILITIES = {
    "auroc": sk.roc_auc_score,
    "average_precision": sk.average_precision_score,
    "log_loss": sk.log_loss,
    "brier": sk.brier_score_loss,
}
OF_NUMBERS = {
    "rmse": sk.root_mean_squared_error,
    "mae": sk.mean_absolute_error,
    "r2": sk.r2_score,
}
OF_TEXT = {
    "corpus_wer": jiwer.wer,
    "corpus_cer": jiwer.cer,
    "corpus_bleu": lambda wanted, got: sacrebleu.corpus_bleu(got, [wanted]).score,
    "corpus_chrf": lambda wanted, got: sacrebleu.corpus_chrf(got, [wanted]).score,
}


def rows(**columns):
    columns = {name: values for name, values in columns.items() if values is not None}
    cells = zip(*(np.asarray(values).tolist() for values in columns.values()), strict=True)
    return [
        {"id": f"c{n:04}"} | dict(zip(columns, row, strict=True)) for n, row in enumerate(cells)
    ]


def measured(source, names=(), **options):
    loader = Loader(None, Options(metrics=list(names), **options))
    return RunMetrics.of(loader.load(source, RunSet).content)


def weights(random, cases):
    return random.integers(1, 9, cases) / 2 if random.random() < 0.5 else None


def classified(seed):
    """Labels and predictions. Often a class is never predicted, or is only predicted."""
    random = np.random.default_rng(seed)
    cases, classes = random.integers(8, 60), random.integers(2, 6)
    labels = np.append([0, 1], random.integers(classes, size=cases - 2))
    guesses = random.integers(seed % 2, classes + seed % 3, size=cases)
    predictions = np.where(random.random(cases) < 0.5, np.maximum(labels, seed % 2), guesses)
    predictions[1] = 1
    return rows(y_true=labels, y_pred=predictions, sample_weight=weights(random, cases))


def with_probabilities(seed):
    """Two classes. Rounding ties many probabilities, and makes some exactly 0 or 1."""
    random = np.random.default_rng(seed)
    cases = random.integers(8, 60)
    labels = np.append([0, 1], random.integers(2, size=cases - 2))
    chances = np.clip(random.normal(0.3 + 0.4 * labels, 0.3), 0, 1).round(1 + seed % 3)
    return rows(
        y_true=labels,
        y_pred=(chances > 0.5).astype(int),
        probability=chances,
        sample_weight=weights(random, cases),
    )


def regressed(seed):
    random = np.random.default_rng(seed)
    cases = random.integers(8, 60)
    labels = random.normal(10.0 ** (seed % 7), 5, cases)
    predictions = labels + random.standard_t(2, cases)
    return rows(y_true=labels, y_pred=predictions, sample_weight=weights(random, cases))


def transcribed(seed):
    """Sentences with words changed or dropped. Some predictions are empty."""
    random = np.random.default_rng(seed)
    wanted = [random.choice(WORDS, random.integers(5, 12)) for _ in range(random.integers(3, 20))]
    got = [
        [random.choice(WORDS) if random.random() < 0.3 else word for word in words[:length]]
        for words, length in zip(wanted, random.choice([0, 3, 9, 12], len(wanted)), strict=True)
    ]
    got[0] = wanted[0][1:]
    return rows(reference=list(map(" ".join, wanted)), hypothesis=list(map(" ".join, got)))


TASKS = {"probabilities": "classes"}
KINDS = {
    "classes": (classified, OF_CLASSES, "y_true", "y_pred"),
    "probabilities": (with_probabilities, OF_PROBABILITIES, "y_true", "probability"),
    "numbers": (regressed, OF_NUMBERS, "y_true", "y_pred"),
    "text": (transcribed, OF_TEXT, "reference", "hypothesis"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_figures_equal_those_of_the_usual_libraries(kind):
    draw, references, *columns = KINDS[kind]
    for seed in SEEDS:
        table = draw(seed)
        ours = measured(table, references, task=TASKS.get(kind, kind))
        given = [[row[column] for row in table] for column in columns]
        weighted = {}
        if "sample_weight" in table[0]:
            weighted["sample_weight"] = [row["sample_weight"] for row in table]
        for name, reference in references.items():
            expected = pytest.approx(reference(*given, **weighted), abs=1e-9)
            assert ours[name].value == expected, (name, seed)


@pytest.mark.parametrize("kind", KINDS)
def test_a_slope_is_what_a_little_more_weight_does_to_the_figure(kind):
    draw, names, *_ = KINDS[kind]
    for seed in SEEDS[:6]:
        ours = measured(draw(seed), names, task=TASKS.get(kind, kind))
        for values in (ours[name] for name in names if ours[name].formula):
            formula, inputs = values.formula.formula, [part[:, 0] for part in values.beside]
            even = np.ones(len(values.values))
            steps = 1e-5 * np.eye(len(even))
            up, down = (
                np.array([formula.figure(even + sign * step, *inputs) for step in steps])
                for sign in (1, -1)
            )
            expected = pytest.approx((up - down) / 2e-5, rel=1e-4, abs=1e-7)
            assert formula.slopes(even, *inputs) == expected, (values.name, seed)


def test_labels_of_one_class_have_no_auroc():
    table = rows(y_true=[1] * 4, y_pred=[1, 1, 0, 1], probability=[0.9, 0.8, 0.4, 0.7])
    ours = measured(table, ["mcc"])
    assert ours["auroc"].value is None
    with warnings.catch_warnings(action="ignore"):
        for name in ("accuracy", "macro_f1", "mcc"):
            assert ours[name].value == pytest.approx(OF_CLASSES[name]([1] * 4, [1, 1, 0, 1]))
    assert scopestore.compare(table, table).verdict == "tie"


def test_a_whole_number_is_one_class_however_it_is_written():
    old = rows(y_true=["1", "0", "1", "2"], y_pred=["1", "0", "0", "2"])
    new = rows(y_true=["1.0", "0.0", "1.0", "2.0"], y_pred=["1", "0.0", "0", "2.00"])
    result = scopestore.compare(old, new)
    assert (result.verdict, result.cases.edited) == ("tie", [])
    assert metric(result, "accuracy").challenger == 0.75


def test_the_interval_of_a_change_in_auroc_is_delongs():
    random = np.random.default_rng(0)
    labels = random.random(400) < 0.3
    shared = random.normal(labels, 1)
    scores = [1 / (1 + np.exp(-shared - random.normal(0, noise, 400))) for noise in (0.3, 0.8)]
    wins = np.subtract(*(own[labels][:, None] > own[~labels] for own in scores[::-1]), dtype=float)
    variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    sides = (rows(y_true=labels * 1, y_pred=(own > 0.5) * 1, probability=own) for own in scores)
    expected = wins.mean() + np.array([-1.96, 1.96]) * np.sqrt(variance)
    assert metric(scopestore.compare(*sides), "auroc").interval == pytest.approx(expected, abs=2e-4)


def test_eight_passes_of_eight_have_wilsons_interval():
    expected = binomtest(8, 8).proportion_ci(method="wilson")
    assert measured(rows(correct=[True] * 8))["correct"].interval() == pytest.approx(expected)


@pytest.fixture
def predictions(corpus):
    return corpus / "predictions"


def test_every_figure_of_the_corpus(predictions):
    expected = json.loads((predictions / "expected.json").read_text("utf-8"))
    files = [path for path in predictions.glob("*.csv") if path.stem != "pairwise"]
    assert len(files) == 19
    for path in files:
        runs = expected[path.stem]
        runs = list(map(_by_metric, runs if isinstance(runs, list) else [runs]))
        asked = [name for name in runs[0] if name.startswith("corpus_")]
        ours = measured(path, asked)
        for name in runs[0]:
            if path.stem.startswith("qa_"):
                found = [ours["correct"].value]
            else:
                found = ours[name].run_figures()
            assert found == pytest.approx([run[name] for run in runs]), (path.stem, name)
        if by_doc := len(runs) == 1 and expected[path.stem].get("by_doc"):
            slices = scopestore.compare(path, path).slices
            found = {one.value: one.baseline for one in slices if one.slice == "doc_id"}
            assert found == pytest.approx(by_doc)


def _by_metric(figures):
    """A file's expected figures under our names for them."""
    named = {}
    for name, figure in figures.items():
        if isinstance(figure, list):
            named |= {f"{name}:{label}": own for label, own in enumerate(figure)}
        elif name != "by_doc":
            named[name.removeprefix("mean_sentence_")] = figure
    return named


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("cancer_logreg", "cancer_nb", "old-better"),
        ("cancer_logreg", "cancer_dummy", "old-better"),
        ("cancer_tree", "cancer_logreg", "new-better"),
        ("digits_seeds_rf10", "digits_seeds_rf10_other_seeds", "tie"),
        ("digits_seeds_rf10", "digits_seeds_rf30", "new-better"),
        ("digits_seeds_rf10_other_seeds", "digits_seeds_rf30", "new-better"),
        ("diabetes_ridge", "diabetes_rf", "old-better"),
        ("mt_t5", "mt_flan", "old-better"),
    ],
)
def test_verdicts_on_real_models(predictions, old, new, verdict):
    result = scopestore.compare(predictions / f"{old}.csv", predictions / f"{new}.csv")
    assert result.verdict == verdict


def test_an_interval_counts_clusters(predictions):
    sides = [predictions / f"qa_{name}.csv" for name in ("promptA", "promptA_cut")]
    by_case = metric(scopestore.compare(*sides))
    by_document = metric(scopestore.compare(*sides, options=Options(columns={"doc_id": "cluster"})))
    assert by_case.interval == pytest.approx([-0.334, -0.166], abs=5e-4)
    assert by_document.interval == pytest.approx([-0.508, 0.008], abs=5e-4)
