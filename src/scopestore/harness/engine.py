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
from scopestore.option_names import option
from scopestore.records.assessments import (
    COMPONENTS,
    MODES_WITH_A_MODEL,
    Assessment,
    Engine,
    Mode,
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
    """Run the configured engine on a folder, and return its assessment.

    The engine's and the target's identity are captured before it runs, and overrule what it
    prints about them, except for its components.
    """
    settings = config.assess.engine
    if not folder.is_dir():
        raise NotFound("no such folder", where=str(folder), hint="Name the repository to assess.")
    if settings.command is None:
        raise NotFound(
            "no engine is configured",
            hint='In scopestore.toml, under [assess.engine], set command = "my-engine {target}".',
        )
    words = split_command(settings.command)
    if with_llm:
        words += settings.llm_arguments or []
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
        assessment = read(_relative(printed.value, f"{folder}{os.sep}"))
        if assessment.mode in MODES_WITH_A_MODEL and not with_llm:
            hint = f"Add {option('with_llm', True)} to allow a model."
            raise InvalidInput(f"its mode is {assessment.mode}", hint=hint)
    except InvalidInput as error:
        raise printed.unusable(error) from None
    except RecursionError:
        raise printed.unusable(too_deep()) from None

    return attrs.evolve(
        assessment,
        target=target,
        engine=_merged_identity(engine, assessment.engine or Engine(), with_llm),
        mode=_mode(assessment.mode, with_llm),
    )


def _merged_identity(captured: Engine, stated: Engine, with_llm: bool) -> Engine:
    """Fill the gaps in the captured identity from what the engine printed about itself."""
    components = (stated.components or {}) | (captured.components or {})
    if not with_llm:
        components.pop("prompt", None)
    merged = attrs.evolve(
        captured,
        name=captured.name or stated.name,
        version=captured.version or stated.version,
        components=components,
    )
    return with_components(merged)


def _mode(stated: Mode | None, with_llm: bool) -> Mode:
    if not with_llm:
        return stated or "deterministic-only"
    was_reviewed = stated not in (None, "deterministic-only", "llm-assisted")
    return "mixed" if was_reviewed else "llm-assisted"


def _relative(value: Any, root: str) -> Any:
    """Strip `root` from every path in a JSON value, so that paths are the same in every clone."""
    if isinstance(value, dict):
        return {key: _relative(member, root) for key, member in value.items()}
    if isinstance(value, list):
        return [_relative(item, root) for item in value]
    return value.removeprefix(root) if isinstance(value, str) else value


def with_components(engine: Engine) -> Engine:
    """Return the engine with its own version filled in for each component that names none."""
    defaults = dict.fromkeys(COMPONENTS, engine.version) if engine.version else {}
    return attrs.evolve(engine, components=(defaults | (engine.components or {})) or None)


def hand_to_reviewer(
    config: Config, assessment: Assessment, read: ReadReview, progress: Progress
) -> Assessment:
    """Run the configured reviewer on an assessment, and return the reviewed assessment.

    With no reviewer configured, the request is recorded and the candidates stay pending.
    """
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
