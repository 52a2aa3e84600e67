"""Saying each thing once, where several gates rest on one fact.

Every objection is logged with its whole reason, so that it stands alone in `why` and in reports. Only what the client
is told gets shorter.
"""

from collections.abc import Sequence
from typing import NamedTuple

from supervisor.events import MODES, Objection
from supervisor.gates.base import Violation


class Raised(NamedTuple):
    """An objection, with the violation that it was made from."""

    objection: Objection
    violation: Violation

    @property
    def closing(self) -> str:
        """What the situation has added to the gate's reason, such as that nobody is there to consent."""
        return self.objection.reason.removeprefix(self.violation.reason)


def without_repeats(raised: Sequence[Raised], said_first: Sequence[str]) -> tuple[Objection, ...]:
    """Give a `brief` to each objection that would repeat one that is told before it, or a text in `said_first`."""
    objections = [each.objection for each in raised]
    said = list(said_first)
    # The strictest are told first.
    for index in sorted(range(len(raised)), key=lambda index: -MODES.index(objections[index].mode)):
        objection = objections[index]
        if objection.mode == "watch":
            break
        brief = _news_in(raised[index], said)
        if brief != objection.reason:
            objections[index] = objection.model_copy(update={"brief": brief})
        said.append(objection.reason)
    return tuple(objections)


def _news_in(raised: Raised, said: Sequence[str]) -> str:
    """What an objection adds to the texts that come before it."""
    news = raised.violation.reason
    echo = raised.violation.echo
    if echo and any(fact in text for fact in echo.facts for text in said):
        news = echo.rest
    if not any(text.endswith(raised.closing) for text in said):
        news += raised.closing
    return news.strip()
