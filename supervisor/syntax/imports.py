"""Reads import statements as the names that they bind, so that their order and their unused names can be set aside.

C, C#, Swift, Ruby and shell import whole files or namespaces. Nothing in a file says whether it needs those.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from supervisor.syntax import comments
from supervisor.syntax.hashing import short_hash
from supervisor.syntax.parsing import ParsedSource
from supervisor.syntax.rewriting import StandardForms, sealed


@dataclass(frozen=True, slots=True)
class _Binding:
    """One name that an import binds."""

    origin: str  # All that the import says of it.
    name: str = ""  # How a use of it is written. Empty where it can be needed without that.


@dataclass(slots=True)
class _ImportGroup:
    """Imports that follow one another, with nothing between them but comments for people."""

    start: int
    end: int
    bindings: list[_Binding]


_MAX_STATEMENT_BYTES = 20_000
_MAX_GAP_BYTES = 2000  # Between two imports of one group.
_MAX_NEAR_MISSES = 100  # Beyond so many longer names that contain a name, assume a use.
_STRING_OR_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|(//.*|/\*(?s:.*?)\*/)""")
# `import type a, { b as c } from "d"`, with single spaces.
_JAVASCRIPT_IMPORT = re.compile(r"""import (type (?!from ))?([^"']+?) ?from ?["']([^"']+)["'] ?;?""")
# JSX is compiled to calls of these, which the source need not name.
_JSX_FACTORIES = ("React", "h", "jsx", "Fragment")
_GO_IMPORT = re.compile(r"""(?:(?<![\w.])([\w.]+) )?["`]([^"`]+)["`]""")  # `log "a/b"`
# Kotlin calls these for signs and keywords, as `plus` for `+`, so their names need not stand in the code.
_KOTLIN_OPERATOR = re.compile(
    r"[gs]etValue|provideDelegate|component\d+|invoke|[gs]et|contains|iterator|compareTo|range\w+|inc|dec|not|assign"
    r"|(?:plus|minus|times|div|rem)(?:Assign)?|unary\w+"
)
# A trait is used by its methods' names, and any other crate's `Name` may be one. These are known to be none.
_RUST_TYPE = re.compile(
    r"(?:std|core|alloc)::(?:collections|sync|time|path|fs|cell|rc|env|thread)::.*"
    r"|.*(?:Error|Result|Map|Set|Config|Builder|Options|Duration|Instant|Mutex|Lock|Sender|Receiver|Value|Kind)"
)


def standardise(parsed: ParsedSource, forms: StandardForms) -> tuple[str, ...]:
    """Add the replacements for a text's imports. Returns a hash for each unused one."""
    groups = _groups_in(parsed)
    if not groups:
        return ()
    # Comments and strings count as uses, since annotations and templates name things there.
    code = _source_around(groups, parsed.source)
    unused = set()
    for group in groups:
        written = [binding.origin for binding in group.bindings]
        needed = sorted({binding.origin for binding in group.bindings if _is_needed(binding.name.encode(), code)})
        unused.update(set(written).difference(needed))
        if not parsed.grammar.import_order_counts:
            written.sort()
        forms.replace(group.start, group.end, syntax=_token(written), behaviour=_token(needed))
    return tuple(sorted(map(short_hash, unused)))


def _token(origins: list[str]) -> bytes:
    if not origins:
        return b" "
    return sealed("\n".join(origins))


def _source_around(groups: list[_ImportGroup], source: bytes) -> bytes:
    stretches = []
    position = 0
    for group in groups:
        stretches.append(source[position : group.start])
        position = group.end
    return b" ".join([*stretches, source[position:]])


def _is_needed(name: bytes, code: bytes) -> bool:
    """Whether a name stands in the code other than within a longer word. An empty name is always needed."""
    if not name:
        return True
    position = -1
    for _ in range(_MAX_NEAR_MISSES):
        position = code.find(name, position + 1)
        if position < 0:
            return False
        end = position + len(name)
        starts_earlier = code[position - 1 : position].isalnum()
        goes_on = code[end : end + 1].isalnum() and not name.endswith(b".")  # Go's `log.` is meant to go on.
        if not starts_earlier and not goes_on:
            break
    return True


def _groups_in(parsed: ParsedSource) -> list[_ImportGroup]:
    groups: list[_ImportGroup] = []
    for node in parsed.nodes("import"):
        previous = node.prev_named_sibling
        if node.end_byte - node.start_byte > _MAX_STATEMENT_BYTES or (previous and previous.type == "attribute_item"):
            continue
        statement = " ".join(_without_comments(parsed.text_of(node)).split())
        bindings = _READERS[parsed.grammar.name](statement)
        if not bindings or "\0" in statement:
            continue
        if groups and _is_only_a_gap(parsed.source, groups[-1].end, node.start_byte):
            groups[-1].end = node.end_byte
            groups[-1].bindings += bindings
        else:
            groups.append(_ImportGroup(node.start_byte, node.end_byte, bindings))
    return groups


def _is_only_a_gap(source: bytes, start: int, end: int) -> bool:
    """Whether a stretch holds nothing but space, semicolons and comments for people."""
    if end - start >= _MAX_GAP_BYTES:
        return False
    return not _without_comments(source[start:end].decode(errors="replace")).strip(" \t\n;")


def _without_comments(code: str) -> str:
    """Put a space in place of each comment, but a null character in place of one that a tool acts on."""

    def replacement(found: re.Match[str]) -> str:
        if found[2] and comments.read_by_tools(found[2]):
            return "\0"
        return found[1] or " "

    if "/" not in code:
        return code
    return _STRING_OR_COMMENT.sub(replacement, code)


def _javascript_bindings(statement: str) -> list[_Binding]:
    found = _JAVASCRIPT_IMPORT.fullmatch(statement)
    if found is None or found[3].endswith(("css", ".less", ".sass")):
        return []
    only_type, clause, module = found.groups("")
    outside, _, inside = clause.partition("{")
    bindings = []
    for place, members in (("default", outside), ("named", inside.rstrip("} "))):
        for member in filter(None, map(str.strip, members.split(","))):
            name = member.split()[-1]
            if name in _JSX_FACTORIES:
                name = ""
            bindings.append(_Binding(f"{module} {place} {only_type}{member}", name))
    return bindings


def _go_bindings(statement: str) -> list[_Binding]:
    bindings = []
    for alias, path in _GO_IMPORT.findall(statement.removeprefix("import")):
        if path == "C":
            return []
        name = alias or path.rpartition("/")[2]
        if name == "_" or not name.isidentifier() or re.fullmatch(r"v\d+", name):  # The package has another name.
            name = ""
        else:
            name += "."
        bindings.append(_Binding(f"{alias} {path}", name))
    return bindings


def _rust_bindings(statement: str) -> list[_Binding]:
    visibility, _, tree = statement.rstrip("; ").partition("use ")
    bindings = []
    for path in _expanded(tree):
        name = path.removesuffix("::self").replace(" ", ":").rpartition(":")[2]
        may_be_trait = not name.islower() and not name.isupper() and not _RUST_TYPE.fullmatch(path)
        if visibility or may_be_trait:
            name = ""
        bindings.append(_Binding(visibility + path, name))
    return bindings


def _expanded(tree: str) -> list[str]:
    """`a::{b, c::{d}}` gives `a::b` and `a::c::d`."""
    paths = []
    prefixes = [""]
    for text, sign in re.findall(r"([^{},]*)([{},]|$)", tree):
        if sign == "{":
            prefixes.append(prefixes[-1] + text.strip())
        elif text.strip():
            paths.append(prefixes[-1] + text.strip())
        if sign == "}" and len(prefixes) > 1:
            prefixes.pop()
    return paths


def _jvm_bindings(statement: str) -> list[_Binding]:
    origin = statement.rstrip("; ")
    name = origin.replace(" ", ".").rpartition(".")[2]
    if not name.isidentifier() or _KOTLIN_OPERATOR.fullmatch(name):
        name = ""
    return [_Binding(origin, name)]


def _php_bindings(statement: str) -> list[_Binding]:
    paths = _expanded(statement.rstrip("; ")[len("use ") :])
    return [_Binding(path, path.replace(" ", "\\").rpartition("\\")[2]) for path in paths]


_READERS: dict[str, Callable[[str], list[_Binding]]] = {
    "javascript": _javascript_bindings,
    "typescript": _javascript_bindings,
    "tsx": _javascript_bindings,
    "go": _go_bindings,
    "rust": _rust_bindings,
    "java": _jvm_bindings,
    "kotlin": _jvm_bindings,
    "php": _php_bindings,
}
