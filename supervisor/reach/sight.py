"""Deciding whether a check, or some files that are run, can see a file.

A `no` refuses an agent, so it is said only where the starting files are known and every way from them has been
followed. A way that cannot be followed, such as a process or an import by name, leaves in doubt each package that the
code there may use.
"""

import posixpath
from collections.abc import Sequence, Set

from supervisor.events import Check
from supervisor.reach.crossings import is_compiled_into, may_run_language_of
from supervisor.reach.files import Sight
from supervisor.reach.graph import LinkGraph, Reached, sources_in
from supervisor.reach.imports.links import GO_PACKAGE
from supervisor.reach.index import FileIndex, remembered
from supervisor.reach.inputs.finders import has_finder, inputs_of
from supervisor.reach.linters import linter_sight, reads_files_singly
from supervisor.reach.names import is_fixture, is_recipe_file
from supervisor.reach.packages import may_use, package_folder_of, packages_named
from supervisor.runners.file_kinds import kind_of
from supervisor.runners.languages import is_for_language_of, language_of, languages_of
from supervisor.runners.recognition import SCRIPT_RUNNER
from supervisor.text.paths import inside, relative

_ANY_LANGUAGE = None


class SightFinder:
    """Answers for a check and for some sources, from one index and the graph over it."""

    def __init__(self, index: FileIndex, graph: LinkGraph) -> None:
        self._index = index
        self._graph = graph

    def of_check(self, check: Check, path: str) -> Sight:
        """Whether a check's verdict can depend on a file."""
        sight = self._by_inputs_and_links(check, path)
        if sight == "no" and check.kind == "test" and is_fixture(relative(path, self._index.root)):
            return "maybe"  # Tests find such files by listing a folder.
        return sight

    def _by_inputs_and_links(self, check: Check, path: str) -> Sight:
        language = language_of(path)
        if not is_for_language_of(check, path):
            return self._of_check_in_other_language(check, path)
        if is_recipe_file(path) and has_finder(check) and check.kind != "test" and not check.task:
            return "no"
        if not language or not self._index.has(path) or kind_of(path) == "config":
            return "maybe"
        if check.in_members and self._is_unused_by_members(check, path):
            return "no"
        if reads_files_singly(check) and not has_finder(check):
            return linter_sight(self._index, check, path)

        inputs = inputs_of(self._index, check)
        if inputs.language and inputs.language != language:
            return self._of_check_in_other_language(check, path)
        is_in_folders = any(
            inside(path, folder) or may_use(self._index, language, folder, path) for folder in inputs.folders
        )
        if is_in_folders and not inputs.certain:
            return "maybe"
        possible = _possible_inputs(self._index, check, _ANY_LANGUAGE)
        reached = self._graph.reached_from(inputs.certain, possible, erases_types=inputs.erases_types)
        if path in reached.certain:
            return "yes"
        if is_in_folders or (path in reached.possible and path not in inputs.left_out):
            return "maybe"
        if self._graph.holds_tests(path) and check.runner != SCRIPT_RUNNER and not reached.is_cut_short:
            return "no"  # Whatever else tests do, they do not run the tests that were left out.
        return self._in_same_language(reached, path, runs_code=check.kind == "test")

    def _is_unused_by_members(self, check: Check, path: str) -> bool:
        """Whether a file is a workspace's own, such as a release script, and nothing in its members imports it."""
        index = self._index
        language = language_of(path)
        if package_folder_of(index, language, path) != check.root:
            return False
        members = _sources_of_members(index, check.root, language)
        reached = self._graph.reached_from(frozenset(), members)
        return bool(members) and not reached.is_cut_short and path not in reached.possible

    def of_sources(self, sources: Sequence[str], path: str) -> Sight:
        """Whether running some files, or the packages in some folders, can get at a file."""
        index = self._index
        if path in sources:
            return "yes"
        found = [self._files_of(source) for source in sources]
        starts = frozenset(file for files in found for file in files)
        reached = self._graph.reached_from(starts)
        if path in reached.certain:
            return "yes"
        language = language_of(path)
        if path in reached.possible or not all(found) or not index.has(path) or is_fixture(relative(path, index.root)):
            return "maybe"
        if any(index.has(source) and not language_of(source) for source in sources):  # A program that we cannot read.
            return "maybe"
        if not language:
            if is_recipe_file(path) and not any(reached.escaping_from.values()):
                return "no"
            return "maybe"
        if any(_shares_scope(index, start, path) for start in starts):
            return "maybe"
        hosts = set(map(language_of, starts)) - {""}
        if language not in hosts and "shell" not in hosts:
            return self._in_other_language(reached, hosts, path)
        return self._in_same_language(reached, path, runs_code=True)

    def _files_of(self, source: str) -> list[str]:
        """The files of a source. A folder of Go's is one package, without those below it."""
        beside = self._index.files_in(source.removesuffix(GO_PACKAGE))
        return [path for path in beside if path.endswith(".go")] or self._index.files_below(source)

    def _in_same_language(self, reached: Reached, path: str, *, runs_code: bool) -> Sight:
        """The answer for a file in the language of the check, to which no link leads.

        A check that only reads code, as a type checker does, takes none of the code's escapes.
        """
        language = language_of(path)
        if reached.is_cut_short or (runs_code and reached.calls_server):
            return "maybe"
        folders = reached.incomplete_in[language]
        if runs_code:
            folders = set().union(*reached.incomplete_in.values(), *reached.escaping_from.values())
            named = packages_named(self._index, language, reached.process_words)
            if package_folder_of(self._index, language, path) in named:
                return "maybe"
        return self._by_packages(folders, path)

    def _of_check_in_other_language(self, check: Check, path: str) -> Sight:
        """The answer for a file in a language that the check is not for. Only tests and builds can get at one."""
        if check.kind not in ("test", "build"):
            return "no"
        inputs = inputs_of(self._index, check)
        hosts = frozenset([inputs.language])
        if not inputs.language:
            # A runner that lists C among its languages only compiles that along with its own.
            hosts = (languages_of(check) or frozenset()) - {"c"}
        if check.kind == "build":
            return self._in_other_language(Reached(certain=set(), possible=set()), hosts, path)
        reached = self._graph.reached_from(inputs.certain, _possible_inputs(self._index, check, hosts))
        return self._in_other_language(reached, hosts, path)

    def _in_other_language(self, reached: Reached, hosts: Set[str], path: str) -> Sight:
        """The answer for a file in another language than the `hosts`, those of the code that runs."""
        index = self._index
        language = language_of(path)
        if may_run_language_of(reached, path) or any(is_compiled_into(index, host, language) for host in hosts):
            return "maybe"
        if any(reached.escaping_from.values()):  # They may start any source, and that may name the file.
            started = self._graph.reached_from(frozenset(), _sources_in_any(index, frozenset(hosts)))
            if path in started.possible:
                return "maybe"
        if path in reached.possible:
            return "maybe"
        return self._by_packages(reached.incomplete_in[language] | reached.escaping_from[language], path)

    def _by_packages(self, folders: Set[str], path: str) -> Sight:
        """The answer where some folders hold code that we cannot follow. It may get at whatever its packages use."""
        if any(may_use(self._index, language_of(path), folder, path) for folder in folders):
            return "maybe"
        return "no"


def _shares_scope(index: FileIndex, source: str, path: str) -> bool:
    """Whether a source may use what another file defines with no import, such as a helper or an `impl`."""
    if path.endswith("_test.go") and source.endswith("_test.go"):
        return posixpath.dirname(source) == posixpath.dirname(path)
    language = language_of(source)
    return path.endswith((".rs", ".d.ts")) and language == language_of(path) and may_use(index, language, source, path)


@remembered
def _possible_inputs(index: FileIndex, check: Check, languages: frozenset[str] | None) -> frozenset[str]:
    """The files that a check may start from. Of those in its folders, only the sources in some languages, or in any."""
    inputs = inputs_of(index, check)
    in_folders = {path for folder in inputs.folders for path in index.files_below(folder) if language_of(path)}
    if languages is not None:
        in_folders &= _sources_in_any(index, languages)
    return inputs.possible | in_folders


@remembered
def _sources_of_members(index: FileIndex, root: str, language: str) -> frozenset[str]:
    sources = sources_in(index, language)
    return frozenset(path for path in sources if package_folder_of(index, language, path) != root)


@remembered
def _sources_in_any(index: FileIndex, languages: frozenset[str]) -> frozenset[str]:
    return frozenset(path for language in languages for path in sources_in(index, language))
