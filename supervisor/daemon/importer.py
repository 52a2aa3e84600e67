"""Past sessions, through the same observers, folds and gates as live ones.

It runs in the command's process and hands the daemon finished rows, a few at a time. No gate acted then, so each
only watches.
"""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from pydantic_core import to_json

from supervisor import __version__, events
from supervisor.clients.base import Client
from supervisor.daemon.control import Post
from supervisor.daemon.sessions import decided
from supervisor.events import SILENCE, ContextSeen, Event, FoundCheck, PolicyInForce, Record
from supervisor.events.activity import Activity, Passage, ToolResult, ToolUse
from supervisor.gates import DEFAULT_MODES
from supervisor.gates.decide import decide
from supervisor.observe.observer import Witness
from supervisor.observe.world import Past
from supervisor.policy.layers import layered
from supervisor.policy.models import Policy
from supervisor.runners.hints import SHELL_CHECKERS
from supervisor.runners.recognition import spelling_of
from supervisor.state.session import Session, fold
from supervisor.store.log import LogReader
from supervisor.store.queries import calls_among, tombstone_of
from supervisor.store.rows import Row, encode
from supervisor.text.paths import inside

LOOKAHEAD = 400  # Passages held in memory.
ROWS_AT_A_TIME = 40  # A decision may have to wait for one append.
CLOCK_SLACK = 30.0  # Seconds between a hook and its record in the transcript.
HOME = re.compile(r"/(?:Users|home)/[^/]+|/root(?=/|$)")
UNSEEN_BY_HOOKS = (events.FacetsOffered, events.HookRan)
past_of = lru_cache(maxsize=4)(Past)


@dataclass
class Target:
    """A session that passages go to."""

    id: str
    state: Session = field(default_factory=Session)
    watched: tuple[float, float] | None = None  # The time in which hooks reported it.
    left_out: bool = False


class Importer:
    def __init__(self, log: LogReader, post: Post, policy: Policy, home: str) -> None:
        self.log, self.post, self.home, self.settings = log, post, home, policy.log
        modes = layered(DEFAULT_MODES, policy).gates
        watching = {gate: {"mode": "watch"} for gate in DEFAULT_MODES if modes.mode(gate) != "off"}
        merged = layered(DEFAULT_MODES, policy, Policy.model_validate({"gates": watching}))
        self.in_force = PolicyInForce(policy=merged.to_json())
        self.checks: dict[str, dict[str, FoundCheck]] = {}  # Seen to run, by tree and runner.
        self.target = Target("")
        self.opens_with_a_copy = ""  # The session of the last passage that was known already.
        self.rows: list[Row] = []
        self.under_way: Callable[[], bytes] | None = None  # We work on while the daemon writes.
        self.new_sessions = self.new_events = self.sent = 0

    def take(self, client: Client, passages: Iterator[Passage]) -> None:
        while batch := list(itertools.islice(passages, LOOKAHEAD)):
            logged = self.log.logged_among([passage.id for passage in batch])
            hooked = calls_among(self.log, list(filter(None, map(call_of, batch))))
            last_known = max((at for at, passage in enumerate(batch) if call_of(passage) in hooked), default=-1)
            for at, passage in enumerate(batch):
                is_known = passage.id in logged or call_of(passage) in hooked
                logged.add(passage.id)
                session = passage.activity.session
                # In a fork of a watched session, all that stands before a known call is a copy too.
                if is_known or (not self.aim_at(session).state.position and at < last_known):
                    self.opens_with_a_copy = session
                else:
                    self.target.left_out |= self.settings.excludes(passage.activity.cwd, self.home)
                    if not self.target.left_out:
                        self.add(client, passage)
            self.flush()

    def aim_at(self, session: str) -> Target:
        if session != self.target.id:
            self.flush()
            self.target = Target(session, left_out=tombstone_of(self.log, session) is not None)
            state = self.target.state
            while records := self.log.records(session, after=state.position, most=1000):
                for record in records:
                    fold(state, record)
                    if record.origin != "import":
                        self.target.watched = ((self.target.watched or [record.time])[0], record.time)
        return self.target

    def add(self, client: Client, passage: Passage) -> None:
        target, activity = self.target, passage.activity
        state = target.state
        if target.watched and passage.time < target.watched[1] + CLOCK_SLACK:
            # Position is the only order, so what came before the hooks can only add to the counts.
            earlier = passage.time < target.watched[0] - CLOCK_SLACK
            wanted = (*UNSEEN_BY_HOOKS, events.FacetUsed) if earlier else UNSEEN_BY_HOOKS
            candidates = (each.facet if isinstance(each, ToolResult) else each for each in activity.happenings)
            self.append([each for each in candidates if isinstance(each, wanted)], passage, passage.id)
            return
        self.new_sessions += not state.position
        self.append(list(self.news(client, activity)), passage)
        found = Witness(past_of(state.context.home, state.context.project), state, activity, passage.time).observe()
        self.append(self.settings.kept(found), passage, passage.id)
        if found and (verdict := decide(state.policy, state, found[-1])) is not SILENCE:
            self.append([decided(found[-1], state.position, verdict)], passage)
        self.append(list(self.checks_known(found)), passage)
        if len(self.rows) >= ROWS_AT_A_TIME:
            self.send()

    def news(self, client: Client, activity: Activity) -> Iterator[Event]:
        state, cwd = self.target.state, activity.cwd
        known = state.context
        has_moved = bool(cwd) and not activity.agent and not inside(cwd, known.project)
        if has_moved or not known.client or known.own_state:
            project = cwd if has_moved else known.project or cwd
            elsewhere = None if inside(project, self.home) else HOME.match(project)
            yield ContextSeen(
                client=client.name,
                by=__version__,
                project=project,
                home=elsewhere[0] if elsewhere else self.home,
                unattended=activity.unattended,
                can_ask=client.can_ask,
                question_tool=client.question_tool,
            )
        if state.in_force is not self.in_force and state.in_force != self.in_force:
            yield self.in_force
        if not known.client:
            yield events.SessionStarted(source="resume" if self.opens_with_a_copy == self.target.id else "new")

    def checks_known(self, found: Iterable[Event]) -> Iterator[Event]:
        """No disk is asked, so a project's checks are those that were seen to run in it before."""
        for event in found:
            if type(event) is events.CheckRan and event.verdict and (check := event.check).tree:
                is_whole = check.invocation and not check.filters and check.targets == (check.root,)
                runners = self.checks.setdefault(check.tree, {})
                if is_whole or (check.runner not in ("script", *SHELL_CHECKERS) and check.runner not in runners):
                    command = check.invocation if is_whole else spelling_of(check)
                    runners[check.runner] = FoundCheck(command=command, kind=check.kind, root=check.tree)
            if type(event) is events.FileEdited or type(event) is events.CheckRan:
                tree = event.tree if isinstance(event, events.FileEdited) else event.check.tree
                known = self.target.state.found.get(tree, {})
                if unknown := tuple(check for check in self.checks.get(tree, {}).values() if check not in known):
                    yield events.ProjectSeen(tree=tree, checks=unknown)

    def append(self, found: Sequence[Event], passage: Passage, id: str | None = None) -> None:
        state = self.target.state
        for event in found:
            record = Record(state.position + 1, passage.time, "import", event)
            fold(state, record)
            self.rows.append(encode(self.target.id, record, id if event is found[-1] else None))

    def send(self) -> None:
        if self.under_way:
            self.under_way()
            self.new_events += self.sent
        body = to_json([row[1:] for row in self.rows])
        self.under_way = self.post("append", body) if self.rows else None
        self.sent, self.rows = len(self.rows), []

    def flush(self) -> None:
        while self.rows or self.under_way:
            self.send()


def call_of(passage: Passage) -> str:
    first = passage.activity.happenings[0]
    return first.call if isinstance(first, ToolUse) else first.use.call if isinstance(first, ToolResult) else ""
