"""One real session of each client, seen by the hooks in one home and imported from its history into another.

A client joins by its name in `HISTORIES`. What it does is taken from `WAYS`.
"""

import shutil

import pytest

from supervisor.clients import CLIENTS
from supervisor.events import CheckRan, FileEdited, FileRead, Prompted, Stopping
from tests.clients import real
from tests.clients.test_every_client import RULES_FILE, WAYS, shop  # noqa: F401
from tests.rig import RULES, TEST, Home

# Where each keeps its history, under the user's home.
HISTORIES = {
    "codex": ".codex/sessions",
    "copilot": ".copilot/session-state",
    "gemini": ".gemini/tmp",
    "opencode": ".local/share/opencode",
}
NAME_THEIR_INSTRUCTIONS = ("codex", "gemini")  # The other histories do not say that the client loaded that file.
pytestmark = pytest.mark.slow


def story_in(home, session):
    """What a session read, edited, checked and said, in order."""
    story = []
    for record in home.records(session):
        match record.event:
            case FileRead(path=path, ranges=ranges, lines=lines):
                is_whole = ranges in (None, ((1, lines),))
                story.append(("read", path, "whole" if is_whole else ranges))
            case FileEdited(path=path):
                story.append(("edit", path))
            case CheckRan() as run:
                story.append(("check", run.command, run.verdict, run.masked, run.passed, run.failed))
            case Prompted(text=text):
                story.append(("prompt", text))
            case Stopping(message=message):  # Gemini CLI gives its hook all the messages of a turn.
                story.append(("stop", message.rpartition("\n")[2]))
    return story


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("client", HISTORIES)
def test_an_import_tells_what_the_hooks_saw(home, shop, client):  # noqa: F811
    home.policy(RULES)
    if client in NAME_THEIR_INSTRUCTIONS:
        shop.commit({CLIENTS[client].instruction_file: "Keep the cart tidy.\n"})
    read, change, run = WAYS[client]
    failing = f"{TEST} -k none gone"
    turns = [[change], [read], [run(failing)], [run(f"{failing} 2>&1 | tail -3")], [change], "Reordered."]
    real.run(client, shop, {"Reorder the factors.": [*turns, [run(TEST)], "Checked."]})
    [session] = [each["id"] for each in home.json("sessions")["sessions"]]
    live = story_in(home, session)
    assert ("edit", str(shop.path / "cart.py")) in live
    assert str(shop.path / RULES_FILE) in [step[1] for step in live if step[0] == "read"]
    assert [step[2:4] for step in live if step[0] == "check"] == [("fail", False), ("fail", True), ("pass", False)]

    assert home.json("import", "--client", client)["sessions"] == 0
    assert story_in(home, session) == live

    shutil.rmtree(shop.path)  # Today's disk has nothing to tell.
    with Home() as other:
        history = shutil.copytree(home.path / HISTORIES[client], other.path / HISTORIES[client])
        before = contents_of(history)
        first = other.json("import")
        assert (first["sessions"], first["skipped_lines"], first["unread"]) == (1, 0, [])
        assert story_in(other, session) == live
        assert other.json("import", history)["events"] == 0
        assert other.json("report", expect=None)["clients"] == {client: 1}
        other.cli("replay", session, "--check")
        assert contents_of(history) == before
