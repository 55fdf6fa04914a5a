"""Runs, the text of their cases, and sets of repeats."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

import attrs

from scopestore.canonical import short_id
from scopestore.errors import InvalidValue
from scopestore.records.base import Part, Record, refuse_negative, set_fields
from scopestore.records.cases import Case, Cases

if TYPE_CHECKING:
    from scopestore.importers.options import Options

Direction = Literal["higher", "lower", "unknown"]
PredictionKind = Literal["classes", "numbers", "text"]

# What scopestore itself links a run to. Any other relation is the user's.
RELATIONS_TO_CASES = ("case-set", "details")


@attrs.frozen(kw_only=True)
class Metric(Part):
    """How to judge one score, and how it is worked out if the cases do not list it.

    Attributes:
        formula: A name in the table of formulas, such as "macro_f1" or "ratio".
        of: The class that the formula is about, or the two figures of a ratio.
        signature: The settings of the program that counted the cases' `parts`.
    """

    better: Direction | None = None
    primary: bool | None = None
    tolerance: float | None = None
    formula: str | None = None
    of: list[str] | None = None
    signature: str | None = None

    def check(self) -> None:
        refuse_negative("tolerance", self.tolerance)


@attrs.frozen
class ScoreRule:
    """A `Metric` with its defaults filled in."""

    better: Direction
    primary: bool
    tolerance: float | None
    formula: str | None = None
    of: tuple[str, ...] = ()


def resolve_rules(scores: Iterable[str], declared: Mapping[str, Metric]) -> dict[str, ScoreRule]:
    """Return each score's rule, primary scores first.

    Where none is marked as primary, all that have a direction are; but a formula only where no
    score that the cases list has one.
    """
    metrics = {name: declared.get(name, Metric()) for name in sorted(scores)}
    directed = [name for name, metric in metrics.items() if metric.better != "unknown"]
    if any(metric.primary for metric in metrics.values()):
        primary = {name for name in directed if metrics[name].primary}
    else:
        primary = {name for name in directed if not metrics[name].formula} or set(directed)
    rules = {
        name: ScoreRule(
            better=metric.better or "higher",
            primary=name in primary,
            tolerance=metric.tolerance,
            formula=metric.formula,
            of=tuple(metric.of or ()),
        )
        for name, metric in metrics.items()
    }
    order = sorted(
        rules, key=lambda name: (not rules[name].primary, rules[name].better == "unknown")
    )
    return {name: rules[name] for name in order}


@attrs.frozen(kw_only=True)
class Predictions(Part):
    """What a run's cases predict. Of two classes, `positive` is the one to detect."""

    kind: PredictionKind
    positive: str | None = None


@attrs.frozen(kw_only=True)
class Host(Part):
    """The system that produced a run. `run` is its own name for this execution."""

    system: str | None = None
    flow: str | None = None
    version: str | None = None
    run: str | None = None


@attrs.frozen(kw_only=True)
class Dataset(Part):
    """The data that the cases came from."""

    id: str | None = None
    digest: str | None = None
    split: str | None = None

    @property
    def plain_split(self) -> str | None:
        """`final-test` for `Final test` or `final_test`."""
        return self.split and "-".join(self.split.lower().replace("_", " ").split())


@attrs.frozen(kw_only=True)
class Code(Part):
    """The state of a git working tree."""

    commit: str | None = None
    branch: str | None = None
    dirty: bool | None = None


@attrs.frozen(kw_only=True)
class ColumnReading(Part):
    """What one column of a table was taken to be."""

    role: str
    unit: str | None = None
    assumed: bool | None = None  # Higher is taken to be better only since this is the one score.
    missing: list[str] | None = None  # The values that were read as unknown.
    cluster: bool | None = None  # A column of the id that names the clusters too.
    # Whose probability the column held, if not the positive class's.
    turned_from: Literal["negative", "predicted"] | None = None


@attrs.frozen(kw_only=True)
class Source(Part):
    """The file that a run was imported from. Its name is in the receipt."""

    format: str | None = None
    digest: str | None = None
    part: str | None = None
    columns: dict[str, ColumnReading] | None = None
    shards: list[int] | None = None  # How many cases each of the joined files gave.


@runtime_checkable
class Frame(Protocol):
    """A pandas or polars data frame."""

    @property
    def columns(self) -> Any: ...
    @property
    def shape(self) -> Any: ...


def _as_cases(cases: Iterable[Case]) -> Cases:
    return cases if isinstance(cases, Cases) else Cases.of(cases)


@attrs.frozen(kw_only=True, repr=False)
class Run(Record):
    """One execution of an evaluation: its identity, and a row per case."""

    SCHEMA = "scopestore.run/1"

    cases: Cases = attrs.field(converter=_as_cases)
    kind: Literal["evaluation", "retrieval", "task"] | None = None
    provenance: Literal["host-asserted", "measured"] | None = None
    host: Host | None = None
    dataset: Dataset | None = None
    config: dict[str, Any] | None = None
    code: Code | None = None
    deterministic: bool | None = None
    partial: bool | None = None
    metrics: dict[str, Metric] | None = None
    cost_unit: str | None = None
    repeat: int | str | None = None
    recorded_at: str | None = None
    source: Source | None = None
    reported: dict[str, Any] | None = None
    predictions: Predictions | None = None

    def __repr__(self) -> str:
        return f"<Run {short_id(self.id)}, cases: {len(self.cases):,}>"

    def _repr_html_(self) -> str:
        from scopestore.reports.notebook import run_html

        return run_html(self)

    @staticmethod
    def from_rows(
        rows: Iterable[Mapping[str, Any]] | Frame, options: "Options | None" = None
    ) -> "Run":
        """Build one run from a dict per case, or from a pandas or polars frame.

        Columns are read as a table's are. Free text is left out, since it belongs in a record of
        its own.

        Args:
            rows: The cases of one repeat of one system.
            options: How to read the columns, where their names and cells would mislead.

        Raises:
            InvalidInput: The rows cannot be read, or hold several repeats or systems.
        """
        from scopestore.importers.table import run_from_rows

        return run_from_rows(rows, options)

    def score_names(self) -> set[str]:
        """The scores that the run declares, or that any case has."""
        return self.cases.score_names().union(self.metrics or ())

    def with_cases(self, rows: Iterable[dict[str, Any]]) -> "Run":
        """This run with other cases, given in their JSON form."""
        return attrs.evolve(self, cases=Cases(list(rows)))

    def imported_from(self, *formats: str) -> bool:
        return self.source is not None and self.source.format in formats

    def unretrieved(self) -> set[str]:
        """Return the queries that a file of rankings has nothing for, though they were scored."""
        if self.kind != "retrieval" or self.provenance != "measured" or self.source is None:
            return set()
        return {case["id"] for case in self.cases.json if case.get("counts") == {"retrieved": 0}}

    def dimensions(self) -> dict[str, Any]:
        """What makes this a configuration: the host without its run, the dataset, the config."""
        host = set_fields(self.host)
        host.pop("run", None)
        named = {"host": host or None, "dataset": set_fields(self.dataset) or None}
        named |= {f"config.{key}": value for key, value in (self.config or {}).items()}
        return {name: value for name, value in named.items() if value is not None}

    def traits(self) -> dict[str, str]:
        """What two runs must share before they are pooled or compared, with defaults filled in."""
        return {"kind": self.kind or "evaluation", "provenance": self.provenance or "host-asserted"}


@attrs.frozen(kw_only=True)
class CaseDetails(Record):
    """Inputs, outputs and error text by case id, kept apart so that comparing never loads them."""

    SCHEMA = "scopestore.case-details/1"
    RELATIONS = ()

    cases: dict[str, dict[str, Any]]


@attrs.frozen(kw_only=True)
class RepeatSet(Record):
    """Repeats of one configuration, linked under `run`."""

    SCHEMA = "scopestore.repeat-set/1"
    RELATIONS = REQUIRED_RELATIONS = ("run",)

    def check(self) -> None:
        super().check()
        if len(set(self.linked("run"))) < len(self.linked("run")):
            raise InvalidValue(
                "one run is listed twice", hint="A run counts once. List each repeat's own id."
            ).inside("links", "run")
