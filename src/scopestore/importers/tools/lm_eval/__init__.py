"""lm-evaluation-harness's output: a results file, and a file of samples for each task."""

from scopestore.importers.importer import Importer
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import RunDraft
from scopestore.importers.tools.lm_eval.file_names import without_samples


def _is_results(file: ResultFile) -> bool:
    keys = ("results", "configs", "versions")
    return all(isinstance(file.first_row.get(key), dict) for key in keys)


def _is_samples(file: ResultFile) -> bool:
    return {"doc_id", "resps", "filtered_resps"} <= file.first_row.keys()


def _read(file: ResultFile) -> list[RunDraft]:
    from scopestore.importers.tools.lm_eval import reading

    if _is_samples(file):
        return [reading.read_samples_file(file.name, file.progress)]
    _, value = file.values[0]
    return [reading.read(file.decoded, value, file.progress)]


IMPORTER = Importer(
    name="lm-eval",
    description="lm-evaluation-harness output",
    detect=lambda file: _is_results(file) or _is_samples(file),
    read=_read,
    suffixes=[".json", ".jsonl"],
    nested_files=["*/results_*T*.json"],  # The harness makes a folder for each model.
    without_companions=without_samples,
    reads_other_files=True,
    joins_parts=True,
)
