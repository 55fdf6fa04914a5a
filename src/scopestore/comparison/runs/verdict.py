"""Derives the verdict on two sets of runs from the results of the tests."""

import attrs

from scopestore.comparison.runs.cases import DeadRepeat
from scopestore.comparison.runs.coverage import Gap
from scopestore.comparison.runs.differences import Contrast
from scopestore.comparison.runs.pairing import Pairing
from scopestore.records.comparison import CaseLists, CaseTest, Change, ReportedFigure, Verdict


@attrs.frozen
class RunGrounds:
    """All that the tests found. The verdict follows from this alone."""

    pairing: Pairing
    suite: list[Contrast]
    slices: list[Contrast]
    case_tests: list[CaseTest]
    dead_repeats: list[DeadRepeat]
    cases: CaseLists
    gaps: list[Gap]
    untested_losses: list[ReportedFigure]
    new_faults: dict[str, list[str]]

    def contrasts(self, change: Change) -> list[Contrast]:
        return [contrast for contrast in (*self.suite, *self.slices) if contrast.change == change]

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
    def blocking(self) -> bool:
        loses_cases = any(test.real for test in self.case_tests)
        return self.loses_overall or loses_cases or bool(self.new_errors or self.new_faults)

    @property
    def verdict(self) -> Verdict:
        gains = self.contrasts("better")
        if self.loses_overall and not gains:
            return "old-better"
        doubts = self.gaps or self.dropped or self.untested_losses or self.contrasts("unknown")
        if self.blocking or doubts or self.added_errors:
            return "needs-review"
        return "new-better" if gains else "tie"
