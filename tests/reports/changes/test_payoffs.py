"""What a later report says that the user's changes have saved."""

import json
import shutil
import time

import pytest

from supervisor.reports.changes.hooks import speed_ups
from supervisor.store.queries import Count
from tests.past import Past, aged, facet
from tests.rig import Project, write


def settings(**hook):
    return {"settings.json": json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", **hook}]}]}})}


def work_on(home, folder, sessions):
    """Have some sessions begin now."""
    time.sleep(0.05)
    for _ in range(sessions):
        Past(home, folder, days_ago=0).stop().save()
    home.cli("import")


def saved(home, *options):
    return {each["deed"]: each for each in home.json("report", *options, expect=None)["saved"]}


@pytest.mark.slow
def test_what_was_pruned_counts_for_the_sessions_since_and_not_once_it_is_restored(home):
    shop = Project(home).path
    aged(home.claude, {"rules/long.md": "Twelve bytes" * 100})
    Past(home, shop).stop().save()
    home.cli("import")
    home.cli("prune", "long", "--apply")
    assert "300 tokens in each request to come" in home.cli("report")
    work_on(home, shop, sessions=2)
    pruned = saved(home)["pruned"]
    assert (pruned["names"], pruned["sessions"], pruned["saved"]["fresh_tokens"]) == (["rule long"], 2, 600)
    home.cli("prune", "--restore")
    assert saved(home) == {}


@pytest.mark.slow
def test_changes_by_hand_count_too(home):
    shop = Project(home).path
    files = {
        "CLAUDE.md": "Twelve bytes" * 100,
        "rules/swift.md": "Use guard.  " * 50,
        "skills/poems/SKILL.md": facet("poems"),
        "skills/torn/SKILL.md": "---\nname: torn\n",
    }
    aged(home.claude, files | settings(command="sleep 9"))
    Past(home, shop).stop().attach("hook_success", command="sleep 9", durationMs=9000).save()
    home.cli("import")
    home.cli("report", expect=1)
    shutil.rmtree(home.claude / "skills/poems")
    edits = {
        "CLAUDE.md": "Twelve bytes" * 10,
        "rules/swift.md": "---\npaths: ['*.swift']\n---\n" + files["rules/swift.md"],
        "skills/torn/SKILL.md": facet("torn"),
    }
    write(home.claude, edits | settings(command="sleep 9", **{"async": True}))
    work_on(home, shop, sessions=3)
    assert home.json("report")["actions"] == []
    payoffs = saved(home)
    assert payoffs.keys() == {"shortened", "demoted", "removed", "mended", "made async"}
    assert payoffs["shortened"]["saved"]["fresh_tokens"] == 3 * 270
    assert payoffs["demoted"]["saved"]["tokens"] == 150
    assert payoffs["removed"]["names"] == ["skill poems"]
    assert payoffs["mended"]["saved"]["faults"] == 1
    assert payoffs["made async"]["saved"]["seconds"] == 3 * 9


@pytest.mark.slow
def test_what_was_renamed_broken_or_is_out_of_sight_saved_nothing(home):
    old_project = Project(home).path
    aged(old_project, {"CLAUDE.md": "Count twice.\n" * 50})
    aged(home.claude, {"rules/a.md": "Use guard.\n", "agents/big.md": facet("big", description="Much. " * 99)})
    aged(home.path, {".claude.json": json.dumps({"mcpServers": {"db": {}}})})
    Past(home, old_project, days_ago=30).stop().save()
    home.cli("import")
    home.cli("report", expect=None)
    (home.claude / "rules/a.md").rename(home.claude / "rules/b.md")
    write(home.claude, {"agents/big.md": "---\nname: big\n---\nMuch.\n"})
    assert saved(home, "--since", "7d") == {}
    assert saved(home, "--client", "codex") == {}


def runs(*seconds_by_day):
    return [
        Count("hook", "lint", "ok", f"session {day}", f"2026-03-{day:02}", times=2, amount=2 * seconds)
        for day, seconds in enumerate(seconds_by_day, 1)
    ]


def test_a_hook_that_has_become_quick():
    [speed_up] = speed_ups(runs(9, 11, 10, 0.1, 0.1, 0.1), slow_seconds=0.5)
    assert (speed_up.day, speed_up.before.mean_seconds, len(speed_up.after)) == ("2026-03-04", 10, 3)


@pytest.mark.parametrize(
    "seconds",
    [(9, 9, 9, 0.1), (9, 9, 9, 0.1, 0.1, 0.1, 9), (9, 0.1, 0.1, 9, 0.1, 0.1, 0.1), (0.5, 0.5, 0.5, 0.4, 0.4, 0.4)],
    ids=["too early", "slow again", "slow only at times", "hardly quicker"],
)
def test_a_hook_that_has_not(seconds):
    assert list(speed_ups(runs(*seconds), slow_seconds=0.5)) == []
