"""The daemon's side of `run_checks`: which commands a stop is to wait for, and logging what came of them.

A run that gave no pass or failure is left out of the log, so that the ordinary refusal stands. The user is told why.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from supervisor.checking.at_stop.orders import Hindrance, Order, OrderedCommand, OrderResult
from supervisor.checking.plan import PlannedCommand, owed_commands
from supervisor.events import Event, FileSeen, News, Stopping
from supervisor.events.activity import ToolUse
from supervisor.evidence.debt import Debt, owed
from supervisor.evidence.sight import run_sees
from supervisor.evidence.standing import matters
from supervisor.gates import own_guards
from supervisor.gates.decide import decide, is_acting
from supervisor.gates.verify_before_stop import GATE, demand_to_run
from supervisor.observe.call_starts import describe_call
from supervisor.observe.observation import Observation
from supervisor.observe.searches import DeferredSearches
from supervisor.observe.vantage import Vantage
from supervisor.observe.world import Disk
from supervisor.pipeline.engine import Engine
from supervisor.policy.models import policy_from_json
from supervisor.state.calls import put_bounded
from supervisor.state.session import Session
from supervisor.text.redact import MASK
from supervisor.text.wording import one_line

MAX_COMMANDS = 20  # Of one stop.
# Seconds of the client's timeout. They are for ending a check, which may take 2, and for the shim's second request.
_KEPT_FOR_ENDING = 4.5

_OLD_SHIM = "`run_checks` needs a newer hook program. Run `supervisor install --apply`."
_EXECUTOR_FAILED = "`run_checks` did not finish at this stop. `supervisor check` shows how the checks do."
_HINDRANCE_WORDING: dict[Hindrance, str] = {
    "busy": "another run of checks kept the work tree busy",
    "no time": "no time was left for it. {detail}",
    "timed out": "it was ended when its time was up. {detail}",
    "void": "{detail} changed while it ran",
    "missing": "it is not found in the environment that the client was started in",
    "no setup": "it asks for a variable or a server that it does not have",
    "unknown": "it gave no verdict that we could read",
    "fault": "{detail}",
}


class Shim(NamedTuple):
    """What the shim of a stop says of itself."""

    answer_by: float | None  # When its client stops waiting. None for one that cannot run checks.
    has_run: bool | None  # Whether its executor finished. None if it has had no order.


class _TimeAllowed(NamedTuple):
    """How long the checks of a stop may take."""

    seconds: float
    limit: str  # Says what sets that.


class StopChecks:
    """Gives orders for the stops that would be refused for want of a check, and logs their results."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # For each command that ran out of time, its session's last edit. Until the next, it would only do so again.
        self._timed_out: dict[str, int] = {}

    async def order_for(self, session: str, observation: Observation, shim: Shim) -> Order | None:
        """Return what to run before a stop is judged. With None, the observation has what to tell the user, if any."""
        sessions = self._engine.sessions
        state = await sessions.state(session)
        stop = observation.subject
        assert isinstance(stop, Stopping)
        if stop.agent or not state.policy.run_checks or not is_acting(GATE, state):
            return None
        if shim.has_run is not None:
            if not shim.has_run:
                observation.evidence.append(News(text=_EXECUTOR_FAILED))
            return None

        # What is owed depends on what the files hold now.
        seen = [event for event in observation.evidence if isinstance(event, FileSeen)]
        observation.evidence = [event for event in observation.evidence if not isinstance(event, FileSeen)]
        sessions.append(session, seen, self._engine.clock())

        max_seconds = state.policy.gates.stop.max_check_seconds or state.policy.max_check_seconds
        time = _time_for_checks(max_seconds, shim, now=self._engine.clock())
        planned = await sessions.consult(session, partial(_commands_for, stop, time.seconds))
        if not planned:
            return None
        if shim.answer_by is None:
            observation.evidence.append(News(text=_OLD_SHIM))
            return None

        state = await sessions.state(session)
        commands, news = self._sort_out(session, state, planned[:MAX_COMMANDS], time)
        sessions.append(session, news, self._engine.clock())
        if not commands:
            return None
        return Order(
            session=session,
            last_edit=state.edits.last.position,
            commands=tuple(sorted(commands, key=lambda ordered: ordered.tree)),
            home=self._engine.home,
            policy=state.in_force,
            max_seconds=max_seconds,
            deadline=shim.answer_by - _KEPT_FOR_ENDING,
            limit=time.limit,
        )

    async def log(self, result: OrderResult) -> None:
        """Log a command's runs into its session, or else why there are none."""
        sessions = self._engine.sessions
        await sessions.consult(result.session, owed)
        state = await sessions.state(result.session)
        if result.runs and self._has_moved_on(state, result):
            result = result.model_copy(update={"runs": (), "hindrance": "void", "detail": "the session's work"})
        if result.hindrance == "timed out":
            put_bounded(self._timed_out, _key_of(result.session, result.ordered), result.last_edit)

        events: list[Event] = list(result.runs)
        if result.hindrance:
            events.append(_tell_user(state, result.ordered, _describe_hindrance(result, result.hindrance)))
        sessions.append(result.session, events, self._engine.clock())
        if result.failures and not result.hindrance:
            debt = await sessions.consult(result.session, owed)
            sessions.append(result.session, [_tell_agent(state, result, debt)], self._engine.clock())

    def _sort_out(
        self, session: str, state: Session, planned: Sequence[PlannedCommand], time: _TimeAllowed
    ) -> tuple[list[OrderedCommand], list[News]]:
        """Return the commands that may be run, and why the others may not."""
        disk = Disk(self._engine.home, state.context.project)
        disk.sources = self._engine.global_state.sources
        disk.searches = DeferredSearches()  # No guard's pattern may hold the loop.
        commands = []
        news = []
        for each in planned:
            ordered = OrderedCommand(command=each.command, folder=each.folder, tree=disk.tree_of(each.folder))
            if self._timed_out.get(_key_of(session, ordered)) == state.edits.last.position:
                continue
            obstacle = self._obstacle_in_tree(ordered.tree, state) or _obstacle_to(each, state, disk, time)
            if obstacle:
                news.append(_tell_user(state, ordered, obstacle))
            else:
                commands.append(ordered)
        return commands, news

    def _obstacle_in_tree(self, tree: str, state: Session) -> str:
        """A session may have changed files in any tree. Each has its own trust, and its own policy."""
        policies = self._engine.policies
        if not tree or not policies.is_trusted(tree):
            place = "this project" if tree == state.context.project else state.short(tree) or "its folder"
            return f"{place} is not trusted. `supervisor trust` there allows it."
        if not policy_from_json(policies.in_force(tree, self._engine.clock()).policy).run_checks:
            return f"it is off in {state.short(tree)}."
        return ""

    def _has_moved_on(self, state: Session, result: OrderResult) -> bool:
        """Whether the log would take the run for one on other content. The executor compares only what git sees."""
        if state.edits.last.position != result.last_edit:
            return True
        project = state.context.project
        vantage = Vantage(Disk(self._engine.home, project), state, agent="", cwd=project, now=self._engine.clock())
        differing = vantage.look_at_untested_changes(also=owed(state).standings)
        changes = (state.edits.changes.get(seen.path) for seen in differing)
        return any(change and matters(state, change) for change in changes)


def _time_for_checks(max_seconds: float, shim: Shim, *, now: float) -> _TimeAllowed:
    if shim.answer_by is not None:
        left = max(shim.answer_by - _KEPT_FOR_ENDING - now, 0)
        if left < max_seconds:
            mend = "If an earlier version wired it, `supervisor install --apply` gives more."
            return _TimeAllowed(left, limit=f"The client's timeout leaves {left:.0f} s for checks. {mend}")
    return _TimeAllowed(max_seconds, limit=f"`max_check_seconds` is {max_seconds:g}.")


def _commands_for(stop: Stopping, seconds: float, state: Session) -> list[PlannedCommand]:
    """What a refusal would name: the checks that failed before the last edit, and those that other changes owe."""
    demand = demand_to_run(state.policy, state, stop)
    if demand is None:
        return []
    failed = [failure.run for failure in demand.failures if failure.run.check.invocation]
    failed_tests = [run for run in failed if run.check.kind == "test"]
    others = [change for change in demand.unchecked if not any(run_sees(run, change) for run in failed_tests)]
    planned = [PlannedCommand(run.check.invocation, run.check.root, seconds=run.event.seconds) for run in failed]
    planned += owed_commands(state, others, max_seconds=seconds)
    return list({each.key: each for each in planned}.values())


def _obstacle_to(planned: PlannedCommand, state: Session, disk: Disk, time: _TimeAllowed) -> str:
    if planned.seconds is not None and planned.seconds > time.seconds:
        return f"it takes {planned.seconds:.0f} s. {time.limit}"
    if MASK in planned.command:
        return "it has a secret, which the log does not keep."
    use = ToolUse(call="", tool="shell", action="shell", command=planned.command)
    call = describe_call(use, Vantage(disk, state, agent="", cwd=planned.folder, now=state.time))
    if decide(state.policy, state, call, gates=[own_guards.GATE]).mode in ("ask", "deny"):
        return "the policy has a guard on it."
    return ""


def _describe_hindrance(result: OrderResult, hindrance: Hindrance) -> str:
    text = _HINDRANCE_WORDING[hindrance].format(detail=result.detail).removesuffix(".") + "."
    if result.output_file and hindrance in ("timed out", "no setup", "unknown"):
        text += f" Its output is in {result.output_file}."
    return text


def _tell_agent(state: Session, result: OrderResult, debt: Debt) -> News:
    """Give a failure's messages. Where the refusal is about this run alone, what it names is not said again."""
    output = f"All of its output is in {result.output_file}."
    refused = [failure.run.event for failure in debt.failures]
    if not result.is_alone or [run.call for run in refused] != [run.call for run in result.runs[-1:]]:
        text = f"{_name(state, result.ordered)} was run for you, and failed. {output}\n{result.failures}"
        return News(text=text, to="agent")
    messages = result.failures
    if len(refused[0].failing) == 1:
        messages = messages.removeprefix(f"{refused[0].failing[0]}\n")
    return News(text=f"That check was just run for you. {output}\n{messages}", to="agent")


def _tell_user(state: Session, ordered: OrderedCommand, why: str) -> News:
    return News(text=f"`run_checks` leaves {_name(state, ordered)} to the agent: {why}")


def _name(state: Session, ordered: OrderedCommand) -> str:
    if ordered.folder == state.context.project:
        return f"`{one_line(ordered.command)}`"
    return f"`{one_line(ordered.command)}` in {state.short(ordered.folder)}"


def _key_of(session: str, ordered: OrderedCommand) -> str:
    return "\0".join((session, ordered.folder, ordered.command))
