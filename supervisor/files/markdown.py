"""A Markdown file with frontmatter, read as leniently as clients read it."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

from supervisor.files.text import decode_text

MAX_BYTES = 2 << 20
MAX_FRONTMATTER = 64 << 10
FRONTMATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
UNQUOTED = re.compile(r"^([\w-]+):[ \t]+(?![\"'|>])(.*[][{}*&#!%@`:].*)$", re.MULTILINE)
FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})(.*)")
Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # Every value stays text.


@dataclass(frozen=True)
class Document:
    text: str = ""
    body: str = ""
    keys: dict[str, Any] = field(default_factory=dict)
    problem: str = ""

    @classmethod
    def read(cls, path: str) -> "Document":
        if not os.path.isfile(path):
            cause = f"it links to {os.readlink(path)}, which is not there" if os.path.islink(path) else "it is missing"
            return cls(problem=cause)
        try:
            with open(path, "rb") as file:
                return cls.parse(decode_text(file.read(MAX_BYTES), errors="replace"))
        except OSError as error:
            return cls(problem=f"it cannot be read ({error.strerror})")

    @classmethod
    def parse(cls, text: str) -> "Document":
        found = FRONTMATTER.match(text)
        if not found or len(found[1]) > MAX_FRONTMATTER:
            is_torn = re.match(r"---[ \t]*\n[\w-]+:", text)
            return cls(text, text, problem="its frontmatter has no closing `---`" if is_torn else "")
        # Clients forgive a value that wanted quotes: `description: Use when: …`, `paths: *.py`.
        quoted = UNQUOTED.sub(lambda line: f"""{line[1]}: '{line[2].replace("'", "''")}'""", found[1])
        for attempt in (found[1], quoted):
            try:
                keys = yaml.load(attempt, Loader)
            except (yaml.YAMLError, RecursionError):
                continue
            return cls(text, text[found.end() :], keys if isinstance(keys, dict) else {})
        return cls(text, text[found.end() :], problem="its frontmatter is not valid YAML, so the client ignores it")

    def value(self, key: str) -> str:
        value = self.keys.get(key)
        return value.strip() if isinstance(value, str) else ""

    def flag(self, key: str) -> bool:
        return self.value(key).lower() in ("true", "yes")

    def values(self, key: str) -> tuple[str, ...]:
        """A list, or a text with commas. Those inside braces or brackets part nothing."""
        value = self.keys.get(key)
        if isinstance(value, list):
            return tuple(item.strip() for item in value if isinstance(item, str) and item.strip())
        parts = re.findall(r"(?:\{[^}]*\}|\([^)]*\)|[^,])+", self.value(key).removeprefix("[").removesuffix("]"))
        return tuple(filter(None, (part.strip(" \"'") for part in parts)))

    def line_of(self, key: str) -> int:
        found = re.search(rf"^{re.escape(key)}:", self.text, re.MULTILINE)
        return self.text.count("\n", 0, found.start()) + 1 if found else 1

    def with_keys(self, values: Mapping[str, str | None]) -> str:
        """The text with these keys set, or with None removed. All else stays as it is."""
        found = FRONTMATTER.match(self.text)
        head = found[1] if found else ""
        for key, value in values.items():
            line = "" if value is None else f"{key}: {value}\n"
            old = re.search(rf"^{re.escape(key)}:.*\n(?:[ \t-].*\n)*", head, re.MULTILINE)
            head = head[: old.start()] + line + head[old.end() :] if old else head + line
        return f"---\n{head}---\n{self.body}" if head else self.body

    def prose(self) -> Iterator[tuple[int, str]]:
        """The body's lines outside code blocks, with their numbers in the file."""
        fence, first = "", self.text.count("\n") - self.body.count("\n") + 1
        for number, line in enumerate(self.body.split("\n"), first):
            mark = FENCE.match(line)
            if mark and not fence and "`" not in mark[2]:
                fence = mark[1]
            elif mark and mark[1].startswith(fence) and fence and not mark[2].strip():
                fence = ""
            elif not fence:
                yield number, line

    def imports(self) -> Iterator[tuple[int, str]]:
        for number, line in self.prose():
            if "@" in line:
                found = re.findall(r"(?<!\S)@([~.\w/](?:[^\s\\#]|\\ )*)", re.sub(r"`[^`]*`", "", line))
                yield from ((number, path.replace("\\ ", " ").rstrip(".,;:)")) for path in found)
