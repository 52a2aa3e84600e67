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


_MAX_STATEMENT_BYTES = 20_000
_STRING_OR_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|(//.*|/\*(?s:.*?)\*/)""")
# `import type a, { b as c } from "d"`, with single spaces.
_JAVASCRIPT_IMPORT = re.compile(r"""import (type (?!from ))?([^"']+?) ?from ?["']([^"']+)["'] ?;?""")
_JSX_FACTORIES = ("React", "h", "jsx", "Fragment")
_GO_IMPORT = re.compile(r"""(?:(?<![\w.])([\w.]+) )?["`]([^"`]+)["`]""")  # `log "a/b"`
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
    runs = _runs(parsed)
    if not runs:
        return ()
    # Comments and strings count as uses, since annotations and templates name things there.
    ends = [0, *(end for _, end, _ in runs)]
    starts = [*(start for start, _, _ in runs), len(parsed.source)]
    code = b" ".join(parsed.source[end:start] for end, start in zip(ends, starts, strict=True))
    unused = set()
    for start, end, bindings in runs:
        written = [binding.origin for binding in bindings]
        needed = sorted({binding.origin for binding in bindings if _is_needed(binding.name.encode(), code)})
        unused.update(set(written).difference(needed))
        if not parsed.grammar.import_order_counts:
            written.sort()
        forms.replace(start, end, _token(written), _token(needed))
    return tuple(sorted(map(short_hash, unused)))


def _token(origins: list[str]) -> bytes:
    if not origins:
        return b" "
    return sealed("\n".join(origins))


def _is_needed(name: bytes, code: bytes) -> bool:
    position = -1
    for _ in range(100):  # Beyond so many longer names that contain it, assume a use.
        position = code.find(name, position + 1)
        if position < 0:
            return False
        end = position + len(name)
        goes_on = code[end : end + 1].isalnum() and not name.endswith(b".")
        if not name or not (code[position - 1 : position].isalnum() or goes_on):
            break
    return True


def _runs(parsed: ParsedSource) -> list[tuple[int, int, list[_Binding]]]:
    """The imports that follow one another with only comments for people between them: start, end and bindings."""
    runs: list[tuple[int, int, list[_Binding]]] = []
    for node in parsed.nodes("import"):
        previous = node.prev_named_sibling
        if node.end_byte - node.start_byte > _MAX_STATEMENT_BYTES or (previous and previous.type == "attribute_item"):
            continue
        statement = " ".join(_without_comments(parsed.text_of(node)).split())
        bindings = _READERS[parsed.grammar.name](statement)
        if not bindings or "\0" in statement:
            continue
        start = node.start_byte
        if runs and start - runs[-1][1] < 2000:
            between = parsed.source[runs[-1][1] : start].decode(errors="replace")
            if not _without_comments(between).strip(" \t\n;"):
                start, _, earlier = runs.pop()
                earlier.extend(bindings)
                bindings = earlier
        runs.append((start, node.end_byte, bindings))
    return runs


def _without_comments(code: str) -> str:
    """A comment that a tool acts on leaves a null."""

    def replacement(found: re.Match[str]) -> str:
        if found[2] and comments.acted_on(found[2]):
            return "\0"
        return found[1] or " "

    if "/" not in code:
        return code
    return _STRING_OR_COMMENT.sub(replacement, code)


def _javascript(statement: str) -> list[_Binding]:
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


def _go(statement: str) -> list[_Binding]:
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


def _rust(statement: str) -> list[_Binding]:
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


def _jvm(statement: str) -> list[_Binding]:
    origin = statement.rstrip("; ")
    name = origin.replace(" ", ".").rpartition(".")[2]
    if not name.isidentifier() or _KOTLIN_OPERATOR.fullmatch(name):
        name = ""
    return [_Binding(origin, name)]


def _php(statement: str) -> list[_Binding]:
    paths = _expanded(statement.rstrip("; ")[len("use ") :])
    return [_Binding(path, path.replace(" ", "\\").rpartition("\\")[2]) for path in paths]


_READERS: dict[str, Callable[[str], list[_Binding]]] = {
    "javascript": _javascript,
    "typescript": _javascript,
    "tsx": _javascript,
    "go": _go,
    "rust": _rust,
    "java": _jvm,
    "kotlin": _jvm,
    "php": _php,
}
