"""What a gate is, and what it may find."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from supervisor.events import Event, Mode, Notice, Override
from supervisor.evidence.failures import Failure
from supervisor.evidence.losses.hazard import Hazard
from supervisor.evidence.questions import SightQuestion
from supervisor.policy.models import Guard, Policy
from supervisor.shell.publishing import Publication
from supervisor.state.edits import Change
from supervisor.state.session import Session


@dataclass(frozen=True, slots=True)
class Overlap:
    """How to shorten a reason where another gate has just stated its fact."""

    facts: tuple[str, ...]  # Words by which the other gate's text shows that. Any one will do.
    rest: str = ""  # What is then left to say.


@dataclass(frozen=True, slots=True)
class Grounds:
    """What a violation rests on. It is not logged: `why` and `dismiss` have the gate judge the event again.

    A gate may give none. Its objection can be dismissed all the same, but no `[[allow]]` can end it.
    """

    changes: tuple[Change, ...] = ()  # Those that lack evidence,
    failures: tuple[Failure, ...] = ()  # and the failures that are held against the session. A dismissal waives both.
    commands: tuple[str, ...] = ()  # An `[[allow]]` must cover these, as `exact_command` spells them,
    paths: tuple[str, ...] = ()  # and these.
    guard: Guard | None = None
    mend: str = ""  # The words of the reason that say what to do.
    # What makes a later violation the same, where its reason and its call do not. With none, no other is.
    matters: tuple[str, ...] | None = None
    lapses_at_edit: bool = False  # After another edit, the same words are a new objection.


NO_GROUNDS = Grounds()


@dataclass(frozen=True, slots=True)
class Violation:
    """Something that a gate objects to. It becomes an `Objection` once the policy has given it a mode."""

    reason: str  # For the agent: what is wrong, and what mends it.
    subjects: tuple[str, ...] = ()  # What the agent must attend to, such as the files to read.
    at_most: Mode = "deny"  # The strictest mode that it warrants, whatever the policy says.
    cause: str = ""  # What makes two warnings the same one. By default, their reason.
    mode: Mode | None = None  # Where the policy gives it one of its own. That holds unless its gate only watches.
    overlap: Overlap | None = None
    grounds: Grounds = field(default=NO_GROUNDS, compare=False)


Finding = Violation | Notice | Override


def tell_user(text: str, cause: str = "") -> Notice:
    """A line for the user. It is shown once for each `cause`, which by default is the text itself."""
    return Notice(text=text, cause=cause or text)


@dataclass(frozen=True, slots=True)
class Needs:
    """The slow observations that a decision should wait for."""

    edits: bool = False  # The scans of the session's calls so far.
    trees: tuple[str, ...] = ()  # What git says of the work trees that hold these folders,
    paths: tuple[str, ...] = ()  # and above all of these paths.
    written: tuple[str, ...] = ()  # Which checks would cover these files, which the call is about to change.
    checks: tuple[SightQuestion, ...] = ()  # What the checks that the call is about to run can see,
    commit: str = ""  # and those of the commit hook, if this call commits.
    hazards: tuple[Hazard, ...] = ()  # What is unsaved where the call may do harm.
    publications: tuple[Publication, ...] = ()  # The evidence on the commits that the call publishes.

    def plus(self, other: "Needs") -> "Needs":
        return Needs(
            edits=self.edits or other.edits,
            trees=self.trees + other.trees,
            paths=self.paths + other.paths,
            written=self.written + other.written,
            checks=self.checks + other.checks,
            commit=self.commit or other.commit,
            hazards=self.hazards + other.hazards,
            publications=self.publications + other.publications,
        )


@dataclass(frozen=True, slots=True)
class Recording:
    """How a session was logged. Its observers looked only for what the policies of that time asked about."""

    policies: Sequence[Policy]  # All that were in force in it.
    has_cut_prompts: bool  # The log lacks a part of some prompt's text, or all of it.


@dataclass(frozen=True, slots=True)
class Gate:
    """One rule that agents are held to.

    Its functions are pure, and are called only with the events that it `hears`. A gate need not think of modes, pauses
    or repeated warnings, since `decide` sees to those.
    """

    name: str  # As policies and messages spell it.
    default: Mode  # Its mode where no policy gives one.
    rule: str  # The concern in a harness's rules that it enforces.
    hears: tuple[type[Event], ...]
    # What it finds in an event that the state has just taken in.
    judge: Callable[[Policy, Session, Any], Iterable[Finding]]
    # What to observe first. It is asked before the state takes the event in.
    needs: Callable[[Policy, Session, Any], Needs | None] | None = None

    # The rest is for reports, and most gates need none of it.

    # Whether a backtest cannot tell what it would have found, as the log lacks what it would judge by. By default,
    # that is so where it `needs` to hear from git in an imported session, and finds nothing without.
    is_undecidable: Callable[[Policy, Session, Any, Recording], bool] | None = None
    # What its objections are about at present. A backtest counts those about the same matter once. By default, two
    # are about the same matter if they give the same reason in the same turn.
    matter: Callable[[Session], Hashable] | None = None
    # Whether it says if a turn ended verified. Reports then count each of its objections and overrides as an
    # unverified turn, and `supervisor: skip` as an override of it.
    verifies_turns: bool = False

    # What a guard says in place of its findings, should `judge` raise. The user is told of the fault in any case.
    when_faulty: Callable[[Any], Violation | None] | None = None
    # For reports: what it asks for need be done only once, like a read. The same reason in a later turn is then the
    # same matter too.
    asks_once: bool = False


# The released name of `Violation`.
Objects = Violation
