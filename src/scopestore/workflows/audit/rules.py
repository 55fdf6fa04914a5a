"""The settings of an audit: its arguments, over those of the configuration file."""

from collections.abc import Collection
from typing import cast, get_args

import attrs

from scopestore.config import AuditConfig, AuditRule, load_config
from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.io import PathLike
from scopestore.store.refs import Ref, ref_text
from scopestore.store.store import Names, each_once


def audit_settings(
    config: PathLike | None,
    rules: Names | None,
    skip: Names | None,
    accept: Ref | Collection[Ref] | None,
    max_evaluations: int | None,
) -> AuditConfig:
    settings = load_config(config).audit
    if rules is not None:  # A rule that is asked for by name must not be skipped in silence.
        settings = attrs.evolve(settings, rules=_known(rules), skip=[])
        if not settings.rules:
            raise InvalidInput(
                "no rule is named", where="rules", hint="Name one, or leave this out."
            )
    if skip is not None:
        settings = attrs.evolve(settings, skip=_known(skip))
    if accept is not None:
        settings = attrs.evolve(settings, accept=each_once(accept, ref_text))
    if max_evaluations is not None:
        if not isinstance(max_evaluations, int) or max_evaluations < 1:
            raise InvalidInput("expected a whole number, 1 or more", where="max_evaluations")
        settings = attrs.evolve(settings, max_evaluations=max_evaluations)
    return settings


def _known(names: Names) -> list[AuditRule]:
    rules = each_once(names)
    for rule in rules:
        if rule not in get_args(AuditRule):
            hint = suggestion(rule, get_args(AuditRule))
            raise InvalidInput(f"no audit rule named {quoted(rule)}", hint=hint)
    return cast(list[AuditRule], rules)
