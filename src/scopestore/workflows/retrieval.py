"""`eval-retrieval`: cases and a retriever -> a measured run, and perhaps its comparison."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs

from scopestore.config import Config, RetrievalConfig, load_config
from scopestore.errors import (
    BlockingRegression,
    InvalidInput,
    InvalidValue,
    NotComparable,
    NotFound,
    WrongUsage,
    keeping_result,
)
from scopestore.git import working_tree
from scopestore.harness.retriever import Retriever, retrieving
from scopestore.importers.identity import with_identity
from scopestore.importers.options import Options
from scopestore.importers.results import sealed_runs
from scopestore.importers.retrieval_cases import read_cases
from scopestore.importers.retrieval_runs import retrieval_run, row_id
from scopestore.io import PathLike
from scopestore.io.progress import Progress, no_progress
from scopestore.measures.budgets import BudgetStep, budget_steps
from scopestore.measures.figures import counted, listed
from scopestore.measures.retrieval import CaseResult, means_with_errors
from scopestore.measures.summary import summarise
from scopestore.option_names import option
from scopestore.records.codec import seal
from scopestore.records.comparison import FailOn, RunComparison, Settings
from scopestore.records.history import BaselineMove
from scopestore.records.loaded import Loaded
from scopestore.records.results import Result
from scopestore.records.retrieval import CaseSet
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Run
from scopestore.store import Store, StoreLike, as_optional_store
from scopestore.store.refs import Ref
from scopestore.workflows.baselines.promotion import promote_result
from scopestore.workflows.baselines.request import Promotion
from scopestore.workflows.compare.retrieval_summary import retrieval_json
from scopestore.workflows.loading.loader import Loadable, Loader
from scopestore.workflows.loading.policy import policy_for
from scopestore.workflows.loading.receipts import import_records


@attrs.frozen
class Retrieved(Result):
    """A run or repeat set, each case's result, and the comparison if one was asked for.

    Where repeats differ, `results` has a case's first one that does not pass. `move` is where
    the baseline now stands, or None if it was not to move. `means_with_errors` counts an error as
    an empty ranking, and is empty if there was none.
    """

    evidence: RunSet = attrs.field(repr=False)
    results: Sequence[CaseResult] = attrs.field(repr=False)
    budgets: Sequence[BudgetStep]
    comparison: RunComparison | None = None
    move: BaselineMove | None = None
    fail_on_case: bool = False
    means_with_errors: Mapping[str, float] = attrs.field(factory=dict, repr=False)

    to_json = retrieval_json

    @property
    def id(self) -> str:
        return self.evidence.id

    @property
    def runs(self) -> Sequence[Run]:
        return self.evidence.runs

    @cached_property
    def means(self) -> dict[str, float]:
        """Each score's mean over the cases that have it."""
        scores = summarise(self.evidence).scores
        return {score.name: score.mean for score in scores if score.mean is not None}

    @property
    def case_failure(self) -> str | None:
        """Why the run fails under `fail_on_case`, or None if it does not."""
        swept = len(self.budgets) > 1
        failing = [row_id(result.case, swept) for result in self.results if not result.passed]
        if not (self.fail_on_case and failing):
            return None
        cases = counted(len(failing), "case")
        return f"Every case must pass, and {cases} did not: {listed(failing, 5)}."

    def assert_ok(self) -> None:
        """Raise if a case fails under `fail_on_case`, or the comparison does not pass.

        Raises:
            BlockingRegression: A case fails or errors under `fail_on_case`, or the verdict blocks.
            IncompleteEvidence: The comparison is incomplete.
            NotComparable: There is neither a comparison nor `fail_on_case`.
        """
        __tracebackhide__ = True
        if self.case_failure:
            raise BlockingRegression(self.case_failure)
        if self.comparison:
            self.comparison.assert_ok()
        elif not self.fail_on_case:
            hint = (
                f"Name a baseline with {option('against')}, or add {option('fail_on_case', True)}."
            )
            raise NotComparable("nothing was compared", hint=hint)


def eval_retrieval(
    cases: PathLike | None = None,
    retriever: Retriever | None = None,
    *,
    store: StoreLike | None = None,
    against: Loadable | None = None,
    history: bool = True,
    identity: Mapping[str, Any] | None = None,
    budget: int | Sequence[int] | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    repeat: int | None = None,
    config: PathLike | None = None,
    save: bool = True,
    baseline: str | None = None,
    only_if_passed: bool = True,
    fail_on_case: bool = False,
    reason: str | None = None,
    expect: Ref | None = None,
    if_absent: bool = False,
    allow_dirty: bool = False,
    allow_rejected: bool = False,
    allow_incomplete: bool = False,
    fail_on: FailOn | None = None,
    progress: Progress = no_progress,
) -> Retrieved:
    """Run a folder of cases against a retriever, and score each ranking.

    What is not given comes from the configuration file.

    Args:
        cases: A YAML file of cases, or a folder of them.
        retriever: A command, `module:function`, or a function from a case to its items in order.
        store: A store, or the path of its folder, in which everything is stored.
        against: What to compare with, given as a side of `compare` is.
        history: Judge with the last runs of that baseline, as `compare` does.
        identity: Fields of the run by path, such as `config.variant`.
        budget: A token budget, or several to run each case at.
        jobs: How many cases run at a time.
        timeout: The seconds that a case may take.
        repeat: How many times everything runs.
        config: The configuration file. By default, the nearest.
        save: False stores nothing.
        baseline: A name to move to the result. If that passed a comparison with what the name
            points at, the verdict is recorded as an agent's decision.
        only_if_passed: Leave the name where it is if any comparison fails. A failed one with the
            name itself always does. By default the comparison is then with
            `baseline` where nothing else is named.
        fail_on_case: If any case fails or errors, no name moves and the result's `assert_ok`
            raises, with or without a baseline.
        reason: Why the name moves.
        expect: A ref. The name moves only if it now stands there.
        if_absent: Leave a name that exists where it is.
        allow_dirty: As for `assess`. No run is refused for being dirty.
        allow_rejected: Promote what stands rejected. It takes a `reason`.
        allow_incomplete: Promote a run in which under half of the cases are scored.
        fail_on: "needs-review" makes that verdict fail too, for `assert_ok` and for a promotion.
        progress: Called with the name of each step, and the share of it that is done.

    Raises:
        NotFound: There are no such cases, or no such retriever or ref.
        NotComparable: `against` is not a retrieval run.
        InvalidInput: A case or a setting is wrong, or the run cannot be the baseline.
        Conflict: The name has moved meanwhile, or the run needs a human. An error about the move
            has the stored run as its `result`.
        BlockingRegression: The name has a slide, and so stays.
    """
    store = as_optional_store(store)
    promotion = Promotion(
        baseline, reason, expect, if_absent, allow_dirty, allow_rejected, allow_incomplete
    )
    if baseline is not None:
        promotion = promotion.pinned(_store_to_promote_in(store, save))
    code = working_tree()
    configured = load_config(config)
    budgets = budget if budget is None or isinstance(budget, int) else list(budget)
    settings = _settings(configured, budget=budgets, jobs=jobs, timeout=timeout, repeat=repeat)
    folder = configured.folder if retriever is None else Path.cwd()
    retriever = retriever or settings.retriever
    cases = cases or (settings.cases and configured.folder / settings.cases)
    if not (cases and retriever):
        raise NotFound(
            f"no {'retriever is' if cases else 'cases are'} named",
            hint=f"Give the cases and {option('retriever')}, or set `cases` and `retriever` under "
            "[retrieval].",
        )
    case_set, files = read_cases(os.fspath(cases))
    sealed = seal(case_set)
    header = _header(Run(cases=[], code=code, links={"case-set": [sealed.id]}), settings, identity)
    policy = policy_for(configured, store, baseline if against is None else against)
    policy = policy.failing_on(fail_on)
    loader = Loader(store, progress=progress)
    old = _baseline(
        loader, against, promotion if only_if_passed or policy.fail_on else None, header
    )

    repeats = _ask(retriever, case_set, settings, folder, progress)
    new = _runs(header, case_set, repeats, swept=len(settings.budgets) > 1)
    new = attrs.evolve(new, files=files, unstored=[sealed, *new.unstored])
    if store and save:
        progress("Storing")
        store.put_many(import_records(new, code))
        new = attrs.evolve(new, unstored=())
    results = [min(tries, key=lambda result: result.passed) for tries in zip(*repeats, strict=True)]
    steps = budget_steps({b: [r for r in results if r.case.budget == b] for b in settings.budgets})
    comparison = None
    if old:
        from scopestore.workflows.compare.runs import compare_loaded

        comparison = compare_loaded(
            loader, old, new, Settings(), policy, save=save, history=history
        )
    result = Retrieved(
        new.content,
        results,
        steps,
        comparison,
        fail_on_case=fail_on_case,
        means_with_errors=means_with_errors(repeats),
    )
    if store is None or result.case_failure:
        return result
    with keeping_result(result):
        move = promote_result(store, promotion, new.id, comparison, only_if_passed=only_if_passed)
    return attrs.evolve(result, move=move)


def _store_to_promote_in(store: Store | None, save: bool) -> Store:
    problem = f"{option('baseline')} needs the run to be stored"
    if store is None:
        raise WrongUsage(problem, hint=f"Add {option('store', 'FOLDER')}.")
    if not save:
        raise WrongUsage(problem, hint=f"Leave out {option('save', False)}.")
    return store


def _settings(config: Config, **given: Any) -> RetrievalConfig:
    settings = attrs.evolve(config.retrieval, **{k: v for k, v in given.items() if v is not None})
    try:
        settings.check()
    except InvalidValue as error:
        error.where = option(str(error.path[0]))
        raise
    return settings


def _header(run: Run, settings: RetrievalConfig, identity: Mapping[str, Any] | None) -> Run:
    budget = settings.budgets[0] if len(settings.budgets) == 1 else settings.budgets
    config = {"budget": budget} if settings.budgets else None
    run = attrs.evolve(run, kind="retrieval", provenance="measured", config=config)
    run = with_identity(run, identity or {})
    if run.kind != "retrieval":
        raise InvalidInput(
            "the kind of this run is retrieval", where=option("identity"), hint="Leave it out."
        )
    return run


def _baseline(
    loader: Loader, against: Loadable | None, promotion: Promotion | None, header: Run
) -> Loaded[RunSet] | None:
    """Load what was given, or else what the promotion would replace. A slip then costs no run."""
    if against is not None:
        old = loader.load(against, RunSet)
    elif promotion and promotion.pinned_move:
        old = loader.load_ref(promotion.pinned_move.name, RunSet)
    else:
        return None
    from scopestore.comparison.runs.identity import refuse_unlike

    refuse_unlike(old.content, RunSet("", [header]))
    return old


def _ask(
    retriever: Retriever,
    case_set: CaseSet,
    settings: RetrievalConfig,
    folder: Path,
    progress: Progress,
) -> list[list[CaseResult]]:
    """Run the retriever, and return for each repeat the result of each case at each budget."""
    asked = [
        attrs.evolve(case, budget=budget) for budget in settings.budgets for case in case_set.cases
    ] or case_set.cases
    calls = asked * settings.repeat
    results = []
    with retrieving(
        retriever, calls, folder=folder, jobs=settings.jobs, timeout=settings.timeout
    ) as answers:
        for done, result in enumerate(answers, 1):
            results.append(result)
            progress(f"Case {done:,} of {len(calls):,}", done / len(calls))
    return [results[start : start + len(asked)] for start in range(0, len(calls), len(asked))]


def _runs(
    header: Run, case_set: CaseSet, repeats: list[list[CaseResult]], *, swept: bool
) -> Loaded[RunSet]:
    parts = [retrieval_run(header, case_set.cases, results, swept) for results in repeats]
    agree = all(part.run.cases == parts[0].run.cases for part in parts)
    for number, part in enumerate(parts):
        run = attrs.evolve(
            part.run,
            deterministic=agree and header.deterministic is not False,
            repeat=number + 1 if parts[1:] else header.repeat,
        )
        parts[number] = attrs.evolve(part, run=run)
    return sealed_runs(parts, Options())
