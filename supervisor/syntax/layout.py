"""Undoes what formatters choose: optional semicolons, redundant parentheses, and braces around one expression.

Line ends are dropped later, so each statement first gets a semicolon. Each operation that is an operand is
put in parentheses, and those that group nothing are taken out. What results is still the same program.
"""

from tree_sitter import Node

from supervisor.syntax.parsing import ParsedSource, code_children
from supervisor.syntax.rewriting import StandardForms

# These bind less tightly than a call does, so a formatter may put them in parentheses as operands.
_COMPOUND = frozenset(
    {
        "binary_expression",
        "ternary_expression",
        "conditional_expression",
        "unary_expression",
        "await_expression",
        "as_expression",
        "type_cast_expression",
    }
)
# These need no parentheses anywhere.
_ATOMS = frozenset({"identifier", "jsx_element", "jsx_self_closing_element", "parenthesized_expression"})
# These need none as operands. Elsewhere they may: `(a?.b).c`, `(a.b)()`.
_TIGHT = frozenset(
    {
        "call_expression",
        "member_expression",
        "selector_expression",
        "field_expression",
        "method_invocation",
        "invocation_expression",
        "number",
        "int_literal",
        "integer_literal",
        "string",
    }
)
# These take any one expression.
_OPEN_PLACES = frozenset(
    {
        "return_statement",
        "return_expression",
        "throw_statement",
        "variable_declarator",
        "init_declarator",
        "let_declaration",
        "property_declaration",
        "assignment_expression",
        "arguments",
        "argument",
        "argument_list",
        "value_argument",
        "expression_list",
        "array",
        "pair",
        "jsx_expression",
        "arrow_function",
    }
)
# These may mean something else without their parentheses: `f((a, b))`, `() => ({})`.
_NEVER_BARE = frozenset({"sequence_expression", "comma_expression", "object", "compound_statement"})
_CONDITIONS_NEED_NO_PARENTHESES = ("go", "rust")
_CONDITIONALS = ("if_statement", "for_statement", "if_expression", "while_expression")


def standardise(parsed: ParsedSource, forms: StandardForms) -> None:
    """Add the replacements for a text's layout."""
    captures = parsed.captures
    for block in captures.get("block", ()):
        statements = code_children(block)
        if statements:
            forms.insert(statements[0].start_byte, b";")
        for statement in statements:
            forms.insert(statement.end_byte, b";")
    for statement in captures.get("statement", ()):
        forms.insert(statement.start_byte, b";")
        forms.insert(statement.end_byte, b";")
    for node in captures.get("optional", ()):
        forms.replace(node.start_byte, node.end_byte, b" ")
    for node in captures.get("marked", ()):
        forms.insert(node.start_byte, b"@")
    for node in captures.get("bare_parameter", ()):
        _enclose(node, forms)
    for block in captures.get("wrapper", ()):
        inner = code_children(block)
        if len(inner) == 1 and inner[0].type != "label" and not parsed.text_of(inner[0]).endswith(";"):
            _unwrap(block, forms)
    for operation in captures.get("operation", ()):
        _group_operands(operation, forms)
    for parentheses in captures.get("parentheses", ()):
        if _is_redundant(parentheses, parsed):
            _unwrap(parentheses, forms)


def _enclose(node: Node, forms: StandardForms) -> None:
    forms.insert(node.start_byte, b"(")
    forms.insert(node.end_byte, b")")


def _unwrap(node: Node, forms: StandardForms) -> None:
    forms.replace(node.start_byte, node.start_byte + 1, b" ")
    forms.replace(node.end_byte - 1, node.end_byte, b" ")


def _group_operands(operation: Node, forms: StandardForms) -> None:
    for operand in operation.named_children:
        if operand.type in _COMPOUND and not _continues_chain(operation, operand, inner=operand):
            _enclose(operand, forms)


def _continues_chain(operation: Node, operand: Node, inner: Node) -> bool:
    """Whether an operand is the `a + b` of `a + b + c`. Such a chain stays flat, so that its strings can be joined.

    `inner` is the operand without any parentheses around it.
    """
    if inner.type != "binary_expression" or operation.start_byte != operand.start_byte:
        return False
    outer_sign = operation.child_by_field_name("operator")
    inner_sign = inner.child_by_field_name("operator")
    if outer_sign is None or inner_sign is None:
        return False
    return outer_sign.type == inner_sign.type and outer_sign.type in ("+", "*", "&&", "||", "|")


def _is_redundant(parentheses: Node, parsed: ParsedSource) -> bool:
    children = code_children(parentheses)
    parent = parentheses.parent
    if len(children) != 1 or parent is None or children[0].type in _NEVER_BARE:
        return False
    inner = children[0]
    if parent.type.endswith(("_statement", "_clause")) and parent.type not in _OPEN_PLACES:
        return parsed.grammar.name in _CONDITIONS_NEED_NO_PARENTHESES and parent.type in _CONDITIONALS
    if parent.type in _OPEN_PLACES or (parent.type in _CONDITIONALS and parsed.grammar.name == "rust"):
        return True
    # In C, any name may be a macro or the type of a cast. Kotlin's grammar takes `f<T>(a)` for two comparisons.
    if parsed.grammar.name == "c" or not parsed.grammar.operations:
        return False
    if parent.type in parsed.grammar.operations.split():
        return inner.type in _ATOMS or inner.type in _TIGHT or _continues_chain(parent, parentheses, inner)
    return inner.type in _ATOMS
