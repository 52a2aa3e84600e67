"""Fingerprints of HTML pages, and of Vue's and Svelte's components, with the scripts and styles in them."""

import re

from supervisor.events import Fingerprint
from supervisor.syntax import comments, markup, stylesheets, trees
from supervisor.syntax.hashing import short_hash

_SCRIPT_LANGUAGE = re.compile(r"""\s(?:lang|type)=["']?([\w/+-]+)""")  # `lang="ts"`, `type="module"`.
_SCRIPT_FORMATS = {
    "": "javascript",
    "js": "javascript",
    "module": "javascript",
    "text/javascript": "javascript",
    "ts": "typescript",
    "tsx": "tsx",
}
# `<!--[if IE]>`, `<!--#include ..`, `<!-- ko if: a -->`, or a template's expression, which runs in a comment too.
_ACTIVE_COMMENT = re.compile(r"^<!--(?:[\[#]|\s*/?ko\b|\s*@vue-)|\{[{%]|<[?%]")
# Vue's `v-bind(colour)` and a template's `{{ colour }}` reach from a style into the code.
_CODE_IN_STYLE = re.compile(r"v-bind\([^()]*\)|\{[{%][^{}]*\}")


def fingerprint(path: str, text: str) -> Fingerprint:
    """The fingerprint of a page. A script that does not parse, as in a template, counts letter for letter."""
    syntax: list[str] = []
    behaviour: list[str] = []
    wording: list[str] = []
    preformatted = "<pre" in text
    for piece in markup.pieces_of(text):
        if piece.kind == "text":
            wording.append(piece.text)
            continue
        if piece.kind == "comment" and not _is_active(piece.text):
            continue
        syntax.append(_text_form("".join(wording), preformatted))
        wording.clear()
        piece_syntax, piece_behaviour = _forms(path, piece)
        syntax.append(piece_syntax)
        behaviour.append(piece_behaviour)
    syntax.append(_text_form("".join(wording), preformatted))
    return Fingerprint(
        syntax=short_hash("\0".join(filter(None, syntax))), behaviour=short_hash("\0".join(filter(None, behaviour)))
    )


def _is_active(comment: str) -> bool:
    return _ACTIVE_COMMENT.search(comment) is not None or comments.is_directive(comment.removeprefix("<!--"))


def _text_form(text: str, preformatted: bool) -> str:
    if preformatted:
        return text.strip()
    return " ".join(text.split())


def _forms(path: str, piece: markup.Piece) -> tuple[str, str]:
    """A piece's syntax and its behaviour."""
    if piece.kind == "tag":
        syntax = markup.tag_form(piece.text, with_surface=True)
        if syntax.startswith(("<style", "</style")):
            return syntax, ""
        return syntax, markup.tag_form(piece.text, with_surface=False)
    if piece.kind == "style" and (style := stylesheets.fingerprint("scss", piece.text)):
        return style.syntax, " ".join(_CODE_IN_STYLE.findall(piece.text))
    if piece.kind == "script" and (script := _script_fingerprint(path, piece)):
        # The markup may use an import that the script does not.
        return script.syntax, " ".join((script.behaviour, *script.unused_imports))
    return piece.text, piece.text


def _script_fingerprint(path: str, piece: markup.Piece) -> Fingerprint | None:
    language = ""
    if named := _SCRIPT_LANGUAGE.search(piece.opening_tag):
        language = named[1]
    if language not in _SCRIPT_FORMATS:
        return None
    return trees.fingerprint(_SCRIPT_FORMATS[language], path, piece.text)
