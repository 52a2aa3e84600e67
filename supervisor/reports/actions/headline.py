"""The sentence that sums up the actions, at the top of the report and in the notice at a session's start.

It is made from the list itself and names every kind in it, so it cannot say less than the page. It quotes no name and
no prompt, because the log keeps it after a session is forgotten.
"""

from collections.abc import Mapping, Sequence

from supervisor.reports.actions.action import Action, ActionKind
from supervisor.reports.figures import time_span
from supervisor.text.wording import counted, listed

# For each kind: what its subjects are called, and what follows that word.
_SUBJECT_WORDS: Mapping[ActionKind, tuple[str, str]] = {
    "prune": ("unused facet", ""),
    "demote": ("facet", " to load less often"),
    "merge": ("duplicate", ""),
    "require": ("read", " to require always"),
    "plugin": ("unused plugin", ""),
    "server": ("unused MCP server", ""),
    "slow-hook": ("slow hook", ""),
    "failing-hook": ("failing hook", ""),
    "fault": ("fault", ""),
    "gate": ("gate", " to change"),
    "rule": ("rule", " to write"),
    "unheeded-rule": ("rule", " that you have to repeat"),
    "guard": ("guard", " to add"),
    "fact": ("outdated fact", ""),
}


def headline(actions: Sequence[Action]) -> str:
    """Sum up ranked actions, in their order."""
    if not actions:
        return "Nothing to do so far."
    by_kind: dict[ActionKind, list[Action]] = {}
    for action in actions:
        by_kind.setdefault(action.kind, []).append(action)
    phrases = [_phrase(kind, of_kind) for kind, of_kind in by_kind.items()]
    return f"{counted(len(actions), 'thing')} to do: {listed(phrases, limit=len(phrases))}."


def _phrase(kind: ActionKind, actions: Sequence[Action]) -> str:
    noun, ending = _SUBJECT_WORDS[kind]
    phrase = counted(sum(len(action.subjects) for action in actions), noun) + ending
    if seconds := sum(action.benefit.seconds for action in actions):
        failing = sum(action.benefit.faults for action in actions)
        failures = f", {failing:,} also failing" if failing else ""
        return f"{phrase} ({time_span(seconds)}{failures})"
    tokens = max(action.benefit.tokens for action in actions)
    if not tokens:
        return phrase
    if len(actions) == 1:
        return f"{phrase} ({actions[0].benefit})"
    # Those of several are not added, since they may be of different projects.
    return f"{phrase} (at least {counted(tokens, 'token')} a request)"
