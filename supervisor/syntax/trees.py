"""Fingerprints of the languages that tree-sitter parses.

No tree is walked. One query finds the comments, strings, markup, imports and statements. Those are replaced in the
source, and the rest of it is hashed as it is written, less its layout.
"""

import re

from tree_sitter import Node

from supervisor.events import Fingerprint
from supervisor.syntax import comments, imports, jsx, layout, literals
from supervisor.syntax.hashing import short_hash
from supervisor.syntax.parsing import ParsedSource, parsed_source
from supervisor.syntax.rewriting import StandardForms, sealed
from supervisor.syntax.usage import UsageJudge

_MACRO_COMMENT = re.compile(
    rb"""^([^"'/]*+(?>(?:/[^"'/]++)*))//.*"""
)  # The grammar takes `1 // one` for a macro's body.


def fingerprint(file_format: str, path: str, text: str) -> Fingerprint | None:
    """None where the text does not parse."""
    parsed = parsed_source(file_format, text)
    if parsed is None:
        return None
    forms = standard_forms(parsed, UsageJudge(path, text))
    unused_imports = imports.standardise(parsed, forms)
    return Fingerprint(
        syntax=short_hash(forms.syntax(0, len(parsed.source))),
        behaviour=short_hash(forms.behaviour()),
        unused_imports=unused_imports,
    )


def standard_forms(parsed: ParsedSource, judge: UsageJudge) -> StandardForms:
    """The replacements for all but the imports."""
    forms = StandardForms(parsed.grammar, parsed.source)
    _standardise_comments(parsed, forms)
    layout.standardise(parsed, forms)
    literals.standardise(parsed, forms, judge, styles=jsx.standardise(parsed, forms))
    for key in parsed.captures.get("key", ()):
        name = parsed.text_of(key)[1:-1]
        if name.isidentifier():
            forms.replace(key.start_byte, key.end_byte, name.encode())
    for node in parsed.captures.get("verbatim", ()):
        content = parsed.source[node.start_byte : node.end_byte]
        if node.type == "preproc_arg" and not comments.is_directive("//" + parsed.text_of(node).partition("//")[2]):
            content = _MACRO_COMMENT.sub(rb"\1", content).strip()
        forms.replace(node.start_byte, node.end_byte, sealed(content))
    return forms


def _standardise_comments(parsed: ParsedSource, forms: StandardForms) -> None:
    """Comments are read in runs, since a doctest or an example's output goes over several."""
    source = parsed.source
    runs: list[list[Node]] = []
    for comment in parsed.nodes("comment"):
        if not runs or source[runs[-1][-1].end_byte : comment.start_byte].strip():
            runs.append([])
        runs[-1].append(comment)
    for run in runs:
        *earlier, last = run
        # One at a time, since a statement may end between two of them.
        for comment in earlier:
            forms.replace(comment.start_byte, comment.end_byte, b" ")
        kept = comments.read_by_tools(
            source[run[0].start_byte : last.end_byte].decode(errors="replace"),
            language=parsed.grammar.name,
            following=source[last.end_byte : last.end_byte + 20].decode(errors="ignore"),
        )
        if kept:
            forms.replace(last.start_byte, last.end_byte, sealed(kept))
        else:
            forms.replace(last.start_byte, last.end_byte, b" ")
