"""Spelling the command that runs just some test files, in the way that a project runs all of them."""

import posixpath
import re
import shlex
from collections.abc import Callable, Sequence
from itertools import pairwise

from supervisor.events import Check
from supervisor.reach.names import stem_of
from supervisor.runners.languages import language_of
from supervisor.runners.registry import LAUNCHERS, RUNNERS
from supervisor.text.paths import absolute, inside, relative

# With one of these a command line is more than a list of words, and cannot be taken apart and quoted again.
_SHELL_SYNTAX = re.compile(r"[;&|<>$`(){}*?~\n]")
_ASSIGNMENT = re.compile(r"\w+=")  # The start of `CI=1`.
# `crates/cart/src/tax/rates.rs` is the module `tax/rates` in the folder `src` of the crate `crates/cart/`.
_RUST_FILE = re.compile(r"(?P<crate>.*?/)??(?P<folder>src|tests)/(?P<module>.+?)(?:/mod)?\.rs")
_RUST_CRATE_ROOTS = {"lib": "--lib", "main": "--bins"}


def _as_paths(tests: list[str]) -> list[str]:
    return tests


def _as_one_path(tests: list[str]) -> list[str]:
    if len(tests) > 1:
        return []
    return tests


def _as_explicit_paths(tests: list[str]) -> list[str]:
    return [f"./{test}" for test in tests]


def _as_modules(tests: list[str]) -> list[str]:
    return [test.removesuffix(".py").replace("/", ".") for test in tests]


def _as_go_packages(tests: list[str]) -> list[str]:
    return list(dict.fromkeys(posixpath.join(".", posixpath.dirname(test), "") for test in tests))


def _as_cargo_targets(tests: list[str]) -> list[str]:
    """Cargo can pick several files in `tests`, or one module in `src`, and those only within one crate."""
    files = [match for test in tests if (match := _RUST_FILE.fullmatch(test))]
    crates = {file["crate"] for file in files}
    if len(files) != len(tests) or len(crates) != 1:
        return []
    arguments = []
    if crate := crates.pop():
        arguments = ["--manifest-path", f"{crate}Cargo.toml"]
    if all(file["folder"] == "tests" for file in files):
        for name in dict.fromkeys(file["module"].partition("/")[0] for file in files):
            arguments += ["--test", name]
        return arguments
    module = files[0]["module"]
    if len(files) > 1 or module.startswith("bin/"):
        return []
    return [*arguments, _RUST_CRATE_ROOTS.get(module, module.replace("/", "::") + "::")]


def _top_level_classes(tests: list[str]) -> list[str]:
    """The tests' classes, unless one is in a subproject: the build fails in each project that has no such class."""
    if not all(test.startswith("src/test/") for test in tests):
        return []
    return [stem_of(test) for test in tests]


def _as_maven_classes(tests: list[str]) -> list[str]:
    if classes := _top_level_classes(tests):
        return [f"-Dtest={','.join(classes)}"]
    return []


def _as_gradle_classes(tests: list[str]) -> list[str]:
    return [word for name in _top_level_classes(tests) for word in ("--tests", name)]


def _as_class_filter(tests: list[str]) -> list[str]:
    return ["--filter", "|".join(stem_of(test) for test in tests)]


# By runner: the language of its tests, and its arguments for some of them. Those are empty where it cannot be told.
_SELECTORS: dict[str, tuple[str, Callable[[list[str]], list[str]]]] = {
    "pytest": ("python", _as_paths),
    "unittest": ("python", _as_modules),
    "jest": ("javascript", _as_paths),
    "vitest": ("javascript", _as_paths),
    "mocha": ("javascript", _as_paths),
    "node:test": ("javascript", _as_paths),
    "playwright": ("javascript", _as_paths),
    "deno": ("javascript", _as_paths),
    "bun": ("javascript", _as_explicit_paths),
    "go": ("go", _as_go_packages),
    "cargo": ("rust", _as_cargo_targets),
    "nextest": ("rust", _as_cargo_targets),
    "maven": ("jvm", _as_maven_classes),
    "gradle": ("jvm", _as_gradle_classes),
    "dotnet": ("dotnet", _as_class_filter),
    "swift": ("swift", _as_class_filter),
    "rspec": ("ruby", _as_paths),
    "minitest": ("ruby", _as_paths),
    "phpunit": ("php", _as_one_path),
    "mix": ("elixir", _as_paths),
    "dart": ("dart", _as_paths),
    "bats": ("shell", _as_paths),
}
# These words select tests in a way that more arguments would not narrow, or would clash with.
_OTHER_SELECTIONS = ("discover", "gotestsum", "--workspace", "--all", "--all-targets", "--manifest-path", "-C", "--")


def narrow_command(check: Check, tests: Sequence[str]) -> str | None:
    """The command, to run in `check.root`, for just these tests with the same runner and launcher. None if unsure."""
    if check.runner not in _SELECTORS or check.kind != "test" or check.filters or not tests:
        return None
    language, select = _SELECTORS[check.runner]
    if not all(inside(test, check.root) and language_of(test) == language for test in tests):
        return None
    paths = [relative(test, check.root) for test in dict.fromkeys(tests)]
    start = _start_of_command(check)
    arguments = select(paths)
    if not start or not arguments or any(path.startswith("-") for path in paths):
        return None
    return " ".join(_quoted(word) for word in [*start, *arguments])


def _start_of_command(check: Check) -> list[str]:
    """The words that the selection follows. Empty where there is no such place."""
    if _SHELL_SYNTAX.search(check.invocation):
        return []
    try:
        words = shlex.split(check.invocation)
    except ValueError:
        return []
    if not words or any(word in _OTHER_SELECTIONS for word in words):
        return []
    if not check.task:
        return _without_targets(words, check)

    launcher = LAUNCHERS.get(check.launcher)
    if launcher is None or not launcher.is_package_manager or not check.selects_whole_package:
        return []
    if launcher.keeps_options:
        return [*words, "--"]
    return words


def _without_targets(words: list[str], check: Check) -> list[str]:
    """A command less the paths that it selects."""
    targets = {target.removesuffix("/.") for target in check.targets} | {f"{check.root}/tests", f"{check.root}/test"}
    runner = RUNNERS.get(check.runner)
    if runner is None:
        return []
    # In `go test` and `rails test` the word is no folder.
    verbs = {command.split()[-1] for command in runner.commands} | {"test"}
    kept = words[:1]
    for previous, word in pairwise(words):
        is_verb = word in verbs and verbs.isdisjoint(kept)
        is_target = absolute(word.removesuffix("..."), check.root) in targets
        if is_verb or not is_target or previous in (*runner.valued_options.split(), "--project", "--with"):
            kept.append(word)
    return kept


def _quoted(word: str) -> str:
    if assignment := _ASSIGNMENT.match(word):  # Quoted as a whole, `NAME=a b` would be taken for a program.
        return assignment[0] + shlex.quote(word[assignment.end() :])
    return shlex.quote(word)
