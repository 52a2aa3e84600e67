"""Does `supervisor check --cover` name the same lines as diff-cover, on a project's real commits?

Each commit is put into a copy of the checkout as a staged change on its parent. Then the tests run twice: under
`check --cover`, and with the project's own coverage for diff-cover to read. docs/coverage.md has the commands.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.rig import Home, new_home, supervisor

_MIN_ADDED_LINES = 5  # A smaller commit seldom has anything to disagree on.


class Line(NamedTuple):
    path: str
    number: int


class Answer(NamedTuple):
    """What one tool says of a commit's changed lines."""

    reached: set[Line]
    unreached: set[Line]

    def on(self, line: Line) -> str:
        if line in self.unreached:
            return "unreached"
        if line in self.reached:
            return "reached"
        return "not counted"


@dataclass(frozen=True)
class Copy:
    """The checkout's copy, in which everything runs."""

    root: Path
    environment: dict[str, str]

    def run(self, *argv: str, may_fail: bool = False) -> str:
        done = subprocess.run(argv, cwd=self.root, env=self.environment, input="", capture_output=True, text=True)
        if done.returncode and not may_fail:
            sys.exit(f"`{shlex.join(argv)}` ended with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return done.stdout


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cover")
    parser.add_argument("project", type=Path, help="a git checkout, with its tests' dependencies installed")
    parser.add_argument("--sources", required=True, nargs="+", help="pathspecs: a commit must add lines to these")
    parser.add_argument("--reference", required=True, help="a command that writes LCOV or Cobertura to {report}")
    parser.add_argument("--report", default="coverage.xml", help="that file's name, by which diff-cover reads it")
    parser.add_argument("--check", help="a command to declare as the check, in place of the one that is found")
    parser.add_argument("--diff-cover", default="diff-cover", help="the program")
    parser.add_argument("--env", action="append", default=[], metavar="NAME=VALUE", help="{root} stands for the copy")
    parser.add_argument("--commits", type=int, default=10)
    return parser.parse_args()


def _copy_project(home: Home, options: argparse.Namespace) -> Copy:
    root = home.root / "project"
    shutil.copytree(options.project, root, symlinks=True)
    environment = home.environment | {"LANG": "C.UTF-8"}
    for assignment in options.env:
        name, _, value = assignment.partition("=")
        environment[name] = value.replace("{root}", str(root))
    if options.check:
        home.places.policy.parent.mkdir(parents=True, exist_ok=True)
        home.places.policy.write_text(f"[[checks]]\ncommand = {json.dumps(options.check)}\n")
    return Copy(root, environment)


def _latest_commits(copy: Copy, sources: list[str]) -> Iterator[str]:
    for commit in copy.run("git", "rev-list", "--no-merges", "--min-parents=1", "HEAD", "--", *sources).split():
        rows = copy.run("git", "diff", "--numstat", f"{commit}^", commit, "--", *sources).splitlines()
        if sum(int(added) for row in rows if (added := row.split()[0]).isdigit()) >= _MIN_ADDED_LINES:
            yield commit


def _ours(copy: Copy) -> tuple[Answer, str]:
    """Also the verdict of the checks, with any file that was not measured."""
    result = json.loads(copy.run(*supervisor("check", "--cover", "--json"), may_fail=True))
    reached, unreached = (
        {Line(row["path"], number) for row in result[key] for number in row["lines"]}
        for key in ("reached", "unreached")
    )
    notes = [result["verdict"], *(f"{row['path']} not measured" for row in result["unmeasured"])]
    return Answer(reached, unreached), ", ".join(notes)


def _theirs(copy: Copy, options: argparse.Namespace) -> Answer:
    report = copy.root.parent / options.report
    answer = copy.root.parent / "diff-cover.json"
    report.unlink(missing_ok=True)
    copy.run("sh", "-c", options.reference.replace("{report}", str(report)), may_fail=True)
    copy.run(options.diff_cover, str(report), "--compare-branch=HEAD", f"--format=json:{answer}")
    files = json.loads(answer.read_text())["src_stats"]
    reached, unreached = (
        {Line(path, number) for path, file in files.items() for number in file[key]}
        for key in ("covered_lines", "violation_lines")
    )
    return Answer(reached, unreached)


def main() -> None:
    options = _parse_options()
    differences = []
    print("| commit | checks | both: reached | both: unreached | only ours | only diff-cover's |")
    print("|---|---|--:|--:|--:|--:|")
    with new_home() as home:
        copy = _copy_project(home, options)
        compared = 0
        for commit in _latest_commits(copy, options.sources):
            copy.run("git", "checkout", "-qf", "--detach", commit)
            copy.run("git", "clean", "-fdq")
            copy.run("git", "reset", "-q", "--soft", "HEAD^")
            ours, notes = _ours(copy)
            if notes == "nothing owed":  # Such as a change of docstrings. No test ran, so there is nothing to compare.
                continue
            theirs = _theirs(copy, options)
            only_ours, only_theirs = ours.unreached - theirs.unreached, theirs.unreached - ours.unreached
            counts = (ours.reached & theirs.reached, ours.unreached & theirs.unreached, only_ours, only_theirs)
            print(f"| {commit[:8]} | {notes} | {' | '.join(str(len(lines)) for lines in counts)} |", flush=True)
            for line in sorted(only_ours | only_theirs):
                text = (copy.root / line.path).read_text().split("\n")[line.number - 1].strip()
                verdicts = f"ours {ours.on(line)}, diff-cover's {theirs.on(line)}"
                differences.append(f"{commit[:8]} {line.path}:{line.number} {verdicts}: {text}")
            compared += 1
            if compared == options.commits:
                break
    print("", *differences, sep="\n")


if __name__ == "__main__":
    main()
