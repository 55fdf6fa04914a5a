"""Regression seeds: making one, and finding those that apply."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from scopestore.comparison.assessments import drafts
from scopestore.config import Config, load_config
from scopestore.errors import InvalidInput, located, suggestion
from scopestore.importers.options import Options
from scopestore.records.assessments import Assessment
from scopestore.records.base import Part
from scopestore.records.converter import converter
from scopestore.records.profiles import SEED_PREFIX, Pattern, RegressionSeed
from scopestore.store import Store
from scopestore.workflows.assessment.profiles import active_profile, same_target
from scopestore.workflows.baselines.promotion import Promotion, store_and_promote
from scopestore.workflows.loading.assessments import Loaded, fresh, load, read_one
from scopestore.workflows.loading.loader import Loadable, Loader


@attrs.frozen(kw_only=True)
class SeedFile(Part):
    """A seed as it is kept in a repository. `assessment` is a file beside it."""

    name: str
    assessment: str
    explanation: str
    pattern: Pattern


def add_seed(
    name: str,
    assessment: Loadable,
    *,
    store: Store,
    capability: str | None = None,
    explanation: str | None = None,
    features: Sequence[str] = (),
    evidence: Sequence[str] = (),
) -> str:
    """Mark an assessment as known to be bad, name the seed `known-bad/NAME`, and return its id.

    `features` and `evidence` default to what is under `capability` and what it cites. That and the
    explanation default to the one thing in the assessment that the active profile forbids.
    """
    name = name.removeprefix(SEED_PREFIX)
    promotion = Promotion(SEED_PREFIX + name)
    loader = Loader(store, Options())
    bad = load(Assessment, loader, assessment)
    if not (capability and explanation):
        profile, _ = active_profile(loader, load_config(), bad.record.slug, None)
        rule = drafts.bad_capability(bad.record, profile.record if profile else None)
        if rule is None or capability not in (None, rule.name):
            raise InvalidInput(
                "a seed must say which capability is bad, and why",
                hint="Add --capability NAME and --explanation TEXT. "
                + suggestion("", drafts.capability_names(bad.record)),
            )
        capability, explanation = rule.name, explanation or rule.reason
    pattern = Pattern(
        capability=capability, features=list(features) or None, evidence=list(evidence) or None
    )
    seed = _seed(name, bad, explanation, pattern)
    store_and_promote(store, seed.unstored, [seed.id], promotion)
    return seed.id


def active_seeds(loader: Loader, config: Config, slug: str | None) -> list[Loaded[RegressionSeed]]:
    """Those named under `known-bad/` and those in the configuration, that are for this target."""
    listed = (_from_file(loader, config.folder / path) for path in config.assess.seeds)
    seeds = {seed.id: seed for seed in (*listed, *_named(loader))}
    return [seed for seed in seeds.values() if same_target(slug, seed.record.target)]


def _named(loader: Loader) -> Iterator[Loaded[RegressionSeed]]:
    store = loader.store
    for name in store.baselines() if store else ():
        if store and name.startswith(SEED_PREFIX) and store.entry(name).state != "redacted":
            yield load(RegressionSeed, loader, f"{name}~0")


def _from_file(loader: Loader, path: Path) -> Loaded[RegressionSeed]:
    value = read_one(str(path))
    with located(str(path)):
        file = converter(strict=True).structure(value, SeedFile)
        bad = load(Assessment, loader, path.parent / file.assessment)
        return _seed(file.name, bad, file.explanation, file.pattern)


def _seed(
    name: str, bad: Loaded[Assessment], explanation: str, pattern: Pattern
) -> Loaded[RegressionSeed]:
    seed = fresh(
        RegressionSeed(
            name=name,
            polarity="negative",
            target=bad.record.slug,
            explanation=explanation,
            pattern=drafts.draft_pattern(bad.record, pattern),
            links={"assessment": [bad.id]},
        )
    )
    return attrs.evolve(seed, unstored=(*bad.unstored, *seed.unstored))
