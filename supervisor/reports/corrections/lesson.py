"""`Lesson`: something that agents have been told and still get wrong, with the next step that the evidence allows."""

import datetime
from dataclasses import dataclass
from typing import Any, NamedTuple

from supervisor.reports.corrections.breaches import Breach
from supervisor.reports.corrections.repeats import Saying
from supervisor.reports.corrections.rule_files import RuleLine
from supervisor.text.wording import counted, one_line

QUOTING = "I keep having to say: "  # How a new rule begins that only quotes the user.
_MAX_QUOTED = 100


class NewRule(NamedTuple):
    """A line to add to an instruction file, which may not exist yet."""

    path: str
    line: str


class Breaches(NamedTuple):
    """The calls that went against a ban after it was said."""

    found: tuple[Breach, ...]  # The earliest first.
    since: float
    earlier: int  # Those from before. A rule may be older than we can tell, but they are not held against the agent.
    searched: int  # How many sessions were, which in a long log are not all.
    of_sessions: int

    @property
    def calls(self) -> int:
        return len(self.found)

    @property
    def sessions(self) -> int:
        return len({breach.session for breach in self.found})


class GuardBacktest(NamedTuple):
    """What the guards would have done in the period, before the ban was said too."""

    refusals: int
    questions: int
    sessions: int  # Those that were tried, which in a long log are not all.
    of_sessions: int

    def __str__(self) -> str:
        tried = counted(self.sessions, "session")
        if self.sessions < self.of_sessions:
            tried = f"{self.sessions:,} of {self.of_sessions:,} sessions"
        return f"Backtest: {counted(self.refusals, 'refusal')} and {counted(self.questions, 'question')} in {tried}."


class GuardOffer(NamedTuple):
    """`[[guards]]` tables, to be pasted at the end of a policy."""

    toml: str
    policy_file: str  # A project's. Empty for the user's own.
    backtest: GuardBacktest


@dataclass(frozen=True)
class Lesson:
    """A correction that was typed in several sessions, or a ban in the user's rules that agents went against."""

    text: str
    sayings: tuple[Saying, ...] = ()  # The earliest first. None, if it only stands in a rule.
    project: str = ""  # Empty where it is for all.
    rule: RuleLine | None = None  # The rule that says it already.
    new_rule: NewRule | None = None
    breaches: Breaches | None = None  # None if it names no command or path.
    guard: GuardOffer | None = None
    why_no_guard: str = ""  # A sentence, where it was breached and there is none.

    @property
    def sessions(self) -> set[str]:
        """Those in which it was typed."""
        return {saying.session for saying in self.sayings}

    @property
    def summary(self) -> str:
        wording = self.text
        if self.new_rule:  # The user's own sentence may make sense only where it was said.
            wording = self.new_rule.line.removeprefix("- ")
            if wording.startswith(QUOTING):
                wording = wording.removeprefix(QUOTING).strip('".')
        elif self.guard and self.rule:
            wording = self.rule.text
        quoted = f'"{one_line(wording.removesuffix("."), _MAX_QUOTED)}"'
        if self.guard:
            return f"Enforce {quoted} with a guard."
        if self.new_rule:
            return f"Make a rule of {quoted}"
        if self.sayings:
            return f"You still have to say {quoted}, though a rule says it."
        return f"Your rule {quoted} may not be followed."

    @property
    def evidence(self) -> str:
        sentences = []
        if self.sayings:
            said = one_line(self.text.rstrip("."), _MAX_QUOTED)
            sentences.append(f'You said it in {counted(len(self.sessions), "session")}, once as "{said}".')
        if self.breaches:
            sentences.append(_account_of(self.breaches))
        if self.guard:
            sentences.append(str(self.guard.backtest))
        return " ".join([*sentences, self.why_no_guard]).strip()

    def to_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = dict.fromkeys(("rule", "new_rule", "breaches", "guard"))
        if self.rule:
            fields["rule"] = {"path": self.rule.path, "line": self.rule.line, "text": self.rule.text}
        if self.new_rule:
            fields["new_rule"] = self.new_rule._asdict()
        if breaches := self.breaches:
            found = [breach._asdict() for breach in breaches.found]
            fields["breaches"] = breaches._asdict() | {
                "calls": breaches.calls,
                "sessions": breaches.sessions,
                "found": found,
            }
        if self.guard:
            fields["guard"] = self.guard._asdict() | {"backtest": self.guard.backtest._asdict()}
        return {
            "text": self.text,
            "sessions": len(self.sessions),
            "sayings": [saying._asdict() for saying in self.sayings],
            "project": self.project,
            "evidence": self.evidence,
            **fields,
        }


def _account_of(breaches: Breaches) -> str:
    if breaches.searched < breaches.of_sessions:
        extent = f"Only {breaches.searched:,} of {breaches.of_sessions:,} sessions were searched."
        return f"{extent} {_count_of(breaches, where='They have')}"
    return _count_of(breaches, where="The log has")


def _count_of(breaches: Breaches, where: str) -> str:
    day = datetime.date.fromtimestamp(breaches.since).isoformat()
    if breaches.found:
        how_often = f"{counted(breaches.calls, 'time')} in {counted(breaches.sessions, 'session')}"
        return f"Since {day} agents did it {how_often}, last with `{one_line(breaches.found[-1].what, _MAX_QUOTED)}`."
    if breaches.earlier:
        return f"Agents did it {counted(breaches.earlier, 'time')} before {day}, and not since."
    return f"{where} no call that did it."
