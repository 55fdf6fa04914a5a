"""`list` reads a large run once, and what it keeps is never wrong or a leak."""

import pytest

import scopestore
from scopestore import Store
from scopestore.store import objects
from tests.builders import run, write

SECRET = "the-secret-model"
LISTS = [
    "list",
    "list --format json",
    "list --format csv",
    "list --sort correct",
    "list --metric correct --format json",
    f"list --where config.model={SECRET}",
]


@pytest.fixture
def runs(store):
    """The ids of a large run, and of the two runs of a large repeat set."""
    header = {"config": {"model": SECRET}, "reported": {"bleu": 0.5}, "code": {"commit": "c0ffee1"}}
    ids = store.put_many([run([1, 0, 1, n % 2] * 250, repeat=n, **header) for n in range(3)])
    store.put({"schema": "scopestore.repeat-set/1", "links": {"run": ids[1:]}})
    return ids


def cached(store):
    return b"".join(file.read_bytes() for file in store.path.glob("cache/*"))


def test_a_list_again_is_the_same_and_reads_no_run(runs, run_cli, monkeypatch):
    first = [run_cli(*command.split()).stdout for command in LISTS]
    assert ("50.0%" in first[0], "62.5%" in first[0]) == (True, True)
    find, read = objects.find, []
    monkeypatch.setattr(objects, "find", lambda at, id: read.append(id) or find(at, id))
    assert [run_cli(*command.split()).stdout for command in LISTS] == first
    assert not set(read) & set(runs)
    assert runs[0][7:17] in run_cli("list", "--where", "cases.id=c007").stdout
    assert runs[0] in read


def test_a_damaged_or_unwritable_cache_is_passed_over(store, runs, run_cli):
    first = run_cli("list").stdout
    for file in store.path.glob("cache/*"):
        file.write_bytes(file.read_bytes().replace(b"0.5", b"0.9"))
    assert run_cli("list").stdout == first
    for file in store.path.glob("cache/*"):
        file.unlink()
    (store.path / "cache").rmdir()
    write(store.path / "cache", "a file in its place")
    assert run_cli("list").stdout == first


def test_a_changed_ratio_is_worked_out_afresh(store):
    cases = [{"id": f"c{n}", "scores": {"a": 1, "b": 2, "c": 4}} for n in range(1_000)]
    store.put({"schema": "scopestore.run/1", "cases": cases})
    for below, value in (("b", 0.5), ("c", 0.25)):
        ratio = f'numerator = "a"\ndenominator = "{below}"\nbetter = "higher"'
        write("scopestore.toml", f"[compare.ratios.share]\n{ratio}")
        assert [row["share"] for row in scopestore.list_records(store=store)] == [value]


def test_a_redaction_empties_the_cache_here_and_where_it_is_applied(store, runs, run_cli):
    scopestore.push("./remote", store=store)
    with Store("other") as other:
        scopestore.pull("./remote", store=other)
        for one in (store, other):
            scopestore.list_records(store=one)
            assert SECRET.encode() in cached(one)
        for run_id in runs:
            store.redact(run_id, reason="a leak")
        scopestore.push("./remote", store=store)
        scopestore.pull("./remote", store=other, apply_redactions=True)
        assert SECRET not in run_cli("list").stdout
        assert cached(store) == cached(other) == b""
