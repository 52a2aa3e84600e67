import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.rig import RULES, TEST


@pytest.fixture
def agent(project, policy):
    policy(RULES)
    return project.agent()


def test_an_edit_waits_for_the_read(agent):
    assert "Read docs/rules.md first" in agent.change().refusal
    agent.read("docs/rules.md")
    assert not agent.change()


def test_ranges_add_up_and_the_refusal_names_what_is_left(agent):
    agent.read("docs/rules.md", first=1, count=10)
    agent.read("docs/rules.md", first=21, count=10)
    assert "lines 11-20" in agent.change().refusal
    agent.run("sed -n 11,20p docs/rules.md")
    assert not agent.change()


@pytest.mark.parametrize(
    "command", ["ls -la", "git status && git log | head", "grep -rn total . | wc -l", "cat cart.py"]
)
def test_looking_around_is_never_blocked(agent, command):
    assert not agent.run(command)
    assert not agent.read("cart.py")
    assert not agent.call("AskUserQuestion", {})


@pytest.mark.parametrize("command", [TEST, "ls > list.txt", "echo $(./deploy)", "ls 'unclosed", "$EDITOR x"])
def test_a_command_not_known_to_only_read_waits(agent, command):
    assert agent.propose(command).refusal


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        ("cat docs/rules.md", True),
        ("cat -n docs/*.md", True),
        ("head -n 100 < docs/rules.md", True),
        ("head -15 docs/rules.md; tail -n +16 docs/rules.md", True),
        ("nl docs/rules.md | sed -n '1,200p'", True),
        ("tail -5 docs/rules.md", False),
        ("cat docs/rules.md > /dev/null", False),
        ("cat docs/rules.md | wc -l", False),
        ("grep Rule docs/rules.md", False),
        ("x=$(cat docs/rules.md)", False),
        ("test -f nothing && cat docs/rules.md", False),
        ("echo docs/rules.md", False),
    ],
)
def test_a_shell_read_counts_for_what_came_back(agent, command, counts):
    agent.run(command)
    assert bool(agent.change().refusal) != counts


def test_a_read_counts_only_once_it_has_happened(agent):
    agent.call("Read", {"file_path": str(agent.folder / "docs/rules.md")})
    agent.call(
        "Read", {"file_path": str(agent.folder / "docs/rules.md")}, lambda: ("PostToolUseFailure", {"error": "no"})
    )
    assert agent.change().refusal


def test_another_file_of_the_same_name_does_not_count(project, agent):
    project.write({"old/docs/rules.md": "Older rules.\n"})
    agent.read("old/docs/rules.md")
    assert agent.change().refusal


def test_a_read_through_a_link_counts(project, agent):
    (project.path / "RULES").symlink_to("docs/rules.md")
    agent.read("RULES")
    assert not agent.change()


def test_a_changed_file_must_be_read_again(project, agent):
    agent.read("docs/rules.md")
    project.write({"docs/rules.md": "New rules.\n"})
    assert "again (it has changed)" in agent.change().refusal


def test_an_agent_knows_what_it_wrote(agent):
    agent.read("docs/rules.md")
    agent.edit("docs/rules.md", "Rule number 1.", "Rule one.")
    agent.run("echo 'One more.' >> docs/rules.md")
    assert not agent.change()


@pytest.mark.parametrize(("source", "kept"), [("compact", False), ("clear", False), ("resume", True)])
def test_compaction_and_clear_empty_the_reads(agent, source, kept):
    agent.read("docs/rules.md")
    agent.begin(source)
    assert bool(agent.change().refusal) != kept


def test_reads_belong_to_the_agent_that_made_them(project, agent):
    helper = agent.subagent()
    helper.read("docs/rules.md")
    project.agent().read("docs/rules.md")
    assert agent.write("a.py", "").refusal
    assert not helper.write("b.py", "")
    agent.read("docs/rules.md")
    assert agent.subagent().write("c.py", "").refusal


def test_the_session_is_the_payloads_not_the_environments(project, agent):
    agent.read("docs/rules.md")
    assert project.agent(CLAUDE_SESSION_ID=agent.session, CLAUDE_CODE_SESSION_ID=agent.session).change().refusal


def test_a_mention_and_a_loaded_rule_count(project, agent):
    assert not project.agent("Follow @docs/rules.md, please.").write("a.py", "")
    agent.send("InstructionsLoaded", file_path=str(project.path / "docs/rules.md"), load_reason="session_start")
    agent.compact()
    assert not agent.change()


@pytest.mark.usefixtures("shared_home")
def test_eight_parallel_reads_all_count(project, policy):
    names = [f"docs/part{number}.md" for number in range(8)]
    project.write({name: name for name in names})
    policy(f"[[reads]]\nfiles = {json.dumps(names)}")
    agent = project.agent()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(agent.read, names))
    assert not agent.change()


@pytest.mark.parametrize(("prompt", "required"), [("Mend the ci.", True), ("Round the decimal.", False)])
def test_a_trigger_word_matches_whole_in_any_case(project, policy, prompt, required):
    policy(RULES + 'words = ["CI"]')
    assert bool(project.agent(prompt).change().refusal) == required


def test_paths_and_commands_trigger(project, policy):
    policy(RULES + 'paths = ["api/**"]\ncommands = ["curl"]')
    agent = project.agent()
    assert not agent.change()
    assert not agent.propose("./build --use curl")
    assert agent.write("api/v1/routes.py", "").refusal
    assert agent.propose("echo x > api/a.py").refusal
    assert agent.propose("cd api && timeout 5 curl localhost").refusal


def test_a_missing_file_is_told_to_the_user_once(project, policy):
    policy('[[reads]]\nfiles = ["docs/gone.md"]')
    agent = project.agent()
    first = agent.change()
    assert not first.refusal
    assert "docs/gone.md" in first.to_user
    assert not agent.write("a.py", "")


def test_three_refusals_with_no_progress_end_the_loop(agent):
    assert all(agent.change().refusal for _ in range(2))
    agent.read("docs/rules.md", count=5)
    assert all(agent.change().refusal for _ in range(3))
    let_through = agent.change()
    assert not let_through.refusal
    assert "docs/rules.md" in let_through.to_user
    assert not agent.write("a.py", "")
