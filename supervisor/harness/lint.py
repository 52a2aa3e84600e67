"""Finds a harness's static faults: those in how its facets reach an agent. General syntax is left to agnix."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from supervisor.clients import home_folder_names
from supervisor.clients.facet import Facet
from supervisor.files.markdown import Document
from supervisor.files.places import tilde
from supervisor.harness.dead_references import CODE_SPAN, file_imports, find_dead_references
from supervisor.harness.duplicates import find_near_duplicates
from supervisor.harness.headings import main_heading
from supervisor.harness.inlining import without_inlined_blocks
from supervisor.harness.references import referrers
from supervisor.observe.files import text_of
from supervisor.text.wording import as_sentence

_MAX_INDEX_LINES = 100
_MAX_LINES_BY_KIND = {"agent": 100, "instructions": 200}
_MILLISECONDS_PER_SECOND = 1000
_SUSPICIOUS_TIMEOUT = 1000  # A timeout of this or more was probably meant as milliseconds.
_COPIED_SHARE = 0.9

# A norm, that is, an order: at a line's start, as in `- Never push` or `1. **Always** test`, or anywhere in capitals.
_NORM = re.compile(r"^\W*(?:\d+\. )?\W*(?i:always|never|do not|don't|you must)\b|\b(?:MUST|NEVER|ALWAYS)\b")
# How a hook says what it is for: `rule: NAME`, `the no-force rule`, `rules/NAME.md` or `infrastructure`.
_NAMES_A_RULE = re.compile(r"\brule: *\S|\w-\w+ rule\b|\brules/[\w/-]+\.md|\binfrastructure\b", re.IGNORECASE)


class LintFault(NamedTuple):
    """One fault in a facet. The field names are keys of `lint --json`."""

    path: str
    line: int
    rule: str  # The name of the lint rule that found it.
    message: str  # What is wrong.
    mend: str = ""  # What to do about it.
    level: Literal["fault", "note"] = "fault"  # A note is a matter of taste, and sets no exit status.


def lint(facets: Sequence[Facet], layers: Sequence[str] = ()) -> list[LintFault]:
    """The faults of these facets, by path and line. `layers` are further folders that references may lead into."""
    facets = [_without_inlined_text(facet) for facet in facets]
    faults: set[LintFault] = set()
    for facet in facets:
        faults.update(_check_loading(facet))
        faults.update(_check_timeout(facet))
        faults.update(_check_size(facet))
        faults.update(_check_references(facet, layers))
        if facet.kind == "agent":
            faults.update(_check_agent_imports(facet))
            faults.update(_check_home_paths(facet))
        if _is_index(facet):
            faults.update(_check_index_norms(facet))
    faults.update(_check_scoped_dependencies(facets))
    faults.update(_check_copied_bodies(facets))
    faults.update(_check_hooks_have_rules(facets))
    return sorted(faults)


def _without_inlined_text(facet: Facet) -> Facet:
    """A copy of a facet with only its own text. What an install has inlined is linted where it comes from."""
    document = facet.document
    if "<!-- inlined" in document.text:
        document = Document.parse(without_inlined_blocks(document.text))
    return replace(facet, document=document)


def _is_index(facet: Facet) -> bool:
    if facet.kind not in ("instructions", "rule"):
        return False
    return facet.name in ("index", "index.md") or main_heading(facet.document).lower().endswith("index")


def _check_loading(facet: Facet) -> Iterator[LintFault]:
    """Report a facet that the client cannot parse, find or run."""
    cause = facet.problem or facet.unreachable
    if not cause:
        return
    if facet.is_entry:
        rule = "hook-script"
    elif "frontmatter" in cause or "`" in cause:  # Backticks quote a key of the frontmatter.
        rule = "frontmatter"
    else:
        rule = "unreachable"
    yield LintFault(facet.path, facet.line, rule, as_sentence(cause))


def _check_timeout(facet: Facet) -> Iterator[LintFault]:
    if facet.timeout and facet.timeout >= _SUSPICIOUS_TIMEOUT:
        minutes = facet.timeout / 60
        intended_seconds = facet.timeout / _MILLISECONDS_PER_SECOND
        message = f"A timeout is in seconds, so this is {minutes:,.0f} minutes. Write {intended_seconds:g}."
        yield LintFault(facet.path, facet.line, "hook-timeout", message)


def _check_size(facet: Facet) -> Iterator[LintFault]:
    limit = _MAX_INDEX_LINES if _is_index(facet) else _MAX_LINES_BY_KIND.get(facet.kind)
    lines = facet.document.body.count("\n")
    if limit and lines > limit:
        message = f"{lines:,} lines, over {limit}."
        mend = "Move procedure into a skill, and reference into knowledge."
        yield LintFault(facet.path, 1, "oversized", message, mend, "note")


def _check_references(facet: Facet, layers: Sequence[str]) -> Iterator[LintFault]:
    for line, path in find_dead_references(facet, layers):
        yield LintFault(facet.path, line, "dead-reference", f"{path} does not exist. Mend or remove the reference.")


def _check_agent_imports(agent: Facet) -> Iterator[LintFault]:
    for line, path in file_imports(agent.document):
        yield LintFault(agent.path, line, "agent-import", f"`@{path}` is not expanded in an agent. Inline its text.")


def _check_home_paths(agent: Facet) -> Iterator[LintFault]:
    """Report paths that start with `~`, except in commands, where the shell expands them."""
    home_path = _home_path_pattern()
    for line, text in agent.document.prose():
        if match := home_path.search(CODE_SPAN.sub(_drop_command, text)):
            message = f"A subagent's file tools want an absolute path, not {match[0]}."
            yield LintFault(agent.path, line, "home-path", message)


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


def _check_index_norms(index: Facet) -> Iterator[LintFault]:
    for line, text in index.document.prose():
        if _NORM.search(text):
            yield LintFault(index.path, line, "index-norm", "An index only points. Move this norm into a rule.")


def _check_scoped_dependencies(facets: Sequence[Facet]) -> Iterator[LintFault]:
    """Report a rule that an agent relies on, but that loads only once a matching file is touched."""
    candidates = [facet for facet in facets if facet.scope or facet.kind == "agent"]
    for rule, dependents in referrers(candidates).items():
        if not rule.scope:
            continue
        agents = [facet for facet in dependents if facet.kind == "agent" and not _inlines(facet, rule)]
        if agents:
            message = f"The agent {agents[0].name} depends on this rule, which `paths:` may keep from loading."
            yield LintFault(rule.path, rule.document.line_of("paths"), "scoped-dependency", message)


def _inlines(agent: Facet, rule: Facet) -> bool:
    """Whether the install copies a rule into an agent, so that the rule needs no loading."""
    return any(rule.path.endswith(name) for name in agent.document.values("inline"))


def _check_copied_bodies(facets: Sequence[Facet]) -> Iterator[LintFault]:
    for pair in find_near_duplicates(facets, min_share=_COPIED_SHARE, share_of_smaller=True):
        smaller, larger = sorted((pair.first, pair.second), key=lambda facet: facet.tokens)
        message = f"It repeats {pair.share:.0%} of {tilde(smaller.path)}. Keep the text in one place."
        yield LintFault(larger.path, 1, "copied-body", message)


def _check_hooks_have_rules(facets: Sequence[Facet]) -> Iterator[LintFault]:
    """Report a hook that can hold an agent back, though nothing says what for."""
    written_guidance = "\n".join(facet.document.text for facet in facets if not facet.is_entry)
    for hook in facets:
        if not hook.enforces or hook.problem or not hook.document.text:
            continue
        is_named_by_a_rule = any(Path(script).stem in written_guidance for script in hook.scripts)
        if not is_named_by_a_rule and not _names_a_rule(hook):
            message = "This hook names no rule, and no rule names it."
            mend = "Add `# rule: NAME` or `# infrastructure` to it."
            yield LintFault(hook.path, hook.line, "hook-without-rule", message, mend, "note")


def _names_a_rule(hook: Facet) -> bool:
    """Whether a hook's command, or a script that it runs, says which rule it enforces."""
    scripts = [text_of(script) or "" for script in hook.scripts]
    return _NAMES_A_RULE.search("\n".join([hook.document.text, *scripts])) is not None
