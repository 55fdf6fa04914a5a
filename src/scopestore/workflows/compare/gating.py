"""`gate`: rules, a baseline and candidates -> a selection, and perhaps a new baseline."""

from collections.abc import Iterator, Sequence

import attrs

from scopestore.comparison.gate.selecting import select
from scopestore.config import load_config
from scopestore.errors import (
    InvalidInput,
    InvalidValue,
    NotComparable,
    NotFound,
    WrongUsage,
    keeping_result,
    quoted,
)
from scopestore.importers.imported import ReadingHints
from scopestore.importers.options import Options
from scopestore.io.progress import Progress, no_progress
from scopestore.option_names import option
from scopestore.records.codec import seal
from scopestore.records.comparison import PairBy, Settings
from scopestore.records.gates import Gate
from scopestore.records.loaded import Loaded
from scopestore.records.run_sets import RunSet
from scopestore.records.selections import Selection
from scopestore.records.windows import Window
from scopestore.store import Store, StoreLike, as_optional_store
from scopestore.workflows.baselines import promotion
from scopestore.workflows.baselines.request import Promotion, needs_a_reason
from scopestore.workflows.baselines.slides import settings_for, slide_in
from scopestore.workflows.compare import held_out
from scopestore.workflows.compare.past import window_of
from scopestore.workflows.compare.sides import refuse_unpairable
from scopestore.workflows.loading.added_metrics import added_metrics
from scopestore.workflows.loading.loader import Loadable, Loader
from scopestore.workflows.loading.receipts import code_beside, import_records, moves_read, receipt


def gate(
    rules: Loadable,
    baseline: Loadable,
    *candidates: Loadable,
    store: StoreLike | None = None,
    options: Options | None = None,
    deterministic: bool | None = None,
    pair_by: PairBy | None = None,
    history: bool = True,
    promote: str | None = None,
    reason: str | None = None,
    allow_rejected: bool = False,
    save: bool = True,
    progress: Progress = no_progress,
) -> Selection:
    """Judge each candidate by a gate's rules, and rank those that qualify.

    Args:
        rules: A TOML file, its table, a `Gate`, or the ref of a stored one.
        baseline: Runs, given as a side of `compare` is.
        candidates: Runs too. Of a file with several systems, each but the baseline is a candidate.
        store: A store, or the path of its folder, in which everything is stored.
        options: How to read results. Its `identity` describes all that are read.
        deterministic: Whether the runs are free of noise. By default, as they say.
        pair_by: "id" pairs cases by id even where their inputs differ.
        history: Judge noise with the last runs of the baseline, as `compare` does.
        promote: A name to move to the winner, with the selection as its decision.
        reason: Why the name moves.
        allow_rejected: Promote a winner that stands rejected. It takes a `reason`.
        save: False stores nothing.
        progress: Called with the name of each step, and the share of it that is done.

    Raises:
        NotFound: There is no such file or ref.
        NotComparable: A candidate cannot be set beside the baseline.
        InvalidInput: The rules or a side cannot be read, or the winner stands rejected.
        Conflict: The name has moved meanwhile or does not point at the baseline, or the winner
            needs a human.
        BlockingRegression: The baseline has a slide, so nothing is promoted. An error about the
            move has the selection as its `result`.
    """
    store = as_optional_store(store)
    if not candidates:
        raise InvalidInput("there is no candidate", hint="Give one or more after the baseline.")
    if pair_by not in (None, "id"):
        raise WrongUsage(f"cases cannot be paired by {quoted(pair_by)}", hint='Give "id", or None.')
    if promote is not None and not (store and save):
        raise WrongUsage("nothing can be promoted without storing it", hint="Use a store.")
    if promote is None and (reason is not None or allow_rejected):
        problem = f"{option('reason')} and {option('allow_rejected')} are about a promotion"
        raise WrongUsage(problem, hint=f"Add {option('promote', 'NAME')}.")
    if allow_rejected and not reason:
        raise needs_a_reason()
    request = Promotion(promote, reason, allow_rejected=allow_rejected)
    if store:
        request = request.pinned(store)
    plain = Loader(store)
    loaded_gate = plain.load(plain.file_first(rules), Gate)
    hints = ReadingHints(ratios=load_config().compare.ratios)
    loader = Loader(store, options or Options(), progress, same_cases=True, hints=hints)
    old = loader.load(baseline, RunSet)
    new = [found for source in candidates for found in _candidates(loader, source, old)]
    for found in new:
        refuse_unpairable(old.content, found.content, loader.options)
    window = window_of(old, history=history)
    settings = Settings(deterministic=deterministic, pair_by=pair_by)
    selection = _select(loader, loaded_gate, old, new, settings, window)
    if window.stops:
        winner = next((found.content for found in new if found.id == selection.winner), None)
        slide = slide_in(window, settings_for(store, window, None), winner)
        selection = attrs.evolve(selection, slide=slide)
    if store and save:
        progress("Storing")
        _save(store, loaded_gate, selection, [old, *new], window)
        if selection.winner:
            with keeping_result(selection):
                promotion.promote(store, request, selection.winner, selection)
    return selection


def _candidates(
    loader: Loader, source: Loadable, baseline: Loaded[RunSet]
) -> Iterator[Loaded[RunSet]]:
    systems = loader.load_systems(source, RunSet, like=baseline.content)
    for found in systems:
        if len(systems) == 1:
            yield found
        elif found.id != baseline.id:
            yield attrs.evolve(found, label=f"{found.label}#{found.system}")


def _select(
    loader: Loader,
    rules: Loaded[Gate],
    old: Loaded[RunSet],
    new: Sequence[Loaded[RunSet]],
    settings: Settings,
    window: Window,
) -> Selection:
    options, candidates = loader.options, [found.content for found in new]
    ratios = load_config().compare.ratios
    used = {name: ratios[name] for name in rules.content.metric_names & ratios.keys()}
    added = added_metrics(old.content, used, [*options.metrics, *used])
    metrics = options.applied_to(added, old.content.score_names.union(added))
    settings = attrs.evolve(settings, metrics=metrics or None)
    labels = {side.id: side.label for side in reversed([old, *new]) if side.label}
    loader.progress("Judging")
    spent = None
    if rules.content.max_evaluations is not None:
        spent = held_out.evaluations(loader.store, old.content, candidates)
    history = window.history({candidate.id for candidate in candidates})
    try:
        selection = select(rules.content, old.content, candidates, settings, spent, history)
    except NotComparable as error:
        error.where = labels.get(error.where, error.where)  # It names a candidate by its id.
        raise
    except InvalidValue as error:
        error.within(rules.label)
        raise
    return attrs.evolve(selection, labels=[side.label for side in (old, *new)])


def _save(
    store: Store,
    rules: Loaded[Gate],
    selection: Selection,
    sides: Sequence[Loaded[RunSet]],
    window: Window,
) -> None:
    code, sealed = code_beside(sides), seal(selection)
    read = (record for side in sides for record in import_records(side, code))
    own = receipt("gate", sealed.id, code, via=moves_read(sides))
    earlier = window.unstored if selection.linked("history") else ()
    try:
        store.put_many([*earlier, *read, *rules.unstored, sealed, seal(own)])
    except NotFound as error:
        if earlier:
            error.hint = (
                "The export lacks the text of its earlier runs. Import it first, or add "
                f"{option('save', False)}."
            )
        raise
