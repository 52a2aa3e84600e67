"""What the folds record."""

import pytest

from supervisor import events
from supervisor.events import Decided, Decision, Objection, Override
from supervisor.state.point import Point
from supervisor.state.reads import Knowledge
from tests.state.log import SessionLog, check


@pytest.fixture
def log():
    return SessionLog()


def decided(*, agent="", call="", **findings):
    return Decided(agent=agent, call=call, saw=1, by="test", verdict=Decision(**findings))


def test_an_edit_that_a_scan_reports_late_takes_its_place_among_the_versions(log):
    log.add(events.CallStarted(call="script", tool="Bash", action="shell"))
    log.edit("cart.py", "v1", "v2")
    log.edit("cart.py", "v0", "v1", call="script", step=0)
    assert [version.digest for version in log.change("cart.py").versions] == ["v0", "v1", "v2"]


def test_a_change_is_undone_when_someone_else_puts_the_original_back(log):
    log.edit("cart.py", "v0", "v1")
    assert not log.change("cart.py").undone
    log.add(events.FileSeen(path="/shop/cart.py", digest="v0"))
    assert log.change("cart.py").undone


def test_a_late_verdict_keeps_the_point_of_its_run(log):
    log.run(check(), "unknown", call="slow", running=True)
    log.edit("cart.py", "v0", "v1")
    log.run(check(), "pass", call="slow")
    assert not log.state.checks.unknown
    assert log.state.checks.last_test_pass < log.change("cart.py").point


def test_a_failure_is_red_until_a_pass_selects_as_much(log):
    log.run(check(targets=("/shop/tests",)), "fail")
    log.run(check(filters=("-k cart",)), "pass")
    assert log.state.checks.red
    log.run(check(), "pass")
    assert not log.state.checks.red


@pytest.mark.parametrize(
    ("override", "is_news"),
    [
        (Override(gate="any-gate", how="bound", subjects=("review",)), True),
        (Override(gate="any-gate", how="bound", subjects=("/shop/README.md",)), False),
        (Override(gate="any-gate", how="pause"), False),
    ],
)
def test_giving_way_on_a_contract_is_news_whichever_gate_does_it(log, override, is_news):
    log.add(events.AgentStarted(agent="abcdefgh", name="auditor"))
    log.add(events.ContractSeen(agent="abcdefgh", name="review", missing=("a ruling",)))
    log.add(decided(agent="abcdefgh", overrides=(override,)))
    told_to_user = [news.text for news in log.state.news if news.to == "user"]
    assert told_to_user == (["The subagent auditor (abcdef) never met its contract."] if is_news else [])


def test_refusals_count_once_a_decision_and_afresh_after_progress(log):
    objection = Objection(gate="any-gate", mode="deny", reason="Read it.", subjects=("/shop/README.md",))
    log.add(decided(call="1", objections=(objection, objection)))
    log.add(decided(call="2", objections=(objection,)))
    assert log.state.refusals.count("any-gate", agent="") == 2
    assert not log.state.refusals.is_at_stop_bound(agent="")
    log.add(events.FileRead(path="/shop/README.md"))
    assert log.state.refusals.count("any-gate", agent="") == 0


def test_going_on_live_after_an_import_is_a_gap(log):
    log.add(events.Prompted(), origin="import")
    log.add(events.HookRan(command="a mere count"))
    assert not log.state.last_gap_at
    log.add(events.Prompted())
    assert log.state.last_gap_at == log.state.position


@pytest.mark.parametrize(
    ("ranges", "unread"),
    [(None, []), ([], [(1, 9)]), ([(1, 3), (6, 6)], [(4, 5), (7, 9)]), ([(2, 20)], [(1, 1)]), ([(12, 20)], [(1, 9)])],
)
def test_the_lines_that_are_unread(ranges, unread):
    assert Knowledge("v1", ranges, lines=9).unread() == unread


def test_a_point_is_spelled_as_stored_causes_have_it():
    assert f"{Point(12, 3)}" == "(12, 3)"
