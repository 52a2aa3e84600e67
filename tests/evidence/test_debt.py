"""What a session owes, after a few edits and runs."""

import pytest

from supervisor.events import PolicyInForce, Prompted
from supervisor.evidence.debt import owed
from supervisor.evidence.doubt import is_in_doubt
from supervisor.evidence.requirements import quickest_seconds
from supervisor.policy.models import Policy
from tests.state.log import SessionLog, check

LINT = check("ruff", "lint")
ONE_TEST = check(filters=("-k cart",))


@pytest.fixture
def log():
    return SessionLog()


def test_code_owes_tests_and_prose_nothing(log):
    log.edit("cart.py", "v0", "v1")
    log.edit("README.md", "v0", "v1")
    log.run(LINT, "pass")
    assert owed(log.state).unverified == ["/shop/cart.py"]
    log.run(check(), "pass")
    assert owed(log.state).unverified == []


def test_a_run_with_no_verdict_neither_pays_nor_accuses(log):
    log.edit("cart.py", "v0", "v1")
    log.run(check(), "unknown")
    debt = owed(log.state)
    assert list(debt.unclear) == [log.change("cart.py")]
    assert not debt.unchecked


def test_a_declared_check_brings_prose_in_and_alone_covers_it(log):
    policy = Policy.model_validate({"checks": [{"command": "vale .", "covers": "*.md"}]})
    log.add(PolicyInForce(policy=policy.to_json()))
    log.edit("README.md", "v0", "v1")
    log.run(check(), "pass")
    assert owed(log.state).unverified == ["/shop/README.md"]
    log.run(check("vale .", configured="vale ."), "pass")
    assert owed(log.state).unverified == []


@pytest.mark.parametrize(("failing", "is_own"), [(("test_old",), False), (("test_new",), True)])
def test_only_a_failure_that_is_new_is_the_sessions_own(log, failing, is_own):
    log.run(check(), "fail", failed=1, failing=("test_old",))
    log.edit("cart.py", "v0", "v1")
    log.run(check(), "fail", failed=1, failing=failing)
    debt = owed(log.state)
    assert bool(debt.red) == is_own
    assert bool(debt.failing_as_before) != is_own


@pytest.mark.parametrize(("named", "is_own"), [("./cart.py", True), ("./tax.py", False)])
def test_a_linter_blames_only_the_files_that_it_names(log, named, is_own):
    log.edit("cart.py", "v0", "v1")
    log.run(LINT, "fail", failing=(named,))
    assert bool(owed(log.state).red) == is_own


def test_a_narrower_pass_casts_doubt_only_on_changed_code_and_in_a_later_turn(log):
    log.edit("cart.py", "v0", "v1")
    log.run(check(), "fail")
    [failure] = log.state.checks.red
    log.edit("cart.py", "v1", "v2")
    log.run(ONE_TEST, "pass")
    assert not is_in_doubt(log.state, failure)
    log.add(Prompted())
    assert not is_in_doubt(log.state, failure)
    log.run(ONE_TEST, "pass")
    assert is_in_doubt(log.state, failure)
    assert not owed(log.state).red

    log.run(check(), "fail")
    log.add(Prompted())
    log.run(ONE_TEST, "pass")
    assert owed(log.state).red


def test_the_cost_of_a_change_is_that_of_the_quickest_check_that_would_do(log):
    log.run(check(), "pass", seconds=300)
    log.run(ONE_TEST, "pass", seconds=20)
    log.run(LINT, "pass", seconds=1)
    log.edit("cart.py", "v0", "v1")
    assert quickest_seconds(log.state, log.change("cart.py")) == 20
