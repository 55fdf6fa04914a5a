"""Running an analysis engine, and a reviewer after it -> an assessment."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import attrs

from scopestore.canonical import canonical_bytes, too_deep
from scopestore.config import Config
from scopestore.errors import InvalidInput, NotFound
from scopestore.harness import release
from scopestore.harness.process import run_for_json, split_command
from scopestore.io.progress import Progress
from scopestore.records.assessments import (
    COMPONENTS,
    MODES_WITH_A_MODEL,
    Assessment,
    Engine,
    Review,
)
from scopestore.records.base import json_view

_TARGET = "{target}"

# Both turn printed JSON into a record, and raise InvalidInput if they cannot.
ReadTree = Callable[[Any], Assessment]
ReadReview = Callable[[Assessment, Any], Assessment]


def run_engine(
    config: Config,
    folder: Path,
    read: ReadTree,
    *,
    with_llm: bool,
    ignoring: Sequence[Path],
    progress: Progress,
) -> Assessment:
    """The captured identity overrules the engine's word, except on its components."""
    settings = config.assess.engine
    if not folder.is_dir():
        raise NotFound("no such folder", where=str(folder), hint="Name the repository to assess.")
    if settings.command is None:
        raise NotFound(
            "no engine is configured",
            hint='In scopestore.toml, under [assess.engine], set command = "my-engine {target}".',
        )
    words = split_command(settings.command) + (settings.llm_arguments or []) * with_llm
    if folder != config.folder.resolve() and not any(_TARGET in word for word in words):
        raise InvalidInput(
            f"the engine runs in {config.folder}, and its command does not say what else to assess",
            hint=f"Put {_TARGET} in the command, where the repository's path goes.",
        )
    target = release.target_identity(folder, config.assess.slug, ignoring)
    engine = release.engine_identity(config, ignoring)

    progress("Running the engine")
    mode = "llm-assisted" if with_llm else "deterministic-only"
    printed = run_for_json(
        "the engine",
        [word.replace(_TARGET, str(folder)) for word in words],
        folder=config.folder,
        timeout=config.assess.timeout,
        variables={"SCOPESTORE_TARGET": str(folder), "SCOPESTORE_MODE": mode},
    )
    try:
        said = read(_relative(printed.value, f"{folder}{os.sep}"))
        if said.mode in MODES_WITH_A_MODEL and not with_llm:
            raise InvalidInput(f"its mode is {said.mode}", hint="Add --with-llm to allow a model.")
    except InvalidInput as error:
        raise printed.unusable(error) from None
    except RecursionError:
        raise printed.unusable(too_deep()) from None

    own = said.engine or Engine()
    components = (own.components or {}) | (engine.components or {})
    if not with_llm:
        components.pop("prompt", None)
    engine = attrs.evolve(
        engine,
        name=engine.name or own.name,
        version=engine.version or own.version,
        components=components,
    )
    reviewed = said.mode not in (None, "deterministic-only", "llm-assisted")
    if with_llm:
        said = attrs.evolve(said, mode="mixed" if reviewed else "llm-assisted")
    return attrs.evolve(
        said, target=target, engine=with_components(engine), mode=said.mode or "deterministic-only"
    )


def _relative(value: Any, root: str) -> Any:
    """Paths from the repository's root, which are the same in every clone."""
    if isinstance(value, dict):
        return {key: _relative(member, root) for key, member in value.items()}
    if isinstance(value, list):
        return [_relative(item, root) for item in value]
    return value.removeprefix(root) if isinstance(value, str) else value


def with_components(engine: Engine) -> Engine:
    """A component that names no version takes the engine's."""
    defaults = dict.fromkeys(COMPONENTS, engine.version) if engine.version else {}
    return attrs.evolve(engine, components=(defaults | (engine.components or {})) or None)


def hand_to_reviewer(
    config: Config, assessment: Assessment, read: ReadReview, progress: Progress
) -> Assessment:
    """With no reviewer configured, the request is recorded and the candidates stay pending."""
    pending = attrs.evolve(assessment, approved=None, review=Review(status="pending"))
    if config.assess.reviewer is None:
        return pending
    words = split_command(config.assess.reviewer)
    progress("Running the reviewer")
    printed = run_for_json(
        "the reviewer",
        words,
        folder=config.folder,
        timeout=config.assess.timeout,
        variables={},
        given=canonical_bytes(json_view(pending)),
    )
    try:
        reviewed = read(pending, printed.value)
    except InvalidInput as error:
        raise printed.unusable(error) from None
    review = reviewed.review or Review()
    # Only the program's name: its arguments may hold a key.
    review = attrs.evolve(review, status="done", reviewer=review.reviewer or Path(words[0]).name)
    used_a_model = assessment.mode in MODES_WITH_A_MODEL
    return attrs.evolve(reviewed, review=review, mode="mixed" if used_a_model else "agent-reviewed")
