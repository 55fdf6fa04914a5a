"""A verdict's reasons, in plain words."""

import math
from collections.abc import Iterator, Sequence

from scopestore.comparison.runs.cases import DeadRepeat
from scopestore.comparison.runs.differences import Contrast
from scopestore.comparison.runs.pairing import Pairing
from scopestore.comparison.runs.verdict import RunGrounds
from scopestore.measures import grid
from scopestore.measures.figures import about, counted, listed
from scopestore.records.comparison import CaseTest, Settings

_NAMED = 3  # More findings of one kind than this are only counted.
_THIN = 0.01  # Data is thin while its noise is over this share of the score's scale.


def reasons(grounds: RunGrounds, settings: Settings) -> list[str]:
    """Losses first, then doubts, then gains; and for a tie, what the data could have shown."""
    said = [
        *map(_dead_repeat, grounds.dead_repeats[:1]),
        *_changes(grounds.findings("worse"), "worse"),
        *(_case_loss(test) for test in [t for t in grounds.case_tests if t.real][:_NAMED]),
        *_new_faults(grounds.new_faults),
        *_doubts(grounds),
        *_changes(grounds.findings("better"), "better"),
    ]
    lead = grounds.suite[0] if grounds.suite and grounds.suite[0].measure.role == "score" else None
    if lead and not lead.real and not grounds.dead_repeats:
        said += [_no_change(lead), *_shifts(lead)]
    if lead and grounds.verdict == "tie":
        said += _more_data(lead, grounds.pairing)
    assumed = grounds.pairing.deterministic and settings.deterministic is None
    if grounds.blocking and assumed and grounds.pairing.challenger.runs[0].imported_from("junit"):
        said.append(
            "Tests are taken to be deterministic. If they call a model, add --no-deterministic."
        )
    return said


def _changes(findings: Sequence[Contrast], word: str) -> Iterator[str]:
    whole = [finding for finding in findings if not finding.slice]
    parts = sorted((f for f in findings if f.slice), key=lambda finding: finding.test.p)
    yield from (f"{_movement(finding)}." for finding in whole[:_NAMED])
    if len(whole) > _NAMED:
        yield f"{counted(len(whole) - _NAMED, 'more score')} got {word}."
    # Slices that only follow their suite need no sentence each.
    explained = [finding.measure for finding in whole]
    parts = [finding for finding in parts if finding.measure not in explained]
    yield from (f"{_movement(finding)}." for finding in parts[:_NAMED])
    if len(parts) > _NAMED:
        yield f"{counted(len(parts) - _NAMED, 'more slice')} got {word}."


def _movement(finding: Contrast) -> str:
    notation, test = finding.notation, finding.test
    name = "The failure rate" if finding.measure.role == "failure" else finding.measure.name
    place = f" on {finding.slice.name}={finding.slice.value}" if finding.slice else ""
    noise = f"; noise is {notation.noise(finding.noise)}" if finding.noise else ""
    return (
        f"{name}{place} {'rose' if test.challenger > test.baseline else 'fell'} from "
        f"{notation.value(test.baseline)} to {notation.value(test.challenger)} "
        f"({notation.change(finding.difference)}{notation.points}{noise})"
    )


def _no_change(finding: Contrast) -> str:
    notation, test, name = finding.notation, finding.test, finding.measure.name
    old, new = notation.value(test.baseline), notation.value(test.challenger)
    moved = f"{name} went from {old} to {new}" if old != new else f"{name} stayed at {old}"
    if not finding.noise:
        return f"{moved}."
    if finding.measure.pass_fail and finding.noise > 1:
        return f"{moved}, and no difference can count on so little data."
    return f"{moved}, within the noise of {notation.noise(finding.noise)}{notation.points}."


def _shifts(finding: Contrast) -> Iterator[str]:
    if finding.test.run_variance > finding.test.case_variance:
        old, new = (
            _run_means(finding, side)
            for side in (finding.measure.baseline, finding.measure.challenger)
        )
        yield f"Most of that noise is whole runs differing (old: {old}; new: {new})."


def _run_means(finding: Contrast, side: grid.Matrix) -> str:
    means = grid.means(side.T[grid.known(side.T)]).tolist()
    return ", ".join([*map(finding.notation.value, means[:5]), *["…"] * (len(means) > 5)])


def _case_loss(test: CaseTest) -> str:
    regressed = f"{counted(test.regressed, 'case')} regressed on {test.name}"
    if test.expected is None:
        return f"{regressed}."
    chance = f"about {test.expected:,.1f}" if test.expected >= 0.1 else "under 0.1"
    return f"{regressed} in every repeat, where chance explains {chance}."


def _new_faults(by_case: dict[str, list[str]]) -> Iterator[str]:
    for case, faults in list(by_case.items())[:_NAMED]:
        yield f"Case {case} now {listed(faults)}."
    if len(by_case) > _NAMED:
        yield f"There are new faults in {counted(len(by_case) - _NAMED, 'more case')}."


def _dead_repeat(dead: DeadRepeat) -> str:
    which = "A challenger repeat" if dead.measure.repeats[1] > 1 else "The challenger"
    return (
        f"{which} passes no case on {dead.measure.name}, where each baseline run passes at least "
        f"{dead.baseline_passes:,}."
    )


def _doubts(grounds: RunGrounds) -> Iterator[str]:
    if errors := grounds.cases.newly_failed:
        yield f"{counted(len(errors), 'case')} that ran before now ended in an error."
    if grounds.added_errors:
        yield f"{counted(len(grounds.added_errors), 'added case')} ended in an error."
    yield from (f"The evidence is incomplete: {gap}." for gap in grounds.gaps[:_NAMED])
    if grounds.dropped and not grounds.gaps:
        verbs = "dropped, skipped or edited" if grounds.cases.edited else "dropped or skipped"
        yield f"The challenger {verbs} {counted(len(grounds.dropped), 'case')}."
    for figure in grounds.untested_losses[:_NAMED]:
        yield (
            f"{figure.name} went from {figure.baseline:.4g} to {figure.challenger:.4g}. It is no "
            "mean over cases, so its noise is unknown."
        )
    for finding in grounds.findings("unknown")[:_NAMED]:
        yield f"{_movement(finding)}, and which way is better is unknown (see --better)."


def _more_data(finding: Contrast, pairing: Pairing) -> Iterator[str]:
    measure, test, notation = finding.measure, finding.test, finding.notation
    scale = (
        1.0 if measure.pass_fail else grid.largest_magnitude(measure.baseline, measure.challenger)
    )
    if finding.noise <= max(_THIN * scale, measure.least_effect):
        return
    if test.variance:
        # A difference far inside the noise is no use as a target: it is likely zero.
        target = max(abs(test.effect), math.sqrt(test.variance), measure.least_effect)
        more_cases, more_repeats = test.growth_to_show(target, finding.level)
    else:
        target = min(finding.noise, 1.0) / 2
        more_cases = more_repeats = finding.noise / target
    repeats = max(3, math.ceil(more_repeats * 2 / sum(1 / n for n in measure.repeats)))
    ways = [f"{about(max(more_cases * test.cases, test.cases + 1))} cases"] if more_cases else []
    runs = len(pairing.baseline.runs) + len(pairing.challenger.runs)
    if sum(measure.repeats) == runs or not ways:  # More copies would only be merged again.
        ways.append(f"{about(repeats)} repeats a side")
    size = notation.change(target).removeprefix("+") + notation.points
    yield f"To show a difference of {size} would take about {' or '.join(ways)}."
