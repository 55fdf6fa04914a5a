"""`rank`: refs, files or a table of several systems -> their order, and how sure that is."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from scopestore.canonical import short_id
from scopestore.comparison.ranking import rank_systems
from scopestore.config import load_config
from scopestore.errors import InvalidInput, WrongUsage, located, quoted
from scopestore.importers.imported import ReadingHints
from scopestore.importers.names import matching
from scopestore.importers.options import Options
from scopestore.io import PathLike
from scopestore.io.progress import Progress, no_progress
from scopestore.measures.formulas.names import is_formula_name
from scopestore.records.codec import is_record
from scopestore.records.comparison import PairBy, Settings
from scopestore.records.loaded import Loaded
from scopestore.records.rankings import Ranking
from scopestore.records.run_sets import RunSet
from scopestore.store import StoreLike, as_optional_store
from scopestore.workflows.compare.sides import refuse_unpairable
from scopestore.workflows.loading.loader import Loadable, Loader
from scopestore.workflows.loading.policy import policy_for

Named = tuple[str | None, Loaded[RunSet]]


def rank(
    *sides: Loadable | Mapping[str, Loadable],
    store: StoreLike | None = None,
    by: str | None = None,
    options: Options | None = None,
    deterministic: bool | None = None,
    pair_by: PairBy | None = None,
    config: PathLike | None = None,
    progress: Progress = no_progress,
) -> Ranking:
    """Order systems by a score on the cases that all have, with the ranks that noise leaves open.

    Nothing is stored.

    Args:
        *sides: Runs, each given as a side of `compare` is; a table of several systems; or a dict
            of sides by name.
        store: A store, or the path of its folder, in which to look up refs.
        by: The score, or a figure of predictions. By default, the first primary score.
        options: How to read results.
        deterministic: Whether the runs are free of noise. By default, as they say.
        pair_by: "id" pairs cases by id, whatever their inputs.
        config: The configuration file, with the policy. By default, the nearest.
        progress: Called with the name of each step, and the share of it that is done.

    Raises:
        NotFound: There is no such file or ref.
        NotComparable: The systems have no case or score in common.
        InvalidInput: A side cannot be read, there are under 2 systems or over 200, or `by` is no
            score with a direction.
    """
    if pair_by not in (None, "id"):
        raise WrongUsage(f"cases cannot be paired by {quoted(pair_by)}", hint='Give "id", or None.')
    if not sides:
        raise InvalidInput("there is nothing to rank", hint="Give two systems or more.")
    store, configured, options = as_optional_store(store), load_config(config), options or Options()
    policy = policy_for(configured, store, None)
    hints = ReadingHints(
        columns=policy.options.columns, formats=configured.formats, ratios=policy.ratios
    )
    found = list(_systems(Loader(store, options, progress, hints=hints), sides))
    first = found[0][1].content
    if by and is_formula_name(by) and by not in first.score_names:
        options = attrs.evolve(options, metrics=[*options.metrics, by])
    settings = policy.applied_to(
        Settings(deterministic=deterministic, pair_by=pair_by), options, first
    )
    progress("Ranking")
    systems = dict(zip(_names(found), (loaded.content for _, loaded in found), strict=True))
    ranking = rank_systems(systems, by and (matching(by, first.score_names) or by), settings)
    notes = dict.fromkeys(note for _, loaded in found for note in loaded.notes)
    return attrs.evolve(ranking, warnings=[*ranking.warnings, *notes])


def _systems(loader: Loader, sides: Sequence[Loadable | Mapping[str, Loadable]]) -> Iterator[Named]:
    """Yield each system with the name that it was given, if any. All are read as the first was."""
    first = None
    for side in sides:
        sources: Mapping[Any, Loadable] = {None: side}
        if isinstance(side, Mapping) and not is_record(side):
            sources = {str(name): source for name, source in side.items()}
        for name, source in sources.items():
            systems = loader.load_systems(source, RunSet, like=first)
            for loaded in systems:
                first = first or loaded.content
                with located(name or loaded.label):
                    refuse_unpairable(first, loaded.content, loader.options)
                if name is not None and len(systems) > 1:
                    yield f"{name}#{loaded.system}", loaded
                else:
                    yield name, loaded


def _names(found: Sequence[Named]) -> list[str]:
    """Return the shortest names that tell the systems apart."""
    choices = [_possible_names(given, loaded) for given, loaded in found]
    names = [own[0] for own in choices]
    for longer in (1, 2):
        taken = Counter(names)
        names = [
            name if taken[name] == 1 else own[longer]
            for name, own in zip(names, choices, strict=True)
        ]
    taken = Counter(names)
    return [name if taken[name] == 1 else f"{name} {n}" for n, name in enumerate(names, 1)]


def _possible_names(given: str | None, loaded: Loaded[RunSet]) -> list[str]:
    label = loaded.label
    if loaded.system and "#" not in label:
        label = f"{label}#{loaded.system}"
    short = loaded.system or label
    if len(loaded.files) == 1 and not loaded.system:
        short = Path(label.removesuffix(".gz")).stem
    model = (loaded.content.runs[0].config or {}).get("model")
    short = given or short or (model if isinstance(model, str) else "") or short_id(loaded.id)
    return [short, label or short, f"{short} ({short_id(loaded.id)})"]
