"""A file, rows or records -> their runs, with the user's and the baseline's rules for scores."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import attrs

from scopestore.errors import CutShort, InvalidInput, UnknownFormat, located, quoted
from scopestore.importers import formats, registry
from scopestore.importers.building import build_runs
from scopestore.importers.exports import is_export
from scopestore.importers.imported import ImportedRun, Precedent, ReadingHints, as_run, judged_as
from scopestore.importers.importer import Importer
from scopestore.importers.options import Options
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import RunDraft
from scopestore.importers.table import runs_from_rows
from scopestore.io import files
from scopestore.io.progress import Progress, no_progress
from scopestore.option_names import option
from scopestore.records.runs import Run, Source


@attrs.frozen
class Reader:
    """Reads results with one set of options, and as the precedent's were read if there is one."""

    options: Options
    precedent: Precedent | None = None
    progress: Progress = no_progress
    same_cases: bool = False  # Whether repeats from several files must list the same cases.
    hints: ReadingHints = attrs.field(factory=ReadingHints)

    def open(self, path: str, label: str | None = None) -> ResultFile:
        self.progress(f"Reading {files.name_of(path)}")
        return ResultFile(path, self.options, label, self.precedent, self.progress, self.hints)

    def read_file(self, file: ResultFile) -> list[ImportedRun]:
        """Return the runs of every system in a file."""
        if is_export(file.head):
            hint = "Name its file, on its own."
            problem = "an export cannot be one of several, or piped"
            raise InvalidInput(problem, where=file.name, hint=hint)
        importer = registry.importer_for(file)
        with _explained(importer, file):
            found = list(importer.read(file))
        return self.runs_of(found, importer, file)

    def runs_of(
        self, found: Sequence[RunDraft | Run], importer: Importer, file: ResultFile
    ) -> list[ImportedRun]:
        """Return the runs of what an importer found in a file."""
        imported = []
        with located(file.name):
            for draft in found:
                if isinstance(draft, Run):
                    imported.append(self._record(draft))
                else:
                    imported += self._built(draft, importer, file)
            if not imported:
                raise CutShort(
                    "there are no results in the file", hint="Check the step that wrote it."
                )
        return [attrs.evolve(part, notes=[*file.notes, *part.notes]) for part in imported]

    def read_rows(self, rows: Sequence[Mapping[str, Any]]) -> list[ImportedRun]:
        return runs_from_rows(rows, self.options, self.precedent, self.hints)

    def read_records(self, values: Sequence[object]) -> list[ImportedRun]:
        return [self._record(as_run(value)) for value in values]

    def _record(self, run: Run) -> ImportedRun:
        return ImportedRun(self._with_rules(run) if self.options.judged else run, record_id=run.id)

    def _built(self, draft: RunDraft, importer: Importer, file: ResultFile) -> list[ImportedRun]:
        if importer.is_table:
            return build_runs(draft)
        if draft.header.source is None:
            source = Source(format=importer.name, digest=file.digest)
            draft = attrs.evolve(draft, header=attrs.evolve(draft.header, source=source))
        built = build_runs(draft)  # First, so that a file with no results counts as a dead shard.
        if self.options.columns and not self.precedent:
            raise InvalidInput(
                f"{option('Options.columns')} {quoted(next(iter(self.options.columns)))} is for "
                "tables, and this is a tool's own file",
                hint=f"Leave it out. {option('Options.better')}, {option('Options.primary')} and "
                f"{option('Options.tolerance')} still apply.",
            )
        self._refuse_options_of_predictions(built[0].run)
        if importer.name not in formats.BUILT_IN:  # A record that is stored must open again.
            built = [attrs.evolve(part, run=as_run(part.run.to_json())) for part in built]
        return [attrs.evolve(part, run=self._as_precedent(part.run)) for part in built]

    def _refuse_options_of_predictions(self, run: Run) -> None:
        options = self.options
        given = [
            option("Options.metrics", n) for n in options.metrics if n not in run.score_names()
        ]
        if options.task:
            given.append(option("Options.task"))
        if options.positive is not None:
            given.append(option("Options.positive"))
        if given and not self.precedent:
            raise InvalidInput(
                f"{given[0]} is for tables of predictions, and this is a tool's own file",
                hint=f"Leave it out. {option('Options.primary')} picks one of the tool's scores.",
            )

    def _as_precedent(self, run: Run) -> Run:
        """Judge a tool's scores as the precedent's are, unless the user says otherwise."""
        earlier = self.precedent.metrics if self.precedent else {}
        rules = {
            name: judged_as(own, earlier.get(name)) for name, own in (run.metrics or {}).items()
        }
        return self._with_rules(attrs.evolve(run, metrics=rules))

    def _with_rules(self, run: Run) -> Run:
        own = run.score_names()
        known = own.union(self.precedent.metrics if self.precedent else ())
        rules = self.options.applied_to(run.metrics or {}, known)
        return attrs.evolve(run, metrics={name: rules[name] for name in rules if name in own})


@contextmanager
def _explained(importer: Importer, file: ResultFile) -> Iterator[None]:
    """Give an importer's error the file's name, and the known formats where it may be another."""
    try:
        yield
    except InvalidInput as error:
        is_placed = error.where == file.name or error.where.startswith(f"{file.name}, ")
        if not importer.reads_other_files and not is_placed:
            error.within(file.name)
        if isinstance(error, UnknownFormat):
            error.hint = f"{error.hint} {registry.known_formats()}".lstrip()
        raise
