"""Telling configurations and datasets apart, for the budget of a final-test dataset."""

from typing import Self

import attrs

from scopestore.canonical import canonical_bytes, id_of
from scopestore.records.runs import Run


@attrs.frozen
class Trial:
    """One configuration on final-test data. Datasets are the same if they share any mark."""

    configuration: str
    dataset: str
    marks: frozenset[str]

    @classmethod
    def of(cls, run_set_id: str, run: Run) -> Self | None:
        """Return the trial that a run stands for, or None if it is not on final-test data."""
        data = run.dataset
        if data is None or data.plain_split != "final-test":
            return None
        marks = [mark for mark in (data.id, data.digest) if mark] or ["unnamed"]
        setup = {name: value for name, value in run.dimensions().items() if name != "dataset"}
        setup |= {"commit": run.code.commit} if run.code and run.code.commit else {}
        # Runs that do not say what they are cannot be shown to be a repeat of anything.
        configuration = id_of(canonical_bytes(setup)) if setup else run_set_id
        return cls(configuration, marks[0], frozenset(marks))
