"""A run of autodev for tests to drive. Its commands run in this process, against the log of a home's real daemon."""

import json

from typer.testing import CliRunner

from supervisor.cli.commands.pipeline import app
from tests.rig import TEST, write

SPEC = "## Problem\nSlow.\n## Criteria\n1. Quick.\n## Out of scope\nTax.\n"
PLAN = "## Approach\nSwap.\n## Steps\n1. Swap the factors.\n## Risks\nNone.\n"
STORY = "## Goal\nSwap.\n## Context\ncart.py\n## Procedure\nSwap them.\n## Acceptance\nThe tests pass.\n"
DONE = "## Changed\ncart.py\n## Checked\nThe tests.\n## Left\nNothing.\n"
PASS = "VERDICT: PASS\nIt holds.\n"
FAIL = "VERDICT: FAIL\nIt breaks.\n"


class Run:
    """With a `manager`, that agent writes the run's files. Without one, a person does."""

    def __init__(self, project, manager=None, name="r"):
        self.project = project
        self.manager = manager
        self.name = name
        self.folder = project.path / "artifacts" / name
        self.worktree = self.folder / ".worktree"
        self.said = ""

    def command(self, *args):
        result = CliRunner().invoke(app, args, catch_exceptions=False)
        self.said = result.output
        return result

    def state(self, verb="status"):
        return json.loads(self.command(verb, self.name, "--json").stdout)

    def save(self, name, text):
        if self.manager:
            self.project.home.let_time_pass()
            assert not self.manager.write(self.folder / name, text).refusal
        else:
            write(self.folder, {name: text})

    def advance(self, **pages):
        """Save these Markdown files and advance. Return the phase that is then in progress, or None."""
        for stem, text in pages.items():
            self.save(f"{stem}.md", text)
        self.command("advance", self.name)
        return next((line.split()[1].rstrip(":") for line in self.said.split("\n") if line.startswith("in_pro")), None)

    def to_review(self):
        self.command("start", "autodev", "--run", self.name)
        self.advance(spec=SPEC)
        assert self.advance(plan=PLAN) == "review"
        return self

    def to_implementation(self, story=STORY):
        self.to_review()
        self.rule("plan-reviewer", PASS)
        self.advance(review=PASS)
        assert self.advance(story=story) == "implementation"
        return self

    def to_audit(self):
        self.to_implementation().add_worktree()
        self.develop("price * count", "count * price")
        assert self.advance(done=DONE) == "audit"
        return self

    def rule(self, kind, answer):
        assert not self.manager.subagent(kind).stop(answer).refusal

    def add_worktree(self):
        self.project.shell(f"git worktree add -b work {self.worktree}")

    def develop(self, old, new, check=TEST):
        """Have a developer edit the cart and check it. The user commits, so that no gate has a say."""
        developer = self.manager.subagent("developer")
        developer.edit(self.worktree / "cart.py", old, new)
        developer.run(f"cd {self.worktree} && {check}")
        developer.stop(DONE)
        self.project.shell(f"git -C {self.worktree} commit -qam work")
