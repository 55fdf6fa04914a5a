"""A JUnit XML report -> the draft of one run."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from typing import BinaryIO
from xml.etree.ElementTree import Element

from scopestore.errors import InvalidInput, UnknownFormat, quoted
from scopestore.importers import names
from scopestore.importers.samples import RunDraft, Sample, reported
from scopestore.importers.table.cells import rough_value
from scopestore.importers.tools.junit import companions, listings
from scopestore.importers.tools.junit.listings import Listing
from scopestore.importers.values import amount, time_text
from scopestore.io.xml_text import parse_xml
from scopestore.measures.figures import counted
from scopestore.records.runs import Metric, Run
from scopestore.records.totals import Total

_PASS = "pass"
_FAILURES = "failures"
_NODE_FAILURES = re.compile(rb"<!-- (fail|cancelled) [1-9]")


def read(stream: BinaryIO) -> RunDraft:
    root = _report(stream)
    suites = list(root.iter("testsuite"))
    is_pytest = root.get("name") == "pytest tests" or any(s.get("name") == "pytest" for s in suites)
    notes: list[str] = []
    if is_pytest:
        listed = list(map(listings.pytest_listing, root.iter("testcase")))
    else:
        listed, notes = _told_apart(root)
    tests = [test for test in listed if test.id]  # pytest leaves a nameless one if it is stopped.
    counts_subtests = is_pytest and _may_skip_subtests(suites, tests)
    # pytest lists a test again when its teardown fails, and for each rerun.
    samples = [_sample(same, counts_subtests) for same in listings.by_id(tests)]
    metrics = {n: Metric(better=names.direction(n)) for sample in samples for n in sample.scores}
    metrics[_PASS] = Metric(better="higher", primary=True)
    if counts_subtests:
        metrics[_FAILURES] = Metric(better="lower")
    broken = [test for test in tests if test.is_set_up_failure]
    if broken:
        place = quoted(broken[0].suite or broken[0].id)
        notes.append(f"A build or set-up failed in {place}, so tests may not have run.")
    is_partial = bool(broken) or len(tests) < len(listed) or _hides_a_failure(stream, root)
    over = counted(len(tests), "testcase")
    tally = Counter(test.result for test in tests)
    times = (time_text(element.get("timestamp")) for element in (root, *suites))
    run = Run(
        cases=[],
        deterministic=True,
        partial=is_partial or None,
        recorded_at=min(filter(None, times), default=None),
        metrics=metrics,
        reported=reported({result: Total(value=n, over=over) for result, n in tally.items()}),
    )
    return RunDraft(samples, run, notes=notes)


def _report(stream: BinaryIO) -> Element:
    root = parse_xml(stream)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag == companions.FAILSAFE_SUMMARY and companions.ended_early(root):
        raise InvalidInput(
            "this Failsafe summary says that the tests timed out or crashed",
            hint="Run them again. To read the reports that they left, give 'FOLDER/TEST-*.xml'.",
        )
    if root.tag == companions.FAILSAFE_SUMMARY:
        raise InvalidInput("a Failsafe summary lists no tests", hint="Give the folder it is in.")
    if root.tag not in ("testsuites", "testsuite"):
        raise UnknownFormat(f"this XML is not a JUnit report: it starts with {quoted(root.tag)}")
    return root


def _told_apart(root: Element) -> tuple[list[Listing], list[str]]:
    """Return one listing for each test, and notes on those that shared a name."""
    tests: list[Listing] = []
    retried, unordered = [], []
    for same in listings.by_id(listings.listings_in(root)):
        if listings.are_attempts(same, root):
            tests.append(same[-1])
            retried.append(same[0].id)
            continue
        tests += listings.numbered(same)
        if len({test.parent for test in same}) > 1 and len({test.result for test in same}) > 1:
            unordered.append(same[0].id)
    notes = []
    if retried:
        notes.append(
            f"The last attempt counts for {counted(len(retried), 'test')} that failed and ran "
            f"again, such as {quoted(retried[0])}."
        )
    if unordered:
        notes.append(
            f"Tests in several suites are named {quoted(unordered[0])}, so one that broke may be "
            "offset by one that was fixed. Give each its own name."
        )
    return tests, notes


def _may_skip_subtests(suites: Sequence[Element], tests: Sequence[Listing]) -> bool:
    """Whether a report of pytest has both subtests and skips.

    A test with one skipped subtest then looks like a skipped test, and whether it passed is
    unknown. How many failures it had is known all the same.
    """
    marks = [[c.tag for c in test.element if c.tag in ("skipped", "failure")] for test in tests]
    if not any("skipped" in own for own in marks):
        return False
    passes = sum(
        _stated(suite, "tests") - sum(_stated(suite, n) for n in ("failures", "errors", "skipped"))
        for suite in suites
    )
    return passes > marks.count([]) or any(len(own) > 1 for own in marks)


def _stated(suite: Element, total: str) -> float:
    return rough_value(suite.get(total, "")) or 0


def _hides_a_failure(stream: BinaryIO, root: Element) -> bool:
    """Whether something failed outside any test, so that tests may not have run."""
    for suite in (root, *root.iter("testsuite")):
        if any(child.tag in ("error", "failure") for child in suite):
            return True
        if (_stated(suite, "errors") or _stated(suite, "failures")) and not _has_failure(suite):
            return True
    stream.seek(max(0, stream.seek(0, io.SEEK_END) - 1024))
    return bool(_NODE_FAILURES.search(stream.read())) and not _has_failure(root)


def _has_failure(suite: Element) -> bool:
    return any(element.tag in ("error", "failure") for element in suite.iter())


def _sample(same: Sequence[Listing], counts_subtests: bool) -> Sample:
    results = {test.result for test in same}
    elements = [test.element for test in same]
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
    if counts_subtests:
        scores[_FAILURES] = sum(len(element.findall("failure")) for element in elements)
    passed = _passed(results)
    seconds = [rough_value(element.get("time", "")) for element in elements]
    suite = same[0].suite
    return Sample(
        id=same[0].id,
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
