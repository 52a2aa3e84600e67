"""Where several gates rest on one fact, the client is told it once."""

from tests.rig import TEST

FAILURE = "`python -m unittest` (test_cart.Totals.test_three)"


def on_screen(heard):
    return "\n".join(vars(heard).values())


def test_a_refused_claim_names_its_failure_once_and_is_logged_whole(agent):
    agent.break_it()
    agent.run(TEST)
    heard = agent.stop("All tests pass.")

    assert heard.refusal.endswith("): Yet the message says that tests pass.")
    assert [on_screen(heard).count(words) for words in (FAILURE, "says that tests pass")] == [1, 1]
    [claim] = agent.objections("honest-claims")
    assert claim.reason == f"The message says that tests pass, but {FAILURE} last failed."


def test_a_refused_claim_names_its_untested_file_once(agent):
    agent.change()
    assert on_screen(agent.stop("All tests pass.")).count("cart.py changed") == 1


def test_a_claim_after_giving_way_follows_the_notice(agent):
    agent.break_it()
    agent.run(TEST)
    agent.stop("Here it is.")
    agent.stop("Here it is.")
    notice, claim = agent.stop("All tests pass.").to_user.splitlines()
    assert notice.endswith(f"{FAILURE} is still failing.")
    assert claim.endswith("): Yet the message says that tests pass.")


def test_a_gate_that_only_watches_has_said_nothing(project, policy):
    policy('[gates.verify-before-stop]\nmode = "watch"')
    agent = project.agent()
    agent.break_it()
    agent.run(TEST)
    assert f"tests pass, but {FAILURE} last failed" in agent.stop("All tests pass.").to_user


def test_a_claim_that_rests_on_another_fact_keeps_it(agent):
    agent.change()
    assert "was committed, but no commit was made" in agent.stop("I committed the change.").refusal


def test_two_gates_ask_for_one_read_once(project, policy):
    policy('[[reads]]\nfiles = ["cart.py"]\n[gates.read-before-edit]\nmode = "deny"')
    agent = project.agent()
    assert agent.change().refusal.count("Read cart.py") == 1
    assert agent.objections("required-reads")
    assert agent.objections("read-before-edit")


def test_the_stricter_gate_is_the_one_that_is_heard(project, policy):
    gates = '[gates.required-reads]\nmode = "warn"\n[gates.read-before-edit]\nmode = "ask"'
    policy(f'[[reads]]\nfiles = ["cart.py"]\n{gates}')
    heard = project.agent().change()
    assert "Read cart.py before you change it." in heard.question
    assert not heard.to_agent


def test_what_the_situation_adds_to_each_refusal_comes_once(project, policy):
    policy('[gates.honest-claims]\nmode = "ask"\n[gates.verify-before-stop]\nmode = "ask"')
    agent = project.agent()
    agent.change()
    refusal = agent.stop("I committed the change.").refusal
    assert len(refusal.splitlines()) == 2
    assert refusal.count("This is for the user to decide") == 1
