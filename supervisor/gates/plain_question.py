"""No turn that ends on a question in prose, where the client has a tool for asking."""

import re
from collections.abc import Iterator

from supervisor.events import Stopping
from supervisor.gates.base import Finding, Gate, Violation
from supervisor.policy.models import Policy
from supervisor.state.session import Session

# The start of an item in a list of choices: "- ", "1. ", "a) " or "(b) ".
_CHOICE = re.compile(r"\s*(?:[-*•]|\(?\w[.)])\s")
_QUESTION_MARKS = ("?", "\N{FULLWIDTH QUESTION MARK}")
_CLOSING_MARKUP = " *_)\r"  # What may follow the question mark, as in "**Shall I?**".


def judge(policy: Policy, state: Session, stop: Stopping) -> Iterator[Finding]:
    tool = state.context.question_tool
    if not tool or stop.agent or state.context.unattended or state.used_question_tool:
        return
    if ends_on_a_question(stop.message):
        yield Violation(f"The message ends on a question in prose. Ask it with the {tool} tool.")


def ends_on_a_question(message: str) -> bool:
    """Whether a message's last line is a question, not counting a list of choices below it."""
    return bool(closing_question(message))


def closing_question(message: str) -> str:
    """The line with the question on which a message ends, or ""."""
    for line in reversed(message.split("\n")):
        if _is_question(line):
            return line
        if line.strip() and not _CHOICE.match(line):
            return ""
    return ""


def _is_question(line: str) -> bool:
    is_quotation_or_heading = line.lstrip().startswith((">", "#"))
    return line.rstrip(_CLOSING_MARKUP).endswith(_QUESTION_MARKS) and not is_quotation_or_heading


GATE = Gate(
    name="plain-question",
    default="watch",
    rule="interaction",
    hears=(Stopping,),
    judge=judge,
)
