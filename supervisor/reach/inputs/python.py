"""The files that pytest and unittest collect, and those that mypy, Pyright and Ruff check."""

import posixpath
import re
from fnmatch import fnmatchcase
from itertools import pairwise

from supervisor.events import Check
from supervisor.reach.imports.python import conftests_above
from supervisor.reach.imports.python_paths import files_of_module
from supervisor.reach.index import FileIndex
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
from supervisor.reach.settings import fits_glob, fits_simple_regex, settings_in, strings_at, table_at, words_at
from supervisor.runners.languages import language_of
from supervisor.text.options import names, split_options
from supervisor.text.paths import absolute, inside, relative

# Where a tool keeps its settings: the file and the section. The first that has any counts.
_PYTEST_SETTINGS = (
    ("pytest.toml", "pytest"),
    (".pytest.toml", "pytest"),
    ("pytest.ini", "pytest"),
    (".pytest.ini", "pytest"),
    ("pyproject.toml", "tool pytest ini_options"),
    ("pyproject.toml", "tool pytest"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
)
_MYPY_SETTINGS = (("mypy.ini", "mypy"), (".mypy.ini", "mypy"), ("pyproject.toml", "tool mypy"), ("setup.cfg", "mypy"))
_RUFF_SETTINGS = ((".ruff.toml", ""), ("ruff.toml", ""), ("pyproject.toml", "tool ruff"))

_PYTEST_VALUED_OPTIONS = names("--ignore --ignore-glob --deselect -p -k -m -c -o -W -n --cov --rootdir --basetemp")
_DEFAULT_TEST_FILES = ["test_*.py", "*_test.py"]
_DEFAULT_SKIPPED_FOLDERS = ["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"]
# With one of these pytest checks modules that are no tests, or loads some by name.
_WIDENING_OPTIONS = ("--doctest", "--xdoc", "--mypy", "--ruff", "--flake8", "--pylint", "--nbval", "--pyargs", "--ds")
_OTHER_SETTINGS_OPTIONS = ("-c", "-o", "--override-ini", "--config-file", "PYTEST_ADDOPTS")


def pytest_inputs(index: FileIndex, check: Check) -> CheckInputs:
    """The tests that pytest collects, and the plug-ins and `conftest.py` files that it loads with them."""
    settings, settings_folder = _settings_for(index, check.root, _PYTEST_SETTINGS)
    words = command_words(index, check)
    addopts = [word.strip("\"'") for entry in words_at(settings, "addopts") for word in entry.split()]
    is_widened = any(word.startswith(_WIDENING_OPTIONS) for word in (*addopts, *(words or ())))
    if settings is None or is_widened or "DJANGO_SETTINGS_MODULE" in map(str.upper, settings):
        return unknown_inputs(index, "python")
    options = split_options(addopts, _PYTEST_VALUED_OPTIONS, clusters=False)
    targets = target_paths(check)
    if not all(files_of_target(index, target) for target in targets):
        return unknown_inputs(index, "python")

    left_out = [given.partition(" ")[2] for given in check.filters if given.startswith("--ignore")]
    ignored = [absolute(path, check.root) for path in (*left_out, *options.values("--ignore", "--ignore-glob"))]
    certain = _collected(index, settings, targets, ignored)
    if targets == [settings_folder] and not has_word(words, ".", "./", settings_folder):
        testpaths = [absolute(entry, settings_folder) for entry in words_at(settings, "testpaths")]
        certain = _collected(index, settings, testpaths, ignored) or certain

    possible = set(certain)
    # A check's targets do not tell `pytest tests` from `pytest`, but only the second goes by `testpaths`.
    if check.root in targets and may_have_word(words, *_spellings_of_tests_folder(check.root)):
        possible |= _collected(index, settings, [check.root, f"{check.root}/tests", f"{check.root}/test"], ignored)
    possible |= _collected(index, settings, [absolute(word, check.root) for word in options.operands], ignored)
    if has_word(words, *_OTHER_SETTINGS_OPTIONS):
        possible |= {path for target in targets for path in files_of_target(index, target)}

    plugins = options.values("-p") + [word for option, word in pairwise(words or ()) if option == "-p"]
    pyproject = settings_in(index, f"{settings_folder}/pyproject.toml")
    plugins += strings_at(pyproject, "project", "entry-points", "pytest11")
    of_plugins = [file for plugin in plugins for file in files_of_module(index, check.root, plugin.partition(":")[0])]
    return known_inputs("python", certain, [*possible, *of_plugins, *_conftests(index, targets, possible)])


def _conftests(index: FileIndex, targets: list[str], tests: set[str]) -> list[str]:
    """Each `conftest.py` below a target or above a test."""
    below = [path for target in targets for path in index.files_below(target) if path.endswith("/conftest.py")]
    above = [path for folder in set(map(posixpath.dirname, tests)) for path in conftests_above(index, folder)]
    return below + above


def _spellings_of_tests_folder(root: str) -> list[str]:
    return [
        f"{start}{name}{end}" for start in ("", "./", f"{root}/") for name in ("test", "tests") for end in ("", "/")
    ]


def _collected(index: FileIndex, settings: dict[str, object], targets: list[str], ignored: list[str]) -> set[str]:
    """The tests that pytest finds at some paths. A file that it is given it takes, whatever the settings say."""
    patterns = words_at(settings, "python_files") or _DEFAULT_TEST_FILES
    skipped = _DEFAULT_SKIPPED_FOLDERS
    if "norecursedirs" in settings:
        skipped = words_at(settings, "norecursedirs")
    tests = set(filter(index.has, targets))
    for target in targets:
        for path in files_of_target(index, target):
            if not path.endswith(".py") or not _fits_any(path, patterns):
                continue
            entered = [folder for folder in index.folders_from(posixpath.dirname(path)) if not inside(target, folder)]
            is_ignored = any(
                (inside(path, place) and not inside(target, place)) or fnmatchcase(path, place) for place in ignored
            )
            if not is_ignored and not any(_fits_any(folder, skipped) for folder in entered):
                tests.add(path)
    return tests


def _fits_any(path: str, patterns: list[str]) -> bool:
    """Match as pytest does: a pattern with no slash against the name, and any other against the end of the path."""
    name = posixpath.basename(path)
    return any(
        fnmatchcase(name, pattern) or ("/" in pattern and fnmatchcase(path, f"*/{pattern}")) for pattern in patterns
    )


def _settings_for(
    index: FileIndex, start: str, places: tuple[tuple[str, str], ...]
) -> tuple[dict[str, object] | None, str]:
    """A tool's settings and the folder of their file. They are None where a file that may hold them is broken."""
    for folder in index.folders_from(start):
        for name, section in places:
            path = f"{folder}/{name}"
            if not index.has(path):
                continue
            if settings_in(index, path) is None:
                return None, folder
            table = table_at(settings_in(index, path), *section.split())
            is_tools_own_file = name.lstrip(".").startswith(("pytest.", "mypy.", "ruff."))  # It counts even if empty.
            if table or is_tools_own_file:
                return table, folder
    return {}, start


def unittest_inputs(index: FileIndex, check: Check) -> CheckInputs:
    """Its operands are modules, classes or paths. Without any it discovers `test*.py`."""
    operands = [given for given in check.filters if not given.startswith("-")]
    folder = target_paths(check)[0]
    if any(given.startswith(("-p ", "-s ")) for given in check.filters) or index.named("manage"):
        return unknown_inputs(index, "python")
    if not operands:
        return known_inputs("python", [path for path in index.files_below(folder) if _fits_any(path, ["test*.py"])])
    certain = []
    for operand in operands:
        files = files_of_module(index, folder, operand.removeprefix("./").removesuffix(".py").replace("/", "."))
        if all(path.endswith("/__init__.py") for path in files):
            return unknown_inputs(index, "python")
        certain += files
    return known_inputs("python", certain)


def mypy_inputs(index: FileIndex, check: Check) -> CheckInputs:
    """The sources that mypy is given or, with no paths, those that its settings list."""
    settings, settings_folder = _settings_for(index, check.root, _MYPY_SETTINGS)
    words = command_words(index, check)
    if settings is None or check.filters or has_word(words, "--config-file", "--package", "--module"):
        return unknown_inputs(index, "python")
    targets = target_paths(check)
    if targets == [check.root] and not has_word(words, ".", "./", check.root):
        listed = [entry.strip() for value in strings_at(settings, "files") for entry in value.split(",")]
        targets = [absolute(entry, settings_folder) for entry in listed if entry] or targets
        if "packages" in settings or "modules" in settings or (words is None and listed):
            return unknown_inputs(index, "python")
    excluded = [pattern for pattern in strings_at(settings, "exclude") if pattern and not re.search(r"\s", pattern)]
    certain = []
    for target in targets:
        files = files_of_target(index, target)
        if not files:
            return unknown_inputs(index, "python")
        for path in files:
            is_excluded = any(fits_simple_regex(relative(path, check.root), pattern) for pattern in excluded)
            if language_of(path) == "python" and (path == target or not is_excluded):
                certain.append(path)
    return known_inputs("python", certain)


def pyright_inputs(index: FileIndex, check: Check) -> CheckInputs:
    """For Pyright and ty. Their `include` is not read, so a run with no paths may check any file."""
    targets = target_paths(check)
    found = [files_of_target(index, target) for target in targets]
    if check.filters or not all(found):
        return unknown_inputs(index, "python")
    sources = [path for files in found for path in files if language_of(path) == "python"]
    if targets == [check.root]:
        return known_inputs("python", (), sources)
    return known_inputs("python", sources)


def ruff_leaves_out(index: FileIndex, path: str) -> bool:
    """Whether the nearest of Ruff's settings exclude a file that it finds in a folder."""
    settings, settings_folder = _settings_for(index, posixpath.dirname(path), _RUFF_SETTINGS)
    patterns = strings_at(settings, "exclude") + strings_at(settings, "extend-exclude")
    patterns += [f"**/{pattern}" for pattern in patterns if "/" not in pattern]
    return any(fits_glob(relative(path, settings_folder), pattern, if_unreadable=False) for pattern in patterns)
