"""Tables of labels and predictions: what their cases and their runs hold."""

import csv
import gzip
import json
import random
import shlex
import sys

import jiwer
import pandas
import pytest
import sacrebleu

import scopestore
from scopestore import Options, Run
from scopestore.errors import InvalidInput, NotFound
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Predictions
from scopestore.workflows.loading.loader import Loader
from tests.builders import stored_text, write


def table(header, rows):
    """A table with an id, from rows that are separated by spaces."""
    return f"id,{header}\n" + "".join(f"c{n},{row}\n" for n, row in enumerate(rows.split(" ")))


def load(text, like=None, **options):
    like = like and load(like).content
    return Loader(None, Options(**options)).load(write("a.csv", text), RunSet, like=like)


def read(text, like=None, **options):
    return load(text, like, **options).content.runs[0]


def primary(run):
    return [name for name, rule in RunSet("", [run]).rules().items() if rule.primary]


BINARY = table("y_true,y_pred,probability", "1,1,0.9 0,0,0.2 1,0,0.4 0,1,0.7")
PETS = table("label,prediction", "cat,cat dog,cat cat,cat dog,dog bird,bird bird,dog")
AMOUNTS = table("actual,predicted", "1.5,2 3,2.5 10,9")
SPEECH = "id,reference,hypothesis\na,the cat sat down,the cat sat\nb,good day,good day\nc,no more,"


def test_a_classifier():
    run = read(BINARY)
    assert run.predictions == Predictions(kind="classes", positive="1")
    assert run.cases[2] == scopestore.Case(
        id="c2", slices={"class": "1"}, label="1", prediction="0", probability=0.4
    )
    assert set(run.metrics) == {"accuracy", "macro_f1", "auroc", "log_loss"}
    assert primary(run) == ["accuracy"]


def test_a_regression():
    run = read(AMOUNTS)
    assert run.cases[0] == scopestore.Case(id="c0", label=1.5, prediction=2)
    assert (set(run.metrics), primary(run)) == ({"mae", "rmse"}, ["mae"])


def test_text_is_counted_and_kept_apart(store):
    run = read(SPEECH)
    assert [case.parts["corpus_wer"] for case in run.cases] == [[1, 4], [0, 2], [2, 2]]
    assert run.cases.scores("exact_match") == [0, 1, 0]
    assert set(primary(run)) == {"corpus_wer", "exact_match"}
    scopestore.import_results("a.csv", store=store, options=Options(details=False))
    assert "cat sat" not in stored_text(store)
    scopestore.import_results("a.csv", store=store)
    assert "the cat sat down" in stored_text(store)


@pytest.mark.parametrize(
    "header",
    [
        "y_test,y_hat",
        "Actual,Predicted",
        "ground_truth,prediction",
        "target,pred",
        "gold,output",
        "expected,actual",
        "trueLabel,predictedLabel",
        "class,predicted_class",
        "answer,prediction",
        "ground_truth,answer",
        "species,predicted_species",
        "sentiment_true,sentiment_pred",
    ],
)
def test_the_usual_names(header):
    run = read(table(header, "a,b b,b a,a b,b"))
    assert (run.cases[0].label, run.cases[0].prediction) == ("a", "b")


@pytest.mark.parametrize(
    ("rows", "labels", "predictions"),
    [
        ("1,1.0 0.0,0 1.0,+1", "1 0 1", "1 0 1"),
        ("True,TRUE false,False true,0", "true false true", "true false false"),
        ("1,True 0,False 1,False", "1 0 1", "1 0 0"),
        ("Cat,cat Dog,DOG Cat,dog Dog,Dog", "Cat Dog Cat Dog", "Cat Dog Dog Dog"),
        ("a,A A,A a,a A,a", "a A a A", "A A a a"),
        ("none,None buy,none none,buy buy,buy", "none buy none buy", "none none buy buy"),
        ("1, 0,NA 1,nan 0,0", "1 0 1 0", "? ? ? 0"),
        (",1 NA,0 1,1 0,0", "? ? 1 0", "? ? 1 0"),
        ("1,0 1,0", "1 1", "0 0"),
        ("\xe9,b e\u0301,\xe9 b,b \xe9,b", "\xe9 \xe9 b \xe9", "b \xe9 b b"),
    ],
)
def test_spellings_of_a_class(rows, labels, predictions):
    cases = read(table("y_true,y_pred", rows)).cases
    assert [case.label or "?" for case in cases] == labels.split()
    assert [case.prediction or "?" for case in cases] == predictions.split()


@pytest.mark.parametrize("twin", ["Positive", "positive.", "postive"])
def test_labels_that_may_be_one_class_get_a_warning(twin):
    rows = f"positive,positive {twin},positive other,other other,other"
    assert "spell them alike" in load(table("y_true,y_pred", rows)).notes[0]


def test_a_key_in_a_class_is_hidden():
    key = "sk-" + "A1b2" * 6
    assert key not in json.dumps(read(table("y_true,y_pred", f"{key},a a,{key} a,a a,a")).to_json())


@pytest.mark.parametrize(
    ("header", "rows", "options", "positive", "probabilities"),
    [
        ("y_pred,proba", "1,1,.9 0,0,.2", {"positive": 0}, "0", [0.1, 0.8]),
        ("y_pred,proba", "1,1,.1 0,0,.8", {}, "1", [0.9, 0.2]),
        ("y_pred,proba", "1,1,.9 0,0,.8 1,0,.6 0,1,.7", {}, "1", [0.9, 0.2, 0.4, 0.7]),
        ("y_pred,proba", "1,1,.2 0,0,.01 0,1,.1", {}, "1", [0.2, 0.01, 0.1]),
        ("y_pred,proba", "1,0,.1 0,0,.2", {}, "1", [0.1, 0.2]),
        ("y_pred,proba", "1,0,.9 0,0,.8", {}, "1", [0.1, 0.2]),
        ("y_pred,proba", "1,1,90% 0,0,", {}, "1", [0.9, None]),
        ("y_pred,confidence", "yes,yes,.9 no,no,.6", {}, "yes", [0.9, 0.4]),
        ("y_pred,confidence", "1,1,.9 0,0,.9 0,1,.3 1,0,.4", {}, "1", [0.9, 0.1, 0.3, 0.6]),
        ("y_pred,proba", "ham,ham,.9 spam,spam,.2", {}, "ham", [0.9, 0.2]),
        ("y_pred,prob_0,prob_1", "1,1,.1,.9 0,0,.8,.2", {}, "1", [0.9, 0.2]),
        ("y_pred,p_0", "1,1,.1 0,0,.8", {}, "1", [0.9, 0.2]),
        ("y_pred,p_1", "1,1,.9 -1,-1,.2", {}, "1", [0.9, 0.2]),
        ("y_pred,P(cat)", "cat,cat,.9 dog,dog,.2", {}, "cat", [0.9, 0.2]),
        ("y_pred,.pred_cat", "cat,cat,.9 dog,dog,.2", {}, "cat", [0.9, 0.2]),
        ("y_pred,fraud_probability", "1,1,.9 0,0,.2", {}, "1", [0.9, 0.2]),
        ("y_pred,y_score", "1,1,2.5 0,0,-1", {}, "1", [2.5, -1]),
        ("prediction", "1,.9 0,.2", {}, "1", [0.9, 0.2]),
        ("y_prob", "1,.9 0,.2", {"positive": "0"}, "0", [0.1, 0.8]),
        ("y_prob", "cat,.9 dog,.2", {"positive": "Cat"}, "cat", [0.9, 0.2]),
    ],
)
def test_a_probability_is_of_the_positive_class(header, rows, options, positive, probabilities):
    run = read(table(f"y_true,{header}", rows), **options)
    assert run.predictions.positive == positive
    assert run.cases.column("probability") == probabilities


def test_probabilities_alone_predict_at_one_half():
    loaded = load(table("label,probability", "1,.5 0,.49 0,.8"))
    assert loaded.content.runs[0].cases.column("prediction") == ["1", "0", "1"]
    assert "0.5 or more" in loaded.notes[0]


def test_scores_outside_0_and_1_only_rank():
    assert "log_loss" not in read(table("y_true,y_pred,y_score", "1,1,2 0,0,-1")).metrics
    run = read(table("y_true,y_score", "1,2 0,-1"))
    assert list(run.metrics) == primary(run) == ["auroc"]


@pytest.mark.parametrize("header", ["confidence", "prob_a"])
def test_probabilities_of_three_classes_are_not_used(header):
    loaded = load(table(f"y_true,y_pred,{header}", "a,a,.9 b,b,.4 c,a,.5"))
    assert set(loaded.content.metrics) == {"accuracy", "macro_f1"}
    assert f"'{header}' is not used" in loaded.notes[0]


def whole_numbers(top, predict):
    draw = random.Random(1)
    labels = [draw.randrange(top) for _ in range(600)]
    return table("y_true,y_pred", " ".join(f"{n},{predict(n, draw)}" for n in labels))


STARS = whole_numbers(5, lambda n, draw: min(4, n + draw.randrange(2)))
COUNTS = whole_numbers(60, lambda n, draw: n + draw.randrange(2))


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (whole_numbers(10, lambda n, draw: draw.choice([n, draw.randrange(10)])), "classes"),
        (whole_numbers(100, lambda n, draw: draw.choice([n, draw.randrange(100)])), "classes"),
        (whole_numbers(300, lambda n, draw: n + draw.randrange(-20, 20)), "numbers"),
        (whole_numbers(5, lambda n, draw: n + draw.random()), "numbers"),
        (STARS, "classes"),
        (table("y_true,y_pred", "250000,261000 310000,305000 120000,99000"), "numbers"),
        ("id,expected,output\na,Paris,It is Paris.\nb,Rome,Rome\nc,Oslo,I think Bergen", "text"),
        ("id,expected,output\na,yes,Yes it is\nb,no,It is not\nc,yes,Surely\nd,no,no", "text"),
        (table("expected,output", "yes,Yes no,no yes,no no,no"), "classes"),
        (table("y_true,y_pred", "cat,cat dog,cat bird,bird"), "classes"),
    ],
    ids=range(10),
)
def test_the_kind(text, kind):
    assert read(text).predictions.kind == kind


def test_ordered_classes_get_a_warning():
    assert 'Options(task="numbers")' in load(STARS).notes[0]
    assert read(STARS, task="numbers").predictions.kind == "numbers"


def test_other_numbers_are_inputs_and_words_no_flood_of_slices():
    header = "fold,radius,smoker,class,y_true,y_pred"
    run = read(table(header, "0,1.5,true,x,1,1 0,2,false,x,0,1 1,3,true,y,0,0 1,4,true,y,1,1"))
    assert run.cases[0].scores is None
    assert run.cases[0].slices == {"fold": "0", "class": "1", "class_column": "x"}
    rows = " ".join(f"{n % 2}," + f"v{n % 2}," * 6 + "1,1" for n in range(8))
    run = read(table("fold,a,b,c,d,e,f,y_true,y_pred", rows))
    assert run.cases[0].slices == {"fold": "0", "class": "1"}


@pytest.mark.parametrize(
    "text",
    [
        "y_true,y_pred\ncat,cat\ndog,cat\ncat,cat\ndog,dog",
        "sex,y_true,y_pred\nf,1,1\nm,0,1\nf,1,1\nm,0,0",
    ],
)
def test_rows_with_no_id_are_numbered(text):
    assert read(text).cases.column("id") == ["row 1", "row 2", "row 3", "row 4"]


@pytest.mark.parametrize(
    ("text", "score"),
    [
        (table("y_true,y_pred,correct", "1,1,1 0,1,0"), "correct"),
        (table("expected,output,zest", "a,b,0.5 c,c,1"), "zest"),
        (table("label,prediction,check", "a,a,pass b,a,fail"), "check"),
    ],
)
def test_a_table_with_a_score_is_judged_by_it(text, score):
    run = read(text)
    assert (run.predictions, list(run.metrics)) == (None, [score])


def test_a_score_beside_predictions_may_be_a_confidence():
    assert read(BINARY.replace("probability", "score")).cases == read(BINARY).cases
    graded = load(table("y_true,y_pred,score", "1,1,.9 0,0,.8 1,0,.4 0,1,.2"))
    assert list(graded.content.metrics) == ["score"]
    assert '"score": "probability"' in graded.notes[0]


def test_the_advice_beside_a_score_has_the_predictions_judged():
    text = table("y_true,y_pred,quality,probability", "1,1,5,.9 0,0,3,.2 1,0,4,.4")
    assert "judged by 'quality'" in load(text).notes[0]
    assert '"y_pred": "prediction"' in load(text).notes[0]
    assert "auroc" in read(text, columns={"y_pred": "prediction"}).metrics


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            "y_true,y_pred,x1,x2,loss",
            lambda n: f"1,{n % 2},{n / 7},{n % 5},{1.5 - n % 2}",
        ),
        ("label,score", lambda n: f"{n % 2},{n % 7 / 10}"),
        ("label,score", lambda n: f"{int(n > 19)},{n / 40}"),
        ("prediction,correct", lambda n: f"{n % 2},{int(n % 2 or n == 4)}"),
        ("prediction,zest", lambda n: f"{100 + n},{n / 40}"),
    ],
)
def test_a_real_score_is_not_taken_for_a_part_of_the_predictions(header, row):
    run = read(table(header, " ".join(map(row, range(40)))))
    assert (run.predictions, list(run.metrics)) == (None, [header.split(",")[-1]])


def test_a_metric_is_added_beside_a_score():
    run = read(table("y_true,y_pred,correct", "1,1,1 0,1,0"), metrics=["mcc", "recall:1.0"])
    assert (list(run.metrics), primary(run)) == (["correct", "mcc", "recall:1.0"], ["correct"])
    assert run.metrics["recall:1.0"].of == ["1"]


def test_rules_apply_to_figures():
    run = read(PETS, primary="mcc", tolerance={"macro_f1": 0.01}, better={"accuracy": "unknown"})
    assert primary(run) == ["mcc"]
    assert run.metrics["macro_f1"].tolerance == 0.01
    assert run.metrics["accuracy"].better == "unknown"
    assert primary(read(SPEECH, primary="exact_match")) == ["exact_match"]


def test_a_challenger_is_read_as_its_baseline():
    whole = table("actual,predicted", "1,1 0,1 1,0")
    assert read(whole, like=table("actual,predicted", "1,0.5 2,1 3,0")).cases[1].label == 0
    renamed = read(table("y_true,y_pred,zest", "CAT,Dog,1 DOG,dog,2"), like=PETS)
    assert (renamed.cases[0].label, renamed.cases[0].prediction) == ("cat", "dog")
    assert renamed.metrics == read(PETS).metrics
    assert read(SPEECH, like=SPEECH) == read(SPEECH)
    ham = table("y_true,y_pred,proba", "ham,ham,.9 spam,spam,.2")
    spam = read(table("y_true,y_pred,prob_spam", "ham,ham,.1 spam,spam,.8"), like=ham)
    assert spam.cases.column("probability") == [0.9, 0.2]


def test_a_challenger_keeps_chosen_roles_and_figures():
    text = table("want,got,w,doc", "a,a,1,x b,a,2,y a,b,1,x b,b,1,y")
    roles = {"want": "label", "got": "prediction", "w": "weight", "doc": "cluster"}
    old = load(text, columns=roles, metrics="f1", positive="a")
    assert Loader(None).load("a.csv", RunSet, like=old.content).id == old.id


def test_rows_frames_and_files_agree():
    write("a.csv", BINARY)
    frame = pandas.read_csv("a.csv")
    write("a.jsonl.gz", gzip.compress(frame.to_json(orient="records", lines=True).encode()))
    for run in (
        Run.from_rows(frame),
        Run.from_rows(frame.astype({"y_true": float, "y_pred": bool}).to_dict("records")),
        Loader(None).load("a.jsonl.gz", RunSet).content.runs[0],
    ):
        assert (run.cases, run.metrics) == (read(BINARY).cases, read(BINARY).metrics)


def test_repeats_systems_and_shards_hold_predictions():
    text = "id,seed,model,y_true,y_pred\n" + "".join(
        f"{case},{seed},{model},{case},1\n" for case in "01" for seed in "01" for model in "xy"
    )
    for system in Loader(None, Options(split_by="model")).load_systems(
        write("a.csv", text), RunSet
    ):
        assert [run.predictions.positive for run in system.content.runs] == ["1", "1"]
        assert set(system.content.metrics) == {"accuracy", "macro_f1"}
    shards = [write("1.csv", BINARY), write("2.csv", "id,y_true,y_pred,probability\nz,0,0,0.1")]
    loader = Loader(None, Options(shards=True))
    joined = loader.load(shards, RunSet)
    assert joined.content.predictions == Predictions(kind="classes", positive="1")
    assert joined.content.metrics == read(BINARY).metrics
    assert loader.load(shards[::-1], RunSet).id == joined.id


def test_counts_of_text_are_those_of_jiwer_and_sacrebleu():
    draw = random.Random(2)
    words = ["the", "The", "cat", "sat,", "on", "a\tb", "mat.", " ", "größe", "x\u00a0y"]
    references = [f"one {' '.join(draw.choices(words, k=8))} end" for _ in range(60)]
    outputs = [" ".join(draw.choices(words, k=draw.randrange(10))) for _ in references]
    rows = [
        {"id": n, "reference": wanted, "output": got}
        for n, (wanted, got) in enumerate(zip(references, outputs, strict=True))
    ]
    run = Run.from_rows(rows, Options(metrics=["corpus_cer", "corpus_bleu", "corpus_chrf"]))

    def sums(name):
        return [sum(part) for part in zip(*(case.parts[name] for case in run.cases), strict=True)]

    assert sums("corpus_wer")[0] / sums("corpus_wer")[1] == jiwer.wer(references, outputs)
    assert sums("corpus_cer")[0] / sums("corpus_cer")[1] == jiwer.cer(references, outputs)
    bleu = sacrebleu.corpus_bleu(outputs, [references])
    assert sums("corpus_bleu") == [bleu.sys_len, bleu.ref_len, *bleu.counts, *bleu.totals]
    assert len(sums("corpus_chrf")) == 18
    assert run.metrics["corpus_bleu"].signature.startswith("nrefs:1|case:mixed|eff:no|tok:13a")


def test_bleu_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sacrebleu", None)
    assert read(SPEECH).metrics
    with pytest.raises(NotFound, match="translation extra"):
        read(SPEECH, metrics="corpus_bleu")


def test_weights_and_clusters_beside_a_score():
    run = read(table("correct,weight,cluster_id,doc_id", "1,2.5,7,d 0,0,7,d 1,1e-2,8,e 1,1,8,e"))
    assert run.cases.column("weight") == [2.5, 0, 0.01, 1]
    assert run.cases.column("cluster") == ["7", "7", "8", "8"]
    assert read(table("correct,doc_id", "1,d 0,d 1,e")).cases[0].cluster is None
    assert read(table("correct,cluster", "1,eu 0,eu")).cases[0].cluster is None
    assert read(table("correct,weight", "1,heavy 0,light")).cases[0].weight is None


def test_a_part_of_the_id_can_be_the_cluster():
    text = "conversation_id,turn,correct\na,1,1\na,2,0\nb,1,1\nb,2,1"
    old = load(text, columns={"conversation_id": "cluster"})
    assert old.content.runs[0].cases.column("id") == read(text).cases.column("id")
    assert old.content.runs[0].cases.column("cluster") == ["a", "a", "b", "b"]
    assert Loader(None).load("a.csv", RunSet, like=old.content).id == old.id


UNCLEAR = table("y_true,y_pred,proba", "1,1,.1 0,0,.2 1,1,.9 0,0,.8")
KILOGRAMS = table("height,weight,y_true,y_pred", "170,70,1,1 180,82,0,1")


@pytest.mark.parametrize(
    ("text", "given", "advice", "followed"),
    [
        (COUNTS, "", "--task classes", None),
        (COUNTS, "", "--task numbers", None),
        (table("y_true,y_pred", "1,2.5 0,-1"), "", "--column y_pred=probability", None),
        (table("y_true,y_pred", "1,2.5 0,-1"), "", "--task numbers", None),
        (table("y_true,y_pred", "1,yes 0,no 1,no 0,no"), "", "--task text", None),
        (table("label,pred", "1,LABEL_1 0,LABEL_0"), "", "the same way", "--task text"),
        (table("y_true,y_pred", "1,0 2,1 1,1 2,1"), "", "--task classes", None),
        (table("y_true,y_pred", "-1,0 1,1 1,1 -1,1"), "", "--task classes", None),
        (table("labels,preds", '"[1,2]",[1] [2],[2]'), "", "--task classes", None),
        (table("labels,preds", "a|b,a a,a b,b"), "", "--task classes", None),
        (UNCLEAR, "", "--column proba=probability", None),
        (UNCLEAR, "", "--column proba=detail", None),
        (table("label,probability", "cat,.9 dog,.2"), "", "--positive dog", None),
        (table("label,probability", "1,.9 0,.8"), "", "--column probability=probability", None),
        (table("label,target,pred", "1,0,1 0,1,1"), "", "--column label=label", None),
        (table("y_true,a,b", "1,1,0 0,1,1"), "", "NAME=prediction", "--column a=prediction"),
        (table("y_pred,a", "1,1 0,1"), "", "--column NAME=label", "--column a=label"),
        (table("wanted,output", "a,a b,a"), "", "--column NAME=label", "--column wanted=label"),
        (KILOGRAMS, "", "--column weight=weight", None),
        (KILOGRAMS, "", "--column weight=detail", None),
        (table("f1,weight", "1,1 0,"), "", "line 3", "--column weight=detail"),
        (table("f1,weight", "1,1 0,-2"), "", "line 3", "--column weight=detail"),
        (table("f1,weight", "1,0 0,0"), "", "--column weight=detail", None),
        (table("f1,cluster", "1,a 0,b 1,"), "", "--column cluster=detail", None),
        ("id,seed,f1,cluster\na,1,1,x\na,2,1,y", "", "--column cluster=detail", None),
        (PETS, "--metric macro_f2", "Did you mean 'macro_f1'", "--metric macro_f1"),
        (PETS, "--metric recall", "recall:CLASS", "--metric recall:cat"),
        (PETS, "--metric recall:cats", "Did you mean 'cat'", "--metric recall:cat"),
        (PETS, "--positive cats", "Did you mean 'cat'", "--positive cat"),
        (PETS, "--metric corpus_cer", "--task text", "--metric corpus_cer --task text"),
        (PETS, "--task numbers", "line 2", "--task classes"),
        (SPEECH, "--metric corpus_blue", "'corpus_bleu'", "--metric corpus_bleu"),
        (table("f1", "1 0"), "--metric f1", "--primary f1", None),
        (
            table("y_true,y_pred,f1", "1,1,1 0,1,0"),
            "--metric f1",
            "--column f1=detail",
            "--metric f1 --column f1=detail",
        ),
        (
            table("a,b,f1", "1,1,1 0,1,0"),
            "--metric mcc",
            "--column NAME=label --column OTHER=prediction",
            "--metric mcc --column a=label --column b=prediction",
        ),
    ],
    ids=lambda value: value if value and "\n" not in value else "",
)
def test_the_advice_of_a_refusal_works(text, given, advice, followed, run_cli):
    write("a.csv", text)
    refusal = run_cli("import", "a.csv", *shlex.split(given), exit=4).output
    assert advice in " ".join(refusal.split())
    run_cli("import", "a.csv", *shlex.split(followed or advice))


def test_the_corpus(corpus):
    def run(name, **options):
        path = corpus / "predictions" / f"{name}.csv"
        with path.open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        return Loader(None, Options(**options)).load(path, RunSet).content.runs[0], rows

    for name in ("cancer_dummy", "cancer_logreg", "cancer_nb", "cancer_tree"):
        found, rows = run(name)
        assert found.cases.column("probability") == [float(row["probability"]) for row in rows]
    assert run("digits_knn")[0].predictions.kind == "classes"
    assert run("diabetes_rf")[0].predictions.kind == "numbers"
    assert run("qa_promptA")[0].predictions is None
    assert run("qa_promptA", columns={"correct": "ignore"})[0].predictions.kind == "text"
    assert primary(run("mt_t5", metrics="corpus_bleu")[0]) == primary(run("mt_t5")[0])


def test_a_stand_in_is_no_class():
    text = table("y_true,y_pred", "1,1 0,-1 -1,0 0,0")
    old = load(text, missing={"y_true": -1, "y_pred": -1})
    assert old.content.runs[0].cases.column("prediction") == ["1", None, None, "0"]
    assert Loader(None).load("a.csv", RunSet, like=old.content).id == old.id


def test_a_flag_of_wrong_predictions_is_no_failure():
    wrong = read(table("y_true,y_pred,error", "1,1,False 0,1,True"))
    assert wrong.cases.column("outcome") == [None, None]
    broken = read(table("y_true,y_pred,error", "1,0,False 0,,True"))
    assert broken.cases.column("outcome") == [None, "failed"]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (table("y_true,y_pred", "1,1.2 2,2 3,2.7 0,0.4"), 'task="numbers"'),
        (table("y_true,zest", "1,1 2,2"), '"OTHER": "prediction"'),
        (table("y_true,y_pred,probability", "1,1,2 0,0,-1"), "log_loss needs probabilities"),
        (table("y_true,y_pred,probability", "1,1,.1 0,0,.8"), "call the column 'prob_0'"),
    ],
)
def test_a_challenger_that_cannot_be_read_as_its_baseline(text, advice):
    with pytest.raises(InvalidInput, match=advice):
        read(text, like=BINARY)


def test_a_challengers_probability_is_of_the_baselines_class():
    of_zero = table("y_true,y_pred,proba", "1,1,.1 0,0,.8")
    assert read(of_zero, like=of_zero).cases.column("probability") == [0.9, 0.2]
    assert read(UNCLEAR, like=of_zero).cases.column("probability") == [0.9, 0.8, 0.1, 0.2]
    assert read(BINARY, like=BINARY, positive="0").cases[0].probability == 0.1


def test_an_option_may_name_a_ratio_of_the_policy(run_cli):
    ratio = '[compare.ratios.price]\nnumerator = "cost"\ndenominator = "solved"\nbetter = "lower"'
    write("scopestore.toml", ratio)
    write("a.csv", table("solved,cost", "1,2 0,4"))
    options = Options(metrics="price", primary="price", tolerance={"price": 0.1})
    metrics = scopestore.compare("a.csv", "a.csv", options=options).metrics
    assert [(m.name, m.baseline) for m in metrics if m.primary] == [("price", 6)]
    assert "no metric 'prize'" in run_cli("import", "a.csv", "--metric", "prize", exit=4).output
