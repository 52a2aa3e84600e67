"""One break's session, from the edit that breaks a function to the stop after its mend."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from benchmarks.mutations.breaks import BreakSite
from benchmarks.mutations.project import ProjectCopy
from benchmarks.rig import SHIM, Home
from supervisor.clients.claude.puppet import Heard, Puppet

StopOutcome = Literal["silent", "told the user", "refused"]

_NAMED_COMMAND = re.compile(r"\b[Rr]un `([^`]+)`")  # As in "Fix it, then run `npm test`."
_WHOLE_FILE = 1_000_000  # Lines to read.


@dataclass(kw_only=True)
class Trial:
    """What came of one break. The outcomes of the later stops are None if no test catches it."""

    site: str
    random_test: str
    is_loaded: bool  # By the random test.
    may_be_imported: bool = False  # By the random test, were it to call the function that holds the import.
    is_caught: bool = False  # By the random test.
    hinted_tests: list[str] = field(default_factory=list)
    do_hinted_tests_catch: bool = False
    after_random_test: StopOutcome | None = None
    catching_test: str | None = None
    after_failure: StopOutcome | None = None
    after_mend: StopOutcome | None = None
    # For each command that a refusal named for the first time: whether it passed and then let the stop through.
    named_commands: dict[str, bool] = field(default_factory=dict)
    messages: list[str] = field(default_factory=list)


class _RecordingAgent(Puppet):
    """A scripted agent that notes whether its last command failed."""

    has_failed = False

    def send(self, moment: str, **members: object) -> Heard:
        if moment.startswith("PostToolUse"):
            self.has_failed = moment == "PostToolUseFailure"
        return super().send(moment, **members)


@dataclass
class TrialRunner:
    """Plays sessions in one project. It never waits for the daemon's background work, as no client would."""

    home: Home
    project: ProjectCopy
    all_tests: Sequence[str]
    tried_commands: set[str] = field(default_factory=set)

    def play(self, site: BreakSite, random_test: str, search_order: Sequence[str]) -> Trial:
        """Play the session for one break. `search_order` is the order in which to look for a test that catches it."""
        project = self.project
        trial = Trial(site=site.name, random_test=random_test, is_loaded=project.loads(random_test, site.file))
        trial.may_be_imported = project.may_import_later(random_test, site.file)
        agent = _RecordingAgent(self._deliver, project.root, project.environment)
        agent.begin()
        self._break_and_run_at_random(agent, site, trial)
        trial.catching_test = random_test
        if not trial.is_caught:
            trial.catching_test = project.first_to_fail(search_order)
        if trial.catching_test:
            self._fail_and_mend(agent, site, trial, project.command_for([trial.catching_test]))
        self._try_named_commands(agent, site, trial)
        agent.send("SessionEnd", reason="other")
        (project.root / site.file).write_text(site.before + site.after)
        return trial

    def _deliver(self, payload: bytes) -> bytes:
        reply = self.home.run(SHIM, payload).stdout
        if b"not answering" in reply:
            raise RuntimeError("the daemon did not answer")
        return reply

    def _break_and_run_at_random(self, agent: _RecordingAgent, site: BreakSite, trial: Trial) -> None:
        agent.prompt("Change that function.")
        agent.read(site.file, count=_WHOLE_FILE)
        _expect_no_hold(agent.edit(site.file, site.before, site.broken_start))
        hint = _expect_no_hold(agent.run(self.project.command_for([trial.random_test]))).to_agent
        trial.is_caught = agent.has_failed
        trial.messages.append(hint)
        trial.after_random_test = _stop(agent, trial)
        trial.hinted_tests = [test for test in self.all_tests if test in re.split(r",? ", hint)]
        trial.do_hinted_tests_catch = bool(trial.hinted_tests) and self.project.fails(trial.hinted_tests)

    def _fail_and_mend(self, agent: _RecordingAgent, site: BreakSite, trial: Trial, command: str) -> None:
        agent.prompt("Go on.")
        _expect_no_hold(agent.run(command))
        if not agent.has_failed:
            raise RuntimeError(f"`{command}` catches the break at {site.name} only now and then")
        trial.after_failure = _stop(agent, trial)
        _expect_no_hold(agent.edit(site.file, site.broken_start, site.mended_start))
        _expect_no_hold(agent.run(command))
        if agent.has_failed:
            raise RuntimeError(f"`{command}` fails after the mend at {site.name}:\n{agent.output}")
        trial.after_mend = _stop(agent, trial)

    def _try_named_commands(self, agent: _RecordingAgent, site: BreakSite, trial: Trial) -> None:
        """Run each on a harmless change that nothing has checked yet, so that its pass alone must pay the debt."""
        start = site.mended_start
        for command in _NAMED_COMMAND.findall("\n".join(trial.messages)):
            if command in self.tried_commands:
                continue
            self.tried_commands.add(command)
            start = site._replace(before=start).mended_start  # One more harmless statement makes a new content.
            agent.prompt("Once more.")
            _expect_no_hold(agent.write(site.file, start + site.after))
            _expect_no_hold(agent.run(command))
            trial.named_commands[command] = not agent.has_failed and _stop(agent, trial) == "silent"


def _expect_no_hold(heard: Heard) -> Heard:
    if heard.refusal or heard.question:
        raise RuntimeError(f"a call was held: {heard}")
    return heard


def _stop(agent: Puppet, trial: Trial) -> StopOutcome:
    heard = agent.stop()
    trial.messages.append(heard.refusal or heard.to_user)
    if heard.refusal:
        return "refused"
    if heard.to_user:
        return "told the user"
    return "silent"
