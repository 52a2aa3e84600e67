"""`Facet`, the neutral description of one part of a harness.

A harness is all that a user gives a client to steer its agents. Each rule, skill, agent or hook in it is a facet.
"""

import os
from dataclasses import dataclass, field
from typing import Literal

from supervisor.files.markdown import Document
from supervisor.policy.models import RequiredRead
from supervisor.text.wording import tokens_in

Kind = Literal["instructions", "rule", "skill", "command", "agent", "hook", "mcp", "contract", "knowledge"]

# How a facet reaches an agent.
Delivery = Literal[
    "always",  # It is in every session.
    "listed",  # Its name and description are in every session, and the rest comes when it is used.
    "scoped",  # It comes once a matching file is touched.
    "on-demand",  # It comes when somebody asks for it.
    "required",  # Our policy has every agent read it first.
    "triggered",  # Our policy has an agent read it on a trigger.
    "run",  # The client runs it.
]

ALWAYS_LOADED: tuple[Delivery, ...] = ("always", "required")  # With these, every session pays for the whole text.

_LISTED_LINE_LENGTH = 100  # How much of its first line stands in for a missing description.
_LISTED_DESCRIPTION_LENGTH = 1536  # Where the listing cuts off the description of a skill or command.


@dataclass(eq=False)
class Facet:
    """One part of a harness: where it is, what it says, and how it reaches an agent."""

    path: str
    kind: Kind
    name: str
    delivery: Delivery
    document: Document = field(default_factory=Document)
    client: str = ""  # The first that loads it. Empty for what agents of any client get.
    project: str = ""  # Empty for what every project gets.
    plugin: str = ""  # The plugin that brings it, if any.
    aliases: tuple[str, ...] = ()  # Other names under which its use may be recorded.
    scope: tuple[str, ...] = ()  # The patterns of the files that bring in a scoped facet.
    trigger: RequiredRead | None = None  # The entry of the policy that has it read.
    problem: str = ""  # What is wrong with it, in words for the user.
    unreachable: str = ""  # Why the client should not find it. A recorded use proves this wrong.
    installed: float = 0  # When its plugin was installed.
    line: int = 1  # Where it is in a file of settings.
    timeout: float | None = None  # A hook's limit, in seconds.
    enforces: bool = False  # It is a hook at a moment where it can hold the agent.
    scripts: tuple[str, ...] = ()  # The files that a hook runs.
    programs: tuple[str, ...] = ()  # Those of them that it starts without an interpreter.
    in_background: bool = False  # It is a hook that the client does not wait for.
    mend: str = ""  # What to do about its being unreachable, as a sentence.
    imported_by: str = ""  # The file whose `@path` brings it in, if that is how it is loaded.
    loaded_text: str | None = None  # What the client sends of it, where that is not the whole body.
    is_setting: bool = False  # A setting brings it in, as with memory or an output style. It is not ours to move.
    shared_with: tuple[str, ...] = ()  # The other clients that load it.
    unseen_in: tuple[str, ...] = ()  # The clients that load it, and may use it without leaving a trace.

    @property
    def clients(self) -> tuple[str, ...]:
        """All that load it. There are none if it does not come through a client."""
        if not self.client:
            return ()
        return (self.client, *self.shared_with)

    def is_for(self, client: str) -> bool:
        """Whether this client's agents get it."""
        return not self.client or client == self.client or client in self.shared_with

    def shares_a_client_with(self, other: "Facet") -> bool:
        """Whether some client's agents get both."""
        return not other.client or any(self.is_for(client) for client in other.clients)

    @property
    def is_entry(self) -> bool:
        """Whether it is one of several in a file of settings, and so has no file of its own."""
        return self.kind in ("hook", "mcp")

    @property
    def key(self) -> str:
        """What identifies it in the log, from one inventory to the next."""
        if self.is_entry:
            return f"{self.path}#{self.project}#{self.name}"
        return self.path

    @property
    def root(self) -> str:
        """The file or folder that is all of it. A skill is a whole folder."""
        if self.path.endswith("/SKILL.md"):
            return os.path.dirname(self.path)
        return self.path

    @property
    def tokens(self) -> int:
        """What its whole text costs when it is loaded."""
        return tokens_in(self._whole_text())

    @property
    def standing_tokens(self) -> int:
        """What every session pays for it, used or not."""
        return tokens_in(self.standing_text)

    @property
    def standing_text(self) -> str:
        """What every session gets of it."""
        if self.unreachable:
            return ""
        if self.delivery in ALWAYS_LOADED:
            return self._whole_text()
        if self.delivery == "listed" and self.kind != "mcp":
            return f"- {self.name}: {self._listed_description()}"
        return ""

    def _whole_text(self) -> str:
        if self.loaded_text is None:
            return self.document.body
        return self.loaded_text

    def _listed_description(self) -> str:
        first_line = self.document.body.strip().partition("\n")[0]
        description = self.document.value("description") or first_line[:_LISTED_LINE_LENGTH]
        if self.kind == "agent":
            tools = ", ".join(self.document.values("tools")) or "All tools"
            return f"{description} (Tools: {tools})"
        if occasion := self.document.value("when_to_use"):
            description = f"{description} - {occasion}"
        return description[:_LISTED_DESCRIPTION_LENGTH]

    @property
    def date(self) -> float:
        """Since when it has been there as it is. If its file is gone, that is later than any session."""
        try:
            return max(os.stat(self.path).st_mtime, self.installed)
        except OSError:
            return float("inf")
