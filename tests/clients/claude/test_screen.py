"""What a person reads in the real, interactive Claude Code."""

import shutil

import pytest

from tests.clients import real
from tests.clients.claude.terminal import Terminal
from tests.clients.claude.test_real_client import bash, edit
from tests.rig import TEST, Project, need

pytestmark = [pytest.mark.slow, pytest.mark.end_to_end]


@pytest.fixture
def shop(request, home):
    need(request, real.program("claude"), "Claude Code, which scripts/test gets with npm")
    need(request, shutil.which("tmux"), "tmux")
    home.cli("install", "--apply", "--no-service", "--status-line")
    home.cli("start")
    return Project(home)


def test_a_false_claim_is_sent_back_once_and_not_as_a_fault(home, shop):
    turns = [edit(shop, "*", "+"), bash(TEST), "All tests pass.", edit(shop, "+", "* 1 *"), bash(TEST), "Mended it."]
    with Terminal(shop, {"Rework the total.": turns}) as terminal:
        terminal.submit("Rework the total.")
        terminal.wait_for("Mended it.")
        screen = terminal.wait_for("supervisor: ok")

    assert "Stop hook says: Sent back on purpose by supervisor (verify-before-stop): `python -m unittest`" in screen
    for words in ("test_cart.Totals.test_three", "says that tests pass", "`supervisor why`"):
        assert screen.count(words) == 1, screen
    assert "problem" not in screen
    assert home.json("replay", "last", "--check")["differences"] == []


def test_a_refused_call_that_the_client_folds_away_is_still_named(shop):
    turns = [edit(shop, "*", "* 1 *"), bash("git commit -am Rework"), bash(TEST), "Checked it."]
    with Terminal(shop, {"Rework the total.": turns}) as terminal:
        terminal.submit("Rework the total.")
        screen = terminal.wait_for("Checked it.")
        assert "supervisor refused `git commit -am Rework` (verify-before-commit). See `supervisor why`" in screen

        terminal.press("C-o")  # The whole transcript.
        terminal.wait_for("hook error: Refused on purpose by supervisor (verify-before-commit): cart.py changed")
