"""`supervisor check` in Codex's own sandbox, which keeps the git folder read-only."""

import pytest

from tests.clients import real
from tests.clients.test_every_client import WAYS, shop  # noqa: F401  A fixture.

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("client", ["codex"])
def test_the_result_waits_outside_the_git_folder_and_settles_the_debt(home, shop, client):  # noqa: F811
    _, change, run = WAYS[client]
    line = "supervisor check >check.log 2>&1; test -w .git || echo read-only >>check.log"

    def sandboxed(command):
        return [word.replace("danger-full-access", "workspace-write") for word in command]

    requests = real.run(client, shop, {"Reorder the factors.": [[change], [run(line)], "The tests pass."]}, sandboxed)
    printed = (shop.path / "check.log").read_text()
    assert "read-only" in printed
    assert [check["verdict"] for check in home.json("replay", "last", "--check")["checks"]] == ["pass"], printed
    assert len(requests) == 3
