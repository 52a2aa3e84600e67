"""Saying each thing once, where several gates rest on one fact.

Every objection is logged with its whole reason, so that it stands alone in `why` and in reports. Only what the client
is told gets shorter.
"""

from collections.abc import Sequence
from typing import NamedTuple

from supervisor.events import MODES, Objection
from supervisor.gates.base import Violation


class DraftObjection(NamedTuple):
    """An objection, with the violation that it was made from."""

    objection: Objection
    violation: Violation

    @property
    def closing(self) -> str:
        """What the situation has added to the gate's reason, such as that nobody is there to consent."""
        return self.objection.reason.removeprefix(self.violation.reason)


def without_repeats(drafts: Sequence[DraftObjection], said_first: Sequence[str]) -> tuple[Objection, ...]:
    """Give a `brief` to each objection that would repeat one that is told before it, or a text in `said_first`."""
    objections = [each.objection for each in drafts]
    said = list(said_first)
    # The strictest are told first.
    for index in sorted(range(len(drafts)), key=lambda index: -MODES.index(objections[index].mode)):
        objection = objections[index]
        if objection.mode == "watch":
            break
        brief = _news_in(drafts[index], said)
        if brief != objection.reason:
            objections[index] = objection.model_copy(update={"brief": brief})
        said.append(objection.reason)
    return tuple(objections)


def _news_in(draft: DraftObjection, said: Sequence[str]) -> str:
    """What an objection adds to the texts that come before it."""
    news = draft.violation.reason
    overlap = draft.violation.overlap
    if overlap and any(fact in text for fact in overlap.facts for text in said):
        news = overlap.rest
    if not any(text.endswith(draft.closing) for text in said):
        news += draft.closing
    return news.strip()
