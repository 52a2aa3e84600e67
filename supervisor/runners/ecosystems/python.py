"""Python: its test runners, type checkers and linters, and the tools that run them in an environment."""

import re
from collections.abc import Iterator

from supervisor.runners.vocabulary import (
    Ecosystem,
    Executor,
    Formatter,
    Interpreter,
    Launcher,
    OutputFormat,
    ProjectFolder,
    Runner,
    Suggestion,
    Tool,
    Wrapper,
)
from supervisor.text.options import names

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")

# `=== 1 failed, 2 passed in 0.12s ===`. A failure is `FAILED a.py::test_x`, or an F in `a.py ..F. [ 50%]`.
_PYTEST_COUNTS = r"=* ?(?:\d+ [a-z ]{4,20}, )*"
_PYTEST_END = r" in \d[\d.]*(?:s| seconds)\b"
_PYTEST_OUTPUT = OutputFormat(
    success=rf"{_PYTEST_COUNTS}\d+ x?passed(?:, \d+ [a-z ]{{4,20}})*{_PYTEST_END}",
    failure=rf"{_PYTEST_COUNTS}\d+ (?:failed|errors?)(?:, \d+ [a-z ]{{4,20}})*{_PYTEST_END}",
    nothing_ran=rf"=* ?(?:no tests ran|(?:\d+ (?:deselected|skipped|warnings?)(?:, )?)+){_PYTEST_END}"
    r"|ERROR: (?:usage: |file or directory not found|not found: )|\S+: error: unrecognized arguments",
    failed_item=r"(?:FAILED|ERROR) (\S+\.py[^\s\[]*(?:\[.*?\](?= - |$)|\S*))"
    r"|(\S+\.py::\S+) (?:FAILED|ERROR)\b|=+ (?:FAILURES|ERRORS) =+$"
    r"|(?:\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]|ImportError while loading conftest",
    fatal=r"(?:FAIL Required test coverage|ERROR: Coverage failure)",
    one_summary=True,
)

# `Ran 3 tests in 0.001s`, and then `OK (skipped=1)` or `FAILED (failures=1)`.
_UNITTEST_OUTPUT = OutputFormat(
    success=r"OK(?: \([a-z =,\d]+\))?$",
    failure=r"FAILED \((?:failures|errors|unexpected successes)=",
    nothing_ran=r"NO TESTS RAN|Ran 0 tests in .*\n+OK",
    failed_item=r"(?:FAIL|ERROR): (\w+ \([\w.]+\))",
    count_lines=r"Ran \d+ tests? in ",
    total_count=r"Ran (\d+) ",
    failed_count=r"(?:failures|errors)=(\d+)",
    skipped_count=r"skipped=(\d+)",
    one_summary=True,
)

# `congratulations :)` or `nox > Session tests failed`. The counts are those of the pytest inside.
_TOX_OUTPUT = OutputFormat(
    success=r" *congratulations :\)|nox > Session \S+ was successful",
    failure=r" *evaluation failed :\(|ERROR: +\S+: commands failed|nox > Session \S+ failed",
    failed_item=r"FAILED (\S+\.py\S*)| +\S+: FAIL code",
    count_lines=rf"{_PYTEST_COUNTS}\d+ [a-z ]{{4,20}}{_PYTEST_END}",
    one_summary=True,
)

# `a.py:3: error: ...`, and then `Found 1 error in 1 file`.
_MYPY_OUTPUT = OutputFormat(
    success=r"Success: no issues found",
    failure=r"Found \d+ errors? in \d+ files?",
    nothing_ran=r"usage: mypy|mypy: (?:error|can't read file)",
    failed_item=r"(\S+\.pyi?):\d+(?::\d+)?: error: ",
    one_summary=True,
)

# `  a.py:3:5 - error: ...`, and then `1 error, 0 warnings, 0 informations`.
_PYRIGHT_OUTPUT = OutputFormat(
    success=r"0 errors, \d+ warnings?, ",
    failure=r"[1-9]\d* errors?, \d+ warnings?, ",
    failed_item=r" +(\S+):\d+:\d+ - error: ",
    one_summary=True,
)

# `a.py:1:8: F401 ...` or ` --> a.py:1:8`, and then `Found 2 errors (1 fixed, 1 remaining).`
_RUFF_OUTPUT = OutputFormat(
    success=r"All checks passed!|Found \d+ errors? \(\d+ fixed, 0 remaining\)",
    failure=r"Found \d+ errors?(?:\.$| \(\d+ fixed, [1-9])",
    nothing_ran=r"warning: No Python files found.*\n+All checks passed|error: unexpected argument",
    failed_item=r"(\S+\.pyi?):\d+:\d+: (?!E902)[A-Z]+\d+ |(?!E902).*\n +--> (\S+\.pyi?):\d+:\d+|\[\*\] \d+ fixable",
    one_summary=True,
)

# `  File "a.py", line 3`, or from Node.js `/app/a.js:3`. The quoted source follows, and then `SyntaxError: ...`.
_SYNTAX_ERROR = (
    r'(?:(?:\*\*\*)? +File "(.+)", line \d+\n|(\S+\.[cm]?js):\d+\n)(?:.*\n){0,3}?SyntaxError: '
    r"|(?:Sorry: )?(?:Syntax|Indentation|Tab)Error: "
)

_RUNNERS = (
    Runner(
        name="pytest",
        kind="test",
        commands=("pytest",),
        output=_PYTEST_OUTPUT,
        manifests=_MANIFESTS,
        valued_options="-p -c -o -n -W -r --tb --maxfail --rootdir --timeout --color --durations --junitxml "
        "--junit-xml --cov-report --cov-config --cov-fail-under --log-level --log-cli-level --dist --basetemp "
        "--capture --cov --import-mode --numprocesses --override-ini",
        filter_options="-k -m --deselect --ignore --ignore-glob",
        filter_flags="--lf --last-failed --sw",
        idle_words="--collect-only --co --fixtures --markers --setup-plan --setup-only -V",
        clusters_options=True,
        task_word="pytest",
        rank_in_tasks={"test": 10},
        reporter_options="-qq",
        no_run_statuses=(4, 5),  # It was called wrongly, or it collected no test.
    ),
    Runner(
        name="unittest",
        kind="test",
        commands=("unittest",),
        output=_UNITTEST_OUTPUT,
        manifests=_MANIFESTS,
        valued_options="-t",
        filter_options="-k -s -p",
        all_tests_word="discover",
        operands_are_modules=True,
        operands_are_paths=False,
        rank_in_tasks={"test": 10},
    ),
    Runner(
        name="unittest",
        kind="test",
        commands=("manage.py test", "./manage.py test", "django-admin test"),
        valued_options="-v --settings",
        filter_options="-k --tag",
        operands_are_paths=False,
    ),
    Runner(
        name="tox",
        kind="test",
        commands=("tox", "nox"),
        output=_TOX_OUTPUT,
        manifests=_MANIFESTS,
        valued_options="-c",
        filter_options="-e -s -m -f",
        idle_words="-l -a --list list config --notest",
    ),
    Runner(
        name="mypy",
        kind="types",
        commands=("mypy", "dmypy run"),
        output=_MYPY_OUTPUT,
        manifests=_MANIFESTS,
        valued_options="--config-file --python-version --cache-dir",
        filter_options="-p -m",
        idle_words="-V",
        task_word="mypy",
        rank_in_tasks={"types": 20, "lint": 50},
    ),
    Runner(
        name="pyright",
        kind="types",
        commands=("pyright", "basedpyright"),
        output=_PYRIGHT_OUTPUT,
        manifests=_MANIFESTS,
        valued_options="--pythonversion --level",
        filter_options="-p --project",
        task_word="pyright",
        rank_in_tasks={"types": 20},
    ),
    Runner(
        name="ty",
        kind="types",
        commands=("ty check",),
        output=OutputFormat(success=r"All checks passed!", failed_item=r"error\[[\w-]+\](?:.*\n +--> (\S+?):\d)?"),
        manifests=_MANIFESTS,
    ),
    Runner(
        name="ruff",
        kind="lint",
        commands=("ruff check",),
        output=_RUFF_OUTPUT,
        manifests=_MANIFESTS,
        valued_options="--config --output-format --line-length",
        filter_options="--select --ignore --exclude",
        task_word="ruff",
        rank_in_tasks={"lint": 10},
        other_extensions=".ipynb",
    ),
    Runner(
        name="flake8",
        kind="lint",
        commands=("flake8",),
        output=OutputFormat(failed_item=r"(\S+\.py):\d+:\d+: (?!E902)[A-Z]+\d+ ", silent_on_success=True),
        manifests=_MANIFESTS,
    ),
    Runner(
        name="pylint",
        kind="lint",
        commands=("pylint",),
        manifests=_MANIFESTS,
        output=OutputFormat(
            success=r"Your code has been rated at 10\.00/10", failed_item=r"(\S+\.py):\d+:\d+: [EF]\d{4}: "
        ),
    ),
    Runner(
        name="compile",
        kind="build",
        commands=("py_compile", "compileall"),
        output=OutputFormat(failed_item=_SYNTAX_ERROR, chatter=r"(?:Listing|Compiling) '", silent_on_success=True),
        checks_only_named_files=True,
    ),
)

_FORMATTERS = (
    Formatter(
        command="ruff format",
        check_output=OutputFormat(
            success=r"\d+ files? already formatted",
            failure=r"\d+ files? would be reformatted",
            failed_item=r"Would reformat: (\S+)",
            one_summary=True,
        ),
    ),
    Formatter(
        command="black",
        check_output=OutputFormat(
            success=r"\d+ files? would be left unchanged",
            failure=r"\d+ files? would be reformatted",
            failed_item=r"would reformat (\S+)",
            one_summary=True,
        ),
    ),
    Formatter(command="isort"),
    Formatter(command="autopep8"),
    Formatter(command="yapf"),
)

_UV_OPTIONS = (
    "--with --with-requirements --with-editable --python -p --extra --group --only-group --no-group --package "
    "--project --env-file --index --from"
)
_CONDA_OPTIONS = "-n --name -p --prefix"
_WRAPPERS = (
    Wrapper(
        command="uv run",
        valued_options=_UV_OPTIONS,
        chdir_options="--directory",
        package_options="--package",
        keeps_folder=True,
    ),
    Wrapper(command="uv tool run", valued_options=_UV_OPTIONS),
    Wrapper(command="uvx", valued_options=_UV_OPTIONS),
    Wrapper(command="poetry run", chdir_options="-C --directory"),
    Wrapper(command="pipx run", valued_options="--spec --python"),
    Wrapper(command="conda run", valued_options=_CONDA_OPTIONS, chdir_options="--cwd"),
    Wrapper(command="mamba run", valued_options=_CONDA_OPTIONS, chdir_options="--cwd"),
    Wrapper(command="micromamba run", valued_options=_CONDA_OPTIONS, chdir_options="--cwd"),
    Wrapper(command="pixi run", valued_options="-e --environment"),
    Wrapper(command="coverage run", valued_options="--source --rcfile --include --omit --data-file"),
    Wrapper(command="pipenv run"),
    Wrapper(command="pdm run"),
    Wrapper(command="rye run"),
    Wrapper(command="hatch run"),
    Wrapper(command="pyenv exec"),
)


def _module_command(argv: list[str]) -> list[str]:
    """The command behind `-m`: `pytest -q` for `python -m pytest -q`. Empty where Python runs no module."""
    for index, arg in enumerate(argv[1:], start=1):
        if arg == "-m":
            return argv[index + 1 :]
        if arg.startswith("-m"):
            return [arg.removeprefix("-m"), *argv[index + 1 :]]
        is_script = not arg.startswith("-") and argv[index - 1] not in ("-W", "-X")
        if arg == "-c" or is_script:
            break
    return []


# Those that one-liners use most. Any other gives a path that matches none of the project's files, which does no harm.
_STANDARD_MODULES = names(
    "argparse ast asyncio base64 collections csv datetime functools glob hashlib http importlib io itertools json math "
    "os pathlib pprint random re shutil socket sqlite3 statistics subprocess sys tempfile textwrap time tomllib typing "
    "urllib uuid venv xml zipfile"
)
# `import cart, shop.tax as tax` or `from shop import cart, till`, at the start of a statement.
_IMPORT = r"(?m)(?:^|[;:])[ \t]{0,40}(?:from ([\w.]{1,200}) )?import (?:\(([\w\s,]{1,500})|([\w., ]{1,500}|\*))"


def _imported_paths(program: str) -> list[str]:
    """The modules that a program imports, less the standard library's. What follows `from x import` may be one too."""
    modules = []
    for package, in_brackets, on_the_line in re.findall(_IMPORT, program):
        imported = [entry.split()[0] for entry in (in_brackets or on_the_line).split(",") if entry.strip("* \t\r\n")]
        if package:
            modules += [package, *(f"{package}.{name}" for name in imported)]
        else:
            modules += imported
    own = [module for module in modules if module.partition(".")[0] not in _STANDARD_MODULES]
    return [module.strip(".").replace(".", "/") for module in own]


_MYPY_FILES = re.compile(r"^\[(?:tool\.)?mypy\].*\n(?:(?!\[).*\n){0,100}?(?:files|packages|modules) *=", re.MULTILINE)


def _suggest(folder: ProjectFolder) -> Iterator[Suggestion]:
    """The checks that a package's tests and settings call for. The top of a work tree needs no manifest."""
    if not folder.is_tree_root and not any(name in folder.entries for name in _MANIFESTS):
        return
    settings_files = [name for name in folder.entries if name.startswith((*_MANIFESTS, "requirem"))]
    settings = "".join(folder.text_of(name) for name in settings_files)
    prefix = _environment_prefix(folder)
    if test_file := folder.find_file("test_*.py", "*_test.py"):
        yield Suggestion(command=prefix + _test_command(folder, settings, test_file), kind="test")
    if "[tool.mypy" in settings or "[mypy" in settings or "mypy.ini" in folder.entries:
        # An operand would override the files that its settings list.
        lists_its_files = _MYPY_FILES.search(settings + folder.text_of("mypy.ini"))
        yield Suggestion(command=f"{prefix}mypy" if lists_its_files else f"{prefix}mypy .", kind="types")
    if "[tool.ruff" in settings or "ruff.toml" in folder.entries or ".ruff.toml" in folder.entries:
        yield Suggestion(command=f"{prefix}ruff check", kind="lint")


def _environment_prefix(folder: ProjectFolder) -> str:
    if "uv.lock" in folder.entries:
        return "uv run "
    if "poetry.lock" in folder.entries:
        return "poetry run "
    return ""


def _test_command(folder: ProjectFolder, settings: str, test_file: str) -> str:
    if "pytest" in settings or "pytest.ini" in folder.entries or "unittest" not in folder.text_of(test_file):
        return "pytest"
    if "manage.py" in folder.entries:
        return "python manage.py test"
    return "python -m unittest"


ECOSYSTEM = Ecosystem(
    runners=_RUNNERS,
    formatters=_FORMATTERS,
    launchers=(Launcher(program="poe"),),
    wrappers=_WRAPPERS,
    interpreters=(
        Interpreter(
            program="python",
            name_pattern=r"(?:python|pypy)[\d.]*|py",
            find_module_command=_module_command,
            same_as_direct_call=True,
            silence_is_no_run=True,  # `python test_x.py` on a file of pytest functions runs none of them.
        ),
    ),
    executors=(Executor(command="python", valued_options="-W -X", inline_options="-c", find_imports=_imported_paths),),
    tools=(
        Tool(program="pip", effect="acts", looking_verbs="list show freeze"),
        Tool(program="pip3", effect="acts", looking_verbs="list show freeze"),
        Tool(program="uv", looking_verbs="tree"),
    ),
    aliases={"py.test": "pytest"},
    entry_scripts="manage.py",
    not_found=r"\S*python[\d.]*: (?:No module named|can't open file)|error: Failed to spawn: ",
    misdirected=r"(?:\S+ )?E902 (?:No such file|FileNotFound)|mypy: (?:error|can't read file)"
    r"|There are no \.py\[i\] files"
    r"|ERROR: (?:usage: |file or directory not found)|ImportError: Start directory is not importable"
    r"|error: No `pyproject.toml` found|Poetry could not find a pyproject|\[Errno 2\] No such file|Can't list '",
    crash=r"Traceback \(most recent call last\)|[\w.]*[a-z](?:Error|Exception)(?::|$)",
    suggest=_suggest,
    generated_folders="venv __pycache__",
    language="python",
    also_compiles="c",
    extensions=".py .pyi .pyx",
    test_definition=r"def test_?\w*",
    skip_marker=r"mark\.(?:skip|xfail)\b|pytest\.(?:skip|xfail)\(|unittest\.skip\b|@skip\(|\.skipTest\(",
    suppression=r"# ?(?:noqa|type: ?ignore|pyright: ?ignore|pylint: ?disable|ruff: noqa|mypy: ignore)",
)
