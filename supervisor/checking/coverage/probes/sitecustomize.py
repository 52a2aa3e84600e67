"""Measures the changed files with the project's coverage.py, in each Python process of a check.

Python imports this at start-up, since its folder is on the PYTHONPATH. `request.json` beside it names the files. At its
end, a process leaves `process-*.json` there, and the first with each package's settings also `statements-*.json`. It
must work on Python 3.8, print nothing, and never fail the process.

A process can have only one measurement at a time. So where the project starts its own, as pytest-cov and `coverage run`
do, ours pauses, and we take the lines from that one.
"""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import sys
import warnings
import zlib

TYPE_CHECKING = False  # Spares each process the import of `typing`.
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from coverage import Coverage

FOLDER = os.path.dirname(os.path.abspath(__file__))
_SETTINGS_FILES = (".coveragerc", ".coveragerc.toml", "pyproject.toml", "setup.cfg", "tox.ini")
_QUIET = ["no-data-collected", "trace-changed", "already-imported", "no-ctracer", "no-sysmon"]


class Probe:
    """The measurement of one process."""

    def __init__(self) -> None:
        with open(os.path.join(FOLDER, "request.json")) as file:
            request = json.load(file)
        self.tree: str = request["tree"]
        self.root = _nearest_with_settings(self.tree) or str(request["root"])
        self.settings_file: str | bool = True  # True has coverage.py look for it.
        self.paths: list[str] = request["paths"]
        self.patterns: list[str] = request["patterns"]
        self.names = {os.path.basename(path) for path in self.paths}
        self.ran: dict[str, set[int]] = {}
        self.ours: Coverage | None = None
        self.unsaved: dict[Coverage, str] = {}  # The project's own measurements, and the folder that each began in.
        self.scope_of_theirs: set[str] | None = None  # The files that those measured, if there were any.
        self.is_missing = False
        self.error = ""

    def start(self) -> None:
        atexit.register(self.finish)  # Before coverage.py's own handler, and so run after it.
        self._finish_on_hard_exit()
        try:
            import coverage
        except ImportError:
            self.is_missing = True
            return
        settings = self._settings()
        if theirs := coverage.Coverage.current():
            self.unsaved[theirs] = os.getcwd()
        else:
            concurrency = [name for name in _option(settings, "run:concurrency") if name != "multiprocessing"]
            self.ours = coverage.Coverage(
                config_file=False, data_file=None, include=self.patterns, concurrency=concurrency or None
            )
            self.ours.set_option("run:disable_warnings", _QUIET)
            self.ours.start()
            if _option(settings, "run:sigterm"):
                self._finish_on_sigterm()
        self._follow_theirs(coverage.Coverage)

    def finish(self) -> None:
        with contextlib.suppress(Exception), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            loaded = _loaded_files()
            ran_tests = self._ran_tests(loaded)
            try:
                self._gather(ran_tests)
            except Exception as error:
                self.error = self.error or str(error) or repr(error)
            changed = {self._changed_file_at(path) for path in loaded} - {""}
            if self.is_missing or self.error:
                unseen = changed
            elif self.scope_of_theirs is not None:
                unseen = changed - self.scope_of_theirs
            else:
                unseen = changed - set(self.ran)
            if ran_tests or unseen or self.ran:
                result = {
                    "python": sys.executable,
                    "ran_tests": ran_tests,
                    "is_missing": self.is_missing,
                    "error": self.error,
                    "measures_itself": self.scope_of_theirs is not None,
                    "ran": {path: sorted(lines) for path, lines in self.ran.items()},
                    "unseen": sorted(unseen),
                }
                _write(f"process-{os.urandom(8).hex()}.json", result)

    def _gather(self, ran_tests: bool) -> None:
        if self.is_missing or self.error:
            return
        if self.ours is not None:
            self._take_lines(self.ours, self.root)
        for theirs in list(self.unsaved):
            self._take_from_theirs(theirs)
        name = f"statements-{zlib.crc32(os.fsencode(self.root))}.json"
        if (ran_tests or self.ran) and not os.path.exists(os.path.join(FOLDER, name)):
            _write(name, {"root": self.root, "files": self._statements()})

    def _ran_tests(self, loaded: set[str]) -> bool:
        """Whether it ran the project's code as a test runner or a script of tests. Tox and linters do not."""
        own = {path for path in loaded if path.startswith(self.tree + os.sep) and not _is_installed(path)}
        is_runner = "_pytest" in sys.modules or "unittest" in sys.modules
        is_script = "test" in "".join(sys.argv[:1]).replace(self.tree, "")
        return bool(own) and (is_runner or is_script)

    def _settings(self) -> Coverage:
        """Coverage.py as the project has configured it, with no data. It finds its files from the working folder."""
        import coverage

        with _Within(self.root):
            return coverage.Coverage(data_file=None, config_file=self.settings_file)

    def _statements(self) -> dict[str, list[int] | None]:
        """The first line of each statement that the project wants covered. None for a file that it leaves out."""
        settings = self._settings()
        statements: dict[str, list[int] | None] = {}
        with _Within(self.root):
            settings.get_data()  # Plugins such as covdefaults change the settings now.
            for path in self.paths:
                if _is_left_out(path, settings):
                    statements[path] = None
                    continue
                with contextlib.suppress(Exception):  # This Python cannot parse it.
                    statements[path] = list(settings.analysis2(path)[1])
        return statements

    def _follow_theirs(self, coverage_class: Any) -> None:
        """Take a measurement's lines when it is saved. Later, pytest-cov and `coverage combine` delete its file."""
        start, save = coverage_class.start, coverage_class.save

        def start_and_note(theirs: Coverage) -> None:
            self.unsaved[theirs] = os.getcwd()
            start(theirs)

        def save_and_take(theirs: Coverage) -> None:
            save(theirs)
            if theirs in self.unsaved:
                try:
                    self._take_from_theirs(theirs)
                except Exception as error:
                    self.error = str(error) or repr(error)

        coverage_class.start, coverage_class.save = start_and_note, save_and_take

    def _take_from_theirs(self, theirs: Coverage) -> None:
        measured = self._take_lines(theirs, self.unsaved.pop(theirs))
        named = theirs.config.config_file  # As by `--cov-config` or `--rcfile`.
        if named and os.path.isfile(named):
            self.settings_file = os.path.abspath(named)
        self.scope_of_theirs = measured | (self.scope_of_theirs or set())

    def _take_lines(self, measurement: Coverage, folder: str) -> set[str]:
        """Note the lines that ran, and return the changed files that were measured."""
        data = measurement.get_data()
        measured = set()
        for name in data.measured_files():
            if path := self._changed_file_at(os.path.join(folder, name)):
                measured.add(path)
                self.ran.setdefault(path, set()).update(data.lines(name) or ())
        return measured

    def _changed_file_at(self, path: str) -> str:
        """The changed file that a path is, or is an installed copy of. Empty for any other."""
        if os.path.basename(path) not in self.names:
            return ""
        path = os.path.realpath(path)
        if path in self.paths:
            return path
        if _is_installed(path):
            ending = path.rpartition("-packages")[2]
            for original in self.paths:
                if original.endswith(ending) and _content_of(original) == _content_of(path):
                    return original
        return ""

    def _finish_on_hard_exit(self) -> None:
        """The children of `multiprocessing` end so."""
        hard_exit = os._exit

        def finish_and_exit(status: int) -> NoReturn:
            self.finish()
            hard_exit(status)

        os._exit = finish_and_exit

    def _finish_on_sigterm(self) -> None:
        import signal

        def finish_and_die(number: int, frame: object) -> None:
            self.finish()
            signal.signal(number, signal.SIG_DFL)
            os.kill(os.getpid(), number)

        signal.signal(signal.SIGTERM, finish_and_die)


class _Within:
    """`contextlib.chdir`, which older Pythons lack."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def __enter__(self) -> None:
        self.before = os.open(".", os.O_RDONLY)  # A test may have left us in a folder that no longer has a name.
        os.chdir(self.folder)

    def __exit__(self, *exception: object) -> None:
        os.fchdir(self.before)
        os.close(self.before)


def _nearest_with_settings(tree: str) -> str:
    """The working folder or one above it, since a check may go on into a package. Empty if there is none."""
    with contextlib.suppress(OSError):
        folder = os.getcwd()
        while (folder + os.sep).startswith(tree + os.sep):
            if any(os.path.exists(os.path.join(folder, name)) for name in _SETTINGS_FILES):
                return folder
            folder = os.path.dirname(folder)
    return ""


def _option(settings: Coverage, name: str) -> Any:
    """An option's value, or an empty list where it is unset, or newer than this coverage.py."""
    try:
        return settings.get_option(name) or []
    except Exception:
        return []


def _is_left_out(path: str, settings: Coverage) -> bool:
    """Whether `omit`, `include` or `source` keeps a file out of the project's own reports."""
    from coverage import files

    matcher = getattr(files, "GlobMatcher", None) or vars(files)["FnmatchMatcher"]  # Its name before version 7.

    def matches(option: str) -> bool:
        patterns = _option(settings, option)
        return bool(patterns and matcher(files.prep_patterns(patterns)).match(path))

    if matches("run:omit") or matches("report:omit"):
        return True
    if _option(settings, "report:include") and not matches("report:include"):
        return True
    sources = [
        name for option in ("source", "source_pkgs", "source_dirs") for name in _option(settings, f"run:{option}")
    ]
    if sources:
        return not any(_is_in_source(path, source) for source in sources)
    return bool(_option(settings, "run:include")) and not matches("run:include")


def _is_in_source(path: str, source: str) -> bool:
    """A source is a folder, or the name of a package or module."""
    if os.path.isdir(source):
        return path.startswith(os.path.realpath(source) + os.sep)
    module = os.sep + source.replace(".", os.sep)
    return module + os.sep in path or path.endswith(module + ".py")


def _loaded_files() -> set[str]:
    names = sys.argv[:1]
    for module in list(sys.modules.values()):
        with contextlib.suppress(Exception):  # Not `getattr`, which would wake a lazy module.
            names.append(object.__getattribute__(module, "__dict__")["__file__"])
    sources = [os.path.split(name) for name in names if isinstance(name, str) and name.endswith(".py")]
    real_folders = {folder: os.path.realpath(folder) for folder in {folder for folder, _ in sources}}
    return {os.path.join(real_folders[folder], name) for folder, name in sources}


def _is_installed(path: str) -> bool:
    return "/site-packages/" in path or "/dist-packages/" in path


def _content_of(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _write(name: str, value: object) -> None:
    """Whole or not at all, since a process may be killed at any moment."""
    draft = os.path.join(FOLDER, f"draft-{os.urandom(8).hex()}")
    with open(draft, "w") as file:
        json.dump(value, file)
    os.replace(draft, os.path.join(FOLDER, name))


def _run_the_one_that_we_hide() -> None:
    """Debian, Homebrew and some projects have a `sitecustomize` of their own."""
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != FOLDER]
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


def _main() -> None:
    try:
        probe = Probe()
    except OSError:  # The check is over, and this is a process that it left behind.
        return
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            probe.start()
    except Exception as error:
        probe.error = str(error) or repr(error)


if __name__ == "sitecustomize":
    _main()
    _run_the_one_that_we_hide()
