"""Splits HTML into its pieces, and finds the wording and styles among them.

Pages are mostly templates, which an HTML parser would misread: it lowers the case of names, and knows no `{a < b}`.
So this only takes away what is plainly text or style, and leaves all else as it is written.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

# Each alternative also ends at the end of the text, so that none is tried twice.
_PIECE = re.compile(
    r"(?P<comment><!--.*?(?:-->|\Z))"
    r"|(?P<code><\?.*?(?:\?>|\Z)|<%.*?(?:%>|\Z))"
    r"""|(?P<tag></?[A-Za-z!](?>(?:[^>"']++|"[^"]*+"?|'[^']*+'?)*)>?)"""
    r"|(?P<text>[^<]++|<)",
    re.DOTALL,
)
_RAW_ELEMENT = re.compile(r"<(script|style|textarea)[\s>]", re.IGNORECASE)
_TAG_PART = re.compile(r"""(?>(?:[^\s"']++|"[^"]*+"?|'[^']*+'?)+)""")  # The name, or one attribute: `href="a b"`.
# An attribute that only styles or words, with no expression in it: `class="wide"`.
_SURFACE_ATTRIBUTE = re.compile(r"""(?:class|style|title|alt|placeholder|aria-label)=(?:"[^"{}<$]*"|'[^'{}<$]*')""")
# Text that is a template's code without any brace: front matter, `@if (a)`, `[[ a ]]`.
_TEMPLATE_SIGN = re.compile(r"\A---\n|(?<!\w)@\w+ ?[(.]|\[[\[%]")
_HTML_OPENING = re.compile(
    r"\s*<(?:!doctype html|html|head|body|style|div|span|p|h[1-6]|ul|ol|li|table|tr|td|a|b|i|em|strong|button|label"
    r"|section|header|footer|main|nav|form)[\s>]",
    re.IGNORECASE,
)
_BRACE = re.compile(r"[{}]")


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch of a page. `code` is a template's expression, or anything else that must stay as it is."""

    kind: Literal["comment", "code", "tag", "text", "script", "style"]
    text: str
    opening_tag: str = ""  # Of a script or style.


def is_html(text: str) -> bool:
    """Whether a string starts as a page or a part of one does. Other XML is data."""
    return _HTML_OPENING.match(text) is not None


def is_option_without_value(tag: str) -> bool:
    """Whether the text after this tag is what a form sends."""
    return tag.startswith("<option") and "value=" not in tag


def pieces_of(text: str) -> Iterator[Piece]:
    """All of the text, in order."""
    position = 0
    is_value = False  # Whether the next text is what a form sends.
    while found := _PIECE.match(text, position):
        position = found.end()
        if found.lastgroup == "comment":
            yield Piece("comment", found[0])
        elif found.lastgroup == "code":
            yield Piece("code", found[0])
        elif found.lastgroup == "text":
            before, brace, _ = found[0].partition("{")
            if is_value or _TEMPLATE_SIGN.search(before):
                yield Piece("code", before.strip())
            else:
                yield Piece("text", before)
            if brace:
                start = found.start() + len(before)
                position = _end_of_braces(text, start)
                yield Piece("code", text[start:position])
        else:
            position = _end_of_tag(text, found.start(), position)
            tag = text[found.start() : position]
            yield Piece("tag", tag)
            is_value = is_option_without_value(tag)
            if raw := _RAW_ELEMENT.match(tag):
                closing = re.compile(rf"</{raw[1]}|\Z", re.IGNORECASE).search(text, position)
                assert closing is not None
                yield _raw_piece(raw[1].lower(), text[position : closing.start()], tag)
                position = closing.start()


def tag_form(tag: str, *, with_surface: bool) -> str:
    """A tag without its layout. Unless `with_surface`, also without the attributes that only style or word."""
    parts = _TAG_PART.findall(tag.removesuffix(">").removesuffix(" /"))
    if not with_surface and tag.count("{") == sum(part.count("{") for part in parts if _is_closed(part)):
        parts = [part for part in parts if not _SURFACE_ATTRIBUTE.fullmatch(part)]
    return " ".join(parts) + ">"


def beyond_wording(text: str) -> str:
    """The elements, scripts and expressions of HTML in a string."""
    kept = []
    for piece in pieces_of(text):
        if piece.kind == "tag":
            kept.append(tag_form(piece.text, with_surface=False))
        elif piece.kind in ("code", "script"):
            kept.append(piece.text)
    return "\0".join(kept)


def _is_closed(attribute: str) -> bool:
    return attribute.count("{") == attribute.count("}")


def _raw_piece(element: str, content: str, tag: str) -> Piece:
    if element == "script":
        return Piece("script", content, tag)
    if element == "style":
        return Piece("style", content, tag)
    return Piece("code", content)  # What a text area holds is sent with its form.


def _end_of_tag(text: str, start: int, end: int) -> int:
    """Where a tag ends that seems to at `end`. The `>` in Svelte's `<a on:click={() => go()}>` ends none."""
    while end < len(text) and not _is_closed(text[start:end]):
        start = _end_of_braces(text, end, depth=1)
        closing = text.find(">", start)
        if closing < 0:
            return len(text)
        end = closing + 1
    return end


def _end_of_braces(text: str, start: int, depth: int = 0) -> int:
    """The position behind the brace that closes all, where `depth` of them are open at `start`."""
    for brace in _BRACE.finditer(text, start):
        if brace[0] == "{":
            depth += 1
        else:
            depth -= 1
        if depth == 0:
            return brace.end()
    return len(text)
