"""Checks that runs can be repeats of one another: distinct runs of one configuration."""

from collections.abc import Sequence

from scopestore.errors import InvalidInput, NotComparable, quoted
from scopestore.importers.imported import ImportedRun
from scopestore.option_names import option
from scopestore.records.run_sets import refuse_mixed


def refuse_doubles(parts: Sequence[ImportedRun]) -> None:
    """Raise if one run is given twice, since a copy or a conversion is not another repeat."""
    seen: dict[object, ImportedRun] = {}
    for part in parts:
        name = part.run.host and part.run.host.run
        # Two tables with equal results are still two runs, but two equal records are one.
        key = (name, part.run.repeat) if name else part.record_id
        if key and (other := seen.setdefault(key, part)) is not part:
            which = f"run {quoted(name)}" if name else "one run"
            raise InvalidInput(
                f"{which} is given twice: in {other.file} and in {part.file}",
                hint="Give each run once. Runs that are alike need their own host.run or repeat.",
            )


def refuse_unlike(parts: Sequence[ImportedRun], *, same_cases: bool) -> None:
    """Raise if the runs differ in configuration or, with `same_cases`, their files in cases."""
    refuse_mixed([part.run for part in parts], [_place(part) for part in parts])
    # In one file, a missing row is a result that is unknown.
    if not same_cases or len({part.file for part in parts}) < 2:
        return
    listed: dict[str, set[str]] = {}
    for part in parts:
        listed.setdefault(part.file, set()).update(part.run.cases.column("id"))
    owners = {case: file for file, cases in listed.items() for case in cases}
    for part in parts:
        if len(listed[part.file]) < len(owners) and not part.run.partial:
            case = min(owners.keys() - listed[part.file])
            raise NotComparable(
                f"the repeats do not have the same cases: {quoted(case)} is in {owners[case]} "
                f"and not in {part.file}",
                hint="List a case that has no result with no score, or add "
                f"{option('Options.identity', {'partial': True})}.",
            )


def _place(part: ImportedRun) -> str:
    if part.run.repeat is None:
        return part.file
    repeat = f"repeat {part.run.repeat}"
    return f"{part.file} ({repeat})" if part.file else repeat
