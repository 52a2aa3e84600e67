"""Judging a command line outside the daemon."""

import subprocess

from supervisor.clients import default_client
from supervisor.files.places import Places
from supervisor.pipeline import deadline
from supervisor.pipeline.explain import explain_command


def test_a_worker_that_is_slow_to_start_does_not_change_the_answer(tmp_path, monkeypatch):
    shop = tmp_path / "shop"
    subprocess.run(["git", "init", "-q", shop], check=True)
    (shop / "notes.txt").write_text("The only copy.\n")
    monkeypatch.setattr(deadline, "MOST_FOR_LOOKS", 0.001)
    monkeypatch.setattr(deadline, "LEAST_FOR_A_LOOK", 0.001)

    explanation = explain_command(
        "git clean -fd",
        folder=shop,
        places=Places.under(tmp_path / "supervisor"),
        global_records=[],
        past=[],
        client_named=lambda name: default_client(),
    )

    [objection] = explanation.decision.objections
    assert "notes.txt" in objection.reason
