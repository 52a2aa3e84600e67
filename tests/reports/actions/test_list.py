"""The list of actions, from a harness and its transcripts to the commands that carry it out."""

import json
import random
import subprocess

import pytest

from tests.past import Past, aged, facet
from tests.rig import Project

pytestmark = pytest.mark.slow

BRIEF_EXPOSURE = "[report]\nmin_sessions = 3\nmin_days = 0\n"


def skills(count):
    return {f"skills/job {number}/SKILL.md": facet(f"job-{number}") for number in range(count)}


def hook(command):
    return {"settings.json": json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}})}


def paste(home, command):
    """Run a command as its reader would, in a folder that has nothing to do with it."""
    done = subprocess.run(["sh", "-c", command], cwd="/", env=home.environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_slow_hook_leads_and_a_hundred_unused_skills_are_one_command(home):
    shop = Project(home).path
    home.policy(BRIEF_EXPOSURE)
    aged(shop / ".claude", skills(108) | hook("sleep 9"), days=300)
    for day in (200, 201, 202):
        Past(home, shop, day).stop().attach("hook_success", command="sleep 9", durationMs=18 * 60_000).save()
    home.cli("import")
    report = home.json("report", "--since", "400d", expect=1)
    slow_hook, pruning = report["actions"]
    assert report["headline"].startswith("2 things to do: 1 slow hook (54 minutes) and 108 unused facets")
    assert slow_hook["saves"]["seconds"] == 54 * 60
    assert slow_hook["snippets"][0]["path"] == str(shop / ".claude/settings.json")
    assert len(pruning["command"]) < 80
    shown = home.cli("report", "--since", "400d", expect=1)
    assert len(shown.splitlines()) < 35
    assert shown.count("Unused in 3 sessions") == 1

    paste(home, pruning["command"])
    assert list((shop / ".claude/skills").iterdir()) == []
    assert [each["kind"] for each in home.json("report", "--since", "400d", expect=1)["actions"]] == ["slow-hook"]


def test_a_slow_hook_that_can_refuse_is_not_sent_to_the_background(home):
    aged(home.claude, hook("sh ~/.claude/gate.sh") | {"gate.sh": "npm test || exit 2\n"})
    past = Past(home, Project(home).path, 1).stop()
    past.attach("hook_success", command="sh ~/.claude/gate.sh", durationMs=45_000).save()
    home.cli("import")
    [action] = home.json("report", expect=1)["actions"]
    assert (action["kind"], action["snippets"]) == ("slow-hook", [])
    assert action["command"].endswith(" ~/.claude/gate.sh")


def test_skills_that_were_put_aside_are_not_to_be_brought_back(home):
    places = ("archive/a", "archive/b", "team/c")
    aged(home.claude, {f"skills/{place}/SKILL.md": facet(place[-1]) for place in places})
    [action] = home.json("report", expect=1)["actions"]
    assert [subject["name"] for subject in action["subjects"]] == ["skill c"]
    assert "put aside on purpose or part of a plugin: a and b." in home.cli("report", expect=1)


def test_pasting_each_action_ends_it(home):
    shop = Project(home).path
    home.policy(BRIEF_EXPOSURE)
    aged(home.claude, {"skills/it's odd/SKILL.md": facet("odd"), "rules/terraform.md": "Keep modules small.\n" * 40})
    for day in range(1, 8):
        past = Past(home, shop, day, prompt="Don't push to main." if day > 5 else "Go on.")
        past.run("git push origin main" if day < 3 else "ls").stop("Shall I go on?" if day < 4 else "Done.").save()
    home.cli("import")
    actions = home.json("report", expect=1)["actions"]
    assert {each["kind"] for each in actions} == {"prune", "demote", "guard", "gate"}
    for action in actions:
        for snippet in action["snippets"]:
            with open(snippet["path"], "a") as file:
                file.write(f"\n{snippet['text']}\n")
        if action["command"]:
            paste(home, action["command"])
    assert home.json("report")["actions"] == []


@pytest.mark.parametrize("seed", range(4))
def test_the_headline_never_says_less_than_the_page(home, seed):
    troubles = {
        "unused facet": skills(2),
        "fault": {"CLAUDE.md": "See [the rules](docs/gone.md), and @notes/gone.md.\n"},
        "slow hook": hook("sleep 9"),
        "gate": {},
        "rule": {},
    }
    present = random.Random(seed).sample(sorted(troubles), k=seed + 1)
    shop = Project(home).path
    home.policy(BRIEF_EXPOSURE)
    for trouble in present:
        aged(home.claude, troubles[trouble])
    for day in range(1, 8):
        past = Past(home, shop, day, prompt="Don't use npm, use pnpm." if "rule" in present and day < 3 else "Go on.")
        past.stop("Shall I go on?" if "gate" in present and day < 4 else "Done.")
        past.attach("hook_success", command="sleep 9", durationMs=9000 if "slow hook" in present else 9).save()
    home.cli("import")
    report = home.json("report", expect=1)
    assert [trouble for trouble in sorted(troubles) if trouble in report["headline"]] == sorted(present)
    assert all(action["command"] or action["snippets"] for action in report["actions"])
    assert home.cli("report", expect=1).splitlines()[1] == report["headline"]


def test_an_unused_plugin_goes_as_a_whole_and_turning_it_off_is_a_saving(home):
    shop = Project(home).path
    home.policy(BRIEF_EXPOSURE)
    installed = {"plugins": {"tools@m": [{"installPath": str(home.claude / "plugins/cache/tools")}]}}
    files = {f"plugins/cache/tools/{path}": text for path, text in skills(3).items()}
    files["plugins/installed_plugins.json"] = json.dumps(installed)
    aged(home.claude, files | {"settings.json": json.dumps({"enabledPlugins": {"tools@m": True}})})
    for day in (1, 2, 3):
        Past(home, shop, day).stop().save()
    home.cli("import")
    [action] = home.json("report", expect=1)["actions"]
    assert (action["kind"], action["command"]) == ("plugin", "claude plugin disable tools@m --scope user")

    (home.claude / "settings.json").write_text(json.dumps({"enabledPlugins": {"tools@m": False}}))
    [payoff] = home.json("report")["saved"]
    assert (payoff["deed"], payoff["names"]) == ("turned off", ["plugin tools@m"])
    assert payoff["saved"]["tokens"] == action["saves"]["tokens"] > 0
