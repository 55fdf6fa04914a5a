"""Derives the verdict on two sets of runs from the results of the tests."""

from collections.abc import Set

import attrs

from scopestore.comparison.runs.cases import DeadRepeat
from scopestore.comparison.runs.coverage import Gap
from scopestore.comparison.runs.differences import Contrast
from scopestore.comparison.runs.doubts import Rescaled
from scopestore.comparison.runs.pairing import Pairing
from scopestore.comparison.runs.predictions import is_recall
from scopestore.comparison.runs.track_records import SteadyFalls
from scopestore.records.comparison import CaseLists, CaseTest, Change, ReportedFigure, Verdict

GainKey = tuple[str, str | None]


def key_of(contrast: Contrast) -> GainKey:
    return contrast.metric.name, contrast.slice.label if contrast.slice else None


@attrs.frozen
class RunGrounds:
    """All that the tests found. The verdict follows from this alone."""

    pairing: Pairing
    suite: list[Contrast]
    slices: list[Contrast]
    case_tests: list[CaseTest]
    steady_falls: list[SteadyFalls]
    dead_repeats: list[DeadRepeat]
    cases: CaseLists
    gaps: list[Gap]
    untested_losses: list[ReportedFigure]
    new_faults: dict[str, list[str]]
    unconfirmed_losses: list[Contrast]
    collapsed_classes: list[Contrast]
    undefined: list[str]
    rescaled: list[Rescaled]
    edited_passes: list[str]
    added_misses: list[str]
    max_regressed: int | None
    # The gains that hold with nothing waived. Taking the losers out would make a gain of any tie.
    true_gains: Set[GainKey] | None = None

    def contrasts(self, change: Change) -> list[Contrast]:
        return [contrast for contrast in (*self.suite, *self.slices) if contrast.change == change]

    @property
    def gains(self) -> list[Contrast]:
        better = self.contrasts("better")
        if any(contrast.change == "worse" for contrast in self.suite):
            # A model that always says one class recalls all of it, and has gained nothing.
            better = [contrast for contrast in better if not is_recall(contrast)]
        if self.true_gains is None:
            return better
        return [contrast for contrast in better if key_of(contrast) in self.true_gains]

    @property
    def new_errors(self) -> list[str]:
        """The cases that newly end in an error, if the runs are deterministic.

        Without noise, each is a loss, even if another case stopped erroring.
        """
        return self.cases.newly_failed if self.pairing.deterministic else []

    @property
    def dropped(self) -> list[str]:
        """The cases that were removed, left unscored or edited, if the runs are deterministic.

        Without noise, a case that went missing may be hiding a loss.
        """
        gone = self.cases.removed + self.cases.unscored + self.cases.edited
        return gone if self.pairing.deterministic else []

    @property
    def added_errors(self) -> list[str]:
        """The added cases that end in an error, if the runs are deterministic.

        A new test that cannot even run may stand for a set-up that broke.
        """
        broken = set(self.cases.failed) & set(self.cases.added)
        return sorted(broken) if self.pairing.deterministic else []

    @property
    def loses_overall(self) -> bool:
        return bool(self.contrasts("worse") or self.dead_repeats)

    @property
    def too_many_regressed(self) -> bool:
        return self.max_regressed is not None and len(self.cases.regressed) > self.max_regressed

    @property
    def real_case_losses(self) -> list[CaseTest]:
        """The case tests that count. Within `max_regressed`, none does."""
        if self.max_regressed is not None and not self.too_many_regressed:
            return []
        return [test for test in self.case_tests if test.real]

    @property
    def blocking(self) -> bool:
        loses_cases = self.real_case_losses or self.too_many_regressed
        return self.loses_overall or bool(loses_cases or self.new_errors or self.new_faults)

    @property
    def has_no_direction(self) -> bool:
        """Whether there are scores, and none of them could have shown a loss."""
        scores = self.pairing.scores
        return bool(scores) and all(score.better == "unknown" for score in scores)

    @property
    def open_losses(self) -> list[Contrast]:
        """The unconfirmed losses. Where a comparison blocks anyway, they leave nothing open."""
        return [] if self.blocking else [*self.unconfirmed_losses, *self.collapsed_classes]

    @property
    def incomplete(self) -> bool:
        """Whether the evidence cannot tell that nothing got worse."""
        doubts = (self.open_losses, self.rescaled, self.untested_losses, self.edited_passes)
        return bool(self.gaps or self.undefined) or self.has_no_direction or any(doubts)

    @property
    def verdict(self) -> Verdict:
        gains = self.gains
        if self.loses_overall and not gains:
            return "old-better"
        if self.blocking or self.incomplete:
            return "needs-review"
        if self.dropped or self.added_errors or self.added_misses or self.contrasts("unknown"):
            return "needs-review"
        return "new-better" if gains else "tie"
