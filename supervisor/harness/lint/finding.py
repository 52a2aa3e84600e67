"""What lint reports, and what its checks share."""

from typing import Literal, NamedTuple

from supervisor.clients.claude import settings
from supervisor.clients.facet import Facet
from supervisor.text.paths import inside

# A fault keeps something from working as its author meant. A note may be worth a look, and sets no exit status.
Level = Literal["fault", "note"]


class LintFinding(NamedTuple):
    """One finding in a facet. The field names are keys of `lint --json`."""

    path: str
    line: int
    rule: str  # The name of the lint rule that found it.
    message: str  # What is wrong.
    mend: str  # What to do about it.
    level: Level = "fault"
    other_paths: tuple[str, ...] = ()  # Of further facets that the same cause keeps out of the client's reach.


def fault_if(is_fault: bool) -> Level:
    if is_fault:
        return "fault"
    return "note"


def is_in_claudes_folder(facet: Facet) -> bool:
    """Whether Claude Code reads a facet as it stands. Sources and collections are yet to be installed somehow."""
    return "/.claude/" in facet.path or inside(facet.path, str(settings.user_folder()))
