"""The files that a session has changed, and what has vouched for each content of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from supervisor.events import ABSENT, Bar, FileEdited, Step
from supervisor.runners.hints import SHELL_CHECKERS
from supervisor.shell.surroundings import located
from supervisor.state.calls import Moment
from supervisor.state.checks import Run
from supervisor.text.file_kinds import kind_of
from supervisor.text.paths import inside, matches

# Beside the kinds of check and the commands of `[[checks]]`, these can vouch for a content.
ORIGINAL = "original"
WAIVED = "waived"
SHELL_CHECKED = "shell checked"


@dataclass(slots=True, eq=False)
class Change:
    path: str
    tree: str
    agent: str
    first: Moment
    moment: Moment
    written: str = ""  # The content that the session last gave it.
    on_disk: str = ""
    vouchers: dict[str, set[str]] = field(default_factory=dict)  # By digest.
    bar: Bar = field(default_factory=Bar)
    created: bool = False
    ignored: bool | None = None  # None until git has been asked.
    unsure: bool = False

    @property
    def vouched(self) -> set[str]:
        """Someone else's change on top of checked content is not the session's, and earlier content needs no check."""
        return self.vouchers.get(self.written, set()) | self.vouchers.get(self.on_disk, set())

    @property
    def undone(self) -> bool:
        return ORIGINAL in self.vouched

    @property
    def original(self) -> str:
        return next((digest for digest, vouchers in self.vouchers.items() if ORIGINAL in vouchers), "")

    def vouch(self, digest: str, vouchers: Iterable[str]) -> None:
        if digest:
            self.vouchers.setdefault(digest, set()).update(vouchers)

    def is_under(self, run: Run) -> bool:
        return run.check.tree == self.tree and (inside(self.path, run.check.root) or bool(run.check.configured))


@dataclass(slots=True)
class Edits:
    changes: dict[str, Change] = field(default_factory=dict)
    last: Moment = (0, 0)  # Of anything but prose.

    def edited(self, event: FileEdited, moment: Moment, position: int, passes: Iterable[Run]) -> Change | None:
        if not event.tree:
            return None
        change = self.changes.get(event.path)
        if change is None:
            change = self.changes[event.path] = Change(event.path, event.tree, event.agent, moment, moment)
            change.created, change.unsure = event.before == ABSENT, event.unsure
            change.vouch(event.before, [ORIGINAL])
            earlier = {ORIGINAL}
        else:
            earlier = change.vouched | change.vouchers.get(event.before, set())
            change.vouch(event.before, earlier)
            change.unsure = event.unsure and (change.unsure or bool(earlier))
        if moment < change.moment and change.written:
            return change  # A late scan, overtaken by a newer edit.
        change.agent = event.agent
        change.written = change.on_disk = event.after or f"unknown at {position}"
        change.bar = change.bar.plus(event.bar) if event.bar else change.bar
        if event.formatted:
            change.vouch(change.written, earlier - {ORIGINAL})
        else:
            change.moment = moment
            self.last = max(self.last, moment) if kind_of(event.path) != "prose" else self.last
        for run in passes:
            if run.fresh_at > change.moment or (event.formatted and ORIGINAL in earlier):
                vouch_by(run, change)
        return change

    def passed(self, run: Run) -> None:
        for change in self.changes.values():
            if run.fresh_at > change.moment and not change.undone:
                vouch_by(run, change)

    def script_succeeded(self, step: Step, position: int) -> None:
        program = step.argv[1 if step.argv[0] in ("bash", "sh") and step.argv[1:] else 0]
        change = self.changes.get(located(program, step.cwd) or "")
        if change and change.moment[0] < position and not step.background:
            change.vouch(change.written, [SHELL_CHECKED])

    def code_changed(self, tree: str, before: Moment) -> bool:
        return any(
            change.tree == tree and change.first < before and not (change.undone or change.ignored)
            for change in self.changes.values()
            if kind_of(change.path) != "prose"
        )


def vouch_by(run: Run, change: Change) -> None:
    check = run.check
    if not change.is_under(run):
        return
    if check.configured:
        change.vouch(change.written, [check.configured])
    if check.runner in SHELL_CHECKERS:
        change.vouch(change.written, [SHELL_CHECKED] * matches(change.path, check.targets, "/"))
    elif check.runner != check.configured and inside(change.path, check.root):
        change.vouch(change.written, [check.kind])
