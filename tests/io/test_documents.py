import pytest

from scopestore import InvalidInput
from scopestore.canonical import canonical_bytes
from scopestore.io import files
from scopestore.io.documents import read_values
from tests.builders import write


def values(name, text):
    return [value for _, value in read_values(files.read_text(write(name, text)))]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.json", '\ufeff{"a":\r\n 1}\r\n', [{"a": 1}]),
        ("a.jsonl", '{"a": "x\u2028y"}\n\n[2]\n', [{"a": "x\u2028y"}, [2]]),
        ("a.yaml", "a: 1\n---\n- b\n---\n", [{"a": 1}, ["b"]]),
        ("piped", "a: 1\n", [{"a": 1}]),
        ("piped", "null", [None]),
        (
            "a.yml",
            "b: &b {x: 1, y: 2}\nc: {<<: *b, y: 3}",
            [{"b": {"x": 1, "y": 2}, "c": {"x": 1, "y": 3}}],
        ),
    ],
)
def test_formats(name, text, expected):
    assert values(name, text) == expected


def test_yaml_scalars_are_typed_as_json_would():
    text = "on: NO\n1: [1e-3, 00123456, 1:30, 2026-02-30, '5', -5, .5, ~, True, !!str 6]"
    expected = [0.001, "00123456", "1:30", "2026-02-30", "5", -5, 0.5, None, True, "6"]
    assert values("a.yaml", text) == [{"on": "NO", "1": expected}]


@pytest.mark.parametrize(
    ("name", "text"), [("a.json", '{"o": {"k": 1, "k": 2}}'), ("a.yaml", "o:\n k: 1\n k: 2")]
)
def test_a_repeated_key_is_refused_with_its_path(name, text):
    with pytest.raises(InvalidInput, match=r"\$\.o\.k: the key appears twice"):
        canonical_bytes(values(name, text)[0])


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.jsonl", '{"a": 1}\n{"a": ', "a.jsonl, line 2, column 7.*\n.*cut short"),
        ("a.json", "01", "extra text"),
        ("piped", '{"a": 1,}', "not valid JSON"),
        ("piped", "just some words", "neither JSON nor"),
        ("a.json", " \n", "empty"),
        ("a.json", "[" * 100_000, "200 levels"),
        ("a.json", "1" * 5000, "too many digits"),
        ("a.json", '{"é": 1}'.encode("cp1252"), "line 1: the file is not UTF-8"),
        ("a.json", "{}".encode("utf-16-le"), "not UTF-8"),
        ("a.yaml", "a: [1\nb: 2", "line 2.*not valid YAML"),
        ("a.yaml", "a: &a [*a]", "200 levels"),
        ("a.yaml", "a: !!python/object:os.stat_result []", "no JSON form"),
        ("a.yaml", BOMB, "aliases expand"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(name, text, words):
    with pytest.raises(InvalidInput, match=words):
        values(name, text)


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 3)
    with pytest.raises(InvalidInput, match="larger than the limit"):
        values("a.json", "1234")
