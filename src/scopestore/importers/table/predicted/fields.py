"""What a table's predictions give the run and its cases."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import attrs

from scopestore.importers.table.table import Column
from scopestore.records.runs import Metric, Predictions


@attrs.frozen(kw_only=True)
class Predicted:
    """`fields` are those of `Case`, a column at a time. `usual` are the default figures."""

    predictions: Predictions
    roles: Mapping[Column, str]
    fields: Mapping[str, Sequence[Any]]
    usual: Sequence[str]
    notes: Sequence[str] = ()
    turned_from: Literal["negative", "predicted"] | None = None  # As in `ColumnReading`.
    scores: Mapping[str, Sequence[float | None]] = attrs.field(factory=dict)
    metrics: Mapping[str, Metric] = attrs.field(factory=dict)
