"""The real Claude Code takes a feature through autodev, by the commands of the skill and the files of its example."""

import json
import re
import shutil

import pytest

from tests.rig import CHECKOUT, TEST, Project, need, write

pytestmark = pytest.mark.slow

SKILL = CHECKOUT / "facets/skills/autodev"
PLAN = "## Approach\nA branch in `total`.\n## Steps\n1. Change cart.py, and run the tests.\n## Risks\nRounding.\n"
NEW_TEST = "    def test_ten(self):\n        self.assertEqual(total(10, 10), 90)\n\n    def test_none"


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (SKILL / page).read_text(), re.DOTALL)


def bash(command):
    return [["Bash", {"command": command}]]


def ask(kind, prompt):
    return [["Agent", {"description": kind, "prompt": prompt, "subagent_type": kind, "run_in_background": False}]]


def read(path):
    return [["Read", {"file_path": str(path)}]]


def put(path, content):
    return [["Write", {"file_path": str(path), "content": content}]]


def edit(path, old, new):
    return [["Edit", {"file_path": str(path), "old_string": old, "new_string": new}]]


@pytest.mark.parametrize("is_sandboxed", [False, True], ids=["open", "sandboxed"])
def test_from_a_spec_to_a_merge_through_a_rejected_plan_and_a_failing_test(request, home, claude, is_sandboxed):
    if is_sandboxed:
        need(request, shutil.which("bwrap") and shutil.which("socat"), "bubblewrap and socat, for the sandbox")
        sandbox = {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False}
        write(home.claude, {"settings.json": json.dumps({"sandbox": sandbox})})
    home.cli("install", "--facets", "--apply", "--no-service")
    shop = Project(home)
    folder = shop.path / "artifacts/discount"
    tree = folder / ".worktree"
    commands = (block.strip().replace("RUN", "discount") for block in code_blocks("SKILL.md", "sh"))
    start, advance, add_worktree, merge = map(bash, commands)
    if is_sandboxed:  # The sandbox lets git add no worktree, so this is the skill's other way.
        tree = shop.path
        add_worktree = bash("git switch -c autodev/discount")
        merge = bash("git switch main && git merge --no-edit autodev/discount && git branch -d autodev/discount")
    spec, rejection, story = (block.replace("DIR", str(folder)) for block in code_blocks("example.md", "markdown"))
    approval = "VERDICT: PASS\nEach criterion is met.\n"
    unfinished = f"## Changed\ncart.py\n## Checked\n`{TEST}` fails.\n## Left\nUNVERIFIED: test_ten fails.\n"
    finished = f"## Changed\ncart.py\n## Checked\n`{TEST}` passes.\n## Left\nNothing.\n"
    run_tests = bash(f"cd {tree} && {TEST}")

    manager = [
        [["Skill", {"skill": "autodev"}]],
        start,
        put(folder / "spec.md", spec),
        advance,
        ask("architect", "Write the plan."),
        advance,
        ask("plan-reviewer", "Judge the plan."),
        put(folder / "review.md", rejection),
        advance,
        advance,  # Too early: the plan is unchanged.
        ask("architect", "Meet the findings."),
        advance,
        advance,  # Too early: the review is of the old plan.
        ask("plan-reviewer", "Judge the new plan."),
        put(folder / "review.md", approval),
        advance,
        add_worktree,
        put(folder / "story.md", story),
        advance,
        ask("developer", "Carry out the story."),
        put(folder / "done.md", unfinished),
        advance,
        ask("developer", "Finish the story."),
        put(folder / "done.md", finished),
        advance,
        ask("auditor", "Audit the worktree."),
        put(folder / "audit.md", approval),
        advance,
        merge,
        "The discount is merged.",
    ]
    workers = {
        "Write the plan.": [read(folder / "spec.md"), put(folder / "plan.md", PLAN), "Written."],
        "Judge the plan.": [read(folder / "plan.md"), rejection],
        "Meet the findings.": [
            read(folder / "plan.md"),
            edit(folder / "plan.md", "## Risks", "2. Test a count of 10.\n## Risks"),
            "Changed.",
        ],
        "Judge the new plan.": [read(folder / "plan.md"), approval],
        "Carry out the story.": [
            read(tree / "test_cart.py"),
            read(tree / "cart.py"),
            edit(tree / "test_cart.py", "    def test_none", NEW_TEST),
            edit(tree / "cart.py", "price * count", "price * count * (0.9 if count > 10 else 1)"),
            run_tests,
            bash(f"cd {tree} && git commit -qam 'wip: add the discount'"),
            unfinished,
        ],
        "Finish the story.": [
            read(tree / "cart.py"),
            edit(tree / "cart.py", "> 10", ">= 10"),
            run_tests,
            bash(f"cd {tree} && git commit -qam 'Give the discount from ten on'"),
            finished,
        ],
        "Audit the worktree.": [bash(f"git -C {tree} diff main"), run_tests, approval],
    }
    run = claude(shop, {"Build the discount.": manager, **workers})

    told = run.told("Build the discount.")
    after_advance = [text for turn, text in zip(manager, told, strict=False) if turn == advance]
    expected = [
        "Now `plan`",
        "Now `review`",
        "review failed: the verdict of plan-reviewer is FAIL",
        "plan.md is as it was when it was rejected",
        "Now `review`",
        "review.md is older than spec.md and plan.md",
        "plan-reviewer said PASS",
        "Now `implementation`",
        "cart.py and test_cart.py are failing",
        "is verified",
        "The run is complete",
    ]
    for phrase, text in zip(expected, after_advance, strict=True):
        assert phrase in text
    assert ">= 10" in (shop.path / "cart.py").read_text()
    shop.shell('test -z "$(git status --porcelain)" && test -z "$(git branch --list "autodev/*")"')
    state = home.json("pipeline", "status", cwd=shop.path)
    assert set(state["phase_states"].values()) == {"completed"}
    assert state["failures"] == {"review": 1, "implementation": 1}
    replay = home.json("replay", run.session, "--check")
    assert (replay["decisions"], replay["differences"]) == ([], [])
