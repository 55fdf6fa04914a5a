"""Claims whose evidence does not carry them: not native, not there, or not specific."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache

from scopestore.comparison.assessments import coverage
from scopestore.comparison.assessments.coverage import Expectation
from scopestore.comparison.assessments.sources import SourceRoles
from scopestore.measures.flat_tree import Tree
from scopestore.records.tree_comparison import SourceFault

_FEWEST_BORROWED = 4  # Real capabilities share a few files.


def source_faults(
    tree: Tree,
    source_roles: SourceRoles,
    missing_files: Collection[str],
    expected: Mapping[int, Expectation],
) -> dict[int, list[SourceFault]]:
    """Return the faults of each node that has any.

    Citing only what the profile expects of a node is no fault, unless the file is not there.
    """
    overbroad = set(_overbroad(tree))
    found = {}
    for node in tree:
        faults: list[SourceFault] = []
        if tree.is_claim(node) and tree.is_own(node):
            roles = source_roles.roles(tree, node)
            if roles and "source" not in roles:
                faults.append("no-native-source")
            if node in overbroad:
                faults.append("cites-everything")
        if faults and cites_as_expected(tree, node, expected):
            faults = []
        if not tree.cited[node].isdisjoint(missing_files):
            faults.append("missing-file")
        if faults:
            found[node] = faults
    return found


def cites_as_expected(tree: Tree, node: int, expected: Mapping[int, Expectation]) -> bool:
    """Return whether the profile gives evidence for this node, and it cites that alone."""
    return node in expected and coverage.expects(expected[node], tree.cited[node])


def _overbroad(tree: Tree) -> Iterator[int]:
    """Yield the claims that cite most of the files that the other capabilities cite.

    A folder stands for the cited files in it.
    """
    capability: dict[int, int] = {}  # The topmost claim at or above each claim.
    for node in filter(tree.is_claim, tree):
        capability[node] = capability.get(tree.parent[node], node)
    citers = defaultdict(set)
    for node, top in capability.items():
        for path in tree.cited[node]:
            citers[path].add(top)
    in_folder = _by_folder(citers)
    files = {path: tops for path, tops in citers.items() if _as_folder(path) not in in_folder}
    alone = Counter(min(tops) for tops in files.values() if len(tops) == 1)

    @cache
    def borrowed(top: int, cited: frozenset[str]) -> int:
        covered = cited.union(*(in_folder.get(_as_folder(path), ()) for path in cited))
        return sum(path in files and files[path] != {top} for path in covered)

    for node, top in capability.items():
        count = borrowed(top, tree.cited[node])
        if count >= _FEWEST_BORROWED and 2 * count > len(files) - alone[top]:
            yield node


def _by_folder(paths: Collection[str]) -> dict[str, list[str]]:
    in_folder = defaultdict(list)
    for path in paths:
        folder = _as_folder(path)
        while folder:
            folder = folder.rpartition("/")[0]
            in_folder[folder].append(path)
    return dict(in_folder)


def _as_folder(path: str) -> str:
    return "" if path == "." else path.strip("/")
