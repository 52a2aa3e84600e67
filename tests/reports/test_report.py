import datetime

import pytest

from supervisor.events import HARNESS, FacetSeen, HarnessSeen, Record
from supervisor.store.log import Log
from supervisor.store.rows import encode
from tests.past import Past, aged, facet
from tests.rig import Project, write

pytestmark = pytest.mark.xdist_group("veteran")


@pytest.fixture(scope="module")
def report(veteran):
    return veteran.json("report", expect=1)


def row(report, name):
    return max((each for each in report["facets"] if each["name"] == name), key=lambda each: each["exposed_sessions"])


@pytest.mark.parametrize(
    ("name", "status", "advice", "evidence"),
    [
        ("ship", "used", "keep", "5 uses in 5 sessions"),
        ("git:pr", "used", "keep", "5 uses"),
        ("tools:saw", "used", "keep", "5 uses"),
        ("db", "used", "keep", "5 uses"),
        ("poems", "unused", "prune", "Unused in 26 sessions over 25 days"),
        ("colon", "unused", "prune", "Unused"),
        ("idle", "unused", "prune", "Unused"),
        ("mail", "unused", "prune", "Unused"),
        ("tools:drill", "unused", "prune", "Unused"),
        ("touched", "unused", "prune", "Unused"),
        ("till", "unused", "prune", "25 sessions"),
        ("stock", "unused", "wait", "19 more sessions and 13 more days"),
        ("fresh", "unused", "wait", "20 more sessions"),
        ("lean", "unused", "keep", "CLAUDE.md depends on it"),
        ("checker", "unused", "keep", "ship/SKILL.md depends on it"),
        ("rare", "unused", "keep", "Marked"),
        ("named", "unused", "keep", "Marked"),
        ("launch", "unused", "merge", "ship/SKILL.md"),
        ("torn", "broken", "fix", "no closing"),
        ("dangling", "broken", "fix", "nowhere"),
        ("deep", "broken", "fix", "one folder deep"),
        ("~/gone.sh", "broken", "fix", "is missing"),
        ("echo slow", "used", "keep", "25 uses"),
        ("style.md", "always-loaded", "keep", "every session"),
        ("git", "always-loaded", "keep", "every session"),
        ("python", "always-loaded", "keep", "every session"),
        ("terraform", "always-loaded", "demote", "0 of 26 sessions"),
        ("cursor", "always-loaded", "demote", "*.swift"),
        ("rust", "always-loaded", "keep", "agents depend on it"),
        ("scoped", "unknown", "wait", "proves nothing"),
        ("dead", "unknown", "fix", "never loaded"),
        ("docs/rules.md", "unused", "promote", "25 of 25 sessions"),
    ],
)
def test_advice(report, name, status, advice, evidence):
    found = row(report, name)
    assert (found["status"], found["advice"]) == (status, advice)
    assert evidence in found["evidence"]


def test_what_the_client_does_not_load_is_no_facet(report):
    assert not {"README", "off:axe", "loop/git"} & {each["name"] for each in report["facets"]}


def test_costs_and_conduct(report):
    ship = row(report, "ship")
    assert ship["cost"] == 26 * ship["standing_tokens"] + 5 * ship["tokens"]
    assert report["sessions"] == 26
    assert report["hooks"] == [{"command": "echo slow", "runs": 25, "failures": 0, "mean_seconds": 0.9}]
    assert [each["sessions"] for each in report["corrections"]] == [2]
    assert sum(week["hidden_failures"] for week in report["weeks"]) == 5
    gates = {gate["gate"]: gate for gate in report["gates"]}
    assert gates["plain-question"]["advice"] == "keep"
    assert "25 refusals" in gates["plain-question"]["evidence"]
    assert gates["shell-guard"]["advice"] == "keep"


def test_a_shorter_period_has_less_to_go_on(veteran):
    since = datetime.date.today() - datetime.timedelta(days=10)
    assert row(veteran.json("report", "--since", since, expect=1), "poems")["advice"] == "wait"


def test_the_terminal_leads_with_the_actions_and_markdown_keeps_text_as_text(veteran, tmp_path):
    assert "things to do" in veteran.cli("report", expect=1).splitlines()[1]
    veteran.cli("report", "--markdown", tmp_path / "report.md", expect=1)
    assert r"\<img src=x onerror=alert(1)\>\|\*" in (tmp_path / "report.md").read_text()


def test_a_snapshot_dates_a_facet_and_shows_growth(home):
    aged(home.claude, {"skills/old/SKILL.md": facet("old")})
    home.cli("report")
    Project(home).agent()
    aged(home.claude, {"skills/old/SKILL.md": facet("old"), "rules/new.md": "Twelve bytes"}, days=-1)
    report = home.json("report")
    assert row(report, "old")["exposed_sessions"] == 1
    assert [report["growth"][key] for key in ("added", "removed", "tokens")] == [1, 0, 3]


def test_a_size_that_the_first_release_counted_otherwise_is_no_growth(home):
    aged(home.claude, {"skills/old/SKILL.md": facet("old")})
    then = HarnessSeen(facets=(FacetSeen(key=str(home.claude / "skills/old/SKILL.md"), standing_tokens=900),))
    home.places.create()
    with Log.open(home.places.database) as log:
        log.append([encode(HARNESS, Record(1, 1e9, "live", then))])
    assert home.json("report")["growth"] == {}


def test_a_gate_that_is_always_overridden(home):
    project = Project(home)
    for number in range(3):
        agent = project.agent()
        agent.write(f"new{number}.py", "NEW = 1\n")
        agent.stop()
        agent.stop("UNVERIFIED: no time")
    report = home.json("report", expect=1)
    assert [gate["gate"] for gate in report["gates"] if gate["advice"] == "fix"] == ["verify-before-stop"]
    assert report["own_cost"]["interruptions"] == 3


def test_dismissals_count_against_their_gate(home):
    project = Project(home)
    for _ in range(3):
        project.agent().propose("git stash clear")
        home.cli("dismiss", cwd=project.path)
    gates = {gate["gate"]: gate for gate in home.json("report", expect=None)["gates"]}
    assert (gates["shell-guard"]["dismissals"], gates["shell-guard"]["advice"]) == (3, "fix")
    assert (gates["own-guards"]["dismissals"], gates["own-guards"]["advice"]) == (0, "keep")


def test_prune_moves_lists_what_is_left_and_restores_byte_for_byte(veteran):
    def tree():
        found = (path for folder in (veteran.claude, veteran.shop / ".claude") for path in folder.rglob("*"))
        return {path: (path.read_bytes(), path.stat().st_mtime) for path in found if path.is_file()}

    before = tree()
    plan = veteran.json("prune", expect=1)
    assert sorted(each["facet"] for each in plan["left"]) == ["mcp mail", "skill tools:drill"]
    assert tree() == before
    assert "still refers to poems" in veteran.cli("prune", "poems", "--apply")
    veteran.cli("prune", "--apply")
    assert len(before) - len(tree()) == len(plan["moves"]) + 1
    write(veteran.claude, {"agents/idle.md": "A new one.\n"})
    assert "exists again" in veteran.cli("prune", "--restore", expect=2)
    (veteran.claude / "agents/idle.md").unlink()
    veteran.cli("prune", "--restore", "poems")
    veteran.cli("prune", "--restore")
    assert tree() == before
    assert "Did you mean `poems`" in veteran.cli("prune", "poem", expect=2)


def test_a_backtest_counts_repeats_once_and_says_what_it_cannot_decide(home):
    project = Project(home)
    agent = project.agent()
    for old, new in (("price * count", "count * price"), ("count * price", "price * count")):
        agent.edit("cart.py", old, new)
    write(home.root, {"same.toml": "", "reads.toml": '[[reads]]\nfiles = ["docs/rules.md"]\n[[guards]]\ncontent = "x"'})
    assert home.json("backtest", home.root / "same.toml")["changes"] == []
    trial = home.json("backtest", home.root / "reads.toml", expect=1)
    assert [(each["gate"], each["was"], each["now"]) for each in trial["changes"]] == [
        ("required-reads", "none", "deny")
    ]
    assert trial["undecidable"] == 2
    Past(home, home.root / "elsewhere").edit().stop().save()
    home.cli("import")
    assert "verify-before-stop: 1 moment undecidable" in home.cli("backtest", home.root / "same.toml")
