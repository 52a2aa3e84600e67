"""Print the corrections that the report would show for public sessions, and measure them against labels.

    python -m benchmarks.corrections FOLDER... [--labels FILE]

Each FOLDER holds the transcripts of one repository. Each correction is one line of JSON, with its `repository`, `text`,
`rule` and `sayings`. `--labels` has one object a line, with `repository`, `gist`, `sure` and `sayings`, each of which
has a `session` and a `timestamp`. A label is found if a correction has its sayings from two sessions. The figures go to
standard error. A correction that fits no label may be real all the same, so those are listed, to be judged.
"""

import argparse
import datetime
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.judgement import imported
from supervisor.policy.models import Policy
from supervisor.reports.corrections import Lesson, lessons
from supervisor.reports.period import Period
from supervisor.reports.usage import Usage
from supervisor.store.log import Log
from supervisor.store.summaries import Summaries

_SAME_SAYING_SECONDS = 600  # What is typed in mid-turn is logged when the agent gets it.


class Label(NamedTuple):
    """A correction that the labeller found in the raw prompts."""

    repository: str
    gist: str
    is_sure: bool
    sayings: list[tuple[str, float]]  # Each with its session and its time.

    @classmethod
    def parse(cls, line: str) -> "Label":
        fields = json.loads(line)
        sayings = [
            (saying["session"], datetime.datetime.fromisoformat(saying["timestamp"]).timestamp())
            for saying in fields["sayings"]
        ]
        return cls(fields["repository"], fields["gist"], fields["sure"], sayings)

    def fits(self, lesson: Lesson) -> bool:
        in_common = {
            saying.session
            for saying in lesson.sayings
            for session, time in self.sayings
            if session == saying.session and abs(time - saying.time) < _SAME_SAYING_SECONDS
        }
        return len(in_common) > 1


def corrections_of(folder: Path) -> list[Lesson]:
    with Log.open(None) as log:
        for _ in imported(folder, None, log):
            pass
        summaries = Summaries(log)
        while summaries.step():
            pass
        usage = Usage(log, Period(datetime.date(2000, 1, 1), datetime.date.today()), home="/nowhere")
        return lessons([], usage, Policy())


def _as_json(repository: str, lesson: Lesson) -> str:
    sayings = [
        {
            "session": saying.session,
            "timestamp": datetime.datetime.fromtimestamp(saying.time, datetime.UTC).isoformat(timespec="milliseconds"),
            "text": saying.text,
        }
        for saying in lesson.sayings
    ]
    rule = lesson.new_rule.line if lesson.new_rule else ""
    return json.dumps({"repository": repository, "text": lesson.text, "rule": rule, "sayings": sayings})


def _print_figures(shown: dict[str, list[Lesson]], labels: Sequence[Label]) -> None:
    labels = [label for label in labels if label.repository in shown]
    repeated = [label for label in labels if len({session for session, _ in label.sayings}) > 1]
    for name, wanted in (("all", repeated), ("sure", [label for label in repeated if label.is_sure])):
        found = [label for label in wanted if any(map(label.fits, shown[label.repository]))]
        print(f"recall, {name} labels: {len(found)} of {len(wanted)}", file=sys.stderr)

    unlabelled = []
    for repository, corrections in shown.items():
        own_labels = [label for label in labels if label.repository == repository]
        unlabelled += [lesson for lesson in corrections if not any(label.fits(lesson) for label in own_labels)]
    total = sum(map(len, shown.values()))
    print(f"shown: {total}, of which {total - len(unlabelled)} fit a label", file=sys.stderr)
    for lesson in unlabelled:
        print(f"fits no label: {json.dumps(lesson.text)}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--labels", type=Path)
    arguments = parser.parse_args()

    shown = {}
    for folder in arguments.folders:
        shown[folder.name] = corrections_of(folder)
        for lesson in shown[folder.name]:
            print(_as_json(folder.name, lesson), flush=True)
    if arguments.labels:
        lines = arguments.labels.read_text().splitlines()
        _print_figures(shown, [Label.parse(line) for line in lines if line.strip()])


if __name__ == "__main__":
    main()
