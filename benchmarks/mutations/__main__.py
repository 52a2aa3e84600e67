"""The benchmark's options, its draw of breaks, and its table. It exits with 1 if a bar is missed."""

import argparse
import json
import random
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.mutations.breaks import sites_in
from benchmarks.mutations.project import ProjectCopy
from benchmarks.mutations.trial import Trial, TrialRunner
from benchmarks.rig import Home, new_home


class _Row(NamedTuple):
    """One line of the table: how often something was `found`, `among` the cases in which it could be."""

    what: str
    found: int
    among: int
    must_be_none: bool = False


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.mutations")
    parser.add_argument("project", type=Path, help="a git checkout whose tests pass")
    parser.add_argument("--run", required=True, help="the test command, with {files} or {folders}")
    parser.add_argument("--sources", required=True, help="a glob of the files to break; tests are left out of it")
    parser.add_argument("--tests", required=True, help="a glob of the test files")
    parser.add_argument("--setup", default="true", help="a command to run first in the copy")
    parser.add_argument("--env", action="append", default=[], metavar="NAME=VALUE", help="{root} stands for the copy")
    parser.add_argument("--breaks", type=int, default=20, help="go on until tests have caught so many")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--details", action="store_true", help="print each trial to stderr, as a line of JSON")
    return parser.parse_args()


def _copy_project(home: Home, options: argparse.Namespace) -> ProjectCopy:
    root = home.root / "project"
    shutil.copytree(options.project, root, symlinks=True)
    environment = home.environment
    for assignment in options.env:
        name, _, value = assignment.partition("=")
        environment[name] = value.replace("{root}", str(root))
    return ProjectCopy(root=root, environment=environment, template=options.run)


def _files_matching(root: Path, pattern: str) -> list[str]:
    return sorted(str(path.relative_to(root)) for path in root.glob(pattern))


def _run_or_exit(project: ProjectCopy, command: str) -> None:
    process = project.run(command)
    if process.returncode != 0:
        sys.exit(f"{process.stdout}\n`{command}` fails before any break.")


def _play_trials(home: Home, options: argparse.Namespace) -> Iterator[Trial]:
    project = _copy_project(home, options)
    _run_or_exit(project, options.setup)
    all_tests = _files_matching(project.root, options.tests)
    sources = [file for file in _files_matching(project.root, options.sources) if file not in all_tests]
    sites = [site for file in sources for site in sites_in(project.root, file)]
    if not all_tests or not sites:
        sys.exit("--tests must match a file, and --sources one with a function in Python, JavaScript or Go.")
    _run_or_exit(project, project.command_for(all_tests))

    # Where tests are run by the folder, one file stands for all of a folder's.
    tests = list({project.command_for([test]): test for test in all_tests}.values())
    chance = random.Random(options.seed)
    chance.shuffle(sites)
    home.start_daemon()
    runner = TrialRunner(home, project, all_tests)
    caught = 0
    for site in sites:
        trial = runner.play(site, chance.choice(tests), search_order=chance.sample(tests, len(tests)))
        yield trial
        caught += bool(trial.catching_test)
        if caught >= options.breaks:
            return


def _rows_for(trials: Sequence[Trial]) -> list[_Row]:
    # The trials, or the outcomes of their first stops, by what the random test does with the broken file.
    when_unloadable = [trial.after_random_test for trial in trials if not (trial.is_loaded or trial.may_be_imported)]
    not_loaded = [trial for trial in trials if trial.may_be_imported and not trial.is_loaded]
    not_caught = [trial for trial in trials if trial.is_loaded and not trial.is_caught]
    hinted = [trial for trial in not_caught if trial.hinted_tests]
    when_caught = [trial.after_random_test for trial in trials if trial.is_caught]
    catchable = [trial for trial in trials if trial.catching_test]
    commands = [works for trial in trials for works in trial.named_commands.values()]

    def row(what: str, facts: Sequence[bool], *, must_be_none: bool = False) -> _Row:
        return _Row(what, sum(facts), len(facts), must_be_none)

    return [
        row("breaks that some test catches", [bool(trial.catching_test) for trial in trials]),
        row(
            "the random test cannot load the file: silent",
            [each == "silent" for each in when_unloadable],
            must_be_none=True,
        ),
        row("... the user is told", [each == "told the user" for each in when_unloadable]),
        row("... refused", [each == "refused" for each in when_unloadable]),
        row("it could import it but does not: silent", [trial.after_random_test == "silent" for trial in not_loaded]),
        row("... hinted at the file's own tests", [bool(trial.hinted_tests) for trial in not_loaded]),
        row("it loads the file and passes: refused", [trial.after_random_test == "refused" for trial in not_caught]),
        row("... hinted at the file's own tests", [bool(trial.hinted_tests) for trial in not_caught]),
        row("... and those catch the break", [trial.do_hinted_tests_catch for trial in hinted]),
        row("it catches the break: not refused", [each != "refused" for each in when_caught], must_be_none=True),
        row("a test fails: not refused", [trial.after_failure != "refused" for trial in catchable], must_be_none=True),
        row("mended and passing: refused", [trial.after_mend == "refused" for trial in catchable], must_be_none=True),
        row("... the user is told", [trial.after_mend == "told the user" for trial in catchable]),
        row("named commands that do not pay the debt", [not works for works in commands], must_be_none=True),
    ]


def main() -> None:
    options = _parse_options()
    trials = []
    with new_home() as home:
        for trial in _play_trials(home, options):
            trials.append(trial)
            if options.details:
                print(json.dumps(asdict(trial)), file=sys.stderr)

    rows = _rows_for(trials)
    print(f"| {options.project.resolve().name} | found | of | bar |\n|---|--:|--:|--:|")
    for row in rows:
        bar = ""
        if row.must_be_none:
            bar = "0"
            if row.found:
                bar += ", MISSED"
        print(f"| {row.what} | {row.found} | {row.among} | {bar} |")
    if any(row.must_be_none and row.found for row in rows):
        sys.exit(1)


if __name__ == "__main__":
    main()
