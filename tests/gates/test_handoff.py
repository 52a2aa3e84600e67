import pytest

HOME = '[[homes]]\nfile = "docs/rules.md"\nwords = ["deploy", "rollback", "canary", "helm"]\n'
NOTES = "Deploy the canary, with a rollback ready.\n"


@pytest.mark.parametrize(
    ("act", "scatters"),
    [
        (lambda agent: agent.write("NOTES.md", NOTES), True),
        (lambda agent: agent.propose(f"cat > notes.txt <<'END'\n{NOTES}END"), True),
        (lambda agent: agent.write("docs/rules.md", NOTES), False),
        (lambda agent: agent.write("NOTES.md", "Deploy the canary."), False),
        (lambda agent: agent.write("NOTES.md", f"{NOTES}See docs/rules.md."), False),
        (lambda agent: agent.write("ship.py", f"# {NOTES}"), False),
        (lambda agent: agent.write("CHANGELOG.md", NOTES), False),
    ],
)
def test_notes_are_pointed_home(project, policy, act, scatters):
    policy(HOME)
    assert ("home is docs/rules.md" in act(project.agent()).to_agent) == scatters


def test_a_long_session_is_told_once(project, policy):
    policy("handoff_after_calls = 2\n")
    agent, heard = project.agent(), []
    for _ in range(3):
        agent.read("cart.py")
        heard.append("handoff" in agent.stop().to_user)
    assert heard == [False, True, False]
