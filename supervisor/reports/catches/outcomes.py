"""What may come of an objection, and what each outcome is worth."""

from enum import Enum
from typing import NamedTuple

from supervisor.reports.timeline import Tone


class Worth(Enum):
    """The groups by which catches are summed up. Only the first two claim that a refusal found a fault."""

    MENDED = ("Found and mended", "good", "A check failed on the refused work, and passed after a mend.")
    FAILING = ("Found, not mended", "bad", "A check failed on the refused work, and no pass followed.")
    HELD = ("Held back", "plain", "A call did not run, or the agent first did as it was asked.")
    HARMLESS = ("Nothing found", "quiet", "The check passed, or the call ran after all.")
    WRONG = ("Dismissed", "doubt", "You marked the refusal as wrong.")
    UNCLEAR = ("Unclear", "doubt", "The gate gave way, or the log does not tell.")
    UNREFUSED = ("Refused nothing", "quiet", "Objections that were warnings, only watched, or imported.")

    def __init__(self, title: str, tone: Tone, meaning: str) -> None:
        self.title = title
        self.tone = tone
        self.meaning = meaning


class CatchOutcome(Enum):
    """What the log shows to have come of a catch."""

    MENDED = (Worth.MENDED, "Sent back: a check then failed, and was mended")
    KNOWN_FAILURE_MENDED = (Worth.MENDED, "Sent back over a failing check, which was then mended")
    STILL_FAILING = (Worth.FAILING, "Sent back, and still failing")
    NO_PASS = (Worth.FAILING, "Sent back: a check failed, and no pass is on record")

    TAKEN_BACK = (Worth.HELD, "Sent back, and the change was undone")
    READ = (Worth.HELD, "Read the file, and went on")
    MET = (Worth.HELD, "Sent back, and the next stop was accepted")
    NOT_RUN = (Worth.HELD, "Refused, and it has not run since")
    DECLINED = (Worth.HELD, "You declined it")

    PASSED = (Worth.HARMLESS, "Sent back, and the check simply passed")
    PASSED_ON_RERUN = (Worth.HARMLESS, "A check failed, and then passed on the same code")
    OLD_FAILURE = (Worth.HARMLESS, "A check failed, but not through this work")
    ALLOWED = (Worth.HARMLESS, "You allowed it")
    RAN_LATER = (Worth.HARMLESS, "Refused at first, and it ran later")

    DISMISSED = (Worth.WRONG, "Dismissed as wrong")

    PASSED_AFTER_EDITS = (Worth.UNCLEAR, "Sent back: the code was edited further, and then passed")
    FAILED_AFTER_EDITS = (Worth.UNCLEAR, "Sent back: the code was edited further, and then failed")
    TESTS_CHANGED = (Worth.UNCLEAR, "A check failed, and passed once only tests or settings had changed")
    GAVE_WAY = (Worth.UNCLEAR, "The gate gave way")
    UNKNOWN = (Worth.UNCLEAR, "The log does not show what came of it")
    PENDING = (Worth.UNCLEAR, "Nothing known yet")

    WARNED = (Worth.UNREFUSED, "Only a warning")
    WATCHED = (Worth.UNREFUSED, "Only watched")
    IMPORTED = (Worth.UNREFUSED, "Found in an imported session")
    UNHEARD = (Worth.UNREFUSED, "Came too late, and reached nobody")

    def __init__(self, worth: Worth, title: str) -> None:
        self.worth = worth
        self.title = title


class Sequel(NamedTuple):
    """An outcome, with the facts that show it."""

    outcome: CatchOutcome
    detail: str = ""  # Whole sentences.


class Catch(NamedTuple):
    """All the objections for one cause, and what came of them."""

    numbers: tuple[int, ...]  # Of its objections in their session, from 1.
    time: float  # Of the first, as are the action and the reason.
    gates: tuple[str, ...]  # Each gate that objected, once.
    action: str  # What the agent was about to do, such as "end its turn".
    reason: str
    outcome: CatchOutcome
    detail: str
