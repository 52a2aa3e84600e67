"""Telling from a command's words which of the project's own code it runs, as in `python seed.py` or `go run ./cmd/x`.

Code that ran and ended well has some evidence, even where no test reaches it. An import is given as a path with no
extension, since only the disk could tell which file or folder it means.
"""

import posixpath
import re

from supervisor.runners.languages import language_of
from supervisor.runners.registry import EXECUTORS, GENERATED_FOLDERS, TOOLS
from supervisor.runners.vocabulary import Executor
from supervisor.text.operands import operand_path
from supervisor.text.options import names, split_options

_MAX_PATHS = 40
_MAX_PROGRAM = 20_000
_STANDARD_INPUT = "-"

# A program that was installed, and is none of the project's: `/usr/bin/make`, `.venv/bin/flask`.
_INSTALLED = re.compile(r"^(?:/(?:usr|bin|sbin|opt|nix|snap)/|@)|(?:^|/)(?:\.\w+|env)/(?:bin|Scripts)/")


def is_own_program(word: str) -> bool:
    """Whether the first word of a command is the path of a script or a binary that may be the project's."""
    is_dependency = not GENERATED_FOLDERS.isdisjoint(word.split("/")[:-1])
    return "/" in word and not is_dependency and not _INSTALLED.search(word)


def executed_by(argv: list[str], cwd: str | None, *, fed_text: str = "") -> list[str]:
    """The absolute paths of what an unwrapped command runs. `fed_text` is the here-document that it reads."""
    for length in (2, 1):
        if executor := EXECUTORS.get(" ".join(argv[:length])):
            return _absolute(_operands_run_by(executor, argv[length:], fed_text), cwd)
    is_bare_script = "/" not in argv[0] and bool(language_of(argv[0]))  # As in `uv run seed.py`.
    if is_own_program(argv[0]) or is_bare_script:
        return _absolute(argv[:1], cwd)
    return []


def executed_module(interpreter: str, module: str, cwd: str | None) -> list[str]:
    """The same for `python -m shop.seed`, which runs what `import shop.seed` would."""
    executor = EXECUTORS.get(interpreter)
    if executor is None or executor.find_imports is None or module in TOOLS:
        return []
    return _absolute(executor.find_imports(f"import {module}"), cwd)


def _operands_run_by(executor: Executor, args: list[str], fed_text: str) -> list[str]:
    valued = names(f"{executor.valued_options} {executor.inline_options} {executor.folder_options}")
    options = split_options(args, valued, clusters=False, stop_at_operand=not executor.runs_package)
    if executor.runs_package:
        return [_folder_of(options.last(*executor.folder_options.split()))]

    program = options.last(*executor.inline_options.split())
    if not program and options.operands[:1] in ([], [_STANDARD_INPUT]):
        program = fed_text
    if program and executor.find_imports:
        return executor.find_imports(program[:_MAX_PROGRAM])
    if program or not options.operands:
        return []
    # Any other word is a subcommand or a published package: `bun install`, `go run example.com/tool@latest`.
    script = options.operands[0]
    is_path = script.startswith(".") or "/" in script or bool(language_of(script))
    if is_path and "@" not in script and "://" not in script:
        return [script]
    return []


def _folder_of(folder_or_manifest: str) -> str:
    extension = posixpath.splitext(folder_or_manifest)[1]
    if extension.endswith((".toml", "proj")):
        return posixpath.dirname(folder_or_manifest) or "."
    return folder_or_manifest or "."


def _absolute(operands: list[str], cwd: str | None) -> list[str]:
    paths = [operand_path(operand, cwd) for operand in operands[:_MAX_PATHS]]
    return list(dict.fromkeys(path for path in paths if path))
