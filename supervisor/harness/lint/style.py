"""Lint's findings on how a harness is laid out. Most are notes: it works, and would work better another way."""

import re
from collections.abc import Iterator, Sequence

from supervisor.clients import home_folder_names
from supervisor.clients.facet import Facet
from supervisor.files.places import tilde
from supervisor.harness.dead_references import CODE_SPAN
from supervisor.harness.duplicates import find_near_duplicates
from supervisor.harness.headings import main_heading
from supervisor.harness.lint.finding import LintFinding
from supervisor.harness.references import referrers

_MAX_INDEX_LINES = 100
_MAX_LINES_BY_KIND = {"agent": 100, "instructions": 200}
_COPIED_SHARE = 0.9

# A norm, that is, an order: at a line's start, as in `- Never push` or `1. **Always** test`, or anywhere in capitals.
_NORM = re.compile(r"^\W*(?:\d+\. )?\W*(?i:always|never|do not|don't|you must)\b|\b(?:MUST|NEVER|ALWAYS)\b")


def check_style(facets: Sequence[Facet]) -> Iterator[LintFinding]:
    for facet in facets:
        yield from _check_size(facet)
        if facet.kind == "agent":
            yield from _check_home_paths(facet)
        if _is_index(facet):
            yield from _check_index_norms(facet)
    yield from _check_scoped_dependencies(facets)
    yield from _check_copied_bodies(facets)


def _is_index(facet: Facet) -> bool:
    if facet.kind not in ("instructions", "rule") or facet.is_setting:
        return False
    return facet.name in ("index", "index.md") or main_heading(facet.document).lower().endswith("index")


def _check_size(facet: Facet) -> Iterator[LintFinding]:
    limit = _MAX_INDEX_LINES if _is_index(facet) else _MAX_LINES_BY_KIND.get(facet.kind)
    lines = facet.document.body.count("\n")
    if limit and lines > limit:
        mend = "Move procedure into a skill, and reference into knowledge."
        yield LintFinding(facet.path, 1, "oversized", f"{lines:,} lines, over {limit}.", mend, "note")


def _check_home_paths(agent: Facet) -> Iterator[LintFinding]:
    """Note the first path that starts with `~`, except in commands, where the shell expands it."""
    home_path = _home_path_pattern()
    for line, text in agent.document.prose():
        if match := home_path.search(CODE_SPAN.sub(_drop_command, text)):
            message = f"File tools ask for absolute paths, so the agent may guess where {match[0]} is."
            mend = "Write the whole path, or in a source `{{ harness }}`."
            yield LintFinding(agent.path, line, "home-path", message, mend, "note")
            return


def _home_path_pattern() -> re.Pattern[str]:
    """A pattern for `~/` and then anything in a client's folder, or any file with an extension: `~/notes/todo.md`."""
    start_of_word = r"(?:^|(?<=[\s(`\"']))"
    in_client_folders = [rf"{re.escape(name)}/[\w./-]*" for name in home_folder_names()]
    any_file = r"[\w./-]*\w\.\w+"
    return re.compile(f"{start_of_word}~/(?:{'|'.join([*in_client_folders, any_file])})")


def _drop_command(code_span: re.Match[str]) -> str:
    """Replace a code span with nothing if it has several words, which makes it a command rather than a path."""
    if " " in code_span[0]:
        return ""
    return code_span[0]


def _check_index_norms(index: Facet) -> Iterator[LintFinding]:
    for line, text in index.document.prose():
        if _NORM.search(text):
            yield LintFinding(index.path, line, "index-norm", "An index only points.", "Move this into a rule.")


def _check_scoped_dependencies(facets: Sequence[Facet]) -> Iterator[LintFinding]:
    """Find a rule that an agent relies on, but that loads only once a matching file is touched."""
    scoped_rules = [facet for facet in facets if facet.kind == "rule" and facet.document.values("paths")]
    if not scoped_rules:
        return
    dependents = referrers([*scoped_rules, *(facet for facet in facets if facet.kind == "agent")])
    for rule in scoped_rules:
        agents = [facet for facet in dependents.get(rule, ()) if facet.kind == "agent" and not _inlines(facet, rule)]
        if agents:
            message = f"The agent {agents[0].name} depends on this rule, which `paths:` may keep from loading."
            mend = "Tell the agent to read it, or copy the text in."
            yield LintFinding(rule.path, rule.document.line_of("paths"), "scoped-dependency", message, mend)


def _inlines(agent: Facet, rule: Facet) -> bool:
    """Whether the install copies a rule into an agent, so that the rule needs no loading."""
    return any(rule.path.endswith(name) for name in agent.document.values("inline"))


def _check_copied_bodies(facets: Sequence[Facet]) -> Iterator[LintFinding]:
    for pair in find_near_duplicates(facets, min_share=_COPIED_SHARE, share_of_smaller=True):
        smaller, larger = sorted((pair.first, pair.second), key=lambda facet: facet.tokens)
        message = f"It repeats {pair.share:.0%} of {tilde(smaller.path)}."
        yield LintFinding(larger.path, 1, "copied-body", message, "Keep the text in one place.", "note")
