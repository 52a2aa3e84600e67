"""Finding the sessions in which a subject came up: by the words of a prompt, a command, or a file's path."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from supervisor.policy.models import RequiredRead, has_word
from supervisor.reports.usage import Usage
from supervisor.text.paths import matches

# How a session touched a file. These are topics of the log's counts.
FileTopic = Literal["read", "wrote"]


class TriggerSearch:
    """Searches a period's sessions. A subject is given in the form of a required read's triggers."""

    def __init__(self, usage: Usage) -> None:
        self._usage = usage
        self._sessions_by_file: dict[FileTopic, dict[tuple[str, str], set[str]]] = {}

    def sessions_meeting(self, trigger: RequiredRead, file_topics: Sequence[FileTopic]) -> set[str]:
        """Return the sessions that typed one of its words, ran one of its commands or touched one of its paths."""
        sessions: set[str] = set()
        if trigger.words:
            sessions |= self._sessions_with_words(trigger.words)
        if trigger.commands:
            sessions |= self._sessions_that_ran(trigger.commands)
        if trigger.paths:
            for topic in file_topics:
                sessions |= self._sessions_that_touched(trigger.paths, topic)
        return sessions

    def _sessions_with_words(self, words: Sequence[str]) -> set[str]:
        lowered_words = [word.lower() for word in words]
        sessions = set()
        for prompt in self._usage.prompts:
            lowered_text = prompt.text.lower()
            may_match = any(word in lowered_text for word in lowered_words)  # Far quicker than `has_word`.
            if may_match and any(has_word(prompt.text, word) for word in words):
                sessions.add(prompt.session)
        return sessions

    def _sessions_that_ran(self, commands: Sequence[str]) -> set[str]:
        """Match by the program and its first argument, since the counts keep little more than `git` and `push`."""
        sessions = set()
        for command in commands:
            program, *arguments = command.split()
            for count in self._usage.counts_of("ran", program):
                if not arguments or arguments[0] in count.detail.split():
                    sessions.add(count.session)
        return sessions

    def _sessions_that_touched(self, patterns: Sequence[str], topic: FileTopic) -> set[str]:
        """Return the sessions that read, or wrote, a file that one of the patterns matches in their project."""
        sessions: set[str] = set()
        for (path, project), file_sessions in self._files(topic).items():
            if matches(path, patterns, root=project, home=self._usage.home):
                sessions |= file_sessions
        return sessions

    def _files(self, topic: FileTopic) -> dict[tuple[str, str], set[str]]:
        """Group the sessions by path and project, so that each file is matched once, however many touched it."""
        if topic not in self._sessions_by_file:
            by_file = defaultdict(set)
            for count in self._usage.counts(topic):
                if session := self._usage.sessions.get(count.session):
                    by_file[count.name, session.project].add(session.id)
            self._sessions_by_file[topic] = by_file
        return self._sessions_by_file[topic]
