"""The files that JavaScript's test runners load, and those that `tsc` checks."""

import posixpath
import re
from collections.abc import Callable

from supervisor.events import Check
from supervisor.reach.imports.escapes import literals_in
from supervisor.reach.imports.javascript_paths import resolve
from supervisor.reach.imports.tsconfig import chain_of, paths_of, setting_of
from supervisor.reach.index import FileIndex
from supervisor.reach.inputs.javascript_settings import TestFileFilter, jest_filter, vitest_filter
from supervisor.reach.inputs.vocabulary import (
    CheckInputs,
    command_words,
    files_of_target,
    has_word,
    known_inputs,
    may_have_word,
    target_paths,
    unknown_inputs,
)
from supervisor.reach.names import is_test_file, may_be_test_code
from supervisor.reach.settings import fits_glob, settings_in, strings_at, value_at
from supervisor.runners.languages import language_of
from supervisor.text.paths import absolute, relative

_FILTER_READERS: dict[str, Callable[[FileIndex, Check], TestFileFilter | None]] = {
    "vitest": vitest_filter,
    "jest": jest_filter,
}
_TAKE_SUBSTRINGS = ("vitest", "jest", "bun", "playwright")  # `vitest cart` runs each test with `cart` in its path.
# Jest, Mocha and Node's own runner are often given a loader that checks types.
_ERASE_TYPES = ("vitest", "bun", "playwright")
_REGEX_SIGNS = re.compile(r"[|*+?\\^$]")
# Files that a runner reads before any test, and that may name more such files.
# Such as `vitest.config.ts`, `.mocharc.yml`, `setupTests.js` and `__mocks__/fs.js`.
_LOADED_FIRST = re.compile(
    r"/(?:(?:vite|vitest|jest|playwright|babel)[\w.-]{0,40}\.(?:config|workspace)[\w.]*|\.mocharc\.\w+|bunfig\.toml"
    r"|(?:setupTests|(?:vitest|jest|test)[.-]setup)\.\w+|__mocks__/.*)$"
)
_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
_MAX_PROJECTS = 200


def javascript_test_inputs(index: FileIndex, check: Check) -> CheckInputs:
    """The tests that a runner picks, and the settings and setup files that it loads before them."""
    if has_word(command_words(index, check), "related", "--findRelatedTests"):
        return unknown_inputs(index, "javascript")
    files = index.files_below(check.root)
    sources = [path for path in files if language_of(path) == "javascript"]
    collects = None
    if check.runner in _FILTER_READERS:
        collects = _FILTER_READERS[check.runner](index, check)

    certain: list[str] = []
    possible = _loaded_first(index, check, files)
    erases_types = _erases_types(index, check, possible)
    if check.runner == "mocha" and _has_mocha_specs(index, check, possible):
        possible += filter(is_test_file, sources)
    for target in target_paths(check):
        selected = _selected_by(index, check, target, sources)
        if collects:
            tests = list(filter(collects, selected))
            certain += tests
        elif check.runner in _FILTER_READERS and index.is_folder(target):  # Its settings may call any file a test.
            tests = selected
        else:
            tests = [path for path in selected if path == target or may_be_test_code(relative(path, index.root))]
            certain += [path for path in tests if path == target or _is_run_by_default(check, path)]
        if not tests:  # Such as the value of an option that we do not know, or compiled tests that git ignores.
            return unknown_inputs(index, "javascript")
        possible += tests
    return known_inputs("javascript", certain, possible)._replace(erases_types=erases_types)


def _erases_types(index: FileIndex, check: Check, loaded: list[str]) -> bool:
    """Whether a runner checks no types. Vitest does where its command, its script or its settings ask for that."""
    if check.runner not in _ERASE_TYPES or any(
        word.startswith("--typecheck") for word in _possible_words(index, check)
    ):
        return False
    return not any("typecheck" in (index.text_of(path) or "") for path in loaded)


def _possible_words(index: FileIndex, check: Check) -> list[str]:
    """The words of a command or, where those are not known, of all the scripts that it may have come from."""
    if words := command_words(index, check):
        return words
    manifests = [settings_in(index, f"{folder}/package.json") for folder in index.folders_from(check.root)]
    return [word for manifest in manifests for script in strings_at(manifest, "scripts") for word in script.split()]


def _has_mocha_specs(index: FileIndex, check: Check, loaded: list[str]) -> bool:
    """Whether Mocha's settings name tests, which it runs along with those on its command line."""
    if value_at(settings_in(index, f"{check.root}/package.json"), "mocha", "spec"):
        return True
    return any("spec" in (index.text_of(path) or "") for path in loaded if "/.mocharc." in path)


def _is_run_by_default(check: Check, path: str) -> bool:
    """Whether a runner whose settings we do not read takes a file by default."""
    if check.runner == "mocha":
        return posixpath.dirname(path) == f"{check.root}/test"
    return check.runner != "playwright" and ".test." in path


def _selected_by(index: FileIndex, check: Check, target: str, sources: list[str]) -> list[str]:
    """The sources that one target picks, tests or not. Empty where we cannot tell."""
    if check.runner not in _TAKE_SUBSTRINGS or target == check.root:
        return [path for path in files_of_target(index, target) if language_of(path) == "javascript"]
    part = relative(target, check.root).lower()
    if not check.invocation and not index.files_below(target):  # It ran in a folder that we do not know.
        part = posixpath.basename(part)
    if _REGEX_SIGNS.search(part):
        return []
    return [path for path in sources if part in relative(path, check.root).lower()]


def _loaded_first(index: FileIndex, check: Check, files: list[str]) -> list[str]:
    """A runner's settings, and the setup files that those or its command line name."""
    loaded = [path for path in files if _LOADED_FIRST.search(path)]
    for folder in index.folders_from(posixpath.dirname(check.root)):
        loaded += filter(_LOADED_FIRST.search, index.files_in(folder))
    if check.runner != "playwright":
        loaded = [path for path in loaded if "/playwright" not in relative(path, posixpath.dirname(index.root))]
    manifest = settings_in(index, f"{check.root}/package.json")
    words = [word for word in command_words(index, check) or () if "." in word.lstrip(".")]
    named = [(check.root, word) for word in (*words, *strings_at(manifest, "jest"), *strings_at(manifest, "mocha"))]
    for path in loaded:
        text = index.text_of(path) or ""
        strings = literals_in(text)
        if path.endswith((".yml", ".yaml")):
            strings.update(text.split())
        named += [(posixpath.dirname(path), string) for string in strings]
    for folder, word in named:
        found = resolve(index, folder, "./" + word.removeprefix("<rootDir>").lstrip("/"))
        # A test that the settings name is as likely to be left out by them.
        loaded += [
            path for path in found.certain if not is_test_file(path) or not re.search(r"\.(?:test|spec)\.", path)
        ]
    return loaded


def tsc_inputs(index: FileIndex, check: Check) -> CheckInputs:
    """The files that `tsc` is given, or else those of its projects and, with `--build`, of their references."""
    targets = target_paths(check)
    # These may get into a program in ways that are no imports, such as `typeRoots`.
    possible = [path for path in index.files_below(check.root) if path.endswith(".d.ts")]
    if all(index.has(path) and path.endswith(_TYPESCRIPT) for path in targets):
        return known_inputs("javascript", targets, possible)
    if check.filters and not check.invocation:
        return unknown_inputs(index, "javascript")

    places = [absolute(given.partition(" ")[2], check.root) for given in check.filters] or targets
    projects = [_project_at(place) for place in places]
    builds_references = may_have_word(command_words(index, check), "-b", "--build")
    certain: list[str] = []
    for project in projects:  # It grows with the references.
        files = _files_of_project(index, project)
        if files is None or len(projects) > _MAX_PROJECTS:
            return unknown_inputs(index, "javascript")
        allows_js = any(setting_of(index, project, "compilerOptions", key)[0] for key in ("allowJs", "checkJs"))
        certain += [path for path in files if path.endswith(_TYPESCRIPT)]
        if allows_js or not chain_of(index, project).is_whole:
            possible += [path for path in files if language_of(path) == "javascript"]
        possible += [path for path in files if path.endswith((".vue", ".svelte", ".astro"))]
        if builds_references:
            for reference in strings_at(settings_in(index, project), "references"):
                if (referred := _project_at(absolute(reference, posixpath.dirname(project)))) not in projects:
                    projects.append(referred)
    return known_inputs("javascript", certain, possible)


def _project_at(place: str) -> str:
    if place.endswith(".json"):
        return place
    return f"{place}/tsconfig.json"


def _files_of_project(index: FileIndex, project: str) -> list[str] | None:
    """The files that `files`, `include` and `exclude` give. None where what we cannot read may set those."""
    listed = paths_of(index, project, "files")
    included = paths_of(index, project, "include")
    if included is None and not chain_of(index, project).is_whole:
        return None
    if listed is None and included is None:
        included = [posixpath.dirname(project)]
    excluded = paths_of(index, project, "exclude") or []
    files = [path for pattern in included or () for path in files_of_target(index, pattern)]
    kept = [path for path in files if not any(fits_glob(path, place, if_unreadable=False) for place in excluded)]
    return kept + (listed or [])
