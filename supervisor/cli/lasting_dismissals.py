"""For `dismiss --always`: the change of the user's policy that ends an objection, tried on the past and shown."""

import shlex
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from supervisor.cli.log_access import read_only_policies, settled_log
from supervisor.cli.objections import ChosenObjection, is_in_project
from supervisor.cli.output import ago, print_diff, progress_bar, say
from supervisor.files.places import Places, tilde
from supervisor.gates import DEFAULT_MODES
from supervisor.observe.policies import Policies, read_policy
from supervisor.policy.editing import Append, PolicyEdit, plan_edit
from supervisor.policy.models import Policy, policy_from_json
from supervisor.reports.objections.grounds import JudgedObjection, judge_again
from supervisor.reports.objections.narrowing import Narrowing
from supervisor.reports.objections.raised import ObjectionId, sessions_with_objections
from supervisor.reports.objections.trial import EndedObjection, PastTrial, proven_narrowing
from supervisor.state.global_state import GlobalState
from supervisor.store.log import LogReader
from supervisor.text.wording import counted

_MAX_SESSIONS_TRIED = 200
_MAX_LISTED = 5


@dataclass
class LastingPlan:
    """What would end one objection for good. With no `edit`, nothing narrow does, and `summary` says why."""

    objection: ObjectionId
    gate: str
    summary: str
    edit: PolicyEdit | None = None
    ended: tuple[EndedObjection, ...] = ()  # The latest first.
    sessions_tried: int = 0
    is_applied: bool = False

    @property
    def is_in_force(self) -> bool:
        return self.edit is not None and (self.is_applied or self.edit.changes_nothing)

    def apply(self) -> None:
        if self.edit and not self.edit.changes_nothing:
            self.edit.apply()
            self.is_applied = True

    def to_json(self) -> dict[str, Any]:
        return {
            "possible": self.edit is not None,
            "summary": self.summary,
            "path": self.edit and str(self.edit.path),
            "diff": self.edit.diff if self.edit else "",
            "applied": self.is_applied,
            "sessions_tried": self.sessions_tried,
            "blocks_removed": sum(each.was_block for each in self.ended),
            "let_through": [each._asdict() | {"id": str(each.id)} for each in self.ended],
        }

    def print(self) -> None:
        say()
        if self.edit is None:
            say("No narrow change of your policy ends this one.", "strong")
            say(self.summary)
            say(f'Only a wide one would: `mode = "watch"` under [gates.{self.gate}], for all that it catches.', "quiet")
            return
        path = tilde(self.edit.path)
        if self.edit.changes_nothing:
            say(f"{path} says so already: {self.summary}")
            return
        say(self.summary, "strong")
        say(path, "quiet")
        print_diff(self.edit.diff.splitlines())
        say()
        self._print_past()
        say()
        if self.is_applied:
            say(f"Written to {path}. It holds from the next tool call on.", "good")
        else:
            command = f"supervisor dismiss {shlex.quote(self.objection.short)} --always --apply"
            say(f"Your policy is unchanged. `{command}` writes this.")

    def _print_past(self) -> None:
        blocks = sum(each.was_block for each in self.ended)
        removed = counted(blocks, "block")
        if others := len(self.ended) - blocks:
            removed += f" and {counted(others, 'milder objection')}"
        sessions = counted(self.sessions_tried, "session")
        say(f"Tried on {sessions} with such objections, it would have removed {removed}, and let the agent:")
        red = [each for each in self.ended if each.was_failing]
        for each in red[:_MAX_LISTED]:
            say(f"  {each.action} ({each.id.short}, {ago(each.time)}), with {each.was_failing} failing", "bad")
        if len(red) > _MAX_LISTED:
            say(f"  and {len(red) - _MAX_LISTED:,} more with a check failing", "bad")
        failed = [each for each in self.ended if each.then_failed and not each.was_failing]
        for each in failed:
            say(f"  {each.action} ({each.id.short}, {ago(each.time)}), after which {each.then_failed} failed", "bad")
        harmless = [each for each in self.ended if not each.then_failed and not each.was_failing]
        for each in harmless[:_MAX_LISTED]:
            say(f"  {each.action} ({each.id.short}, {ago(each.time)})")
        if len(harmless) > _MAX_LISTED:
            say(f"  and {len(harmless) - _MAX_LISTED:,} more", "quiet")
        if red:
            say(f"A check was already failing at {len(red):,} of them. That would have been let go.", "bad")
        if failed:
            say(f"A check then really failed after {len(failed):,} of them. That would have gone unseen.", "bad")


def plan_to_end(chosen: ChosenObjection, places: Places) -> LastingPlan:
    """Raises UserError if the user's policy is broken."""
    raised = chosen.raised
    judged = next(judge_again([raised], chosen.records))
    project = judged.state.context.project
    with settled_log() as log:
        narrowing = proven_with_files(judged, places, read_only_policies(log).global_state)
        plan = LastingPlan(raised.id, raised.objection.gate, narrowing.summary)
        if narrowing.addition:
            plan.edit = edit_for(narrowing.addition, places)
            trial = PastTrial(narrowing)
            _try_on_the_past(trial, log, project, own_session=raised.id.session)
            plan.ended = tuple(sorted(trial.ended, key=lambda each: each.time, reverse=True))
            plan.sessions_tried = trial.sessions
    return plan


def edit_for(addition: Policy, places: Places) -> PolicyEdit:
    return plan_edit(places.policy, _appends(addition, places), DEFAULT_MODES)


def _appends(addition: Policy, places: Places) -> Iterator[Append]:
    present = read_policy(str(places.policy)).policy
    for pattern in addition.exempt:
        yield Append("exempt", pattern)
    for allowance in addition.allow:
        if allowance not in present.allow:
            yield Append("allow", allowance.model_dump(exclude_defaults=True, mode="json"))


def proven_with_files(judged: JudgedObjection, places: Places, global_state: GlobalState) -> Narrowing:
    """Prove a narrowing on the very text that would be written, loaded just as the daemon will load it."""

    def in_force_with(addition: Policy) -> Policy:
        with tempfile.TemporaryDirectory() as folder:
            draft = Path(folder, places.policy.name)
            draft.write_bytes(edit_for(addition, places).after)
            policies = Policies.read_only(draft, global_state)
            return policy_from_json(policies.in_force(judged.state.context.project, time.time()).policy)

    return proven_narrowing(judged, in_force_with)


def _try_on_the_past(trial: PastTrial, log: LogReader, project: str, *, own_session: str) -> None:
    past = sessions_with_objections(log, is_in_project(project), trial.narrowing.gates)[:_MAX_SESSIONS_TRIED]
    sessions = dict.fromkeys([own_session, *(session.id for session in past)])
    with progress_bar("Trying it on past sessions", len(sessions)) as show_progress:
        for session in sessions:
            trial.run(session, log.records(session))
            show_progress(trial.sessions)
