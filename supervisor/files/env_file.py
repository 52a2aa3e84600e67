"""Adding variables to a user's `.env` file and taking them out again, with every other byte left as it is."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from supervisor.files.drafts import Drafts
from supervisor.files.text import BYTE_ORDER_MARK, VerbatimText
from supervisor.text.errors import UserError

# A whole line such as `KEY=value` or `export KEY=value`. Where files were joined, any line may start with a mark.
_ASSIGNMENT = re.compile(rf"^{BYTE_ORDER_MARK}?(?:export )?(?P<name>\w+)=(?P<value>.*?)\r?$\n?", re.MULTILINE)
_KEEP_BAD_BYTES = "surrogateescape"


@dataclass(frozen=True)
class EnvFile:
    """A `.env` file as it was read. One that does not exist reads as empty."""

    path: Path
    saved: VerbatimText
    data: dict[str, Any]  # Each variable's value, as it is written.

    @classmethod
    def read(cls, path: Path, drafts: Drafts | None = None) -> "EnvFile":
        """Read the file as `drafts` has it, or else from the disk."""
        content = (drafts or Drafts()).read(path)
        saved = VerbatimText.decode(content or b"", _KEEP_BAD_BYTES)
        return cls(path, saved, data=dict(_ASSIGNMENT.findall(saved.text)))

    def change_to(self, data: dict[str, Any], drafts: Drafts) -> None:
        """Plan the change that makes the file hold `data`. New and changed variables go at the end."""
        outdated = {name for name, value in self.data.items() if data.get(name) != value}
        new_lines = [f"{name}={value}\n" for name, value in data.items() if value != self.data.get(name)]
        changed = _without_variables(self.saved, outdated)
        if new_lines:
            changed = self._with_lines(changed, new_lines)
        if changed != self.saved:
            drafts.write(self.path, changed.encode(_KEEP_BAD_BYTES))

    def _with_lines(self, old: VerbatimText, lines: list[str]) -> VerbatimText:
        if "\0" in old.text:  # That is how UTF-16 reads. With our lines, the file would be in two encodings.
            raise UserError(f"{self.path}: not UTF-8 text. Nothing was changed. Save it as UTF-8, then run this again.")
        text = old.text
        is_empty = not text and not old.has_bom
        if not is_empty and not text.endswith("\n"):
            text += "\n"
        return VerbatimText(text + "".join(lines), has_bom=old.has_bom)


def _without_variables(old: VerbatimText, names: set[str]) -> VerbatimText:
    """Drop the lines that set these variables. A byte order mark goes with the line in which it stands."""

    def keep_or_drop(line: re.Match[str]) -> str:
        return "" if line["name"] in names else line[0]

    first_line = _ASSIGNMENT.match(old.text)
    drops_first_line = first_line is not None and first_line["name"] in names
    return VerbatimText(_ASSIGNMENT.sub(keep_or_drop, old.text), has_bom=old.has_bom and not drops_first_line)
