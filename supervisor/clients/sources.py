"""A harness's sources in neutral terms, as a client gets them to render."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from supervisor.files.markdown import Document
from supervisor.text.errors import UserError
from supervisor.text.wording import nearest

TIERS = ("large", "medium", "small")
TOOLS = ("read", "search", "edit", "shell", "agent", "skill", "ask", "web_fetch", "web_search")
TOOL_KEYS = ("tools", "allowed-tools")


@dataclass(frozen=True)
class Rendered:
    origin: Path
    content: bytes
    executable: bool = False


@dataclass(frozen=True)
class Source:
    """With its templates filled in, and what it inlines."""

    name: str  # Its path within its layer.
    origin: Path
    content: bytes
    executable: bool = False
    document: Document = field(default_factory=Document)
    model: str = ""  # The client's, for its tier.

    @property
    def folder(self) -> str:
        return self.name.partition("/")[0]

    @property
    def has_tier(self) -> bool:
        return bool(self.document.value("model"))

    def rendered(self, keys: Mapping[str, str | None]) -> Rendered:
        """With these keys of its frontmatter set, or with None removed."""
        content = self.document.with_keys(keys).encode() if keys and self.name.endswith(".md") else self.content
        return Rendered(self.origin, content, self.executable)

    def tools(self, key: str, names: Mapping[str, str], mcp: str) -> list[str]:
        """`names` has the client's tools for each of ours, and `mcp` its way to name a server's tool."""
        found = []
        for tool in self.document.values(key):
            if tool.startswith("mcp/") and mcp:
                _, server, name = [*tool.split("/", 2), "*"][:3]
                found.append(mcp.format(server=server, tool=name))
            elif tool in names:
                found += names[tool].split()
            else:
                mend = "This client lacks it." if tool in TOOLS else f"Did you mean `{nearest(tool.lower(), TOOLS)}`?"
                raise UserError(f"{self.origin}, line {self.document.line_of(key)}: no tool `{tool}`. {mend}")
        return list(dict.fromkeys(found))


class Server(BaseModel):
    """An MCP server. `env` names variables that it gets from the client's environment, so no secret is written."""

    model_config = ConfigDict(extra="forbid")

    command: list[str] = []
    url: str = ""
    env: list[str] = []


class Commands(BaseModel):
    model_config = ConfigDict(extra="forbid")

    deny: list[str] = []
    ask: list[str] = []
    allow: list[str] = []


class SettingsTemplate(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str = ""
    unreadable: list[str] = []
    shell: Commands = Commands()
    mcp: dict[str, Server] = {}
    own: dict[str, Any] = {}  # The client's own table.


@dataclass(frozen=True)
class Rendering:
    files: dict[str, Rendered]  # By path within the client's folder.
    settings: dict[str, dict[str, Any]]  # What to merge into each of its files of settings.
    inputs: tuple[Path, ...] = ()  # The user's own files that went into it.
