"""`blame`: which release of an engine made a measure or a capability worse."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from scopestore.comparison.assessments.capability_state import (
    CapabilityState,
    capability_state,
    known_capabilities,
)
from scopestore.comparison.assessments.inspection import Inspection
from scopestore.comparison.assessments.losses import has_weaker_claim
from scopestore.comparison.assessments.measuring import change_of, measures_alone
from scopestore.config import load_config
from scopestore.errors import InvalidInput, NotFound, quoted, suggestion
from scopestore.io import PathLike
from scopestore.option_names import option
from scopestore.records.assessments import Assessment, Engine, Mode, Target
from scopestore.records.base import set_fields
from scopestore.records.results import Result, plain
from scopestore.records.tree_comparison import TreeMeasure
from scopestore.store import StoreLike, as_store
from scopestore.workflows.assessment.judging import AssessmentJudge
from scopestore.workflows.assessment.releases import Stored, by_version, stored_assessments
from scopestore.workflows.loading.loader import Loadable, Loader

# These fall too when a release only adds or drops claims, so a claim must be the worse for it.
_SOURCE_SHARES = frozenset({"native_precision", "grounded_claims", "native_claims"})


@attrs.frozen
class AssessedRelease:
    """One assessment in a history.

    `previous` is the id of the one before it with the same engine name, mode and tree. `worse`
    names what is worse than there. `target_changed` says that the repository may be the cause.
    """

    id: str
    engine: Engine
    mode: Mode | None
    target: Target
    measures: Mapping[str, TreeMeasure]
    capability: CapabilityState | None
    previous: str | None = None
    worse: Sequence[str] = ()
    target_changed: bool = False


@attrs.frozen
class Blame(Result):
    """A target's bound assessments, oldest release first. `unbound` has the ids of the others."""

    target: str | None
    measure: str | None
    capability: str | None
    history: Sequence[AssessedRelease]
    unbound: Sequence[str]
    warnings: Sequence[str]

    @property
    def made_worse(self) -> list[AssessedRelease]:
        return [release for release in self.history if release.worse]

    def to_json(self) -> Any:
        return plain(
            {
                "target": self.target,
                "measure": self.measure,
                "capability": self.capability,
                "made_worse": [release.id for release in self.made_worse],
                "history": list(map(_release_json, self.history)),
                "unbound": self.unbound,
                "warnings": self.warnings,
            }
        )


def _release_json(release: AssessedRelease) -> dict[str, Any]:
    return {
        "assessment": release.id,
        "engine": set_fields(release.engine),
        "mode": release.mode,
        "target_commit": release.target.commit,
        "measures": {name: found.challenger for name, found in release.measures.items()},
        "capability": release.capability and attrs.asdict(release.capability),
        "previous": release.previous,
        "worse": list(release.worse),
        "target_changed": release.target_changed,
    }


def blame(
    *,
    store: StoreLike,
    measure: str | None = None,
    capability: str | None = None,
    target: str | None = None,
    profile: Loadable | None = None,
    config: PathLike | None = None,
) -> Blame:
    """Find the engine releases that made a measure or a capability worse.

    Every stored assessment of the target is measured now, by one profile and one set of seeds.

    Args:
        store: A store, or the path of its folder.
        measure: The measure to follow, such as "coverage". By default, all of them.
        capability: A capability to follow instead, by its name in a tree, the profile or a seed.
        target: The repository's slug. By default, the only one stored, or the configured one.
        profile: What to judge by. By default, the configured or stored profile.
        config: The configuration file. By default, the nearest.

    Raises:
        NotFound: There is no bound assessment of the target, or no such measure or capability.
        InvalidInput: The target is in doubt, or both a measure and a capability were given.
    """
    if measure is not None and capability is not None:
        problem = f"{option('measure')} and {option('capability')} do not go together"
        raise InvalidInput(problem, hint="Follow one at a time.")
    store, settings = as_store(store), load_config(config)
    stored = stored_assessments(store, target, settings.assess.slug)
    bound = by_version([(id, record) for id, record in stored if not record.missing_identity])
    if not bound:
        raise NotFound(
            "every stored assessment of this target is unbound",
            hint="Store one that has the engine's full identity.",
        )
    slug = bound[-1][1].slug
    judge = AssessmentJudge.of(Loader(store), settings, slug, profile)
    history = list(_history(judge, bound, measure, capability))
    if measure is not None and not any(release.measures for release in history):
        raise _no_such_measure(judge, bound[-1][1], measure)
    if capability is not None:
        _refuse_unknown_capability(judge, bound, history, capability)
    warnings = list(judge.warnings)
    if judge.profile is None:
        warnings.append("There is no profile, so nothing says which capabilities are expected.")
    unbound = [id for id, record in stored if record.missing_identity]
    return Blame(slug, measure, capability, history, unbound, warnings)


def _history(
    judge: AssessmentJudge, assessments: list[Stored], measure: str | None, capability: str | None
) -> Iterator[AssessedRelease]:
    latest: dict[object, tuple[AssessedRelease, Inspection]] = {}
    for id, assessment in assessments:
        inspection = judge.inspect(assessment)
        measures = measures_alone(inspection) if capability is None else []
        release = AssessedRelease(
            id=id,
            engine=assessment.engine or Engine(),
            mode=assessment.mode,
            target=assessment.target or Target(),
            measures={m.name: m for m in measures if measure in (None, m.name)},
            capability=None if capability is None else capability_state(inspection, capability),
        )
        series = (release.engine.name, release.mode, assessment.approved is None)
        if series in latest:
            earlier, earlier_inspection = latest[series]
            release = _after(earlier, release, capability)
            fell = _SOURCE_SHARES.intersection(release.worse)
            if fell and not has_weaker_claim(earlier_inspection, inspection):
                release = attrs.evolve(release, worse=[n for n in release.worse if n not in fell])
        latest[series] = release, inspection
        yield release


def _after(
    earlier: AssessedRelease, release: AssessedRelease, capability: str | None
) -> AssessedRelease:
    """Return a release with how it differs from the one before."""
    before = {name: found.challenger for name, found in earlier.measures.items()}
    worse = [
        name
        for name, now in release.measures.items()
        if change_of(name, before.get(name), now.challenger) == "worse"
    ]
    state, earlier_state = release.capability, earlier.capability
    if capability and state and earlier_state and state.is_worse_than(earlier_state):
        worse.append(capability)
    is_dirty = bool(earlier.target.dirty or release.target.dirty)
    return attrs.evolve(
        release,
        previous=earlier.id,
        worse=worse,
        target_changed=is_dirty or earlier.target.commit != release.target.commit,
    )


def _no_such_measure(judge: AssessmentJudge, assessment: Assessment, measure: str) -> NotFound:
    names = [found.name for found in measures_alone(judge.inspect(assessment))]
    hint = suggestion(measure, names)
    if judge.profile is None:
        hint += f" Others take a profile: name one with {option('profile')}."
    return NotFound(f"these assessments have no measure {quoted(measure)}", hint=hint)


def _refuse_unknown_capability(
    judge: AssessmentJudge, assessments: list[Stored], history: list[AssessedRelease], name: str
) -> None:
    states = [release.capability for release in history if release.capability]
    if any(state.present or state.expected for state in states):
        return
    known = known_capabilities(judge.inspect(assessments[-1][1]))
    if name not in known:
        problem = f"no assessment, profile or seed has a capability {quoted(name)}"
        raise NotFound(problem, hint=suggestion(name, known))
