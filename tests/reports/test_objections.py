"""The account of an objection, and the narrowest change of policy that ends it."""

import pytest

from supervisor.gates import DEFAULT_MODES
from supervisor.policy.text import parse_policy
from supervisor.reports.objections.trial import PastTrial
from supervisor.text.errors import UserError
from tests.memory import MemoryHome
from tests.objections import dismiss, end_for_good, facts, last_of, narrowing, why
from tests.rig import FILES, RULES, TEST, Project

GUARD = '[[guards]]\ncommand = "git push"\n'
HOME = '[[homes]]\nfile = "docs/rules.md"\nwords = ["deploy", "canary"]\n'


def test_a_debt_rests_on_its_edit_and_on_the_run_that_came_too_early(agent):
    agent.run(TEST)
    agent.change()
    agent.stop()
    account = why(agent)
    run, edit = account.facts
    assert "before the edit" in run.text
    assert edit.text.startswith("cart.py was edited")
    assert run.time < edit.time < account.time
    assert account.mend == f"Run `{TEST}`."
    assert TEST not in account.problem


def test_a_failure_rests_on_its_run_and_tests(agent):
    agent.break_it()
    agent.run(TEST)
    agent.propose("git commit -am tidy")
    assert why(agent).headline == "verify-before-commit refused to let the agent run `git commit -am tidy`."
    assert "test_three" in facts(agent)


def test_a_required_read_says_what_was_left_unread_and_where_the_rule_stands(agent, policy):
    policy(f"# Mine.\n\n{RULES}")
    agent.read("docs/rules.md", count=10)
    agent.change()
    assert "policy.toml, line 3" in facts(agent)
    assert "not lines 11-30" in facts(agent)
    agent.compact()
    agent.change()
    assert "context was emptied" in facts(agent)


def test_a_guard_names_its_file_and_line(agent, policy):
    policy(f'[[guards]]\ncommand = "make deploy"\n\n{GUARD}')
    agent.propose("git push")
    assert "policy.toml, line 4" in facts(agent)
    assert "`git push`" in facts(agent)


def test_a_loss_names_the_file_and_when_it_was_written(project, agent):
    project.write({"cart.py": "mine = 1\n"})
    agent.propose("git reset --hard")
    (loss,) = (fact for fact in why(agent).facts if fact.kind == "loss")
    assert "cart.py" in loss.text
    assert loss.time == pytest.approx((project.path / "cart.py").stat().st_mtime, abs=1)


def test_the_last_objection_is_the_block_and_not_what_only_watched_or_warned(agent):
    agent.change()
    agent.stop()
    agent.stop("Done, and all tests pass.")
    agent.stop("Done, and all tests pass. Shall I go on?")
    assert agent.objections("honest-claims")
    assert last_of(agent).objection.gate == "verify-before-stop"


def test_a_dismissed_objection_keeps_its_facts(agent):
    agent.change()
    agent.stop()
    before = why(agent)
    dismiss(agent)
    assert (before.is_dismissed, why(agent).is_dismissed) == (False, True)
    assert why(agent).facts == before.facts


@pytest.mark.parametrize(
    "name", ["[id].py", "a*.py", "{a,b}.py", "!a.py", "#a.py", "a b?.py", "back\\slash.py", "é.py"]
)
def test_an_exemption_is_for_that_very_file_in_that_very_project(project, name):
    lookalikes = ["i.py", "ab.py", "a.py", "a bc.py", f"sub/{name}"]
    agent = project.agent()
    agent.write(name, "x = 1\n")
    assert agent.stop().refusal
    end_for_good(agent)

    assert not agent.stop().refusal
    for other in lookalikes:
        agent.write(other, "x = 1\n")
    assert sorted(agent.unverified) == sorted(lookalikes)
    elsewhere = Project(project.home).agent()
    elsewhere.write(name, "x = 1\n")
    elsewhere.write(f"{str(project.path)[1:]}/{name}", "x = 1\n")
    assert name in elsewhere.unverified
    state = elsewhere.outcome.state
    assert not state.policy.exempts(f"{state.context.project}{project.path}/{name}", state.context.project, "")


def test_what_is_ended_in_one_worktree_is_ended_in_all(project, policy):
    policy(GUARD)
    project.shell("git worktree add -q ../one && git worktree add -q ../two")
    first = project.agent(folder="../one")
    first.change()
    first.stop()
    end_for_good(first)
    first.propose("git push")
    end_for_good(first)
    for folder in (".", "../two"):
        agent = project.agent(folder=folder)
        agent.change()
        assert not agent.stop().refusal
        assert not agent.propose("git push").refusal


def test_a_failing_test_may_fail_while_every_other_still_counts(project, agent):
    agent.break_it()
    agent.run(TEST)
    agent.stop()
    assert not end_for_good(agent).addition.exempt
    assert not agent.stop().refusal
    assert not agent.outcome.is_verified
    agent.prompt("Go on.")
    agent.edit("cart.py", "price + count", "price + count + 1")
    assert agent.stop().refusal
    agent.run(TEST)
    assert "test_none" in agent.stop().refusal


def test_a_guard_is_lifted_for_one_command_in_one_project(project, agent, policy):
    policy(f'{GUARD}[[guards]]\ncommand = "git push --tags"\n')
    agent.propose("git push origin 'topic*' 2>&1 | tail -1")
    end_for_good(agent)
    later = project.agent()
    assert not later.propose("git push origin 'topic*'").refusal
    for line in ("git push origin topic", "git push origin 'topic*' main", "git push origin 'topic*'; git push"):
        assert later.propose(line).refusal
    assert Project(project.home).agent().propose("git push origin 'topic*'").refusal


def test_one_of_two_guards_on_a_command_is_lifted(agent, policy):
    policy(f'{GUARD}[[guards]]\ncommand = "git push --tags"\nmessage = "No tags."\n')
    agent.propose("git push --tags")
    end_for_good(agent)
    refusal = agent.propose("git push --tags").refusal
    assert "No tags." in refusal
    assert "guard on `git push`" not in refusal


def test_a_guard_on_paths_is_lifted_for_one_file(agent, policy):
    policy('[[guards]]\npath = "*.py"\n')
    agent.change()
    end_for_good(agent)
    assert not agent.change().refusal
    assert agent.edit("test_cart.py", "(5, 3)", "(3, 5)").refusal


def test_a_required_read_is_lifted_in_one_project(project, agent, policy):
    policy(RULES)
    agent.change()
    end_for_good(agent)
    assert not project.agent().change().refusal
    assert Project(project.home).agent().change().refusal


def test_a_command_may_lose_only_the_files_that_it_was_asked_about(project, agent):
    project.write({"cart.py": "mine = 1\n"})
    agent.propose("git reset --hard")
    end_for_good(agent)
    assert not project.agent().propose("git reset --hard")
    assert project.agent().propose("git checkout -- cart.py").question
    project.write({"README.md": "Mine.\n"})
    assert project.agent().propose("git reset --hard").question


@pytest.mark.parametrize(
    "line", ["git push --force origin topic", "cat ~/.aws/credentials", "psql -c 'drop database x'"]
)
def test_a_question_about_a_command_ends(project, agent, line):
    assert agent.propose(line).question
    end_for_good(agent)
    assert not project.agent().propose(line).question


@pytest.mark.parametrize(
    ("line", "because"),
    [
        ("supervisor pause", "unasked"),
        ("rm -rf .", "cannot list"),
        ("git push https://me:hunter2hunter2@example.invalid/x.git", "secret"),
    ],
)
def test_for_some_calls_nothing_narrow_would_do(agent, policy, line, because):
    policy(GUARD)
    agent.propose(line)
    assert narrowing(agent).addition is None
    assert because in narrowing(agent).summary
    assert not any("--always" in way.command for way in why(agent).ways_out)


def test_nothing_is_offered_that_would_not_end_the_objection(agent, policy):
    policy('exempt = ["~/nothing"]\n[gates.verify-before-stop]\nrequire_clean = true\n')
    agent.change()
    agent.stop()
    assert narrowing(agent).addition is None


def test_a_broken_policy_is_not_written_over(agent, policy):
    agent.change()
    agent.stop()
    policy("exempt = [")
    with pytest.raises(UserError, match=r"policy\.toml.*not valid TOML"):
        narrowing(agent)


def test_the_past_shows_the_block_after_which_a_check_failed(project):
    saved = project.agent()
    saved.break_it()
    saved.stop()
    saved.run(TEST)
    project.write({"cart.py": FILES["cart.py"]})
    unrelated = project.agent()
    unrelated.change()
    unrelated.edit("test_cart.py", "(5, 3)", "(3, 5)")
    unrelated.stop()
    project.shell("git checkout .")
    annoyed = project.agent()
    annoyed.change()
    annoyed.stop()
    annoyed.run(TEST)
    annoyed.edit("cart.py", "count * price", "count")
    annoyed.run(TEST)

    trial = PastTrial(narrowing(annoyed))
    for agent in (saved, unrelated, annoyed):
        trial.run(agent.session, agent.records)
    first, second = trial.ended
    assert (first.id.session, second.id.session) == (saved.session, annoyed.session)
    assert "test_three" in first.then_failed
    assert not second.then_failed


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        ('gate = "shell-gard"\ncommands = "git push -f"', "line 2: unknown gate `shell-gard`"),
        ('gate = "shell-guard"', "would allow nothing"),
        ('project = "shop"\ntests = "test_a"', "must begin with / or ~/"),
        ('gate = "scatter"\ntests = "test_a"', "a table of their own"),
    ],
)
def test_a_faulty_exception_is_named(table, fault):
    with pytest.raises(UserError, match=fault):
        parse_policy(f"[[allow]]\n{table}".encode(), "policy.toml", DEFAULT_MODES)


def test_nothing_is_offered_where_another_pattern_takes_the_exemption_back(project, agent, policy):
    policy(f'exempt = ["/{project.path}/cart.py", "!cart.py"]\n')
    agent.change()
    agent.stop()
    assert narrowing(agent).addition is None
    assert "still says: cart.py changed" in narrowing(agent).summary


@pytest.mark.parametrize(
    ("gate", "more_policy", "act", "fact"),
    [
        ("read-before-edit", "", lambda agent: agent.propose("echo x >> cart.py"), "had not read cart.py"),
        ("scatter", HOME, lambda agent: agent.write("NOTES.md", "Deploy the canary."), "policy.toml, line 3"),
        ("protected-paths", "", lambda agent: agent.propose("cat ~/.netrc"), "would read ~/.netrc"),
        ("shell-guard", "", lambda agent: agent.propose("git stash clear"), "would run `git stash clear`"),
    ],
)
@pytest.mark.parametrize("way_out", [dismiss, end_for_good])
def test_each_gate_gives_facts_and_both_ways_out(agent, policy, gate, more_policy, act, fact, way_out):
    policy(f'[gates.{gate}]\nmode = "ask"\n{more_policy}')
    assert act(agent).question
    assert why(agent).gate == gate
    assert fact in facts(agent)
    way_out(agent)
    assert not act(agent).question


def test_a_room(project):
    project.commit({f"one/{name}": "#!/bin/sh\n" for name in ("TASK.md", "CHECK.md", "check.sh")})
    agent = project.agent(folder="one")
    for fact in ("had not read one/TASK.md", "The check of one had not passed"):
        assert agent.write("RESULT.md", "Done.\n").refusal
        assert fact in facts(agent)
        dismiss(agent)
    assert not agent.write("RESULT.md", "Done.\n").refusal


def test_a_publication():
    with MemoryHome(stores_log=True) as home:
        home.policy('[gates.verify-before-publish]\nmode = "deny"\n')
        project = Project(home)
        project.shell("git init -q --bare ../remote && git remote add origin ../remote && git push -q origin main")
        agent = project.agent()
        agent.break_it()
        agent.run(TEST)
        agent.run("git commit -qam wip")
        assert agent.propose("git push origin main").refusal
        assert "test_three" in facts(agent)
        assert narrowing(agent).addition is None
        dismiss(agent)
        assert not agent.propose("git push -u origin main").refusal
        project.assert_replays_exactly()


def test_a_question_in_prose_rests_on_the_end_of_its_message(agent, policy):
    policy('[gates.plain-question]\nmode = "deny"\n')
    message = "Much was done. " * 50 + "Shall I go on?"
    assert agent.stop(message).refusal
    assert facts(agent).endswith("Shall I go on?”")
    dismiss(agent)
    assert not agent.stop(message).refusal
