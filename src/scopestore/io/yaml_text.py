"""YAML text to and from JSON values.

Scalars are typed as JSON would type them, not by YAML 1.1: `NO`, `007`, `1:30` and dates stay
text, `1e-3` is a number, and every key is text.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import attrs
import yaml

from scopestore.canonical import MAX_BYTES, MAX_DEPTH, RepeatedKey, too_deep
from scopestore.errors import InvalidInput, quoted

MAX_VALUES = 3_000_000
MAX_ALIASED_VALUES = 1_000_000
MAX_MERGES = 1_000

# libyaml checks each of these against all before it.
_DIRECTIVE = re.compile(r"%TAG(?<![^\r\n\x85\u2028\u2029]%TAG)")
_MOST_DIRECTIVES = 1_000
_TAG = "tag:yaml.org,2002:"
_INTEGER = r"[-+]?(0|[1-9][0-9]*)"
_SCALARS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "null": (r"~|null|Null|NULL|", lambda text: None),
    "bool": (r"true|True|TRUE|false|False|FALSE", lambda text: text.lower() == "true"),
    "int": (_INTEGER, int),
    "float": (
        rf"({_INTEGER}(\.[0-9]*)?|[-+]?\.[0-9]+)([eE][-+]?[0-9]+)?|[-+]?\.(?i:inf|nan)",
        lambda text: float(text.replace(".", "") if text[-1].isalpha() else text),
    ),
    "merge": (r"<<", str),
    "str": (r"(?s:.*)", str),
}


class _Composer(yaml.CBaseLoader):
    """Builds nodes, and tags plain scalars by `_SCALARS`."""


class _Dumper(yaml.SafeDumper):
    """Quotes what either YAML 1.1 or `_SCALARS` would take for something else."""


_Dumper.add_implicit_resolver(_TAG + "float", re.compile(rf"(?:{_SCALARS['float'][0]})\Z"), None)
for _name, (_pattern, _) in _SCALARS.items():
    _Composer.add_implicit_resolver(_TAG + _name, re.compile(rf"(?:{_pattern})\Z"), None)


@attrs.frozen
class Placed:
    """A document's value, and the lines that its parts stand on."""

    value: Any
    _node: yaml.Node

    def line(self, path: Sequence[str | int] = ()) -> int:
        """The line of the part at a path, or of the nearest part above it."""
        node = place = self._node
        for step in path:
            if isinstance(node, yaml.MappingNode):
                members = (pair for pair in reversed(node.value) if pair[0].value == step)
                place, node = next(members, (place, node))
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
                place = node = node.value[min(step, len(node.value) - 1)]
        return int(place.start_mark.line) + 1


def parse_yaml(text: str, *, as_text: bool = False) -> Iterator[Placed]:
    """Yield each document that is not empty. With `as_text`, `1.10` and `true` stay text too."""
    builder = _ValueBuilder(len(text), as_text)
    try:
        _refuse_oversize(text)
        for node in yaml.compose_all(text, _Composer):
            if node.value != "":
                yield Placed(builder.build(node), node)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise InvalidInput(
            f"not valid YAML: {getattr(error, 'problem', None) or str(error).splitlines()[0]}",
            where=f"line {mark.line + 1}, column {mark.column + 1}" if mark else "",
            hint="Check the indentation, and quote text that holds ':' or '#'.",
        ) from None
    except RecursionError:
        raise too_deep() from None


def _refuse_oversize(text: str) -> None:
    """Refuse too many keys and values, before a node is made for each.

    Also refuse text that nests too deeply, before libyaml's recursion in C can crash on it.
    """
    if len(_DIRECTIVE.findall(text)) > _MOST_DIRECTIVES:
        raise InvalidInput("there are too many %TAG lines", hint="Remove them: JSON has no tags.")
    depth = values = 0
    for event in yaml.parse(text, _Composer):
        if isinstance(event, yaml.NodeEvent):
            values += 1
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > MAX_DEPTH:
            raise too_deep()
        if values > MAX_VALUES:
            problem = f"it holds more than the limit of {MAX_VALUES:,} keys and values for YAML"
            raise InvalidInput(problem, hint="Write it as JSON.")


def yaml_text(value: Any) -> str:
    """YAML that reads back as the same value: what would not be text is quoted."""
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


class _ValueBuilder:
    """Turns nodes into values, and stops aliases from growing a small file without bound."""

    def __init__(self, text_length: int, as_text: bool) -> None:
        self._as_text = as_text
        self._values_left = min(text_length, MAX_VALUES) + MAX_ALIASED_VALUES
        self._characters_left = MAX_BYTES

    def build(self, node: yaml.Node) -> Any:
        self._spend(node)
        tag = node.tag.removeprefix(_TAG)
        if isinstance(node, yaml.SequenceNode) and tag == "seq":
            return [self.build(item) for item in node.value]
        if isinstance(node, yaml.MappingNode) and tag == "map":
            return self._mapping(node)
        if isinstance(node, yaml.ScalarNode) and tag in _SCALARS:
            if self._as_text and tag != "null":
                tag = "str"
            return _scalar(node, *_SCALARS[tag])
        raise _problem(node, f"the tag {quoted(tag)} has no JSON form", "Remove the tag.")

    def _mapping(self, node: yaml.MappingNode) -> dict[str, Any]:
        sources: list[dict[str, Any]] = []
        own: dict[str, Any] = {}
        for key, value in node.value:
            self._spend(key)
            if not isinstance(key, yaml.ScalarNode):
                raise _problem(key, "a key is not text", "JSON keys are strings.")
            built = self.build(value)
            if key.tag != _TAG + "merge":
                own[key.value] = RepeatedKey() if key.value in own else built
                continue
            for source in built if isinstance(built, list) else [built]:  # One, or several.
                if not isinstance(source, dict):
                    raise _problem(key, "only mappings can be merged", "Check the alias.")
                sources.append(source)
            if len(sources) > MAX_MERGES:
                problem = f"it merges more than the limit of {MAX_MERGES:,} mappings into one"
                raise _problem(key, problem, "Write their keys out.")
        if not sources:
            return own
        merged: dict[str, Any] = {}
        for source in reversed(sources):  # The first source wins.
            self._spend(node, len(source))  # Merges within merges copy the same keys again.
            merged.update(source)
        return merged | own

    def _spend(self, node: yaml.Node, values: int = 1) -> None:
        """Count a node against the limits on values and characters."""
        self._values_left -= values
        self._characters_left -= len(node.value)
        if self._values_left < 0 or self._characters_left < 0:
            raise _problem(
                node,
                f"aliases expand past {MAX_ALIASED_VALUES:,} values or {MAX_BYTES // 2**20} MiB",
                "Use fewer aliases.",
            )


def _scalar(node: yaml.ScalarNode, pattern: str, convert: Callable[[str], Any]) -> Any:
    try:
        if re.fullmatch(pattern, node.value):
            return convert(node.value)
    except ValueError:  # Python refuses to read an integer of thousands of digits.
        pass
    raise _problem(node, f"cannot read {quoted(node.value)}", "Put it in quotes, with no tag.")


def _problem(node: yaml.Node, message: str, hint: str) -> InvalidInput:
    return InvalidInput(message, where=f"line {node.start_mark.line + 1}", hint=hint)
