"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.output import note
from scopestore.importers import formats

if TYPE_CHECKING:
    from scopestore.store import Store

CommandFunction = Callable[..., Any]
Decorator = Callable[[CommandFunction], CommandFunction]

_STORE_KEY = "scopestore.store"


class KeyValue(click.ParamType[tuple[str, Any]]):
    """`KEY=VALUE`."""

    name = "pair"

    def __init__(self, value_type: click.ParamType[Any] = click.STRING) -> None:
        self._value_type = value_type

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[str, Any]:
        key, equals, text = value.partition("=")
        if not key or not equals:
            self.fail(
                f"{value!r} is not of the form {param.metavar if param else 'A=B'}", param, ctx
            )
        return key, self._value_type.convert(text, param, ctx)


class _FormatName(click.ParamType[str]):
    """A name in the importer table. Looking for other packages' is slow, so it is done late."""

    name = "format"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if formats.is_format(value):
            return value
        from scopestore.config import load_config

        own = load_config(ctx.params.get("config") if ctx else None).formats
        return click.Choice([*own, *formats.format_names()]).convert(value, param, ctx)


class _FormatOption(click.Option):
    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        self.help = f"Where the content misleads: {', '.join(sorted(formats.format_names()))}."
        return super().get_help_record(ctx)


def _stacked(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda f, add: add(f), reversed(decorators), command)


def _remember_store(context: click.Context, _: click.Parameter, path: str | None) -> None:
    if path is not None:
        context.meta[_STORE_KEY] = path


store_option: Decorator = click.option(
    "--store",
    metavar="FOLDER",
    expose_value=False,
    callback=_remember_store,
    help="The store's folder. Default: SCOPESTORE, or the nearest .scopestore.",
)


def named_store() -> str | None:
    return click.get_current_context().meta.get(_STORE_KEY)


def pass_store(command: CommandFunction) -> CommandFunction:
    """Take `--store` here too, and pass the store as the first argument."""

    @functools.wraps(command)
    def with_store(**arguments: Any) -> None:
        from scopestore.store import Store

        with Store(named_store()) as store:
            try:
                command(store, **arguments)
            finally:
                if store.created:
                    note(f"Created a store in {store.path}")

    return store_option(with_store)


def format_option(*others: str) -> Decorator:
    choices = click.Choice(["text", "json", *others])
    return click.option("--format", "output", type=choices, default="text", help="Default: text.")


full_option: Decorator = click.option("--full", is_flag=True, help="In text, leave nothing out.")

deterministic_option: Decorator = click.option(
    "--deterministic/--no-deterministic",
    default=None,
    help="Whether the runs are free of noise. Default: as they say.",
)

pair_by_option: Decorator = click.option(
    "--pair-by", type=click.Choice(["id"]), help="Pair cases by id, whatever their inputs."
)

history_option: Decorator = click.option(
    "--history/--no-history",
    default=True,
    help="Whether to judge with the baseline's last runs. Default: yes.",
)

fail_option = _stacked(
    click.option(
        "--fail-on-regression",
        is_flag=True,
        help="Exit 11 if blocking, and 12 if the evidence cannot tell.",
    ),
    click.option(
        "--fail-on",
        type=click.Choice(["regression", "needs-review"]),
        help="The same; needs-review also exits 12 on that verdict.",
    ),
)
allow_incomplete_option: Decorator = click.option(
    "--allow-incomplete", is_flag=True, help="Accept runs with under half of their cases scored."
)
no_store_option: Decorator = click.option("--no-store", is_flag=True, help="Store nothing.")

config_option: Decorator = click.option(
    "--config",
    metavar="FILE",
    is_eager=True,
    help="Default: the nearest scopestore.toml or pyproject.toml.",
)

tree_options = _stacked(
    click.option("--profile", metavar="REF", help="Judge assessments by this profile, or file."),
    click.option(
        "--tree",
        type=click.Choice(["candidates", "approved"]),
        help="Default: approved, if both assessments have that.",
    ),
    click.option(
        "--allow-unbound", is_flag=True, help="Show differences despite missing identity."
    ),
    config_option,
)

allow_rejected_option: Decorator = click.option(
    "--allow-rejected", is_flag=True, help="With --reason: accept what stands rejected."
)

allow_options = _stacked(
    click.option(
        "--allow-dirty", is_flag=True, help="Accept an assessment of uncommitted changes."
    ),
    allow_rejected_option,
)

reason_option: Decorator = click.option("--reason", metavar="TEXT", help="Why the baseline moves.")

move_options = _stacked(
    reason_option,
    click.option("--expect", metavar="REF", help="Exit 5 unless the baseline now stands at REF."),
    click.option("--if-absent", is_flag=True, help="Leave a baseline that exists where it is."),
    allow_options,
)

promotion_options = _stacked(
    click.option("--baseline", metavar="NAME", help="Point this baseline at the result."),
    move_options,
)


def _pairs(flag: str, name: str, metavar: str, help: str, kind: Any = click.STRING) -> Decorator:
    return click.option(flag, name, type=KeyValue(kind), multiple=True, metavar=metavar, help=help)


_reading_options = _stacked(
    _pairs("--set", "identity", "KEY=VALUE", "Add identity, such as config.model=small-2."),
    _pairs(
        "--column",
        "columns",
        "NAME=ROLE",
        "Read a column as id, repeat, score, label, prediction, probability, weight, cluster, "
        "slice, latency_ms, latency_s, cost, input_tokens, output_tokens, cached_tokens, "
        "total_tokens, count, estimated, outcome, error, identity, detail or ignore.",
    ),
    _pairs(
        "--better",
        "better",
        "SCORE=WAY",
        "Which way is better: higher, lower or unknown.",
        click.Choice(["higher", "lower", "unknown"]),
    ),
    click.option("--primary", multiple=True, metavar="SCORE", help="Judge cases by this score."),
    _pairs("--tolerance", "tolerance", "SCORE=N", "Values this close are equal.", click.FLOAT),
    _pairs("--missing", "missing", "SCORE=VALUE", "Read this value, such as -1, as unknown."),
    click.option(
        "--metric",
        "metrics",
        multiple=True,
        metavar="NAME",
        help="Add a figure of predictions, such as mcc, recall:CLASS, r2 or corpus_bleu.",
    ),
    click.option(
        "--task",
        type=click.Choice(["classes", "numbers", "text"]),
        help="What a table predicts. Default: as its cells show.",
    ),
    click.option("--positive", metavar="CLASS", help="The class to detect. Default: 1, true, yes."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option(
        "--from",
        "format",
        cls=_FormatOption,
        type=_FormatName(),
        metavar="FORMAT",
    ),
    click.option("--encoding", metavar="NAME", help="Of text files. Default: UTF-8."),
    click.option("--shards", is_flag=True, help="Join the files of parallel jobs into one run."),
    click.option("--split-by", metavar="COLUMN", help="A table's systems; pick one as FILE#LABEL."),
    click.option("--rows", metavar="PATH", help="Where JSON has its rows, such as results.cases."),
    click.option("--qrels", metavar="FILE", help="Score TREC runs by these relevance judgments."),
    click.option(
        "--relevance-level",
        type=click.IntRange(min=0),
        default=1,
        metavar="N",
        help="The lowest relevant grade in --qrels. Default: 1.",
    ),
    click.option(
        "--details/--no-details",
        default=True,
        help="Whether to keep inputs, outputs and other text.",
    ),
)


def reading_options(command: CommandFunction) -> CommandFunction:
    """Gather the options about reading results, and pass them as `options`."""

    @functools.wraps(command)
    def with_options(*store: "Store", **arguments: Any) -> None:
        import attrs

        from scopestore.importers.identity import typed
        from scopestore.importers.options import Options

        given = {name: arguments.pop(name) for name in attrs.fields_dict(Options)}
        given |= {name: dict(given[name]) for name in ("columns", "better", "tolerance")}
        given["identity"] = {key: typed(text) for key, text in given["identity"]}
        missing: dict[str, list[str]] = {}
        for name, value in given["missing"]:
            missing.setdefault(name, []).append(value)
        given["missing"] = missing
        command(*store, options=Options(**given), **arguments)

    return _reading_options(with_options)
