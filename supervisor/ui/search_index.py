"""What a search needs beyond the overviews: each session's prompts, and the files that it changed.

It is kept in memory only, so there is no file from which a forgotten session would have to be erased.
"""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from supervisor.events import WITHHELD, FileEdited, Prompted
from supervisor.files.places import tilde
from supervisor.store.guest import GuestReader
from supervisor.store.queries import is_an_agents
from supervisor.store.rows import Row, decode
from supervisor.text.errors import UserError
from supervisor.text.titles import says_something, title_of
from supervisor.text.wording import one_line

_POSITIONS_PER_STEP = 20_000
_MAX_PROMPT_LENGTH = 2000
_PROMPTS_TRIED = 5


class SessionTexts(NamedTuple):
    """One session's texts, each of them once."""

    prompts: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    folded: str = ""  # All of them without case, a line each, so that a word takes one search.

    @property
    def last_request(self) -> str:
        """The latest prompt that says something. It tells where a session got to, as its title tells its start."""
        titles = map(title_of, reversed(self.prompts[1:][-_PROMPTS_TRIED:]))
        return next(filter(says_something, titles), "")

    def plus(self, prompts: Iterable[str], paths: Iterable[str]) -> "SessionTexts":
        all_prompts = tuple(dict.fromkeys((*self.prompts, *prompts)))
        all_paths = tuple(dict.fromkeys((*self.paths, *paths)))
        return SessionTexts(all_prompts, all_paths, "\n".join(all_prompts + all_paths).casefold())


class SearchIndex:
    """Reads the log from its start, a step at a time. `texts` is replaced and never changed."""

    def __init__(self, log: GuestReader) -> None:
        self.texts: Mapping[str, SessionTexts] = {}
        self._log = log
        self._position = 0

    def step_towards(self, end: int) -> bool:
        """Read some more of the log, and return whether this position is reached."""
        up_to = min(self._position + _POSITIONS_PER_STEP, end)
        if up_to > self._position:
            self._add(self._log.rows_of_kinds((Prompted.kind, FileEdited.kind), after=self._position, up_to=up_to))
        self._position = up_to
        return up_to == end

    def keep_only(self, sessions: Collection[str]) -> None:
        if any(session not in sessions for session in self.texts):
            self.texts = {session: texts for session, texts in self.texts.items() if session in sessions}

    def read_again(self, sessions: Collection[str]) -> None:
        """Start over for sessions that are back from their archives, since their rows return to their old positions."""
        self.texts = {session: texts for session, texts in self.texts.items() if session not in sessions}
        self._position = 0

    def _add(self, rows: list[Row]) -> None:
        prompts: defaultdict[str, list[str]] = defaultdict(list)
        paths: defaultdict[str, list[str]] = defaultdict(list)
        for row in rows:
            with contextlib.suppress(UserError, ValueError):  # The session's overview says that it cannot be read.
                match decode(row.kind, row.version, row.body):
                    case Prompted(text=text, by_agent=False) if text != WITHHELD:
                        prompts[row.session].append(one_line(text, _MAX_PROMPT_LENGTH))
                    case FileEdited(path=path):
                        paths[row.session].append(path)

        grown = {}
        for session in filter(is_an_agents, prompts.keys() | paths.keys()):
            short_paths = map(tilde, dict.fromkeys(paths[session]))
            grown[session] = self.texts.get(session, SessionTexts()).plus(prompts[session], short_paths)
        if grown:
            self.texts = {**self.texts, **grown}
