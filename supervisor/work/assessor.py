"""Says whether a phase's work is good enough to complete it.

The questions go from cheap to dear, and the first with a fault ends them: do the outputs exist, do they meet their
contract, are the verdicts and the evidence in, and do the other conditions hold.
"""

import hashlib
import time
from dataclasses import dataclass
from pathlib import Path

from supervisor.files.yaml_files import read_small_file
from supervisor.observe import git
from supervisor.text.errors import UserError
from supervisor.text.wording import listed
from supervisor.work import worktrees
from supervisor.work.conditions import condition_faults, missing_file_faults, ruling_faults, source_faults
from supervisor.work.contracts import output_faults
from supervisor.work.definitions import Phase, PipelineDefinition, Ruling
from supervisor.work.history import RunHistory, WorkVersion
from supervisor.work.rulings import ruling_in
from supervisor.work.run_evidence import Assessment, LoggedRuling, RunEvidence
from supervisor.work.run_files import files_matching_any

_SESSION_ID_SHOWN = 8


@dataclass
class Assessor:
    """Assesses the phases of one run. Without `evidence`, whatever rests on it is lacking."""

    folder: Path
    pipeline: PipelineDefinition
    history: RunHistory
    evidence: RunEvidence | None
    why_no_commands: str

    def assess(self, phase: Phase, *, is_completed: bool = False) -> Assessment:
        """A completed phase keeps the verdict and the evidence that it had, since the log may let them go."""
        version = None
        try:
            if lacking := missing_file_faults(self.folder, phase.outputs) or self._contract_faults(phase):
                return Assessment(lacking=tuple(lacking))
            if is_completed and phase.id in self.history.grounds:
                parts = [Assessment(failed=tuple(ruling_faults(self.folder, each))) for each in phase.bound_rulings]
                parts.append(self._assess_novelty(phase, self.history.accepted.get(phase.id)))
            else:
                parts = [self._assess_ruling(phase, ruling) for ruling in phase.bound_rulings]
                if self.pipeline.remembers_work_of(phase):
                    version = self.version_of(phase)
                    parts.append(self._assess_work(phase, version))
        except UserError as unknown:
            return Assessment(lacking=(str(unknown).replace(f"{self.folder}/", "").rstrip("."),))
        if unfinished := [fault for part in parts for fault in part.lacking]:
            return Assessment(lacking=tuple(unfinished))
        failed = (
            *(fault for part in parts for fault in part.failed),
            *condition_faults(self.folder, phase.gates, self.why_no_commands),
            *source_faults(self.folder, self.pipeline, phase),
        )
        grounds = "; ".join(part.grounds for part in parts if part.grounds)
        return Assessment(failed=failed, grounds=grounds, rejects=any(part.rejects for part in parts), version=version)

    def version_of(self, phase: Phase) -> WorkVersion:
        """What a phase has made, as it is now. Raises UserError."""
        if phase.worktree:
            briefs = [self.folder / name for name in files_matching_any(self.folder, phase.inputs)]
            worktree = worktrees.find_worktree(self.folder / phase.worktree, self.folder.parent.parent, briefs)
            version = worktrees.committed_version(worktree)
        else:
            version = self._version_of_outputs(phase)
        accepted = self.history.accepted.get(phase.id)
        if accepted and _is_same(accepted, version):  # To save a file again does not make its verdicts old.
            version.since = accepted.since
        return version

    def has_changed(self, phase: Phase) -> bool:
        """Whether a completed phase's work is no longer what was accepted. A worktree may be removed after a merge."""
        accepted = self.history.accepted.get(phase.id)
        if accepted is None or not self.pipeline.remembers_work_of(phase):
            return False
        if accepted.worktree and not git.is_repository(accepted.worktree):
            return False
        try:
            if accepted.worktree:
                return not _is_same(accepted, worktrees.committed_version(accepted.worktree))
            return not _is_same(accepted, self._version_of_outputs(phase))
        except UserError:
            return True

    def overtaken_rejection(self, judge: Phase, changed: Phase) -> Assessment:
        """The failure of `judge`, if its agent rejected the accepted work and `changed` was redone with no advance.

        Without it, a manager who goes straight on after each FAIL would never halt, and could bring that work back.
        """
        accepted = self.history.accepted.get(judge.retry_from)
        if self.evidence is None or accepted is None or accepted in self.history.rejected.get(judge.retry_from, ()):
            return Assessment()
        try:
            changed_at = self.version_of(changed).since
        except UserError:  # The change is still under way.
            changed_at = time.time()
        for wanted in judge.bound_rulings:
            if not wanted.by:
                continue
            judged = [self.history.accepted.get(each.id) for each in self.pipeline.judged_by(judge, wanted)]
            since = max([self.history.began, *(version.since for version in judged if version)])
            logged = self.evidence.rulings(self.folder, wanted.by, run_began=self.history.began, since=since)
            for ruling in logged.rulings:
                if ruling.word not in wanted.among and ruling.began < changed_at:
                    return Assessment(failed=(f"the verdict of {wanted.by} is {ruling.word}",), rejects=True)
        return Assessment()

    def _version_of_outputs(self, phase: Phase) -> WorkVersion:
        digest = hashlib.sha256()
        since = self.history.began
        for name in files_matching_any(self.folder, phase.outputs):
            path = self.folder / name
            without_space = "".join(read_small_file(path).split())
            digest.update(f"{name}\0{without_space}\0".encode(errors="replace"))
            since = max(since, path.stat().st_ctime)
        return WorkVersion(digest=digest.hexdigest(), since=since)

    def _require_evidence(self) -> RunEvidence:
        if self.evidence is None:
            raise UserError("only `supervisor pipeline advance` can judge it")
        return self.evidence

    def _contract_faults(self, phase: Phase) -> list[str]:
        if not phase.contract:
            return []
        contract = self._require_evidence().contract(phase.contract)
        names = files_matching_any(self.folder, phase.outputs[:1])
        return [fault for name in names for fault in output_faults(contract, name, read_small_file(self.folder / name))]

    def _assess_work(self, phase: Phase, version: WorkVersion) -> Assessment:
        evidence = self._require_evidence()
        novelty = self._assess_novelty(phase, version)
        if novelty.faults or not phase.worktree:
            return novelty
        return evidence.assess_commit(version, self.history)

    def _assess_novelty(self, phase: Phase, version: WorkVersion | None) -> Assessment:
        """Work may not be what any verdict has rejected, be it the last or an earlier one."""
        if version is None or not self.pipeline.judges_of(phase):
            return Assessment()
        for rejected in self.history.rejected.get(phase.id, ()):
            if rejected.commit and version.commit:
                is_new = self._require_evidence().differ_in_substance(rejected, version)
            else:
                is_new = rejected.digest != version.digest
            if not is_new:
                fault = f"{work_of(phase)} is as it was when it was rejected. Change it to meet the findings"
                return Assessment(lacking=(fault,))
        return Assessment()

    def _assess_ruling(self, phase: Phase, wanted: Ruling) -> Assessment:
        """A file may always reject. To accept, it must agree with the log, and be newer than what it judges."""
        evidence = self._require_evidence()
        judged = self.pipeline.judged_by(phase, wanted)
        versions = [self.history.accepted.get(each.id) or self.version_of(each) for each in judged]
        for version in versions:
            if version.worktree:
                worktrees.committed_version(version.worktree)  # It must still be there to be judged.
        since = max([self.history.began, *(version.since for version in versions)])
        work = listed(map(work_of, judged)) or "this run"

        path = self.folder / wanted.file
        saved = ruling_in(read_small_file(path))
        is_old = path.stat().st_mtime < since

        logged = None
        if wanted.by:
            logged = evidence.rulings(self.folder, wanted.by, run_began=self.history.began, since=since)
            if logged.rulings:
                return _assess_logged_rulings(wanted, logged.rulings, saved=saved, is_old=is_old)
        if is_old:
            return Assessment(lacking=(f"{wanted.file} is older than {work}. Get a new verdict",))
        if failed := tuple(ruling_faults(self.folder, wanted)):
            # A file that lacks its `VERDICT:` has found no fault with the work, which therefore need not change.
            return Assessment(failed=failed, rejects=bool(saved))
        if logged is None:
            return Assessment(grounds=f"by the verdict in {wanted.file}")
        fault = f"the log has no verdict of {wanted.by} since the last change of {work}. Start that agent"
        if self.history.has_manager or logged.has_manager:
            return Assessment(lacking=(f"{fault}, and wait for its answer",))
        if logged.is_command_under_way:
            return Assessment(lacking=(f"{fault} or, if you drive this run yourself, let the agent's command end",))
        return Assessment(grounds=f"{wanted.file} is taken on trust, since the log shows no agent in this run")


def _assess_logged_rulings(wanted: Ruling, rulings: list[LoggedRuling], *, saved: str, is_old: bool) -> Assessment:
    """The first rejection stands, so to ask again until some reviewer agrees changes nothing."""
    rejections = [ruling for ruling in rulings if ruling.word not in wanted.among]
    word, session, _ = rejections[0] if rejections else rulings[-1]
    if is_old or (not rejections and saved != word):
        return Assessment(lacking=(f"{wanted.by} has said {word}. Save that answer as {wanted.file}",))
    if not rejections:
        return Assessment(grounds=f"{wanted.by} said {word}, in session {session[:_SESSION_ID_SHOWN]}")
    fault = f"the verdict of {wanted.by} is {word}"
    if saved != word:
        fault += f", whatever {wanted.file} says"
    return Assessment(failed=(fault,), rejects=True)


def work_of(phase: Phase) -> str:
    """What to call that which a phase makes."""
    if phase.worktree:
        return "the code"
    return listed(phase.outputs) or f"`{phase.id}`"


def _is_same(old: WorkVersion, new: WorkVersion) -> bool:
    if old.commit and new.commit:
        return worktrees.have_same_files(old, new)
    return old.digest == new.digest
