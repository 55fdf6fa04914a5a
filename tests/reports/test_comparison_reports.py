import html
import json
import re

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from scopestore import compare, render
from scopestore.canonical import canonical_bytes, id_of
from tests.builders import ERROR, node, run, shop

AWKWARD = [
    "test_x[case1]",
    "[/INST]",
    "<script>alert(1)</script>",
    "a|b",
    "`tick`` ",
    "**bold** _it_",
    "![x](https://example.org/x.png)",
    "@someone #12 :smile: www.example.org",
    "$x$ &amp; \\",
]


def broken(ids, score="correct", label=None):
    def side(value):
        cases = [{"id": id, "scores": {score: value}, "slices": {"s": label or id}} for id in ids]
        return run([], config={score: value}) | {"cases": cases}

    return compare(side(1), side(0), deterministic=True)


def to_html(markdown):
    return MarkdownIt("gfm-like").render(markdown)


def test_json_is_the_record_and_its_id():
    printed = json.loads(render(compare(run([1, 0]), run([0, 1])), "json"))
    assert printed.pop("id") == id_of(canonical_bytes(printed))
    assert {"verdict", "blocking", "incomplete", "reasons", "dimensions_changed"} <= printed.keys()


def test_an_ordinary_report_fits_one_screen():
    parts = [f"part-{number % 12}" for number in range(500)]
    old, new = [1] * 400 + [0] * 100, [0] * 60 + [ERROR] * 2 + [1] * 358 + [0] * 80
    lines = render(compare(run(old, slices=parts), run(new, slices=parts))).splitlines()
    assert lines[0] == "Old is better (blocking)"
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize(
    ("lost", "gained", "bar"),
    [(30, 0, "● ░░│░░"), (9, 0, "●░░│░░"), (0, 0, "░░●░░"), (0, 3, "░░│●░"), (0, 9, "░░│░░●")],
)
def test_the_dot_leaves_the_shading_only_for_a_real_change(lost, gained, bar):
    old, new = [1] * lost + [0] * gained + [1] * 50, [0] * lost + [1] * gained + [1] * 50
    assert f" {bar}" in render(compare(run(old), run(new)))


def test_ids_stay_text_in_a_terminal():
    report = render(broken([*AWKWARD, "\x1b[2Jwipe\nline\u202e"]), full=True)
    assert all(f"    {case.rstrip()}" in report for case in AWKWARD)
    assert "    \\x1b[2Jwipe\\nline\\u202e" in report
    assert "\x1b" not in report


def test_large_figures_keep_to_the_width():
    name = "context_precision"
    old, new = ([n * scale for n in range(1, 41)] for scale in (20_000, 7_000))
    assert (
        max(map(len, render(compare(run(old, name=name), run(new, name=name))).splitlines())) <= 80
    )


def test_long_and_wide_names_keep_to_the_width():
    report = render(broken(["漢" * 90, "x" * 300], score="分" * 60))
    assert max(map(cell_len, report.splitlines())) <= 80


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_stays_text_in_markdown(text):
    page = to_html(render(broken([text, "other"], score=text), "markdown"))
    plain = to_html(render(broken(["plain", "other"], score="plain"), "markdown"))
    assert re.findall(r"<(\w+)", page) == re.findall(r"<(\w+)", plain)
    assert f"<li><code>{html.escape(text)}</code></li>" in page
    prose = re.sub(r"<code>.*?</code>", "", page)
    assert not re.search(r"@\w|#\d|:smile:", prose)
    assert f"{text} fell" in html.unescape(prose).replace("\u200b", "")


@pytest.mark.parametrize("text", AWKWARD)
def test_node_names_stay_text_in_markdown(text):
    def page(name):
        profile = {"forbidden": [{"name": name, "reason": name}]}
        return to_html(render(compare(shop(), shop(node(name)), profile=profile), "markdown"))

    assert re.findall(r"<(\w+)", page(text)) == re.findall(r"<(\w+)", page("plain"))


def test_markdown_fits_a_comment_at_any_size():
    def side(value, first):
        scores = {f"{'€' * 300}{n}": value for n in range(30)}
        ids = [f"{'`€|' * 200}{n}" for n in range(first, first + 150)]
        return run([]) | {
            "cases": [{"id": id, "scores": scores, "slices": {"s": id[-2:] * 99}} for id in ids]
        }

    report = render(compare(side(1, 0), side(0, 50), deterministic=True), "markdown")
    assert len(report.encode()) < 65_536
    assert report.startswith("### 🔴 Old is better")
    assert report.count("<details") == report.count("</details>")
