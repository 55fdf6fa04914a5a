"""The one place where a run that was read, and the text of its cases, lose their keys."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import attrs

from scopestore.errors import InvalidInput, quoted
from scopestore.importers import names, secrets
from scopestore.importers.imported import ImportedRun, as_run
from scopestore.importers.options import Options
from scopestore.measures.figures import counted, listed
from scopestore.option_names import option
from scopestore.records.cases import Cases, label_values
from scopestore.records.runs import CaseDetails, Run


def screened(part: ImportedRun, options: Options) -> tuple[ImportedRun, list[str]]:
    """Return a run with its keys hidden, and a sentence on each kind of thing that was hidden."""
    ids = _hidden_ids(part.run.cases.values("id"))
    run, in_header = _screened_header(part.run)
    cases, in_cases = _screened_cases(run.cases, ids)
    details, in_text = None, list[str]()
    if part.details and options.details:
        # A retriever's text is made of the ids of items, which are names and no prose.
        details, in_text = _screened_details(part.details, ids, is_prose=not run.linked("case-set"))
    notes = list(_secret_columns(run, options))
    if places := [*in_cases, *in_header, *in_text]:
        notes.append(f"Text that looks like a key was hidden in {listed(places)}.")
    return attrs.evolve(part, run=attrs.evolve(run, cases=cases), details=details), notes


def log_hidden(notes: Sequence[str]) -> None:
    """Say what was hidden, for a call whose result has no room for notes."""
    for note in notes:
        import logging  # Rarely needed, and slow to load.

        logging.getLogger("scopestore").warning(note)


def _secret_columns(run: Run, options: Options) -> Iterator[str]:
    columns = (run.source.columns if run.source else None) or {}
    left_out = [
        name
        for name, reading in columns.items()
        if reading.role == "ignore"
        and secrets.may_name_a_key(name)
        and not names.matching(name, options.columns)
    ]
    if left_out:
        yield (
            f"Taken for keys, and not kept: {listed(list(map(quoted, left_out)))}. If one is none, "
            f"add {option('Options.columns', {left_out[0]: 'detail'})}."
        )


def _hidden_ids(ids: Sequence[str]) -> dict[str, str]:
    """Return the new id of each case whose own holds a key."""
    hidden = secrets.hidden_names(ids)
    if hidden and len({hidden.get(id, id) for id in ids}) < len(ids):
        raise InvalidInput(
            "two cases would have one id once the keys in their ids are hidden",
            hint="Take the keys out of the ids.",
        )
    return hidden


def _screened_header(run: Run) -> tuple[Run, list[str]]:
    header = attrs.evolve(run, cases=[], links=None).to_json()
    hidden = secrets.hide_in_settings(header)
    if hidden == header:
        return run, []
    run = attrs.evolve(as_run(hidden), cases=run.cases, links=run.links)
    return run, list(_changed_paths(header, hidden))


def _changed_paths(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[str]:
    """Yield the dotted paths that differ, as `after` spells them."""
    for name, value in after.items():
        if isinstance(value, dict) and name in before:
            yield from (f"{name}.{path}" for path in _changed_paths(before[name], value))
        elif name not in before or value != before[name]:
            yield name


def _screened_cases(cases: Cases, ids: Mapping[str, str]) -> tuple[Cases, list[str]]:
    labels = {name: _labels(cases, name) for name in sorted(cases.member_names("slices"))}
    titles = [*labels, *cases.score_names(), *cases.member_names("counts")]
    hidden_titles = secrets.hidden_names(titles)
    hidden_labels = secrets.hidden_names(list(chain(*labels.values())))
    if not (ids or hidden_titles or hidden_labels):
        return cases, []
    places = [counted(len(ids), "case id")] if ids else []
    places += [f"the name {quoted(name)}" for name in sorted(hidden_titles.values())]
    for name, own in labels.items():
        if not own.isdisjoint(hidden_labels):
            places.append(f"the slice {quoted(hidden_titles.get(name, name))}")
    hidden = {**ids, **hidden_titles, **hidden_labels}
    return Cases([_replaced(case, hidden) for case in cases.json]), places


def _labels(cases: Cases, name: str) -> set[str]:
    labels = cases.values("slices", name)
    try:
        return set(labels) - {None}
    except TypeError:  # A list, which puts a case in several slices.
        return set[str]().union(*map(label_values, filter(None, labels)))


def _replaced(value: Any, hidden: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {hidden.get(name, name): _replaced(member, hidden) for name, member in value.items()}
    if isinstance(value, list):
        return [_replaced(item, hidden) for item in value]
    return hidden.get(value, value) if isinstance(value, str) else value


def _screened_details(
    details: CaseDetails, ids: Mapping[str, str], *, is_prose: bool
) -> tuple[CaseDetails, list[str]]:
    texts = {ids.get(id, id): text for id, text in details.cases.items()}
    hide: Callable[[list[Any]], list[Any]]
    hide = secrets.hide_keys_in_column if is_prose else secrets.hide_in_settings
    columns, places = sorted(set[str]().union(*texts.values())), []
    titles = secrets.hidden_names(columns)
    for name in columns:
        cells = [text.get(name) for text in texts.values()]
        hidden = hide(cells if names.is_text(name) else list(map(secrets.hide_members, cells)))
        changed = {id: new for id, old, new in zip(texts, cells, hidden, strict=True) if new != old}
        for id, cell in changed.items():
            texts[id] = texts[id] | {name: cell}
        if changed:
            places.append(f"{quoted(titles.get(name, name))} of {counted(len(changed), 'case')}")
    if titles:
        texts = {id: _replaced(text, titles) for id, text in texts.items()}
    return CaseDetails(cases=texts), places
