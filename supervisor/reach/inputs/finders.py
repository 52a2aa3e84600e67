"""Finding a check's inputs: with its runner's own finder where there is one, and otherwise by its package."""

import posixpath
import re

from supervisor.events import Check
from supervisor.reach.graph import LINK_READERS
from supervisor.reach.index import FileIndex, remembered
from supervisor.reach.inputs.go import go_inputs
from supervisor.reach.inputs.javascript import javascript_test_inputs, tsc_inputs
from supervisor.reach.inputs.python import mypy_inputs, pyright_inputs, pytest_inputs, unittest_inputs
from supervisor.reach.inputs.rust import cargo_inputs
from supervisor.reach.inputs.vocabulary import (
    CheckInputs,
    InputFinder,
    files_of_target,
    known_inputs,
    target_paths,
    unknown_inputs,
)
from supervisor.reach.names import is_test_file
from supervisor.reach.packages import packages_around
from supervisor.reach.settings import settings_in, strings_at
from supervisor.reach.workspaces import picked_folders
from supervisor.runners.languages import language_of
from supervisor.runners.recognition import SCRIPT_RUNNER
from supervisor.text.options import names
from supervisor.text.paths import inside, relative

_FINDERS: dict[str, InputFinder] = {
    "pytest": pytest_inputs,
    "unittest": unittest_inputs,
    "mypy": mypy_inputs,
    "pyright": pyright_inputs,
    "ty": pyright_inputs,
    **dict.fromkeys(("vitest", "jest", "mocha", "node:test", "bun", "deno", "playwright"), javascript_test_inputs),
    "tsc": tsc_inputs,
    **dict.fromkeys(("go", "go vet", "go build"), go_inputs),
    **dict.fromkeys(("cargo", "nextest", "clippy", "cargo build"), cargo_inputs),
}
# The runners that go by packages alone, with the language whose manifests they read.
_LANGUAGES_BY_RUNNER = {
    "maven": "jvm",
    "gradle": "jvm",
    "dotnet": "dotnet",
    "dotnet build": "dotnet",
    "swift": "swift",
    "swift build": "swift",
    "rspec": "ruby",
    "minitest": "ruby",
    "phpunit": "php",
    "mix": "elixir",
    "dart": "dart",
}
_PACKAGE_MANAGERS = names("npm pnpm yarn bun")
_NODE_LAUNCHERS = _PACKAGE_MANAGERS | names("turbo nx lerna vp")
# What takes a package's script into other packages: `cd ../api`, `turbo run test`, `pnpm -r test`.
_LEAVES_ITS_PACKAGE = re.compile(r"\.\./|\b(?:turbo|nx|lerna|workspaces?|make)\b|--filter|--prefix| -[rwF]\b")
# With one of these a build tool works on a project in another folder.
_OTHER_PROJECT_OPTIONS = ("-f", "--file", "-p", "--project-dir", "--package-path")


def has_finder(check: Check) -> bool:
    """Whether we know what a check's runner loads. A task that runs several checks has no finder."""
    return check.runner in _FINDERS and not check.inner


@remembered
def inputs_of(index: FileIndex, check: Check) -> CheckInputs:
    if not inside(check.root, index.root):
        return unknown_inputs(index)
    finder = _FINDERS.get(check.runner)
    is_in_node_workspace = check.launcher in _NODE_LAUNCHERS or finder in (javascript_test_inputs, tsc_inputs)
    if check.packages and is_in_node_workspace and finder is not cargo_inputs:
        return CheckInputs(folders=frozenset(picked_folders(index, "javascript", check) or [index.root]))
    if finder and has_finder(check):
        return finder(index, _without_stray_numbers(index, check))
    if check.runner in _LANGUAGES_BY_RUNNER:
        return _inputs_by_package(index, check, _LANGUAGES_BY_RUNNER[check.runner])
    if check.runner == SCRIPT_RUNNER:
        return _inputs_of_script(index, check)
    if check.launcher in _PACKAGE_MANAGERS:
        scripts = strings_at(settings_in(index, f"{check.root}/package.json"), "scripts")
        if scripts and not any(map(_LEAVES_ITS_PACKAGE.search, (*scripts, check.invocation))):
            return CheckInputs(folders=frozenset([check.root]))
    return unknown_inputs(index)


def _without_stray_numbers(index: FileIndex, check: Check) -> Check:
    """The value of an option that we do not know, as in `--bail 1`, is taken for a target. It selects nothing."""
    targets = tuple(target for target in check.targets if not _is_stray_number(index, check, target))
    if not targets:
        return check
    return check.model_copy(update={"targets": targets})


def _is_stray_number(index: FileIndex, check: Check, target: str) -> bool:
    word = relative(target, check.root)
    if not word.isdecimal() or index.files_below(target):
        return False
    # Some runners take any part of a path, so that `2` runs `v2.test.ts`.
    return not any(word in relative(path, check.root) for path in index.files_below(check.root) if is_test_file(path))


def _inputs_of_script(index: FileIndex, check: Check) -> CheckInputs:
    """A test that is run as a program. Any other script may start whatever it likes."""
    script = target_paths(check)[0]
    if index.has(script) and is_test_file(script) and language_of(script) in LINK_READERS and not check.filters:
        return known_inputs(language_of(script), [script])
    return unknown_inputs(index)


def _inputs_by_package(index: FileIndex, check: Check, language: str) -> CheckInputs:
    targets = target_paths(check)
    if any(word in _OTHER_PROJECT_OPTIONS for word in check.invocation.split()) or ".sln" in " ".join(targets):
        return unknown_inputs(index)
    if check.packages:
        return CheckInputs(folders=frozenset(picked_folders(index, language, check) or [index.root]))

    folders = set()
    tests = []
    for target in targets:
        files = files_of_target(index, target)
        folder = target
        if index.has(target):
            folder = posixpath.dirname(target)
        around = packages_around(index, language, folder)
        # A solution, or a POM that lists modules, may name projects anywhere.
        if not files or not around or "<module>.." in (index.text_of(f"{around[0].folder}/pom.xml") or ""):
            return unknown_inputs(index)
        folders.add(around[0].folder)
        if check.kind == "test":
            tests += [path for path in files if language_of(path) == language and is_test_file(path)]
    return CheckInputs(certain=frozenset(tests), folders=frozenset(folders))
