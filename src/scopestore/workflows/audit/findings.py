"""What an audit reports."""

import attrs


@attrs.frozen
class Finding:
    """`subject` is the id of a move or another record. `checked` is false where it could not be."""

    rule: str
    subject: str
    problem: str
    name: str | None = None
    checked: bool = True
