"""The table of runs on the home page, and what ticked runs lead to."""

import re
from urllib.parse import urlencode

import pytest

import scopestore
from scopestore import Options
from scopestore.workflows.query import run_index
from scopestore.workflows.query.run_index import RunIndex
from tests.builders import run, table, write
from tests.support.pages import client_of, words

LONG = {"dataset.id": "a-dataset-with-a-long-name-" * 3, "config.api": "a-provider-" * 5}


@pytest.fixture
def client(store, git):
    systems = [("a10", "claude-sonnet", 0.2, 3), ("a9", "gpt", 10, 1), ("b", "llama", 2, 2)]
    for name, model, temperature, right in systems:
        git("checkout", "-b", f"try-{model}")
        git("commit", "--allow-empty", "-m", name)
        settings = {"config.model": model, "config.sampling": {"temperature": temperature}}
        file = table(f"{name}.csv", [1] * right + [0] * (3 - right))
        scopestore.import_results(file, store=store, options=Options(identity=LONG | settings))
    return client_of(store)


def listed(client, *pairs, **arguments):
    page = client.get("/?" + urlencode([*pairs, *arguments.items()])).text
    return re.findall(r'<a class="title"[^>]*>(\w+)\.csv', page.partition('class="list runs"')[2])


def test_only_the_settings_that_differ_get_a_column(client):
    headings = re.findall(r'title="Sort by (.*?)"', client.get("/").text)
    assert headings == [
        *("run", "time", "commit", "branch", "correct"),
        *("config.model", "config.sampling.temperature", "cases"),
    ]


def test_a_search_reads_every_column(client, git):
    searches = {
        "Claude-Sonnet": ["a10"],
        "try-gpt": ["a9"],
        git("rev-parse", "--short=12", "HEAD"): ["b"],
        "66.7%": ["b"],
        "a-provider temperature=10": ["a9"],
        "nothing": [],
    }
    assert {search: listed(client, q=search) for search in searches} == searches


@pytest.mark.parametrize(
    ("column", "order"),
    [
        ("run", ["a9", "a10", "b"]),
        ("time", ["a10", "a9", "b"]),
        ("figure.correct", ["a9", "b", "a10"]),
        ("config.sampling.temperature", ["a10", "b", "a9"]),
    ],
)
def test_a_column_sorts_both_ways(client, column, order):
    assert listed(client, sort=column) == order
    assert listed(client, sort=f"-{column}") == order[::-1]


def test_filters(client):
    filters = {
        ("figure.correct", "at least", "60"): ["b", "a10"],
        ("figure.correct", "at least", "0.6"): ["b", "a10"],
        ("figure.correct", "at most", "50%"): ["a9"],
        ("figure.correct", "is", "66.7"): ["b"],
        ("figure.correct", "is", "0.667"): ["b"],
        ("cases", "at most", "1,000"): ["b", "a9", "a10"],
        ("config.model", "is not", "GPT"): ["b", "a10"],
        ("config.sampling.temperature", "at most", "2"): ["b", "a10"],
        ("branch", "is", "try-gpt"): ["a9"],
        ("time", "at least", "2001-01-01"): ["b", "a9", "a10"],
        ("time", "at most", "2001-01-01"): [],
    }
    for wanted, expected in filters.items():
        assert listed(client, *zip(("column", "test", "value"), wanted, strict=True)) == expected
    page = client.get("/?column=figure.correct&test=at+least&value=high")
    assert "Nothing is filtered: 'high' is not a number" in words(page).replace('"', "'")


def test_two_ticks_compare_with_the_baseline_as_the_old_side(store):
    first, second = (scopestore.import_results(run([n, 1]), store=store) for n in (0, 1))
    client = client_of(store)
    assert f"old={first}" in client.get(f"/pick?pick={second}&pick={first}").location
    store.set_baseline("main", second)
    assert f"old={second}" in client.get(f"/pick?pick={first}&pick={second}").location
    assert "Tick two" in client.get(f"/pick?pick={first}").text


def test_more_ticks_rank_real_systems_against_their_cost(store, corpus):
    files = sorted((corpus / "swebench/with-cost").glob("*.csv"))
    ids = [scopestore.import_results(file, store=store) for file in files]
    picks = urlencode({"pick": ids}, doseq=True)
    page = client_of(store).get(f"/pick?{picks}", follow_redirects=True)
    assert "resolved against cost" in words(page)
    places = re.findall(r'<title>[^<]*/([^/<]*)\.csv</title>\s*<circle cx="(.*?)%"', page.text)
    by_place = [name for name, _ in sorted(places, key=lambda found: float(found[1]))]
    systems = scopestore.rank(*files).systems
    assert by_place == [one.name for one in sorted(systems, key=lambda one: one.cost)]


def test_a_system_of_a_table_is_named_by_its_label(store, run_cli):
    write("all.csv", "id,model,correct\na,small,1\nb,small,0\na,large,1\nb,large,1")
    run_cli("import", "all.csv", "--split-by", "model")
    assert "all.csv#small" in words(client_of(store).get("/"), "list")


def test_the_index_is_read_lazily_kept_and_emptied_by_a_redaction(store, monkeypatch):
    ids = store.put_many(run([1], config={"note": f"secret-{n}"}) for n in range(120))
    rows, unread = RunIndex(store).rows(newest=25)
    assert (len(rows), unread) == (25, 95)
    whole, _ = RunIndex(store).rows()
    with monkeypatch.context() as patched:
        patched.delattr(run_index, "_row")
        assert RunIndex(store).rows(newest=25) == (whole, 0)
    store.redact(ids[7], reason="a key")
    assert not list((store.path / "cache").iterdir())
    assert len(RunIndex(store).rows()[0]) == 119


def test_a_row_follows_a_later_import_of_the_same_results(store):
    index = RunIndex(store)
    for name in ("first.csv", "second.csv"):
        scopestore.import_results(table(name, [1]), store=store)
        (row,), _ = index.rows()
    assert row.files == ["first.csv", "second.csv"]
