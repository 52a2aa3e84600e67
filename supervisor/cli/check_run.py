"""The half of `supervisor check` that acts: it prints, locks the tree and runs the commands, as its steps say.

To import what works out those steps takes half a second. So the daemon is asked for them where it can be reached.
"""

import contextlib
import math
import os
import signal
import sys
from collections.abc import Callable, Iterator
from functools import partial
from types import FrameType

from supervisor import __version__
from supervisor.checking.jobs import Progress, do_job, environment_for_checks
from supervisor.checking.steps import Job, JobDone, Line, Request, Step, Turn
from supervisor.checking.tree_lock import tree_lock
from supervisor.cli.check_progress import TerminalProgress
from supervisor.cli.output import say
from supervisor.daemon import control
from supervisor.files.places import Places
from supervisor.text.errors import UserError

# In seconds.
_FIRST_ANSWER_TIMEOUT = 3.0
_ANSWER_TIMEOUT = 150.0  # Longer than the worker may take over a job.

_SIGNAL_STATUS = 128
_NAME_BYTES = 8


class _Interrupted(KeyboardInterrupt):
    """A signal has asked us to end. Like Ctrl-C, it passes through every handler of errors."""

    def __init__(self, number: int) -> None:
        self.number = number


class _NoConductor(Exception):
    """The daemon does not work out this run's steps, or no longer does."""


def carry_out(request: Request) -> int:
    """Return the exit status."""
    places = Places.from_environment()
    try:
        with _raising_on_signals():
            if not request.wants_coverage:  # To measure, the conductor needs our environment.
                with contextlib.suppress(_NoConductor):
                    return _follow(_StepsFromDaemon(request, places).next_step)
            from supervisor.daemon.conducting import steps_of

            with contextlib.closing(steps_of(request, places, environment_for_checks(os.environ))) as steps:
                return _follow(steps.send)
    except _Interrupted as interruption:
        _print(Line("Interrupted: not verified.", "doubt", to_stderr=True))
        return _SIGNAL_STATUS + interruption.number


class _StepsFromDaemon:
    def __init__(self, request: Request, places: Places) -> None:
        self._places = places
        self._first_turn = Turn(__version__, run=os.urandom(_NAME_BYTES).hex(), request=request)
        self._has_begun = False
        self._has_run_a_command = False

    def next_step(self, done: JobDone | None) -> Step:
        """Raises _NoConductor."""
        turn, timeout = self._first_turn, _FIRST_ANSWER_TIMEOUT
        if self._has_begun:
            turn, timeout = turn._replace(request=None, done=done), _ANSWER_TIMEOUT
        self._has_begun = True
        self._has_run_a_command |= done is not None
        with contextlib.suppress(control.DaemonDown, UserError):
            if reply := control.ask(self._places, "conduct", turn.to_json(), timeout):
                return _in_our_environment(Step.from_json(reply))
        if self._has_run_a_command:
            _print(Line("The daemon has lost track of this run, so it starts again.", "doubt", to_stderr=True))
        raise _NoConductor


def _in_our_environment(step: Step) -> Step:
    """The daemon is never told of it."""
    if step.job is None:
        return step
    return step._replace(job=step.job._replace(environment=environment_for_checks(os.environ)))


def _follow(next_step: Callable[[JobDone | None], Step]) -> int:
    with contextlib.ExitStack() as held:
        done = None
        while True:
            step = next_step(done)
            done = None
            for line in step.lines:
                _print(line)
            if step.exit_status is not None:
                return step.exit_status
            if step.tree_to_lock:
                waits = partial(
                    _print, Line("Waiting for another run of checks in this tree.", "quiet", to_stderr=True)
                )
                held.enter_context(tree_lock(step.tree_to_lock, seconds=math.inf, on_wait=waits))
            if step.job:
                done = _do(step.job)


def _print(line: Line) -> None:
    """A reader that has gone, as `head` does, must cost neither the result nor the exit status."""
    try:
        say(line.text, line.tone, to_stderr=line.to_stderr)
    except BrokenPipeError:
        stream = sys.stdout
        if line.to_stderr:
            stream = sys.stderr
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


def _do(job: Job) -> JobDone:
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        return do_job(job, Progress())
    with contextlib.closing(TerminalProgress(job.title)) as progress:
        return do_job(job, progress)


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
