"""Adding links to results that have been read, and are not yet stored."""

import attrs

from scopestore.errors import InvalidInput, quoted
from scopestore.importers.imported import ImportedRun
from scopestore.importers.options import Options
from scopestore.importers.results import sealed_runs
from scopestore.records.base import Links
from scopestore.records.codec import seal, validate
from scopestore.records.loaded import Loaded
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import RELATIONS_TO_CASES, RepeatSet, Run
from scopestore.store.links import merged, with_links
from scopestore.workflows.loading.kinds import Content


def check_run_relations(links: Links) -> None:
    """Refuse the relations under which a run's own cases are read."""
    for relation in RELATIONS_TO_CASES:
        if relation in links:
            raise InvalidInput(
                f"the relation {quoted(relation)} is kept for a run's own cases",
                hint="Use any other name, such as dataset, prompt or parent.",
            )


def linked(loaded: Loaded[Content], links: Links) -> Loaded[Content]:
    """Return what was loaded with links added, and so a new id. In a repeat set, to each run."""
    if not links:
        return loaded
    if not isinstance(loaded.content, RunSet):
        sealed = seal(with_links(loaded.content, links))
        return attrs.evolve(loaded, id=sealed.id, content=validate(sealed.data), unstored=[sealed])
    check_run_relations(links)
    runs = [attrs.evolve(run, links=merged(run.links or {}, links)) for run in loaded.content.runs]
    parts = [
        ImportedRun(run, file=file, record_id=loaded.id)
        for run, file in zip(runs, loaded.repeat_files or [""] * len(runs), strict=True)
    ]
    again = sealed_runs(parts, Options())
    text = [one for one in loaded.unstored if one.schema not in (Run.SCHEMA, RepeatSet.SCHEMA)]
    return attrs.evolve(
        loaded,
        id=again.id,
        content=again.content,
        unstored=[*text, *again.unstored],
        repeat_files=again.repeat_files,
    )
