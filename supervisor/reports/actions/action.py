"""One thing to do: what, why, what it is good for, and the text that carries it out."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from supervisor.reports.actions.benefit import Benefit

ActionKind = Literal[
    "prune",
    "demote",
    "merge",
    "require",
    "plugin",
    "server",
    "slow-hook",
    "failing-hook",
    "fault",
    "gate",
    "rule",
    "unheeded-rule",
    "guard",
    "fact",
]


class Subject(NamedTuple):
    """One of the things that an action is about. The fields are keys of JSON."""

    name: str
    evidence: str = ""
    path: str = ""


class Paste(NamedTuple):
    """Text to put into a file. The fields are keys of JSON."""

    instruction: str  # Where it goes, as a sentence that leads up to it.
    text: str
    path: str = ""  # Empty if the file is not known.


@dataclass(frozen=True, kw_only=True)
class Action:
    """One entry of the report's list. It has a command, text to paste, or both."""

    kind: ActionKind
    title: str  # An order, such as "Prune 6 unused facets".
    benefit: Benefit
    evidence: str
    subjects: Sequence[Subject]  # At least one. The headline counts these.
    lists_subjects: bool = False  # False where the title and the evidence say all about them.
    command: str = ""  # It works from any folder.
    about_command: str = ""  # A sentence that leads up to it.
    pastes: Sequence[Paste] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "title": self.title,
            "evidence": self.evidence,
            "saves": asdict(self.benefit),
            "weight": round(self.benefit.weight, 3),
            "subjects": [subject._asdict() for subject in self.subjects],
            "command": self.command,
            "snippets": [paste._asdict() for paste in self.pastes],
        }


def ranked(actions: Iterable[Action]) -> list[Action]:
    """Put the greatest benefit first. Where no session tells what was sent, the larger facet goes first."""
    return sorted(actions, key=_rank, reverse=True)


def _rank(action: Action) -> tuple[float, ...]:
    benefit = action.benefit
    return benefit.weight, benefit.tokens, benefit.faults, benefit.objections
