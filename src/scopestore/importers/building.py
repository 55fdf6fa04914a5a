"""The one builder of runs: a draft -> a run, and the text of its cases, for each repeat."""

from collections.abc import Sequence

import attrs

from scopestore.importers import names
from scopestore.importers.identity import with_identity
from scopestore.importers.imported import ImportedRun
from scopestore.importers.sample_columns import as_columns
from scopestore.importers.samples import RunDraft, SampleColumns
from scopestore.importers.stated_means import check_stated_means
from scopestore.records.cases import Cases
from scopestore.records.columns import Columns
from scopestore.records.runs import CaseDetails, Metric


def build_runs(draft: RunDraft) -> list[ImportedRun]:
    """Build a run for each repeat in a draft."""
    header, columns = draft.header, draft.samples
    if not isinstance(columns, SampleColumns):
        columns = as_columns(columns, header.repeat)
    if header.metrics is None:
        header = attrs.evolve(header, metrics=_metrics_by_name(columns))
    cases, texts = Cases(Columns(columns.fields)), Columns(columns.texts)

    imported = []
    for repeat in columns.repeats:
        run = attrs.evolve(header, cases=cases.take(repeat.rows))
        run = with_identity(attrs.evolve(run, repeat=repeat.label), repeat.identity)
        details = _details(run.cases.values("id"), texts.take(repeat.rows)) if texts else None
        imported.append(
            ImportedRun(
                run,
                details,
                tuple(draft.system),
                summary_rows=columns.summary_rows,
                notes=draft.notes,
            )
        )
    check_stated_means([part.run for part in imported], draft.stated_means)
    return imported


def _details(ids: Sequence[str], texts: Columns) -> CaseDetails | None:
    by_id = {id: text for id, text in zip(ids, texts, strict=True) if text}
    return CaseDetails(cases=by_id) if by_id else None


def _metrics_by_name(columns: SampleColumns) -> dict[str, Metric]:
    """Return each score's direction, by its name. As in a table, a lone score is better higher."""
    scores = set[str]().union(*filter(None, columns.fields["scores"]))
    metrics = {}
    for name in scores:
        better = names.direction(name)
        if better == "unknown" and len(scores) == 1 and not names.is_count(name):
            better = "higher"
        metrics[name] = Metric(better=better)
    return metrics
