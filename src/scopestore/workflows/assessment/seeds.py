"""Regression seeds: making one, and finding those that apply."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from scopestore.comparison.assessments import drafts
from scopestore.config import Config, load_config
from scopestore.errors import InvalidInput, located, suggestion
from scopestore.io.documents import read_value
from scopestore.option_names import option
from scopestore.records.assessments import Assessment
from scopestore.records.base import Part
from scopestore.records.converter import converter
from scopestore.records.loaded import Loaded
from scopestore.records.profiles import SEED_PREFIX, Pattern, RegressionSeed
from scopestore.store import StoreLike, as_store
from scopestore.workflows.assessment.profiles import active_profile, same_target
from scopestore.workflows.baselines.by_hand import store_and_promote
from scopestore.workflows.baselines.request import Promotion
from scopestore.workflows.loading.loader import Loadable, Loader
from scopestore.workflows.loading.single_records import loaded_record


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
    store: StoreLike,
    capability: str | None = None,
    explanation: str | None = None,
    features: Sequence[str] = (),
    evidence: Sequence[str] = (),
) -> str:
    """Mark an assessment as known to be bad, name the seed `known-bad/NAME`, and return its id.

    Args:
        name: The seed's name.
        assessment: Given as a side of `compare` is.
        store: A store, or the path of its folder.
        capability: The bad one. By default, the one thing in it that the profile forbids.
        explanation: Why it is bad. By default, the profile's reason.
        features: The features that are wrongly under it. By default, all that are.
        evidence: The paths that are wrongly cited. By default, those that only it cites.

    Raises:
        NotFound: There is no such file or ref.
        InvalidInput: It is not an assessment, or nothing says which capability is bad and why.
    """
    store = as_store(store)
    name = name.removeprefix(SEED_PREFIX)
    promotion = Promotion(SEED_PREFIX + name, may_restore=True)
    loader = Loader(store)
    bad = loader.load(assessment, Assessment)
    if not (capability and explanation):
        profile, _ = active_profile(loader, load_config(), bad.content.slug, None)
        rule = drafts.bad_capability(bad.content, profile.content if profile else None)
        if rule is None or capability not in (None, rule.name):
            raise InvalidInput(
                "a seed must say which capability is bad, and why",
                hint=f"Add {option('capability', 'NAME')} and {option('explanation', 'TEXT')}. "
                + suggestion("", drafts.capability_names(bad.content)),
            )
        capability, explanation = rule.name, explanation or rule.reason
    pattern = Pattern(
        capability=capability, features=list(features) or None, evidence=list(evidence) or None
    )
    seed = _seed(name, bad, explanation, pattern)
    store_and_promote(store, seed.unstored, [seed.id], promotion)
    return seed.id


def active_seeds(loader: Loader, config: Config, slug: str | None) -> list[Loaded[RegressionSeed]]:
    """Return the seeds for a target: those under `known-bad/`, and those that are configured."""
    listed = (_from_file(loader, config.folder / path) for path in config.assess.seeds)
    seeds = {seed.id: seed for seed in (*listed, *_named(loader))}
    return [seed for seed in seeds.values() if same_target(slug, seed.content.target)]


def _named(loader: Loader) -> Iterator[Loaded[RegressionSeed]]:
    if loader.store is None:
        return
    for name in loader.store.baselines():
        if name.startswith(SEED_PREFIX) and loader.store.entry(name).state != "redacted":
            yield loader.load_ref(name, RegressionSeed)


def _from_file(loader: Loader, path: Path) -> Loaded[RegressionSeed]:
    value = read_value(str(path))
    with located(str(path)):
        file = converter(strict=True).structure(value, SeedFile)
        bad = loader.load(path.parent / file.assessment, Assessment)
        return _seed(file.name, bad, file.explanation, file.pattern)


def _seed(
    name: str, bad: Loaded[Assessment], explanation: str, pattern: Pattern
) -> Loaded[RegressionSeed]:
    seed = loaded_record(
        RegressionSeed(
            name=name,
            polarity="negative",
            target=bad.content.slug,
            explanation=explanation,
            pattern=drafts.draft_pattern(bad.content, pattern),
            links={"assessment": [bad.id]},
        )
    )
    return attrs.evolve(seed, unstored=(*bad.unstored, *seed.unstored))
