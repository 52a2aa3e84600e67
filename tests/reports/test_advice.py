"""Advice that does no harm when it is followed."""

import json
import shlex
import time

import pytest

from supervisor.events import ContextSeen, FacetUsed, Record
from supervisor.store.log import Log
from supervisor.store.rows import encode
from tests.past import Past, aged, facet
from tests.rig import Home, Project

pytestmark = pytest.mark.xdist_group("advice")


def text_on(subject):
    """A body that is long enough to be a near duplicate, and unlike that on any other subject."""
    return " ".join(f"{subject}{number}" for number in range(40)) + "\n"


UNOFFERED = {
    "skills/hidden/SKILL.md": facet("hidden"),
    "skills/manual/SKILL.md": facet("manual", **{"disable-model-invocation": "true"}),
    "skills/late/SKILL.md": facet("late"),
    "skills/attic/sorter/SKILL.md": facet("sorter", text_on("sort")),
}
SKILLS = {
    "sorter": text_on("sort"),
    "listed": "Go on with `chained`.",
    "chained": "",
    "ping": text_on("echo") + "See `pong`.",  # Neither is kept for the other's sake, nor merged into it.
    "pong": text_on("echo") + "See `ping`.",
    "hooked": "See `relayed`.",
    "relayed": "",
    "consulted": "",
    "staging": text_on("roll") + "Staging.",
    "production": text_on("roll") + "Production.",
    "spare": text_on("twin"),
    "twin": text_on("twin"),
    "like-a-rule": text_on("tidy"),
    "it's mine": "",
}
HARNESS = {
    "CLAUDE.md": "- `/listed`\n",
    "hooks/route.sh": "cat ~/.claude/skills/hooked/SKILL.md\n",
    "settings.json": json.dumps({"hooks": {"Stop": [{"hooks": [{"command": "sh ~/.claude/hooks/route.sh"}]}]}}),
    "rules/terraform.md": "Name resources in snake case.\n",
    "rules/docker.md": "Ask before you remove a volume.\n",
    "rules/gh.md": "Open it with `gh pr create`. " + text_on("pull"),
    "rules/jq.md": "Use `jq -r`.\n",
    "rules/tidy.md": text_on("tidy"),
    "rules/ban-a.md": text_on("ban") + "Never touch the index.\n",
    "rules/ban-b.md": text_on("ban") + "Never touch the stash.\n",
    "rules/for-c.md": facet("c", text_on("scope"), paths="'*.c'"),
    "rules/for-go.md": facet("go", text_on("scope"), paths="'*.go'"),
    "rules/everywhere.md": text_on("shared"),
}


@pytest.fixture(scope="module")
def user():
    """25 days of sessions, of which 12 end on a question three times."""
    with Home() as home:
        shop = Project(home)
        aged(home.claude, HARNESS | UNOFFERED)
        aged(home.claude, {f"skills/{name}/SKILL.md": facet(name, body) for name, body in SKILLS.items()})
        aged(shop.path, {".claude/rules/here.md": text_on("shared")})
        for day in range(1, 26):
            past = Past(home, shop.path, day).attach("skill_listing", names=[*SKILLS, *["late"] * (day < 3)])
            if day == 1:
                past.skill("staging").skill("production").skill("twin").skill("like-a-rule").skill("sorter")
                past.read(home.claude / "skills/consulted/SKILL.md")
            for _ in range(3 if day <= 12 else 0):
                past.stop("Shall I go on?").prompt("Yes.")
            past.stop().save()
        home.cli("import")
        home.report = home.json("report", expect=1)
        yield home


def row(user, path):
    [found] = [each for each in user.report["facets"] if each["path"].endswith(f".claude/{path}")]
    return found


@pytest.mark.parametrize(
    ("path", "advice", "evidence"),
    [
        ("rules/terraform.md", "demote", "Scope it with `paths:`"),
        ("rules/gh.md", "demote", "Make it a skill"),
        ("rules/jq.md", "keep", "As a skill it would cost no less"),
        ("rules/docker.md", "keep", 'forbid something ("Ask before you remove a volume.")'),
        ("skills/hidden/SKILL.md", "fix", "never offered it: it is missing from the listing of 25 sessions"),
        ("skills/manual/SKILL.md", "prune", "Unused in 25 sessions"),
        ("skills/late/SKILL.md", "wait", "Unused in 2 sessions"),
        ("skills/listed/SKILL.md", "prune", "Mentioned by ~/.claude/CLAUDE.md: take it out there too."),
        ("skills/chained/SKILL.md", "prune", "Mentioned by the unused ~/.claude/skills/listed/SKILL.md."),
        ("skills/ping/SKILL.md", "prune", "Mentioned by the unused ~/.claude/skills/pong/SKILL.md."),
        ("skills/hooked/SKILL.md", "keep", "Unused in 25 sessions over 25 days, but ~/.claude/hooks/route.sh depends"),
        ("skills/relayed/SKILL.md", "prune", "Mentioned by ~/.claude/skills/hooked/SKILL.md: take it out there too."),
        ("skills/consulted/SKILL.md", "keep", "agents read it in 1 session"),
        ("skills/sorter/SKILL.md", "keep", "1 use"),
        ("skills/attic/sorter/SKILL.md", "fix", "one folder deep"),
        ("skills/spare/SKILL.md", "merge", "twin/SKILL.md, which stays"),
        ("rules/here.md", "merge", "Others who work on this project may use it."),
    ],
)
def test_advice(user, path, advice, evidence):
    found = row(user, path)
    assert found["advice"] == advice
    assert evidence in found["evidence"]


def test_nothing_is_merged_into_a_copy_that_does_less(user):
    merged = {each["name"] for each in user.report["facets"] if each["advice"] == "merge"}
    assert merged == {"spare", "here"}


def test_a_mentioned_facet_is_unused_and_says_by_whom(user):
    found = row(user, "skills/listed/SKILL.md")
    assert (found["status"], found["mentioned_by"]) == ("unused", [str(user.claude / "CLAUDE.md")])


def test_promote_counts_the_refusals_of_all_sessions(user):
    [gate] = [each for each in user.report["gates"] if each["gate"] == "plain-question"]
    assert gate["advice"] == "promote"
    assert "With `deny`: 36 refusals, in 12 of all 25 sessions." in gate["evidence"]


def test_promote_and_a_backtest_count_alike(home):
    shop = Project(home)
    shop.write({"notes.md": "0\n"})
    for session in range(7):
        agent = shop.agent()
        for turn in range(2 * (session < 3)):
            agent.propose("sed -i s/0/1/ notes.md")
            agent.stop("There are two ways. Which of them do you want?")
            agent.prompt(f"The first, then go on to part {turn}.")
    gates = {each["gate"]: each["evidence"] for each in home.json("report", expect=None)["gates"]}
    for gate, refusals in {"plain-question": 6, "read-before-edit": 3}.items():
        strict = home.path / "strict.toml"
        strict.write_text(f'[gates.{gate}]\nmode = "deny"\n')
        assert len(home.json("backtest", strict, expect=None)["changes"]) == refusals
        assert f"{refusals} refusals" in gates[gate]


def test_a_gate_that_would_only_warn_is_not_promoted(home):
    home.policy('[gates.own-guards]\nmode = "watch"\n[[guards]]\ncommand = "make"\nmode = "warn"\n')
    shop = Project(home)
    for command in ("make", "ls") * 3:
        shop.agent().propose(command)
    [gate] = [each for each in home.json("report", expect=None)["gates"] if each["gate"] == "own-guards"]
    assert (gate["sessions"], gate["advice"]) == (3, "keep")
    assert "would only have warned" in gate["evidence"]


def test_a_skill_that_another_client_borrows_stays(home):
    aged(home.claude, {"skills/ship/SKILL.md": facet("ship")})
    shop = Project(home)
    events = [ContextSeen(client="omp", project=str(shop.path)), FacetUsed(facet="skill", name="ship")]
    home.places.create()
    with Log.open(home.places.database) as log:
        log.append([encode("other", Record(at, time.time(), "live", each)) for at, each in enumerate(events, 1)])
    [ship] = home.json("report", expect=None)["facets"]
    assert ship["advice"] == "keep"
    assert "sessions in omp used it" in ship["evidence"]


def test_a_report_on_one_project_keeps_what_the_hook_of_another_needs(home):
    shop, other = Project(home), Project(home)
    aged(home.claude, {"skills/ship/SKILL.md": facet("ship")})
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "cat ~/.claude/skills/ship/SKILL.md"}]}]}
    aged(other.path, {".claude/settings.json": json.dumps({"hooks": hooks})})
    for project in (shop, other):
        project.agent()
    [ship] = home.json("report", "--project", shop.path, expect=None)["facets"]
    assert ship["advice"] == "keep"
    assert "settings.json depends on it" in ship["evidence"]


def test_a_gate_that_objects_in_most_sessions_is_left_watching(user):
    report = user.json("report", "--since", "15d", expect=None)
    [gate] = [each for each in report["gates"] if each["gate"] == "plain-question"]
    assert gate["advice"] == "keep"
    assert "36 refusals" in gate["evidence"]


def planned(user, *options):
    return {move["path"].rpartition("/")[2] for move in user.json("prune", *options, expect=1)["moves"]}


def test_prune_by_itself_neither_demotes_nor_leaves_a_live_file_pointing_at_nothing(user):
    assert planned(user) == {"manual", "ping", "pong", "it's mine"}
    assert planned(user, "--mentioned") - planned(user) == {"listed", "chained", "relayed"}
    assert planned(user, "--demote") == {"terraform.md", "gh.md"}
    assert "Add `--mentioned` to also move the 3 unused facets" in user.cli("prune", expect=1)
    assert "route.sh still refers to hooked, and may fail without it" in user.cli("prune", "hooked", expect=1)


@pytest.mark.parametrize("path", ["skills/it's mine/SKILL.md", "rules/terraform.md"])
def test_the_command_of_an_entry_is_about_just_that_facet(user, path):
    found = row(user, path)
    _, *arguments, apply = shlex.split(found["command"])
    assert apply == "--apply"
    [move] = user.json(*arguments, expect=1)["moves"]
    assert found["path"].startswith(move["path"])


@pytest.mark.parametrize(
    ("own_files", "found"), [({}, []), ({"CLAUDE.md": "Be brief."}, ["CLAUDE.md", "shop/CLAUDE.md"])]
)
def test_a_folder_that_merely_holds_projects_is_no_project(home, own_files, found):
    code = home.path / "code"
    aged(code, {"shop/CLAUDE.md": "Round the total."} | own_files)
    facets = home.json("report", cwd=code, expect=None)["facets"]
    assert sorted(facet["path"].removeprefix(f"{code}/") for facet in facets) == found
