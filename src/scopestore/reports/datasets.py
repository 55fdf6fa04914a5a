"""What an export did to a Parquet dataset, in words."""

from collections.abc import Iterator

from scopestore.measures.figures import counted
from scopestore.workflows.sharing.datasets import DatasetExport


def dataset_notes(done: DatasetExport, folder: str) -> Iterator[str]:
    kept = f", and left {len(done.kept):,} that it had" if done.kept else ""
    yield f"Added {counted(len(done.added), 'run')} to {folder}{kept}."
    if done.removed:
        yield f"Removed {counted(len(done.removed), 'redacted run')}."
    if done.rewritten:
        yield f"Removed the redacted text of {counted(len(done.rewritten), 'run')}."
    if done.removed or done.rewritten:
        yield "Copies of the folder, and tables loaded from it, still hold what was redacted."
    if done.skipped:
        yield (
            f"Skipped {counted(len(done.skipped), 'run')} whose results or text were pruned, or "
            "left on the remote. Pull without --shallow, or export with --no-details."
        )


def dataset_text(done: DatasetExport) -> str:
    return "\n".join(dataset_notes(done, "the dataset"))
