"""A policy's regular expressions keep their meaning, and one that runs too long has no result."""

import re
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supervisor.harness import fact_probes
from supervisor.observe.searches import search
from supervisor.pipeline import hook_observers
from supervisor.pipeline.searching import answer_pending
from supervisor.policy.models import Fact

ENDLESS = "(a|aa)+$"
BAIT = "a" * 90 + "b"
BRIEF = 0.02  # Seconds.
PIECES = [".*", ".*?", ".*+", "a", "b+", "|", "^", "$", r"\n", r"\.", "(a|B)", r"(.)\1", "(?<!a)", "{e}", "[*+]"]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(hook_observers, "answer_pending", partial(answer_pending, cpu_seconds=BRIEF))


@given(st.sampled_from(["", "(?i)", "(?s)"]), st.lists(st.sampled_from(PIECES), max_size=4), st.text("abA.*\n\ud800"))
def test_a_search_finds_what_python_finds(flags, pieces, text):
    pattern = flags + "".join(pieces)
    assert search(pattern, text) == (re.search(pattern, text, re.MULTILINE) is not None)


def test_a_guard_that_ran_out_of_time_asks_and_the_others_still_decide(project, policy, impatient):
    policy(f"[[guards]]\ncontent = '{ENDLESS}'\n[[guards]]\ncontent = 'debug+er'\nmessage = 'No debugger.'\n")
    agent = project.agent()
    assert "could not be checked" in agent.write("notes.txt", BAIT).question
    assert "No debugger." in agent.write("notes.txt", f"{BAIT} debugger").refusal
    assert not agent.write("notes.txt", "b")


def test_a_guard_searches_all_of_one_long_line(project, policy):
    policy("[[guards]]\ncontent = '.*console\\.log'\n")
    agent = project.agent()
    line = '{"a":12345},' * 100_000
    assert agent.write("data.txt", f"{line}console.log").refusal
    assert not agent.write("data.txt", line)


def test_a_check_whose_pattern_ran_out_of_time_has_no_verdict(project, policy, impatient):
    policy(f"[[checks]]\ncommand = './smoke'\nexpect = {{ regex = '{ENDLESS}' }}\n")
    agent = project.agent()
    for output in (BAIT, "aa", "b"):
        agent.report("./smoke", output)
    assert agent.verdicts == ["unknown", "pass", "fail"]


def test_a_fact_whose_pattern_ran_out_of_time_is_told_and_not_healed(tmp_path, monkeypatch):
    monkeypatch.setattr(fact_probes, "search", partial(search, cpu_seconds=BRIEF))
    fact = Fact(name="n", command=f"echo {BAIT}", expect={"regex": ENDLESS}, heal="touch healed")
    drift = fact_probes.probe_fact(fact, str(tmp_path), heals_so_far=0, may_heal=True)
    assert "could not be checked" in drift.message
    assert not (tmp_path / "healed").exists()
