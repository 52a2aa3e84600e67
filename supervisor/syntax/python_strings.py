"""Finds the names around a string in Python's `ast`, for `usage` to judge."""

import ast
from collections.abc import Sequence

from supervisor.syntax.usage import Surrounding, is_data_call

_MAX_STEPS = 12
_MAX_ENTRIES = 4000  # A longer dictionary is data, and slow to search for each of its strings.
_DATA_PARENTS = (ast.Compare, ast.Subscript, ast.MatchValue, ast.MatchMapping, ast.Set, ast.comprehension)


def surroundings_of(string: ast.expr, ancestors: Sequence[ast.AST]) -> list[Surrounding] | None:
    """The names from the string outwards. None where it is compared, is a key, or is a type or a format."""
    around = []
    node: ast.AST = string
    for parent in reversed(ancestors[-_MAX_STEPS:]):
        if _is_used_as_data(node, parent):
            return None
        surrounding = _surrounding(node, parent)
        if surrounding is not None:
            around.append(surrounding)
        if isinstance(parent, ast.stmt):
            break
        node = parent
    return around


def _is_used_as_data(node: ast.AST, parent: ast.AST) -> bool:
    if isinstance(parent, ast.Dict):
        return len(parent.keys) > _MAX_ENTRIES or node in parent.keys
    if isinstance(parent, ast.Attribute):
        return is_data_call(parent.attr)  # `"a b".split()`
    for field in ("annotation", "returns", "format_spec"):
        if getattr(parent, field, None) is node:
            return True
    return isinstance(parent, _DATA_PARENTS)


def _surrounding(node: ast.AST, parent: ast.AST) -> Surrounding | None:
    match parent:
        # What `"\n".join(..)` is given ends up where its result does.
        case ast.Call(func=ast.Attribute(value=ast.Constant())):
            return None
        case ast.Call(func=function) if function is not node:
            return Surrounding(_dotted(function), is_call=True)
        case ast.Assert(msg=message) if message is node:
            return Surrounding("assert", is_call=True)
        case ast.keyword(arg=str(name)):
            return Surrounding(name, is_call=False)
        case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target) | ast.AugAssign(target=target):
            return Surrounding(_dotted(target), is_call=False)
        case ast.Dict(keys=keys, values=values) if isinstance(node, ast.expr):
            return Surrounding(_dotted(keys[values.index(node)]), is_call=False)
    return None


def _dotted(node: ast.expr | None) -> str:
    """`log.warn` for that expression, and `title` for `"title"` or `page["title"]`."""
    match node:
        case ast.Name(id=name) | ast.Constant(value=str(name)):
            return name[:100]
        case ast.Attribute(value=owner, attr=name):
            return f"{_dotted(owner)}.{name}"
        case ast.Subscript(slice=key):
            return _dotted(key)
    return ""
