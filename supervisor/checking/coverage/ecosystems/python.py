"""Python's coverage, by the project's own coverage.py, which `probes/sitecustomize.py` starts in each process.

It takes no plugin and no flag, so it works for any runner, behind any script, and in the programs that tests start.
"""

import json
import os
import re
import shlex
from importlib.resources import files

from pydantic import BaseModel

from supervisor.checking.coverage.findings import Findings, Site
from supervisor.checking.coverage.wrappers import wrap
from supervisor.text.paths import inside, relative
from supervisor.text.wording import one_line

EXTENSIONS: tuple[str, ...] = (".py",)
NOT_MEASURED = (
    "No Python test ran where coverage.py could be started. A check must keep the PYTHONPATH that it is given, as in "
    "`PYTHONPATH=src:$PYTHONPATH` or tox's `pass_env`, or else write a report into the tree with `coverage xml`."
)

_INSTALLERS = {"uv.lock": "uv add --dev", "poetry.lock": "poetry add --group dev", "pdm.lock": "pdm add --dev"}
# For a script that says `PYTHONPATH=src pytest`.
_WRAPPED_PROGRAMS = ("pytest", "python", "python3", "uv")
_RESTORE_PATH = """
probe={folder}
case ":$PYTHONPATH:" in
    *":$probe:"*) ;;
    *) export PYTHONPATH="$probe${{PYTHONPATH:+:$PYTHONPATH}}" ;;
esac
"""


class _Statements(BaseModel):
    """What counts in each changed file, by the coverage settings of one folder."""

    root: str
    files: dict[str, list[int] | None]  # The first line of each statement. None for a file that they leave out.


class _Process(BaseModel):
    """What the probe says of one process."""

    python: str
    ran_tests: bool
    is_missing: bool  # This Python has no coverage.py.
    error: str
    measures_itself: bool
    ran: dict[str, list[int]]
    unseen: list[str]  # The changed files that it loaded, and did not measure.


def instrument(site: Site, environment: dict[str, str]) -> None:
    probe = files("supervisor.checking.coverage.probes") / "sitecustomize.py"
    (site.folder / probe.name).write_bytes(probe.read_bytes())
    patterns = [pattern for path in site.files for pattern in _patterns_for(path)]
    request = {"tree": site.tree, "root": site.root, "paths": list(site.files), "patterns": patterns}
    (site.folder / "request.json").write_text(json.dumps(request))

    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(site.folder), environment.get("PYTHONPATH")]))
    environment["COVERAGE_FILE"] = str(site.folder / ".coverage")  # For a check that measures by itself.
    for program in _WRAPPED_PROGRAMS:
        wrap(program, _RESTORE_PATH.format(folder=shlex.quote(str(site.folder))), site.folder / "bin", environment)


def collect(site: Site, findings: Findings) -> None:
    processes = [_Process.model_validate_json(path.read_bytes()) for path in site.folder.glob("process-*.json")]
    ran: dict[str, set[int]] = {}
    for process in processes:
        for path, numbers in process.ran.items():
            ran.setdefault(path, set()).update(numbers)
        findings.doubts.update(dict.fromkeys(process.unseen, _why_unseen(process, site)))
        if process.is_missing or process.error:
            findings.obstacles.update(dict.fromkeys(site.files, _why_unseen(process, site)))

    packages = [_Statements.model_validate_json(path.read_bytes()) for path in site.folder.glob("statements-*.json")]
    if not packages:
        return
    packages.sort(key=lambda package: len(package.root), reverse=True)
    tests_were_measured = any(each.ran_tests and not each.is_missing and not each.error for each in processes)
    for path, file in site.files.items():
        if not ran.get(path) and not (tests_were_measured and inside(path, site.root)):
            continue
        nearest = next((package for package in packages if inside(path, package.root)), packages[-1])
        statements = nearest.files
        if path not in statements:
            findings.obstacles[path] = "The tests' Python cannot parse it."
        elif (listed := statements[path]) is None:
            findings.left_out.add(path)
        else:
            lines = findings.lines_of(path)
            lines.add(listed, ran=False)
            lines.add((file.outline.start_of(number) for number in ran.get(path, ())), ran=True)


def _patterns_for(path: str) -> list[str]:
    """Coverage.py's patterns for a file, and for a copy of it that is installed."""
    literal = re.sub(r"[*\[\]]", "?", path)
    name = os.path.basename(literal)
    return [literal, f"*/*-packages/{name}", f"*/*-packages/**/{name}"]


def _why_unseen(process: _Process, site: Site) -> str:
    if process.is_missing:
        return f"The tests' Python has no coverage.py. Run `{_install_command(process.python, site)}`."
    if process.error:
        return f"Coverage.py failed: {one_line(process.error, 200)}"
    if process.measures_itself:
        return "The check measures coverage by itself, and not of this. Add it to the check's `--cov` or `--source`."
    return "The tests loaded it, and coverage.py saw none of it run. A debugger or another tracer may be in its way."


def _install_command(python: str, site: Site) -> str:
    if installer := site.installer(site.root, _INSTALLERS):
        return f"{installer} coverage"
    return f"{shlex.quote(relative(python, site.tree))} -m pip install coverage"
