"""A user's .env file, to which we only add lines."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from supervisor.files.drafts import Drafts

SETTING = re.compile(r"^\ufeff?(?:export )?(\w+)=(.*?)\r?$\n?", re.MULTILINE)


@dataclass(frozen=True)
class EnvFile:
    path: Path
    text: str
    data: dict[str, Any]

    @classmethod
    def read(cls, path: Path, drafts: Drafts | None = None) -> "EnvFile":
        text = ((drafts or Drafts()).read(path) or b"").decode(errors="surrogateescape")
        return cls(path, text, dict(SETTING.findall(text)))

    def change_to(self, data: dict[str, Any], drafts: Drafts) -> None:
        text = SETTING.sub(lambda line: line[0] if data.get(line[1]) == self.data[line[1]] else "", self.text)
        for name in (name for name in data if data[name] != self.data.get(name)):
            text += "\n" * (text[-1:] not in ("", "\n")) + f"{name}={data[name]}\n"
        if text != self.text:
            drafts.write(self.path, text.encode(errors="surrogateescape"))
