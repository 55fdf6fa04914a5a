"""One session of `review`: how it compares, and the two sides that it was opened on."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from scopestore.config import load_config
from scopestore.errors import Conflict, InvalidInput, NotComparable
from scopestore.io import PathLike
from scopestore.io.progress import Progress, no_progress
from scopestore.records.base import kind_of
from scopestore.records.profiles import PROFILE_PREFIX, SEED_PREFIX
from scopestore.records.rankings import Ranking
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.store import Store, database_of
from scopestore.store.names import head_id, listed_names
from scopestore.store.redaction import redacted
from scopestore.workflows.compare.comparing import compare
from scopestore.workflows.compare.ranking import rank
from scopestore.workflows.compare.reviewing import ReviewedComparison
from scopestore.workflows.loading.loader import Loader
from scopestore.workflows.loading.windows import recent_ref

_FOR_TREES = ("profile", "tree", "allow_unbound")


class ReviewSession:
    """Compares pairs of records for the page, with the `settings` of `compare`.

    A setting for assessments applies to every pair of assessments, and any other to pairs of runs.
    """

    def __init__(
        self, store: Store, *sides: str, progress: Progress = no_progress, **settings: Any
    ) -> None:
        self.store, self._settings = store, settings
        self.opened: tuple[str, ...] = ()
        self._files: dict[str, str] = {}  # No store holds these until they are decided on.
        self._name = sides[0] if sides else None
        if sides:
            loader = Loader(store)
            # A name can move while the page is open, and an id cannot.
            old, new = (side if loader.is_path(side) else loader.look_up(side)[0] for side in sides)
            self._first_circumstances = self.circumstances()
            self._first = self._compare(old, new, settings | {"progress": progress})
            self.opened = _sides_of(self._first)
            self._files = {id: s for id, s in zip(self.opened, (old, new), strict=True) if id != s}

    @property
    def config(self) -> PathLike | None:
        return self._settings.get("config")

    def rank(self, ids: Sequence[str], by: str | None) -> Ranking:
        """Rank stored runs, with the settings that comparisons of them have."""
        settings = self._settings_for(ids[0], ids[1])
        shared = {
            key: settings[key] for key in ("deterministic", "options", "config") if key in settings
        }
        return rank(*ids, store=self.store, by=by, **shared)

    def resolve(self, ref: str) -> str:
        return ref if ref in self._files else self.store.resolve(ref)

    def review(self, old: str, new: str) -> ReviewedComparison:
        if (old, new) == self.opened and self.circumstances() == self._first_circumstances:
            return ReviewedComparison(self._first.comparison, self.store)
        sources = [id if id in self.store else self._files[id] for id in (old, new)]
        review = self._compare(sources[0], sources[1], self._settings_for(old, new))
        if _sides_of(review) != (old, new):
            hint = "Run `scopestore review` again."
            raise Conflict("a file has changed since the page was opened", hint=hint)
        return review

    def circumstances(self) -> tuple[object, ...]:
        """Return a cache key of all that can change how two ids compare.

        That is the redactions, the policy, and the profiles and seeds in the store and in files.
        """
        store, database = self.store, database_of(self.store)
        config = load_config(self.config)
        names = listed_names(database)
        profiles_and_seeds = [
            name for name in names if name.startswith((PROFILE_PREFIX, SEED_PREFIX))
        ]
        files = [config.folder / p for p in (config.assess.profile, *config.assess.seeds) if p]
        if config.file:
            files.append(config.file)
        if profile := self._settings.get("profile"):
            files.append(Path(profile))
        return (
            [(id, store.entry(id).state) for id in redacted(database)],
            [head_id(database, name) for name in profiles_and_seeds],
            [(file, file.stat().st_mtime_ns) for file in files if file.exists()],
        )

    def _settings_for(self, old: str, new: str) -> dict[str, Any]:
        kind = kind_of(self.store.entry(old).schema) if old in self.store else None
        if kind:
            of_trees = kind in ("assessment", "profile")
        else:
            of_trees = isinstance(self._first.comparison, AssessmentComparison)
        settings = {k: v for k, v in self._settings.items() if (k in _FOR_TREES) == of_trees}
        settings["config"] = self.config
        if kind == "profile":
            settings.pop("profile", None)
        if new in self.store and "options" in settings:  # These are about a file that is read.
            settings["options"] = attrs.evolve(settings["options"], identity={}, columns={})
        return settings

    def _by_name(self, old: str) -> str:
        """Return runs by a name that has lately pointed at them, to judge with its history."""
        if old in self.store and kind_of(self.store.entry(old).schema) in ("run", "repeat-set"):
            return recent_ref(self.store, old, self._name) or old
        return old

    def _compare(self, old: str, new: str, settings: dict[str, Any]) -> ReviewedComparison:
        """Compare without storing. Unbound assessments show their differences, with no verdict."""
        store, old = self.store, self._by_name(old)
        try:
            return ReviewedComparison(compare(old, new, store=store, save=False, **settings), store)
        except NotComparable as refusal:
            with suppress(InvalidInput):
                settings = settings | {"allow_unbound": True}
                return ReviewedComparison(
                    compare(old, new, store=store, save=False, **settings), store
                )
            raise refusal


def _sides_of(review: ReviewedComparison) -> tuple[str, ...]:
    return (*review.comparison.linked("baseline"), *review.comparison.linked("challenger"))
