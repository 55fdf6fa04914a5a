"""`eval-retrieval`: cases and a retriever -> a measured run, and perhaps its comparison."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from scopestore.config import Config, RetrievalConfig, load_config
from scopestore.errors import InvalidInput, NotComparable, NotFound
from scopestore.git import working_tree
from scopestore.harness.retriever import Retriever, retrieving
from scopestore.importers.identity import with_identity
from scopestore.importers.options import Options
from scopestore.importers.results import sealed_runs
from scopestore.importers.retrieval_cases import read_cases
from scopestore.importers.retrieval_runs import retrieval_run
from scopestore.io.progress import Progress, no_progress
from scopestore.measures.budgets import BudgetStep, budget_steps
from scopestore.measures.retrieval import CaseResult
from scopestore.records.codec import seal
from scopestore.records.comparison import RunComparison, Settings
from scopestore.records.retrieval import CaseSet
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Run
from scopestore.store import Store
from scopestore.workflows.loading.loader import Input, Loadable, Loader

PathLike = str | os.PathLike[str]


@attrs.frozen
class Retrieved:
    """A run or repeat set, each case's result, and the comparison if one was asked for.

    Where repeats differ, `results` has a case's first one that does not pass.
    """

    evidence: RunSet = attrs.field(repr=False)
    results: Sequence[CaseResult] = attrs.field(repr=False)
    budgets: Sequence[BudgetStep]
    comparison: RunComparison | None = None

    @property
    def id(self) -> str:
        return self.evidence.id

    @property
    def runs(self) -> Sequence[Run]:
        return self.evidence.runs

    def assert_ok(self) -> None:
        """Raise where `--fail-on-regression` would fail. What was not compared is no pass."""
        __tracebackhide__ = True
        if self.comparison is None:
            raise NotComparable("nothing was compared", hint="Name a baseline with `against`.")
        self.comparison.assert_ok()

    def refuse_dead(self) -> None:
        """As a baseline, a run of nothing but errors would let every later change pass."""
        if all(result.error for result in self.results):
            raise InvalidInput(
                "every case ended in an error, so this run cannot be a baseline",
                hint="Fix the retriever, and run it again.",
            )


def eval_retrieval(
    cases: PathLike | None = None,
    retriever: Retriever | None = None,
    *,
    store: Store | None = None,
    against: Loadable | None = None,
    identity: Mapping[str, Any] | None = None,
    budget: int | Sequence[int] | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    repeat: int | None = None,
    config: PathLike | None = None,
    save: bool = True,
    progress: Progress = no_progress,
) -> Retrieved:
    """Run a folder of cases against a retriever, and score each ranking.

    `retriever` is a command, `module:function`, or a function from a case to its items in rank
    order. What is not given comes from the configuration file. `identity` sets fields of the run,
    such as `config.variant`. With a store, and unless `save` is false, everything is stored.
    """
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
            hint="Give CASES and --retriever, or set `cases` and `retriever` under [retrieval].",
        )
    case_set, files = read_cases(os.fspath(cases))
    sealed = seal(case_set)
    header = _header(Run(cases=[], code=code, links={"case-set": [sealed.id]}), settings, identity)
    loader = Loader(store, Options(), progress)
    old = None if against is None else _baseline(loader, against, header)

    repeats = _ask(retriever, case_set, settings, folder, progress)
    evidence = _evidence(header, case_set, repeats, swept=len(settings.budgets) > 1)
    new = Input(
        attrs.evolve(evidence, unstored=[sealed, *evidence.unstored]), os.fspath(cases), files
    )
    if store and save:
        progress("Storing")
        store.put_many(new.records(code))
        new = attrs.evolve(new, evidence=attrs.evolve(evidence, unstored=()))
    results = [min(tries, key=lambda result: result.passed) for tries in zip(*repeats, strict=True)]
    steps = budget_steps({b: [r for r in results if r.case.budget == b] for b in settings.budgets})
    if old is None:
        return Retrieved(evidence, results, steps)

    from scopestore.workflows.compare.runs import compare_inputs

    comparison = compare_inputs(loader, old, attrs.evolve(new, label=""), Settings(), save=save)
    return Retrieved(evidence, results, steps, comparison)


def _settings(config: Config, **given: Any) -> RetrievalConfig:
    settings = attrs.evolve(config.retrieval, **{k: v for k, v in given.items() if v is not None})
    try:
        settings.check()
    except InvalidInput as error:
        error.where = error.where.replace("$.", "--")
        raise
    return settings


def _header(run: Run, settings: RetrievalConfig, identity: Mapping[str, Any] | None) -> Run:
    budget = settings.budgets[0] if len(settings.budgets) == 1 else settings.budgets
    config = {"budget": budget} if settings.budgets else None
    run = attrs.evolve(run, kind="retrieval", provenance="measured", config=config)
    run = with_identity(run, identity or {})
    if run.kind != "retrieval":
        raise InvalidInput("the kind of this run is retrieval", where="--set", hint="Leave it out.")
    return run


def _baseline(loader: Loader, source: Loadable, header: Run) -> Input:
    """Loaded and checked first, so that a slip costs no run."""
    from scopestore.comparison.runs.identity import refuse_unlike

    old = loader.load(source)
    refuse_unlike(old.evidence, RunSet("", [header]))
    return old


def _ask(
    retriever: Retriever,
    case_set: CaseSet,
    settings: RetrievalConfig,
    folder: Path,
    progress: Progress,
) -> list[list[CaseResult]]:
    """By repeat, the result of each case at each budget."""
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


def _evidence(
    header: Run, case_set: CaseSet, repeats: list[list[CaseResult]], *, swept: bool
) -> RunSet:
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
