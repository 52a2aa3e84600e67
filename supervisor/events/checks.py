"""Checks (tests, type checks, linters and builds): which ones a project has, and how their runs ended."""

from typing import Literal

from supervisor.events.base import Event, Value

CheckKind = Literal["test", "types", "lint", "build"]
CheckVerdict = Literal["pass", "fail", "unknown"]


class Check(Value):
    """What a command checks: with which runner, in which package, and which of the tests."""

    runner: str
    kind: CheckKind
    root: str = ""  # The folder of its package.
    tree: str = ""  # The work tree that holds the package.
    targets: tuple[str, ...] = ()  # The files and folders that it selects.
    filters: tuple[str, ...] = ()  # Options that narrow the selection, such as `-k cart`.
    task: str = ""  # The package script or make target through which it ran.
    inner: tuple[str, ...] = ()  # The runners inside a task that has several.
    launcher: str = ""  # The program that ran the task.
    configured: str = ""  # The `[[checks]]` command that it is.
    invocation: str = ""  # How to run it again from its root, where that is known.
    # The workspace's packages that it picks, each as the command spells it: `@shop/cart`, `./apps/*` or `cart...`.
    # They are among `filters` too.
    packages: tuple[str, ...] = ()
    in_members: bool = False  # It runs the tasks of a workspace's members, as turbo does, and none of its root.
    tags: tuple[str, ...] | None = None  # The build tags that it is given, where its runner has any and we know them.

    @property
    def selects_whole_package(self) -> bool:
        return self.targets == (self.root,) and not self.filters


class Twin(Value):
    """A run took place in a copy of one of the session's work trees, such as a scratch worktree."""

    folder: str  # The copy,
    tree: str  # and what it is a copy of.
    has_same_content: bool  # It held all of the session's changes. False where nobody could compare.


class CheckRan(Event):
    """One run of a check. A later event with the same call, step and part takes the place of an earlier one."""

    kind = "check-ran"
    call: str
    step: int
    command: str  # The whole command line.
    check: Check
    verdict: CheckVerdict | None  # None where it turned out to be no run.
    masked: bool = False  # The line's exit status was not this check's, as behind a pipe.
    running: bool = False  # It goes on in the background.
    cached: bool = False  # The runner only replayed earlier results.
    stashed: bool = False  # It ran between `git stash` and its pop.
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    failing: tuple[str, ...] = ()  # The tests, or for a linter the files, that its output names.
    tail: str = ""  # The end of its output, where it did not pass.
    seconds: float | None = None
    output_file: str = ""  # Where its output went, if that may still give a verdict.
    part: int = 0  # Counted from 1 where one step ran several checks, as a commit's hook may.
    in_hook: bool = False  # A git hook ran it.
    variables: tuple[str, ...] = ()  # The names of those that were set for this command alone.
    missing: bool = False  # It was no run, since its program or task does not exist.
    lacks_setup: bool = False  # It did not pass, and its output asks for a variable, a server or the like.
    between_edits: bool = False  # Its line changed code or branch just for it, and changed that again afterwards.
    twin: Twin | None = None
    by_check: str = ""  # The session of the `supervisor check` from which it was taken over.


class ProgramRan(Event):
    """A command ran some of the project's own code, and was not seen to fail."""

    kind = "program-ran"
    call: str
    step: int
    paths: tuple[str, ...]  # As in `Step.executes`.
    ended_well: bool = True  # False where no exit status tells, as behind a pipe or in the background.


class LintReported(Event):
    """The agent has learnt of a linter's complaints without running it: from the user, or from CI."""

    kind = "lint-reported"


class FoundCheck(Value):
    """A command that we can recommend, since a project's files declare it or it has passed there before."""

    command: str
    kind: CheckKind
    root: str  # The folder to run it in.
    seconds: float | None = None  # How long it took then.
    check: Check | None = None  # What the command checks, where it was analysed.


class ProjectSeen(Event):
    """What a project says about some edited files: which of them git ignores, and which checks their packages have."""

    kind = "project-seen"
    tree: str
    paths: tuple[str, ...] = ()  # The edited files that it was asked about.
    ignored: tuple[str, ...] = ()
    checks: tuple[FoundCheck, ...] = ()
    gone: bool = False  # The work tree no longer exists.
    repository: str = ""  # The folder that it shares with its repository's other worktrees. Nothing tells that later.
