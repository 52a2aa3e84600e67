"""Sessions that are interleaved and whose daemon is killed, against the same sessions each run alone."""

from collections import defaultdict
from typing import NamedTuple

from hypothesis import given
from hypothesis import strategies as st

from supervisor.clients.claude.puppet import shell_result
from tests.properties import examples
from tests.rig import RULES, TEST, Home, Project

SESSIONS = 6
STEPS = 30  # Of each session, at full size.
MAX_KILLS = 4
MAX_BLOCKS = 2  # How often in a row a stop may be refused.
PASSED = "Ran 2 tests in 0.001s\n\nOK"
FAILED = "Ran 2 tests in 0.001s\n\nFAILED (failures=1)"


def pretend_to_run(agent, command, output):
    return agent.call("Bash", {"command": command}, lambda: shell_result(0, output))


def stop_stubbornly(agent, step):
    refusals = [agent.stop().refusal for _ in range(MAX_BLOCKS + 1)]
    assert not all(refusals)
    return agent.prompt("Go on.")


MOVES = {
    "prompt": lambda agent, step: agent.prompt("Go on."),
    "read the rules": lambda agent, step: agent.read("docs/rules.md"),
    "read some rules": lambda agent, step: agent.read("docs/rules.md", 1, 10),
    "write": lambda agent, step: agent.write(f"part{step}.py", f"N = {step}\n"),
    "append in the shell": lambda agent, step: agent.run(f"echo 'M = {step}' >> cart.py"),
    "have a subagent write": lambda agent, step: agent.subagent().write(f"sub{step}.py", f"N = {step}\n"),
    "pass the tests": lambda agent, step: pretend_to_run(agent, TEST, PASSED),
    "mask a failure": lambda agent, step: pretend_to_run(agent, f"{TEST} 2>&1 | tail -3", FAILED),
    "commit": lambda agent, step: agent.propose("git commit -am more"),
    "compact": lambda agent, step: agent.compact(),
    "claim a pass": lambda agent, step: agent.stop("All tests pass."),
    "stop stubbornly": stop_stubbornly,
}


class Turn(NamedTuple):
    session: int
    move: str


class Schedule(NamedTuple):
    turns: list[Turn]
    kills: set[int]  # The daemon is killed before the turns with these indexes.


@st.composite
def schedules(draw):
    sessions = draw(st.integers(1, SESSIONS))
    length = draw(st.integers(1, sessions * STEPS))
    turn = st.builds(Turn, session=st.integers(0, sessions - 1), move=st.sampled_from(list(MOVES)))
    return Schedule(
        turns=draw(st.lists(turn, min_size=length, max_size=length)),
        kills=draw(st.sets(st.integers(0, length - 1), max_size=MAX_KILLS)),
    )


def full_schedule():
    """All sessions take turns. Each goes through every move, from a start and in strides of its own."""
    moves = list(MOVES)
    strides = (1, 5, 7, 11, 1, 5)  # None shares a factor with the number of moves.
    turns = []
    for step in range(STEPS):
        for session, stride in enumerate(strides):
            turns.append(Turn(session, moves[(session + step * stride) % len(moves)]))
    return Schedule(turns, kills={23, 64, 111, 158})


def play(home, schedule):
    """Return, for each session, the refusal that each of its moves met, or an empty string."""
    projects = {session: Project(home) for session in sorted({turn.session for turn in schedule.turns})}
    agents = {session: project.agent() for session, project in projects.items()}
    refusals = defaultdict(list)
    for index, (session, move) in enumerate(schedule.turns):
        if index in schedule.kills:
            home.kill()
            home.cli("start")
        heard = MOVES[move](agents[session], step=len(refusals[session]))
        refusals[session].append(heard.refusal.replace(str(projects[session].path), ""))
    for project in projects.values():
        project.assert_replays_exactly()
    return dict(refusals)


def one_after_another(schedule):
    return Schedule(sorted(schedule.turns, key=lambda turn: turn.session), kills=set())


def test_six_long_sessions_hear_the_same_interleaved_and_with_kills(home):
    home.policy(RULES)
    alone = play(home, one_after_another(full_schedule()))
    assert sum(len(refusals) - refusals.count("") for refusals in alone.values()) > SESSIONS
    assert play(home, full_schedule()) == alone


@examples(3)
@given(schedules())
def test_neither_other_sessions_nor_kills_change_what_a_session_hears(schedule):
    with Home() as home:
        home.policy(RULES)
        assert play(home, schedule) == play(home, one_after_another(schedule))
