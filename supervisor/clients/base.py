"""What every adapter provides, and the helpers that they share."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pydantic_core import from_json

from supervisor.clients.facet import Facet
from supervisor.clients.history import ReadingStats, Transcript
from supervisor.clients.sources import Rendering, SettingsTemplate, Source
from supervisor.events import Decision, Event, Stopping
from supervisor.events.activity import Activity, Passage
from supervisor.files.drafts import Drafts

MAX_IDENTIFIER = 200


class BadPayload(Exception):
    def __init__(self, cause: str, session: str = "") -> None:
        super().__init__(cause)
        self.session = session  # Where it can still be told.


class PreparedReply(NamedTuple):
    """What the shim does when the daemon is silent and the payload has these top-level members."""

    action: str  # `wait`, `always`, or `once:MEMBER`.
    members: Mapping[str, str]
    reply: bytes = b""


class Client(Protocol):
    name: str
    title: str
    can_ask: bool
    takes_comments: bool  # In its JSON settings.
    question_tool: str
    limits: tuple[str, ...]  # What it cannot tell or do.
    folder_variable: str
    home_folder_name: str
    instruction_prefixes: tuple[str, ...]

    def is_present(self) -> bool: ...

    def parse(self, payload: bytes, fields: Mapping[str, str]) -> Activity:
        """`fields` are those of the shim's request. Raises BadPayload."""

    def session_of(self, payload: bytes) -> str: ...

    def reply(self, activity: Activity, speech: "Speech") -> bytes: ...

    def prepared_replies(self, notice: str, refusal: str | None) -> list[PreparedReply]: ...

    def probe(self, session: str) -> bytes:
        """A harmless payload, to prove the chain."""

    def folder(self) -> Path: ...

    def harness_folders(self, project: str) -> list[Path]:
        """Where its agents and their contracts are, the one that wins first."""

    def transcripts_in(self, paths: Sequence[Path]) -> list[Transcript]:
        """Those in these places, by default the user's own, the oldest first."""

    def passages(self, files: Sequence[Path], stats: ReadingStats) -> Iterator[Passage]: ...

    def facets(self, projects: Sequence[str]) -> Iterator[Facet]:
        """The harness as the client loads it: the user's, the plugins' and these projects'."""

    def settings_files(self, project: str) -> list[Path]:
        """The files that may hold, or switch off, our hook lines."""

    def obstacle(self, project: str) -> str:
        """What keeps the client from running hooks that are wired, with its mend."""

    def hook_settings(self, hook_line: str) -> dict[str, Any]: ...

    def wire(self, drafts: Drafts, hook_line: str | None, status_line: str | None = None) -> None:
        """Put our hook lines in, or with None take them out. Raises UserError."""

    def render(self, sources: Sequence[Source], template: SettingsTemplate) -> Rendering: ...

    def facets_at(self, folder: str) -> Iterator[Facet]:
        """Those of any folder that may be a harness: the user's, a project, a plugin."""


@dataclass(frozen=True, slots=True)
class Speech:
    """A verdict, sorted by who hears what."""

    refusal: str = ""
    question: str = ""
    to_agent: str = ""
    to_user: str = ""

    @classmethod
    def of(cls, verdict: Decision, event: Event) -> "Speech":
        def reasons(*modes: str) -> list[str]:
            heard = (objection for objection in verdict.objections if objection.mode in modes)
            return [f"supervisor ({each.gate}, rule: {each.rule}): {each.reason}" for each in heard]

        def notices(listener: str) -> list[str]:
            return [f"supervisor: {notice.text}" for notice in verdict.notices if notice.to == listener]

        stopping = isinstance(event, Stopping)
        warnings = reasons("warn")
        if verdict.mode == "deny":
            refusal = reasons("deny", "ask") + warnings + notices("agent")
            return cls(refusal="\n".join(refusal), to_user="\n".join(notices("user") + warnings * stopping))
        return cls(
            question="\n".join(reasons("ask")),
            to_agent="" if stopping else "\n".join(warnings + notices("agent")),
            to_user="\n".join(warnings * stopping + notices("user")),
        )


def load_json(payload: bytes) -> Any:
    """Raises ValueError. Bytes that are not UTF-8 and lone surrogates become replacement characters."""
    try:
        return from_json(payload, cache_strings=False)
    except ValueError:
        try:
            loose = json.loads(payload.decode("utf-8-sig", errors="replace"))
            return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(loose, ensure_ascii=False)))
        except RecursionError:
            raise ValueError("it is nested too deeply") from None


class Fields:
    """A JSON object from a client, whose members may be missing or of any type."""

    __slots__ = ("raw",)

    def __init__(self, raw: object) -> None:
        self.raw: dict[str, Any] = raw if isinstance(raw, dict) else {}

    def text(self, name: str) -> str:
        value = self.raw.get(name)
        return value if isinstance(value, str) else ""

    def name(self, name: str) -> str:
        return self.text(name)[:MAX_IDENTIFIER].replace("\0", "")

    def names(self, name: str) -> tuple[str, ...]:
        value = self.raw.get(name)
        return (
            tuple(item[:MAX_IDENTIFIER] for item in value if isinstance(item, str)) if isinstance(value, list) else ()
        )

    def path(self, name: str) -> str:
        return self.text(name)[:4096].replace("\0", "")

    def number(self, name: str) -> int | None:
        value = self.raw.get(name)
        return int(value) if isinstance(value, int | float) and abs(value) < 2**53 else None

    def flag(self, name: str) -> bool:
        return self.raw.get(name) is True

    def child(self, name: str) -> "Fields":
        return Fields(self.raw.get(name))

    def children(self, name: str) -> list["Fields"]:
        value = self.raw.get(name)
        return [Fields(item) for item in value] if isinstance(value, list) else []
