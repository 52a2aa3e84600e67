"""Seeded sessions, interleaved and with restarts, against the same sessions each run alone."""

import random

import pytest

from supervisor.clients.claude.puppet import shell_result
from tests.rig import RULES, TEST, Project

SESSIONS, STEPS, MOST_BLOCKS = 6, 30, 2
PASSED, FAILED = "Ran 2 tests in 0.001s\n\nOK", "Ran 2 tests in 0.001s\n\nFAILED (failures=1)"


def answered(agent, command, status, output):
    return agent.call("Bash", {"command": command}, lambda: shell_result(status, output))


def stubborn_stops(agent, _):
    refusals = [bool(agent.stop().refusal) for _ in range(MOST_BLOCKS + 1)]
    assert not all(refusals)
    return agent.prompt("Go on.")


MOVES = [
    lambda agent, n: agent.prompt("Go on."),
    lambda agent, n: agent.read("docs/rules.md"),
    lambda agent, n: agent.read("docs/rules.md", 1, 10),
    lambda agent, n: agent.write(f"part{n}.py", f"N = {n}\n"),
    lambda agent, n: agent.run(f"echo 'M = {n}' >> cart.py"),
    lambda agent, n: agent.subagent().write(f"sub{n}.py", f"N = {n}\n"),
    lambda agent, n: answered(agent, TEST, 0, PASSED),
    lambda agent, n: answered(agent, f"{TEST} 2>&1 | tail -3", 0, FAILED),
    lambda agent, n: agent.propose("git commit -am more"),
    lambda agent, n: agent.compact(),
    lambda agent, n: agent.stop("All tests pass."),
    stubborn_stops,
]


def play(home, scripts, order, restarts=()):
    projects = [Project(home) for _ in scripts]
    agents, heard = [project.agent() for project in projects], [[] for _ in scripts]
    for turn, who in enumerate(order):
        if turn in restarts:
            home.kill()
            home.cli("start")
        step = len(heard[who])
        refusal = scripts[who][step](agents[who], step).refusal
        heard[who].append(refusal.replace(str(projects[who].path), ""))
    for project in projects:
        project.assert_replays_exactly()
    return heard


@pytest.mark.parametrize("seed", [1, 2])
def test_neither_other_sessions_nor_restarts_change_what_a_session_hears(home, seed):
    home.policy(RULES)
    chance = random.Random(seed)
    scripts = [chance.choices(MOVES, k=STEPS) for _ in range(SESSIONS)]
    in_turn = [who for who in range(SESSIONS) for _ in range(STEPS)]
    alone = play(home, scripts, in_turn)
    assert sum(bool(refusal) for session in alone for refusal in session) > SESSIONS
    assert play(home, scripts, chance.sample(in_turn, len(in_turn)), chance.sample(range(len(in_turn)), 4)) == alone
