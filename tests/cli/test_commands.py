import json
import os
import subprocess
import sys
from datetime import date, datetime, timedelta
from importlib.metadata import version

import pytest

from tests.builders import run, shop, table, tamper, write, write_json


@pytest.fixture
def main(run_cli):
    arguments = ("--baseline", "main", "--set", "config.model=small")
    return run_cli("import", table("before.csv", [1] * 20), *arguments).stdout.strip()


def listed(run_cli, *arguments):
    return [row["id"] for row in json.loads(run_cli("list", "--format=json", *arguments).stdout)]


def test_import_prints_only_the_id_and_says_the_rest_aside(run_cli, store):
    result = run_cli("import", table("a.csv", [1, 0]), "--baseline", "main")
    assert result.stdout == store.resolve("main") + "\n"
    assert "correct (score, higher is better)" in result.stderr
    assert f"Created a store in {store.path}" in result.stderr
    assert "Created" not in run_cli("import", "a.csv").stderr


@pytest.mark.parametrize(
    ("values", "code"), [([1] * 20, 0), ([0] * 10 + [1] * 10, 11), ([1] * 5, 12)]
)
def test_fail_on_regression(run_cli, main, values, code):
    report = run_cli("compare", "main", table("after.csv", values)).stdout
    assert f"main ({main[7:17]})" in report
    assert (
        run_cli("compare", "main", "after.csv", "--fail-on-regression", exit=code).stdout == report
    )


def test_a_missing_baseline_is_never_a_pass(run_cli, store):
    result = run_cli("compare", "main", table("a.csv", [1]), "--fail-on-regression", exit=3)
    assert "scopestore import RESULTS --baseline main" in result.stderr
    assert not result.stdout
    assert not store.path.exists()


def test_set_describes_the_challenger(run_cli, main):
    result = run_cli("compare", "main", "before.csv", "--set=config.model=large", "--format=json")
    assert json.loads(result.stdout)["dimensions"] == [
        {"name": "config.model", "baseline": "small", "challenger": "large"}
    ]


def test_every_record_survives_get_raw_and_put(run_cli, main):
    run_cli("compare", "main", write("b.csv", "id,trial,correct,output\nc000,1,1,é\nc000,2,0,b"))
    run_cli("put", "-", stdin="[1e21, 18446744073709551615, 1e20, null]")
    everything = listed(run_cli, "--all")
    assert len(everything) == 12
    for record_id in everything:
        raw = run_cli("get", "--raw", record_id).stdout_bytes
        assert run_cli("put", "-", stdin=raw).stdout.strip() == record_id
        assert record_id in run_cli("show", record_id).stdout
    assert len(run_cli("list", "--all").stdout.splitlines()) >= 12


def test_put_takes_json_lines_yaml_and_links(run_cli, main, store):
    files = write("a.jsonl", '{"n": 1}\n{"n": 2}\n'), write("b.yaml", "n: 1.0")
    first, second, third = run_cli("put", *files, "--link", "about=main").stdout.split()
    assert first == third != second
    assert json.loads(run_cli("get", second).stdout) == {"n": 2}
    assert store.get(first).links == {"about": [main]}


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["put", "good.json", "bad.jsonl"], 4, "bad.jsonl, line 2, $.n: NaN"),
        (["put", "good.json", "good.json", "--baseline", "x"], 4, "one record"),
        (["put", "good.json", "--baseline", "a b"], 4, "cannot name a baseline"),
        (["put", "good.json", "--link", "about=nothing"], 3, "no baseline named 'nothing'"),
        (["put", "good.json", "--baseline", "new", "--expect", "main"], 5, "does not exist"),
        (["put", "."], 4, "folder"),
        (["import", "before.csv", "bad.csv"], 4, "bad.csv, line 3, column 'correct'"),
        (["import", "missing.csv"], 3, "missing.csv: no such file"),
        (["import", "before.csv", "--reason", "why"], 2, "--baseline NAME"),
        (["compare", "main", "before.csv", "--tolerance", "correct=nan"], 4, "from 0 up"),
        (["compare", "mian", "before.csv"], 3, "Did you mean 'main'?"),
        (["get", "abcdef"], 3, "no record abcdef"),
        (["get", "\x1b[2J"], 3, "\\x1b"),
        (["schema", "runs"], 3, "Did you mean 'run'?"),
        (["baseline", "log", "other"], 3, "no baseline named"),
        (["--store", "good.json", "put", "good.json"], 6, "cannot create the store"),
        (["verify", "--store", "nowhere"], 3, "no store"),
    ],
)
def test_bad_input_is_one_message_and_stores_nothing(run_cli, main, arguments, code, words):
    write("good.json", "{}")
    write("bad.jsonl", '{"n": 1}\n{"n": NaN}')
    table("bad.csv", [1, "oops", 0])
    before = listed(run_cli, "--all")
    result = run_cli(*arguments, exit=code)
    assert words in result.stderr
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 2)
    assert listed(run_cli, "--all") == before


def test_baseline_commands(run_cli, main, store):
    other = store.put(run([0]))
    run_cli("baseline", "set", "main", other, "--expect", main, "--reason", "newer")
    run_cli("baseline", "set", "main", main, "--expect", main, exit=5)
    assert "stays" in run_cli("baseline", "set", "main", main, "--if-absent").stderr
    log = json.loads(run_cli("baseline", "log", "main", "--format", "json").stdout)
    assert [(move["target"], move.get("reason")) for move in log] == [
        (other, "newer"),
        (main, None),
    ]
    assert f"main~1  {main[7:17]}" in run_cli("baseline", "log", "main").stdout
    assert run_cli("baseline", "list").stdout.split()[:2] == ["main", other[7:17]]


def test_baseline_set_takes_a_file(run_cli, main, store):
    run_cli("baseline", "set", "main", table("after.csv", [0]))
    assert store.get("main").cases.scores("correct") == [0]


def test_list_filters(run_cli, main, store):
    repeated = write("r.csv", "id,trial,model,f1\na,1,large,1\na,2,large,0")
    repeat_set = run_cli("import", repeated).stdout.strip()
    note = store.put({"topic": {"k": 5}})
    today = datetime.now().astimezone().date()
    assert listed(run_cli) == [note, repeat_set, main]
    assert listed(run_cli, "--limit", 1) == listed(run_cli, "--where", "topic.k=5") == [note]
    assert len(listed(run_cli, "--schema", "run")) == 3
    assert listed(run_cli, "--where", "config.model=large") == [repeat_set]
    assert len(listed(run_cli, "--since", today - timedelta(1), "--until", today)) == 3
    assert listed(run_cli, "--until", date(2020, 1, 1)) == []
    assert listed(run_cli, "--since", today + timedelta(2)) == []
    assert "[main] before.csv, correct 100.0%, 20 cases, model=small" in " ".join(
        run_cli("list").stdout.split()
    )


def test_verify_exits_6_on_damage(run_cli, main, store):
    assert "No damage" in run_cli("verify").stdout
    tamper(store, "UPDATE records SET body = '{}' WHERE schema = 'scopestore.run/1'")
    assert main in run_cli("verify", exit=6).stdout
    run_cli("compare", "main", "before.csv", exit=6)


def test_version(run_cli):
    assert run_cli("--version").stdout == f"scopestore {version('scopestore')}\n"


@pytest.mark.parametrize("arguments", [["--help"], ["get", "main"]])
def test_help_and_get_load_no_heavy_library(arguments, store):
    store.set_baseline("main", store.put({"any": "json"}))
    command = [sys.executable, "-X", "importtime", "-m", "scopestore", *arguments]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())
    assert {"click", "numpy", "scipy", "rich", "yaml", "attrs"} & loaded == {"click"}


def on_a_terminal(*arguments, **variables):
    pty = pytest.importorskip("pty")
    reader, terminal = pty.openpty()
    command = [sys.executable, "-m", "scopestore", *arguments]
    environment = os.environ | {"TERM": "xterm"} | variables
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        shown = b""
        try:
            while chunk := os.read(reader, 4096):
                shown += chunk
        except OSError:  # How Linux says that the other end has closed.
            pass
    os.close(reader)
    return shown.decode()


def test_a_terminal_gets_colour_and_progress():
    files = table("a.csv", [1] * 20), table("b.csv", [0] * 20)
    shown = on_a_terminal("compare", *files)
    assert "\x1b[1;31mOld is better" in shown
    assert "Comparing" in shown
    assert (
        "\x1b" not in on_a_terminal("compare", *files, NO_COLOR="1").partition("Old is better")[2]
    )


@pytest.mark.parametrize(
    "line", ["get main", "get main --raw", "show main --format json", "export main"]
)
def test_json_on_a_terminal_has_no_control_characters_and_means_the_same(run_cli, store, line):
    controls = "\x7f\x9b\u202e\u2028\U000e0041"
    store.set_baseline("main", store.put({controls: f"\\{controls} é 😀"}))
    piped, shown = run_cli(*line.split()).stdout, on_a_terminal(*line.split())
    assert (controls in piped, set(controls) & set(shown), "é 😀" in shown) == (True, set(), True)
    assert json.loads(shown[shown.index("{") :]) == json.loads(piped)  # After any progress bar.
    assert run_cli("get", "main", "--raw").stdout_bytes == store.get_raw("main")


def test_a_kept_tolerance_does_not_hide_a_difference_in_silence(run_cli):
    good, bad = table("good.csv", [1] * 20), table("bad.csv", [0] * 20)
    run_cli("baseline", "set", "main", good, "--tolerance", "correct=1")
    assert "tolerance of 1" in run_cli("compare", "main", bad).stdout
    run_cli("compare", "main", bad, "--tolerance", "correct=0", "--fail-on-regression", exit=11)


@pytest.mark.parametrize("line", ["show main", "baseline set other main", "compare main main"])
def test_an_option_for_reading_is_not_ignored_on_what_is_stored(run_cli, line):
    run_cli("import", table("a.csv", [1, 0]), "--baseline", "main")
    run_cli(*line.split(), "--column", "correct=ignore", exit=4)


def test_import_takes_what_baseline_set_takes_and_put_refuses_an_export(run_cli, store):
    printed = run_cli("import", write_json("tree.json", shop()), "--baseline", "main").stdout
    assert printed.strip() == store.resolve("main") == store.check(shop()).id
    run_cli("export", "main", "-o", "main.json")
    assert "import" in run_cli("put", "main.json", exit=4).stderr
