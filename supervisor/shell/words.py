"""Expanding words as far as the text of a command line allows."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import bracex

from supervisor.events import UNRESOLVED
from supervisor.shell.budget import WorkBudget
from supervisor.shell.scope import Scope, ShellValue
from supervisor.shell.syntax import Opaque, Substitution, Text, Variable, Word, WordPart

_MAX_FIELDS = 64
_MAX_VALUE = 4096
_MAX_BRACED_WORD = 1000

# Choices in braces that hold no other braces: `{js,ts}`.
_BRACES = re.compile(r"\{([^{},]*+(?>(?:,[^{},]*+)+))\}")
# A range in braces: `{1..10}`, `{01..20..2}` or `{a..f}`.
_RANGE = re.compile(r"\{(?:-?\d+\.\.-?\d+|[A-Za-z]\.\.[A-Za-z])(?:\.\.-?\d+)?\}")


@dataclass(slots=True)
class Expander:
    """Expands the words of one command, and notes the values that went into them."""

    scope: Scope
    substitute: Callable[[Substitution], ShellValue]  # Follows the commands in `$(...)`.
    budget: WorkBudget
    used: list[ShellValue] = field(default_factory=list)

    def expand_to_text(self, word: Word) -> str:
        """A word as one text, as for the value of an assignment or the target of a redirect."""
        pieces = []
        for part in word:
            if isinstance(part, Text):
                pieces.append(part.value)
            else:
                pieces.append(self._expand_part(part))
        if word and _is_home_folder(word[0]):
            pieces[0] = self.scope.lookup("HOME").text + pieces[0].removeprefix("~")
        return "".join(pieces)

    def expand_all(self, words: list[Word]) -> list[str]:
        """The arguments that some words become. Where the budget runs out, one unresolved word stands for the rest."""
        arguments: list[str] = []
        for word in words:
            if arguments and self.budget.is_spent:
                return [*arguments, UNRESOLVED]
            expanded = self._expand_to_arguments(word)
            self.budget.pay_for_arguments(expanded)
            arguments += expanded
        return arguments

    def _expand_to_arguments(self, word: Word) -> list[str]:
        """An unquoted variable and `{a,b}` may give several."""
        text = self.expand_to_text(word)
        if len(word) == 1 and isinstance(word[0], Variable) and not word[0].quoted:
            is_split = self.scope.dialect.may_be_bash or word[0].splits or word[0].name == "@"
            if is_split or not text:
                return text.split()[:_MAX_FIELDS]
            return [text]
        if "{" in text and len(text) < _MAX_BRACED_WORD and _has_unquoted_brace(word):
            return _expand_braces(text)
        return [text]

    def _expand_part(self, part: Variable | Substitution | Opaque) -> str:
        if self.budget.is_spent:
            return UNRESOLVED
        if isinstance(part, Opaque):
            # The commands inside it run, but their values do not arrive in the word as they are.
            Expander(self.scope, self.substitute, self.budget).expand_to_text(part.parts)
            return UNRESOLVED
        if isinstance(part, Variable):
            value = self.scope.lookup(part.name)
        else:
            value = self.substitute(part)
        self.used.append(value)
        self.budget.pay_for_copy(value.text[:_MAX_VALUE])
        if len(value.text) > _MAX_VALUE:
            return value.text[:_MAX_VALUE] + UNRESOLVED
        return value.text


def _is_home_folder(part: WordPart) -> bool:
    return isinstance(part, Text) and not part.quoted and part.value.partition("/")[0] == "~"


def _has_unquoted_brace(word: Word) -> bool:
    return any(isinstance(part, Text) and not part.quoted and "{" in part.value for part in word)


def _expand_braces(word: str) -> list[str]:
    """Turn `a.{js,ts}` into `a.js` and `a.ts`. Where that gives too many, one unresolved word stands for the rest."""
    expanded: list[str] = []
    waiting = [_RANGE.sub(_choices_of_range, word)]
    while waiting and len(expanded) + len(waiting) <= _MAX_FIELDS:
        text = waiting.pop(0)
        if braces := _BRACES.search(text):
            choices = [text[: braces.start()] + choice + text[braces.end() :] for choice in braces[1].split(",")]
            waiting = choices + waiting
        else:
            expanded.append(text)
    if waiting:
        expanded.append(UNRESOLVED)
    return expanded


def _choices_of_range(written: re.Match[str]) -> str:
    """Turn `{1..3}` into `{1,2,3}`. One with too many choices becomes a glob that matches them all."""
    try:
        choices = bracex.expand(written[0], limit=_MAX_FIELDS)
    except bracex.ExpansionLimitException:
        return "[0-9-]*"
    if len(choices) == 1:
        return choices[0]
    return "{" + ",".join(choices) + "}"
