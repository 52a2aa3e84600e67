"""Which of a hook manager's commands count for a commit, and which for a push."""

import pytest

from supervisor.clients.claude.puppet import shell_result
from supervisor.observe.hook_managers import managed_commands

PRE_COMMIT = """\
default_stages: [commit]
repos:
  - repo: local
    hooks:
      - {id: ruff}
      - id: tests
        entry: python -m unittest
        stages: [pre-push]
"""
LEFTHOOK = """\
colors: false
pre-commit:
  commands:
    lint: {run: ruff check}
pre-push:
  jobs:
    - group:
        jobs:
          - run: python -m unittest
"""


@pytest.mark.parametrize(
    ("manager", "file", "text"),
    [("pre_commit", ".pre-commit-config.yaml", PRE_COMMIT), ("lefthook", "lefthook.yml", LEFTHOOK)],
)
def test_a_command_counts_only_for_the_hook_that_it_is_given_to(tmp_path, manager, file, text):
    (tmp_path / file).write_text("\ufeff" + text.replace("\n", "\r\n"))
    assert managed_commands(str(tmp_path), "pre-commit", manager) == ["ruff check"]
    at_a_push = managed_commands(str(tmp_path), "pre-push", manager)
    assert "python -m unittest" in at_a_push
    assert "ruff check" not in at_a_push

    for broken in ("a: [", "- 1", "repos: 1\npre-push: 1", "# Nothing yet."):
        (tmp_path / file).write_text(broken)
        assert managed_commands(str(tmp_path), "pre-push", manager) == []


def test_a_commit_is_not_tested_by_what_runs_only_at_a_push(agent, project):
    project.commit({".pre-commit-config.yaml": PRE_COMMIT})
    project.write({".git/hooks/pre-commit": "#!/bin/sh\nexec python -m pre_commit hook-impl\n"})
    agent.change()
    assert agent.propose("git commit -am Swap").refusal

    def commit():
        project.shell("git commit --no-verify -qam wip")
        return shell_result(0, "")

    agent.call("Bash", {"command": "git commit -am wip >/dev/null 2>&1"}, commit)
    assert not agent.outcome.is_verified
