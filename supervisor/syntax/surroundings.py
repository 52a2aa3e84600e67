"""Finds the names around a string in a tree, for `usage` to judge.

The grammars name their nodes differently, but write `name = `, `name(` and `==` much alike. So this climbs the tree,
and reads the source on either side of each node.
"""

import re
from functools import cache

from tree_sitter import Node

from supervisor.syntax.parsing import ParsedSource
from supervisor.syntax.usage import Surrounding, is_data_call

_MAX_STEPS = 10
_WINDOW = 160  # Bytes to look back.

_ARGUMENTS = ("arguments", "argument_list", "value_arguments", "token_tree", "annotation_argument_list")
# Under one of these, a string is matched, looked up, imported or part of a type.
_DATA_PARENT = re.compile(
    r"pattern$|^switch_label$|^literal_type$|^import|^preproc_|^subscript_|^index_|^element_reference$"
    r"|^expression_case$|^case_statement$|^bracketed_argument_list$|^test_command$|^enum_(?:assignment|entry)$|^field_declaration$"
)
# Above one of these, nothing is about the string any more.
_BOUNDARY = re.compile(
    r"statements?$|declaration$|block$|body$|function(?!_call)|lambda|closure|_item$|^jsx_(?:element|attr)"
)
# These two are matched against the reversed text before a node, and so are written backwards: `>=` is for `=>`, and
# `>-` for `->`. One finds the holder in `title: `, `TITLE: &str = ` or `["title"] = `, and one the callee `log.warn`.
_HOLDER_BACKWARDS = re.compile(r"""(?:=[:+.]?(?![=!<>])|:(?!:)|>=)\s*(?:[\w&'<>\[\]? ]{1,30} :)?[\]"']{0,2}([\w-]+)""")
_CALLEE_BACKWARDS = re.compile(r"(?:[\w.:!$?]|>-)+")
_COMPARED_BEFORE = ("==", "!=", "=~", " in", " case", "\tcase", "\ncase")
_COMPARED_AFTER = re.compile(rb"\s*(?:!?=|in\s|->)")  # `"a" == b`, `"a" in b`, or the branch `"a" -> b`.
_KEY_END = re.compile(rb"\s*:")
_METHOD = re.compile(rb"\s*\.(\w+)")
# The tag of a template that holds CSS: css`..`, styled.a`..`, styled(Link)<Props>`..`.
_STYLE_TAG = re.compile(r"(?:css|keyframes|createGlobalStyle|injectGlobal|tw)$|(?:styled|tw)[.(]")
# What keeps output from the terminal: a pipe, a redirection other than `>&2`, or `$(..)` around the command.
_SHELL_CAPTURE = re.compile(rb"\||>(?!&2)|^\$\(|^`")
_SHELL_PRINTERS = re.compile(r"echo|printf|cat|die|fail|abort|usage|(?:log|print|warn|info|err|debug|success)\w*")


def is_style_template(string: Node, parsed: ParsedSource) -> bool:
    """Whether a string is CSS in JavaScript."""
    return string.type == "template_string" and _STYLE_TAG.match(_tag_of(string, parsed)) is not None


def surroundings_of(string: Node, start: int, parsed: ParsedSource, *, nearest_only: bool) -> list[Surrounding] | None:
    """The names from a string outwards. None where it is compared, is a key, or goes to a template's tag.

    `start` is that of the first string, where several are joined.
    """
    if parsed.grammar.name == "shell":
        return _shell_surroundings(string, parsed)
    if string.type == "template_string" and _tag_of(string, parsed) not in ("", "dedent", "outdent", "html"):
        return None
    around: list[Surrounding] = []
    node = string
    for _ in range(_MAX_STEPS):
        parent = node.parent
        if parent is None:
            break
        start = min(start, node.start_byte)
        before = parsed.source[max(0, start - _WINDOW) : start].decode(errors="ignore").rstrip()
        if before.endswith(_COMPARED_BEFORE) or _is_used_as_data(node, parent, parsed):
            return None
        surrounding = _surrounding(node, parent, before[::-1])
        if surrounding is not None and surrounding not in around:
            around.append(surrounding)
            if nearest_only:
                break
        if _is_boundary(parent.type):
            break
        node = parent
    return around


@cache
def _is_boundary(kind: str) -> bool:
    return _BOUNDARY.search(kind) is not None


@cache
def _is_data_parent(kind: str) -> bool:
    return _DATA_PARENT.search(kind) is not None


def _tag_of(template: Node, parsed: ParsedSource) -> str:
    call = template.parent
    if call is None or call.type != "call_expression":
        return ""
    return parsed.source[call.start_byte : template.start_byte][:_WINDOW].decode(errors="ignore").strip()


def _is_used_as_data(node: Node, parent: Node, parsed: ParsedSource) -> bool:
    end = node.end_byte
    if parent.type == "field_declaration" and parsed.grammar.name != "go":  # Only Go's have tags.
        return False
    if _is_data_parent(parent.type):
        return True
    if parent.type == "value_arguments" and parsed.source.startswith(b"[", parent.start_byte):  # Swift's subscript.
        return True
    if _COMPARED_AFTER.match(parsed.source, end):
        return True
    if parent.start_byte == node.start_byte and _KEY_END.match(parsed.source, end) and parent.end_byte > end:
        return True
    method = _METHOD.match(parsed.source, end)
    return method is not None and method[1] != b"join" and is_data_call(method[1].decode())


def _surrounding(node: Node, parent: Node, backwards: str) -> Surrounding | None:
    if node.type in _ARGUMENTS and (callee := _CALLEE_BACKWARDS.match(backwards)):
        return Surrounding(callee[0][::-1], is_call=True)
    is_in_conditional = parent.type in ("ternary_expression", "conditional_expression", "conditional")
    # The `b :` in `a ? b : "c"` only looks like a key.
    if not is_in_conditional and (holder := _HOLDER_BACKWARDS.match(backwards)):
        return Surrounding(holder[1][::-1], is_call=False)
    return None


def _shell_surroundings(string: Node, parsed: ParsedSource) -> list[Surrounding] | None:
    """In a script, a string is data unless it is assigned, or printed to the terminal."""
    holder = string.parent
    if holder is not None and holder.type == "variable_assignment":
        return [Surrounding(parsed.text_of(holder.children[0]), is_call=False)]
    if holder is not None and holder.type == "heredoc_redirect":
        holder = holder.parent
    if holder is None or holder.type not in ("command", "redirected_statement"):
        return None
    statement = holder
    if holder.parent is not None and holder.parent.type in ("redirected_statement", "pipeline", "command_substitution"):
        statement = holder.parent
    rest = parsed.source[statement.start_byte : string.start_byte] + parsed.source[string.end_byte : statement.end_byte]
    if _SHELL_CAPTURE.search(rest) or not _SHELL_PRINTERS.fullmatch(parsed.text_of(holder).split()[0]):
        return None
    return [Surrounding("echo", is_call=True)]
