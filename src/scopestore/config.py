"""Settings from `scopestore.toml`, or from `[tool.scopestore]` in `pyproject.toml`."""

from datetime import date, time
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import attrs

from scopestore.errors import InvalidValue, NotFound, located
from scopestore.io.files import read_text
from scopestore.records.base import Part, refuse_negative
from scopestore.records.comparison import FailOn
from scopestore.records.converter import NOT_STORED, converter
from scopestore.records.runs import Direction
from scopestore.records.waivers import Waiver

_OWN_FILE, _SHARED_FILE = "scopestore.toml", "pyproject.toml"

Command = str | list[str]
AuditRule = Literal[
    "no-decision",
    "blocking",
    "rejected",
    "dirty",
    "unbound",
    "wrong-comparison",
    "profile",
    "held-out",
    "slide",
]


@attrs.frozen(kw_only=True)
class EngineConfig(Part):
    """How to run the engine, and where its identity comes from."""

    command: Command | None = None
    llm_arguments: list[str] | None = None
    name: str | None = None
    path: str | None = None
    package: str | None = None
    version: str | None = None
    commit: str | None = None
    components: dict[str, str] | None = None
    prompt_file: str | None = None


@attrs.frozen(kw_only=True)
class AssessConfig(Part):
    slug: str | None = None
    baseline: str = "main"
    profile: str | None = None
    seeds: list[str] = attrs.field(factory=list)
    timeout: float = 600
    reviewer: Command | None = None
    engine: EngineConfig = EngineConfig()

    def check(self) -> None:
        _check_timeout(self.timeout)


@attrs.frozen(kw_only=True)
class RetrievalConfig(Part):
    cases: str | None = None
    retriever: Command | None = None
    jobs: int = 1
    timeout: float = 60
    repeat: int = 1
    budget: int | list[int] | None = None

    @property
    def budgets(self) -> list[int]:
        """The distinct token budgets, widest first."""
        if isinstance(self.budget, int):
            return [self.budget]
        return sorted(set(self.budget or []), reverse=True)

    def check(self) -> None:
        _check_timeout(self.timeout)
        for key in ("jobs", "repeat"):
            if not 1 <= getattr(self, key) <= 1000:
                raise InvalidValue("expected a number from 1 to 1,000").inside(key)
        if not all(0 <= budget < 10**15 for budget in self.budgets):
            raise InvalidValue("expected numbers of tokens, from 0 up").inside("budget")


def _check_timeout(seconds: float) -> None:
    if not 0 < seconds < 1e6:
        raise InvalidValue("expected seconds, above 0 and below a million").inside("timeout")


@attrs.frozen(kw_only=True)
class AuditConfig(Part):
    rules: list[AuditRule] | None = None
    skip: list[AuditRule] = attrs.field(factory=list)
    accept: list[str] = attrs.field(factory=list)
    max_evaluations: int | None = None

    def check(self) -> None:
        if self.rules == []:
            hint = "Name one, or leave this out."
            raise InvalidValue("no rule is named", hint=hint).inside("rules")
        if self.max_evaluations is not None and self.max_evaluations < 1:
            raise InvalidValue("expected 1 or more").inside("max_evaluations")


@attrs.frozen(kw_only=True)
class RatioEntry(Part):
    """A metric of one's own: the sum of one figure of the cases, over the sum of another."""

    numerator: str
    denominator: str
    better: Literal["higher", "lower"]


@attrs.frozen(kw_only=True)
class Policy(Part):
    """How a team compares runs: what it would otherwise repeat on every command line."""

    primary: str | list[str] | None = None
    better: dict[str, Direction] = attrs.field(factory=dict)
    tolerance: dict[str, float] = attrs.field(factory=dict)
    columns: dict[str, str] = attrs.field(factory=dict)
    deterministic: bool | None = None
    max_missing: float | None = None
    max_regressed: int | None = None
    fail_on: FailOn | None = None
    waive: list[Waiver] = attrs.field(factory=list)

    def check(self) -> None:
        refuse_negative("max_missing", self.max_missing)
        refuse_negative("max_regressed", self.max_regressed)


@attrs.frozen(kw_only=True)
class CompareConfig(Policy):
    baselines: dict[str, Policy] = attrs.field(factory=dict)
    ratios: dict[str, RatioEntry] = attrs.field(factory=dict)


@attrs.frozen(kw_only=True)
class FormatEntry(Part):
    """A JSON format of results, described by paths. docs/shapes.md has each field."""

    description: str | None = None
    detect: list[str]
    files: str | None = None
    summary: str | None = None
    rows: str | None = None
    id: str | list[str] = attrs.field(factory=list)
    input: str | None = None
    repeats: bool = False
    per_repeat: list[str] = attrs.field(factory=list)
    system: str | list[str] = attrs.field(factory=list)
    identity: dict[str, str] = attrs.field(factory=dict)
    scores: dict[str, str | list[str]]
    disagreement: float | None = None
    ignore: list[str] = attrs.field(factory=list)
    headline: str | None = None
    better: dict[str, Direction] = attrs.field(factory=dict)
    thresholds: dict[str, str] = attrs.field(factory=dict)
    passes: dict[str, str] = attrs.field(factory=dict)
    values: dict[str, float] = attrs.field(factory=dict)
    offset: float = 0
    missing: list[float | str] = attrs.field(factory=list)
    error: str | None = None
    unscored: float | None = None
    slices: dict[str, str] = attrs.field(factory=dict)
    text: dict[str, str] = attrs.field(factory=dict)
    latency_s: str | None = None
    cost: str | None = None
    tokens: dict[str, str] = attrs.field(factory=dict)
    means: dict[str, str] = attrs.field(factory=dict)
    sums: dict[str, str] = attrs.field(factory=dict)
    count: str | None = None

    def check(self) -> None:
        if not self.detect:
            raise InvalidValue("expected a path that only this format has").inside("detect")
        if not self.id and not self.input:
            raise InvalidValue("expected the path of a case's id, or else `input`").inside("id")
        if not self.scores or not all(self.scores.values()):
            raise InvalidValue("expected a path for each score").inside("scores")
        if isinstance(self.scores.get("*"), list):
            raise InvalidValue("expected one path").inside("scores", "*")
        if self.files is not None and not self.files.endswith(".json"):
            raise InvalidValue("expected a pattern that ends in .json").inside("files")
        named = {"headline": [self.headline] if self.headline else []}
        named |= {"means": list(self.means), "sums": list(self.sums)}
        for field, scores in named.items():
            if "*" not in self.scores and not set(scores) <= {*self.scores, "*"}:
                raise InvalidValue("expected a name from `scores`").inside(field)


@attrs.frozen(kw_only=True)
class Config(Part):
    remote: str | None = None
    formats: dict[str, FormatEntry] = attrs.field(factory=dict)
    compare: CompareConfig = CompareConfig()
    audit: AuditConfig = AuditConfig()
    assess: AssessConfig = AssessConfig()
    retrieval: RetrievalConfig = RetrievalConfig()
    # Paths in the file are relative to its folder, and commands run there.
    folder: Path = attrs.field(default=Path(), metadata=NOT_STORED)
    file: Path | None = attrs.field(default=None, metadata=NOT_STORED)

    @property
    def is_in_pyproject(self) -> bool:
        return self.file is not None and self.file.name == _SHARED_FILE


def load_config(path: str | PathLike[str] | None = None) -> Config:
    """Read the file named, or else the nearest at or above the working directory.

    Where there is none, return the defaults.
    """
    if path is not None:
        if config := _read(Path(path)):
            return config
        raise NotFound("there is no [tool.scopestore] table", where=str(path), hint="Add one.")
    here = Path.cwd()
    for folder in (here, *here.parents):
        for file in (folder / _OWN_FILE, folder / _SHARED_FILE):
            if file.is_file() and (config := _read(file)):
                return config
    return Config(folder=here)


def _read(file: Path) -> Config | None:
    """Return a file's settings, or None for a `pyproject.toml` that has no table of ours."""
    text = read_text(str(file)).text
    if file.name == _SHARED_FILE and "scopestore" not in text:
        return None
    from scopestore.io.toml_text import parse_toml

    with located(str(file)):
        settings: Any = parse_toml(text)
        if file.name == _SHARED_FILE:
            settings = settings.get("tool", {}).get("scopestore")
        if settings is None:
            return None
        config = converter(strict=True).structure(_dates_as_text(settings), Config)
        return attrs.evolve(config, folder=file.absolute().parent, file=file)


def _dates_as_text(value: Any) -> Any:
    """TOML has dates, which records keep as text."""
    if isinstance(value, dict):
        return {key: _dates_as_text(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(_dates_as_text, value))
    return value.isoformat() if isinstance(value, date | time) else value
