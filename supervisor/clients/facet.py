"""One part of a harness, and how it reaches an agent."""

import os
from dataclasses import dataclass, field
from typing import Literal

from supervisor.files.markdown import Document
from supervisor.policy.models import RequiredRead
from supervisor.text.wording import tokens_in

Kind = Literal["instructions", "rule", "skill", "command", "agent", "hook", "mcp", "contract", "knowledge"]
# In every session; only its name and description are; once a matching file is touched; when somebody asks for it;
# read first by our policy, always or on a trigger; run by the client.
Delivery = Literal["always", "listed", "scoped", "on-demand", "required", "triggered", "run"]


@dataclass(eq=False)
class Facet:
    path: str
    kind: Kind
    name: str
    delivery: Delivery
    document: Document = field(default_factory=Document)
    client: str = ""
    project: str = ""  # Empty for what every project gets.
    plugin: str = ""
    aliases: tuple[str, ...] = ()
    scope: tuple[str, ...] = ()
    trigger: RequiredRead | None = None
    problem: str = ""
    unreachable: str = ""  # Why the client should not find it. A recorded use proves this wrong.
    installed: float = 0
    line: int = 1
    timeout: float | None = None  # A hook's, in seconds.
    enforces: bool = False  # A hook at a moment where it can hold the agent.
    scripts: tuple[str, ...] = ()  # The files that a hook runs.

    @property
    def is_entry(self) -> bool:
        """One of several in a file of settings."""
        return self.kind in ("hook", "mcp")

    @property
    def key(self) -> str:
        return f"{self.path}#{self.project}#{self.name}" if self.is_entry else self.path

    @property
    def root(self) -> str:
        """The file or folder that is all of it."""
        return os.path.dirname(self.path) if self.path.endswith("/SKILL.md") else self.path

    @property
    def tokens(self) -> int:
        return tokens_in(self.document.body)

    @property
    def standing_tokens(self) -> int:
        """What every session pays for it, used or not."""
        if self.delivery == "listed" and not self.unreachable and self.kind != "mcp":
            first_line = self.document.body.strip().partition("\n")[0][:100]
            return tokens_in(f"- {self.name}: {self.document.value('description') or first_line}")
        return self.tokens if self.delivery in ("always", "required") else 0

    @property
    def date(self) -> float:
        try:
            return max(os.stat(self.path).st_mtime, self.installed)
        except OSError:
            return float("inf")
