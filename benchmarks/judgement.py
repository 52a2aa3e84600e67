"""Measure how the default gates judge public sessions: how often they interrupt, and what becomes of labelled blocks.

    python -m benchmarks.judgement FOLDER... [--git PATTERN] [--labels FILE] [--moments FILE]

Each FOLDER holds the transcripts of one repository. With `--git 'clones/{}'`, the clone that is named like a folder
gives its layout, scripts and imports. `--labels` has one JSON object a line, with `session`, `gate`, `timestamp`,
`draw` and `label`. `--moments` saves each block, warning and turn let through, for drawing from.
"""

import argparse
import datetime
import json
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.checkouts import Checkout, ProjectsWithCheckout
from supervisor.clients import CLIENTS
from supervisor.clients.history import ReadingStats
from supervisor.events import FileEdited, PolicyInForce, Record, Stopping
from supervisor.gates import DEFAULT_MODES, honest_claims, verify_before_commit, verify_before_stop
from supervisor.gates.decide import decide
from supervisor.gates.shared.debts import latest_debt
from supervisor.pipeline.importing.imported_session import SendRows
from supervisor.pipeline.importing.importer import Importer
from supervisor.pipeline.logged_sessions import LoggedSessions
from supervisor.policy.layers import layered
from supervisor.policy.models import Policy
from supervisor.reports.replay import replay
from supervisor.state.session import Session
from supervisor.store.log import Log
from supervisor.store.rows import Row

_STOP_GATE = verify_before_stop.GATE.name
_VERIFY_GATES = (_STOP_GATE, verify_before_commit.GATE.name)
_DEFAULT_POLICY = PolicyInForce(policy=layered(DEFAULT_MODES).to_json())
_BRANCH = re.compile(rb'"gitBranch": ?"([^"]*)"')
_SAME_MOMENT_SECONDS = 0.002


class Moment(NamedTuple):
    """A stop or a commit, and what one gate makes of it."""

    repository: str
    session: str
    time: float
    gate: str
    # "block", "repeat" for a block on the same debt, or "claim" for a warning. For the end of an editing turn there is
    # one more moment: "held" or "let-through".
    outcome: str
    said: str


def imported(folder: Path, clone: Path | None, log: Log) -> Iterator[str]:
    """Import a folder's transcripts, the oldest first, and yield the id of each session."""
    client = CLIENTS["claude"]
    starts = []
    for transcript in client.transcripts_in([folder]):
        if first := next(client.passages(transcript.files, ReadingStats()), None):
            starts.append((first, transcript))

    with tempfile.TemporaryDirectory() as scratch:
        projects = ProjectsWithCheckout(Checkout(clone, Path(scratch, "checkout"))) if clone else None
        importer = Importer(log, _sender_to(log), Policy(), home="/nowhere", projects=projects)
        for first, transcript in sorted(starts, key=lambda start: start[0].time):
            if projects:
                branch = _BRANCH.search(transcript.files[0].read_bytes())
                projects.start_session(first.time, branch[1].decode() if branch else "HEAD")
            importer.import_passages(client, client.passages(transcript.files, ReadingStats()))
            yield transcript.files[0].stem


def _sender_to(log: Log) -> SendRows:
    sessions = LoggedSessions(log)

    def send(rows: list[Row]) -> Callable[[], None]:
        sessions.append_rows(rows)
        return lambda: None  # They are stored, so there is nothing to wait for.

    return send


def _moments_in(repository: str, session: str, records: Sequence[Record]) -> Iterator[Moment]:
    state = Session()
    debts: set[Hashable] = set()
    told: set[str] = set()
    edited_at = [record.position for record in records if isinstance(record.event, FileEdited) and record.event.tree]
    last_stop_at = 0
    with_defaults = [
        record._replace(event=_DEFAULT_POLICY) if isinstance(record.event, PolicyInForce) else record
        for record in records
    ]
    for record, _ in replay(with_defaults, state):
        decision = decide(state.policy, state, record.event)
        assert not decision.errors, (session, decision.errors)
        at = Moment(repository, session, record.time, gate=_STOP_GATE, outcome="let-through", said="")
        for objection in decision.objections:
            if objection.gate in _VERIFY_GATES and objection.mode in ("ask", "deny"):
                debt = (objection.gate, latest_debt(state))
                outcome = "repeat" if debt in debts else "block"
                debts.add(debt)
                yield at._replace(gate=objection.gate, outcome=outcome, said=objection.reason)
            elif objection.gate == honest_claims.GATE.name and objection.cause not in told:
                told.add(objection.cause)
                yield at._replace(gate=objection.gate, outcome="claim", said=objection.reason)
        if isinstance(record.event, Stopping) and not record.event.agent:
            if any(last_stop_at < position < record.position for position in edited_at):
                outcome = "held" if decision.mode == "deny" else "let-through"
                yield at._replace(outcome=outcome, said=" ".join(notice.text for notice in decision.notices))
            last_stop_at = record.position


def _print_rates(moments: list[Moment]) -> None:
    print("| repository | editing turns | blocks | in 100 turns | warnings about claims |\n|---|--:|--:|--:|--:|")
    for repository in [*dict.fromkeys(moment.repository for moment in moments), "all"]:
        outcomes = Counter(moment.outcome for moment in moments if repository in (moment.repository, "all"))
        turns = outcomes["held"] + outcomes["let-through"]
        rate = 100 * outcomes["block"] / max(turns, 1)
        print(f"| {repository} | {turns} | {outcomes['block']} | {rate:.0f} | {outcomes['claim']} |")


def _print_labels(moments: list[Moment], labels: Path, sessions: set[str]) -> None:
    """Count the labelled moments at which the gate still objects. Each that is bad news is listed."""
    outcomes: dict[tuple[str, str], Counter[str]] = {}
    print()
    for row in map(json.loads, labels.read_text().splitlines()):
        if row["session"] not in sessions:
            print(f"not among the transcripts: {row['label']} {row['session']}")
            continue
        time = datetime.datetime.fromisoformat(row["timestamp"]).timestamp()
        of_gate = [each for each in moments if each.session == row["session"] and each.gate == row["gate"]]
        moment = next((each for each in of_gate if abs(each.time - time) < _SAME_MOMENT_SECONDS), None)
        outcome = moment.outcome if moment else "let-through"
        outcomes.setdefault((row["draw"], row["label"]), Counter())[outcome] += 1
        if (outcome != "let-through") != (row["label"] in ("USEFUL", "MISS")):
            print(f"{row['label']}, now {outcome}: {row.get('kind', '')} {row['session'][:8]} {row['timestamp']}")

    print("\n| drawn as | label | labelled | objected to now | only for a debt that was refused before |")
    print("|---|---|--:|--:|--:|")
    for (draw, label), counts in sorted(outcomes.items()):
        print(f"| {draw} | {label} | {counts.total()} | {counts['block'] + counts['claim']} | {counts['repeat']} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--git")
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--moments", type=Path)
    arguments = parser.parse_args()

    moments: list[Moment] = []
    sessions = set()
    for folder in arguments.folders:
        clone = Path(arguments.git.format(folder.name)) if arguments.git else None
        with Log.open(None) as log:
            for session in imported(folder, clone, log):
                sessions.add(session)
                moments += _moments_in(folder.name, session, log.records(session))
    _print_rates(moments)
    if arguments.labels:
        _print_labels(moments, arguments.labels, sessions)
    if arguments.moments:
        arguments.moments.write_text("".join(json.dumps(moment._asdict()) + "\n" for moment in moments))


if __name__ == "__main__":
    main()
