"""One run of `supervisor check`, from its options to its exit status."""

import contextlib
import math
import os
import signal
import sys
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from supervisor.checking.background import background_of
from supervisor.checking.changes import look_at_tree, merge_base
from supervisor.checking.commit_hook import Commit, commit_under_way, environment_for_checks
from supervisor.checking.plan import PlannedCommand, known_commands, owed_commands
from supervisor.checking.results import Conclusion, Result, result_of
from supervisor.checking.running import Conditions, Progress, run_plan
from supervisor.checking.session import CheckSession
from supervisor.checking.tree_lock import UNDER_WAY, tree_lock
from supervisor.cli import check_output
from supervisor.cli.check_progress import TerminalProgress
from supervisor.cli.output import EXIT_ERROR, EXIT_FINDINGS, EXIT_FINE, print_json, say
from supervisor.cli.project import current_project
from supervisor.files.places import Places, tilde
from supervisor.observe.world import NEVER_PROJECTS
from supervisor.runners.file_kinds import kind_of, sets_checks
from supervisor.state.session import Session
from supervisor.text.errors import UserError
from supervisor.text.wording import listed

# `max_check_seconds` bounds the checks that we demand. One that was asked for may take this many times as long.
_PATIENCE = 5
_SIGNAL_STATUS = 128
_EXIT_STATUSES: dict[Conclusion, int] = {
    "pass": EXIT_FINE,
    "partial": EXIT_FINE,
    "nothing owed": EXIT_FINE,
    "fail": EXIT_FINDINGS,
    "unknown": EXIT_ERROR,
    "unchecked": EXIT_ERROR,
}


class Request(NamedTuple):
    """The command's options."""

    wants_all: bool
    since: str | None
    is_dry_run: bool
    timeout: float | None
    as_json: bool


class _Interrupted(KeyboardInterrupt):
    """A signal has asked us to end. Like Ctrl-C, it passes through every handler of errors."""

    def __init__(self, number: int) -> None:
        self.number = number


def carry_out(request: Request) -> int:
    """Plan, run, print and store. Return the exit status."""
    tree = _tree_to_check()
    try:
        with _raising_on_signals():
            if request.is_dry_run:
                return _check(tree, request)
            if os.environ.get(UNDER_WAY) == tree:
                raise UserError("A check has called `supervisor check`, which would never end. Take that call out.")
            waits = partial(say, "Waiting for another run of checks in this work tree.", "quiet", to_stderr=True)
            with tree_lock(tree, seconds=math.inf, on_wait=waits):
                return _check(tree, request)
    except _Interrupted as interruption:
        say("Interrupted: not verified.", "doubt", to_stderr=True)
        return _SIGNAL_STATUS + interruption.number


def _tree_to_check() -> str:
    tree = current_project()
    if tree in NEVER_PROJECTS or tree == str(Path.home().resolve()):
        raise UserError(f"{tree} is no project. Run this inside one.")
    return tree


def _check(tree: str, request: Request) -> int:
    base = None
    if request.since is not None:
        base = merge_base(tree, request.since)
    commit = commit_under_way(tree, os.environ)
    session = CheckSession(look_at_tree(tree, base), background_of(tree, Places.from_environment()))
    state = session.state
    for problem in state.in_force.problems:
        say(tilde(problem), "doubt", to_stderr=True)

    concerned: Collection[str] = session.changes.files
    if commit:
        _require_staged_content(session, commit)
        if request.since is None:
            concerned = commit.staged
    if request.wants_all:
        session.find_all_checks()

    def plan(state: Session) -> list[PlannedCommand]:
        if request.wants_all:
            return known_commands(state)
        return owed_commands(state, [change for change in state.edits.changes.values() if change.path in concerned])

    if request.is_dry_run:
        _show_plan(session, plan(state), result_of(state, [], concerned, wants_all=request.wants_all), request, commit)
        return EXIT_FINE

    with _progress() as progress:
        seconds = request.timeout or _PATIENCE * state.policy.max_check_seconds
        conditions = Conditions(environment=environment_for_checks(os.environ), seconds_each=seconds, progress=progress)
        outcomes = run_plan(session, plan, conditions)
    result = result_of(state, outcomes, concerned, wants_all=request.wants_all)
    if request.as_json:
        print_json(check_output.result_as_json(state, result))
    else:
        check_output.print_result(state, result, when_nothing_is_owed=_why_nothing_is_owed(session, result, commit))
        if commit and outcomes and result.is_verified:
            _mention_what_stays_out(session, commit)
    if commit and result.conclusion == "unchecked":
        return EXIT_FINE  # Its author can run nothing that would let the commit through.
    return _EXIT_STATUSES[result.conclusion]


def _show_plan(
    session: CheckSession, plan: list[PlannedCommand], result: Result, request: Request, commit: Commit | None
) -> None:
    state = session.state
    if request.as_json:
        print_json(check_output.plan_as_json(state, plan))
    elif plan:
        check_output.print_plan(state, plan)
        check_output.print_leftovers(state, result)
    else:
        check_output.print_result(state, result, when_nothing_is_owed=_why_nothing_is_owed(session, result, commit))


def _why_nothing_is_owed(session: CheckSession, result: Result, commit: Commit | None) -> str:
    if result.unchecked_configuration:
        files = listed(session.state.short(change.path) for change in result.unchecked_configuration)
        return f"no code has changed, and no known check is about {files}."
    if commit:
        return "this commit changes no code that owes a check."
    if session.changes.files:
        return "only prose, comments, layout or exempt files have changed."
    if session.changes.base != session.changes.head:
        return "the branch changes no file."
    return "no file has changed. `--since main` checks a branch's commits, and `--all` everything."


def _steers_checks(session: CheckSession, path: str) -> bool:
    return (kind_of(path) == "code" or sets_checks(path)) and session.matters(path)


def _require_staged_content(session: CheckSession, commit: Commit) -> None:
    """Checks see the work tree. We never stash, since a kill at the wrong moment would hide the user's work."""
    if paths := sorted(path for path in commit.partly_staged if _steers_checks(session, path)):
        files = listed(session.state.short(path) for path in paths)
        raise UserError(
            f"Not verified: the checks would not see what is staged of {files}, since the work tree differs. "
            "Stage the rest, or put it aside with `git stash --keep-index`. `git commit --no-verify` skips the checks."
        )


def _mention_what_stays_out(session: CheckSession, commit: Commit) -> None:
    changes = session.changes
    others = [path for path in sorted(changes.files) if path not in commit.staged and _steers_checks(session, path)]
    if others and changes.base == changes.head:
        files = listed(session.state.short(path) for path in others)
        say(f"The checks also saw changes that this commit leaves out: {files}.", "doubt")


@contextlib.contextmanager
def _progress() -> Iterator[Progress]:
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield Progress()
        return
    progress = TerminalProgress()
    try:
        yield progress
    finally:
        progress.erase()


@contextlib.contextmanager
def _raising_on_signals() -> Iterator[None]:
    """A check has no terminal, so no signal reaches it but through us. One that we were told to ignore stays so."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        raise _Interrupted(number)

    ending_signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
    heeded = [number for number in ending_signals if signal.getsignal(number) != signal.SIG_IGN]
    earlier_handlers = {number: signal.signal(number, interrupt) for number in heeded}
    try:
        yield
    finally:
        for number, handler in earlier_handlers.items():
            signal.signal(number, handler)
