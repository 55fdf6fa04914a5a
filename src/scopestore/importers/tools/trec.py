"""A TREC run file and its relevance judgments -> one run, with a case for each judged query."""

import io
import math
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from scopestore.canonical import canonical_bytes, id_of
from scopestore.errors import CutShort, InvalidInput, NotComparable, quoted
from scopestore.importers.importer import Importer
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import RunDraft, Sample, reported
from scopestore.io import files
from scopestore.measures.figures import counted, rounded
from scopestore.measures.ranking import GradedRanking
from scopestore.option_names import option
from scopestore.records.runs import Dataset, Metric, Run
from scopestore.records.totals import Total

# Under trec_eval's names. The first is primary.
_MEASURES: dict[str, Callable[[GradedRanking], float]] = {
    "map": GradedRanking.average_precision,
    "ndcg": GradedRanking.ndcg,
    "ndcg_cut_10": lambda ranking: ranking.ndcg(10),
    "recip_rank": GradedRanking.reciprocal_rank,
    "P_10": lambda ranking: ranking.precision(10),
    "recall_100": lambda ranking: ranking.recall(100),
    "recall_1000": lambda ranking: ranking.recall(1000),
}
_RUN_LINE = re.compile(
    r"\S+[ \t]+(?P<unused>\S+)[ \t]+\S+[ \t]+\d+[ \t]+([-+.\de]+|[-+]?inf(inity)?)[ \t]+\S+",
    re.IGNORECASE,
)
_UNJUDGED = -1
_SHOWN = 10

ByQuery = dict[str, dict[str, float]]


def _detect(file: ResultFile) -> bool:
    lines = (line.strip() for line in file.start[:4096].splitlines())
    first = next((line for line in lines if line and not line.startswith("#")), "")
    match = _RUN_LINE.match(first)
    if match is None:
        return False
    if match["unused"] in ("Q0", "q0", "0"):
        return True
    # The second column may hold anything, so the rest of the line must leave no doubt.
    return match.end() == len(first) and first[0] not in "{[<" and "," not in first.split()[0]


def _read(file: ResultFile) -> list[RunDraft]:
    options = file.options
    if options.qrels is None:
        raise InvalidInput(
            "a TREC run has no scores without its relevance judgments",
            where=file.name,
            hint=f"Add {option('Options.qrels', 'FILE')}.",
        )
    judgments = _read_qrels(files.read_text(os.fspath(options.qrels)))
    retrieved, tag = _read_run(file.decoded)
    answered = len(retrieved.keys() & judgments.keys())
    if not answered:
        raise NotComparable(
            f"no query of this run is judged: it starts with {quoted(next(iter(retrieved)))}, and "
            f"the judgments with {quoted(next(iter(judgments)))}",
            where=file.name,
            hint=f"Check that {option('Options.qrels')} names the judgments of this collection.",
        )
    level = options.relevance_level
    samples = [_sample(q, retrieved.get(q, {}), grades, level) for q, grades in judgments.items()]
    run = Run(
        cases=[],
        kind="retrieval",
        provenance="measured",
        dataset=Dataset(digest=id_of(canonical_bytes([judgments, level]))),
        config={"tag": tag},
        metrics={
            name: Metric(better="higher", primary=name == "map" or None) for name in _MEASURES
        },
        reported=reported(dict(_totals(samples, answered))),
    )
    return [RunDraft(samples, run)]


def _sample(
    query: str, scores: Mapping[str, float], grades: Mapping[str, float], level: int
) -> Sample:
    # trec_eval ignores the rank column, and breaks ties by document id, last first.
    order = sorted(scores, key=lambda document: (scores[document], document), reverse=True)
    ranking = GradedRanking([grades.get(d, _UNJUDGED) for d in order], list(grades.values()), level)
    top = (f"{d} ({grades[d]:g})" if d in grades else f"{d} (unjudged)" for d in order[:_SHOWN])
    return Sample(
        id=query,
        scores={name: rounded(measure(ranking)) for name, measure in _MEASURES.items()},
        counts={"retrieved": len(order)},
        text={"output": "\n".join(top)},
    )


def _totals(samples: list[Sample], answered: int) -> Iterator[tuple[str, Total]]:
    over = f"{len(samples):,} judged {'query' if len(samples) == 1 else 'queries'}"
    if answered < len(samples):
        over += f", with 0 for the {len(samples) - answered:,} not in the run"
    for name in _MEASURES:
        total = math.fsum(sample.scores[name] or 0 for sample in samples)
        yield name, Total(value=rounded(total / len(samples)), over=over)


def _read_run(file: files.TextFile) -> tuple[ByQuery, str]:
    retrieved: ByQuery = defaultdict(dict)
    tag = ""
    for line, fields in _lines(file):
        if len(fields) < 6:
            raise _bad_line(file, line, fields, "query Q0 document rank score tag")
        _add(retrieved[fields[0]], fields[2], fields[4], file, line, may_be_infinite=True)
        tag = fields[5]
    if not retrieved:
        raise CutShort("the file is empty", where=file.name, hint="Check the step that wrote it.")
    return retrieved, tag


def _read_qrels(file: files.TextFile) -> ByQuery:
    """Read judgments in TREC's four columns, or in BEIR's three under their header."""
    judgments: ByQuery = defaultdict(dict)
    width = 4
    for line, fields in _lines(file):
        if not judgments and len(fields) == 3 and fields[2].isalpha():
            width = 3
        elif len(fields) != width:
            raise _bad_line(file, line, fields, "query 0 document grade")
        else:
            _add(judgments[fields[0]], fields[-2], fields[-1], file, line)
    if not judgments:
        hint = f"Check {option('Options.qrels')}."
        raise InvalidInput("there are no judgments", where=file.name, hint=hint)
    return dict(judgments)


def _lines(file: files.TextFile) -> Iterator[tuple[int, list[str]]]:
    for line, text in enumerate(io.StringIO(file.text, newline=None), 1):
        if (fields := text.split()) and not fields[0].startswith("#"):
            yield line, fields


def _add(
    known: dict[str, float],
    document: str,
    text: str,
    file: files.TextFile,
    line: int,
    *,
    may_be_infinite: bool = False,
) -> None:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    is_number = math.isfinite(number) or (may_be_infinite and math.isinf(number))
    if is_number and document not in known:
        known[document] = number
        return
    if document in known:
        problem = f"document {quoted(document)} is listed twice for its query"
    else:
        problem = f"{quoted(text)} is not a number"
    where = f"{file.name}, line {line}"
    raise InvalidInput(problem, where=where, hint="Correct or remove the line.")


def _bad_line(file: files.TextFile, line: int, fields: list[str], form: str) -> InvalidInput:
    return InvalidInput(
        f"the line has {counted(len(fields), 'field')}",
        where=f"{file.name}, line {line}",
        hint=f"Each line is: {form}. The file may be cut short.",
    )


IMPORTER = Importer(
    name="trec",
    description="a TREC run",
    detect=_detect,
    read=_read,
    suffixes=[".trec", ".run"],
    reads_other_files=True,
)
