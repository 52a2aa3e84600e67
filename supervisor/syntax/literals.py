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
_SPACE_ESCAPES = {"n": "\n", "t": " ", "r": "", "\n": "", '"': '"', "'": "'", "`": "`"}
_RUST_TESTS = b"#[cfg(test)]\nmod "


@dataclass(slots=True)
class _Text:
    """One string, or several that are joined where they stand."""

    last: Node
    spans: list[tuple[int, int]]  # The stretches around its holes.
    contents: list[str]  # What each says, in one spelling for all quotes.
    readable: str  # All of it, with its line ends unescaped.
    prefix: str  # The letters before its quote, which may give it another type.


def standardise(parsed: ParsedSource, forms: StandardForms, judge: UsageJudge, styles: set[Node]) -> None:
    """Add the replacements for a text's strings. Those in `styles` are known to be wording, styles or class names."""
    tests_start = parsed.source.find(_RUST_TESTS)
    for text in _texts(parsed):
        remainder = None
        if text.last in styles or is_style_template(text.last, parsed):
            remainder = ""
        elif prose.may_be_wording(text.readable):
            in_test = judge.is_test_file or 0 <= tests_start < text.last.start_byte
            around = surroundings_of(text.last, text.spans[0][0], parsed, nearest_only=in_test)
            if around is not None:
                remainder = prose.beyond_wording(text.readable, judge.usage(around, in_test=in_test))
        for (start, end), content in zip(text.spans, text.contents, strict=True):
            syntax = sealed(f"{text.prefix}\0{content}")
            if remainder is None:
                forms.replace(start, end, syntax)
            elif remainder or text.prefix:
                forms.replace(start, end, syntax, sealed(f"{text.prefix}\1{remainder}"))
                remainder = ""
            else:
                forms.replace(start, end, syntax, WORDING)


def _texts(parsed: ParsedSource) -> list[_Text]:
    holes = parsed.grammar.holes.split()
    keys = set(parsed.captures.get("key", ()))
    texts: list[_Text] = []
    for node in parsed.nodes("string"):
        if node in keys and parsed.text_of(node)[1:-1].isidentifier():
            continue
        text = _read(node, holes, parsed)
        if texts and _are_joined(texts[-1], text, parsed):
            first = texts[-1]
            first.spans[-1:] = [(first.spans[-1][0], text.spans[0][1]), *text.spans[1:]]
            first.contents[-1:] = [first.contents[-1] + text.contents[0], *text.contents[1:]]
            first.readable += text.readable
            first.last = node
        else:
            texts.append(text)
    return texts


def _read(node: Node, holes: list[str], parsed: ParsedSource) -> _Text:
    is_quoted = "doc_body" not in node.type  # Else it is a here-document.
    if is_quoted and (plain := _PLAIN.fullmatch(parsed.source, node.start_byte, node.end_byte)):
        content = plain[0][1:-1].decode(errors="replace")
        return _Text(node, [plain.span()], [content], content, prefix="")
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
        readable = _ESCAPE.sub(lambda escape: _SPACE_ESCAPES.get(escape[1], escape[0]), readable)
    contents = [_spelled_alike(part, quote, parsed.grammar.quotes_alike) for part in parts]
    return _Text(node, spans, contents, readable, prefix)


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


def _are_joined(left: _Text, right: _Text, parsed: ParsedSource) -> bool:
    """Whether two strings are as good as one: so in `a + "b" + "c"`, but not in `"b" + "c".trim()`."""
    sign = parsed.grammar.joins_strings_with
    gap_start, gap_end = left.last.end_byte, right.last.start_byte
    if not 0 <= gap_end - gap_start < 200 or parsed.source[gap_start:gap_end].strip() != sign:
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
