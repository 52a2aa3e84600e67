"""What a harness costs, from transcripts that are imported into a real log."""

import datetime
import json
from types import SimpleNamespace

import pytest

from supervisor.reports.absent_facets import absent_facets
from supervisor.reports.audit import Audit
from supervisor.reports.costs import Costs
from supervisor.reports.overhead import hook_times
from supervisor.reports.period import Period
from supervisor.reports.survey import take_survey
from supervisor.reports.switches import switches
from supervisor.reports.traffic import Sent
from supervisor.store.log import LogReader
from tests.billed import Billed
from tests.past import aged, facet
from tests.rig import Home, Project

pytestmark = pytest.mark.xdist_group("costs")

SESSIONS = 21
PLUGINS = {
    "idle": {"skills/nap/SKILL.md": facet("nap"), "agents/doze.md": facet("doze")},
    "busy": {"skills/saw/SKILL.md": facet("saw"), "skills/file/SKILL.md": facet("file")},
    "watchful": {
        "skills/peek/SKILL.md": facet("peek"),
        "hooks/hooks.json": json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "peek"}]}]}}),
    },
}
# Each skill's line in the listing takes so many tokens.
LISTED = {"ship": 50, "till": 10, "idle:nap": 20, "busy:saw": 10, "busy:file": 10, "watchful:peek": 10, "cloud": 70}


def offer(past, tokens_by_name):
    listing = "".join(f"- {name}: ".ljust(tokens * 4 - 1, "x") + "\n" for name, tokens in tokens_by_name.items())
    return past.attach("skill_listing", content=listing, names=list(tokens_by_name))


def furnish(home):
    installed = {f"{name}@m": [{"installPath": str(home.claude / "plugins" / name)}] for name in PLUGINS}
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": command} for command in ("lint", "scan", "mute")]}]}
    files = {
        "settings.json": json.dumps({"hooks": hooks, "enabledPlugins": dict.fromkeys(installed, True)}),
        "plugins/installed_plugins.json": json.dumps({"plugins": installed}),
        "skills/ship/SKILL.md": facet("ship"),
        "skills/unlisted/SKILL.md": facet("unlisted"),
    }
    aged(home.claude, files)
    for name, plugin in PLUGINS.items():
        aged(home.claude / "plugins" / name, plugin)
    aged(home.path, {".claude.json": json.dumps({"mcpServers": {"db": {}, "mail": {}}})})


@pytest.fixture(scope="module")
def world(request):
    """A shop with many sessions that each sent 100,000 tokens, a blog with one, and a wiki whose one is unmeasured."""
    with Home(installed=request.config.getoption("--all")) as home:
        furnish(home)
        shop, blog, wiki = (Project(home).path for _ in range(3))
        aged(shop, {"CLAUDE.md": "x" * 4000, ".claude/skills/till/SKILL.md": facet("till")})
        aged(blog, {"CLAUDE.md": "y" * 8000, ".claude/settings.json": json.dumps({"enabledPlugins": {"idle@m": True}})})
        for day in range(1, SESSIONS + 1):
            folder = shop / ".claude/worktrees/gone" if day == 2 else shop
            past = offer(Billed(home, folder, day), LISTED | {"simplify": 30} | ({"old": 5} if day > 9 else {}))
            past.attach(
                "deferred_tools_delta", addedNames=["mcp__db__getter", "mcp__far__asker", "mcp__ide__look"]
            ).skill("busy:saw").skill("lost")
            past.request(fresh=20_000).request(cached=20_000, fresh=5_000, blocks=2).delegate("Explore", fresh=10_000)
            past.request(cached=25_000, fresh=20_000, ends=True).stop_hooks(lint=3, scan=0.125)
            past.start_hook("tick").prompt("<command-name>/model</command-name>").save()
        fork = Billed(home, shop, 0.5).request(fresh=100_000, ends=True)
        fork.records[:0] = [record | {"sessionId": fork.session} for record in past.records]
        fork.save()
        Billed(home, blog).skill("ship").request(fresh=40_000, ends=True).save()
        Billed(home, wiki).stop().save()
        home.cli("import")
        home.cli("sessions")
        yield SimpleNamespace(home=home, shop=str(shop), blog=str(blog), wiki=str(wiki))


@pytest.fixture
def seen(world, monkeypatch):
    monkeypatch.setenv("HOME", str(world.home.path))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    monkeypatch.chdir(world.shop)
    with LogReader.open(world.home.places.database) as log:
        survey = take_survey(log, world.home.places, Period.chosen(None, None, datetime.date.today()))
        costs = Costs(survey.facets, survey.usage)
        by_name = {facet.name: facet for facet in survey.facets} | {facet.path: facet for facet in survey.facets}
        yield SimpleNamespace(**survey._asdict(), costs=costs, facet=by_name)


def test_projects_are_not_added_together_and_a_fork_adds_only_its_own(world, seen):
    assert [(project.path, project.sent) for project in seen.costs.projects] == [
        (world.shop, Sent(sessions=22, requests=21 * 4 + 1, cached=21 * 45_000, fresh=21 * 55_000 + 100_000)),
        (world.blog, Sent(sessions=1, requests=1, cached=0, fresh=40_000)),
        (world.wiki, None),
    ]
    shop, _blog, _wiki = seen.costs.projects
    assert shop.standing_tokens([seen.facet[f"{world.blog}/CLAUDE.md"]]) == 0
    assert seen.costs.unmeasured_sessions == 1


def test_instructions_go_with_each_request_but_an_explorers(world, seen):
    share = seen.costs.project_for(seen.facet[f"{world.shop}/CLAUDE.md"]).traffic.share({"instructions": 1000})
    assert share.own == Sent(sessions=22, requests=21 * 3 + 1, cached=21 * 2000, fresh=22 * 1000)
    assert share.of_sent == 64_000 / 2_200_000
    assert share.of_fresh == 22_000 / 1_255_000


def test_a_skill_of_all_projects_is_weighed_in_the_busiest_at_its_listed_size(world, seen):
    share = seen.costs.share_of(seen.facet["ship"])
    assert (share.project, share.tokens, share.own.total) == (world.shop, 50, 50 * 85)


def test_a_skill_that_no_listing_had_cost_nothing(seen):
    assert seen.costs.tokens_of(seen.facet["unlisted"]) == 0 < seen.facet["unlisted"].standing_tokens


def test_a_server_has_a_size_only_where_a_transcript_shows_it(seen):
    assert seen.costs.tokens_of(seen.facet["db"]) == 4
    assert seen.costs.tokens_of(seen.facet["mail"]) is None
    assert seen.costs.share_of(seen.facet["mail"]) is None


def test_every_hook_has_its_total_and_what_it_alone_took(seen):
    hooks = hook_times(seen.usage, seen.facets)
    assert [(hook.command, hook.runs, hook.seconds, hook.seconds_alone) for hook in hooks] == [
        ("lint", 21, 63, 63 - 21 * 0.125),
        ("scan", 21, 21 * 0.125, 0),
        ("tick", 21, None, None),
        ("mute", 0, None, None),
        ("peek", 0, None, None),
    ]


def test_what_is_not_on_disk_is_listed_but_for_the_clients_own(seen):
    absent = absent_facets(seen.usage, seen.costs)
    assert [(each.name, each.uses, each.offered_sessions, each.tokens, each.is_current) for each in absent] == [
        ("cloud", 0, 21, 70, True),
        ("far", 0, 21, 4, True),
        ("old", 0, 12, 5, False),
        ("lost", 21, 0, None, False),
    ]


def test_the_harness_of_a_project_includes_what_is_still_listed_but_not_on_disk(seen):
    shop = seen.costs.projects[0]
    assert shop.absent_tokens == 70 + 4
    assert shop.harness_share.tokens == shop.standing_tokens(shop.facets) + 74


def test_an_unused_server_from_elsewhere_is_an_action(world):
    actions = world.home.json("report", expect=1)["actions"]
    [action] = [action for action in actions if "from elsewhere" in action["title"]]
    assert [subject["name"] for subject in action["subjects"]] == ["far"]
    assert action["saves"]["fresh_tokens"] + action["saves"]["cached_tokens"] == 4 * 4 * SESSIONS


def test_a_plugin_from_elsewhere_is_one_action_if_none_of_it_is_used(home):
    shop = Project(home).path
    for day in range(1, SESSIONS + 1):
        past = offer(Billed(home, shop, day), {"idle:nap": 20, "idle:doze": 30, "busy:saw": 10, "busy:file": 10})
        past.attach("deferred_tools_delta", addedNames=["mcp__plugin_idle_bed__lie"]).skill("busy:saw")
        past.request(fresh=20_000, ends=True).save()
    home.cli("import")
    [action] = home.json("report", expect=1)["actions"]
    assert (action["kind"], [subject["name"] for subject in action["subjects"]]) == ("plugin", ["idle"])
    assert action["saves"]["tokens"] > 20 + 30
    assert "with their tokens a request: busy 10." in home.cli("report", expect=1)


@pytest.mark.parametrize(("days_ago", "kinds"), [(1, ["failing-hook"]), (12, [])])
def test_a_hook_that_failed_once_long_ago_calls_for_nothing(home, days_ago, kinds):
    shop = Project(home).path
    for day in range(1, 13):
        past = Billed(home, shop, day)
        if day == days_ago:
            past.attach("hook_non_blocking_error", command="greet", hookEvent="UserPromptSubmit", durationMs=2)
        past.request(fresh=1_000, ends=True).save()
    home.cli("import")
    assert [action["kind"] for action in home.json("report", expect=len(kinds))["actions"]] == kinds


def test_a_plugin_is_unused_only_as_a_whole_and_without_hooks(world, seen):
    found = switches(Audit(seen.facets, seen.usage, seen.policy.report).entries, seen.costs)
    by_name = {switch.name: switch for switch in found}
    assert (by_name["idle@m"].is_unused, by_name["db"].is_unused) == (True, True)
    assert (by_name["busy@m"].is_unused, by_name["watchful@m"].is_unused) == (False, False)
    assert by_name["idle@m"].command.splitlines() == [
        "claude plugin disable idle@m --scope user",
        f"(cd {world.blog} && claude plugin disable idle@m --scope local)",
    ]
    assert by_name["idle@m"].tokens == 20 + seen.facet["idle:doze"].standing_tokens
    assert "/mcp disable db" in by_name["db"].evidence


def test_one_project_has_its_own_sessions_and_files(world):
    report = world.home.json("report", "--project", world.blog, expect=None)
    assert report["sessions"] == 1
    assert {row["project"] for row in report["facets"]} == {"", world.blog}


def test_one_project_does_not_advise_away_what_another_uses(world):
    report = world.home.json("report", "--project", ".", cwd=f"{world.shop}/.claude", expect=None)
    assert report["sessions"] == 22
    assert next(row["advice"] for row in report["facets"] if row["name"] == "ship") == "keep"


def test_an_unknown_project_is_answered_with_the_known_ones(world):
    assert "Those are shop." in world.home.cli("report", "--project", "nowhere", expect=2)
    assert "the whole path" in world.home.cli("report", "--project", "shop", expect=2)
