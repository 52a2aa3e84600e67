"""The session's own shell and temporary folder."""

import pytest

from tests.rig import TEST

MASKED = "pytest | head -1; exit ${PIPESTATUS[0]}"


@pytest.mark.parametrize(
    ("variables", "verdict"),
    [
        ({"SHELL": "/bin/bash"}, "pass"),
        ({"SHELL": "/bin/bash", "CLAUDE_CODE_SHELL": "/bin/zsh"}, "unknown"),
        ({"SHELL": "/bin/sh"}, "unknown"),  # Claude Code then looks for zsh first.
        ({}, "unknown"),
    ],
)
def test_a_status_counts_only_in_the_shell_that_keeps_it(project, variables, verdict):
    agent = project.agent(**variables)
    agent.report(MASKED)
    assert agent.verdicts == [verdict]


def test_a_hint_names_only_a_file_of_output_that_is_there(project):
    folder = project.path.parent / "T"
    folder.mkdir()
    project.environment["TMPDIR"] = f"{folder}/"
    command = f'{TEST} > "$TMPDIR/shop-output.log" 2>&1; echo done'

    agent = project.agent(TMPDIR=f"{folder}/")
    agent.change()
    assert f"Read {folder}/shop-output.log" in agent.run(command).to_agent

    sandboxed = project.agent(TMPDIR=str(project.path.parent))
    sandboxed.edit("cart.py", "count * price", "price * count")
    hint = sandboxed.run(command).to_agent
    assert hint
    assert "Read " not in hint
