"""The half of `supervisor check` that acts: it prints, locks the tree and runs the commands, as it is instructed.

To import what works out the instructions takes half a second. So the daemon is asked for them where it can be reached.
"""

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator
from functools import partial
from types import FrameType

from supervisor import __version__
from supervisor.checking.execution import Progress, environment_for_checks, execute
from supervisor.checking.messages import CheckRequest, Executed, Execution, Instruction, Line, Query
from supervisor.checking.tree_lock import tree_lock
from supervisor.cli.check_progress import TerminalProgress
from supervisor.cli.output import for_whoever_still_reads, say
from supervisor.daemon import control
from supervisor.files.places import Places
from supervisor.text.errors import UserError

# In seconds.
_FIRST_ANSWER_TIMEOUT = 3.0
_ANSWER_TIMEOUT = 150.0  # Longer than the worker may take over a job.

_SIGNAL_STATUS = 128
_NAME_BYTES = 8
_WAITING = Line("Waiting for another run of checks in this tree.", "quiet", to_stderr=True)


class _Interrupted(KeyboardInterrupt):
    """A signal has asked us to end. Like Ctrl-C, it passes through every handler of errors."""

    def __init__(self, number: int) -> None:
        self.number = number


class _DaemonDeclined(Exception):
    """The daemon does not work out this run's instructions, or no longer does."""


def carry_out(request: CheckRequest) -> int:
    """Return the exit status."""
    places = Places.from_environment()
    try:
        with _raising_on_signals():
            if not request.wants_coverage:  # To measure, one needs our environment, which the daemon is never told.
                with contextlib.suppress(_DaemonDeclined):
                    return _follow(_InstructionsFromDaemon(request, places).send)
            from supervisor.daemon.checks.instructing import start_run

            with contextlib.closing(start_run(request, places, environment_for_checks(os.environ))) as instructions:
                return _follow(instructions.send)
    except _Interrupted as interruption:
        _print(Line("Interrupted: not verified.", "doubt", to_stderr=True))
        return _SIGNAL_STATUS + interruption.number


class _InstructionsFromDaemon:
    def __init__(self, request: CheckRequest, places: Places) -> None:
        self._places = places
        self._first_query = Query(__version__, run=os.urandom(_NAME_BYTES).hex(), request=request)
        self._has_begun = False
        self._has_run_a_command = False

    def send(self, done: Executed | None) -> Instruction:
        """Raises _DaemonDeclined."""
        query, timeout = self._first_query, _FIRST_ANSWER_TIMEOUT
        if self._has_begun:
            query, timeout = query._replace(request=None, done=done), _ANSWER_TIMEOUT
        self._has_begun = True
        self._has_run_a_command |= done is not None
        with contextlib.suppress(control.DaemonDown, UserError):
            if reply := control.ask(self._places, "instruct", query.to_json(), timeout):
                return _in_our_environment(Instruction.from_json(reply))
        if self._has_run_a_command:
            _print(Line("The daemon has lost track of this run, so it starts again.", "doubt", to_stderr=True))
        raise _DaemonDeclined


def _in_our_environment(instruction: Instruction) -> Instruction:
    """The daemon is never told of it."""
    if instruction.execution is None:
        return instruction
    return instruction._replace(
        execution=instruction.execution._replace(environment=environment_for_checks(os.environ))
    )


def _follow(next_instruction: Callable[[Executed | None], Instruction]) -> int:
    with contextlib.ExitStack() as held:
        done = None
        while True:
            instruction = next_instruction(done)
            done = None
            for line in instruction.lines:
                _print(line)
            if instruction.exit_status is not None:
                return instruction.exit_status
            if instruction.tree_to_lock:
                held.enter_context(tree_lock(instruction.tree_to_lock, on_wait=partial(_print, _WAITING)))
            if instruction.execution:
                done = _execute_with_progress(instruction.execution)


def _print(line: Line) -> None:
    """A reader that has gone, as `head` does, must cost neither the result nor the exit status."""
    with for_whoever_still_reads(to_stderr=line.to_stderr):
        say(line.text, line.tone, to_stderr=line.to_stderr)


def _execute_with_progress(execution: Execution) -> Executed:
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        return execute(execution, Progress())
    with contextlib.closing(TerminalProgress(execution.title)) as progress:
        return execute(execution, progress)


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
