"""A user's JSON file, changed in the style in which they saved it."""

import codecs
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from supervisor.files import jsonc
from supervisor.files.drafts import Drafts
from supervisor.text.errors import UserError

MEND = "Nothing was changed. Mend the file, then run this again."


def without_twins(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """Writing the file back would silently lose one of two members with the same name."""
    merged = dict(members)
    if len(merged) < len(members):
        names = [name for name, _ in members]
        raise ValueError(f'"{next(name for name in names if names.count(name) > 1)}" is given twice')
    return merged


@dataclass(frozen=True)
class JsonFile:
    path: Path
    content: bytes | None
    data: dict[str, Any]

    @classmethod
    def read(cls, path: Path, drafts: Drafts | None = None, comments: bool = False) -> "JsonFile":
        content = (drafts or Drafts()).read(path)
        try:
            text = (content or b"").decode("utf-8-sig")
            data = json.loads(
                (jsonc.blanked(text) if comments else text).rstrip() or "{}", object_pairs_hook=without_twins
            )
        except UnicodeError:
            raise UserError(f"{path}: not UTF-8 text. {MEND}") from None
        except json.JSONDecodeError as error:
            raise UserError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}. {MEND}") from None
        except (ValueError, RecursionError) as error:
            raise UserError(f"{path}: {error}. {MEND}") from None
        if not isinstance(data, dict):
            raise UserError(f"{path}: not a JSON object. {MEND}")
        return cls(path, content, data)

    def change_to(self, data: dict[str, Any], drafts: Drafts) -> None:
        if data != self.data:
            drafts.write(self.path, self.rendered(data))

    def rendered(self, data: dict[str, Any]) -> bytes:
        given = (self.content or b"").decode()
        if jsonc.blanked(given) != given:
            return jsonc.changed(given, data).encode()
        old = self.content if self.content and self.data else b"{\n}\n"
        indent = re.search(rb'\n([ \t]+)"', old)
        text = json.dumps(
            data, indent=indent[1].decode() if indent else 2, ensure_ascii=old.isascii() and b"\\u" in old
        )
        text += "\n" * old.endswith(b"\n")
        text = text.replace("\n", "\r\n") if b"\r\n" in old else text
        return codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8) + text.encode(errors="backslashreplace")
