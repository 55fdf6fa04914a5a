"""Golden profiles: drafting one, storing a new version, and finding the one that applies."""

import attrs

from scopestore.comparison.assessments.drafts import draft_profile
from scopestore.config import Config
from scopestore.errors import InvalidInput, quoted
from scopestore.git import current_user
from scopestore.option_names import option
from scopestore.records.assessments import Assessment
from scopestore.records.history import BaselineMove, timestamp
from scopestore.records.loaded import Loaded
from scopestore.records.profiles import PROFILE_PREFIX, Profile
from scopestore.store import Store, StoreLike, as_optional_store, as_store, baselines, database_of
from scopestore.store.names import check_name
from scopestore.store.refs import Ref
from scopestore.workflows.baselines.promotion import promote
from scopestore.workflows.baselines.request import Promotion
from scopestore.workflows.loading.loader import Loadable, Loader


def init_profile(assessment: Loadable, *, store: StoreLike | None = None) -> Profile:
    """Draft a profile that expects what an assessment found, for a person to correct.

    Args:
        assessment: Given as a side of `compare` is.
        store: A store, or the path of its folder, in which to look up a ref.

    Raises:
        NotFound: There is no such file or ref.
        InvalidInput: It is not an assessment, or has nothing to expect.
    """
    profile = draft_profile(Loader(as_optional_store(store)).load(assessment, Assessment).content)
    profile.check()
    return profile


def set_profile(
    profile: Loadable, *, store: StoreLike, reason: str | None = None, decision: Ref | None = None
) -> str:
    """Store a profile as `profile/TARGET`, and return its id.

    The record links to the one that it replaces, and to the decision why.

    Args:
        profile: Given as a side of `compare` is.
        store: A store, or the path of its folder.
        reason: Why the stored profile changes. Replacing one takes this or a `decision`.
        decision: A stored record that says why, or its ref.

    Raises:
        NotFound: There is no such file or ref.
        InvalidInput: It is not a profile, names no target, or would replace one with no reason.
    """
    store = as_store(store)
    record = Loader(store).load(profile, Profile).content
    if not record.target:
        raise InvalidInput(
            "the profile names no target", hint="Add `target:` with the repository's slug."
        )
    name = PROFILE_PREFIX + record.target
    check_name(name)
    links = {"decision": [store.resolve(decision)]} if decision else {}
    promotion = Promotion(name, reason, may_restore=True)
    with store.transaction():
        deletion = _deletion(store, record.target)
        # Deleting a profile first must not spare its successor the reason.
        if stored := _held(store, deletion.target if deletion else name):
            if _same(stored.content, record):
                if deletion:
                    promote(store, promotion, stored.id, by_hand=True)
                return stored.id
            if not (reason or decision):
                raise InvalidInput(
                    f"this would change the stored profile {quoted(name)}",
                    hint=f"Say why with {option('reason', 'TEXT')}, or link a record with "
                    f"{option('decision', 'REF')}.",
                )
            links["supersedes"] = [stored.id]
        if reason and not decision:
            note = {
                "decision": f"change {name}",
                "reason": reason,
                "by": current_user(),
                "at": timestamp(),
            }
            links["decision"] = [store.put(note)]
        profile_id = store.put(attrs.evolve(record, links=links or None))
        promote(store, promotion, profile_id, by_hand=True)
    return profile_id


def active_profile(
    loader: Loader, config: Config, slug: str | None, given: Loadable | None
) -> tuple[Loaded[Profile] | None, list[str]]:
    """Return the profile that applies, and any warnings.

    It is the one given, else the configured file if that is for this target, else `profile/SLUG`.
    """
    stored, warnings = None, []
    if loader.store and slug:
        stored = _held(loader.store, PROFILE_PREFIX + slug)
        if deletion := _deletion(loader.store, slug):
            by = deletion.by or "someone"
            warnings.append(f"No profile applies: {deletion.name} was deleted by {by}.")
    if given is not None:
        chosen = loader.load(given, Profile)
    elif configured := configured_profile(loader, config):
        chosen = configured
        if not same_target(slug, chosen.content.target or config.assess.slug):
            warnings.append(f"The configured profile is not for {slug}, and was not used.")
            return stored, warnings
    else:
        return stored, warnings
    if not (stored and chosen.is_new):
        return chosen, []
    if _same(stored.content, chosen.content):
        return stored, []
    return chosen, [
        f"The profile differs from {stored.label}. Record why with `scopestore profile set`."
    ]


def configured_profile(loader: Loader, config: Config) -> Loaded[Profile] | None:
    if not (path := config.assess.profile):
        return None
    return attrs.evolve(loader.load(config.folder / path, Profile), label=path)


def same_target(first: str | None, second: str | None) -> bool:
    """Whether two slugs may be of one repository. One that is missing matches any."""
    return not (first and second) or first.casefold() == second.casefold()


def _held(store: Store, ref: str) -> Loaded[Profile] | None:
    if ref not in store or store.entry(ref).state == "redacted":
        return None
    return Loader(store).load_ref(ref, Profile)


def _deletion(store: Store, slug: str) -> BaselineMove | None:
    head = baselines.head(database_of(store), PROFILE_PREFIX + slug)
    return head if head and head.deleted else None


def _same(first: Profile, second: Profile) -> bool:
    return attrs.evolve(first, links=None) == attrs.evolve(second, links=None)
