"""Suggests a trigger for a rule that every session loads, so that it is read only when it matters.

That takes a rule whose own scope, name or heading says what it is about. A rule on general conduct gets none.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from supervisor.clients import is_instruction_file
from supervisor.clients.facet import Facet
from supervisor.harness.headings import main_heading
from supervisor.policy.models import RequiredRead

# Other editors' keys for a rule's scope. A client that does not know them loads the rule always.
_FOREIGN_SCOPE_KEYS = ("globs", "applyTo", "fileMatchPattern")
_GLOBS_FOR_EVERYTHING = {"*", "**", "**/*"}
_FILLER_WORDS = {"rule", "rules", "docs"}

_CODE_SPAN_TEXT = re.compile(r"`([^`\n]+)`")
_FOLDER_PATH = re.compile(r"[\w./*-]+/[*/]*")  # Such as `migrations/` or `src/api/**`.


class _Technology(NamedTuple):
    """A technology that a rule may be about. Each field is a list with spaces between its items."""

    names: str
    paths: str
    programs: str


_TECHNOLOGIES = (
    _Technology(
        names="python pytest django fastapi", paths="*.py *.pyi", programs="python pytest uv pip poetry ruff mypy"
    ),
    _Technology(
        names="typescript javascript node react vue angular",
        paths="*.{js,jsx,ts,tsx,mjs,vue}",
        programs="node npm pnpm yarn bun tsc",
    ),
    _Technology(names="golang", paths="*.go", programs="go"),
    _Technology(names="rust cargo", paths="*.rs", programs="cargo"),
    _Technology(names="java kotlin gradle maven", paths="*.{java,kt,kts}", programs="mvn gradle"),
    _Technology(names="ruby rails", paths="*.{rb,erb}", programs="ruby bundle rails rspec"),
    _Technology(names="php laravel", paths="*.php", programs="php composer"),
    _Technology(names="swift", paths="*.swift", programs="swift xcodebuild"),
    _Technology(names="csharp fsharp dotnet", paths="*.{cs,fs,csproj}", programs="dotnet"),
    _Technology(names="cpp cmake", paths="*.{c,cc,cpp,h,hpp}", programs="cmake ctest"),
    _Technology(names="dart flutter", paths="*.dart", programs="dart flutter"),
    _Technology(names="perl", paths="*.{pl,pm}", programs="perl"),
    _Technology(names="css html", paths="*.{css,scss,html}", programs=""),
    _Technology(names="sql postgres mysql", paths="*.sql", programs="psql mysql sqlite3"),
    _Technology(names="terraform", paths="*.tf", programs="terraform tofu"),
    _Technology(names="docker", paths="Dockerfile* *compose*.{yml,yaml}", programs="docker"),
    _Technology(names="kubernetes k8s helm", paths="k8s helm charts", programs="kubectl helm"),
)


def suggest_trigger(facet: Facet) -> RequiredRead | None:
    """The required read that would have agents read a facet only when it matters, or None if we cannot tell."""
    globs: list[str] = []
    for key in _FOREIGN_SCOPE_KEYS:
        globs += facet.document.values(key)
    if not globs:
        return _trigger_from_title(facet)
    if facet.document.flag("alwaysApply") or _GLOBS_FOR_EVERYTHING.intersection(globs):
        return None
    return RequiredRead(files=(facet.path,), paths=tuple(globs))


def _trigger_from_title(facet: Facet) -> RequiredRead | None:
    if is_instruction_file(facet.name):
        return None
    title = f"{facet.name} {main_heading(facet.document)}"
    title_words = set(re.findall(r"[a-z0-9]+", title.lower())) - _FILLER_WORDS

    words: list[str] = []
    paths: list[str] = []
    programs: list[str] = []
    for technology in _TECHNOLOGIES:
        if title_words.intersection(technology.names.split()):
            words += technology.names.split()
            paths += technology.paths.split()
            programs += technology.programs.split()

    # Any other word of the title counts if the text uses it as a program or as a folder.
    code_spans = _CODE_SPAN_TEXT.findall(facet.document.body)
    programs += _programs_in(code_spans) & title_words
    paths += [span for span in code_spans if _FOLDER_PATH.fullmatch(span) and title_words.intersection(span.split("/"))]
    if not paths and not programs:
        return None
    words += title_words.intersection(programs)
    unique_words = tuple(dict.fromkeys(words))
    return RequiredRead(files=(facet.path,), words=unique_words, paths=tuple(paths), commands=tuple(programs))


def _programs_in(code_spans: Sequence[str]) -> set[str]:
    """The first word of each code span that has several, and so looks like a command."""
    return {span.split()[0] for span in code_spans if " " in span.strip()}
