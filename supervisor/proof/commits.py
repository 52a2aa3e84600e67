"""The evidence on each file that some commits change."""

from collections.abc import Iterable

from supervisor.files.places import Places
from supervisor.proof.ranges import CommitRange, changed_files
from supervisor.proof.results import FileProof, RangeProof
from supervisor.runners.file_kinds import kind_of


def prove(commits: CommitRange, places: Places, receipts: Iterable[FileProof] = ()) -> RangeProof:
    """Weigh the log's evidence, and that of `receipts`, which counts for a file with the same path and blob.

    It needs no daemon and no log, and any process may call it. Raises GitError and UserError.
    """
    recorded = {(file.path, file.blob): file for file in receipts}
    files = []
    for file in changed_files(commits):
        proof = FileProof(path=file.path, blob=file.blob, change=file.change)
        if kind_of(file.path) == "prose":
            proof = proof.model_copy(update={"evidence": "unneeded", "unneeded": "prose", "is_enough": True})
        elif receipt := recorded.get((file.path, file.blob)):
            proof = receipt.model_copy(update={"from_receipt": True})
        files.append(proof)
    return RangeProof(commits, tuple(files), has_log=places.database.exists())
