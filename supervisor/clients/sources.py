"""What `Adapter.render` takes and returns.

A harness is written once: in neutral terms, with tiers for models and our own words for tools, or in those of any
client. An adapter gets its files as `Source`s and its settings as a `SettingsTemplate`, and returns a `Rendering`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from supervisor.clients.vocabulary import NamedTool, translate_tools
from supervisor.files.markdown import Document
from supervisor.text.errors import UserError

TOOL_KEYS = ("tools", "allowed-tools")  # The keys of frontmatter that list tools.


class SourceNote(NamedTuple):
    """Tells the user of something in their sources that a client does not get as it is written."""

    subject: str  # Mostly a source's path within its layer.
    reason: str  # A phrase. Notes with the same one are shown together.


@dataclass(frozen=True)
class Rendered:
    """One file, as it is to be installed."""

    origin: Path  # The file that it was made from, where a change belongs.
    content: bytes
    executable: bool = False
    mode: int | None = None  # Its permissions, if they are to be exactly these.


@dataclass(frozen=True)
class Source:
    """One file of a harness, with its templates filled in and what it inlines added."""

    name: str  # Its path within its layer, such as `agents/auditor.md`. An instruction file has the client's name.
    origin: Path
    content: bytes
    executable: bool = False
    document: Document = field(default_factory=Document)  # Empty unless it is Markdown, and may be rewritten.
    model: str = ""  # The client's model for the one that it names. Empty where the client is to choose.
    named_tools: Mapping[str, tuple[NamedTool, ...]] = field(default_factory=dict)  # By the key that lists them.
    is_native: bool = False  # Whether it was adopted from this client,
    is_foreign: bool = False  # or from another.
    mode: int | None = None  # The permissions of a native one.

    @property
    def folder(self) -> str:
        """The top folder that it is in, such as `agents`."""
        return self.name.partition("/")[0]

    @property
    def has_tier(self) -> bool:
        return bool(self.document.value("model"))

    def model_key(self) -> dict[str, str | None]:
        """Return the key for `rendered` that replaces its tier by the model, or removes a tier that has no model."""
        if not self.has_tier or not self.named_tools:  # Only an agent, a command and a skill have a model.
            return {}
        return {"model": self.model or None}

    def rendered(self, keys: Mapping[str, str | None]) -> Rendered:
        """Return the file with these keys of its frontmatter set, or with None removed."""
        content = self.content
        if keys and self.name.endswith(".md"):
            content = self.document.with_keys(keys).encode()
        return Rendered(self.origin, content, self.executable, self.mode)

    def tools(self, key: str, names: Mapping[str, str], mcp: str) -> list[str]:
        """Translate the tools that the frontmatter lists under `key`. Raises UserError for one that the client lacks.

        `names` has the client's tools for each of ours, with spaces between them. `mcp` is its pattern for a tool of an
        MCP server, such as `mcp__{server}__{tool}`.
        """
        translated, lost = translate_tools(self.named_tools.get(key, ()), names, mcp)
        if lost:
            place = f"{self.origin}, line {self.document.line_of(key)}"
            raise UserError(f"{place}: no tool `{lost[0].written}`. This client lacks it.")
        return translated


class McpServer(BaseModel):
    """An MCP server, which the client starts with `command` or reaches at `url`."""

    model_config = ConfigDict(extra="forbid")

    command: list[str] = []
    url: str = ""
    env: list[str] = []  # Names of variables that it gets from the client's environment, so that no secret is written.


class Commands(BaseModel):
    """Patterns of shell commands, by what the client itself is to do about them."""

    model_config = ConfigDict(extra="forbid")

    deny: list[str] = []
    ask: list[str] = []
    allow: list[str] = []


class SettingsTemplate(BaseModel):
    """A harness's `settings.toml`, as it applies to one client."""

    model_config = ConfigDict(extra="forbid")

    model: str = ""
    unreadable: list[str] = []  # Patterns of the files that agents may not read.
    shell: Commands = Commands()
    mcp: dict[str, McpServer] = {}
    own: dict[str, Any] = {}  # The table named for the client, in its own terms. It wins over the neutral keys.


@dataclass(frozen=True)
class Rendering:
    """All that is to be installed for one client. Paths are relative to the client's folder."""

    files: dict[str, Rendered]
    settings: dict[str, dict[str, Any]]  # What to merge into each of its files of settings.
    inputs: tuple[Path, ...] = ()  # The user's own files that went into it. A change in one of them is drift.
    notes: tuple[SourceNote, ...] = ()
