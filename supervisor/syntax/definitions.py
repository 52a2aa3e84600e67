"""Finds what a text in one of tree-sitter's languages defines, and hashes each definition."""

import re
from collections import defaultdict

from tree_sitter import Node

from supervisor.syntax.hashing import short_hash
from supervisor.syntax.parsing import ParsedSource, code_children, nodes_of_kinds, parsed_source
from supervisor.syntax.trees import standard_forms
from supervisor.syntax.usage import UsageJudge

_MAX_DEPTH = 50
_SIMPLE_NAME = re.compile(r"[\w$#]+[?!=]?")  # `total`, `#items` or Ruby's `empty?`, but not the pattern `{ a, b }`.
_NAMING_FIELDS = ("name", "declarator", "left", "property", "bound_identifier")
_NAMING_KIND = re.compile(r"identifier|name|variable_declaration|declarator")  # Where a grammar has no such field.
# Within one of these, a variable is local.
_FUNCTION = re.compile(r"func|method|constructor|lambda|closure|accessor|computed|^(?:do_|statement_)?block$")


def definitions(file_format: str, path: str, text: str) -> dict[str, list[str]] | None:
    """For each name that the text defines, the hashes of its definitions. None where it does not parse."""
    parsed = parsed_source(file_format, text)
    if parsed is None:
        return None
    grammar = parsed.grammar
    forms = standard_forms(parsed, UsageJudge(path, text))
    hashes = defaultdict(list)
    for node in nodes_of_kinds(parsed, f"{grammar.definitions} {grammar.variables}"):
        if node.type in grammar.variables.split() and _is_local(node):
            continue
        if node.type.endswith("_specifier") and node.child_by_field_name("body") is None:
            continue  # C's `struct cart *c` only uses the type.
        digest = short_hash(forms.syntax(_start_with_attributes(node), node.end_byte))
        for name in _names(node, parsed):
            hashes[name].append(digest)
    return hashes


def _is_local(node: Node) -> bool:
    for _ in range(_MAX_DEPTH):
        parent = node.parent
        if parent is None:
            return False
        if _FUNCTION.search(parent.type):
            return True
        node = parent
    return True


def _start_with_attributes(node: Node) -> int:
    """Where a definition starts, with Rust's attributes or TypeScript's decorators, which are nodes beside it."""
    start = node.start_byte
    for _ in range(_MAX_DEPTH):
        previous = node.prev_named_sibling
        if previous is None or not (previous.is_extra or previous.type in ("attribute_item", "decorator")):
            break
        if not previous.is_extra:
            start = previous.start_byte
        node = previous
    return start


def _names(definition: Node, parsed: ParsedSource) -> list[str]:
    nodes = [definition]
    if definition.type in ("const_spec", "var_spec"):  # Go's `var a, b int`.
        nodes = definition.children_by_field_name("name")
    names = [parsed.text_of(_name_in(node)) for node in nodes]
    return [name for name in names if _SIMPLE_NAME.fullmatch(name)]


def _name_in(node: Node) -> Node:
    """The innermost name, as `add` in C++'s `int *Cart::add(int a)`."""
    for _ in range(_MAX_DEPTH):
        inner = [child for field in _NAMING_FIELDS if (child := node.child_by_field_name(field))]
        if not inner:
            inner = [child for child in code_children(node) if _NAMING_KIND.search(child.type)]
        if not inner:
            break
        node = inner[0]
    return node
