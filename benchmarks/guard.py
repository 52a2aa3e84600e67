"""Measure how often `shell-guard` would ask in public sessions.

    python -m benchmarks.guard FOLDER... --git 'clones/{}'

A transcript has no work tree to look at. So each line of the output is either a sure question, or a look that the guard
would take and that neither the transcript nor the repository's history shows to be harmless. Those must be read.
"""

import argparse
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.judgement import imported
from supervisor.events import CallStarted
from supervisor.evidence.losses.hazard import Hazard
from supervisor.evidence.losses.hazards import hazards_of
from supervisor.gates import shell_guard
from supervisor.reports.backtest import count_editing_turns
from supervisor.reports.replay import replay
from supervisor.runners.rebuilt import is_rebuilt
from supervisor.state.session import Session
from supervisor.store.log import Log
from supervisor.text.paths import inside, relative, upwards
from supervisor.text.wording import one_line


def _ever_committed(clone: str) -> set[str]:
    command = ["git", "-C", clone, "log", "--all", "--no-renames", "--name-only", "--format="]
    names = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return {place for name in set(names) for place in upwards(name)}


def _is_harmless(state: Session, call: CallStarted, hazard: Hazard, path: str, committed: set[str]) -> bool:
    in_project = relative(path, state.context.project)
    is_own = path in state.edits.created_elsewhere or any(inside(edited, path) for edited in state.edits.changes)
    if is_rebuilt(in_project, is_ignored=in_project not in committed) or (is_own and not hazard.is_blanket):
        return True
    was_read = state.reads.of(call.agent, path) is not None
    return hazard.harm == "delete" and (in_project in committed or was_read)


def _findings(state: Session, call: CallStarted, committed: set[str]) -> Iterator[tuple[str, str]]:
    """Each with what makes it the same as an earlier one of its session."""
    for violation in shell_guard.by_text_alone(state, call):
        yield "asks", violation.subjects[0]
    for hazard in hazards_of(state, call):
        roots = [root for root in hazard.sweep.roots if not _is_harmless(state, call, hazard, root, committed)]
        if hazard.harm != "stage" and not hazard.may_be_a_branch and (roots or not hazard.sweep.roots):
            yield "looks", f"{hazard.harm} {' '.join(state.short(root) for root in roots) or call.command}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--git", required=True)
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for folder in arguments.folders:
        committed = _ever_committed(arguments.git.format(folder.name))
        log = Log.open(None)
        for session in imported(folder, None, log):
            records = log.records(session)
            counts["editing turns"] += count_editing_turns(records)
            state = Session()
            findings: dict[tuple[str, str], int] = {}
            for record, _ in replay(records, state):
                if isinstance(record.event, CallStarted):
                    findings |= dict.fromkeys(_findings(state, record.event, committed), record.position)
            for (kind, matter), position in findings.items():
                counts[kind] += 1
                print(kind, folder.name, session[:8], position, one_line(matter, 150))
    print(dict(counts))


if __name__ == "__main__":
    main()
