"""A session's whole state, and the fold that feeds each event to its parts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from supervisor import events
from supervisor.events import ContextSeen, Event, FileSeen, FoundCheck, Origin, PolicyInForce, Record, TreeSeen
from supervisor.evidence.doubt import casts_doubt
from supervisor.policy.models import Policy, has_word, policy_from_json
from supervisor.shell.git import git_of
from supervisor.state.calls import Calls, Moment, keep
from supervisor.state.checks import Checks
from supervisor.state.edits import WAIVED, Edits
from supervisor.state.loops import COMMIT, Loops
from supervisor.state.reads import Reads
from supervisor.state.work import Work
from supervisor.text.file_kinds import kind_of
from supervisor.text.paths import relative, upwards

NO_CONTEXT = ContextSeen(client="")
NO_POLICY = PolicyInForce(policy="{}")


@dataclass(slots=True)
class Session:
    position: int = 0
    time: float = 0
    last_origin: Origin = "live"
    context: ContextSeen = NO_CONTEXT
    in_force: PolicyInForce = NO_POLICY
    policy: Policy = field(default_factory=Policy)
    calls: Calls = field(default_factory=Calls)
    reads: Reads = field(default_factory=Reads)
    edits: Edits = field(default_factory=Edits)
    checks: Checks = field(default_factory=Checks)
    loops: Loops = field(default_factory=Loops)
    work: Work = field(default_factory=Work)
    files: dict[str, FileSeen] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    trees: dict[str, TreeSeen] = field(default_factory=dict)  # Good for one decision.
    found: dict[str, dict[FoundCheck, None]] = field(default_factory=dict)  # By tree.
    words: dict[str, set[str]] = field(default_factory=dict)  # Trigger words, by agent.
    briefs: dict[str, events.CallStarted] = field(default_factory=dict)  # Of subagents yet to start.
    working: set[str] = field(default_factory=set)  # Subagents that have not finished.
    turn: int = 0  # The position of the user's last prompt.
    length: int = 0  # The main agent's calls.
    compactions: int = 0
    asked: bool = False  # The agent has used the tool for questions in this turn.
    ignored: set[str] = field(default_factory=set)  # Paths that git ignores, of those that it was asked about.
    committed_at: int = 0  # The position of the last commit.
    blind_at: int = 0  # The position of the last gap.
    unscanned_at: Moment = (0, 0)  # The last command that may have changed files with no scan to follow.
    news: list[events.News] = field(default_factory=list)  # Not yet passed on.

    def short(self, path: str) -> str:
        near = relative(path, self.context.project)
        home = relative(path, self.context.home)
        return near if near != path else f"~/{home}" if home != path else path


def fold(state: Session, record: Record) -> Session:
    # An import may add mere counts to a live session. They have no handler, and leave it as it is.
    if handler := HANDLERS.get(type(record.event)):
        if state.last_origin == "import" and record.origin != "import":
            _lose_sight(state, record)  # A transcript tells too little to block on.
        handler(state, record.event, record)
        state.time, state.last_origin = record.time, record.origin
    state.position = record.position
    return state


def _lose_sight(state: Session, record: Record) -> None:
    state.blind_at = record.position
    state.reads.partial = True


HANDLERS: dict[type[Event], Callable[[Session, Any, Record], None]] = {}


def on(handler: Callable[[Session, Any, Record], None]) -> None:
    HANDLERS[handler.__annotations__["event"]] = handler


@on
def _context(state: Session, event: ContextSeen, record: Record) -> None:
    state.context = event


@on
def _policy(state: Session, event: PolicyInForce, record: Record) -> None:
    state.in_force, state.policy = event, policy_from_json(event.policy)


@on
def _started(state: Session, event: events.SessionStarted, record: Record) -> None:
    state.working.clear()
    if event.source == "clear":
        state.reads.forget("")
        state.words.clear()
        state.length = state.compactions = 0
    elif event.source == "resume" and not state.turn:
        state.reads.partial = True


@on
def _ended(state: Session, event: events.SessionEnded, record: Record) -> None:
    state.working.clear()
    state.calls.open.clear()


@on
def _compacted(state: Session, event: events.Compacted, record: Record) -> None:
    state.compactions += not event.agent
    state.reads.forget(event.agent)
    state.loops.forget(event.agent)


@on
def _prompted(state: Session, event: events.Prompted, record: Record) -> None:
    state.turn, state.asked = record.position, False
    state.loops.new_turn()
    # The text is searched again for the sake of backtests, whose policy has other words.
    listed = (word for read in state.policy.reads for word in read.words)
    state.words.setdefault(event.agent, set()).update(event.words, (w for w in listed if has_word(event.text, w)))
    if event.skip:
        for change in state.edits.changes.values():
            change.vouch(change.written, [WAIVED])
        for run in state.checks.red:
            run.waived = True


@on
def _call_started(state: Session, event: events.CallStarted, record: Record) -> None:
    state.calls.start(event, record.position, record.time)
    state.length += not event.agent
    state.asked |= event.action == "ask"
    if event.action == "delegate":
        keep(state.briefs, event.call, event)


@on
def _call_ended(state: Session, event: events.CallEnded, record: Record) -> None:
    call = state.calls.open.get(event.call)
    if call and event.outcome == "ok" and any(git and git.verb == "commit" for git in map(git_of, call.event.steps)):
        state.committed_at = record.position
        state.loops.progressed(event.agent, COMMIT)
    if call and call.event.steps and event.status == 0:
        state.edits.script_succeeded(call.event.steps[-1], call.position)
    if call and record.origin != "live" and any(step.effect in ("unknown", "writes") for step in call.event.steps):
        state.unscanned_at = (call.position, 0)
    state.calls.end(event, record.time)
    state.trees.clear()


@on
def _task_ended(state: Session, event: events.TaskEnded, record: Record) -> None:
    state.calls.tasks.pop(event.task, None)
    state.working.discard(event.task)


@on
def _agent_started(state: Session, event: events.AgentStarted, record: Record) -> None:
    state.working.add(event.agent)
    state.work.names[event.agent] = event.name
    brief = next((brief for brief in state.briefs.values() if brief.subject in (event.name, "")), None)
    if brief:
        state.words[event.agent] = set(state.briefs.pop(brief.call).words)


@on
def _stopping(state: Session, event: events.Stopping, record: Record) -> None:
    state.working.discard(event.agent)
    state.calls.abandon(event.agent)
    if not event.agent:
        state.briefs.clear()


@on
def _file_seen(state: Session, event: FileSeen, record: Record) -> None:
    state.files[event.path] = event
    state.aliases.pop(event.path, None)
    if event.named:
        state.aliases[event.named] = event.path
    if (change := state.edits.changes.get(event.path)) and event.digest:
        change.on_disk = event.digest


@on
def _file_read(state: Session, event: events.FileRead, record: Record) -> None:
    if state.reads.read(event):
        state.loops.progressed(event.agent, event.path)


@on
def _file_edited(state: Session, event: events.FileEdited, record: Record) -> None:
    moment = state.calls.moment(event.call, event.step, record.position)
    state.reads.wrote(event)
    if event.agent:
        state.work.written.setdefault(event.agent, {})[event.path] = None
    state.files[event.path] = FileSeen(path=event.path, digest=event.after)
    change = state.edits.edited(event, moment, record.position, state.checks.passes.values())
    if change and kind_of(event.path) != "prose":
        for run in state.checks.red:  # A scan's findings arrive after the checks of the same call.
            if run.moment > moment and run.check.tree == event.tree and not run.event.stashed:
                run.baseline = False


@on
def _check_ran(state: Session, event: events.CheckRan, record: Record) -> None:
    moment = state.calls.moment(event.call, event.step, record.position)
    run = state.checks.ran(event, moment, baseline=not state.edits.code_changed(event.check.tree, moment))
    if run and event.verdict == "pass":
        state.edits.passed(run)
    for failed in state.checks.red if run and not (event.stashed or event.running) else ():
        changed = any(failed.moment < at < moment for at in (state.edits.last, state.unscanned_at))
        failed.outdated |= bool(run and changed and casts_doubt(run, failed, state.turn))


@on
def _project_seen(state: Session, event: events.ProjectSeen, record: Record) -> None:
    if event.gone:
        state.edits.changes = {path: c for path, c in state.edits.changes.items() if c.tree != event.tree}
        state.checks.red = [run for run in state.checks.red if run.check.tree != event.tree]
        return
    looked_at = {folder for path in event.paths for folder in upwards(path)}
    kept = [check for check in state.found.get(event.tree, ()) if check.root not in looked_at]
    state.found[event.tree] = dict.fromkeys([*event.checks, *kept])
    state.ignored.difference_update(event.paths)
    state.ignored.update(event.ignored)
    for path in event.paths:
        if change := state.edits.changes.get(path):
            change.ignored = path in state.ignored


@on
def _tree_scanned(state: Session, event: events.TreeScanned, record: Record) -> None:
    state.calls.unscanned.pop(event.call, None)


@on
def _tree_seen(state: Session, event: TreeSeen, record: Record) -> None:
    state.trees[event.tree] = event


@on
def _room_seen(state: Session, event: events.RoomSeen, record: Record) -> None:
    state.work.see(event)


@on
def _room_checked(state: Session, event: events.RoomChecked, record: Record) -> None:
    state.work.passed_on[event.path] = event.passed_on


@on
def _run_seen(state: Session, event: events.RunSeen, record: Record) -> None:
    state.work.see(event)


@on
def _phase_changed(state: Session, event: events.PhaseChanged, record: Record) -> None:
    state.work.phases.setdefault(event.run, {})[event.phase] = event.state


@on
def _contract_seen(state: Session, event: events.ContractSeen, record: Record) -> None:
    state.work.contracts[event.agent] = event


@on
def _news(state: Session, event: events.News, record: Record) -> None:
    if event.again:
        state.loops.told.discard(event.text)
    if event.text not in state.loops.told:
        state.news.append(event)


@on
def _gap(state: Session, event: events.Gap, record: Record) -> None:
    _lose_sight(state, record)


@on
def _decided(state: Session, event: events.Decided, record: Record) -> None:
    state.loops.decided(event)
    said = {notice.cause for notice in event.verdict.notices}
    state.news = [news for news in state.news if news.agent != event.agent or news.text not in said]
    state.trees.clear()
    contract = state.work.contracts.get(event.agent)
    if contract and any((each.gate, each.how) == ("output-contract", "bound") for each in event.verdict.overrides):
        outcome = ", so its verdict counts as FAIL" * contract.has_verdict
        text = f"The subagent {state.work.names[event.agent]} ({event.agent[:6]}) never met its contract{outcome}."
        state.news += [events.News(text=f"{text} Do not build on its answer.", to="agent"), events.News(text=text)]
    if event.verdict.mode == "deny":
        state.calls.open.pop(event.call, None)
        state.briefs.pop(event.call, None)
        if event.agent and not event.call:
            state.working.add(event.agent)
