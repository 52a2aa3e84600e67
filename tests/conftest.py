import pytest

from supervisor.daemon import control
from tests.rig import Home, Project


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the slow tests, and insist on the real clients")


def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("slow") and not config.getoption("--all"):
            item.add_marker(pytest.mark.skip(reason="slow: run scripts/test --all"))


@pytest.fixture(scope="session")
def shared_home():
    home = Home()
    home.cli("start")
    yield home
    home.close()


@pytest.fixture
def project(shared_home):
    """A project under a daemon that many tests share. Every session in it must replay to the same verdicts."""
    project = Project(shared_home)
    yield project
    shared_home.places.policy.unlink(missing_ok=True)
    if control.status(shared_home.places).pauses:
        control.ask(shared_home.places, "record", b"resumed\n{}")
    project.assert_replays_exactly()


@pytest.fixture
def policy(shared_home, project):
    return shared_home.policy


@pytest.fixture
def agent(project):
    return project.agent()


@pytest.fixture
def home():
    """A home of the test's own, with no daemon yet."""
    home = Home()
    yield home
    home.close()
