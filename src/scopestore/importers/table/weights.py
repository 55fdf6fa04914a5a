"""The columns that say how much a case counts, and which cases belong together."""

from collections.abc import Collection, Iterator, Mapping

from scopestore.errors import InvalidInput, quoted
from scopestore.importers.secrets import hide_keys_in_column
from scopestore.importers.table import cells, kinds
from scopestore.importers.table.figures import FigureReader
from scopestore.importers.table.keys import Keys
from scopestore.importers.table.table import Column, Table
from scopestore.option_names import option
from scopestore.records.runs import ColumnReading

_OF_A_CASE = ("sample", "sampling", "case", "instance", "example", "row", "survey", "importance")
_BARE_WEIGHTS = ("weight", "weights")  # These may be a model's input too.
_WEIGHTS = (*(thing + word for thing in _OF_A_CASE for word in _BARE_WEIGHTS), *_BARE_WEIGHTS)
_CLUSTERS = ("clusterid", "cluster")
_FEW_CLUSTERS = 10


def with_weight_and_cluster(
    readings: Mapping[Column, ColumnReading],
    settled: Collection[Column],
    features: Collection[Column],
) -> dict[Column, ColumnReading]:
    """Add the roles that the columns' names give. `features` are the numbers read as inputs."""
    found = dict(readings)
    free = {column.key: column for column in readings if column not in settled}
    taken = {reading.role for reading in readings.values()}
    weight = next((free[key] for key in _WEIGHTS if key in free), None)
    if weight and "weight" not in taken and any(map(cells.is_number, weight.values[:100])):
        others = [c for c in readings if c in features or kinds.is_feature(c)]
        _refuse_doubtful_weight(weight, [column for column in others if column is not weight])
        found[weight] = ColumnReading(role="weight")
    cluster = next((free[key] for key in _CLUSTERS if key in free), None)
    if cluster and not cluster_column(readings) and len(cluster.values) > 1:
        found[cluster] = ColumnReading(role="cluster")
    return found


def cluster_column(readings: Mapping[Column, ColumnReading]) -> Column | None:
    return next((c for c, r in readings.items() if r.role == "cluster" or r.cluster), None)


def _refuse_doubtful_weight(weight: Column, features: list[Column]) -> None:
    if weight.key in _BARE_WEIGHTS and features:
        raise InvalidInput(
            f"{quoted(weight.header)} may be how much each case counts, or an input like "
            f"{quoted(features[0].header)}",
            hint=f"Add {option('Options.columns', {weight.name: 'weight'})} to weigh the cases by "
            f"it, or {option('Options.columns', {weight.name: 'detail'})}.",
        )


def weights_in(table: Table, column: Column, keys: Keys, decimal: str | None) -> list[float | None]:
    as_detail = option("Options.columns", {column.name: "detail"})
    hint = f"Give each row a weight from 0 up. If these are no weights, add {as_detail}."
    reader = FigureReader(table, [column], decimal)
    weights = reader.floats(column)
    if weights is None or None in weights:
        for cell in dict.fromkeys(column.cells):
            if cells.is_unknown(cell):
                raise table.problem(column, cell, "the row has no weight", hint)
            if not cells.is_number(cell):
                raise table.problem(column, cell, f"{quoted(cell)} is not a weight", hint)
        weights = list(reader.score(column, percent_before=False).values)
    for cell, weight in zip(column.cells, weights, strict=True):
        if weight and weight < 0:
            raise table.problem(column, cell, f"the weight {cell} is negative", hint)
    for rows in keys.repeats.values():
        if not any(weights[row] for row in rows):
            hint = f"Give some row a weight above 0, or add {as_detail}."
            raise table.problem(column, column.cells[rows[0]], "every weight is 0", hint)
    return weights


def clusters_in(table: Table, column: Column, keys: Keys) -> list[str]:
    as_detail = option("Options.columns", {column.name: "detail"})
    if "" in column.cells:
        hint = f"Fill it in: a case that stands alone gets a name of its own. Or add {as_detail}."
        raise table.problem(column, "", "the row has no cluster", hint)
    first: dict[str, str] = {}
    for row, (case, cluster) in enumerate(zip(keys.ids, column.cells, strict=True)):
        if first.setdefault(case, cluster) != cluster:
            raise InvalidInput(
                f"case {quoted(case)} is in the clusters {quoted(first[case])} and "
                f"{quoted(cluster)}",
                where=f"{table.place(row)}, column {quoted(column.header)}",
                hint=f"Give a case the same cluster in every repeat, or add {as_detail}.",
            )
    return hide_keys_in_column(column.cells)


def doubts(
    readings: Mapping[Column, ColumnReading], guessed: Collection[Column], of_predictions: bool
) -> Iterator[str]:
    """Warn where a column that was taken by its name alone may mean something else."""
    for column in guessed:
        role = readings[column].role
        if role == "weight" and column.key in _BARE_WEIGHTS and of_predictions:
            yield (
                f"Each case counts by its {quoted(column.header)}. If that is an input of the "
                f"model, add {option('Options.columns', {column.name: 'detail'})}."
            )
        if role == "cluster" and len(column.values) < _FEW_CLUSTERS:
            yield (
                f"{quoted(column.header)} makes only {len(column.values)} clusters, so a test can "
                "show little. If its cases are independent, add "
                f"{option('Options.columns', {column.name: 'slice'})}."
            )
