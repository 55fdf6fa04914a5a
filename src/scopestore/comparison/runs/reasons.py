"""A verdict's reasons, in plain words."""

import math
from collections.abc import Iterator, Sequence

from scopestore.comparison.runs import preferences
from scopestore.comparison.runs.cases import DeadRepeat
from scopestore.comparison.runs.differences import CASE_SHARE, FALSE_ALARMS, Contrast
from scopestore.comparison.runs.pairing import Pairing
from scopestore.comparison.runs.predictions import is_recall
from scopestore.comparison.runs.verdict import RunGrounds
from scopestore.measures import grid
from scopestore.measures.figures import about, counted, listed
from scopestore.measures.metrics.values import MetricValues
from scopestore.records.comparison import CaseTest, Settings
from scopestore.records.waivers import Waived

_NAMED = 3  # More contrasts of one kind than this are only counted.
_SURPRISING = FALSE_ALARMS * CASE_SHARE
_THIN = 0.01  # Data is thin while its noise is over this share of the score's scale.


def reasons(grounds: RunGrounds, settings: Settings, determinism_note: str | None) -> list[str]:
    """Return the sentences that explain a verdict.

    Losses come first, then doubts, then gains; and for a tie, what the data could have shown.
    """
    said = [
        *map(_dead_repeat, grounds.dead_repeats[:1]),
        *_changes(grounds.contrasts("worse"), "worse"),
        *map(_case_loss, grounds.real_case_losses[:_NAMED]),
        *_over_the_limit(grounds),
        *_new_faults(grounds.new_faults),
        *_cannot_tell(grounds),
        *_doubts(grounds),
        *_changes(grounds.gains, "better"),
    ]
    if preferences.are_preferences(grounds.pairing):
        said[:0] = preferences.tally(grounds.pairing, grounds.suite)
    lead = grounds.suite[0] if grounds.suite and grounds.suite[0].metric.role == "score" else None
    if lead and not lead.real and not grounds.dead_repeats and lead not in grounds.open_losses:
        said += [_no_change(lead), *_shifts(lead)]
    if lead and grounds.verdict == "tie" and not lead.metric.track:
        said += _more_data(lead, grounds.pairing)
    assumed = grounds.pairing.deterministic and settings.deterministic is None
    if grounds.blocking and assumed and determinism_note:
        said.append(determinism_note)
    return said


def _changes(contrasts: Sequence[Contrast], word: str) -> Iterator[str]:
    whole = [contrast for contrast in contrasts if not contrast.slice]
    parts = sorted((f for f in contrasts if f.slice), key=lambda contrast: contrast.test.p)
    yield from (f"{_movement(contrast)}." for contrast in whole[:_NAMED])
    if len(whole) > _NAMED:
        yield f"{counted(len(whole) - _NAMED, 'more score')} got {word}."
    # Slices that only follow their suite need no sentence each.
    explained = [contrast.metric for contrast in whole]
    parts = [contrast for contrast in parts if contrast.metric not in explained]
    yield from (f"{_movement(contrast)}." for contrast in parts[:_NAMED])
    if len(parts) > _NAMED:
        yield f"{counted(len(parts) - _NAMED, 'more slice')} got {word}."


def _movement(contrast: Contrast, *, with_noise: bool = True) -> str:
    notation, test = contrast.notation, contrast.test
    name = "The failure rate" if contrast.metric.role == "failure" else contrast.metric.name
    if is_recall(contrast):
        name = "Recall"
    place = f" on {contrast.slice.name}={contrast.slice.value}" if contrast.slice else ""
    noise = f"; noise is {notation.noise(contrast.noise)}" if contrast.noise and with_noise else ""
    return (
        f"{name}{place} {'rose' if test.challenger > test.baseline else 'fell'} from "
        f"{notation.value(test.baseline)} to {notation.value(test.challenger)} "
        f"({notation.change(contrast.difference)}{notation.points}{noise})"
    )


def _no_change(contrast: Contrast) -> str:
    notation, test, name = contrast.notation, contrast.test, contrast.metric.name
    old, new = notation.value(test.baseline), notation.value(test.challenger)
    moved = f"{name} went from {old} to {new}" if old != new else f"{name} stayed at {old}"
    if not contrast.noise:
        return f"{moved}."
    if contrast.metric.pass_fail and contrast.noise > 1:
        return f"{moved}, and no difference can count on so little data."
    return f"{moved}, within the noise of {notation.noise(contrast.noise)}{notation.points}."


def _shifts(contrast: Contrast) -> Iterator[str]:
    test, track = contrast.test, contrast.metric.track
    if test.run_variance <= test.case_variance:
        return
    if track and test.shift == track.shift:
        yield "Most of that noise is whole runs differing, as they have in the baseline's history."
    else:
        old, new = (_run_figures(contrast, side) for side in contrast.metric.sides)
        yield f"Most of that noise is whole runs differing (old: {old}; new: {new})."


def _run_figures(contrast: Contrast, side: MetricValues) -> str:
    figures = side.run_figures()
    shown = [contrast.notation.value(figure) for figure in figures[:5]]
    if len(figures) > 5:
        shown.append("…")
    return ", ".join(shown)


def _case_loss(test: CaseTest) -> str:
    noun = "cluster" if test.of_clusters else "case"
    regressed = f"{counted(test.regressed, noun)} regressed on {test.name}"
    if test.expected is None:
        return f"{regressed}."
    chance = f"about {test.expected:,.1f}" if test.expected >= 0.1 else "under 0.1"
    if test.earlier_runs:
        place = f" in {test.slice}" if test.slice else ""
        steady = counted(test.regressed, f"steady {noun}")
        return f"{steady}{place} regressed on {test.name}, where chance explains {chance}."
    if test.p is not None and test.p > _SURPRISING:
        return f"{regressed} in every repeat, while no case varies between repeats."
    return f"{regressed} in every repeat, where chance explains {chance}."


def _new_faults(by_case: dict[str, list[str]]) -> Iterator[str]:
    for case, faults in list(by_case.items())[:_NAMED]:
        yield f"Case {case} now {listed(faults)}."
    if len(by_case) > _NAMED:
        yield f"There are new faults in {counted(len(by_case) - _NAMED, 'more case')}."


def _dead_repeat(dead: DeadRepeat) -> str:
    which = "A challenger repeat" if dead.metric.repeats[1] > 1 else "The challenger"
    return (
        f"{which} passes no case on {dead.metric.name}, where each baseline run passes at least "
        f"{dead.baseline_passes:,}."
    )


def _over_the_limit(grounds: RunGrounds) -> Iterator[str]:
    if grounds.too_many_regressed:
        regressed = counted(len(grounds.cases.regressed), "case")
        yield f"{regressed} regressed, and max_regressed is {grounds.max_regressed}."


def _cannot_tell(grounds: RunGrounds) -> Iterator[str]:
    """Yield why the evidence is incomplete, and what to do about it."""
    gaps = grounds.gaps[:_NAMED]
    for gap in gaps:
        yield f"The evidence is incomplete: {gap.in_words('challenger', '--subset')}."
    yield from dict.fromkeys(gap.advice for gap in gaps)
    if grounds.edited_passes and not gaps:
        yield (
            f"Passed before, and since edited: {listed(grounds.edited_passes)}. An edited case is "
            "not compared, so waive it if the edit is meant."
        )
    if grounds.has_no_direction:
        yield (
            "No score is known to be better one way or the other, so none could show a loss. Add "
            "--better NAME=higher or =lower."
        )
    for score in grounds.rescaled[:_NAMED]:
        yield (
            f"{score.name} seems to be on another scale: it reached {score.baseline:.4g}, and now "
            f"reaches {score.challenger:.4g}. Put both sides on one scale, or replace the baseline."
        )
    if grounds.undefined:
        yield (
            f"The challenger's results leave {listed(grounds.undefined)} undefined, as when a sum "
            "that divides is zero. Look at its cases."
        )
    for contrast in grounds.open_losses[:_NAMED]:
        movement = _movement(contrast, with_noise=False)
        yield f"{movement}: a large loss, on too little data to confirm."
    if grounds.open_losses and preferences.are_preferences(grounds.pairing):
        yield "Judge more cases."
    elif grounds.open_losses:
        yield "Add cases or repeats; or --deterministic, if the runs have no noise."
    for figure in grounds.untested_losses[:_NAMED]:
        yield (
            f"{figure.name} went from {figure.baseline:.4g} to {figure.challenger:.4g}. It is no "
            "mean over cases, so its noise is unknown."
        )
    if grounds.untested_losses:
        yield "Waive that figure, with the largest loss that you accept."


def waived_reasons(waived: Sequence[Waived]) -> Iterator[str]:
    if any(one.had_effect for one in waived):
        yield "A loss is waived: the verdict and these reasons leave it out."
    elif waived:
        yield "The verdict and these reasons leave out the cases that are waived."


def _doubts(grounds: RunGrounds) -> Iterator[str]:
    if errors := grounds.cases.newly_failed:
        yield f"{counted(len(errors), 'case')} that ran before now ended in an error."
    if grounds.added_errors:
        yield f"{counted(len(grounds.added_errors), 'added case')} ended in an error."
    if misses := grounds.added_misses:
        yield f"{counted(len(misses), 'added case')} did not pass: {listed(misses)}."
    if grounds.dropped and not grounds.gaps:
        verbs = "dropped, skipped or edited" if grounds.cases.edited else "dropped or skipped"
        yield f"The challenger {verbs} {counted(len(grounds.dropped), 'case')}."
    for contrast in grounds.contrasts("unknown")[:_NAMED]:
        yield f"{_movement(contrast)}, and which way is better is unknown (see --better)."


def _more_data(contrast: Contrast, pairing: Pairing) -> Iterator[str]:
    """Yield advice on how many cases or repeats would show a difference, if the data is thin."""
    metric, test, notation = contrast.metric, contrast.test, contrast.notation
    scale = 1.0 if metric.pass_fail else grid.largest_magnitude(metric.baseline, metric.challenger)
    if contrast.noise <= max(_THIN * scale, metric.least_effect):
        return
    if test.variance:
        # A difference far inside the noise is no use as a target: it is likely zero.
        target = max(abs(test.effect), math.sqrt(test.variance), metric.least_effect)
        more_cases, more_repeats = test.growth_to_show(target, contrast.level)
    else:
        target = min(contrast.noise, 1.0) / 2
        more_cases = more_repeats = contrast.noise / target
    repeats = max(3, math.ceil(more_repeats * 2 / sum(1 / n for n in metric.repeats)))
    ways = []
    if more_cases:
        ways.append(f"{about(max(more_cases * test.cases, test.cases + 1))} cases")
    runs = len(pairing.baseline.runs) + len(pairing.challenger.runs)
    # More copies would only be merged again, and so would more judgements of a case.
    repeats_help = sum(metric.repeats) == runs and not preferences.are_preferences(pairing)
    if repeats_help or not ways:
        ways.append(f"{about(repeats)} repeats a side")
    size = notation.change(target).removeprefix("+") + notation.points
    yield f"To show a difference of {size} would take about {' or '.join(ways)}."
