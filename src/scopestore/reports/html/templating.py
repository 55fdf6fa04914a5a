"""Load the templates and assets. Whatever a template prints is escaped."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from scopestore.canonical import short_id
from scopestore.measures.figures import counted
from scopestore.records.base import kind_of
from scopestore.reports.attachments import file_text
from scopestore.reports.text import clipped, local_time, printable, shortened, who, with_names


def environment(*more_packages: str) -> jinja2.Environment:
    packages = (*more_packages, "scopestore.reports.html")
    result = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package) for package in packages]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    result.filters |= {
        "short": short_id,
        "kind": kind_of,
        "counted": counted,
        "clipped": clipped,
        "shortened": shortened,
        "file_text": file_text,
        "with_code": _with_code,
        "with_names": with_names,
        "when": local_time,
        "who": who,
        "number": "{:,}".format,
    }
    return result


def standalone(template: str, variables: Mapping[str, Any], script: str = "") -> str:
    """Return a page that loads nothing, and runs only its own script. It needs a `headline`."""
    style = asset("page.css")
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)};"
        " img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = environment().get_template("file.html")
    own = {"style": Markup(style), "script": Markup(script), "policy": policy}
    return page.render(variables, body_template=template, live=False, **own)


@cache
def asset(name: str) -> str:
    return (files("scopestore.reports.html") / "static" / name).read_text("utf-8")


def _visible(value: Any) -> Any:
    """Spell out control characters, which could reorder or hide the text around them.

    What a form sends back must stay as it is, and so is escaped beforehand, with `|e`.
    """
    if not isinstance(value, str) or isinstance(value, Markup) or value.isprintable():
        return value
    lines = value.replace("\r\n", "\n").split("\n")
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in lines)


def _with_code(text: str) -> Markup:
    """Set what a message has between backticks as code."""
    parts = enumerate(_visible(text).split("`"))
    return Markup().join(Markup("<code>%s</code>") % part if n % 2 else part for n, part in parts)


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
