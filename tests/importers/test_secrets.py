import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scopestore
from scopestore import InvalidInput, Options, Run
from scopestore.importers.secrets import hidden_names, hide_in_name, hide_keys, hide_keys_in_column
from tests.builders import run, stored_text, write

KEY = "sk-proj-A1b2C3d4E5f6G7h8"
ERROR = f"401: Incorrect API key provided: {KEY}"
ROWS = [{"id": "a", "correct": None, "error": ERROR}, {"id": "b", "correct": 1, "output": KEY}]
FILES = {
    "a.csv": f"id,correct,error,output\na,,{ERROR},\nb,1,,{KEY}\n",
    "a.json": json.dumps(ROWS),
    "a.xml": f'<testsuite><testcase name="a"><failure message="{ERROR}"/></testcase></testsuite>',
}


@pytest.mark.parametrize("name", [*FILES, "rows"])
def test_a_key_is_hidden_alike_in_every_format(name, store):
    scopestore.import_results(ROWS if name == "rows" else write(name, FILES[name]), store=store)
    assert KEY not in stored_text(store)
    assert "401: Incorrect API key provided: [hidden]" in stored_text(store)


STARTS = """
    sk- sk_ pk- pk_ gsk_ xai- hf_ hf- ghp_ gho_ ghu- ghs_ ghr_ xoxb- AKIA ASIA AIza ://user:
    Authorization: COOKIE: api_key= ApiKey: ?key= &x-key= ?sig= &sig= ?code= &code= TOKEN=
    secret: Password= github_pat_ glpat- ://:
""".split()  # noqa: SIM905


@pytest.mark.parametrize("start", [*STARTS, "Bearer "])
def test_the_quick_search_finds_every_kind_of_key(start):
    cells = [None] * 1500 + [f"see x {start}A1b2C3d4E5f6G7h8i9@host"]
    assert "[hidden]" in hide_keys_in_column(cells)[-1]


pieces = st.sampled_from([*STARTS, "A1b2C3d4E5f6G7h8", " ", "@", "\n"]) | st.text(max_size=3)


@given(st.lists(st.none() | st.lists(pieces, max_size=5).map("".join), max_size=5))
def test_the_quick_search_changes_no_result(cells):
    assert hide_keys_in_column(cells) == list(map(hide_keys, cells))


@given(st.lists(st.lists(pieces, max_size=5).map("".join), max_size=5))
def test_the_quick_search_changes_no_name(texts):
    hidden = hidden_names(texts)
    assert [hidden.get(t, t) for t in texts] == [hide_in_name(t, distinct=True) for t in texts]


PLAIN = "wJalrXUtnFEMI/K7MDENG"  # No pattern knows it, so only its column's name can tell.
NESTED = {"llm": {"client": {"api_key": PLAIN, "retries": 2}}}


def rows_with(**fields):
    return [{"id": f"c{n}", "correct": n % 2, **fields} for n in range(6)]


@pytest.mark.parametrize("details", [True, False])
@pytest.mark.parametrize(
    "fields",
    [
        {"hf_token": PLAIN},
        {"token": PLAIN},
        {"vendor_token": PLAIN},
        {"aws_secret_access_key": PLAIN},
        {"config.llm.client.api_key": PLAIN},
        {"config": NESTED},
        {"config": {"llm": {"client": {"api_key": PLAIN, "prompt": "long " * 30}}}},
        {"category": f"with {KEY}"},
        {"category": ["easy", KEY]},
        {"model": f"https://me:{KEY}@host/v1"},
        {f"score_{KEY}": 1},
        {f"note on {KEY.lower()}": "long " * 30},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_a_key_in_any_column_is_not_stored(fields, details, store, caplog):
    scopestore.import_results(rows_with(**fields), store=store, options=Options(details=details))
    everything = (stored_text(store) + caplog.text).lower()
    assert PLAIN.lower() not in everything
    assert KEY.lower() not in everything
    assert "key" in caplog.text or not details


def test_a_comparison_says_what_was_hidden():
    rows = rows_with(hf_token=PLAIN, category=KEY, output=KEY)
    rows[0]["id"] = KEY
    warnings = scopestore.compare(rows, rows).context.warnings
    assert warnings[0].startswith("Taken for keys, and not kept: 'hf_token'.")
    assert warnings[1] == (
        "Text that looks like a key was hidden in 1 case id, the slice 'category', 'output' of "
        "6 cases."
    )


def test_a_baseline_that_kept_a_key_does_not_pass_that_on(store):
    options = Options(columns={"hf_token": "slice"})
    scopestore.import_results(rows_with(hf_token="a"), store=store, options=options, baseline="m")
    scopestore.compare("m", rows_with(hf_token=PLAIN), store=store)
    assert PLAIN not in stored_text(store)


def test_counts_of_tokens_and_words_are_no_keys():
    words = ["The", "unbelievable", "B2B", "1999", ",", "international"]
    rows = rows_with(input_tokens=5, max_tokens=9, eos_token="</s>", answer_key="B")
    rows = [row | {"token": word} for row, word in zip(rows, words, strict=True)]
    roles = {name: reading.role for name, reading in Run.from_rows(rows).source.columns.items()}
    assert roles["token"] == "detail"
    assert "ignore" not in roles.values()


@pytest.mark.parametrize(
    "name",
    [
        "sk-learn_v1_regression_suite",
        "xai-grok-2-1212-preview",
        "test_load[hf_Qwen2ForCausalLM]",
        "pk_5f2b8c9d0e1f2a3b",
        "ASIAN_history_questions_001",
        "tests/test_cookie::test_expires_after_30_days",
        "test_login[token=expired_1]",
        "task-5f2b8c9d0e1f2a3b",
        "http://localhost:8080/users/@me",
    ],
)
def test_a_name_that_only_resembles_a_key_is_kept(name):
    rows = [{"id": name, "correct": 1, "category": name, "model": name}]
    kept = Run.from_rows(rows)
    assert [kept.cases[0].id, kept.cases[0].slices["category"], kept.config["model"]] == [name] * 3


def test_cases_that_differ_only_in_a_key_stay_apart_and_pair(store):
    def report(name, first, second):
        bodies = sorted({KEY: first, f"{KEY}2": second}.items(), reverse=name == "b.xml")
        tests = (f'<testcase name="test_call[{key}]">{body}</testcase>' for key, body in bodies)
        return write(name, f"<testsuite>{''.join(tests)}</testsuite>")

    old, new = report("a.xml", "", ""), report("b.xml", "", '<failure message="boom"/>')
    scopestore.import_results(old, store=store)
    result = scopestore.compare(old, new, store=store, deterministic=True)
    assert (result.baseline.cases, result.challenger.cases) == (2, 2)
    (regressed,) = result.cases.regressed
    assert regressed == hide_in_name(f"test_call[{KEY}2]", distinct=True)
    assert KEY not in stored_text(store)
    (details,) = store.get(result.linked("challenger")[0]).linked("details")
    assert "boom" in str(store.get(details).cases[regressed])


def test_ids_that_would_merge_are_refused():
    rows = [{"id": id, "correct": 1} for id in (KEY, hide_in_name(KEY, distinct=True))]
    with pytest.raises(InvalidInput, match="two cases would have one id"):
        Run.from_rows(rows)


def test_a_run_that_is_given_as_a_record_keeps_its_id(store):
    given_run = run([1, 0], config={"api_key": PLAIN})
    assert scopestore.import_results([given_run], store=store) == store.check(given_run).id


def test_a_recording_is_screened(store, caplog):
    with scopestore.record("trial", store=store, config=NESTED | {"max_tokens": 5}) as recorder:
        recorder.log(KEY, correct=1, hf_token=PLAIN, setup=NESTED)
    hidden = {"llm": {"client": {"api_key": "[hidden]", "retries": 2}}, "max_tokens": 5}
    assert store.get(recorder.id).config == hidden
    assert PLAIN not in stored_text(store)
    assert KEY not in stored_text(store)
    assert "config.llm.client.api_key" in caplog.text


@pytest.mark.parametrize("login", ["user:password", "user:p@ss", "justatoken"])
def test_a_receipt_hides_the_login_of_a_build(login, store, monkeypatch):
    for name in ("GITHUB_RUN_ID", "CI_JOB_URL", "BUILDKITE_BUILD_URL", "CIRCLE_BUILD_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("BUILD_URL", f"https://{login}@ci.example/job/7?token={KEY}")
    scopestore.import_results(write(f"{KEY}.csv", "id,correct\na,1\n"), store=store)
    assert '"https://[hidden]@ci.example/job/7?token=[hidden]"' in stored_text(store)
    assert KEY not in stored_text(store)
