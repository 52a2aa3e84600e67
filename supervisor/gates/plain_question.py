"""No turn that ends on a question in prose, where the client has a tool for asking."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from supervisor.events import Stopping
from supervisor.gates.base import Finding, Gate, Violation
from supervisor.policy.models import Policy
from supervisor.state.session import Session

CHOICE = re.compile(r"\s*(?:[-*•]|\(?\w[.)])\s")


def judge(policy: Policy, state: Session, stop: Stopping) -> Iterator[Finding]:
    tool = state.context.question_tool
    if tool and not (stop.agent or state.context.unattended or state.asked) and ends_on_a_question(stop.message):
        yield Violation(f"The message ends on a question in prose. Ask it with the {tool} tool.")


def ends_on_a_question(message: str) -> bool:
    def is_question(line: str) -> bool:
        return line.rstrip(" *_)\r").endswith(("?", "？")) and not line.lstrip().startswith((">", "#"))  # noqa: RUF001

    from_the_end = (line for line in reversed(message.split("\n")) if line.strip())
    before_its_choices = dropwhile(lambda line: CHOICE.match(line) and not is_question(line), from_the_end)
    return is_question(next(before_its_choices, ""))


GATE = Gate("plain-question", "watch", "interaction", (Stopping,), judge)
