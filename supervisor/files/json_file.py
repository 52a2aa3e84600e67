"""Reading a user's JSON file, and changing it in the style in which they saved it."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from supervisor.files import jsonc
from supervisor.files.drafts import Drafts
from supervisor.files.text import VerbatimText
from supervisor.text.errors import UserError

_ADVICE = "Nothing was changed. Mend the file, then run this again."
_FIRST_INDENT = re.compile(r'\n([ \t]+)"')  # The blanks before the first key that starts a line.
_DEFAULT_INDENT = "  "
_DEFAULT_STYLE = VerbatimText("{\n}\n")


@dataclass(frozen=True)
class JsonFile:
    """A file with one JSON object, as it was read. One that is blank or does not exist reads as `{}`."""

    path: Path
    saved: VerbatimText
    data: dict[str, Any]

    @classmethod
    def read(
        cls, path: Path, drafts: Drafts | None = None, comments: bool = False, *, last_key_wins: bool = False
    ) -> "JsonFile":
        """Read the file as `drafts` has it, or else from the disk. Raises UserError if it is not a JSON object.

        With `comments`, it may have comments and trailing commas. With `last_key_wins`, it may have a key twice, as
        clients allow. Such a file is not to be written back.
        """
        content = (drafts or Drafts()).read(path)
        try:
            saved = VerbatimText.decode(content or b"")
            data = _parse(saved.text, comments=comments, last_key_wins=last_key_wins)
        except UnicodeError:
            raise UserError(f"{path}: not UTF-8 text. {_ADVICE}") from None
        except json.JSONDecodeError as error:
            raise UserError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}. {_ADVICE}") from None
        except (ValueError, RecursionError) as error:
            raise UserError(f"{path}: {error}. {_ADVICE}") from None
        if not isinstance(data, dict):
            raise UserError(f"{path}: not a JSON object. {_ADVICE}")
        return cls(path, saved, data)

    def change_to(self, data: dict[str, Any], drafts: Drafts) -> None:
        """Plan the change that makes the file hold `data`. If it does already, it stays untouched."""
        if data != self.data:
            drafts.write(self.path, self._content_with(data))

    def _content_with(self, data: dict[str, Any]) -> bytes:
        is_plain_json = jsonc.as_plain_json(self.saved.text) == self.saved.text
        if not is_plain_json:  # Writing it afresh would lose the comments.
            return replace(self.saved, text=jsonc.rewrite(self.saved.text, data)).encode()
        if not self.data:  # An empty object shows no style to follow.
            return _dump_like(_DEFAULT_STYLE, data)
        return _dump_like(self.saved, data)


def _parse(text: str, *, comments: bool, last_key_wins: bool = False) -> Any:
    if comments:
        text = jsonc.as_plain_json(text)
    if last_key_wins:
        return json.loads(text.rstrip() or "{}")
    return json.loads(text.rstrip() or "{}", object_pairs_hook=_refuse_duplicate_keys)


def _refuse_duplicate_keys(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """Make an object of its members. Of two with the same key, writing the file back would silently lose one."""
    by_key = dict(members)
    if len(by_key) < len(members):
        keys = [key for key, _ in members]
        duplicate = next(key for key in keys if keys.count(key) > 1)
        raise ValueError(f'"{duplicate}" is given twice')
    return by_key


def _dump_like(example: VerbatimText, data: dict[str, Any]) -> bytes:
    """Serialise `data` with the example's indent, escapes, line endings, final newline and byte order mark."""
    indent = _DEFAULT_INDENT
    if indented_key := _FIRST_INDENT.search(example.text):
        indent = indented_key[1]
    escapes_non_ascii = example.encode().isascii() and "\\u" in example.text
    text = json.dumps(data, indent=indent, ensure_ascii=escapes_non_ascii)
    if example.text.endswith("\n"):
        text += "\n"
    text = text.replace("\n", example.newline)
    # A lone surrogate has no form in UTF-8, so it goes back as the escape `\ud800` that it came from.
    return replace(example, text=text).encode(errors="backslashreplace")
