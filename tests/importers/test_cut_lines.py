"""JSON Lines whose last line was cut off."""

import gzip
import json
from pathlib import Path

import pytest

from scopestore import InvalidInput, Options, import_results

PARTIAL = Options(identity={"partial": True})
WHOLE = b'{"id": "a", "correct": true}\n{"id": "b", "correct": false}\n'
LAST = '{"id": "c", "n": [-1.5e-3, null, NaN], "output": "é😀 \\"\\ud83d\\ude00", "correct": true}'


def test_a_cut_at_any_byte_is_named_or_left_out(store):
    for length in range(1, len(LAST.encode())):
        Path("log.jsonl").write_bytes(WHOLE + LAST.encode()[:length])
        with pytest.raises(InvalidInput, match=r'(?s)line 3: .*cut short.*"partial": True'):
            import_results("log.jsonl", store=store)
        run = store.get(import_results("log.jsonl", store=store, options=PARTIAL))
        assert ([case.id for case in run.cases], run.partial) == (["a", "b"], True)


@pytest.mark.parametrize("name", ["log.jsonl", "log.json", "log.txt", "log.jsonl.gz", "-"])
def test_the_command_names_the_option_and_then_the_line_that_it_left_out(name, run_cli):
    data = WHOLE + b'{"id": "c", "corr'
    if name != "-":
        Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    assert "--set partial=true" in run_cli("import", name, exit=4, stdin=data).stderr
    done = run_cli("import", name, "--set", "partial=true", stdin=data)
    assert "Read 2 cases" in done.stderr
    assert "Line 3 of" in done.stderr


def test_one_whole_line_is_enough(store):
    Path("log.jsonl").write_bytes(WHOLE[:40])
    assert len(store.get(import_results("log.jsonl", store=store, options=PARTIAL)).cases) == 1


def test_a_whole_last_line_needs_no_line_break(run_cli):
    Path("log.jsonl").write_bytes(WHOLE.rstrip())
    done = run_cli("import", "log.jsonl", "--set", "partial=true")
    assert "Read 2 cases" in done.stderr
    assert "cut short" not in done.stderr


@pytest.mark.parametrize(
    "data",
    [
        b'{"id": "a", "corr',
        WHOLE + b"{'id': 'c'}",
        b'{"id": "z", "corr\n' + WHOLE,
        b'{"id": "z", "corr\n' + WHOLE + b'{"id": "c", "corr',
        b'{"id": "\xff"}\n' + WHOLE + b'{"id": "c", "corr',
        b"[\n" + WHOLE.replace(b"\n", b",\n") + b'{"id": "c", "corr',
        json.dumps({"rows": [{"id": "a", "correct": True}] * 2}, indent=1).encode()[:-20],
    ],
    ids=["only line", "wrong", "earlier", "both", "not text", "array", "document"],
)
def test_other_damage_is_not_excused(data, run_cli):
    Path("log.jsonl").write_bytes(data)
    assert "partial" not in run_cli("import", "log.jsonl", "--set", "partial=true", exit=4).stderr
