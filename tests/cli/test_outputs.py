"""No path that a command writes to may be in a store, or be one of its inputs."""

import gzip
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import click
import pytest

import scopestore
from scopestore import InvalidInput, Store
from scopestore.cli import cli
from tests.builders import TOOLS, table, write

FILE_WRITERS = {
    ("export", "--output"): "export main -o",
    ("get", "--output"): "get main -o",
    ("ci", "--junit"): "ci a.csv --remote ./remote --junit",
}
FOLDER_WRITERS = {
    ("export", "--dataset"): "export --dataset",
    ("push", "URL"): "push",
}
# `ci --file` is written as a commit, and never to the disk.
ONLY_READ = {
    "--file",
    "--store",
    "--config",
    "--qrels",
    "--from",
    "--evidence",
    "--rows",
    "--where",
}
WRITERS = FILE_WRITERS | FOLDER_WRITERS


def options(command, name=""):
    yield from ((name, one) for one in command.params if isinstance(one, click.Option))
    if isinstance(command, click.Group):
        for inner in command.list_commands(None):
            yield from options(command.get_command(None, inner), f"{name} {inner}".strip())


def test_every_option_that_takes_a_path_is_known_to_read_or_is_tried_here():
    found = set()
    for command, option in options(cli):
        flag = max(option.opts, key=len)
        takes_a_path = isinstance(option.type, click.Path | click.File) or any(
            word in (option.metavar or "") for word in ("FILE", "FOLDER", "PATH", "DIR")
        )
        if (takes_a_path or "-o" in option.opts or "--out" in flag) and flag not in ONLY_READ:
            found.add((command, flag))
    assert found == WRITERS.keys() - {("push", "URL")}


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture(autouse=True)
def _stores(run_cli):
    for name in (".scopestore", "other"):
        run_cli("--store", name, "import", table("a.csv", [1, 0]), "--baseline", "main")
    run_cli("push", "./remote")
    write("damaged/store.sqlite", "no longer a database")
    Path("folder-link").symlink_to("other")
    Path("file-link").symlink_to("other/store.sqlite")
    Path("dangling-link").symlink_to("other/store.sqlite-journal")
    Path("hard-link").hardlink_to("other/store.sqlite")
    Path("journal-link").hardlink_to(write(".scopestore/recordings/a.jsonl", "{}"))


@pytest.mark.parametrize("line", WRITERS.values())
def test_nothing_is_written_into_a_store(run_cli, line):
    targets = """
        .scopestore .scopestore/store.sqlite .scopestore/store.sqlite-journal .scopestore/new/deep
        .scopestore/recordings/a.jsonl other/store.sqlite other/new remote/../other/new
        damaged/store.sqlite folder-link/new file-link dangling-link not-yet/.scopestore
        remote/scopestore.json remote/records/new""".split()  # noqa: SIM905
    if line in FILE_WRITERS.values():
        targets += ["hard-link", "journal-link"]
    before = files()
    for target in targets:
        if line != "push" or not Path(target).is_file():  # It cannot even read a remote there.
            assert "Nothing was written" in run_cli(*line.split(), f"./{target}", exit=4).stderr
    assert files() == before


@pytest.mark.parametrize("line", WRITERS.values())
def test_other_places_are_written_again_and_again(run_cli, line):
    Path("shop").mkdir()
    with closing(sqlite3.connect("shop/store.sqlite")) as another_programs:
        another_programs.execute("CREATE TABLE orders (n)")
    for target in ("./other-one", "./shop/out", "./remote/out") * 2:
        run_cli(*line.split(), target)
        assert Path(target).exists()


def test_the_python_twins_refuse_too(store):
    for write_to in (
        lambda path: scopestore.export("main", path, store=store),
        lambda path: scopestore.export_dataset(path, store=store),
        lambda path: scopestore.push(path, store=store),
    ):
        with pytest.raises(InvalidInput, match="inside the store"):
            write_to(Path("other/new"))
    Path("empty").mkdir()
    with pytest.raises(InvalidInput, match="inside the store"):
        scopestore.export("a.csv", "empty/store.sqlite", store=Store("empty"))


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("a.csv", "./a.csv"),
        ("a.csv", "soft.csv"),
        ("a.csv", "hard.csv"),
        ("a.csv.gz", "a.csv.gz"),
        ("runs", "runs/2.csv"),
        ("runs/*.csv", "runs/1.csv"),
        ("run.txt --qrels qrels.txt", "qrels.txt"),
        ("log.json", "log.json"),
        ("export.json", "export.json"),
    ],
)
def test_no_input_is_replaced(run_cli, source, target):
    Path("soft.csv").symlink_to("a.csv")
    os.link("a.csv", "hard.csv")
    write("a.csv.gz", gzip.compress(Path("a.csv").read_bytes()))
    table("runs/1.csv", [1, 0])
    table("runs/2.csv", [1, 1])
    write("run.txt", "q1 Q0 d1 1 2.0 mine\nq1 Q0 d2 2 1.0 mine\n")
    write("qrels.txt", "q1 0 d1 1\n")
    shutil.copy(TOOLS / "inspect/single-baseline.json", "log.json")
    run_cli("export", "main", "-o", "export.json")
    before = files()
    assert "one of the inputs" in run_cli("export", *source.split(), "-o", target, exit=4).stderr
    assert files() == before
