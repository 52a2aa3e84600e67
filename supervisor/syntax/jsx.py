"""Finds the wording, class names and styles in JSX, and in the calls that build class names."""

import re
from itertools import pairwise

from tree_sitter import Node

from supervisor.syntax.markup import is_option_without_value
from supervisor.syntax.parsing import ParsedSource, code_children
from supervisor.syntax.rewriting import StandardForms, sealed

# `className`, `iconClassName`, `aria-label`.
_SURFACE_ATTRIBUTE = re.compile(r"class|tw|style|sx|css|\w*[cC]lassName|title|alt|placeholder|label|aria-label")
_STYLE_ATTRIBUTES = ("style", "sx", "css")
_STRINGS = ("string", "template_string")
# These only hold their children, and pass them on.
_PASSING_ON = ("jsx_expression", "parenthesized_expression", "template_substitution", "array", "arguments")
# A line's end, with all the space around it.
_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*+\n\s*+")
_SPACE_EXPRESSIONS = ('{" "}', "{' '}")
_SPACES = re.compile(r"  +")


def standardise(parsed: ParsedSource, forms: StandardForms) -> set[Node]:
    """Add the replacements for a text's markup. Returns the strings that are wording, class names or styles."""
    for element in parsed.captures.get("element", ()):
        _standardise_text(element, parsed, forms)
    strings: set[Node] = set()
    for attribute in parsed.captures.get("attribute", ()):
        name, *rest = code_children(attribute)
        if not rest or not _SURFACE_ATTRIBUTE.fullmatch(parsed.text_of(name)):
            continue
        if _is_literal(rest[0]):
            forms.hide(attribute.start_byte, attribute.end_byte)
            strings.add(rest[0])
        else:
            strings.update(_resulting_strings(rest[0], forms, is_style=parsed.text_of(name) in _STYLE_ATTRIBUTES))
    for function in parsed.captures.get("style_call", ()):
        if function.next_named_sibling is not None:
            strings.update(
                _resulting_strings(function.next_named_sibling, forms, is_style=parsed.text_of(function) == "css")
            )
    return strings


def _standardise_text(element: Node, parsed: ParsedSource, forms: StandardForms) -> None:
    """Replace each stretch of text between an element's other children by what it shows."""
    opening, *children = element.children
    start = position = opening.end_byte
    is_value = is_option_without_value(parsed.text_of(opening))
    shown = ""
    for child in children:
        if child.type in ("jsx_text", "html_character_reference"):
            continue
        shown += _shown(parsed.source[position : child.start_byte].decode(errors="replace"))
        position = child.end_byte
        if child.type == "jsx_expression" and parsed.text_of(child) in _SPACE_EXPRESSIONS:
            shown += " "
            continue
        if child.type == "jsx_expression" and not code_children(child):  # `{/* a comment */}`
            forms.replace(child.start_byte, child.start_byte + 1, b" ")
            forms.replace(child.end_byte - 1, child.end_byte, b" ")
        if shown and is_value:
            forms.replace(start, child.start_byte, sealed(shown))
        elif shown:
            forms.replace(start, child.start_byte, sealed(_SPACES.sub(" ", shown)), b" ")
        start, shown = position, ""


def _shown(text: str) -> str:
    """JSX drops the space around a line's end, and joins the lines with one."""
    return " ".join(filter(None, _LINE_BREAK.split(text)))


def _is_literal(node: Node) -> bool:
    """Whether an expression holds no name, call or condition."""
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type in ("jsx_expression", "object", "pair", "array", "unary_expression", "template_string"):
            pending.extend(code_children(node))
        elif node.type not in ("string", "string_fragment", "number", "property_identifier"):
            return False
    return True


def _resulting_strings(node: Node, forms: StandardForms, *, is_style: bool) -> list[Node]:
    """The strings that an expression may result in, but not those that its conditions test.

    Also hides the members of a list of classes, or of a style, that depend on nothing.
    """
    strings = []
    pending = [node]
    while pending:
        node = pending.pop()
        children = code_children(node)
        if node.type in ("array", "arguments") or (node.type == "object" and is_style):
            _hide_literals(node, forms)
        if node.type in _STRINGS:
            strings.append(node)
            pending.extend(children)
        elif node.type in _PASSING_ON or node.type == "object":
            pending.extend(children)
        elif node.type == "ternary_expression" or (node.type == "pair" and is_style):
            pending.extend(children[1:])
        elif node.type == "pair":
            pending.append(children[0])  # `{ "is-open": open }`
        elif node.type == "binary_expression":
            pending.extend(_resulting_operands(node, children))
        elif node.type == "number" and is_style:
            forms.hide(node.start_byte, node.end_byte, stand_in=b"0")
    return strings


def _resulting_operands(operation: Node, operands: list[Node]) -> list[Node]:
    sign = operation.child_by_field_name("operator")
    if sign is not None and sign.type in ("&&", "||", "??"):
        return operands[1:]
    if sign is not None and sign.type == "+":
        return [operand for operand in operands if operand.type != "number"]
    return []


def _hide_literals(members: Node, forms: StandardForms) -> None:
    """Leave out of the behaviour each member of a list or an object that is a literal, with its comma."""
    children = members.children
    for member, following in pairwise(children):
        if member.is_named and _is_literal(member):
            forms.hide(member.start_byte, member.end_byte)
            if following.type == ",":
                forms.hide(following.start_byte, following.end_byte)
