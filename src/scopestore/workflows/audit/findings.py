"""What an audit reports."""

import attrs

from scopestore.records.slides import Slide


@attrs.frozen
class Finding:
    """One breach of a rule, or with `checked` false, something that could not be judged.

    `subject` is the id of a move or another record, and `name` is the baseline concerned. A
    finding of the rule `slide` has its cases and moves as `slide`.
    """

    rule: str
    subject: str
    problem: str
    name: str | None = None
    checked: bool = True
    slide: Slide | None = None
