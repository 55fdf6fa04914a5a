"""`flaky`: the cases of a baseline that come and go."""

from scopestore.comparison.history.flakiness import Flakiness, flakiness
from scopestore.comparison.history.promoted import PromotedRuns
from scopestore.errors import InvalidInput, NotFound, quoted, suggestion
from scopestore.io import PathLike
from scopestore.option_names import option
from scopestore.store import StoreLike, as_store, baselines, database_of
from scopestore.workflows.baselines.slides import settings_for
from scopestore.workflows.loading.windows import window_at


def flaky(
    name: str, *, store: StoreLike, score: str | None = None, config: PathLike | None = None
) -> Flakiness:
    """Return the cases that flip in a baseline's last runs, and those that have never passed.

    Args:
        name: The baseline.
        store: A store, or the path of its folder.
        score: The score to go by. By default, the first primary one.
        config: The configuration file, with the policy. By default, the nearest.

    Raises:
        NotFound: There is no such baseline, or it has no such score.
        InvalidInput: The baseline is not of runs, or has no primary score.
    """
    store = as_store(store)
    window = window_at(store, baselines.live_head(database_of(store), name))
    if not window.stops:
        raise InvalidInput(
            f"{quoted(name)} does not point at runs", hint="Name a baseline of runs."
        )
    runs = PromotedRuns(window, settings_for(store, window, config))
    known = [one for one in runs.rules if runs.metrics[one].known]
    if score is None and not runs.scores:
        hint = f"Name one with {option('score', 'NAME')}."
        raise InvalidInput(f"{quoted(name)} has no primary score", hint=hint)
    if score is not None and score not in known:
        raise NotFound(
            f"{quoted(name)} has no score {quoted(score)}", hint=suggestion(score, known)
        )
    return flakiness(runs, runs.metrics[score] if score else runs.scores[0])
