"""Looking an importer up: by its name, by a file, or by a run that it read."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import chain
from pkgutil import resolve_name
from typing import TypeVar

import attrs

from scopestore.config import FormatEntry, load_config
from scopestore.errors import InvalidInput, ScopestoreError, quoted, suggestion
from scopestore.importers import formats
from scopestore.importers.declared import importer_from
from scopestore.importers.declared.known import ENTRIES
from scopestore.importers.imported import ReadingHints
from scopestore.importers.importer import Importer
from scopestore.importers.options import Options
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import TABLE_FORMAT, RunDraft
from scopestore.io.documents import JSON_SUFFIXES
from scopestore.option_names import option
from scopestore.records.runs import Run, Source

T = TypeVar("T")


@cache
def importer_named(name: str) -> Importer:
    if formats.BUILT_IN.get(name) == formats.DECLARED:
        return importer_from(name, ENTRIES[name])
    if name in formats.BUILT_IN:
        importer: Importer = resolve_name(formats.BUILT_IN[name])
        return importer
    return _installed(name)


def all_importers() -> Iterator[Importer]:
    """Return every importer, in order of detection."""
    for name, place in formats.installed():
        if name in formats.BUILT_IN:
            raise _unusable(name, place, "a built-in format has that name")
    return map(importer_named, formats.format_names())


def importer_for(file: ResultFile) -> Importer:
    """Return the importer that the user chose, or else the first that detects the file."""
    if file.options.format is not None:
        return _chosen(file.options.format, file.hints)
    is_json = file.suffix in JSON_SUFFIXES or file.start.lstrip().startswith(("{", "["))
    own = _own_entries(file.hints) if is_json else {}
    importers = chain((importer_from(name, entry) for name, entry in own.items()), all_importers())
    return next(importer for importer in importers if importer.detect(file))


def entries_for(options: Options, hints: ReadingHints) -> dict[str, FormatEntry]:
    """Return the declared formats that the options allow, the user's own first."""
    if options.format is not None:
        entries = ENTRIES if formats.is_format(options.format) else _own_entries(hints)
        return {name: entry for name, entry in entries.items() if name == options.format}
    return {**_own_entries(hints), **ENTRIES}


def _chosen(name: str, hints: ReadingHints) -> Importer:
    if formats.is_format(name):
        return importer_named(name)
    own = _own_entries(hints)
    if name not in own:
        hint = suggestion(name, [*own, *formats.format_names()])
        raise InvalidInput(f"{quoted(name)} is not a format", hint=hint)
    return importer_from(name, own[name])


def _own_entries(hints: ReadingHints) -> Mapping[str, FormatEntry]:
    entries = load_config().formats if hints.formats is None else hints.formats
    for name in entries:
        if name == TABLE_FORMAT or formats.is_format(name):
            raise InvalidInput(
                f"the declared format {quoted(name)} has the name of another",
                hint="Give it a name of its own under [formats].",
            )
    return entries


def importer_of(source: Source | None) -> Importer | None:
    """Return the importer of the tool that a run came from; None for a table or an unknown tool."""
    if source is None or source.format is None or source.format == TABLE_FORMAT:
        return None
    if not formats.is_format(source.format):
        return None
    try:
        return importer_named(source.format)
    except InvalidInput:  # A stored run can be used without the package that read it.
        return None


def result_suffixes() -> list[str]:
    """Return the suffixes that mark a file as results."""
    return sorted({suffix.lower() for importer in all_importers() for suffix in importer.suffixes})


def known_formats() -> str:
    """Return a sentence that lists what can be read."""
    descriptions = ", ".join(importer.description for importer in all_importers())
    return (
        f"The known formats are: {descriptions}, and a run record. "
        "A table has a case id and a score in each row."
    )


def _installed(name: str) -> Importer:
    place, *others = (place for known, place in formats.installed() if known == name)
    if others:
        raise _unusable(name, place, f"{others[0]} has that name too")
    try:
        importer = resolve_name(place)
    except Exception as error:
        raise _unusable(name, place, f"{type(error).__name__}: {error}") from error
    if not isinstance(importer, Importer) or importer.name != name:
        raise _unusable(name, place, "it is not a scopestore.Importer of that name")

    def read(file: ResultFile) -> list[RunDraft | Run]:
        drafts = list(importer.read(file))
        for draft in drafts:
            if not isinstance(draft, RunDraft | Run):
                raise TypeError(f"read must return RunDrafts, and gave a {type(draft).__name__}")
        return drafts

    return attrs.evolve(importer, detect=_guarded(name, importer.detect), read=_guarded(name, read))


def _guarded(name: str, function: Callable[[ResultFile], T]) -> Callable[[ResultFile], T]:
    """Make a crash in another package's code an error that names the importer and the file."""

    def guarded(file: ResultFile) -> T:
        try:
            return function(file)
        except ScopestoreError:
            raise
        except Exception as error:
            raise InvalidInput(
                f"the importer {quoted(name)} failed: {type(error).__name__}: {error}",
                where=file.name,
                hint=f"Check the file, or name its format with {option('Options.format')}.",
            ) from error

    return guarded


def _unusable(name: str, place: str, reason: str) -> InvalidInput:
    return InvalidInput(
        f"the importer {quoted(name)} ({place}) cannot be used: {reason}",
        hint="Repair or uninstall its package. Meanwhile, name each file, and its format with "
        f"{option('Options.format')}.",
    )
