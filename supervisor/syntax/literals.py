"""Reads the strings of a tree: their text apart from their quotes, and whether they are wording."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from supervisor.syntax import prose
from supervisor.syntax.parsing import ParsedSource
from supervisor.syntax.rewriting import WORDING, StandardForms, sealed
from supervisor.syntax.surroundings import is_style_template, surroundings_of
from supervisor.syntax.usage import UsageJudge

_OPENING = re.compile(r"""([\w@$#]{0,8})("{3}(?=.*"{3}\Z)|["'`])""", re.DOTALL)  # `"`, `r#"`, `$@"`.
# Most strings have no prefix, escape or hole, and are quick to read: `"abc"`.
_PLAIN = re.compile(rb""""[^"\\$#`]*"|'[^'\\$#`]*'""")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_READABLE_ESCAPES = {"n": "\n", "t": " ", "r": "", "\n": "", '"': '"', "'": "'", "`": "`"}
_MAX_GAP_BYTES = 200  # Between two strings that are joined.
_RUST_TESTS = b"#[cfg(test)]\nmod "


@dataclass(slots=True)
class _Literal:
    """One string, or several that are joined where they stand."""

    last: Node  # That of the last string.
    spans: list[tuple[int, int]]  # The stretches around its holes.
    contents: list[str]  # What each says, in one spelling for all quotes.
    readable: str  # All of it, with its line ends unescaped.
    prefix: str  # The letters before its quote, which may give it another type.

    def join(self, following: "_Literal") -> None:
        """Take in the next string. Its first stretch becomes one with the last of this."""
        start, _ = self.spans.pop()
        _, end = following.spans[0]
        self.spans += [(start, end), *following.spans[1:]]
        self.contents[-1] += following.contents[0]
        self.contents += following.contents[1:]
        self.readable += following.readable
        self.last = following.last


def standardise(parsed: ParsedSource, forms: StandardForms, judge: UsageJudge, styles: set[Node]) -> None:
    """Add the replacements for a text's strings. Those in `styles` are known to be wording, styles or class names."""
    tests_start = parsed.source.find(_RUST_TESTS)
    for literal in _literals_in(parsed):
        remainder = None
        if literal.last in styles or is_style_template(literal.last, parsed):
            remainder = ""
        elif prose.may_be_wording(literal.readable):
            in_test = judge.is_among_tests or 0 <= tests_start < literal.last.start_byte
            around = surroundings_of(literal.last, literal.spans[0][0], parsed, nearest_only=in_test)
            if around is not None:
                remainder = prose.beyond_wording(literal.readable, judge.usage(around, in_test=in_test))
        _replace(literal, remainder, forms)


def _replace(literal: _Literal, remainder: str | None, forms: StandardForms) -> None:
    """`remainder` is what counts of the string as behaviour, such as its placeholders. With None, all of it does."""
    for (start, end), content in zip(literal.spans, literal.contents, strict=True):
        syntax = sealed(f"{literal.prefix}\0{content}")
        if remainder is None:
            forms.replace(start, end, syntax)
        elif remainder or literal.prefix:
            # The other separator keeps a remainder from passing for a string that says just that.
            forms.replace(start, end, syntax, behaviour=sealed(f"{literal.prefix}\1{remainder}"))
            remainder = ""  # The first stretch stands for all.
        else:
            forms.replace(start, end, syntax, behaviour=WORDING)


def _literals_in(parsed: ParsedSource) -> list[_Literal]:
    holes = parsed.grammar.holes.split()
    keys = set(parsed.captures.get("key", ()))
    literals: list[_Literal] = []
    for node in parsed.nodes("string"):
        if node in keys and parsed.text_of(node)[1:-1].isidentifier():
            continue  # `trees` takes its quotes off.
        literal = _read(node, holes, parsed)
        if literals and _are_joined(literals[-1], literal, parsed):
            literals[-1].join(literal)
        else:
            literals.append(literal)
    return literals


def _read(node: Node, holes: list[str], parsed: ParsedSource) -> _Literal:
    is_quoted = "doc_body" not in node.type  # Else it is a here-document.
    if is_quoted and (plain := _PLAIN.fullmatch(parsed.source, node.start_byte, node.end_byte)):
        content = plain[0][1:-1].decode(errors="replace")
        return _Literal(node, [plain.span()], [content], content, prefix="")
    spans = []
    position = node.start_byte
    if holes:
        for child in node.named_children:
            if child.type in holes:
                spans.append((position, child.start_byte))
                position = child.end_byte
    spans.append((position, node.end_byte))
    parts = [parsed.source[start:end].decode(errors="replace") for start, end in spans]
    prefix = quote = ""
    if is_quoted and (opening := _OPENING.match("\0".join(parts))):
        prefix, quote = opening.groups()
        parts[0] = parts[0][opening.end() :]
        parts[-1] = parts[-1].rstrip("#").removesuffix(quote)
    readable = prose.HOLE.join(parts).replace(f"\\({prose.HOLE})", prose.HOLE)  # Swift's holes exclude their `\\(`.
    if "\\" in readable:
        readable = _ESCAPE.sub(lambda escape: _READABLE_ESCAPES.get(escape[1], escape[0]), readable)
    contents = [_spelled_alike(part, quote, parsed.grammar.quotes_alike) for part in parts]
    return _Literal(node, spans, contents, readable, prefix)


def _spelled_alike(content: str, quote: str, quotes_alike: bool) -> str:
    """The same for `'it\\'s'` and `"it's"`. Where quotes change what `\\` and `$` mean, those remember their quote."""
    if quotes_alike:
        idle_escapes, mark = "'\"`", ""
    else:
        idle_escapes, mark = quote, quote
        content = content.replace("$", f"${mark}")
    if "\\" not in content:
        return content

    def respell(escape: re.Match[str]) -> str:
        if escape[1] in idle_escapes:
            return escape[1]
        return f"\\{mark}{escape[1]}"

    return _ESCAPE.sub(respell, content)


def _are_joined(left: _Literal, right: _Literal, parsed: ParsedSource) -> bool:
    """Whether two strings are as good as one: so in `a + "b" + "c"`, but not in `"b" + "c".trim()`."""
    sign = parsed.grammar.joins_strings_with
    gap_start, gap_end = left.last.end_byte, right.last.start_byte
    if not 0 <= gap_end - gap_start < _MAX_GAP_BYTES or parsed.source[gap_start:gap_end].strip() != sign:
        return False
    joint = right.last.parent
    if joint is None or left.prefix != right.prefix or joint.start_byte > left.last.start_byte:
        return False
    if not sign:
        return joint.type == "concatenated_string"
    before = joint.children[0]
    if before == left.last:
        return True
    return before.child_count == 3 and before.children[2] == left.last and before.children[1].text == sign
