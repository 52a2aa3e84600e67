"""Loads tree-sitter's grammars on first use, parses with them, and finds the nodes that need a closer look."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from supervisor.syntax.grammars import FALLBACKS, GRAMMARS, Grammar

# A tree beyond these is too slow to read: to find a node's parent, tree-sitter goes down from the root past all
# siblings.
_MAX_DEPTH = 400
_MAX_CHILDREN = 8000


@dataclass(frozen=True, slots=True)
class ParsedSource:
    """A text that parsed without an error."""

    grammar: Grammar
    source: bytes
    root: Node
    captures: dict[str, list[Node]]

    def nodes(self, capture: str) -> list[Node]:
        """The nodes of one capture, in the order in which they start."""
        return sorted(self.captures.get(capture, ()), key=_start_of)

    def text_of(self, node: Node) -> str:
        """A node as it is written."""
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")


def parse(grammar: Grammar, source: bytes) -> Node | None:
    """The root of the tree, or None where it has an error, or a shape that only generated code has."""
    root = Parser(_language(grammar)).parse(source).root_node  # A parser serves one thread, and is cheap to make.
    if root.has_error or _is_outsized(root):
        return None
    return root


def parsed_source(file_format: str, text: str) -> ParsedSource | None:
    """None where no grammar for the format parses the text."""
    source = text.encode()
    for name in (file_format, FALLBACKS.get(file_format)):
        if name in GRAMMARS and (root := parse(GRAMMARS[name], source)):
            grammar = GRAMMARS[name]
            return ParsedSource(grammar, source, root, QueryCursor(_query(grammar)).captures(root))
    return None


def nodes_of_kinds(parsed: ParsedSource, kinds: str) -> list[Node]:
    """All nodes of these kinds, in the order in which they start."""
    found = QueryCursor(_query_for_kinds(parsed.grammar, kinds)).captures(parsed.root)
    return sorted(found.get("node", ()), key=_start_of)


def code_children(node: Node) -> list[Node]:
    """The named children that are no comments."""
    return [child for child in node.named_children if not child.is_extra]


def _is_outsized(root: Node) -> bool:
    """Whether a tree is too deep or too wide. Only nodes with many descendants can be, so few are visited."""
    pending = [(root, _MAX_DEPTH)]
    while pending:
        node, levels_left = pending.pop()
        if levels_left == 0 or node.child_count > _MAX_CHILDREN:
            return True
        pending.extend((child, levels_left - 1) for child in node.children if child.descendant_count >= levels_left)
    return False


def _start_of(node: Node) -> int:
    return node.start_byte


@cache
def _language(grammar: Grammar) -> Language:
    return Language(getattr(import_module(grammar.module), grammar.function)())


@cache
def _query(grammar: Grammar) -> Query:
    kinds_by_capture = {
        "comment": grammar.comments,
        "string": grammar.strings,
        "verbatim": grammar.verbatim,
        "import": grammar.imports,
        "block": grammar.blocks,
        "marked": grammar.marked,
        "parentheses": grammar.parentheses,
        "operation": grammar.operations,
    }
    patterns = [_patterns(grammar, kinds, capture) for capture, kinds in kinds_by_capture.items()]
    return Query(_language(grammar), " ".join((*patterns, grammar.query)))


@cache
def _query_for_kinds(grammar: Grammar, kinds: str) -> Query:
    return Query(_language(grammar), _patterns(grammar, kinds, "node"))


def _patterns(grammar: Grammar, kinds: str, capture: str) -> str:
    language = _language(grammar)
    return " ".join(f"({kind}) @{capture}" for kind in kinds.split() if language.id_for_node_kind(kind, True))
