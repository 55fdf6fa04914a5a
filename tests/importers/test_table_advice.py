"""Following the advice of a table's refusal gives the right figure."""

import shlex

import pytest

from tests.builders import write
from tests.importers.test_column_guesses import means, uuids

COMPARE = ("compare", "a.csv", "a.csv", "--format", "json")


# Each is a table whose right mean is 0.5, the advice as printed, and as it is then followed.
@pytest.mark.parametrize(
    ("text", "advice", "followed"),
    [
        ("id,f1\na,1\nb,0\nc,oops", "--missing f1=oops", None),
        ("id,f1,cost\na,1,2\nb,0,-1", "--missing cost=-1", None),
        ("id,f1,wer\na,1,2\nb,0,some words", "--column wer=detail", None),
        ("id,zest,grade\na,1,good\nb,0,poor", "--better zest=higher", None),
        ('id,zest,extra\na,1,"{""correct"": true}"\nb,0,', "--better zest=higher", None),
        ("id,price\na,0.25\nb,0.75", "--column NAME=score", "--column price=score"),
        ("id,lap,f1\na,x,1\na,y,0", "--column NAME=repeat", "--column lap=repeat"),
        (
            "id,leg,f1\na,x,1\na,y,0",
            "--column id=id --column NAME=id",
            "--column id=id --column leg=id",
        ),
        ("model,f1\nx,1\ny,0", "--column NAME=id", "--column model=id"),
        ("method,f1\nx,0.25\ny,0.75", "--column method=id", None),
        ("epoch,f1\n1,1\n2,0", "--column NAME=id", "--column epoch=id"),
        ('id,f1,cost\na,1,"1,234"\nb,0,"2,345"', "--decimal ,", None),
    ],
)
def test_advice_to_add_an_option(text, advice, followed, run_cli):
    write("a.csv", text)
    assert advice in run_cli(*COMPARE, exit=4).output
    result = run_cli(*COMPARE, *shlex.split(followed or advice))
    assert list(means(result).values()) == [(0.5, 0.5)]


@pytest.mark.parametrize(
    ("given", "advice", "followed"),
    [
        ("--column site=outcome", "--column site=detail", "--column site=detail"),
        ("--column site=identity", "--column site=slice", "--column site=slice"),
        (
            "--column cost=cost --column fee=cost",
            "--column NAME=ignore",
            "--column cost=cost --column fee=ignore",
        ),
        ("--missing f11=-1", "Did you mean 'f1'", "--missing f1=-1"),
    ],
)
def test_advice_to_change_an_option(given, advice, followed, run_cli):
    write("a.csv", "id,f1,site,cost,fee\na,1,x,1,2\nb,0,y,1,2")
    assert advice in run_cli(*COMPARE, *given.split(), exit=4).output
    assert means(run_cli(*COMPARE, *followed.split()))["f1"] == (0.5, 0.5)


@pytest.mark.parametrize(
    ("text", "advice", "mended"),
    [
        ("id,f1\na,1\n,0", "Fill it in", "id,f1\na,1\nb,0"),
        ("id,trial,f1\na,1,1\na,,0", "Fill it in", "id,trial,f1\na,1,1\na,2,0"),
        ("id,f1\na,25%\nb,0.75", "whole column one way", "id,f1\na,25%\nb,75%"),
        ("id;f1\na;0.25\nb;0,75", "whole column one way", "id;f1\na;0,25\nb;0,75"),
        ("id,f1,F1\na,1,1\nb,0,1", "its own name", "id,f1,f2\na,1,1\nb,0,1"),
        ("id,verdict\na,fine\nb,poor", "column 'verdict'. Give it", "id,f1\na,pass\nb,fail"),
    ],
)
def test_advice_to_edit_the_file(text, advice, mended, run_cli):
    write("a.csv", text)
    assert advice in run_cli(*COMPARE, exit=4).output
    write("a.csv", mended)
    assert means(run_cli(*COMPARE))["f1"] == (0.5, 0.5)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("method,id,f1\nx,a,0\nx,b,1\ny,a,1\ny,b,1", "'a.csv#x'"),
        ("model,question,f1\nx,a,0\nx,b,1\ny,a,1\ny,b,1", "'a.csv#x'"),
        ("flavour,question,f1\nx,a,0\nx,b,1\ny,a,1\ny,b,1", "--split-by flavour"),
        ("model,f1\nx,0\nx,1\ny,1\ny,1", "pick one 'model' as FILE#LABEL"),
    ],
)
def test_advice_to_pick_a_system(text, advice, run_cli):
    write("a.csv", text)
    assert advice in run_cli(*COMPARE, exit=4).output
    options = advice.split() if advice.startswith("--") else []
    result = run_cli("compare", "a.csv#x", "a.csv#y", "--format", "json", *options)
    assert means(result) == {"f1": (0.5, 1)}


def test_advice_where_two_columns_have_the_label(run_cli):
    write("a.csv", "id,maker,rater,f1\na,x,y,0\nb,x,x,1\na,y,y,1\nb,y,x,1")
    command = ("compare", "a.csv#x", "a.csv#y", "--format", "json")
    assert "--split-by maker" in run_cli(*command, exit=4).output
    assert means(run_cli(*command, "--split-by", "maker")) == {"f1": (0.5, 1)}


def test_advice_where_the_ids_are_new_in_each_run(run_cli):
    write("a.csv", "id,f1\n{},0\n{},1".format(*uuids(0, 2)))
    write("b.csv", "id,f1\n{},1\n{},1".format(*uuids(2, 2)))
    command = ("compare", "a.csv", "b.csv", "--format", "json")
    assert "--column id=ignore" in run_cli(*command, exit=4).output
    assert means(run_cli(*command, "--column", "id=ignore")) == {"f1": (0.5, 1)}
