"""A JSON, JSON Lines or YAML file -> the values in it."""

from typing import Any

from scopestore.errors import CutShort, InvalidInput, located
from scopestore.io.files import TextFile, out_of_memory, read_text
from scopestore.io.json_text import parse_json

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
YAML_SUFFIXES = (".yaml", ".yml")


def read_values(file: TextFile) -> list[tuple[str, Any]]:
    """Return each value in a file with its place: the name, and the line if there are several."""
    with located(file.name):
        try:
            values = _parse(file)
        except MemoryError as error:
            raise out_of_memory(error) from None
        if not values:
            raise CutShort("the file is empty", hint="Check the step that wrote it.")
    if len(values) == 1:
        return [(file.name, values[0][1])]
    return [(f"{file.name}, line {line}", value) for line, value in values]


def read_value(path: str) -> Any:
    """Return the one value in a JSON or YAML file."""
    (_, value), *more = read_values(read_text(path))
    if more:
        raise InvalidInput("the file holds several values", where=path, hint="Give one in a file.")
    return value


def _parse(file: TextFile) -> list[tuple[int, Any]]:
    if file.suffix in YAML_SUFFIXES:
        return _parse_yaml(file.text)
    try:
        return list(parse_json(file.text))
    except InvalidInput:
        # Much broken JSON, and any prose, is valid YAML. Neither should be stored as that.
        if file.suffix in JSON_SUFFIXES or file.text.lstrip().startswith(("{", "[")):
            raise
    values = _parse_yaml(file.text)
    if not all(isinstance(value, dict | list) for _, value in values):
        raise InvalidInput(
            "this is neither JSON nor a YAML mapping or list",
            hint="For a table of results, use `scopestore import`.",
        )
    return values


def _parse_yaml(text: str) -> list[tuple[int, Any]]:
    from scopestore.io.yaml_text import parse_yaml

    return [(document.line(), document.value) for document in parse_yaml(text)]
