"""Reading and writing receipts in git's notes. Nothing here fetches or pushes."""

from collections.abc import Sequence
from typing import NamedTuple

from supervisor.observe.git_process import output_of_git, run_git
from supervisor.proof.ranges import CommitRange, changed_files, short_id
from supervisor.proof.receipts.format import MAX_BYTES, Receipt, UnreadableReceipt
from supervisor.proof.results import FileProof
from supervisor.text.wording import counted

NOTES_REF = "refs/notes/supervisor"

_MAX_BYTES_IN_ALL = 32 << 20  # Of the notes of one range.
_MISSING = -1  # In place of a size.
# For a user whom git does not know. It would refuse, or else make up an address with the machine's name.
_ANONYMOUS = ("-c", "user.name=supervisor", "-c", "user.email=supervisor@localhost")


class Note(NamedTuple):
    """A note that has not been read yet."""

    commit: str
    tree_id: str
    blob: str
    size: int


class Receipts(NamedTuple):
    """What the receipts of some commits say of the files that those change."""

    files: list[FileProof]
    problems: list[str]  # A sentence for each note that was passed over.
    commits: list[str]  # Those whose notes were read.


def receipts_in(commits: CommitRange) -> Receipts:
    """Read the receipt of each commit of a range. Raises GitError."""
    found = Receipts(files=[], problems=[], commits=[])
    notes = notes_on(commits.tree, commits.commits)
    if not notes:
        return found
    old_blobs = {file.path: file.old_blob for file in changed_files(commits)}
    bytes_read = 0
    for index, note in enumerate(notes):
        if bytes_read > _MAX_BYTES_IN_ALL:
            left = counted(len(notes) - index, "older receipt")
            found.problems.append(f"There is too much to read, so {left} did not count. Verify a shorter range.")
            break
        try:
            receipt = read_receipt(commits.tree, note)
        except UnreadableReceipt as fault:
            commit = short_id(note.commit)
            found.problems.append(f"The receipt of {commit} {fault}, so it does not count. {fault.mend}")
            continue
        bytes_read += note.size
        found.commits.append(note.commit)
        for entry in receipt.files:
            if not entry.if_changed_from or entry.if_changed_from == old_blobs.get(entry.path):
                found.files.append(entry.as_proof())
    return found


def notes_on(tree: str, commits: Sequence[str]) -> list[Note]:
    """The notes on the trees of some commits, in their order. A tree that several have comes once."""
    listed = run_git(tree, "notes", f"--ref={NOTES_REF}", "list")[0].split()
    blob_by_tree = dict(zip(listed[1::2], listed[::2], strict=True))
    if not blob_by_tree:
        return []
    commit_by_tree: dict[str, str] = {}
    tree_ids = _ask(tree, "%(objectname)", [f"{commit}^{{tree}}" for commit in commits])
    for commit, tree_id in zip(commits, tree_ids, strict=True):
        if tree_id in blob_by_tree:
            commit_by_tree.setdefault(tree_id, commit)
    sizes = _ask(tree, "%(objectsize)", [blob_by_tree[tree_id] for tree_id in commit_by_tree])
    notes = []
    for (tree_id, commit), size in zip(commit_by_tree.items(), sizes, strict=True):
        # A partial clone may lack the blob. Git then says so in place of its size.
        notes.append(Note(commit, tree_id, blob_by_tree[tree_id], size=int(size) if size.isdigit() else _MISSING))
    return notes


def read_receipt(tree: str, note: Note) -> Receipt:
    """Raises UnreadableReceipt and GitError."""
    if note.size == _MISSING:
        raise UnreadableReceipt("is not in this partial clone", mend="Clone without `--filter`.")
    if note.size > MAX_BYTES:
        raise UnreadableReceipt(f"is too large ({note.size:,} bytes, where {MAX_BYTES:,} are the most)")
    receipt = Receipt.parse(output_of_git(tree, "cat-file", "blob", note.blob))
    if receipt.tree != note.tree_id:
        raise UnreadableReceipt("was written for another tree")
    return receipt


def write_receipt(tree: str, receipt: Receipt) -> None:
    """It takes the place of the tree's note, which the history of the notes keeps. Raises GitError."""
    has_identity = all(run_git(tree, "config", key)[0] for key in ("user.name", "user.email"))
    settings = () if has_identity else _ANONYMOUS
    add = ("notes", f"--ref={NOTES_REF}", "add", "--force", "--file=-", receipt.tree)
    output_of_git(tree, *settings, *add, feed=receipt.as_note())


def _ask(tree: str, what: str, objects: Sequence[str]) -> list[str]:
    """One fact about each of some objects."""
    feed = "".join(f"{name}\n" for name in objects).encode()
    return run_git(tree, "cat-file", f"--batch-check={what}", feed=feed)[0].splitlines()
