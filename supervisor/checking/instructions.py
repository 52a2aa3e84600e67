"""The half of `supervisor check` that decides: from the request to the exit status, as a series of instructions.

It starts no command and prints nothing, so it may run in another process than the commands do.
"""

import json
import os
import time
from collections.abc import Callable, Collection, Generator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from supervisor.checking.calls import Conditions, call_all
from supervisor.checking.changes import fork_from_main, look_at_tree, merge_base, start_of_branch
from supervisor.checking.commit_hook import code_left_out, commit_under_way, partly_staged_code
from supervisor.checking.json_output import plan_as_json, result_as_json
from supervisor.checking.messages import CheckRequest, Executed, Instruction, Line
from supervisor.checking.outcomes import Outcome
from supervisor.checking.packages import package_marks, packages_left_out
from supervisor.checking.plan import PlannedCommand, known_commands, owed_commands
from supervisor.checking.policy_gaps import PolicyGaps, policy_gaps
from supervisor.checking.results import Conclusion, Result, result_of
from supervisor.checking.session import CheckSession, OutsideFacts
from supervisor.checking.wording import Wording
from supervisor.files.places import Places, tilde
from supervisor.observe.policies import Policies
from supervisor.observe.world import NEVER_PROJECTS, Disk
from supervisor.state.global_state import GlobalState
from supervisor.state.session import Session
from supervisor.store import quick_reads
from supervisor.text.errors import UserError

Instructions = Generator[Instruction, Executed | None, None]  # One with an execution is answered by how that went.

# `max_check_seconds` bounds the checks that we demand. One that was asked for may take this many times as long.
_PATIENCE = 5
_EXIT_STATUSES: dict[Conclusion, int] = {
    "pass": 0,
    "partial": 0,
    "nothing owed": 0,
    "fail": 1,
    "unknown": 2,
    "unchecked": 2,
}


def instructions_for(
    request: CheckRequest, places: Places, environment: Mapping[str, str], store: Callable[[CheckSession], object]
) -> Instructions:
    """Yield the instructions of one run. The last has the exit status. Raises UserError.

    `environment` is the caller's, as far as it is known here. `store` keeps the session, and may raise UserError.
    """
    home = str(Path.home().resolve())
    tree = Disk(home).tree_of(request.folder) or request.folder
    if tree in NEVER_PROJECTS or tree == home:
        raise UserError(f"{tree} is no project. Run this inside one.")
    if request.is_dry_run:
        yield Instruction()  # A quick first answer tells the command that somebody is there.
    elif request.under_way == tree:
        raise UserError("A check has called `supervisor check`, which would never end. Take that call out.")
    else:
        yield Instruction(tree_to_lock=tree)

    base = None
    if request.since is not None:
        base = merge_base(tree, request.since)
    elif request.wants_all:  # Evidence is kept only on edits, and `verify --commits` will ask about the branch's.
        base = start_of_branch(tree)
    global_state = GlobalState.after(quick_reads.records_behind_policies(places.database))
    policies = Policies.read_only(places.policy, global_state)
    passed_before = partial(quick_reads.checks_that_passed, places.database)
    outside = OutsideFacts(home, policies.in_force(tree, time.time()), passed_before)
    session = CheckSession(look_at_tree(tree, base), outside)
    run = _Run(request, session, policy_gaps(policies, tree, user_file=str(places.policy)))
    if problems := session.state.in_force.problems:
        yield Instruction([Line(tilde(problem), "doubt", to_stderr=True) for problem in problems])
    if request.is_dry_run:
        yield run.show_plan()._replace(exit_status=0)
        return

    result, report = yield from run.carry_out(environment)
    lines = list(report.lines)
    try:
        store(session)  # Before a line is printed, since a reader such as `head` may end the command then.
    except UserError as error:
        lines.append(Line(str(error), "doubt", to_stderr=True))
    yield report._replace(lines=lines, exit_status=run.exit_status_of(result))


class _Run:
    """What a request means for one session: which of its changes are asked about, and what is said of them."""

    def __init__(self, request: CheckRequest, session: CheckSession, gaps: PolicyGaps) -> None:
        self._request = request
        self._gaps = gaps
        self._session = session
        self._wording = Wording(session.state, os.path.realpath(request.folder))
        self._commit = commit_under_way(session.tree, request.index_file)
        self._concerned: Collection[str] = session.changes.files
        if self._commit:
            self._require_staged_content(partly_staged_code(session, self._commit))
            if request.since is None:
                self._concerned = self._commit.staged
        self._packages: dict[str, str] = {}
        if request.wants_all:
            self._packages = package_marks(session)
            session.find_checks_of(list(self._packages.values()))

    def carry_out(
        self, environment: Mapping[str, str]
    ) -> Generator[Instruction, Executed | None, tuple[Result, Instruction]]:
        """Yield an instruction for each command. Return the result, and the instruction that tells it."""
        state = self._session.state
        seconds = self._request.timeout or _PATIENCE * state.policy.max_check_seconds
        conditions = Conditions(environment=environment, seconds_each=seconds)
        if not self._request.wants_coverage:
            result = self._result_of((yield from call_all(self._session, self._plan, conditions)))
            return result, self._to_print(self._describe(result), result_as_json(state, result))

        from supervisor.checking.coverage.measurement import measuring
        from supervisor.checking.coverage.wording import coverage_as_json, coverage_as_lines

        with measuring(self._session) as measurement:
            outcomes = yield from call_all(self._session, self._plan, replace(conditions, instrument=measurement))
            coverage = measurement.conclude(outcomes)
        result = self._result_of(outcomes)
        lines = self._describe(result) + [Line(text, tone) for text, tone in coverage_as_lines(state, coverage)]
        return result, self._to_print(lines, result_as_json(state, result) | coverage_as_json(state, coverage))

    def show_plan(self) -> Instruction:
        state = self._session.state
        plan = self._plan(state)
        before_any_run = self._result_of([])
        lines = self._describe(before_any_run)
        if plan:
            lines = list(self._wording.of_plan(plan, before_any_run))
        return self._to_print(lines, plan_as_json(state, plan))

    def exit_status_of(self, result: Result) -> int:
        if self._commit and result.conclusion == "unchecked":
            return 0  # Its author could run nothing that would let the commit through.
        return _EXIT_STATUSES[result.conclusion]

    def _result_of(self, outcomes: list[Outcome]) -> Result:
        return result_of(self._session.state, outcomes, self._concerned, self._gaps, wants_all=self._request.wants_all)

    def _to_print(self, lines: list[Line], as_json: dict[str, Any]) -> Instruction:
        if self._request.as_json:
            return Instruction([Line(json.dumps(as_json, indent=2))])
        return Instruction(lines)

    def _describe(self, result: Result) -> list[Line]:
        lines = list(self._wording.of_result(result, why_nothing_is_owed=self._why_nothing_is_owed(result)))
        if self._commit and result.conclusion == "pass" and (paths := code_left_out(self._session, self._commit)):
            lines.append(
                Line(f"The checks also saw what this commit leaves out: {self._wording.files(paths)}.", "doubt")
            )
        if result.conclusion == "nothing owed" and not self._commit and self._request.since is None:
            lines.append(Line(self._how_to_check_commits()))
        if result.conclusion in ("pass", "partial") and (folders := packages_left_out(self._packages, result.outcomes)):
            lines.append(Line(f"No check is known for what is in {self._wording.files(folders)}.", "doubt"))
        return lines

    def _how_to_check_commits(self) -> str:
        """An agent's debt does not end with a commit, so whoever came to settle it needs another command."""
        fork = fork_from_main(self._session.tree)
        options = "--all"
        if fork and fork.commit != self._session.changes.head:
            options = f"--since {fork.branch}"
        return f"For work that is already committed, run `supervisor check {options}`."

    def _plan(self, state: Session) -> list[PlannedCommand]:
        if self._request.wants_all:
            return known_commands(state, self._packages)
        changes = state.edits.changes.values()
        return owed_commands(state, [change for change in changes if change.path in self._concerned])

    def _require_staged_content(self, partly_staged: list[str]) -> None:
        """Checks see the work tree. We never stash, since a kill at the wrong moment would hide the user's work."""
        if partly_staged:
            raise UserError(
                f"Not verified: only part of {self._wording.files(partly_staged)} is staged, and the checks would see "
                "all of it. Stage the rest, or put it aside with `git stash --keep-index`. "
                "`git commit --no-verify` skips the checks."
            )

    def _why_nothing_is_owed(self, result: Result) -> str:
        if result.unchecked_configuration:
            files = self._wording.files(change.path for change in result.unchecked_configuration)
            return f"no code has changed, and no known check is about {files}."
        if self._commit:
            return "this commit changes no code that owes a check."
        if self._session.changes.files:
            return "only prose, comments, layout, or exempt and scratch files have changed."
        if self._request.since is not None:
            return f"no file has changed since `{self._request.since}`."
        return "no file has changed."
