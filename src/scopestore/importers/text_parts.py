"""What each pair of texts adds to a corpus figure such as WER or BLEU."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import attrs

from scopestore.errors import missing_extra

TEXT_FORMULAS = ("corpus_wer", "corpus_cer", "corpus_bleu", "corpus_chrf", "corpus_ter")

_SPACES = re.compile(r"\s\s+")


@attrs.frozen
class TextParts:
    """The amounts of each case, and sacrebleu's signature if it counted them."""

    rows: list[list[float]]
    signature: str | None = None


def text_parts(formula: str, references: Sequence[str], outputs: Sequence[str]) -> TextParts:
    if formula == "corpus_wer":
        return TextParts(_edits(references, outputs, _words))
    if formula == "corpus_cer":
        return TextParts(_edits(references, outputs, str.strip))
    return sacrebleu_parts(formula, [references], outputs)


def _words(text: str) -> list[str]:
    """Split as jiwer does, where a lone tab or no-break space does not end a word."""
    return list(filter(None, _SPACES.sub(" ", text).strip().split(" ")))


def _edits(
    references: Sequence[str], outputs: Sequence[str], units: Callable[[str], Sequence[str]]
) -> list[list[float]]:
    from rapidfuzz.distance import Levenshtein

    pairs = zip(map(units, references), map(units, outputs), strict=True)
    return [[Levenshtein.distance(wanted, got), len(wanted)] for wanted, got in pairs]


def sacrebleu_parts(
    formula: str, references: Sequence[Sequence[str]], outputs: Sequence[str]
) -> TextParts:
    """Count with sacrebleu's defaults. Each list in `references` has a text for every output."""
    try:
        from sacrebleu import BLEU, CHRF, TER
    except ModuleNotFoundError as error:
        raise missing_extra("translation", error) from None
    # `force` only silences a warning about text that looks tokenized.
    scorers: dict[str, Callable[[], Any]] = {
        "corpus_bleu": lambda: BLEU(force=True),
        "corpus_chrf": CHRF,
        "corpus_ter": TER,
    }
    scorer = scorers[formula]()
    # No public method gives chrF's counts. This is the one that sacrebleu's own paired tests use.
    rows = scorer._extract_corpus_statistics(outputs, references)
    # Without the version, so that an upgrade which counts alike changes no id.
    settings = [p for p in str(scorer.get_signature()).split("|") if not p.startswith("version:")]
    return TextParts([list(row) for row in rows], "|".join(settings))
