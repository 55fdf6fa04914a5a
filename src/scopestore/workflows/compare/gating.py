"""`gate`: rules, a baseline and candidates -> a selection, and perhaps a new baseline."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from scopestore.canonical import canonical_bytes, short_id
from scopestore.comparison.gate.selecting import select
from scopestore.errors import InvalidInput, InvalidValue, NotComparable, WrongUsage, located
from scopestore.git import working_tree
from scopestore.importers.options import Options
from scopestore.io import files
from scopestore.io.progress import Progress, no_progress
from scopestore.io.toml_text import parse_toml
from scopestore.records.base import json_view, kind_of
from scopestore.records.codec import seal, validate
from scopestore.records.comparison import Settings
from scopestore.records.gates import Gate
from scopestore.records.selections import Selection
from scopestore.store import Store
from scopestore.workflows.baselines.promotion import Reading
from scopestore.workflows.baselines.standing import refuse_unsettled
from scopestore.workflows.compare import held_out
from scopestore.workflows.loading.loader import Input, Loadable, Loader
from scopestore.workflows.loading.receipts import receipt

Rules = str | os.PathLike[str] | Mapping[str, Any] | Gate


def gate(
    rules: Rules,
    baseline: Loadable,
    *candidates: Loadable,
    store: Store | None = None,
    options: Options | None = None,
    deterministic: bool | None = None,
    promote: str | None = None,
    reason: str | None = None,
    allow_rejected: bool = False,
    save: bool = True,
    progress: Progress = no_progress,
) -> Selection:
    """Judge each candidate by a gate's rules, and rank those that qualify.

    `rules` is a TOML file, its table, or the ref of a stored gate. Each side is given as for
    `compare`; `options.identity` describes all that are read. With a store, and unless `save` is
    false, everything is stored. `promote` then moves that name to the winner, or raises Conflict
    if the name has moved meanwhile, or points at something other than the baseline. `reason` and
    `allow_rejected` are as for any move.
    """
    if not candidates:
        raise InvalidInput("there is no candidate", hint="Give one or more after the baseline.")
    if promote is not None and not (store and save):
        raise WrongUsage("nothing can be promoted without storing it", hint="Use a store.")
    if promote is None and (reason is not None or allow_rejected):
        problem = "--reason and --allow-rejected are about a promotion"
        raise WrongUsage(problem, hint="Add --promote NAME.")
    if allow_rejected and not reason:
        raise InvalidInput("--allow-rejected needs a reason", hint="Add --reason TEXT.")
    loader = Loader(store, options or Options(), progress, same_cases=True)
    reading = Reading.of(store, promote) if store and promote is not None else None
    place, record = _load_gate(loader, rules)
    old = loader.load(baseline)
    new = [found for source in candidates for found in _candidates(loader, source, old)]
    selection = _select(loader, place, record, old, new, deterministic)
    if store and save:
        progress("Storing")
        _save(store, record, selection, [old, *new])
    if store and reading and selection.winner:
        with store.transaction():
            reading.confirm(store, judged=[old.evidence.id, selection.winner])
            refuse_unsettled(store, selection.winner)
            store.set_baseline(
                reading.name,
                selection.winner,
                reason=reason or f"chosen by gate {short_id(record.id)}",
                decision=selection.id,
                allow_rejected=allow_rejected,
            )
    return selection


def _load_gate(loader: Loader, rules: Rules) -> tuple[str, Gate]:
    place, table = "", json_view(rules) if isinstance(rules, Gate) else rules
    if isinstance(table, str | os.PathLike):
        place = os.fspath(table)
        if loader.store and not files.exists(place) and place in loader.store:
            table = loader.store.get(place).to_json()
        else:
            text = files.read_text(place).text
            with located(place):
                table = parse_toml(text)
    with located(place):
        for section in ("require", "any", "integrity"):
            if isinstance(table.get(section), dict):
                hint = f"Write [[{section}]], with two brackets."
                raise InvalidValue("expected a list of rules", hint=hint).inside(section)
        record = validate(canonical_bytes({"schema": Gate.SCHEMA, **table}))
        if not isinstance(record, Gate):
            problem = f"this is not a gate: its type is {kind_of(record.schema)}"
            raise InvalidInput(problem, hint="The gate comes first, and then the baseline.")
    return place, record


def _candidates(loader: Loader, source: Loadable, baseline: Input) -> Iterator[Input]:
    """Of a file that holds several systems, each but the baseline is a candidate."""
    if isinstance(source, str) and not loader.is_path(source):
        yield loader.load(source)
        return
    systems = loader.read_systems(source, like=baseline.evidence)
    for label, found in systems.items():
        if len(systems) == 1:
            yield found
        elif found.evidence.id != baseline.evidence.id:
            yield attrs.evolve(found, label=f"{found.label}#{label}")


def _select(
    loader: Loader,
    place: str,
    record: Gate,
    old: Input,
    new: Sequence[Input],
    deterministic: bool | None,
) -> Selection:
    options, candidates = loader.options, [found.evidence for found in new]
    metrics = options.applied_to({}, old.evidence.score_names) if options.judged else None
    settings = Settings(deterministic=deterministic, metrics=metrics)
    labels = {side.evidence.id: side.label for side in reversed([old, *new]) if side.label}
    loader.progress("Judging")
    spent = None
    if record.max_evaluations is not None:
        spent = held_out.evaluations(loader.store, old.evidence, candidates)
    try:
        selection = select(record, old.evidence, candidates, settings, spent)
    except NotComparable as error:
        error.where = labels.get(error.where, error.where)
        raise
    except InvalidValue:
        with located(place):
            raise
    names = [side.label for side in (old, *new)]
    return attrs.evolve(selection, labels=names)


def _save(store: Store, record: Gate, selection: Selection, sides: Sequence[Input]) -> None:
    code = working_tree(ignoring=[name for side in sides for name in side.files])
    sealed, via = seal(selection), list(dict.fromkeys(s.move.id for s in sides if s.move))
    read = (own for side in sides for own in side.records(code))
    store.put_many([*read, seal(record), sealed, seal(receipt("gate", sealed.id, code, via=via))])
