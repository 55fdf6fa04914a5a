"""Takes what a team has waived out of a verdict, and says what that was."""

import fnmatch
import re
from collections.abc import Collection, Iterator, Set

import attrs
import numpy as np

from scopestore.comparison.runs.cases import regressed_on
from scopestore.comparison.runs.pairing import PairedMetric
from scopestore.comparison.runs.verdict import RunGrounds, key_of
from scopestore.comparison.runs.weighing import AlignedRuns
from scopestore.errors import NotComparable, quoted
from scopestore.measures import grid
from scopestore.measures.figures import listed, rounded
from scopestore.measures.grid import Mask
from scopestore.records.waivers import Waived, Waiver


class Waiving:
    """Applies the waivers of cases, then `max_regressed`, then the waivers of losses.

    `grounds` are then those of the verdict, and `whole` those that there would be with no waiver.
    """

    def __init__(self, runs: AlignedRuns) -> None:
        self._runs = runs
        self.whole = self.grounds = runs.weigh()
        self.waived: list[Waived] = []
        self.warnings: list[str] = []
        waivers = runs.settings.waivers or []
        self._waive_cases([waiver for waiver in waivers if waiver.patterns])
        self._allow_regressed()
        self._waive_losses([waiver for waiver in waivers if not waiver.patterns])
        if self.waived:
            self.grounds = attrs.evolve(self.grounds, true_gains=set(map(key_of, self.whole.gains)))

    def _waive_cases(self, waivers: list[Waiver]) -> None:
        if not waivers:
            return
        every_id = {*self.whole.pairing.row_of, *self._runs.edited}
        covered: set[str] = set()
        for waiver in waivers:
            matches = {pattern: matching_cases(pattern, every_id) for pattern in waiver.patterns}
            unused = [quoted(pattern) for pattern, ids in matches.items() if not ids]
            if unused and not self._runs.settings.subset:
                self.warnings.append(f"The waiver of {listed(unused)} matches no case.")
            if ids := set[str]().union(*matches.values()):
                self.waived.append(self._of_cases(waiver, ids))
                covered |= ids
        if not covered:
            return
        if not self._leaves_cases(covered):
            raise NotComparable(
                "the waivers cover every case that both sides have",
                hint="Narrow them. To accept a loss on the whole suite, waive its score.",
            )
        self._leave_out(covered)

    def _allow_regressed(self) -> None:
        """Without noise any regressed case moves the mean, so those that are allowed must go."""
        most, regressed = self._runs.settings.max_regressed, set(self.grounds.cases.regressed)
        if most is None or not self.grounds.pairing.deterministic:
            return
        if 0 < len(regressed) <= most and self._leaves_cases(regressed):
            waiver = Waiver(cases=sorted(regressed), reason=f"max_regressed is {most}")
            self.waived.append(self._of_cases(waiver, regressed))
            self._leave_out(regressed)

    def _leaves_cases(self, case_ids: Set[str]) -> bool:
        pairing = self.grounds.pairing
        return any(case not in case_ids for case in pairing.ids(pairing.paired))

    def _leave_out(self, case_ids: Set[str]) -> None:
        self._runs = self._runs.without(case_ids)
        self.grounds = self._runs.weigh()

    def _of_cases(self, waiver: Waiver, ids: Set[str]) -> Waived:
        def among(*lists: list[str]) -> list[str] | None:
            return sorted(case for cases in lists for case in cases if case in ids) or None

        cases = self.whole.cases
        return Waived(
            waiver=waiver,
            cases=len(ids),
            regressed=among(cases.regressed),
            errored=among(cases.failed),
            missing=among(cases.removed, cases.unscored, cases.edited),
        )

    def _waive_losses(self, waivers: list[Waiver]) -> None:
        untested: dict[str, Mask] = {}
        figures: set[str] = set()
        pairing = self.grounds.pairing
        rates = [score.name for score in pairing.scores if score.pass_fail]
        for waiver in waivers:
            rows = self._rows_of(waiver)
            if rows is None:
                self.warnings.append(f"The waiver of {waiver.subject} matches nothing.")
                continue
            accepted = {}
            for name, loss in self._losses(waiver, rows):
                if name in rates and (waiver.max_loss or 0) > 1:
                    self.warnings.append(
                        f"The waiver of {waiver.subject} does not hold: {name} is a rate, so write "
                        f"{waiver.max_loss:g} points as {(waiver.max_loss or 0) / 100:g}."
                    )
                elif rounded(loss) <= (waiver.max_loss or 0):
                    accepted[name] = rounded(loss)
                    untested[name] = untested.get(name, False) | rows
                else:
                    self.warnings.append(
                        f"The waiver of {waiver.subject} does not hold: {name} lost {loss:.4g}, "
                        f"and it accepts {waiver.max_loss:g}."
                    )
            if accepted:
                self.waived.append(self._of_losses(waiver, rows, accepted))
                figures.update(accepted)
        if untested:
            grounds = self._runs.weigh(untested)
            left = [figure for figure in grounds.untested_losses if figure.name not in figures]
            self.grounds = attrs.evolve(grounds, untested_losses=left)

    def _of_losses(self, waiver: Waiver, rows: Mask, losses: dict[str, float]) -> Waived:
        pairing = self.grounds.pairing
        fell = np.zeros(len(rows), dtype=bool)
        for score in pairing.primary:
            if score.name in losses:
                fell |= regressed_on(score)
        regressed = pairing.ids(fell & rows) or None
        return Waived(waiver=waiver, cases=int(rows.sum()), regressed=regressed, losses=losses)

    def _rows_of(self, waiver: Waiver) -> Mask | None:
        """Return the cases that a waiver of a loss is about; None if it names what is not there."""
        pairing = self.grounds.pairing
        names = [*self._runs.rules, *(figure.name for figure in self._runs.reported)]
        if waiver.score is not None and waiver.score not in names:
            return None
        if waiver.slice is None:
            return pairing.paired
        for part in self._runs.slicing.slices:
            if part.has_label(waiver.slice):
                rows = np.zeros(len(pairing.row_of), dtype=bool)
                rows[part.rows] = True
                return rows
        return None

    def _losses(self, waiver: Waiver, rows: Mask) -> Iterator[tuple[str, float]]:
        """Yield each score or figure under a waiver that stands in the way, with its loss."""
        for score in self.grounds.pairing.scores:
            if waiver.score in (None, score.name) and _is_in_the_way(self.grounds, score):
                loss = _loss(self.grounds, score, rows)
                if loss > 0:
                    yield score.name, loss
        for figure in self.grounds.untested_losses:
            if waiver.slice is None and waiver.score == figure.name:
                yield figure.name, abs(figure.challenger - figure.baseline)


def matching_cases(pattern: str, ids: Collection[str]) -> set[str]:
    """Return the ids that fit a pattern. Only `*` is special, since ids often have brackets."""
    if "*" not in pattern:
        return {pattern} if pattern in ids else set()
    fits = re.compile(fnmatch.translate(re.sub(r"[\[?]", r"[\g<0>]", pattern))).match
    return set(filter(fits, ids))


def _is_in_the_way(grounds: RunGrounds, score: PairedMetric) -> bool:
    contrasts = (
        *grounds.contrasts("worse"),
        *grounds.unconfirmed_losses,
        *grounds.collapsed_classes,
    )
    names = [
        *(one.metric.name for one in grounds.dead_repeats),
        *(one.metric.name for one in contrasts),
        *(one.name for one in grounds.real_case_losses),
        *(one.name for one in grounds.rescaled),
    ]
    return score.name in names or (score.primary and grounds.too_many_regressed)


def _loss(grounds: RunGrounds, score: PairedMetric, rows: Mask) -> float:
    """Return the loss on some cases, as a change in their figure.

    Gains must not shrink it, or a small waiver would cover any loss that they hide. So it is at
    least what the regressed cases, or a slice that is worse, take from that figure.
    """
    old, new = map(grid.means, score.merits)
    rows = rows & ~np.isnan(new - old)
    weights = score.design.case_weights(len(rows))
    if not weights[rows].any():
        return 0.0

    def taken_by(cases: Mask) -> float:
        """Return how much of the loss on all of `rows` comes from these."""
        if not score.is_pooled:
            return float((weights * (old - new))[rows & cases].sum() / weights[rows].sum())
        before, after = (side.on(rows & cases).over_known for side in score.sides)
        if before is None or after is None:
            return 0.0
        loss = after - before if score.better == "lower" else before - after
        return loss * float(weights[rows & cases].sum() / weights[rows].sum())

    loss = taken_by(rows)
    if any(one.name == score.name for one in grounds.rescaled):
        loss = abs(loss)
    if grounds.too_many_regressed or any(t.name == score.name for t in grounds.real_case_losses):
        loss = max(loss, taken_by(regressed_on(score)))
    for contrast in (*grounds.contrasts("worse"), *grounds.collapsed_classes):
        if contrast.slice and contrast.metric.name == score.name:
            loss = max(loss, taken_by(np.isin(np.arange(len(rows)), contrast.slice.rows)))
    return loss
