"""Lint for hooks that do not run, or not as their author thinks."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from supervisor.clients.facet import Facet
from supervisor.files.places import tilde
from supervisor.harness.lint.finding import LintFinding, fault_if
from supervisor.observe.files import text_of
from supervisor.text.wording import as_sentence, counted, listed

_MILLISECONDS_PER_SECOND = 1000
_SUSPICIOUS_TIMEOUT = 1000  # A timeout of this or more was probably meant as milliseconds.

# Variables in which people expect a tool's call, such as `$CLAUDE_TOOL_INPUT`. The client sets none of them.
_IMAGINED_VARIABLE = re.compile(r"\$\{?(CLAUDE_(?:TOOL_\w+|FILE_PATHS?)|TOOL_(?:INPUT|OUTPUT|NAME)\w*)\b")
_MADE_BY_A_BUILD = re.compile(r"/(?:node_modules|\.?venv|dist|target|build)/")
# How a hook holds an agent back.
_REFUSES = re.compile(r"""\bexit[ (]2\b|["'](?:deny|block)\\?["']""")
# How a hook says what it is for: `rule: NAME`, `the no-force rule`, `rules/NAME.md` or `infrastructure`.
_NAMES_A_RULE = re.compile(r"\brule: *\S|\w-\w+ rule\b|\brules/[\w/-]+\.md|\binfrastructure\b", re.IGNORECASE)


def check_hooks(facets: Sequence[Facet]) -> Iterator[LintFinding]:
    guidance = "\n".join(facet.document.text for facet in facets if not (facet.is_entry or facet.unreachable))
    hooks_by_file: dict[str, list[Facet]] = defaultdict(list)
    for hook in facets:
        if hook.kind != "hook":
            continue
        if hook.unreachable:
            yield LintFinding(hook.path, hook.line, "unreachable", as_sentence(hook.unreachable), hook.mend)
        elif hook.problem:
            yield _problem_of(hook)
        else:
            hooks_by_file[hook.path].append(hook)
            yield from _check_has_rule(hook, guidance)
    for hooks in hooks_by_file.values():
        yield from _check_timeouts(hooks)
        yield from _check_variables(hooks)
        yield from _check_programs(hooks)


def _problem_of(hook: Facet) -> LintFinding:
    finding = LintFinding(
        hook.path, hook.line, "hook-script", as_sentence(tilde(hook.problem)), "Mend the file's JSON."
    )
    missing = [script for script in hook.scripts if not os.path.exists(script)]
    if not missing:
        return finding
    if all(_MADE_BY_A_BUILD.search(script) for script in missing):
        return finding._replace(mend="Install or build what provides it, or remove the hook.", level="note")
    return finding._replace(mend="Mend the path, or remove the hook.")


def _check_timeouts(hooks: Sequence[Facet]) -> Iterator[LintFinding]:
    suspects = [hook for hook in hooks if (hook.timeout or 0) >= _SUSPICIOUS_TIMEOUT and _is_round(hook.timeout or 0)]
    if not suspects:
        return
    first = suspects[0]
    timeout = first.timeout or 0
    message = f"A timeout is in seconds, so {timeout:.0f} lets this hook hang for {timeout / 60:,.0f} minutes."
    mend = f"Write {timeout / _MILLISECONDS_PER_SECOND:g}."
    yield LintFinding(first.path, first.line, "hook-timeout", message + _and_the_others(suspects), mend)


def _is_round(timeout: float) -> bool:
    """Whether a number looks like milliseconds, as 5000 and 2500 do, and not like half an hour or a day in seconds."""
    return timeout % 500 == 0


def _check_variables(hooks: Sequence[Facet]) -> Iterator[LintFinding]:
    suspects = [hook for hook in hooks if _unset_variables(hook.document.text)]
    if not suspects:
        return
    first = suspects[0]
    message = f"The client never sets ${_unset_variables(first.document.text)[0]}, so this hook sees nothing."
    mend = "Read the JSON on its standard input, as with `jq -r .tool_input.file_path`."
    yield LintFinding(first.path, first.line, "hook-input", message + _and_the_others(suspects), mend)


def _unset_variables(command: str) -> list[str]:
    """A command that sets such a variable itself, or also reads its standard input, does get to see the call."""
    if "tool_input" in command:
        return []
    return [name for name in _IMAGINED_VARIABLE.findall(command) if not re.search(rf"\b{name}=", command)]


def _check_programs(hooks: Sequence[Facet]) -> Iterator[LintFinding]:
    """Report scripts that may not be executed. Where none beside them may, the folder is probably a mere copy."""
    hooks_by_program = {program: hook for hook in hooks for program in hook.programs if not _is_executable(program)}
    if not hooks_by_program:
        return
    programs = list(hooks_by_program)
    first = hooks_by_program[programs[0]]
    names = listed([os.path.basename(program) for program in programs], limit=3)
    has_modes = any(_is_executable(str(sibling)) for sibling in Path(programs[0]).parent.glob("*"))
    message = f"The client cannot start {names}, for lack of the permission to execute."
    mend = f"Run `chmod +x {shlex.join(programs)}`."
    yield LintFinding(first.path, first.line, "hook-script", message, mend, fault_if(has_modes))


def _is_executable(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def _and_the_others(hooks: Sequence[Facet]) -> str:
    """The sentence that points from the first of these hooks to the rest."""
    lines = [str(hook.line) for hook in hooks[1:]]
    if not lines:
        return ""
    return f" The same goes for {counted(len(lines), 'more hook')} (line {listed(lines)})."


def _check_has_rule(hook: Facet, guidance: str) -> Iterator[LintFinding]:
    """Note a hook that holds agents back, though nothing tells them of it beforehand."""
    if any(Path(script).stem in guidance for script in hook.scripts):
        return
    if can_refuse(hook) and not _NAMES_A_RULE.search(_code_of(hook)):
        message = "This hook can refuse, but names no rule, and no rule names it."
        mend = "Add `# rule: NAME` or `# infrastructure` to it."
        yield LintFinding(hook.path, hook.line, "hook-without-rule", message, mend, "note")


def can_refuse(hook: Facet) -> bool:
    """Whether a hook's own text shows that it may hold an agent back. A program that it starts may do so unseen."""
    return hook.enforces and _REFUSES.search(_code_of(hook)) is not None


def _code_of(hook: Facet) -> str:
    return "\n".join([hook.document.text, *(text_of(script) or "" for script in hook.scripts)])
