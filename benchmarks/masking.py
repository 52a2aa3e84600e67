"""How well a check's verdict is read from its output alone.

The truth is each run in a folder of transcripts whose status was not masked. Its output goes through the real
filter, and is then judged as a masked run.

    python -m benchmarks.masking FOLDER... [--show]
"""

import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from supervisor.clients import CLIENTS
from supervisor.clients.history import ReadingStats
from supervisor.events.activity import ToolResult
from supervisor.observe.world import Past
from supervisor.shell.analysis import analyse
from supervisor.shell.verdicts import judge

FILTERS = ("tail -20", "tail -3", "head -30", "grep -iE 'pass|fail|error'")


class Run(NamedTuple):
    command: str
    cwd: str
    kind: str
    output: str
    truth: str


def unmasked_runs(folders: list[Path]) -> Iterator[Run]:
    seen = set()
    for client in CLIENTS.values():
        for passage in (
            each for one in client.transcripts_in(folders) for each in client.passages(one.files, ReadingStats())
        ):
            result, cwd = passage.activity.happenings[0], passage.activity.cwd
            if not isinstance(result, ToolResult) or result.status is None or result.cut_short or passage.id in seen:
                continue
            seen.add(passage.id)
            steps = analyse(result.use.command, cwd, Past("", cwd)).steps
            last = steps[-1] if steps else None
            if last and last.check and last.view == () and all(step.argv[0] == "cd" for step in steps[:-1]):
                [judgement] = judge(steps, result.status, result.output)
                if judgement.verdict in ("pass", "fail") and not judgement.masked:
                    yield Run(result.use.command.strip(), cwd, last.check.kind, result.output, judgement.verdict)


def behind(run: Run, pipe: str) -> tuple[str, str]:
    """The verdict, and the output that it rests on."""
    done = subprocess.run(pipe, shell=True, input=run.output.encode(), capture_output=True)
    output = done.stdout.decode(errors="replace")
    steps = analyse(f"{run.command.removesuffix('2>&1')} 2>&1 | {pipe}", run.cwd, Past("", run.cwd)).steps
    return next((each.verdict for each in judge(steps, done.returncode, output)), None) or "unknown", output


def main() -> None:
    runs = list(unmasked_runs([Path(arg) for arg in sys.argv[1:] if arg != "--show"]))
    truths, tests = Counter(run.truth for run in runs), sum(run.kind == "test" for run in runs)
    print(f"{truths['pass']} passes and {truths['fail']} failures; {tests} are test runs.\n")
    print("| behind | failures called `pass` | passes called `fail` | test runs left `unknown` |\n|---|--:|--:|--:|")
    for pipe in FILTERS:
        errors: Counter[str] = Counter()
        for run in runs:
            verdict, output = behind(run, pipe)
            if verdict != run.truth and (verdict != "unknown" or run.kind == "test"):
                errors[verdict] += 1
                if "--show" in sys.argv and (verdict != "unknown" or pipe == FILTERS[0]):
                    print(f"{run.truth} called {verdict}: {run.command[:100]!r} {output[-300:]!r}", file=sys.stderr)
        wholes = {"pass": truths["fail"], "fail": truths["pass"], "unknown": tests}
        shares = (f"{errors[name]} ({errors[name] / max(whole, 1):.1%})" for name, whole in wholes.items())
        print(f"| `{pipe.split(' -i')[0]}` | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
