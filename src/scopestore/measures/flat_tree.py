"""A tree of nodes laid out flat, in an order that its siblings' order does not affect."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from blake3 import blake3

from scopestore.measures.similarity import is_near, name_key, stems
from scopestore.records.assessments import OWN_UTILITIES, Node, Utility

ROOT = 0

_LINE_NUMBER = re.compile(r"(:|#L)\d+([-:]L?\d+)?$")


class Tree:
    """A tree whose nodes are numbered depth first from 1, under an unnamed root numbered 0."""

    def __init__(self, tops: Sequence[Node]) -> None:
        self.nodes: list[Node] = []
        self.parent: list[int] = []
        self.children: list[list[int]] = []
        self.fingerprints: list[bytes] = []  # Equal for equal subtrees.
        self.kinds: list[str] = []
        self._prints: dict[int, bytes] = {}
        root = Node(name="", kind="root", children=list(tops))
        self._fingerprint(root)
        self._add(root, ROOT, "ability")

    def __iter__(self) -> Iterator[int]:
        return iter(range(1, len(self.nodes)))

    def __len__(self) -> int:
        return len(self.nodes) - 1

    def name(self, node: int) -> str:
        return self.nodes[node].name

    def lineage(self, node: int) -> Iterator[int]:
        """The node, then its ancestors upwards."""
        while node != ROOT:
            yield node
            node = self.parent[node]

    def path(self, node: int) -> list[str]:
        return [self.name(step) for step in self.lineage(node)][::-1]

    def descendants(self, node: int) -> Iterator[int]:
        for child in self.children[node]:
            yield child
            yield from self.descendants(child)

    def of_kind(self, kind: str) -> list[int]:
        return [node for node in self if self.kinds[node] == kind]

    def is_claim(self, node: int) -> bool:
        """Return whether a node says that the repository does something. An ability only groups."""
        return self.kinds[node] not in ("root", "ability")

    def label(self, node: int) -> Utility | None:
        """Return the utility that the engine gives the node, or else its nearest ancestor."""
        return next(filter(None, (self.nodes[step].utility for step in self.lineage(node))), None)

    def is_own(self, node: int) -> bool:
        """Return whether a node is presented as the repository's own, as an unlabelled one is."""
        return self.label(node) in (None, *OWN_UTILITIES)

    def named(self, names: Iterable[str]) -> list[int]:
        """The nodes with any of these names, whatever their case, punctuation or endings."""
        return sorted({node for name in names for node in self._by_name.get(name_key(name), ())})

    def named_like(self, names: Iterable[str]) -> list[int]:
        """The nodes with nearly any of these names, as with a word more or in another order."""
        wanted = [frozenset(stems(name)) for name in names]
        return [node for node in self if any(is_near(self._words[node], w) for w in wanted)]

    @cached_property
    def _words(self) -> list[frozenset[str]]:
        return [frozenset(stems(node.name)) for node in self.nodes]

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        nodes: dict[str, list[int]] = {}
        for node in self:
            nodes.setdefault(name_key(self.name(node)), []).append(node)
        return nodes

    @cached_property
    def cited(self) -> list[frozenset[str]]:
        """The paths that each node itself cites."""
        return [
            frozenset(clean_path(ref.path) for ref in node.sources or ()) for node in self.nodes
        ]

    def _fingerprint(self, node: Node) -> bytes:
        sources = sorted((ref.path, ref.role or "") for ref in node.sources or ())
        own = repr((node.name, node.kind, node.description, node.utility, sources)).encode()
        below = sorted(map(self._fingerprint, node.children or ()))
        self._prints[id(node)] = blake3(b"".join([own, *below])).digest(16)
        return self._prints[id(node)]

    def _add(self, node: Node, parent: int, usual_kind: str) -> int:
        number = len(self.nodes)
        kind = (node.kind or usual_kind).casefold()
        self.nodes.append(node)
        self.parent.append(parent)
        self.kinds.append(kind)
        self.fingerprints.append(self._prints[id(node)])
        self.children.append([])
        for child in sorted(node.children or (), key=lambda c: (c.name, self._prints[id(c)])):
            self.children[number].append(self._add(child, number, kind_below(kind)))
        return number


def kind_below(kind: str) -> str:
    """Return the kind of a child that states none, given its parent's kind."""
    return {"root": "ability", "ability": "capability"}.get(kind, "feature")


def clean_path(path: str) -> str:
    """Return the path with forward slashes, and no leading `./` or trailing line number."""
    return _LINE_NUMBER.sub("", path).replace("\\", "/").removeprefix("./")
