"""YAML files of retrieval cases -> a case set."""

import glob
import re
from collections.abc import Iterator
from typing import Any

from scopestore.canonical import canonical_bytes
from scopestore.errors import InvalidInput, InvalidValue, located, quoted
from scopestore.io import files
from scopestore.io.documents import YAML_SUFFIXES
from scopestore.io.yaml_text import Placed, parse_yaml
from scopestore.records.converter import converter
from scopestore.records.retrieval import CaseSet, RetrievalCase

_WHOLE_NUMBER = re.compile(r"-?(\d{1,15}|\d{1,3}([,_]\d{3}){1,4})")


def read_cases(path: str) -> tuple[CaseSet, list[str]]:
    """Return the cases in a file, a folder or a glob, sorted by id, and the files read."""
    names = _case_files(path)
    cases: dict[str, RetrievalCase] = {}
    places: dict[str, str] = {}
    for name in names:
        for place, case in _cases_in(name):
            if case.id in cases:
                raise InvalidInput(
                    f"the id {quoted(case.id)} is also used in {places[case.id]}",
                    where=place,
                    hint="Give each case its own id.",
                )
            cases[case.id], places[case.id] = case, place
    if not cases:
        hint = "Add a YAML file with an id, a query and its required items."
        raise InvalidInput("there is no case here", where=path, hint=hint)
    return CaseSet(cases=[cases[id] for id in sorted(cases)]), names


def _case_files(path: str) -> list[str]:
    if not files.is_folder(path):
        return files.expand(path, YAML_SUFFIXES)
    below = glob.glob(f"{glob.escape(path)}/**", recursive=True)  # noqa: PTH207 (follows links)
    return sorted(name for name in below if name.lower().endswith(YAML_SUFFIXES))


def _cases_in(name: str) -> Iterator[tuple[str, RetrievalCase]]:
    file = files.read_text(name)
    with located(file.name):
        for document in parse_yaml(file.text, as_text=True):
            for path, value in _entries(document):
                try:
                    case = _case(value)
                except InvalidValue as error:
                    error.where = f"line {document.line((*path, *error.path))}"
                    if error.path:
                        error.where += f", {quoted(error.path[0])}"
                    raise
                yield f"{file.name}, line {document.line((*path, 'id'))}", case


def _entries(document: Placed) -> list[tuple[tuple[str | int, ...], Any]]:
    """Return each case with its path. A document is a case, a list, or a list under `cases`."""
    value, path = document.value, tuple[str, ...]()
    if isinstance(value, dict) and value.keys() == {"cases"}:
        value, path = value["cases"] or [], ("cases",)
    if isinstance(value, list):
        return [((*path, position), entry) for position, entry in enumerate(value)]
    return [(path, value)]


def _case(value: Any) -> RetrievalCase:
    if not isinstance(value, dict):
        raise InvalidValue("expected a case", hint="Give it an id, a query and its required items.")
    canonical_bytes(value)  # Refuses a repeated key.
    fields = {name: member for name, member in value.items() if member not in (None, [])}
    for name in fields.keys() & {"required", "forbidden", "tags"}:
        if isinstance(fields[name], str):
            fields[name] = [fields[name]]
    if isinstance(budget := fields.get("budget"), str) and _WHOLE_NUMBER.fullmatch(budget):
        fields["budget"] = int(budget.replace(",", ""))
    if isinstance(fields.get("required"), list):
        fields |= _with_tiers(fields["required"], fields.get("tiers", {}))
    return converter(strict=True).structure(fields, RetrievalCase)


def _with_tiers(required: list[Any], tiers: Any) -> dict[str, Any]:
    """Return a case's `required` and `tiers`. A required item is its id, or `{id: …, tier: …}`."""
    ids = []
    for position, item in enumerate(required):
        if isinstance(item, dict) and isinstance(tiers, dict):
            if not isinstance(item.get("id"), str) or item.keys() - {"id", "tier"}:
                hint = "Write its id alone, or {id: ITEM, tier: TIER}. Quote an id that has ': '."
                raise InvalidValue("this is not an item", hint=hint).inside("required", position)
            if "tier" in item:
                tiers = tiers | {item["id"]: item["tier"]}
            item = item["id"]
        ids.append(item)
    return {"required": ids, "tiers": tiers} if tiers else {"required": ids}
