"""What scopestore knows of one format."""

from collections.abc import Callable, Iterable, Sequence

import attrs

from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import RunDraft
from scopestore.records.runs import Run


@attrs.frozen(kw_only=True)
class Importer:
    """An entry of the importer table: how to find, detect and read the files of one format.

    Attributes:
        name: What `--from` calls the format. A run keeps it as `source.format`.
        description: What a report calls a file of it, such as "a JUnit report".
        detect: Whether a file is of this format. It is asked about every file, so it should look
            no further than it must.
        read: A draft for each system in a file. It raises `InvalidInput` for a bad file.
        suffixes: The files of a folder to read, such as ".xml".
        main_files: Glob patterns. In a folder where one matches, only its matches are read.
        nested_files: Glob patterns to try in a folder that holds no result file itself.
        without_companions: Drops from a list of files those that hold no results of their own.
        reads_other_files: Whether `read` opens further files. Its errors must then name the file.
        joins_parts: Whether files with no case in common are parts of one run, without `--shards`.
        file_per_task: Whether each file is one task, named by `host.flow`, with ids of its own.
        determinism_note: What a blocking comparison says where it took the format's word that its
            runs are deterministic.
        is_table: Whether `read` itself applies the options about columns and scores.
    """

    name: str
    description: str
    detect: Callable[[ResultFile], bool]
    read: Callable[[ResultFile], Iterable[RunDraft | Run]]
    suffixes: Sequence[str] = ()
    main_files: Sequence[str] = ()
    nested_files: Sequence[str] = ()
    without_companions: Callable[[Sequence[str]], list[str]] = list
    reads_other_files: bool = False
    joins_parts: bool = False
    file_per_task: bool = False
    determinism_note: str | None = None
    is_table: bool = False
