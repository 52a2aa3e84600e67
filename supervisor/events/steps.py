"""A command line as the log keeps it: a list of steps, with no secrets and no file bodies. `shell/` works them out."""

from typing import Literal

from supervisor.events.base import Value
from supervisor.events.checks import Check

# What a command may do, mildest first.
Effect = Literal[
    "looks",  # It only looks.
    "acts",  # It acts, but on no file's content.
    "moves",  # It moves git's history.
    "checks",  # It runs a check.
    "writes",  # It writes just the files that it names.
    "formats",  # It may reformat any file.
    "unknown",  # It may do anything.
]
MAY_WRITE_ANYTHING = ("unknown", "formats")  # The effects of steps that need not name the files that they change.


class Cut(Value):
    """One filter between a command's output and the agent's eyes, such as `tail -3` or `grep FAIL`."""

    kind: Literal["lines", "match", "other"]
    slices: tuple[tuple[int | None, int | None], ...] = ()  # For `lines`: those that pass, as Python slices.
    pattern: str = ""  # For `match`.


# All the filters that some output goes through, in order. With none, the agent sees all of it.
View = tuple[Cut, ...]


class Shown(Value):
    """A file whose content a step prints."""

    path: str
    view: View = ()


class Write(Value):
    """A file that a step changes. The path may be a pattern."""

    path: str
    how: Literal["replace", "append", "modify", "delete"] = "replace"
    recursive: bool = False


class Sweep(Value):
    """The files below some folders that a step deletes without naming them, as `find -delete` does."""

    roots: tuple[str, ...]  # Each may be a pattern.
    # Patterns of a name, or with a `/` of a whole path. A file goes if it matches one that is picked, or if none is.
    picked: tuple[str, ...] = ()
    spared: tuple[str, ...] = ()
    takes_folders: bool = True  # A folder that is picked goes with all that it holds.
    depth: int | None = None  # How many levels below a root it looks.
    original: str = ""  # The folder that a root is to mirror. A file that is there too stays.
    only_untracked: bool = False
    spares_ignored: bool = False
    has_other_tests: bool = False  # It picks by more than we follow, such as a file's age.

    @property
    def takes_all(self) -> bool:
        is_choosy = self.picked or self.spared or self.original or self.only_untracked or self.has_other_tests
        return not is_choosy and self.depth is None


class Implies(Value):
    """The steps, by index, that are sure to have passed and failed."""

    passed: tuple[int, ...] = ()
    failed: tuple[int, ...] = ()


class Echo(Value):
    """Text that the command line prints itself, such as `echo "status: $?"`, and what finding it would prove."""

    before: str
    after: str | None = None  # Set where an exit status stands between `before` and this.
    if_zero: Implies = Implies()
    if_nonzero: Implies = Implies()


class Step(Value):
    """One simple command of a command line, with its wrappers (`env`, `uv run`) taken off."""

    argv: tuple[str, ...]
    cwd: str | None  # None where only the running shell knows.
    effect: Effect = "looks"
    wrappers: tuple[str, ...] = ()
    container_wrapper: str = ""  # The one among those that enters a container, in full: `docker compose run`.
    variables: tuple[str, ...] = ()  # Names set for this command alone.
    fed: str = ""  # The first line of a here-document that git takes as its message.
    opens: tuple[str, ...] = ()  # Files whose content it takes in, shown or not.
    shows: tuple[Shown, ...] = ()
    writes: tuple[Write, ...] = ()
    sweep: Sweep | None = None
    hook_switch: str = ""  # The variable that turns git's hooks off for it.
    executes: tuple[str, ...] = ()  # The project's own code that it runs: files, or the folders of packages.
    check: Check | None = None
    echo: Echo | None = None
    given: Implies = Implies()  # What must have happened, among the checks, for this step to run.
    only_if: Implies = Implies()  # The same among all steps, for one that runs git, writes or follows a switch.
    runs: Literal["always", "maybe", "never"] = "always"
    background: bool = False
    success_shows: bool = False  # Status 0 of the whole line proves that this step passed.
    failure_shows: bool = False  # Any other status proves that it failed.
    view: View | None = ()  # None where its output reaches nobody.
    errors_hidden: bool = False  # Its standard error reaches nobody.
    output_file: str = ""

    @property
    def runs_owed_checks(self) -> bool:
        """Whether it is `supervisor check`. That is no `check` itself: it reports each of its runs to the log."""
        return self.argv[:2] == ("supervisor", "check") and "--dry-run" not in self.argv and "--help" not in self.argv
