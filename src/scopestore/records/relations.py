"""The relations that scopestore itself links under, and telling a typo from a user's own."""

from collections.abc import Collection

from scopestore.errors import NotFound, quoted, suggestion

BUILT_IN_RELATIONS = frozenset(
    [
        "assessment",
        "baseline",
        "blocked",
        "candidate",
        "case-set",
        "challenger",
        "comparison",
        "decision",
        "details",
        "gate",
        "history",
        "previous",
        "profile",
        "run",
        "seed",
        "subject",
        "supersedes",
        "target",
        "via",
    ]
)

_TYPO_SIMILARITY = 0.85  # "basline" is a slip for "baseline"; "precision" is none for "decision".


def is_a_slip(relation: str, known: Collection[str] = BUILT_IN_RELATIONS) -> bool:
    """Whether a word looks like a slip for a known relation. "runs" only extends one."""
    from difflib import get_close_matches

    others = [one for one in known if one not in relation]
    return bool(get_close_matches(relation[:200], others, n=1, cutoff=_TYPO_SIMILARITY))


def no_such_relation(relation: object, known: Collection[str]) -> NotFound:
    return NotFound(f"no relation named {quoted(relation)}", hint=suggestion(str(relation), known))
