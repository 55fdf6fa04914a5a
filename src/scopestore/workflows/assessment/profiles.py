"""Golden profiles: drafting one, storing a new version, and finding the one that applies."""

import attrs

from scopestore.comparison.assessments.drafts import draft_profile
from scopestore.config import Config
from scopestore.errors import InvalidInput, quoted
from scopestore.git import current_user
from scopestore.importers.options import Options
from scopestore.records.assessments import Assessment
from scopestore.records.history import timestamp
from scopestore.records.profiles import PROFILE_PREFIX, Profile
from scopestore.store import Store
from scopestore.store.names import check_name
from scopestore.workflows.loading.assessments import Loaded, load
from scopestore.workflows.loading.loader import Loadable, Loader


def init_profile(assessment: Loadable, *, store: Store | None = None) -> Profile:
    """Draft a profile that expects what an assessment found, for a person to correct."""
    profile = draft_profile(load(Assessment, Loader(store, Options()), assessment).record)
    profile.check()
    return profile


def set_profile(
    profile: Loadable, *, store: Store, reason: str | None = None, decision: str | None = None
) -> str:
    """Store a profile as `profile/TARGET`, and return its id.

    To replace a stored one takes a `reason`, or the ref of a `decision`. The new record links to
    that and to the old one.
    """
    record = load(Profile, Loader(store, Options()), profile).record
    if not record.target:
        raise InvalidInput(
            "the profile names no target", hint="Add `target:` with the repository's slug."
        )
    name = PROFILE_PREFIX + record.target
    check_name(name)
    links = {"decision": [store.resolve(decision)]} if decision else {}
    with store.transaction():
        if stored := _stored(store, record.target):
            if _same(stored.record, record):
                return stored.id
            if not (reason or decision):
                raise InvalidInput(
                    f"this would change the stored profile {quoted(name)}",
                    hint="Say why with --reason TEXT, or link a record with --decision REF.",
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
        store.set_baseline(name, profile_id, reason=reason)
    return profile_id


def active_profile(
    loader: Loader, config: Config, slug: str | None, given: Loadable | None
) -> tuple[Loaded[Profile] | None, list[str]]:
    """The one given, else the configured file if it is for this target, else `profile/SLUG`."""
    stored = _stored(loader.store, slug) if loader.store and slug else None
    if given is not None:
        chosen = load(Profile, loader, given)
    elif configured := configured_profile(loader, config):
        chosen = configured
        if not same_target(slug, chosen.record.target or config.assess.slug):
            return stored, [f"The configured profile is not for {slug}, and was not used."]
    else:
        return stored, []
    if not (stored and chosen.unstored):
        return chosen, []
    if _same(stored.record, chosen.record):
        return stored, []
    return chosen, [
        f"The profile differs from {stored.label}. Record why with `scopestore profile set`."
    ]


def configured_profile(loader: Loader, config: Config) -> Loaded[Profile] | None:
    if not (path := config.assess.profile):
        return None
    return attrs.evolve(load(Profile, loader, config.folder / path), label=path)


def same_target(first: str | None, second: str | None) -> bool:
    """What names no target may be about any."""
    return not (first and second) or first.casefold() == second.casefold()


def _stored(store: Store, slug: str) -> Loaded[Profile] | None:
    name = f"{PROFILE_PREFIX}{slug}"
    if name not in store or store.entry(name).state == "redacted":
        return None
    return attrs.evolve(load(Profile, Loader(store, Options()), f"{name}~0"), label=name)


def _same(first: Profile, second: Profile) -> bool:
    return attrs.evolve(first, links=None) == attrs.evolve(second, links=None)
