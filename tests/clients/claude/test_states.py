"""Whose move it is, by what the real Claude Code reports."""

import shutil

import pytest

from tests.clients import real
from tests.clients.claude.terminal import Terminal
from tests.clients.claude.test_real_client import bash
from tests.rig import Project, eventually, need

pytestmark = [pytest.mark.slow, pytest.mark.end_to_end]

WAIT_FOR_A_FILE = "until test -e go; do sleep 0.1; done"


def test_a_queued_prompt_a_dialog_an_interrupt_and_a_name(request, home):
    need(request, real.program("claude"), "Claude Code, which scripts/test gets with npm")
    need(request, shutil.which("tmux"), "tmux")
    home.cli("install", "--apply", "--no-service")
    home.cli("start")
    shop = Project(home)
    write_notes = [["Write", {"file_path": str(shop.path / "notes.txt"), "content": "Cents.\n"}]]

    def live():
        [session] = home.json("status")["sessions"]
        return session

    with Terminal(shop, {"Rework the total.": [bash(WAIT_FOR_A_FILE), write_notes, "Left it."]}) as terminal:
        terminal.submit("Rework the total.")
        eventually(lambda: live()["doing"] == f"running `{WAIT_FOR_A_FILE}`")
        terminal.submit("And take notes.")
        eventually(lambda: "And take notes." in home.cli("replay", "last"))
        assert (live()["title"], live()["state"]) == ("Rework the total.", "working")
        shop.write({"go": ""})

        terminal.wait_for("Do you want to")
        eventually(lambda: live()["waits_for"] == "permission to edit notes.txt")
        terminal.press("Escape")
        terminal.wait_for("Rejected")
        terminal.submit("/rename Cents")
        terminal.wait_for("Session renamed")
        terminal.submit("Never mind.")
        eventually(lambda: live()["doing"] == "finished: Left it.")
        assert live()["title"] == "Cents"

    replay = home.cli("replay", "last")
    assert replay.count("interrupt") == 1
    assert replay.index("waiting") < replay.index("interrupt") < replay.index("Never mind.")
