"""Warns of a column that should have been declared as the cluster.

Its values may be in the text of cases, which can be redacted, so this is no part of a comparison.
"""

import re
from collections.abc import Iterator

from scopestore.comparison.runs.hidden_clusters import hidden_cluster
from scopestore.errors import quoted
from scopestore.importers import names
from scopestore.measures.figures import about
from scopestore.option_names import option
from scopestore.records.comparison import RunComparison
from scopestore.records.loaded import Loaded
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Run
from scopestore.store import Store
from scopestore.workflows.compare.case_texts import CaseTexts

_CLUSTER_NAME = re.compile(
    r"(source)?(doc|document|passage|paragraph|article|context|story|conversation|conv|dialog|"
    r"dialogue|chat|thread|session|episode|user|customer|speaker|author|patient|participant|"
    r"recording|video|image|scenario|cluster)(id|uuid|key|name|title|index|idx)?"
    r"|(subject|group|source|parent|template)id"
)


def cluster_warnings(
    store: Store | None, old: Loaded[RunSet], new: Loaded[RunSet], result: RunComparison
) -> Iterator[str]:
    """Yield a warning if cases that share a document, a user or the like move together."""
    readings = old.content.columns
    likely = [name for name in readings if _CLUSTER_NAME.fullmatch(names.key(name.split(".")[-1]))]
    id_parts = sorted(name for name, reading in readings.items() if reading.role == "id")
    roles = ("slice", "detail", "id") if len(id_parts) > 1 else ("slice", "detail")
    likely = [name for name in likely if readings[name].role in roles]
    runs = [*old.content.runs, *new.content.runs]
    if not likely or result.deterministic or any("cluster" in run.cases.fields for run in runs):
        return
    texts, columns = CaseTexts(store, old.unstored), {}
    # An id is better advice than the text that it stands for.
    for name in sorted(likely, key=lambda name: (not names.key(name).endswith("id"), name)):
        if name in id_parts:
            labels = _from_ids(runs[0], id_parts.index(name), len(id_parts))
        elif readings[name].role == "slice":
            labels = _from_slices(runs[0], name)
        else:
            labels = _from_text(runs[0], name, texts)
        if 1 < len(set(labels.values())) < len(labels):
            columns[name] = labels
    if not columns:
        return
    if found := hidden_cluster(old.content, new.content, result.settings, columns):
        name, values = found
        cases = len(values.residuals)
        yield (
            f"Cases with the same {quoted(name)} move together, so the noise is understated: these "
            f"{cases:,} count for about {about(cases / values.design_effect)}. To judge "
            f"by the {values.groups:,} groups, read both sides with "
            f"{option('Options.columns', {name: 'cluster'})}."
        )


def _from_ids(run: Run, position: int, parts: int) -> dict[str, str]:
    """Return one of the columns that were joined into the ids, as a conversation and a turn are."""
    split = {case: case.split("/") for case in run.cases.column("id")}
    return {case: own[position] for case, own in split.items() if len(own) == parts}


def _from_slices(run: Run, name: str) -> dict[str, str]:
    cases = zip(run.cases.column("id"), run.cases.column("slices"), strict=True)
    return {case: str(slices[name]) for case, slices in cases if slices and name in slices}


def _from_text(run: Run, name: str, texts: CaseTexts) -> dict[str, str]:
    return {
        case: str(text[name]).strip()
        for details in run.linked("details")
        for case, text in texts.of(details).items()
        if name in text
    }
