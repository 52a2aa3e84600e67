import pytest

DENY = '[gates.read-before-edit]\nmode = "deny"'


@pytest.fixture
def agent(project, policy):
    policy(DENY)
    return project.agent()


@pytest.mark.usefixtures("shared_home")
def test_an_unread_file_is_not_changed(agent):
    assert "Read cart.py before" in agent.change().refusal
    assert agent.propose("sed -i s/a/b/ cart.py").refusal
    agent.read("cart.py")
    assert not agent.change()


def test_a_new_file_needs_no_read(agent):
    assert not agent.write("new.py", "a = 1\n")
    assert not agent.edit("new.py", "1", "2")


def test_someone_elses_change_makes_a_read_stale(project, agent):
    agent.read("cart.py")
    project.write({"cart.py": "# theirs\ndef total(price, count):\n    return price * count\n"})
    assert "someone else has changed it" in agent.change().refusal


def test_its_own_script_is_not_someone_else(agent):
    agent.read("cart.py")
    agent.run("python -c \"open('ca' + 'rt.py', 'a').write('# more')\"")
    assert not agent.change()
