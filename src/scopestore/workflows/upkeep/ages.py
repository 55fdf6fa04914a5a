"""An age as people write it, such as `90d`."""

import re
from datetime import UTC, datetime, timedelta

from scopestore.errors import WrongUsage, quoted

_DAYS_IN = {"h": 1 / 24, "hour": 1 / 24, "d": 1, "day": 1, "w": 7, "week": 7}
_DAYS_IN |= {"mo": 30, "month": 30, "y": 365, "year": 365, "": 1}
_AGE = re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?) *([a-z]*)")


def time_ago(age: timedelta | str) -> datetime:
    """Return the time at which something of this age was made. A bare number is days."""
    if not isinstance(age, timedelta):
        age = _parsed(str(age))
    if age < timedelta(0):
        raise WrongUsage("an age cannot be negative", hint="Give 0 for all ages.")
    now = datetime.now(UTC)
    return now - min(age, timedelta(seconds=now.timestamp()))


def _parsed(text: str) -> timedelta:
    if match := _AGE.fullmatch(text.strip().lower()):
        number, unit = match.groups()
        # Alone, `s` and `m` may mean seconds and minutes, so neither is a unit.
        if days := _DAYS_IN.get(unit.removesuffix("s") if len(unit) > 3 else unit):
            return timedelta(days=float(number) * days)
    raise WrongUsage(f"{quoted(text)} is not an age", hint="Write it like 36h, 90d, 8w, 6mo or 1y.")
