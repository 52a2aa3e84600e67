"""Fingerprints of Python, from its `ast`.

The tree is written out here, and not by `ast.dump`, whose text differs between versions of Python.
"""

import ast
import re
import threading
import warnings
from collections import defaultdict, deque
from collections.abc import Sequence

from supervisor.events import Fingerprint
from supervisor.syntax import comments, prose, python_imports
from supervisor.syntax.hashing import short_hash
from supervisor.syntax.python_strings import surroundings_of
from supervisor.syntax.usage import UsageJudge

_FILE_NAME = "<fingerprinted>"
_PARSING = threading.Lock()  # Python 3.11 counts the depth of all threads' trees in one variable.
_IGNORED_FIELDS = ("ctx", "kind", "type_comment", "type_ignores")
_MAX_NAMING_STRING = 200  # The words of a longer string are not taken for names.
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# A `#` in a string is found too. That errs on the safe side, and is much quicker than `tokenize`.
_COMMENT = re.compile(r"#.*")
_SCRIPT_METADATA = re.compile(r"^# /// [\w-]+\n(?:#.*\n)*", re.MULTILINE)  # `# /// script`, which uv reads.
_NAME = re.compile(r"\w+")
_DOCSTRING_READER = re.compile(r"import (?:docopt|ply)\b|from (?:docopt|ply)\b")  # These make parsers of docstrings.


def fingerprint(path: str, text: str) -> Fingerprint | None:
    """None where the text does not parse, with the Python that we run on."""
    writer = _parse_and_write(path, text)
    if writer is None:
        return None
    behaviour = writer.tokens.copy()
    for index, token in writer.behaviour_tokens.items():
        behaviour[index] = token
    unused = set()
    for index, group in writer.import_groups.items():
        needed, not_needed = python_imports.split_by_use(group, writer.used_names)
        behaviour[index] = " ".join(needed)
        unused.update(not_needed)
    return Fingerprint(
        syntax=_hash(writer.tokens), behaviour=_hash(behaviour), unused_imports=tuple(sorted(map(short_hash, unused)))
    )


def definitions(path: str, text: str) -> dict[str, list[str]] | None:
    """For each name that the text defines, the hashes of its definitions."""
    writer = _parse_and_write(path, text)
    if writer is None:
        return None
    hashes = defaultdict(list)
    for name, span in writer.definitions:
        hashes[name].append(_hash(writer.tokens[span]))
    return hashes


def _hash(tokens: list[str]) -> str:
    return short_hash("\0".join(filter(None, tokens)))


def _parse_and_write(path: str, text: str) -> "_TreeWriter | None":
    try:
        with _PARSING:
            # Not `catch_warnings`, which would swallow the warnings of other threads.
            warnings.filterwarnings("ignore", module=_FILE_NAME)
            module = ast.parse(text, _FILE_NAME)
        return _TreeWriter(path, text, module)
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # The parser's stack overflows with a MemoryError.
        return None


def _directives(text: str) -> deque[tuple[int, str]]:
    """The comments that a tool acts on, each with its line's number."""
    found = deque((0, block) for block in _SCRIPT_METADATA.findall(text))
    line, position = 1, 0
    for comment in _COMMENT.finditer(text):
        if comments.is_directive(comment[0]):
            line += text.count("\n", position, comment.start())
            position = comment.start()
            found.append((line, "".join(comment[0].split())))
    return found


class _TreeWriter:
    """Writes a module as tokens, and notes which of them read differently in its behaviour."""

    def __init__(self, path: str, text: str, module: ast.Module) -> None:
        self.tokens: list[str] = []
        self.behaviour_tokens: dict[int, str] = {}  # By their index in `tokens`.
        self.import_groups: dict[int, list[python_imports.ImportedName]] = {}  # Likewise.
        self.used_names: set[str] = set()
        self.definitions: list[tuple[str, slice]] = []
        self._ancestors: list[ast.AST] = []
        self._judge = UsageJudge(path, text)
        self._directives = _directives(text)
        self.used_names.update(name for _, directive in self._directives for name in _NAME.findall(directive))
        self._docstrings_are_code = _DOCSTRING_READER.search(text) is not None
        self._directive_lines = {line for line, _ in self._directives}
        self._exports_imports = python_imports.exports_imports(path, module)
        self._write(module)
        self.tokens.extend(directive for _, directive in self._directives)

    def _write(self, node: object) -> None:
        tokens = self.tokens
        if type(node) is ast.Name:
            tokens.append(node.id)
            self.used_names.add(node.id)
        elif type(node) is ast.Constant:
            if isinstance(node.value, str):
                self._write_string(node, [node])
            else:
                tokens.append(f"={node.value!a}")
        elif type(node) is ast.JoinedStr:
            self._write_string(node, node.values)
        elif isinstance(node, ast.AST):
            if type(node) is ast.arg:
                self.used_names.add(node.arg)  # So pytest asks for a fixture that was imported.
            tokens.append("(" + type(node).__name__)
            self._ancestors.append(node)
            for field in node._fields:
                value = getattr(node, field)
                # Leaving out the empty ones hides the fields that later versions add.
                if value is None or value == [] or field in _IGNORED_FIELDS:
                    continue
                if type(node) is not ast.Module:  # A module with only a docstring must equal an empty one.
                    tokens.append(field)
                if type(value) is not list:
                    self._write(value)
                elif isinstance(value[0], ast.stmt):
                    self._write_block(value)
                else:
                    for item in value:
                        self._write(item)
                    tokens.append("]")
            self._ancestors.pop()
            tokens.append(")")
        else:
            tokens.append(f"={node}")

    def _write_block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            while self._directives and self._directives[0][0] < statement.lineno:
                self.tokens.append(self._directives.popleft()[1])
            if isinstance(statement, ast.Import | ast.ImportFrom) and self._is_plain_import(statement):
                self._write_import(statement)
            elif (docstring := _docstring_in(statement)) is not None:
                self._write_docstring(docstring)
            elif not isinstance(statement, ast.Pass):
                start = len(self.tokens)
                self._write(statement)
                for name in self._names_defined_by(statement):
                    self.definitions.append((name, slice(start, len(self.tokens))))

    def _write_docstring(self, docstring: str) -> None:
        if self._docstrings_are_code:
            self.tokens.append(docstring)
        elif ">>>" in docstring:
            examples = comments.python_doctests(docstring)
            self.tokens.append(examples)
            self.used_names.update(_NAME.findall(examples))

    def _is_plain_import(self, statement: ast.Import | ast.ImportFrom) -> bool:
        """Whether it is there only for its names. One under `try` asks if a module exists."""
        if self._exports_imports or isinstance(self._ancestors[-1], ast.Try | ast.ExceptHandler | ast.ClassDef):
            return False
        lines = range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)
        return self._directive_lines.isdisjoint(lines) and not python_imports.has_effects(statement)

    def _write_import(self, statement: ast.Import | ast.ImportFrom) -> None:
        """Imports that follow one another share one token, so that `fingerprint` can sort them and drop the unused."""
        if len(self.tokens) - 1 not in self.import_groups:
            self.import_groups[len(self.tokens)] = []
            self.tokens.append("import")
        names = python_imports.names_of(statement)
        self.import_groups[len(self.tokens) - 1].extend(names)
        self.tokens[-1] = short_hash(" ".join((self.tokens[-1], *(name.origin for name in names))))

    def _write_string(self, node: ast.expr, parts: Sequence[ast.expr]) -> None:
        text = "".join(map(_text_of, parts))
        index = len(self.tokens)
        self.tokens.append('"' + text.replace("\0", "\0\0"))
        remainder = None
        if prose.may_be_wording(text) and (around := surroundings_of(node, self._ancestors)) is not None:
            remainder = prose.beyond_wording(text, self._judge.usage(around))
        if remainder is not None:
            self.behaviour_tokens[index] = f"'{remainder}"
        elif len(text) < _MAX_NAMING_STRING:
            self.used_names.update(_NAME.findall(text))  # As in `__all__`, or in a quoted annotation.
        self._ancestors.append(node)
        for part in parts:
            if not isinstance(part, ast.Constant):
                self._write(part)
        self._ancestors.pop()

    def _names_defined_by(self, statement: ast.stmt) -> list[str]:
        if isinstance(statement, _DEFINITIONS):
            return [statement.name]
        targets: list[ast.expr] = []
        if isinstance(statement, ast.Assign):
            targets = statement.targets
        elif isinstance(statement, ast.AnnAssign | ast.AugAssign):
            targets = [statement.target]
        elif type(statement).__name__ == "TypeAlias":  # Python 3.11 has no such class.
            targets = [vars(statement)["name"]]
        if not targets or any(isinstance(ancestor, _DEFINITIONS) for ancestor in self._ancestors):
            return []
        return [node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]


def _docstring_in(statement: ast.stmt) -> str | None:
    """Any string that stands alone documents, wherever it stands."""
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
        value = statement.value.value
        if isinstance(value, str):
            return value
    return None


def _text_of(part: ast.expr) -> str:
    if isinstance(part, ast.Constant):
        return str(part.value)
    return prose.HOLE
