"""Turning what a client says into events, with what a quick look at the world adds.

Live hooks, the spool and imported transcripts all come through here. They differ only in their `World`.
"""

from supervisor.events import FacetUsed, FileRead
from supervisor.events.activity import (
    Activity,
    Happening,
    InstructionsLoaded,
    Prompt,
    Stop,
    TaskResult,
    ToolResult,
    ToolUse,
)
from supervisor.observe.call_ends import observe_call_end, observe_task_end
from supervisor.observe.call_starts import observe_call_start
from supervisor.observe.observation import Observation
from supervisor.observe.turns import observe_prompt, observe_stop
from supervisor.observe.vantage import Vantage
from supervisor.observe.world import World
from supervisor.state.session import Session


def observe(activity: Activity, state: Session, world: World, now: float) -> Observation | None:
    """Make events of one hook, or of one record of a transcript. None if it reports nothing to log."""
    cwd = state.context.project
    if activity.cwd:
        cwd = world.canonical(activity.cwd)
    vantage = Vantage(world=world, state=state, agent=activity.agent, cwd=cwd, now=now)

    observation = None
    for happening in activity.happenings:
        latest = _observe_happening(happening, vantage)
        observation = observation.followed_by(latest) if observation else latest
    return observation


def _observe_happening(happening: Happening, vantage: Vantage) -> Observation:
    match happening:
        case ToolUse():
            return observe_call_start(happening, vantage)
        case ToolResult():
            return observe_call_end(happening, vantage)
        case TaskResult():
            return observe_task_end(happening, vantage)
        case Prompt():
            return observe_prompt(happening, vantage)
        case Stop():
            return observe_stop(happening, vantage)
        case InstructionsLoaded():
            return _observe_instructions(happening, vantage)
        case _:
            return Observation(happening)


def _observe_instructions(loaded: InstructionsLoaded, vantage: Vantage) -> Observation:
    """A rule that the client loads is a use of that facet, and a read of its file."""
    path = vantage.resolve(loaded.path)
    use = FacetUsed(agent=vantage.agent, facet="rule", name=path)
    read = FileRead(
        agent=vantage.agent,
        path=path,
        digest=vantage.world.file(path).digest,
        via="startup" if loaded.lasting else "client",
    )
    return Observation(read, evidence=[use])
