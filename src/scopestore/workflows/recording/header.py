"""What a recording is of, and how its rows are to be read."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, Self

import attrs

from scopestore.canonical import canonical_bytes
from scopestore.errors import InvalidInput, located, quoted
from scopestore.importers.identity import with_identity
from scopestore.importers.options import Options
from scopestore.importers.secrets import is_secret
from scopestore.option_names import option
from scopestore.records.base import Links
from scopestore.records.runs import Code, Run


@attrs.frozen
class RecordingHeader:
    options: Options  # Their `identity` holds the configuration.
    links: Links
    code: Code | None = None  # The working tree when the recording began.
    ended: bool = False  # The loop came to its end, so the rows are all there.

    def to_bytes(self) -> bytes:
        fields = attrs.asdict(self)
        defaults = attrs.asdict(Options())
        # Without the defaults, a release that lacks a newer option can still read it.
        fields["options"] = {k: v for k, v in fields["options"].items() if v != defaults[k]}
        return json.dumps(fields, default=str).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        fields = json.loads(data)
        code = Code(**fields["code"]) if fields.get("code") else None
        return cls(**fields | {"options": Options(**fields["options"]), "code": code})

    def resuming(self, earlier: Self) -> Self:
        """Return this header with the code that it began on, as dirty if that has changed since."""
        code = earlier.code
        if code and self.code and (self.code.dirty or self.code.commit != code.commit):
            code = attrs.evolve(code, dirty=True)
        return attrs.evolve(self, code=code)

    def differences(self, other: Self) -> Iterator[str]:
        """Yield, in words, each part of the identity or the links that `other` changes."""
        before, now = self._described(), other._described()
        for path in sorted(before.keys() | now.keys()):
            if before.get(path) == now.get(path):
                continue
            if is_secret(path):
                yield f"{path} differs"
            else:
                yield f"{path} was {before.get(path, 'not set')}, and is {now.get(path, 'not set')}"

    def _described(self) -> dict[str, str]:
        links = {f"links.{relation}": sorted(ids) for relation, ids in self.links.items()}
        fields = {**self.options.identity, **links}
        return {path: canonical_bytes(value).decode() for path, value in fields.items()}


def with_config(options: Options, config: Mapping[str, Any]) -> Options:
    """Return the options with each setting as `config.KEY`, checked as an import would."""
    if not isinstance(config, Mapping):
        raise InvalidInput(
            f"{quoted(config)} is not a configuration",
            hint=f"Give the settings by name, as in {option('config', {'model': 'small-2'})}.",
        )
    settings = {
        key: value.tolist() if hasattr(value, "tolist") else value for key, value in config.items()
    }
    with located(option("config")):
        settings = json.loads(canonical_bytes(settings))
    with located(option("Options.identity")):
        canonical_bytes(options.identity)
    identity = {**options.identity, **{f"config.{key}": value for key, value in settings.items()}}
    with_identity(Run(cases=[]), identity)
    return attrs.evolve(options, identity=identity)


def overlaid(options: Options, changes: Options) -> Options:
    """Return the options with whatever `changes` sets. Those that go by name are merged."""
    defaults = Options()
    changed: dict[str, Any] = {}
    for name in attrs.fields_dict(Options):
        value = getattr(changes, name)
        if isinstance(value, Mapping):
            changed[name] = {**getattr(options, name), **value}
        elif value != getattr(defaults, name):
            changed[name] = value
    return attrs.evolve(options, **changed)
