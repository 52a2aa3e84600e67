"""Making a run fit to be published: of what the log keeps, a receipt or a pull request gets only the check.

The log has the whole command line, which may hold a commit's message, the values of variables, and paths that name
the user. A test's name may hold anything that it was given as a parameter.
"""

import getpass
import re
import shlex
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from supervisor.events import UNRESOLVED, Step
from supervisor.observe.world import Disk
from supervisor.proof.receipts.format import MAX_TEXT, ReceiptRun
from supervisor.proof.results import RangeProof, RunProof
from supervisor.shell.analysis import analyse
from supervisor.shell.git import git_of
from supervisor.text.options import names
from supervisor.text.redact import excerpt, without_secret_words
from supervisor.text.wording import printable

_LEFT_OUT = "…"
# From the start of an absolute path, a URL's `//`, `~/` or `../` to the text's end, since a path may hold spaces.
_FOREIGN_PATH = re.compile(r"(?:(?<![\w.*])/|(?<=^-\w)/|(?<!\w)~[\w.-]*/|\.\./|(?<!\w)[A-Za-z]:\\).*", re.DOTALL)
_PARAMETERS = re.compile(r"(?<=\w)\[.*", re.DOTALL)  # As in `test_login[alice-s3cret]`.
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
# Accounts that name nobody, and that are words of many a command.
_COMMON_NAMES = names("app build ci dev home node root runner test tests user")


class Scrubber:
    """Takes out what is private to one machine. `private_names` are those of its user and of the machine itself."""

    def __init__(self, tree: str, home: str, private_names: Iterable[str]) -> None:
        self._tree = tree
        self._home = home
        self._disk = Disk(home, tree)
        telling = {name.lower() for name in private_names if len(name) > 1} - _COMMON_NAMES
        self._names = [re.compile(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", re.IGNORECASE) for name in telling]
        self._runs: dict[RunProof, ReceiptRun] = {}  # Many files have the same.

    @classmethod
    def for_this_machine(cls, tree: str) -> Self:
        home = Path.home().resolve()
        private_names = [home.name, socket.gethostname().partition(".")[0]]
        with suppress(KeyError, OSError):  # A container's user may have no name.
            private_names.append(getpass.getuser())
        return cls(tree, str(home), private_names)

    def proof(self, proof: RangeProof) -> RangeProof:
        """The same evidence, with each run as a receipt would have it."""
        files = []
        for file in proof.files:
            if file.run and not file.from_receipt:
                files.append(file.model_copy(update={"run": RunProof(**self.run(file.run).model_dump())}))
            else:
                files.append(file)
        return replace(proof, files=tuple(files))

    def run(self, run: RunProof) -> ReceiptRun:
        if run not in self._runs:
            self._runs[run] = ReceiptRun(
                command=excerpt(self._checks_in(run), MAX_TEXT),
                kind=run.kind,
                time=run.time,
                folder=self.text(run.folder),
                passed=run.passed,
                failed=run.failed,
                skipped=run.skipped,
                failing=tuple(dict.fromkeys(self.text(_PARAMETERS.sub("", name)) for name in run.failing)),
            )
        return self._runs[run]

    def text(self, text: str) -> str:
        """A word of a command, or a name. A path in the work tree becomes relative, and any other is left out."""
        text = re.sub(rf"(?<![\w./-]){re.escape(self._tree)}(?![\w.-])", ".", text)
        if self._home != "/":
            text = text.replace(self._home, "/")
        text = _FOREIGN_PATH.sub(_LEFT_OUT, text.replace(UNRESOLVED, ""))
        for name in self._names:
            text = name.sub(_LEFT_OUT, text)
        return excerpt(printable(text), MAX_TEXT)

    def _checks_in(self, run: RunProof) -> str:
        """The commands of a line that are checks. If we know none, as for a git hook, only the programs' names."""
        steps = analyse(run.command, f"{self._tree}/{run.folder}".rstrip("/"), self._disk).steps
        checks = [step for step in steps if step.check]
        checks = [step for step in checks if step.check and step.check.kind == run.kind] or checks
        commands = [_words_of_check(step) for step in checks]
        if not commands:
            commands = [_name_of_program(step) for step in steps if step.effect != "looks"]
        return " && ".join(dict.fromkeys(self._command(words) for words in commands))

    def _command(self, words: list[str]) -> str:
        program, *args = without_secret_words(words)
        if program.startswith(("/", "~")):
            program = program.rpartition("/")[2]
        return " ".join(_quoted(self.text(word)) for word in (program, *args))


def _words_of_check(step: Step) -> list[str]:
    """As it was typed where that sets no variable, and else without its wrappers."""
    assert step.check
    typed = shlex.split(step.check.invocation)
    if not typed or step.variables or any(_ASSIGNMENT.match(word) for word in typed):
        typed = list(step.argv)
    return [_without_value(word) for word in typed]


def _without_value(word: str) -> str:
    """As in `make test TOKEN=…`."""
    if assignment := _ASSIGNMENT.match(word):
        return assignment[0] + _LEFT_OUT
    return word


def _name_of_program(step: Step) -> list[str]:
    if git := git_of(step):
        return ["git", git.verb]
    if step.argv[0] in ("supervisor", "bash", "sh", "python", "node") and not step.argv[-1].startswith("-"):
        return list(step.argv[:2])
    return [step.argv[0]]


def _quoted(word: str) -> str:
    if " " in word:
        return shlex.quote(word)
    return word
