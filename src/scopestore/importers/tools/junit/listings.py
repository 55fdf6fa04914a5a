"""The `<testcase>` elements of a JUnit report -> tests, each with an id that holds across runs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from xml.etree.ElementTree import Element

import attrs

_NOT_RUN = ("notrun", "disabled", "skipped", "ignored", "pending")
_NODE_CLASS = "test"
_BEST_FIRST = ("passed", "failed", "error", "xfailed", "todo", "skipped")
# JUnit 5 gives such names to the runs of a method, so that two methods can share them.
_INVOCATION = re.compile(r"\[\d+\]|repetition \d+ of \d+")
# What runners call the stand-in test that carries a failure of a build, a set-up or a hook.
_STAND_IN = re.compile(
    r"|initializationError|executionError|classMethod"  # Surefire's has no name. Gradle.
    r"|\[(build|setup) failed\]|TestMain"  # Go.
    r"|(setUp|tearDown)(Class|Module)( \(.*\))?"  # unittest.
    r'|.*"(before|after) (all|each)" hook.*|Test suite failed to run.*'  # Mocha, jest.
)
_STAND_IN_ERRORS = ("Build error", "Runtime error", "collection failure")  # Go, pytest.


@attrs.frozen
class Listing:
    """One `<testcase>`. A test that ran again may have several."""

    id: str
    suite: str | None
    element: Element
    parent: Element | None = None

    @property
    def name(self) -> str:
        return self.element.get("name", "").strip()

    @property
    def result(self) -> str:
        """How the test ended. A failure outweighs a skip, which may be that of one subtest."""
        skips = [skip.get("type") for skip in self.element.iterfind("skipped")]
        if "todo" in skips:  # Node marks a failing todo as both.
            return "todo"
        if self.element.find("error") is not None:
            return "error"
        if self.element.find("failure") is not None:
            return "failed"
        if skips:
            return "xfailed" if skips[0] == "pytest.xfail" else "skipped"
        return "skipped" if self.element.get("status", "").lower() in _NOT_RUN else "passed"

    @property
    def went_wrong(self) -> bool:
        return self.result in ("failed", "error")

    @property
    def is_set_up_failure(self) -> bool:
        """Whether this stands for a failure outside any test, so that tests may not have run."""
        if not self.went_wrong:
            return False
        if any(e.get("message") in _STAND_IN_ERRORS for e in self.element.iterfind("error")):
            return True
        if self.parent is None:
            return False
        # Surefire with JUnit 4 names it after its class, and vitest after its file.
        is_whole_suite = self.name == self.element.get("classname") == self.parent.get("name")
        return is_whole_suite or bool(_STAND_IN.fullmatch(self.name))


def pytest_listing(element: Element) -> Listing:
    """Name a test by its node id, which the report turned into dots. Classes have capitals."""
    parts, name = element.get("classname", "").split("."), element.get("name", "")
    classes: list[str] = []
    while len(parts) > 1 and parts[-1][:1].isupper():
        classes.insert(0, parts.pop())
    if not parts[0]:  # A module that could not be collected.
        return Listing(name, None, element)
    file = "/".join(parts) + ".py"
    return Listing("::".join([file, *classes, name]), file, element)


def listings_in(parent: Element, path: Sequence[str] = ()) -> Iterator[Listing]:
    """Yield the tests of any other runner, named by suite, class and name."""
    if parent.tag == "testsuite" and (suite := parent.get("name", "").strip()):
        path = [*path, suite]
    for child in parent:
        if child.tag in ("testsuite", "testsuites"):
            yield from listings_in(child, path)
        elif child.tag == "testcase":
            name, group = child.get("name", "").strip(), child.get("classname", "").strip()
            if group == _NODE_CLASS:
                name = name.replace("&quot;", '"')  # Node escapes it twice.
            says_more = group not in ("", _NODE_CLASS, *path) and not name.startswith(group)
            steps = [*path, group] if says_more else path
            yield Listing(" > ".join([*steps, name]), steps[0] if steps else None, child, parent)


def by_id(listings: Iterable[Listing]) -> list[list[Listing]]:
    groups = defaultdict(list)
    for listing in listings:
        groups[listing.id].append(listing)
    return list(groups.values())


def are_attempts(namesakes: Sequence[Listing], root: Element) -> bool:
    """Whether listings of one name are a test and its retries, as Gradle writes them.

    Its report is of one class, and it runs a test again only after a failure.
    """
    *earlier, last = namesakes
    suite = root.get("name")
    if not earlier or last.parent is not root or root.tag != "testsuite" or not suite:
        return False
    if not last.element.get("classname", "").endswith(suite) or _INVOCATION.match(last.name):
        return False
    return all(test.went_wrong for test in earlier) and (last.went_wrong or last.result == "passed")


def numbered(namesakes: Sequence[Listing]) -> Iterator[Listing]:
    """Number the tests that share a name, so that one which fails cannot hide another.

    Suites are written as they finish, so between suites the order in the report says nothing.
    """
    if len({test.parent for test in namesakes}) > 1:
        namesakes = sorted(namesakes, key=lambda t: (_file(t), _BEST_FIRST.index(t.result)))
    for number, test in enumerate(namesakes, 1):
        yield attrs.evolve(test, id=f"{test.id} ({number})") if number > 1 else test


def _file(test: Listing) -> str:
    of_suite = "" if test.parent is None else test.parent.get("file", "")
    return test.element.get("file", of_suite)
