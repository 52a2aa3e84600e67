"""Redacting stored rows on their way out of the machine, in an export or to a team's store.

Stored rows are never rewritten, and those of version 0.1.0 hold secrets that it missed. What the log keeps whole for
the gates' sake, the policy above all, is redacted here too.
"""

import json
from collections.abc import Iterable
from typing import Any

from pydantic_core import from_json

from supervisor.events import CallStarted, CheckRan, Event, PolicyInForce, Record
from supervisor.store.queries import Count
from supervisor.store.redaction import Redactor, redactors_by_session
from supervisor.store.rows import Row, decode, encode
from supervisor.text.redact import MASK, masked, redact, redact_json
from supervisor.text.secrets import shapes
from supervisor.text.secrets.values import telling_pieces

# The fields in which version 0.1.0 kept the words of a command without redacting them, and those with real folders.
_MADE_OF_WORDS = ("targets", "filters", "packages", "tags", "runner", "task", "opens", "path", "executes", "pattern")
_FOLDERS = ("cwd", "root", "tree")
# The policy's keys that hold regular expressions. `password=(\w+)` has no secret, and would not parse without its end.
_PATTERN_KEYS = ("content", "regex")


class OutgoingRows:
    """Redacts rows, which should come in their order: a secret that one gives away is taken out of the later ones."""

    def __init__(self) -> None:
        self._redactor_of = redactors_by_session()

    def redacted(self, row: Row) -> Row:
        """The very same row, unless it holds a secret."""
        redactor = self._redactor_of(row.session)
        redactor.start_afresh()
        if not redactor.may_change(row.body) and MASK not in row.body:
            return row
        event = decode(row.kind, row.version, row.body)
        if isinstance(event, CallStarted | CheckRan):
            _learn_from_command(redactor, event.command, from_json(row.body))
        redacted = _redacted_event(event, redactor)
        if redacted == event:
            return row
        return encode(row.session, Record(row.position, row.time, row.origin, redacted), row.id, row.took_us)

    def redacted_counts(self, counts: Iterable[Count]) -> list[Count]:
        """Counts name paths and commands too. Those that differed only in a secret become one."""
        by_key: dict[tuple[str, ...], Count] = {}
        for count in counts:
            redact_text = self._redactor_of(count.session).redacted_text
            count = count._replace(name=redact_text(count.name), detail=redact_text(count.detail))
            key = (count.topic, count.name, count.detail, count.session, count.day)
            if same := by_key.get(key):
                count = count._replace(times=count.times + same.times, amount=count.amount + same.amount)
            by_key[key] = count
        return list(by_key.values())


def _learn_from_command(redactor: Redactor, command: str, fields: dict[str, Any]) -> None:
    folders = _strings_under(_FOLDERS, fields)
    redactor.learn_from(command, folders)
    if MASK not in command:
        return
    # The value is gone from the command. An odd word that came from the command, and is not in it, must be that value.
    known = "\n".join([command, *folders])
    derived = " ".join(_strings_under((*_MADE_OF_WORDS, "argv"), fields))
    redactor.remember([piece for piece in telling_pieces(derived) if piece not in known])


def _strings_under(keys: tuple[str, ...], value: Any, key: str = "") -> list[str]:
    """The strings that any of these keys hold, at any depth of some JSON."""
    strings = []
    if isinstance(value, dict):
        for inner_key, item in value.items():
            strings += _strings_under(keys, item, inner_key)
    elif isinstance(value, list):
        for item in value:
            strings += _strings_under(keys, item, key)
    elif isinstance(value, str) and key in keys:
        strings.append(value)
    return strings


def _redacted_event(event: Event, redactor: Redactor) -> Event:
    if isinstance(event, PolicyInForce):
        policy = from_json(event.policy)
        text = event.policy
        if (redacted := redact_json(policy, dict.fromkeys(_PATTERN_KEYS, _redacted_pattern))) != policy:
            text = json.dumps(redacted, ensure_ascii=False, separators=(",", ":"))
        return event.model_copy(update={"policy": text, "problems": tuple(map(redact, event.problems))})
    if isinstance(event, CallStarted):  # It names guards by their patterns, which must stay as the policy has them.
        patterns = {
            "matched": tuple(map(_redacted_pattern, event.matched)),
            "undecided": tuple(map(_redacted_pattern, event.undecided)),
        }
        return redactor.redacted(event).model_copy(update=patterns)
    return redactor.redacted(event)


def _redacted_pattern(pattern: str) -> str:
    """Take out only the tokens that a pattern spells in full. The start of a private key is what a guard looks for."""
    return masked(pattern, shapes.tokens_in(pattern))
