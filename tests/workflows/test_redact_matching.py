import json
from contextlib import suppress

import pytest

import scopestore
from scopestore import Attachment
from tests.builders import tamper, write
from tests.support.texts import all_bytes, details, prose

SECRET = 'Zoë "Z" O\\Hara'
TRACE = b"Hara"


def matches(store, text=SECRET, **options):
    return [entry.id for entry in scopestore.redact_matching(text, store=store, **options).records]


def test_every_night_that_holds_it_goes_in_one_pass_and_the_others_stay(store, run_cli):
    leaks = [store.put(details(night, c7=prose("x") + SECRET)) for night in range(4)]
    clean = store.put(details(4))
    said = run_cli("redact", "--matching", SECRET).output
    assert ("in 4 records" in said, "--yes" in said, TRACE in all_bytes(store)) == (True,) * 3

    done = run_cli("redact", "--matching", SECRET, "--yes", "--format=json")
    found = [(one["id"], one["state"]) for one in json.loads(done.stdout)["records"]]
    assert found == [(id, "redacted") for id in leaks]
    assert TRACE not in all_bytes(store) + (said + done.output).encode()
    assert (store.get(clean).to_json(), store.verify().ok) == (details(4), True)
    assert "No record" in run_cli("redact", "--matching", SECRET, "--yes").stdout


def test_it_is_found_however_a_record_holds_it(store):
    held = store.put_many(
        [
            {SECRET: 1},
            [[{"deep": f"said {SECRET}."}]],
            {"call": json.dumps({"name": SECRET}, ensure_ascii=False)},
            {"call": json.dumps({"name": SECRET})},
            Attachment.of("plot.png", b"\x00\xff" + SECRET.encode()),
            Attachment.of("card.md", SECRET),
        ]
    )
    number = store.put({"phone": 5550123456})
    assert matches(store) == held
    assert matches(store, "5550123456") == [number]


def test_the_spelling_of_json_is_not_the_text(store):
    record = store.put({"a": "\name", "b": True})
    store.put("child", links={"parent": record})
    for text in ("name", "true", "scopestore", "content", record[-20:]):
        assert matches(store, text) == []


def test_what_cannot_be_redacted_is_named_and_fails_the_command(store, run_cli):
    leaked = store.put(SECRET)
    move = store.set_baseline("main", leaked, reason=f"asked for by {SECRET}")
    with suppress(KeyboardInterrupt), scopestore.record("nightly", store=store) as run:
        run.log("a", correct=1, output=SECRET)
        raise KeyboardInterrupt
    done = run_cli("redact", "--matching", SECRET, "--yes", exit=4)
    for part in (move.id[7:17], "recording nightly", "compares with main"):
        assert part in done.stdout
    assert (store.entry(leaked).state, "Hara" in done.output) == ("redacted", False)


def test_what_could_not_be_searched_is_counted(store):
    store.put_many([SECRET, "fine"])
    tamper(store, "UPDATE records SET body = body || 'x' WHERE n = 1")
    assert scopestore.redact_matching(SECRET, store=store).unsearched == 1


def test_the_text_may_come_from_standard_input(store, run_cli):
    store.put(SECRET)
    assert "in 1 record" in run_cli("redact", "--matching", "-", stdin=SECRET + "\n").stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ["--matching", SECRET, "--yes", "--reason", f"it had {SECRET}"],
        ["--matching", "Z", "--yes"],
        ["--matching", "Zoë", "O'Hara", "--yes"],
        [],
    ],
)
def test_wrong_usage_changes_nothing_and_repeats_nothing(store, run_cli, arguments):
    leaked = store.put(SECRET)
    assert "Hara" not in run_cli("redact", *arguments, exit=2).output
    assert store.entry(leaked).state == "held"


def test_redacting_a_repeat_set_says_which_runs_and_text_remain(store, run_cli):
    file = write("a.csv", "id,trial,correct,output\na,1,1,one answer\na,2,0,another answer")
    repeats = scopestore.import_results(file, store=store)
    said = run_cli("redact", repeats, "--reason", "personal data").stderr
    parts = list(store.ancestors(repeats))
    assert len(parts) == 4
    assert all(id[7:17] in said for id in parts)
