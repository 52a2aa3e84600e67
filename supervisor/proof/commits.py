"""The evidence on each file that some commits change."""

import contextlib
import sqlite3
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from supervisor.events import ABSENT, GLOBAL, UNKNOWN, ContextSeen, FileEdited
from supervisor.evidence.declared import commands_covering
from supervisor.evidence.standing import matters
from supervisor.files.places import Places
from supervisor.observe.files import facts_of
from supervisor.observe.policies import Policies
from supervisor.policy.models import policy_from_json
from supervisor.proof.files import FileJudge
from supervisor.proof.ledger import Ledger
from supervisor.proof.left_out import minding_left_out
from supervisor.proof.moves import FileHistory, still_imported
from supervisor.proof.projection import Projection, consult
from supervisor.proof.ranges import ChangedFile, CommitRange, changed_files
from supervisor.proof.results import FileProof, RangeProof, Unneeded
from supervisor.proof.stored_log import StoredLog
from supervisor.proof.weighing import Weighed, were_tested_together, with_receipt
from supervisor.proof.work_tree import WorkTreeRuns
from supervisor.reach.names import is_test_code
from supervisor.runners.file_kinds import holds_expected_values, kind_of
from supervisor.runners.languages import language_of
from supervisor.state.edits import Change, new_change
from supervisor.state.global_state import GlobalState
from supervisor.state.point import SESSION_START
from supervisor.state.session import Session
from supervisor.store.quick_reads import unreadable_log

_FILES_AT_A_TIME = 500  # Their contents may all be in memory.


def prove(commits: CommitRange, places: Places, receipts: Sequence[FileProof] = ()) -> RangeProof:
    """Weigh the log's evidence, and that of `receipts`, which counts for a file with the same path and blob.

    It needs no daemon and no log, and any process may call it, but not on an event loop. Raises GitError and UserError.
    """
    try:
        log = StoredLog.open(places.database)
        if log is None:
            return _Prover(commits, places, receipts, GlobalState()).prove(None)
        with contextlib.closing(log.connection):
            return prove_by_log(commits, places, receipts, log, projection_file=places.projection)
    except (sqlite3.Error, PermissionError) as error:
        raise unreadable_log(places.database, error) from None


def prove_by_log(
    commits: CommitRange, places: Places, receipts: Sequence[FileProof], log: StoredLog, *, projection_file: Path | None
) -> RangeProof:
    """The same for a log that is open. Without `projection_file`, nothing is stored."""
    prover = _Prover(commits, places, receipts, GlobalState.after(log.records(GLOBAL)))
    return consult(log, projection_file, prover.prove)


class _Prover:
    def __init__(
        self, commits: CommitRange, places: Places, receipts: Sequence[FileProof], global_state: GlobalState
    ) -> None:
        self._commits = commits
        self._receipts: dict[tuple[str, str], list[FileProof]] = {}
        for receipt in receipts:
            self._receipts.setdefault((receipt.path, receipt.blob), []).append(receipt)
        in_force = Policies.read_only(places.policy, global_state).in_force(commits.tree, time.time())
        self._policy_problems = in_force.problems
        # `evidence/` says which files checks are about, and asks a session for its policy.
        context = ContextSeen(client="", home=str(Path.home().resolve()))
        self._blank_session = Session(policy=policy_from_json(in_force.policy), in_force=in_force, context=context)

    def prove(self, projection: Projection | None) -> RangeProof:
        commits = self._commits
        files = [part for file in changed_files(commits) for part in self._as_a_move_or_not(file)]
        weighed = {}
        owing = []
        for file in files:
            covering = commands_covering(self._blank_session, self._as_change(file.path))
            proof = _bare_proof(file, is_covered=bool(covering))
            if reason := self._why_unneeded(file.path, is_new=file.change == "added"):
                weighed[file.path] = Weighed(proof.as_unneeded(reason))
            else:
                owing.append((file, proof))

        moved = [file for file, _ in owing if file.change == "moved"]
        left_behind = still_imported(commits, moved, changed_paths={file.path for file in files})
        ledger = Ledger(commits.tree, projection)
        history = FileHistory(commits)
        runs = None
        if projection:
            runs = WorkTreeRuns(commits.tree, [file.path for file, _ in owing], projection, self._blank_session)
        for start in range(0, len(owing), _FILES_AT_A_TIME):
            batch = owing[start : start + _FILES_AT_A_TIME]
            weighed |= FileJudge(
                commits.tree, batch, ledger=ledger, history=history, work_tree_runs=runs, still_imported=left_behind
            ).judge()

        if projection:
            weighed |= minding_left_out(commits, weighed, projection)

        proofs = [self._with_receipts(proof) for proof in _with_dependents(commits, weighed)]
        tested = [each for each in weighed.values() if each.proof.evidence == "tested" and each.proof.blob]
        return RangeProof(
            commits,
            files=tuple(sorted(proofs, key=lambda proof: proof.path)),
            has_log=projection is not None,
            tested_apart=len(tested) > 1 and not self._were_together(tested, runs),
            policy_problems=self._policy_problems,
        )

    def _were_together(self, tested: Sequence[Weighed], runs: WorkTreeRuns | None) -> bool:
        def lies_in_work_tree(file: Weighed) -> bool:
            digest = facts_of(f"{self._commits.tree}/{file.proof.path}").digest
            return file.proof.blob.startswith(digest) or any(account.digest == digest for account in file.accounts)

        if runs and runs.has_passed_tests and all(map(lies_in_work_tree, tested)):
            return True
        return were_tested_together(tested)

    def _as_a_move_or_not(self, file: ChangedFile) -> Iterator[ChangedFile]:
        """To move code to `cart.py.bak` is to delete it, and to move a note or an exempt file in is to write code."""

        def sort_of(path: str) -> tuple[str, str, Unneeded | None]:
            return kind_of(f"/{path}"), language_of(path), self._why_unneeded(path, is_new=True)

        if file.change != "moved" or sort_of(file.old_path) == sort_of(file.path):
            yield file
        else:
            yield file._replace(change="deleted", path=file.old_path, blob="", mode="")
            yield file._replace(change="added", old_path=file.path, old_blob="", old_mode="")

    def _as_change(self, name: str, *, is_new: bool = False) -> Change:
        tree = self._commits.tree
        edit = FileEdited(path=f"{tree}/{name}", tree=tree, before=ABSENT if is_new else UNKNOWN)
        return new_change(edit, SESSION_START)

    def _why_unneeded(self, name: str, *, is_new: bool) -> Unneeded | None:
        change = self._as_change(name, is_new=is_new)
        if matters(self._blank_session, change):
            return None
        if kind_of(change.path) == "prose":
            return "prose"
        if self._blank_session.policy.exempts(change.path, change.tree, self._blank_session.context.home):
            return "exempt"
        return "scratch"

    def _with_receipts(self, proof: FileProof) -> FileProof:
        receipts = self._receipts.get((proof.path, proof.blob), ())
        # Failures first: a pass adds nothing to a file that has one, and would be gone when the failure comes.
        for receipt in sorted(receipts, key=lambda receipt: receipt.evidence != "failing"):
            proof = with_receipt(proof, receipt)
        return proof


def _bare_proof(file: ChangedFile, *, is_covered: bool) -> FileProof:
    """What git and the policy tell."""
    return FileProof(
        path=file.path,
        blob=file.blob,
        change=file.change,
        moved_from=file.old_path if file.change == "moved" else "",
        is_configuration=kind_of(f"/{file.path}") == "config" and not (file.is_submodule or is_covered),
        is_test=is_test_code(file.path) or holds_expected_values(file.path),
    )


def _with_dependents(commits: CommitRange, weighed: dict[str, Weighed]) -> Iterator[FileProof]:
    checked = {
        path: accounts
        for path, (proof, accounts) in weighed.items()
        if proof.run and proof.is_enough and not proof.is_test
    }
    folders: dict[str, tuple[str, ...]] = {}
    if checked:
        from supervisor.proof.dependents import unchecked_dependents  # It loads the readers of all manifests.

        folders = unchecked_dependents(commits, checked)
    for path, (proof, _) in weighed.items():
        yield proof.model_copy(update={"unchecked_dependents": folders.get(path, ())})
