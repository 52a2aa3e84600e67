"""The user's harness (rules, skills, agents, hooks): what is installed, what is used, and what has drifted."""

from typing import Literal

from supervisor.events.base import Event, Value


class FacetUsed(Event):
    """A session has invoked or loaded one part of the harness."""

    kind = "facet-used"
    facet: Literal["skill", "agent", "rule", "mcp"]
    name: str


class FacetsOffered(Event):
    """What the client listed for the agent to choose from. Only transcripts tell this."""

    kind = "facets-offered"
    facet: Literal["skill", "agent", "mcp"]
    names: tuple[str, ...]


class HookRan(Event):
    """One of the user's own hooks has run. Only transcripts tell this."""

    kind = "hook-ran"
    command: str
    seconds: float = 0
    failed: bool = False


class FacetSeen(Value):
    """One part of the harness in a snapshot."""

    key: str
    standing_tokens: int = 0  # What every session pays for it.
    # The rest is empty in the snapshots of version 0.1.0.
    kind: str = ""
    name: str = ""
    delivery: str = ""
    client: str = ""
    project: str = ""
    plugin: str = ""
    digest: str = ""  # Of its text, by which it is known again after a move.
    faults: int = 0
    in_background: bool = False
    shared_with: tuple[str, ...] = ()  # The clients that load it besides `client`.


class HarnessSeen(Event):
    """A snapshot of the harness, from which a later report tells what was added and removed."""

    kind = "harness-seen"
    facets: tuple[FacetSeen, ...] = ()


class Installed(Event):
    """What an install left in a client's folder. An uninstall logs one with empty fields."""

    kind = "installed"
    client: str
    hook_lines: tuple[tuple[str, int], ...] = ()  # How many each file has.
    stamp: str = ""  # The file that lists what was installed.
    sources: tuple[str, ...] = ()  # The folders of the user's own layers.
    copies: tuple[tuple[str, str], ...] = ()  # Each with its source.


class Drift(Value):
    """One thing that is no longer as it was installed or declared."""

    kind: Literal["source-changed", "copy-edited", "file-missing", "stamp-missing", "hook-gone", "fact", "room"]
    subject: str
    message: str
    project: str = ""  # Empty for what concerns every project.
    since: float = 0
    heals: int = 0  # How often a fact's `heal` has run since it last held.


class DriftSeen(Event):
    """All that has drifted in one scope: `files`, or a project's facts, or a project's rooms."""

    kind = "drift-seen"
    scope: str
    drift: tuple[Drift, ...] = ()


class Swept(Event):
    """The checks of the finished rooms in a folder were run again."""

    kind = "swept"
    folder: str
    suspects: int = 0  # The rooms whose result no longer holds.
