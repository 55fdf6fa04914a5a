"""Asking a retriever, be it a command or a function, for the ranking of each case."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from scopestore.canonical import canonical_bytes
from scopestore.config import Command
from scopestore.errors import CommandFailed, InvalidInput, InvalidValue, quoted
from scopestore.harness import functions
from scopestore.harness.process import run_for_json, split_command
from scopestore.measures.retrieval import CaseResult, Item
from scopestore.records.retrieval import RetrievalCase

Retriever = Command | Callable[[dict[str, Any]], Iterable[Any]]

MAX_ITEMS = 1_000_000

_WHO = "the retriever"
_NO_RANKINGS = (str, bytes, Mapping, set, frozenset)
_Ask = Callable[[dict[str, Any]], Any]


@contextmanager
def retrieving(
    retriever: Retriever, cases: Sequence[RetrievalCase], *, folder: Path, jobs: int, timeout: float
) -> Iterator[Iterator[CaseResult]]:
    """Give the block the retriever's result for each case, in order.

    Leaving the block stops whatever still runs.
    """
    cancelled = threading.Event()
    with ExitStack() as stack:
        stack.enter_context(functions.printing_aside())
        if isinstance(retriever, str) and functions.is_reference(retriever):
            retriever = stack.enter_context(functions.imported(retriever, folder))
        if callable(retriever):
            ask: _Ask = partial(_ask_function, retriever, timeout)
        else:
            ask = partial(_ask_command, split_command(retriever), folder, timeout, cancelled)
        if jobs == 1:
            yield (_result(ask, case) for case in cases)
        else:
            pool = ThreadPoolExecutor(jobs)
            stack.callback(pool.shutdown, cancel_futures=True)
            stack.callback(cancelled.set)
            yield pool.map(partial(_result, ask), cases)


def _ask_command(
    words: list[str], folder: Path, timeout: float, cancelled: threading.Event, request: Any
) -> Any:
    given = canonical_bytes(request) + b"\n"
    return run_for_json(
        _WHO, words, folder=folder, timeout=timeout, variables={}, given=given, cancelled=cancelled
    ).value


def _ask_function(function: Callable[[Any], Any], timeout: float, request: Any) -> Any:
    def whole_answer() -> Any:
        answer = function(request)
        is_ordered = isinstance(answer, Iterable) and not isinstance(answer, _NO_RANKINGS)
        return list(islice(answer, MAX_ITEMS + 1)) if is_ordered else answer

    return functions.call(_WHO, whole_answer, timeout)


def _result(ask: _Ask, case: RetrievalCase) -> CaseResult:
    try:
        answer = ask(case.request())
    except CommandFailed as error:
        return _error(case, f"{error.problem}\n{error.stderr}")
    try:
        return CaseResult.of(case, _ranking(answer))
    except InvalidInput as error:
        return _error(case, f"{_WHO} gave something unusable: {error.problem}")


def _error(case: RetrievalCase, text: str) -> CaseResult:
    return CaseResult(case=case, error=text.strip().encode(errors="replace").decode())


def _ranking(answer: Any) -> list[Item]:
    if not isinstance(answer, list):
        raise InvalidInput(f"expected an array in rank order, found {quoted(answer)}")
    if len(answer) > MAX_ITEMS:
        raise InvalidInput(f"more than {MAX_ITEMS:,} items")
    ranking = []
    for position, entry in enumerate(answer):
        try:
            ranking.append(_item(entry if isinstance(entry, Mapping) else {"id": entry}))
        except InvalidValue as error:
            raise error.inside(position) from None
    return ranking


def _item(entry: Mapping[str, Any]) -> Item:
    """Read one entry of a ranking. Other keys, such as a score, are ignored."""
    tokens, tier = entry.get("tokens"), entry.get("tier")
    if tokens is not None:
        if (
            isinstance(tokens, bool)
            or not isinstance(tokens, Real)
            or tokens < 0
            or not tokens < 1e15
        ):
            raise InvalidValue(f"{quoted(tokens)} is not a number of tokens")
        tokens = int(float(tokens)) if float(tokens).is_integer() else float(tokens)
    return Item(
        _name(entry.get("id"), "an id"), tokens, None if tier is None else _name(tier, "a tier")
    )


def _name(value: Any, what: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | Integral):
        raise InvalidValue(f"expected {what}, found {quoted(value)}")
    text = str.__str__(value) if isinstance(value, str) else str(value)
    if not text.isascii():
        canonical_bytes(text)  # Refuses a lone surrogate.
    return text
