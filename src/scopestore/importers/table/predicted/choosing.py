"""Whether a table is judged by its predictions or by scores of its own, and what else it holds."""

from collections.abc import Collection, Iterator, Mapping

from scopestore.errors import InvalidInput, quoted
from scopestore.importers import names
from scopestore.importers.imported import Precedent
from scopestore.importers.options import Options
from scopestore.importers.table import cells, kinds, roles
from scopestore.importers.table.predicted import false_scores
from scopestore.importers.table.predicted.columns import (
    ROLES,
    PredictedColumns,
    find_columns,
    lone_half,
)
from scopestore.importers.table.predicted.declaring import is_figure_name
from scopestore.importers.table.predicted.fields import Predicted
from scopestore.importers.table.table import Column, Table
from scopestore.importers.table.unread import unread_score
from scopestore.measures.figures import listed
from scopestore.option_names import option

Roles = Mapping[Column, str]

_MOST_UNNAMED_SLICES = 5


def is_asked(chosen: Roles, options: Options, precedent: Precedent) -> bool:
    """Whether predictions are to be read even beside a score."""
    by_option = options.metrics or options.task or options.positive is not None
    return bool(by_option or precedent.predictions or set(chosen.values()) & set(ROLES))


def candidates(
    table: Table, chosen: Roles, inherited: Roles, options: Options, precedent: Precedent
) -> PredictedColumns | None:
    """Return the columns of predictions; None if there are none, or a score plainly comes first."""
    asked = is_asked(chosen, options, precedent)
    if not asked and (precedent.metrics or "score" in chosen.values()):
        return None
    given = {c: r for c, r in inherited.items() if r in ROLES and r not in chosen.values()}
    given = {c: role for c, role in {**given, **chosen}.items() if role in ROLES}
    # What a baseline of predictions left aside stays so. One with scores never looked.
    aside = [c for c, role in inherited.items() if precedent.predictions or role in ("id", "score")]
    is_redone = set(chosen.values()) & set(ROLES)
    free = [c for c in table.columns if c not in chosen and (is_redone or c not in aside)]
    found = find_columns(free, given)
    if found and not precedent.metrics:
        found = false_scores.with_score_as_probability(found, free)
    if asked:
        # A challenger may have only its own scores, or nothing but errors.
        can_do_without = {"score", "error", "outcome"} & set(inherited.values())
        has_errors = any(column.key in names.ERRORS for column in table.columns)
        if found is None and not (precedent.predictions and (can_do_without or has_errors)):
            raise _no_predictions(table, options)
        return found
    if found:
        others = [column for column in free if column not in found.all]
        return None if false_scores.true_scores(found, others) else found
    false_scores.refuse_half_of_a_pair(free)
    half = lone_half(free)
    if half and all(map(false_scores.is_residual, filter(roles.is_named_score, free))):
        raise InvalidInput(
            f"the table has {quoted(half[0].header)}, and no column is known as the {half[1]}",
            hint=f"Name it with {option('Options.columns', {'NAME': half[1]})}, or name a score "
            f"with {option('Options.columns', {'NAME': 'score'})}.",
        )
    return None


def _no_predictions(table: Table, options: Options) -> InvalidInput:
    own = [column.name for column in table.columns]
    for name in options.metrics:
        if names.matching(name, own):
            return InvalidInput(
                f"{option('Options.metrics')} adds a figure of predictions, and {quoted(name)} is "
                "a column",
                hint=f"To judge by it, write {option('Options.primary', name)}.",
            )
        if not is_figure_name(name):
            hint = "It takes a figure of predictions, such as macro_f1, rmse or corpus_wer."
            return InvalidInput(f"there is no metric {quoted(name)}", hint=hint)
    naming = option("Options.columns", {"NAME": "label", "OTHER": "prediction"})
    return InvalidInput(
        "no two columns are known as the label and the prediction", hint=f"Name them with {naming}."
    )


def never_ids(table: Table, columns: PredictedColumns) -> list[Column]:
    """Return the columns that cannot name the cases, though one of them may come first."""
    few = max(len(table.places) / 10, 3)
    categories = [
        column
        for column in table.columns
        if not (names.is_known(column.header) or names.is_reference(column.header))
        and not names.is_system(column.header)
        and kinds.input_rank(column) is None
        and len(set(column.cells[:1_000])) <= min(few, 100, len(table.places) - 1)
    ]
    return [*columns.all, *categories]


def own_scores(columns: PredictedColumns, guessed: Roles) -> list[Column]:
    """Return the guessed scores that are no inputs. Beside text, a number is never an input."""
    scores = [column for column, role in guessed.items() if role == "score"]
    if columns.is_written:
        return [column for column in scores if not names.is_count(column.header)]
    return [column for column in false_scores.true_scores(columns, guessed) if column in scores]


def has_unread_score(columns: PredictedColumns, guessed: Roles) -> bool:
    texts = [column for column, role in guessed.items() if role in ("detail", "slice")]
    return columns.is_written and unread_score(texts) is not None


def features_among(guessed: Roles, scores: Collection[Column]) -> list[Column]:
    """Return the columns that would be scores, or a flood of slices, and are the model's inputs."""
    numbers = [c for c, role in guessed.items() if role == "score" and c not in scores]
    words = [c for c, role in guessed.items() if role == "slice" and c.key not in names.SLICES]
    return numbers + words if len(words) > _MOST_UNNAMED_SLICES else numbers


def doubtful_features(features: Collection[Column]) -> Iterator[str]:
    """Warn where columns that are named like scores were taken for the model's inputs."""
    named = [c for c in features if roles.is_named_score(c) and not false_scores.is_residual(c)]
    if named:
        yield (
            f"Taken for inputs of the model, and not judged: "
            f"{listed([quoted(column.header) for column in named], 3)}. For a score, add "
            f"{option('Options.columns', {named[0].name: 'score'})}."
        )


def marks_of_misses(guessed: Roles, predicted: Predicted) -> list[Column]:
    """Return the columns such as `error` that only mark wrong predictions, and no failed cases."""
    flags = [
        column for column, role in guessed.items() if role == "error" and kinds.is_flag(column)
    ]
    if not flags or predicted.predictions.kind != "classes":
        return []
    pairs = zip(predicted.fields["label"], predicted.fields["prediction"], strict=False)
    misses = [got is not None and wanted != got for wanted, got in pairs]
    return [c for c in flags if misses == [cells.rough_value(cell) == 1 for cell in c.cells]]


def unjudged_predictions(table: Table, read_as: Roles, chosen: Roles) -> Iterator[str]:
    """Warn where predictions stand beside scores that may be inputs, or the model's confidence."""
    scores = [column for column, role in read_as.items() if role == "score"]
    if not scores or any(column in chosen for column in scores):
        return
    columns = find_columns([c for c in table.columns if c not in chosen], {})
    if columns is None or columns.is_written or any(map(kinds.is_flag, scores)):
        return
    is_classes = len(columns.label.values) <= len(table.places) / 2
    if not is_classes and not all(map(cells.is_figure, columns.label.values[:20])):
        return
    if columns.prediction:
        named = list(filter(roles.is_named_score, scores)) or scores
        score = next((column for column in named if column.key == "score"), named[0])
        if score.key == "score":
            advice, columns_to_name = "If that is a confidence", {score.name: "probability"}
        else:
            advice, columns_to_name = "To judge that too", {columns.prediction.name: "prediction"}
        yield (
            f"The table is judged by {quoted(score.header)}, and not by whether "
            f"{quoted(columns.prediction.header)} matches {quoted(columns.label.header)}. "
            f"{advice}, add {option('Options.columns', columns_to_name)}."
        )
