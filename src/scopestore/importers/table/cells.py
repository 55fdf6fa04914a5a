"""One cell as a figure: a number in any common spelling, a word for pass or fail, or unknown."""

import re
from typing import NamedTuple

UNKNOWN = frozenset({"", "nan", "null", "none", "na", "n/a", "#n/a", "<na>", "-", "\u2013", "—"})
TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
# As spreadsheets write them in German, French, Spanish and Italian.
TRUTHS |= dict.fromkeys(("wahr", "vrai", "verdadero", "vero"), 1.0)
TRUTHS |= dict.fromkeys(("falsch", "faux", "falso"), 0.0)
VERDICTS = {
    **dict.fromkeys(("pass", "passed", "correct", "success", "resolved", "✓", "✅"), 1.0),
    **dict.fromkeys(("fail", "failed", "incorrect", "wrong", "failure", "unresolved"), 0.0),
    **dict.fromkeys(("✗", "❌"), 0.0),
}
WORDS = TRUTHS | VERDICTS
# Too short to show that a column is a score, but clear in one that is.
SCORE_WORDS = WORDS | {"y": 1.0, "n": 0.0, "t": 1.0, "f": 0.0, "c": 1.0, "i": 0.0, "ok": 1.0}
SKIPPED = frozenset({"skip", "skipped", "inconclusive"})
ERRORED = frozenset({"error", "errored", "exception", "timeout", "timed out", "crash", "crashed"})
NO_ERROR = UNKNOWN | {"0", "0.0", "ok", "[]", "{}", "no error"}
NO_ERROR |= {word for word, value in TRUTHS.items() if not value}

CURRENCIES = {"$": "USD", "€": "EUR", "£": "GBP"}

_NUMBER = re.compile(
    r"(?P<sign>[-+\u2212]?)(?P<currency>[$€£]?)\s*"
    r"(?P<digits>[.,]?[0-9][0-9.,]*(?:[\s'\u2019][0-9]{3}[0-9.,]*)*)"
    r"(?:e(?P<exponent>[-+]?[0-9]{1,3}))?\s*(?P<unit>%|ms|s|[$€£])?",
    re.IGNORECASE,
)
_WITH_POINT = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+|[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")
_EITHER_WAY = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_SPACING = re.compile(r"[\s'\u2019]")
_SWAP_MARKS = str.maketrans(".,", ",.")


class Number(NamedTuple):
    """A number kept as text, so that a change of unit moves its point and rounds nothing."""

    digits: str
    exponent: int
    unit: str | None

    def times_ten_to(self, power: int) -> float:
        return float(f"{self.digits}e{self.exponent + power}")


def number(cell: str, decimal: str) -> Number | None:
    """Read a cell with the given decimal mark; the other mark may group thousands."""
    if not (match := _NUMBER.fullmatch(cell)):
        return None
    digits = _SPACING.sub("", match["digits"])
    if decimal == ",":
        digits = digits.translate(_SWAP_MARKS)
    if not _WITH_POINT.fullmatch(digits):
        return None
    sign = "-" if match["sign"] in ("-", "\u2212") else ""
    unit = match["currency"] or (match["unit"] or "").lower() or None
    return Number(sign + digits.replace(",", ""), int(match["exponent"] or 0), unit)


def is_ambiguous(cell: str) -> bool:
    """Whether it reads differently with each decimal mark, as 1,234 does."""
    match = _NUMBER.fullmatch(cell)
    return bool(match and not match["exponent"] and _EITHER_WAY.fullmatch(match["digits"]))


def decimal_mark(cell: str) -> str | None:
    """Return the decimal mark that this cell shows its file to use, if it shows one."""
    if ("." not in cell and "," not in cell) or is_ambiguous(cell):
        return None
    return next((mark for mark in ".," if number(cell, mark)), None)


def is_unknown(cell: str) -> bool:
    return cell.casefold() in UNKNOWN


def is_explained_failure(cell: str) -> bool:
    """Whether it is a verdict with its reason, as in `failed: index out of range`."""
    return cell[:7].casefold().startswith(("failed:", "fail:"))


def is_number(cell: str) -> bool:
    if cell.isascii() and cell.replace(".", "", 1).isdigit():  # Most are this plain.
        return True
    return bool(number(cell, ".") or number(cell, ","))


def is_figure(cell: str) -> bool:
    return is_number(cell) or cell.casefold() in TRUTHS


def rough_value(cell: str) -> float | None:
    """Return a cell's value, without looking at the rest of its column."""
    cell = cell.strip()
    found = number(cell, decimal_mark(cell) or ".")
    if found is None:
        return WORDS.get(cell.casefold())
    return found.times_ten_to(-2 if found.unit == "%" else 0)
