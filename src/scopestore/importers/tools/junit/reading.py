"""A JUnit XML report -> the draft of one run."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import BinaryIO
from xml.etree.ElementTree import Element

import attrs

from scopestore.errors import UnknownFormat, quoted
from scopestore.importers import names
from scopestore.importers.samples import RunDraft, Sample, reported
from scopestore.importers.table.cells import rough_value
from scopestore.importers.values import amount, time_text
from scopestore.io.xml_text import parse_xml
from scopestore.measures.figures import counted
from scopestore.records.runs import Metric, Run
from scopestore.records.totals import Total

_PASS = "pass"
_NOT_RUN = ("notrun", "disabled", "skipped", "ignored", "pending")
_KINDS_OF_SKIP = {"pytest.xfail": "xfailed", "todo": "todo"}
_NODE_CLASS = "test"
_NODE_FAILURES = re.compile(rb"<!-- (fail|cancelled) [1-9]")


@attrs.frozen
class _Test:
    id: str
    suite: str | None
    element: Element

    @property
    def result(self) -> str:
        """How the test ended. A skip is looked for first, as Node marks a failing todo as both."""
        skipped = self.element.find("skipped")
        if skipped is not None:
            return _KINDS_OF_SKIP.get(skipped.get("type", ""), "skipped")
        if self.element.find("error") is not None:
            return "error"
        if self.element.find("failure") is not None:
            return "failed"
        return "skipped" if self.element.get("status", "").lower() in _NOT_RUN else "passed"


def read(stream: BinaryIO) -> RunDraft:
    root = parse_xml(stream)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag not in ("testsuites", "testsuite"):
        raise UnknownFormat(f"this XML is not a JUnit report: it starts with {quoted(root.tag)}")
    suites = list(root.iter("testsuite"))
    is_pytest = root.get("name") == "pytest tests" or any(s.get("name") == "pytest" for s in suites)
    if is_pytest:
        listed = list(map(_pytest_test, root.iter("testcase")))
    else:
        listed = list(_numbered(_tests(root)))
    tests = [test for test in listed if test.id]  # pytest leaves a nameless one if it is stopped.
    # pytest lists a test again when its teardown fails, and for each rerun.
    by_id = defaultdict(list)
    for test in tests:
        by_id[test.id].append(test)
    samples = list(map(_sample, by_id.values()))
    scores = {name for sample in samples for name in sample.scores} - {_PASS}
    over = counted(len(tests), "testcase")
    tally = Counter(test.result for test in tests)
    times = (time_text(element.get("timestamp")) for element in (root, *suites))
    run = Run(
        cases=[],
        deterministic=True,
        partial=len(tests) < len(listed) or _hides_a_failure(stream, [root, *suites]) or None,
        recorded_at=min(filter(None, times), default=None),
        metrics={name: Metric(better=names.direction(name)) for name in scores}
        | {_PASS: Metric(better="higher", primary=True)},
        reported=reported({result: Total(value=n, over=over) for result, n in tally.items()}),
    )
    return RunDraft(samples, run)


def _hides_a_failure(stream: BinaryIO, suites: Sequence[Element]) -> bool:
    """Whether something failed outside any test, so that tests may not have run."""
    root = suites[0]
    if any(child.tag in ("error", "failure") for suite in suites for child in suite):
        return True
    if any(error.get("message") == "collection failure" for error in root.iter("error")):
        return True
    stream.seek(max(0, stream.seek(0, io.SEEK_END) - 1024))
    stated = any(rough_value(s.get(kind, "")) for s in suites for kind in ("errors", "failures"))
    is_carried = any(element.tag in ("error", "failure") for element in root.iter())
    return (stated or bool(_NODE_FAILURES.search(stream.read()))) and not is_carried


def _pytest_test(element: Element) -> _Test:
    """Name a test by its node id, which the report turned into dots. Classes have capitals."""
    parts, name = element.get("classname", "").split("."), element.get("name", "")
    classes: list[str] = []
    while len(parts) > 1 and parts[-1][:1].isupper():
        classes.insert(0, parts.pop())
    if not parts[0]:  # A module that could not be collected.
        return _Test(name, None, element)
    file = "/".join(parts) + ".py"
    return _Test("::".join([file, *classes, name]), file, element)


def _tests(parent: Element, path: Sequence[str] = ()) -> Iterator[_Test]:
    if parent.tag == "testsuite" and (suite := parent.get("name", "").strip()):
        path = [*path, suite]
    for child in parent:
        if child.tag in ("testsuite", "testsuites"):
            yield from _tests(child, path)
        elif child.tag == "testcase":
            name, group = child.get("name", "").strip(), child.get("classname", "").strip()
            if group == _NODE_CLASS:
                name = name.replace("&quot;", '"')  # Node escapes it twice.
            says_more = group not in ("", _NODE_CLASS, *path) and not name.startswith(group)
            steps = [*path, group] if says_more else path
            yield _Test(" > ".join([*steps, name]), steps[0] if steps else None, child)


def _numbered(tests: Iterator[_Test]) -> Iterator[_Test]:
    """Number the tests that share a name, so that one which fails cannot hide another."""
    seen: Counter[str] = Counter()
    for test in tests:
        seen[test.id] += 1
        yield attrs.evolve(test, id=f"{test.id} ({seen[test.id]})") if seen[test.id] > 1 else test


def _sample(listings: Sequence[_Test]) -> Sample:
    results = {test.result for test in listings}
    elements = [test.element for test in listings]
    properties = {
        found.get("name", ""): found.get("value", "")
        for element in elements
        for found in element.iterfind("properties/property")
    }
    scores = {
        name: value
        for name, text in properties.items()
        if names.direction(name) != "unknown" and (value := rough_value(text)) is not None
    }
    passed = _passed(results)
    seconds = [rough_value(element.get("time", "")) for element in elements]
    suite = listings[0].suite
    return Sample(
        id=listings[0].id,
        scores={**scores, _PASS: passed},
        failed="error" in results,
        slices={"suite": suite} if suite else {},
        metadata={name: v for name, v in properties.items() if names.key(name) in names.SLICES},
        text={tag: _message(elements, tag) for tag in ("failure", "error", "skipped")},
        latency_ms=None if passed is None else amount(seconds[-1], 1000),
    )


def _passed(results: set[str]) -> bool | None:
    """Whether a test with these results passed; None if it was skipped or ended in an error."""
    if "failed" in results:
        return False
    if results == {"passed"}:
        return True
    return None


def _message(elements: Sequence[Element], tag: str) -> str:
    found = (child for element in elements for child in element.iterfind(tag))
    return "\n".join(child.get("message") or (child.text or "").strip() for child in found)
