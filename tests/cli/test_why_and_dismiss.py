"""`why` and `dismiss` as the user types them, against a real daemon or none."""

import shutil
import subprocess

import pytest

from tests.past import Past
from tests.rig import TEST, Project, need, write

GUARD = '[[guards]]\ncommand = "git push"\n'


@pytest.fixture
def cli(shared_home, project):
    return lambda *args, expect=0: shared_home.cli(*args, cwd=project.path, expect=expect)


def test_why_explains_the_projects_last_objection_whichever_session_had_it(shared_home, project, agent, cli):
    assert "No gate has objected" in cli("why")
    assert "No gate has objected" in cli("dismiss", expect=1)
    parallel = project.agent()
    parallel.propose("git push --force \x1b[2J")
    assert "\x1b" not in cli("why")
    agent.change()
    agent.stop()
    parallel.run("ls")
    project.agent("Hello.").stop("Hello.")
    elsewhere = Project(shared_home).agent()
    elsewhere.propose("git stash clear")

    said = cli("why")
    assert said.startswith("verify-before-stop refused to let the agent end its turn.")
    assert "cart.py was edited" in said
    account = shared_home.json("why", cwd=project.path)["objection"]
    assert (account["session"], account["mend"]) == (agent.session, f"Run `{TEST}`.")
    assert cli("why", account["id"]).splitlines()[0] == said.splitlines()[0]
    assert "force push" in cli("why", parallel.session[:8])
    assert "that session has" in cli("why", f"{agent.session}:99", expect=2)


def test_what_is_dismissed_is_waived_wherever_it_shows(shared_home, project, agent, cli):
    agent.change()
    agent.stop()
    assert "Waived, and so not verified: cart.py" in cli("dismiss")
    assert "already" in cli("dismiss")
    assert not agent.run("git commit -qam tidy").refusal

    assert shared_home.json("verify", cwd=project.path, expect=1)["waived"] == [str(project.path / "cart.py")]
    (file,) = shared_home.json("verify", "--commits", "HEAD~1..HEAD", cwd=project.path, expect=1)["files"]
    assert file["evidence"] == "waived"
    assert "wrong, which waives cart.py" in cli("replay", agent.session)


def test_always_plans_and_then_writes_what_holds_at_the_next_hook(shared_home, project, agent, policy, cli):
    text = f"# Mine.\n{GUARD}"
    policy(text)
    agent.propose("git push origin topic")
    plan = cli("dismiss", "--always", expect=1)
    assert '+commands = ["git push origin topic"]' in plan
    assert "removed 1 block" in plan
    assert shared_home.places.policy.read_text() == text

    cli("dismiss", "--always", "--apply")
    assert shared_home.places.policy.read_text().startswith(text)
    assert not project.agent().propose("git push origin topic").refusal
    assert "says so already" in cli("dismiss", "--always", "--apply")


@pytest.mark.slow
def test_a_receipt_keeps_it_as_waived(shared_home, project, agent, cli):
    agent.change()
    agent.propose("git commit -qam tidy")
    cli("dismiss")
    agent.run("git commit -qam tidy")
    cli("receipt", expect=None)
    note = subprocess.check_output(["git", "notes", "--ref=supervisor", "show", "HEAD^{tree}"], cwd=project.path)
    assert b"waived" in note


@pytest.mark.slow
def test_with_the_daemon_down_and_a_linked_policy_from_windows(home):
    project = Project(home)
    target = home.root / "dotfiles/policy.toml"
    write(target.parent, {target.name: b'\xef\xbb\xbf# Mine.\r\nexempt = [\r\n  "old/**",  # Frozen.\r\n]\r\n'})
    home.places.config.mkdir(parents=True)
    home.places.policy.symlink_to(target)
    home.cli("start")
    agent = project.agent()
    agent.change()
    agent.stop()
    home.cli("stop")

    assert "cart.py was edited" in home.cli("why", cwd=project.path)
    home.cli("dismiss", "--always", "--apply", cwd=project.path)
    content = target.read_bytes()
    assert home.places.policy.is_symlink()
    assert content.startswith(b'\xef\xbb\xbf# Mine.\r\nexempt = [\r\n  "old/**",  # Frozen.\r\n')
    assert content.endswith(b'/cart.py",\r\n]\r\n')
    home.cli("start")
    assert not agent.stop().refusal
    home.cli("replay", agent.session, "--check")


@pytest.mark.slow
@pytest.mark.end_to_end
def test_in_a_sandbox_why_answers_and_dismiss_is_left_to_the_user(request, home):
    works = shutil.which("bwrap") and subprocess.run(["bwrap", "--ro-bind", "/", "/", "true"]).returncode == 0
    need(request, works, "bubblewrap, and the right to make namespaces")
    project = Project(home)
    agent = project.agent()
    agent.change()
    agent.stop()

    def sandboxed(command):
        hidden_socket = ["--ro-bind", "/dev/null", home.places.socket]
        line = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", *hidden_socket, "supervisor", command]
        return subprocess.run(line, cwd=project.path, env=home.environment, capture_output=True, text=True)

    assert "cart.py was edited" in sandboxed("why").stdout
    assert "terminal of their own" in sandboxed("dismiss").stderr
    assert agent.stop().refusal


@pytest.mark.slow
def test_an_imported_session_stays_one_and_can_be_imported_further(home):
    project = Project(home)
    past = Past(home, project.path).run(TEST, "Ran 2 tests in 0.1s\n\nOK").read("cart.py").edit().stop()
    past.save()
    home.cli("import")
    assert "would have objected" in home.cli("why", cwd=project.path)
    assert "cart.py" in home.cli("dismiss", cwd=project.path)

    past.prompt("Thanks.").stop().save()
    assert home.json("import")["events"]
    outcome = home.json("verify", cwd=project.path, expect=1)
    assert (outcome["waived"], outcome["gaps"]) == ([str(project.path / "cart.py")], [])
    home.cli("replay", "last", "--check")


@pytest.mark.slow
def test_the_trial_tells_of_a_check_that_was_failing_and_verify_of_what_is_exempt(project, policy, cli):
    policy("")
    red = project.agent()
    red.break_it()
    red.run(TEST)
    red.stop()
    project.shell("git checkout cart.py")
    agent = project.agent()
    agent.change()
    agent.stop()
    plan = cli("dismiss", "--always", "--apply")
    (line,) = [line for line in plan.splitlines() if red.session[:8] in line]
    assert f"with `{TEST}` (" in line
    assert "already failing at 1 of them" in plan
    agent.stop()
    assert "No check is owed for cart.py: exempt." in cli("verify", agent.session)


def test_objections_with_one_reason_are_told_apart_and_a_cleared_session_is_named(agent, policy, cli):
    policy(GUARD)
    agent.propose("git push origin one")
    agent.propose("git push origin two")
    assert "own-guards, on `git push origin one`: " in cli("why")
    agent.send("SessionEnd", reason="clear")
    assert "That session was cleared since." in cli("dismiss")
