"""Finding, in any language, how a source gets at files other than by imports: by name, by a process or by a server.

Test code is suspect as soon as it starts a process. Library code is so only where it starts the project's own language,
since many a library shells out to an editor or to git, and that must not make every test see every file.
"""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from supervisor.reach.imports.links import NO_ESCAPES, Escapes, Links, sorted_unique
from supervisor.reach.index import FileIndex
from supervisor.reach.names import is_fixture, is_recipe_file, is_test_file, may_be_test_code, module_name_of
from supervisor.runners.languages import language_of
from supervisor.text.options import names
from supervisor.text.paths import absolute, relative


class Signs(NamedTuple):
    """The texts by which a source in one language shows what it does. Each field lists some, parted by spaces."""

    processes: str  # It starts processes.
    own_programs: str = ""  # Such a process may run the project's code.
    loaders: str = ""  # It loads code that it picks while running.
    test_loaders: str = ""  # Test code that does this may read or run any source.
    clients: str = ""  # It sends requests.
    stand_ins: str = ""  # The requests go to a mock, or to a server that the test itself builds from imports.
    test_pattern: str = ""  # Not a list but a regex. A file that is named like a test holds none without a match.


class Traces(NamedTuple):
    """What the text of a source shows besides its imports."""

    escapes: Escapes
    file_names: tuple[str, ...]  # The sources that it names, as it spells them.
    holds_tests: bool

    def running_anything(self) -> "Traces":
        """The same, for a source that turns out to load code which we cannot name."""
        return self._replace(escapes=self.escapes._replace(runs_anything=True))

    def with_links(self, certain: Iterable[str], possible: Iterable[str], *, is_incomplete: bool) -> Links:
        """All that is known of the source, once its imports are resolved to these files."""
        return Links(
            certain=sorted_unique(certain),
            possible=sorted_unique(possible),
            is_incomplete=is_incomplete,
            escapes=self.escapes,
            holds_tests=self.holds_tests,
        )


_BROWSER_DRIVERS = "playwright selenium puppeteer cypress webdriver chromedp testcontainers"
# A line that imports something. In Go that is a string by itself.
_IMPORT_LINE = re.compile(r'(?m)^[ \t]*+(?:(?:import|from|use|using|\} from)\b.*|.{0,80}require\b.*|"[\w./-]+"$)')
_SERVER_ADDRESSES = "localhost 127.0.0.1 0.0.0.0 BASE_URL base_url baseUrl baseURL API_URL SERVER_URL"
_MAX_NAMES = 500

# A string with no space in it. The closing quote is not consumed, so a stray apostrophe hides nothing.
_LITERAL = re.compile(r"""["']([^\s"']{1,200}+)(?=["'])""")
_STRING = re.compile(r""""[^"\n]*+"|'[^'\n]*+'|`[^`]{0,2000}+`""")
_PATH = re.compile(r"[\w@./-]+")
# `subprocess.run(["git", ...` or `exec.CommandContext(ctx, "git", ...`. The group is the program, if it is spelled out.
_PROCESS_CALL = re.compile(
    r"(?:subprocess\.(?:run|call|check_\w+|Popen|get\w+)|os\.(?:system|popen|exec\w+)|create_subprocess_\w+"
    r"|exec\.Command(?:Context)?|Command::\w+|\b(?:exec|execFile|spawn|fork|execa)(?:Sync)?)"
    r"""\([\s\[(]*+(?:[\w.()]{0,40}+, *+(?="git"))?(?:f?["'`]([\w-]+)[ "'`])?"""
)
_HARMLESS_PROGRAMS = names("git echo true false sleep cat ls mkdir rm cp mv chmod tar which uname")
_SHELL_CHAIN = re.compile(r"&&|\| \w")  # Another program follows: `git ls-files | xargs node`.


def has_any(text: str, signs: str) -> bool:
    """Whether a text holds one of some signs, which are parted by spaces."""
    return any(sign in text for sign in signs.split())


def literals_in(text: str) -> set[str]:
    """The strings of a source that could be a path or a module's name."""
    return set(_LITERAL.findall(text))


def find_traces(index: FileIndex, path: str, text: str, signs: Signs, literals: set[str]) -> Traces:
    """Look through a source for all but its imports. `literals` are those of its strings that import nothing."""
    relative_path = relative(path, index.root)
    is_for_tests = may_be_test_code(relative_path) or "#[cfg(test)]" in text
    is_shell = language_of(path) == "shell"
    starts_processes = is_shell or (has_any(text, signs.processes) and not _starts_only_harmless_programs(text))

    spelled = literals
    words: frozenset[str] = frozenset()
    if starts_processes:
        spelled = literals | set(_PATH.findall(_strings_of(path, text)))
        if is_for_tests or is_shell:
            words = frozenset(word for name in spelled for word in (name, *name.split("/")))
    runs_anything = (
        has_any(text, signs.loaders)
        or (starts_processes and (is_for_tests or has_any(text, signs.own_programs)))
        or (is_for_tests and has_any(text, signs.test_loaders))
    )
    file_names = sorted(name for name in spelled if ("." in name and language_of(name)) or is_recipe_file(name))
    escapes = Escapes(
        runs_anything=runs_anything or len(file_names) > _MAX_NAMES,
        calls_server=is_for_tests and _calls_server(text, signs),
        process_words=words,
    )
    if escapes == NO_ESCAPES:
        escapes = NO_ESCAPES  # Most files share this one object, which saves memory and is quick to test for.
    holds_tests = is_test_file(path) and re.search(signs.test_pattern, text) is not None
    return Traces(escapes, tuple(file_names[:_MAX_NAMES]), holds_tests and not is_fixture(relative_path))


def files_named(index: FileIndex, path: str, traces: Traces) -> list[str]:
    """The files that a source may mean by the names in its strings."""
    found = []
    for name in traces.file_names:
        beside = absolute(name, posixpath.dirname(path))
        if index.has(beside):
            found.append(beside)
            continue
        # It may start with a placeholder, as in `{root}/tools/sync.py`, so the longest ending that fits counts.
        parts = name.split("/")
        namesakes = index.named(module_name_of(name))
        for start in range(len(parts)):
            ending = "/" + "/".join(parts[start:])
            if fitting := [namesake for namesake in namesakes if namesake.endswith(ending)]:
                found += fitting
                break
    return found


def _strings_of(path: str, text: str) -> str:
    if language_of(path) == "shell":
        return text
    return " ".join(_STRING.findall(text))


def _starts_only_harmless_programs(text: str) -> bool:
    calls = list(_PROCESS_CALL.finditer(text))
    for call in calls:
        rest_of_line = text[call.end() : call.end() + 200].partition("\n")[0]
        if call[1] not in _HARMLESS_PROGRAMS or _SHELL_CHAIN.search(rest_of_line):
            return False
    return bool(calls)


def _calls_server(text: str, signs: Signs) -> bool:
    if has_any(text, _BROWSER_DRIVERS) and has_any("\n".join(_IMPORT_LINE.findall(text)), _BROWSER_DRIVERS):
        return True
    return has_any(text, signs.clients) and has_any(text, _SERVER_ADDRESSES) and not has_any(text, signs.stand_ins)
