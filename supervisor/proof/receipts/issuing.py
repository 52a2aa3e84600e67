"""Making a commit's receipt.

Nobody knows yet which range CI will ask about. So a receipt has the files that the commit's branch changes, and beside
them those of recent history that have evidence. One receipt at a branch's tip is then enough for any part of it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from supervisor.files.places import Places
from supervisor.observe import git
from supervisor.observe.git_process import run_git
from supervisor.proof.commits import prove
from supervisor.proof.ranges import (
    RECENT_HISTORY,
    CommitRange,
    changed_files,
    commits_beyond,
    main_branches,
    range_named,
)
from supervisor.proof.receipts.format import FORMAT, MAX_BYTES, VERSION, Entry, LaterReceipt, Receipt, UnreadableReceipt
from supervisor.proof.receipts.notes import notes_on, read_receipt, write_receipt
from supervisor.proof.receipts.privacy import Scrubber
from supervisor.proof.results import FileProof
from supervisor.proof.weighing import with_receipt
from supervisor.text.errors import UserError

_MAX_DELETING_COMMITS = 10

_Content = tuple[str, str]  # A path and a blob.


class Issued(NamedTuple):
    """A receipt that is now in the notes."""

    receipt: Receipt
    branch: CommitRange
    is_update: bool
    replaced_fault: str  # What was wrong with the note that it took the place of, if anything.


def branch_of(tree: str, revision: str) -> CommitRange:
    """The commits that a revision adds to the main branch, or else that one commit. A range is taken as it is."""
    named = range_named(tree, revision)
    if ".." in revision or not (known := main_branches(tree, named.head)):
        return named
    branch = commits_beyond(tree, named.head, known, name=revision)
    if not branch.commits:
        return named
    return branch


def issue_receipt(branch: CommitRange, places: Places, scrubber: Scrubber) -> Issued:
    """Write the receipt of a branch's last commit. What its earlier one knew stays. Raises UserError and GitError."""
    tree = branch.tree
    notes = notes_on(tree, [branch.head])
    entries: dict[_Content, Entry] = {}
    earlier = None
    fault = ""
    for note in notes:
        try:
            earlier = read_receipt(tree, note)
            # What is exempt is for today's policy to say.
            entries = {(entry.path, entry.blob): entry for entry in earlier.files if not entry.unneeded}
        except LaterReceipt as later:
            raise UserError(f"This commit's receipt {later}, so it is left as it is. {later.mend}") from None
        except UnreadableReceipt as unreadable:
            fault = str(unreadable)

    for entry in _entries_from_log(branch, places, scrubber):
        old = entries.get((entry.path, entry.blob))
        if old is None or not with_receipt(entry.as_proof(), old.as_proof()).from_receipt:
            entries[entry.path, entry.blob] = entry

    tree_id = git.object_named(tree, f"{branch.head}^{{tree}}")
    receipt = Receipt(
        format=FORMAT, version=VERSION, tree=tree_id, files=tuple(entries[key] for key in sorted(entries))
    )
    if len(receipt.as_note()) > MAX_BYTES:
        raise UserError(
            f"The evidence on {len(entries):,} files is too much for one receipt. "
            "List generated files under `exempt` in .supervisor.toml."
        )
    if receipt != earlier:
        write_receipt(tree, receipt)
    return Issued(receipt, branch, is_update=bool(notes), replaced_fault=fault)


def _entries_from_log(branch: CommitRange, places: Places, scrubber: Scrubber) -> Iterator[Entry]:
    """What the branch changes is judged as its work, so that the unreached lines are among those that it changed."""
    own = {(file.path, file.blob): file for file in prove(branch, places).files if _needs_a_log(file)}
    history = {(file.path, file.blob): file for file in _recent_history(branch, places)}
    for content, file in history.items():
        if content not in own and _needs_a_log(file) and not file.unneeded and file.evidence != "unchecked":
            yield _entry_of(file, scrubber)

    old_blobs = {file.path: file.old_blob for file in changed_files(branch)}
    for content, file in own.items():
        entry = _entry_of(file, scrubber)
        fails_a_longer_range = content in history and history[content].is_finding
        if file.is_enough and file.evidence != "tested" and fails_a_longer_range:
            entry = entry.model_copy(update={"if_changed_from": old_blobs.get(file.path, "")})
        yield entry


def _needs_a_log(file: FileProof) -> bool:
    """Any reader can tell for itself that a file is prose, say, or that nothing is known of it."""
    return file.unneeded in (None, "exempt") and (file.evidence != "unchecked" or bool(file.remark))


def _recent_history(branch: CommitRange, places: Places) -> Iterator[FileProof]:
    """The evidence on what the last commits changed, with each file that one of them deleted."""
    tree = branch.tree
    try:
        recent = commits_beyond(tree, branch.head, [RECENT_HISTORY])
        deleting = [range_named(tree, commit) for commit in _deleting_among(tree, recent.commits)]
    except UserError:  # A shallow clone has no more than the branch.
        return
    for commit in reversed(deleting):
        # One that has come back may be deleted again, by hand.
        later = {file.path for file in changed_files(commit._replace(base=commit.head, head=branch.head))}
        yield from (file for file in prove(commit, places).files if file.change == "deleted" and file.path not in later)
    yield from prove(recent, places).files


def _deleting_among(tree: str, commits: Sequence[str]) -> list[str]:
    feed = "".join(f"{commit}\n" for commit in commits).encode()
    found = run_git(tree, "diff-tree", "--stdin", "-r", "--no-patch", "--diff-filter=D", feed=feed)[0].split()
    return found[:_MAX_DELETING_COMMITS]


def _entry_of(file: FileProof, scrubber: Scrubber) -> Entry:
    return Entry(
        path=file.path,
        blob=file.blob,
        evidence=file.evidence,
        is_enough=file.is_enough,
        is_checkable=file.is_checkable,
        unneeded="exempt" if file.unneeded == "exempt" else None,
        remark=file.remark,
        run=scrubber.run(file.run) if file.run else None,
        unreached=file.unreached,
        unchecked_dependents=tuple(scrubber.text(folder) for folder in file.unchecked_dependents),
    )
