"""Which lines of a source file hold code, and to which statement each belongs.

Reports differ here. Coverage.py and Istanbul list only the first line of a statement, while V8 and Go give stretches of
text, with their blank lines, comments and closing brackets. An outline brings both to the same terms.
"""

import io
import re
import tokenize
from dataclasses import dataclass, field

from tree_sitter import Node

from supervisor.syntax import MAX_CHARACTERS
from supervisor.syntax.formats import format_of
from supervisor.syntax.parsing import ParsedSource, parsed_source

_ONLY_PUNCTUATION = re.compile(r"[\s()\[\]{};,]*")
_COMMENT_STARTS = ("//", "#", "/*", "*/", "* ", "-- ")  # For a text that no grammar of ours reads.
_PYTHON_LAYOUT = (tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER)
_STATEMENT_ENDINGS = ("_statement", "_declaration")  # Of the kinds of nodes, in all of tree-sitter's grammars.
_BLOCKS = ("block", "statement_block")
# TypeScript's compiler drops these.
_ONLY_TYPES = ("interface_declaration", "type_alias_declaration", "ambient_declaration", "function_signature")
_TYPE_IMPORT = re.compile(rb"(?:import|export)\s+(?:type|interface|declare)\s")


@dataclass(frozen=True, slots=True)
class Outline:
    """The lines of a file, counted from 1."""

    code: frozenset[int]  # Those with more than comments, docstrings, types and brackets.
    starts: dict[int, int] = field(default_factory=dict)  # For a line, the first line of its statement, if known.
    in_blocks: frozenset[int] = frozenset()  # Those that lie between braces of code, as a function's body does.

    def start_of(self, line: int) -> int:
        return self.starts.get(line, line)


def outline_of(path: str, text: str) -> Outline:
    """Read a text by its syntax, or by the looks of each line where we cannot."""
    file_format = format_of(path)
    if file_format and len(text) <= MAX_CHARACTERS:
        if file_format == "python":
            return _python_outline(text) or _plain_outline(text)
        if parsed := parsed_source(file_format, text + "\n"):
            return _tree_outline(parsed)
    return _plain_outline(text)


def _plain_outline(text: str) -> Outline:
    code = frozenset(
        number
        for number, line in enumerate(text.split("\n"), start=1)
        if not _ONLY_PUNCTUATION.fullmatch(line) and not line.lstrip().startswith(_COMMENT_STARTS)
    )
    return Outline(code, in_blocks=code)


def _python_outline(text: str) -> Outline | None:
    """By tokens, which unlike `ast` also take the syntax of a Python that is newer than ours."""
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
    except (tokenize.TokenError, SyntaxError):
        return None
    code: set[int] = set()
    starts: dict[int, int] = {}
    statement: list[tokenize.TokenInfo] = []
    for token in tokens:
        if token.type in _PYTHON_LAYOUT:
            continue
        if token.type != tokenize.NEWLINE:
            statement.append(token)
            continue
        is_docstring = all(part.type == tokenize.STRING for part in statement)
        if not is_docstring:
            first = statement[0].start[0]
            starts.update(dict.fromkeys(range(first, token.start[0] + 1), first))
            code.add(first)
            for part in statement:
                if not _ONLY_PUNCTUATION.fullmatch(part.string):
                    code.update(range(part.start[0], part.end[0] + 1))
        statement = []
    return Outline(frozenset(code), starts)


def _tree_outline(parsed: ParsedSource) -> Outline:
    starts: dict[int, int] = {}
    in_blocks: set[int] = set()
    pending: list[tuple[Node, int, bool]] = [(parsed.root, 0, False)]
    while pending:  # In the order of the text, so that a line belongs to the statement of its first word.
        node, start, is_in_block = pending.pop()
        if _never_runs(node, parsed):
            continue
        first = node.start_point[0] + 1
        if node.type.endswith(_STATEMENT_ENDINGS):
            start = first
        if node.child_count:
            is_in_block = is_in_block or node.type in _BLOCKS
            pending.extend((child, start, is_in_block) for child in reversed(node.children))
            continue
        for number, piece in enumerate(parsed.text_of(node).split("\n"), start=first):
            if not _ONLY_PUNCTUATION.fullmatch(piece):
                starts.setdefault(number, start or number)
                if is_in_block:
                    in_blocks.add(number)
    return Outline(frozenset(starts), starts, frozenset(in_blocks))


def _never_runs(node: Node, parsed: ParsedSource) -> bool:
    if "comment" in node.type or node.type == "hash_bang_line":
        return True
    if parsed.grammar.name not in ("typescript", "tsx"):
        return False
    if node.type in ("import_statement", "export_statement"):
        return _TYPE_IMPORT.match(parsed.source, node.start_byte) is not None
    return node.type in _ONLY_TYPES
