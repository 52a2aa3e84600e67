"""Looks up what a pipeline's run rests on, in the harness, the log and git. All of it works in a client's sandbox."""

import contextlib
import shlex
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from supervisor.cli.settling import has_unstored_events, settle_if_logged
from supervisor.files.markdown import Document
from supervisor.files.places import Places, bundled, tilde
from supervisor.observe import git
from supervisor.observe.git_process import GitError
from supervisor.proof.ranges import CommitRange, changed_files, commits_beyond, main_branches, short_id, start_of
from supervisor.proof.results import OUT_OF_REACH, RangeProof
from supervisor.proof.rulings import rulings_on_run
from supervisor.proof.stored_log import StoredLog
from supervisor.runners.file_kinds import kind_of
from supervisor.store.quick_reads import unreadable_log
from supervisor.text.errors import UserError
from supervisor.text.wording import counted, listed
from supervisor.work.history import RunHistory, WorkVersion
from supervisor.work.run_evidence import Assessment, LoggedRulings
from supervisor.work.worktrees import head_of

_MAX_LISTED = 3
# What to call a level of evidence where a file needs more.
_TOO_LITTLE = {"tested": "not tested as committed", "ran": "only run", "built": "only built", "linted": "only linted"}


class ProjectEvidence:
    """The `RunEvidence` for the runs of one project."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._places = Places.from_environment()

    def contract(self, name: str) -> Document:
        """The project's wins over a client's, and that over the shipped one."""
        from supervisor.clients import CLIENTS

        harnesses = [folder for client in CLIENTS.values() for folder in client.harness_folders(str(self._project))]
        for folder in (self._project, *harnesses, bundled("facets")):
            path = folder / "output-contracts" / f"{name}.md"
            if path.is_file():
                contract = Document.read(str(path))
                if contract.problem:
                    raise UserError(f"{tilde(path)}: {contract.problem}. Mend it.")
                return contract
        raise UserError(f"There is no contract `{name}`. Write output-contracts/{name}.md in the project or harness.")

    def rulings(self, folder: Path, agent: str, *, run_began: float, since: float) -> LoggedRulings:
        self._settle()
        try:
            log = StoredLog.open(self._places.database)
            if log is None:
                return LoggedRulings([])
            with contextlib.closing(log.connection):
                return rulings_on_run(log, folder, agent, run_began=run_began, since=since)
        except (sqlite3.Error, PermissionError) as error:
            raise unreadable_log(self._places.database, error) from None

    def assess_commit(self, version: WorkVersion, history: RunHistory) -> Assessment:
        from supervisor.cli.commit_proofs import explaining_git_errors
        from supervisor.proof.commits import prove

        with explaining_git_errors(version.worktree):
            commits = self._commits_of_run(version, history)
            if not changed_files(commits):
                return Assessment(lacking=(f"nothing was committed in {tilde(version.worktree)} since the run began",))
            with contextlib.chdir(version.worktree):  # What `supervisor check` has left waiting is in that tree.
                self._settle()
            return _assess_proof(prove(commits, self._places))

    def differ_in_substance(self, old: WorkVersion, new: WorkVersion) -> bool:
        from supervisor.proof.blobs import Blobs

        try:
            files = changed_files(CommitRange(new.worktree, "", base=old.commit, head=new.commit, commits=()))
        except GitError:  # The old commit was rewritten, and git has let it go.
            return True
        blobs = Blobs(new.worktree)
        for file in files:
            before, after = blobs.content(file.old_blob), blobs.content(file.blob)
            if file.change != "modified" or file.old_mode != file.mode or before is None or after is None:
                return True
            if b"".join(before.split()) != b"".join(after.split()):
                return True
            # To a program, an indent or a space in a string is no layout.
            if kind_of(f"/{file.path}") != "prose" and not blobs.have_same_syntax(file.path, file.old_blob, file.blob):
                return True
        return False

    def _settle(self) -> None:
        settle_if_logged(self._places)
        if has_unstored_events(self._places):
            raise UserError("the log is behind. Advance again, or have the user run `supervisor start`")

    def _commits_of_run(self, version: WorkVersion, history: RunHistory) -> CommitRange:
        """Those since the run began, less what others have added to the branches that the work is based on."""
        tree, head = version.worktree, version.commit
        start = []
        if history.base and git.object_named(tree, f"{history.base}^{{commit}}"):
            start.append(history.base)
        others = [*main_branches(tree, head), head_of(self._project)]
        commits = commits_beyond(tree, head, [*start, *(other for other in others if other not in ("", head))])
        if commits.commits:
            return commits
        return commits_beyond(tree, head, start or [head])  # It may be merged already.


def _assess_proof(proof: RangeProof) -> Assessment:
    commits = proof.commits
    where = tilde(commits.tree)
    if proof.is_verified:
        grounds = f"{short_id(commits.head)} in {where} is verified"
        if unchecked := [file for file in proof.files if not file.is_enough]:
            grounds += f", but for {counted(len(unchecked), 'configuration file')}"
        return Assessment(grounds=grounds)
    fault = " ".join([f"in {where}, {listed(_findings(proof))}.", *_mends(proof)]).rstrip(".")
    if any(file.evidence == "failing" for file in proof.findings):
        return Assessment(failed=(fault,))
    return Assessment(lacking=(fault,))


def _findings(proof: RangeProof) -> Iterator[str]:
    """A phrase for each kind of evidence that is not enough, such as `a.py and b.py are waived`."""
    paths_by_evidence: dict[str, list[str]] = {}
    for file in proof.findings:
        paths_by_evidence.setdefault(_TOO_LITTLE.get(file.evidence, file.evidence), []).append(file.path)
    for evidence, paths in paths_by_evidence.items():
        verb = "is" if len(paths) == 1 else "are"
        yield f"{listed(paths, _MAX_LISTED)} {verb} {evidence}"


def _mends(proof: RangeProof) -> Iterator[str]:
    failures = [file.run for file in proof.findings if file.evidence == "failing" and file.run]
    if failures:
        yield f"`{failures[0].command}` failed: {listed(failures[0].failing, _MAX_LISTED) or 'see its output'}."
    beyond = [file.path for file in proof.findings if not file.is_checkable or file.remark == OUT_OF_REACH]
    if beyond:
        yield f"No known check reaches {listed(beyond, _MAX_LISTED)}. Add one, or ask the user for an `exempt`."
    if len(beyond) < len(proof.findings):
        command = f"cd {shlex.quote(proof.commits.tree)} && supervisor check --since {start_of(proof.commits)}"
        yield f"To check them: `{command}`."
