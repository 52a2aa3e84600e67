"""Expanding words as far as the text of a command line allows."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from supervisor.events import UNRESOLVED
from supervisor.shell.scope import Scope, Value
from supervisor.shell.syntax import Opaque, Substitution, Text, Variable, Word

BRACES = re.compile(r"\{([^{},]*(?:,[^{},]*)+)\}")
MAX_FIELDS = 64
MAX_VALUE = 4096


@dataclass(slots=True)
class Expansion:
    """The expansion of one command's words."""

    scope: Scope
    substitute: Callable[[Substitution], Value]
    used: list[Value] = field(default_factory=list)

    def text(self, word: Word) -> str:
        pieces = []
        for part in word:
            if isinstance(part, Text):
                pieces.append(part.value)
            elif isinstance(part, Opaque):
                Expansion(self.scope, self.substitute).text(part.parts)
                pieces.append(UNRESOLVED)
            else:
                value = self.scope.lookup(part.name) if isinstance(part, Variable) else self.substitute(part)
                self.used.append(value)
                pieces.append(value.text if len(value.text) <= MAX_VALUE else value.text[:MAX_VALUE] + UNRESOLVED)
        first = word[0] if word else None
        if isinstance(first, Text) and not first.quoted and first.value.partition("/")[0] == "~":
            pieces[0] = self.scope.lookup("HOME").text + first.value[1:]
        return "".join(pieces)

    def fields(self, word: Word) -> list[str]:
        text = self.text(word)
        if len(word) == 1 and isinstance(word[0], Variable) and not word[0].quoted:
            return text.split()[:MAX_FIELDS]
        has_braces = "{" in text and any(isinstance(p, Text) and not p.quoted and "{" in p.value for p in word)
        return with_braces_expanded(text) if has_braces and len(text) < 1000 else [text]


def with_braces_expanded(text: str) -> list[str]:
    done: list[str] = []
    waiting = [text]
    while waiting and len(done) + len(waiting) <= MAX_FIELDS:
        text = waiting.pop(0)
        if found := BRACES.search(text):
            waiting[:0] = [text[: found.start()] + choice + text[found.end() :] for choice in found[1].split(",")]
        else:
            done.append(text)
    return [*done, UNRESOLVED] if waiting else done
