"""Gives a rule's file the key `paths:`, and takes it out again. All other bytes stay as the user saved them."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from supervisor.files.markdown import Document
from supervisor.files.text import VerbatimText, decode_text

SCOPE_KEY = "paths"

_OPENING = re.compile(r"---[ \t]*\r?\n")
_EMPTY_FRONTMATTER = re.compile(r"\A---[ \t]*\r?\n---[ \t]*\r?\n")
_SCOPE_ENTRY = re.compile(rf"^{SCOPE_KEY}:.*\n(?:(?:[ \t]|- ).*\n)*", re.MULTILINE)  # With the lines that continue it.
_KEEP_BAD_BYTES = "surrogateescape"


def with_scope(content: bytes, patterns: Sequence[str]) -> bytes | None:
    """A rule's content with `paths:` added. None if it would then not say just what it said before, in that scope."""
    saved = VerbatimText.decode(content, _KEEP_BAD_BYTES)
    before = _parse(content)
    if "\0" in saved.text or SCOPE_KEY in before.keys:  # The first is a sign of UTF-16.
        return None
    lines = [f"{SCOPE_KEY}:", *(f"  - {json.dumps(pattern, ensure_ascii=False)}" for pattern in patterns)]
    opening = _OPENING.match(saved.text)
    offset = 0
    if opening and has_frontmatter(content):
        offset = opening.end()
    else:
        lines = ["---", *lines, "---"]
    added = "".join(line + saved.newline for line in lines)
    scoped = replace(saved, text=saved.text[:offset] + added + saved.text[offset:]).encode(_KEEP_BAD_BYTES)

    after = _parse(scoped)
    if after.body != before.body or after.keys != {**before.keys, SCOPE_KEY: list(patterns)}:
        return None
    return scoped


def without_scope(content: bytes, *, keeps_frontmatter: bool) -> bytes:
    """A rule's content less its `paths:`, and unless `keeps_frontmatter`, less a frontmatter that is then empty."""
    saved = VerbatimText.decode(content, _KEEP_BAD_BYTES)
    text = _SCOPE_ENTRY.sub("", saved.text, count=1)
    if not keeps_frontmatter:
        text = _EMPTY_FRONTMATTER.sub("", text)
    return replace(saved, text=text).encode(_KEEP_BAD_BYTES)


def scope_of(content: bytes) -> tuple[str, ...]:
    return _parse(content).values(SCOPE_KEY)


def has_frontmatter(content: bytes) -> bool:
    document = _parse(content)
    return document.body != document.text


def _parse(content: bytes) -> Document:
    return Document.parse(decode_text(content, errors="replace"))
