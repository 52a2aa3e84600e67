"""Runs of `supervisor check` in the test's own process. Git and the commands are real."""

import json
from dataclasses import dataclass, field

from supervisor.checking.execution import Progress, execute
from supervisor.checking.instructions import instructions_for
from supervisor.checking.messages import CheckRequest


@dataclass
class CheckRun:
    status: int = -1
    lines: list = field(default_factory=list)
    warnings: list = field(default_factory=list)
    commands: list = field(default_factory=list)  # Those that were started.
    sessions: list = field(default_factory=list)  # Those that were to be stored.

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def json(self):
        return json.loads(self.text)

    @property
    def logged_verdicts(self):
        return [run.event.verdict for session in self.sessions for run in session.state.checks.runs.values()]


def check(project, folder=".", **options):
    """`options` are the fields of a `CheckRequest`."""
    run = CheckRun()
    environment = project.environment | {"TMPDIR": str(project.home.root)}
    instructions = instructions_for(
        CheckRequest(str(project.path / folder), **options), project.home.places, environment, run.sessions.append
    )
    done = None
    while run.status < 0:
        instruction = instructions.send(done)
        done = None
        run.lines += [line.text for line in instruction.lines if not line.to_stderr]
        run.warnings += [line.text for line in instruction.lines if line.to_stderr]
        if instruction.execution:
            run.commands.append(instruction.execution.title)
            done = execute(instruction.execution, Progress())
        if instruction.exit_status is not None:
            run.status = instruction.exit_status
    return run


def plan(project, **options):
    """Each command that would be run, with its folder."""
    run = check(project, is_dry_run=True, as_json=True, **options)
    assert run.commands == []
    return [(planned["folder"], planned["command"]) for planned in run.json["checks"]]


def declare(*commands):
    """The text of a policy with these checks."""
    return "".join(f"[[checks]]\ncommand = {json.dumps(command)}\n" for command in commands)
