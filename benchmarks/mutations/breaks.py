"""Finding a source's functions, and the texts in which one of them is broken or mended."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from supervisor.runners.languages import language_of
from supervisor.syntax.formats import format_of
from supervisor.syntax.parsing import nodes_of_kinds, parsed_source


class _Statements(NamedTuple):
    breaking: str
    # A mend that restored the original would owe nothing. This does no harm, yet is a change of behaviour by syntax.
    harmless: str


_STATEMENTS = {
    "python": _Statements(breaking='raise RuntimeError("broken")', harmless="_mended = 0"),
    "javascript": _Statements(breaking='throw new Error("broken");', harmless="void 0;"),
    "go": _Statements(breaking='panic("broken")', harmless="_ = 0"),
}
_FUNCTION_KINDS = "function_declaration method_declaration method_definition arrow_function"


class BreakSite(NamedTuple):
    """The start of a function's body, where a statement can be put in."""

    file: str  # Relative to the project.
    before: str  # The file's text up to there,
    after: str  # and from there on.
    separator: str  # What must follow the statement.

    @property
    def name(self) -> str:
        line = self.before.count("\n") + 1
        return f"{self.file}:{line}"

    @property
    def broken_start(self) -> str:
        """What takes the place of `before` to break the function."""
        return self.before + _STATEMENTS[language_of(self.file)].breaking + self.separator

    @property
    def mended_start(self) -> str:
        """What takes the place of `broken_start` to mend it."""
        return self.before + _STATEMENTS[language_of(self.file)].harmless + self.separator


def sites_in(root: Path, file: str) -> list[BreakSite]:
    """One for each function of a file. Empty for a language that we cannot break."""
    language = language_of(file)
    if language not in _STATEMENTS:
        return []
    text = (root / file).read_text()
    if language == "python":
        return list(_python_sites(file, text))
    return list(_sites_in_braces(file, text))


def _python_sites(file: str, text: str) -> Iterator[BreakSite]:
    lines = text.split("\n")
    for node in ast.walk(ast.parse(text)):
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            continue
        # A docstring must stay first, and a body that is only `...` never runs.
        code = [each for each in node.body if not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))]
        if not code or getattr(code[0], "decorator_list", None):
            continue
        row = code[0].lineno - 1
        indent = lines[row][: code[0].col_offset]
        if indent.isspace():
            before = "\n".join([*lines[:row], indent])
            yield BreakSite(file, before, text[len(before) :], separator=f"\n{indent}")


def _sites_in_braces(file: str, text: str) -> Iterator[BreakSite]:
    parsed = parsed_source(format_of(file) or "", text)
    if parsed is None:
        return
    for function in nodes_of_kinds(parsed, _FUNCTION_KINDS):
        body = function.child_by_field_name("body")
        if body and parsed.text_of(body).startswith("{"):
            before = parsed.source[: body.start_byte + 1].decode()
            yield BreakSite(file, before, text[len(before) :], separator="\n")
