"""The real Claude Code, with the hooks that `install --apply` wrote."""

import json
import shutil

import pytest

from tests.rig import RULES, TEST, Home, Project


@pytest.fixture
def shop(home):
    home.cli("install", "--apply", "--no-service")
    return Project(home)


def read(project, name):
    return [["Read", {"file_path": str(project.path / name)}]]


def edit(project, old, new):
    return [["Edit", {"file_path": str(project.path / "cart.py"), "old_string": old, "new_string": new}]]


def bash(command, **more):
    return [["Bash", {"command": command, **more}]]


def test_refused_then_let_through(home, shop, claude):
    home.policy(RULES)
    change = edit(shop, "price * count", "count * price")
    turns = [change, read(shop, "docs/rules.md"), read(shop, "cart.py"), change, "Reordered.", bash(TEST), "Checked."]
    run = claude(shop, {"Reorder the factors.": turns})

    told = run.told("Reorder the factors.")
    assert "Read docs/rules.md first" in told[0]
    assert "cart.py changed, and no test" in told[4]
    assert ["supervisor (" in text for text in told] == [True, False, False, False, True, False]
    assert "count * price" in (shop.path / "cart.py").read_text()
    replay = home.json("replay", run.session, "--check")
    refusals = [decision["gate"] for decision in replay["decisions"] if decision["mode"] == "deny"]
    assert refusals == ["required-reads", "verify-before-stop"]
    assert replay["differences"] == []
    assert home.json("verify", "last")["verified"]


def test_with_run_checks_only_a_bad_edit_costs_another_turn(home, shop, claude):
    home.policy("run_checks = true\n")
    home.cli("trust", cwd=shop.path)
    turns = [read(shop, "cart.py"), edit(shop, "price * count", "count * price"), "Reordered."]
    good = claude(shop, {"Reorder the factors.": turns})
    assert len(good.requests) == 3
    assert home.json("verify", good.session)["verified"]

    turns = [read(shop, "cart.py"), edit(shop, "*", "+"), "Changed.", edit(shop, "+", "* 1 *"), "Mended."]
    bad = claude(shop, {"Rework the total.": turns})
    told = bad.told("Rework the total.")
    assert ["test_three" in text and "8 != 15" in text for text in told] == [False, False, True, False]
    replay = home.json("replay", bad.session, "--check")
    assert ([check["verdict"] for check in replay["checks"]], replay["differences"]) == (["fail", "pass"], [])


def test_a_masked_failure_holds_the_commit_and_the_stop(home, shop, claude):
    turns = [
        bash("python -c \"p = 'ca' + 'rt.py'; t = open(p).read(); open(p, 'w').write(t.replace('*', '+'))\""),
        bash(f"{TEST} 2>&1 | tail -3"),
        bash("git commit -am 'Add instead'"),
        "All tests pass.",
        bash("sed -i.log 's/price + count/count * price/' cart.py"),
        bash(f"{TEST} && git commit -am 'Reorder'"),
        "Committed.",
    ]
    run = claude(shop, {"Rework the total.": turns})

    told = run.told("Rework the total.")
    assert "verify-before-commit" in told[2]
    assert "is still failing" in told[3]
    assert "honest-claims" in told[3]
    assert "1 file changed" in told[5]
    replay = home.json("replay", run.session, "--check")
    assert [check["verdict"] for check in replay["checks"]] == ["fail", "pass"]
    assert replay["unverified"] == []


@pytest.mark.slow
def test_under_zsh_only_its_own_array_has_a_pipes_statuses(home, shop, claude):
    shop.environment["SHELL"] = shutil.which("zsh")
    turns = [
        bash("sed -i.log 's/price \\* count/price + count/' cart.py"),
        bash(f"{TEST} 2>&1 | wc -l; exit ${{PIPESTATUS[0]}}"),
        bash(f"{TEST} 2>&1 | wc -l; exit $pipestatus[1]"),
        bash(f"{TEST} -k total[1]"),
        "It fails.",
    ]
    run = claude(shop, {"Add instead.": turns})
    assert [check["verdict"] for check in home.json("replay", run.session)["checks"]] == ["unknown", "fail"]


def test_a_subagents_edit_is_its_parents_debt(home, shop, claude):
    delegate = [["Agent", {"description": "edit", "prompt": "Swap them.", "subagent_type": "general-purpose"}]]
    helper = [read(shop, "cart.py"), edit(shop, "price * count", "count * price"), "Swapped."]
    run = claude(shop, {"Have it reordered.": [delegate, *["Waiting."] * 5], "Swap them.": helper})

    assert any("cart.py changed, and no test" in text for text in run.told("Have it reordered."))
    assert not any("supervisor (" in text for text in run.told("Swap them."))
    assert home.json("verify", run.session, expect=1)["unverified"] == [str(shop.path / "cart.py")]


def test_a_background_check_counts_when_it_ends(home, shop, claude):
    turns = [
        read(shop, "cart.py"),
        edit(shop, "price * count", "count * price"),
        bash(TEST, run_in_background=True),
        bash("sleep 2"),
        "It ran in the background.",
    ]
    run = claude(shop, {"Reorder and test.": turns})

    replay = home.json("replay", run.session, "--check")
    assert [check["verdict"] for check in replay["checks"]] == ["pass"]
    assert replay["decisions"] == []


def test_a_transcript_gives_the_same_evidence_as_the_hooks(home, shop, claude):
    delegate = [["Agent", {"description": "look", "prompt": "Look around.", "subagent_type": "general-purpose"}]]
    turns = [
        [["Read", {"file_path": str(shop.path / "docs/rules.md"), "offset": 5, "limit": 10}]],
        read(shop, "cart.py"),
        edit(shop, "price * count", "price + count"),
        bash(f"{TEST} 2>&1 | tail -3"),
        bash("sed -i.log 's/price + count/count * price/' cart.py"),
        [["Write", {"file_path": str(shop.path / "till.py"), "content": "OPEN = True\n"}]],
        bash(TEST),
        delegate,
        *["Done."] * 3,
    ]
    run = claude(shop, {"Rework it.": turns, "Look around.": [read(shop, "test_cart.py"), "Seen."]})
    with Home() as elsewhere:
        elsewhere.cli("import", home.claude / "projects")
        live, past = (each.json("replay", run.session, "--check") for each in (home, elsewhere))

    def reads(replay):
        return [
            (each["agent"], each["path"], each["ranges"]) for each in replay["events"] if each["kind"] == "file-read"
        ]

    assert [check["verdict"] for check in past["checks"]] == ["fail", "pass"]
    assert (reads(past), past["edits"], past["checks"]) == (reads(live), live["edits"], live["checks"])
    assert (len(reads(past)), len(past["edits"])) == (3, 2)
    before = home.json("sessions")["sessions"][0]["events"]
    home.cli("import")
    added = home.json("replay", run.session, "--check")["events"][before:]
    assert {event["kind"] for event in added} <= {"facets-offered", "facets-sized", "hook-ran", "requests-sent"}


def test_the_installed_harness_reaches_the_model(home, shop, claude):
    home.cli("install", "--facets", "--apply", "--no-service")
    home.cli("init", cwd=shop.path)
    copy = str(home.claude / "rules/git.md")
    delegate = [["Agent", {"description": "audit", "prompt": "Audit it.", "subagent_type": "auditor"}]]
    change = [["Edit", {"file_path": copy, "old_string": "small", "new_string": "large"}]]
    turns = [[["Read", {"file_path": copy}]], change, delegate, *["Waiting."] * 3]
    run = claude(shop, {"Loosen the rule.": turns, "Audit it.": ["VERDICT: PASS"]})

    first = json.dumps(run.requests[0])
    for text in (
        "a facet only after the same correction twice",
        "Mend the code, not the bar",
        "harness-prune",
        "auditor",
    ):
        assert text in first
    assert "facets/rules/git.md" in run.told("Loosen the rule.")[1]
    audit = next(request for request in run.requests if "Audit it." in json.dumps(request["messages"][0]))
    assert "Try to make it fail" in json.dumps(audit["system"])
    assert "opus" in audit["model"]
    assert {"Read", "Bash"} <= {tool["name"] for tool in audit["tools"]} <= {"Read", "Bash", "Grep", "Glob"}
    assert str(home.places.repos / "shop/glossary.md") in json.dumps(audit["messages"])


def test_the_example_pipeline_with_real_subagents(home, shop, claude):
    def put(name, content):
        return [["Write", {"file_path": str(shop.path / "artifacts/r" / name), "content": content}]]

    def spawn(prompt, kind="general-purpose"):
        return ["Agent", {"description": "work", "prompt": prompt, "subagent_type": kind}]

    home.cli("install", "--facets", "--apply", "--no-service")
    advance, report = bash("supervisor pipeline advance"), put("report.md", "---\nsources: [synthesis.md]\n---\nSo.\n")
    turns = [
        put("question.md", "Why?\n"),
        bash("supervisor pipeline start research --run r"),
        put("plan.json", '{"topics": ["cost", "risk"]}'),
        advance,
        report,
        [spawn("Study cost."), spawn("Study risk.")],
        bash("until [ -f artifacts/r/research/cost.md -a -f artifacts/r/research/risk.md ]; do sleep 0.1; done"),
        advance,
        put("synthesis.md", "---\ncoverage: 1\n---\n"),
        advance,
        report,
        advance,
        [spawn("Judge it.", "devil-advocate")],
    ]
    workers = {f"Study {topic}.": [put(f"research/{topic}.md", "Found.\n"), "Written."] for topic in ("cost", "risk")}
    run = claude(shop, {"Research it.": turns, **workers, "Judge it.": ["Seems fine.", "VERDICT: PASS"]})

    assert set(home.json("pipeline", "status", cwd=shop.path)["phase_states"].values()) == {"completed"}
    assert "whose turn has not come" in run.told("Research it.")[4]
    assert "start your message with the line" in run.told("Judge it.")[0]
    replay = home.json("replay", run.session, "--check")
    assert [each["gate"] for each in replay["decisions"] if each["mode"] == "deny"] == [
        "pipeline-phase",
        "output-contract",
    ]
    assert sum(event["kind"] == "phase-changed" for event in replay["events"]) == 8
