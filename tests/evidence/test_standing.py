"""Where a changed file stands, after a few edits and runs."""

import pytest

from supervisor import events
from supervisor.events import ABSENT, FileReach, FoundCheck, PolicyInForce, ProgramRan, Prompted, ReachSeen, Twin
from supervisor.evidence.debt import owed
from supervisor.evidence.remedies import quick_among
from supervisor.evidence.standing import Status
from supervisor.policy.models import Policy
from tests.state.log import TREE, SessionLog, check

LINT = check("ruff", "lint")
TYPES = check("mypy", "types")


@pytest.fixture
def log():
    return SessionLog()


def status(log, name="cart.py"):
    standing = owed(log.state).standings.get(log.change(name))
    return standing.status if standing else Status.SETTLED


def reach(log, **fields):
    log.add(ReachSeen(files=(FileReach(path=f"{TREE}/cart.py", **fields),)))


def declare(log, **keys):
    log.add(PolicyInForce(policy=Policy.model_validate(keys).to_json()))


@pytest.mark.parametrize(
    ("has_tests", "passed", "expected"),
    [
        (True, None, Status.DUE),
        (True, TYPES, Status.DUE),
        (True, check("cargo"), Status.DUE),
        (True, check(root="/shop/other"), Status.DUE),
        (True, check(), Status.SETTLED),
        (False, None, Status.DUE),
        (False, TYPES, Status.SETTLED),
        (False, LINT, Status.SETTLED),
        (False, check("ruff", "lint", targets=("/shop/tax.py",)), Status.UNREACHED),
        (False, check("cargo"), Status.UNREACHED),
    ],
)
def test_what_a_change_of_behaviour_needs(log, has_tests, passed, expected):
    log.edit("cart.py", "v0", "v1")
    reach(log, has_tests=has_tests)
    if passed:
        log.run(passed, "pass")
    assert status(log) == expected


def test_a_linter_is_not_enough_where_a_type_checker_is_to_be_had(log):
    log.add(events.ProjectSeen(tree=TREE, checks=(FoundCheck(command="mypy", kind="types", root=TREE),)))
    log.edit("cart.py", "v0", "v1")
    log.run(LINT, "pass")
    assert status(log) == Status.UNREACHED


def test_a_task_gives_each_language_only_what_its_own_runners_prove(log):
    log.edit("cart.py", "v0", "v1")
    reach(log, has_tests=True)
    log.run(check("check", task="check", inner=("ruff", "cargo")), "pass")
    assert status(log) == Status.DUE


def test_a_run_that_imports_rule_out_does_not_vouch(log):
    log.edit("cart.py", "v0", "v1")
    reach(log, has_tests=True)
    log.run(check(), "pass", call="tests")
    log.add(events.SightSeen(call="tests", step=0, blind_to=("/shop/cart.py",)))
    assert status(log) == Status.DUE


def test_no_check_is_demanded_of_another_language(log):
    log.edit("main.go", "v0", "v1")
    assert status(log, "main.go") == Status.UNCHECKABLE


@pytest.mark.parametrize("program", ["/shop/cart.py", "/shop/cart"])
def test_to_run_a_file_is_enough_only_where_no_test_reaches_it(log, program):
    log.edit("cart.py", "v0", "v1")
    log.add(ProgramRan(call="run", step=0, paths=(program,)))
    assert status(log) == Status.SETTLED
    reach(log, has_tests=True)
    assert status(log) == Status.DUE


@pytest.mark.parametrize(
    ("syntax", "behaviour", "expected"),
    [("a", "a", Status.SETTLED), ("b", "a", Status.SURFACE), ("b", "b", Status.DUE)],
)
@pytest.mark.parametrize("was_tested", [False, True])
def test_a_content_is_compared_with_the_last_that_had_evidence(log, was_tested, syntax, behaviour, expected):
    if was_tested:
        log.edit("cart.py", "v0", "v1")
        log.run(check(), "pass")
    log.edit("cart.py", "v1", "v2")
    log.parse("cart.py", "v1", syntax="a", behaviour="a")
    log.parse("cart.py", "v2", syntax=syntax, behaviour=behaviour)
    assert status(log) == expected


def test_a_comment_does_not_hide_an_unchecked_change_before_it(log):
    log.edit("cart.py", "v0", "v1")
    log.edit("cart.py", "v1", "v2")
    for digest, fingerprint in {"v0": "a", "v1": "b", "v2": "b"}.items():
        log.parse("cart.py", digest, syntax=fingerprint, behaviour=fingerprint)
    assert status(log) == Status.DUE


def test_a_suppression_after_the_tests_owes_only_the_linter(log):
    log.edit("cart.py", "v0", "v1")
    reach(log, has_tests=True)
    log.run(check(), "pass")
    log.edit("cart.py", "v1", "v2")
    log.parse("cart.py", "v1", syntax="a", behaviour="a")
    log.parse("cart.py", "v2", syntax="a", behaviour="a", suppressions="noqa")
    assert status(log) == Status.DUE
    log.run(LINT, "pass")
    assert status(log) == Status.SETTLED


@pytest.mark.parametrize(
    ("tests", "named", "expected"),
    [("pass", "cart.py", Status.LINT_FIX), ("pass", "tax.py", Status.DUE), (None, "cart.py", Status.DUE)],
)
def test_what_a_linter_asked_for_is_not_sent_back_to_the_tests(log, tests, named, expected):
    log.edit("cart.py", "v0", "v1")
    reach(log, has_tests=True)
    log.run(check(), tests)
    log.run(LINT, "fail", failing=(named,))
    log.edit("cart.py", "v1", "v2")
    log.run(LINT, "pass")
    assert status(log) == expected
    log.edit("cart.py", "v2", "v3")
    log.run(LINT, "pass")
    assert status(log) == Status.DUE


def test_a_pass_without_a_build_tag_does_not_displace_one_with_it(log):
    log.edit("live_test.go", "v0", "v1")
    log.run(check("go", tags=("live",)), "pass")
    log.run(check("go", tags=()), "pass", call="plain")
    log.add(events.SightSeen(call="plain", step=0, blind_to=("/shop/live_test.go",)))
    assert status(log, "live_test.go") == Status.SETTLED


def test_a_pass_holds_again_when_its_content_comes_back(log):
    log.edit("cart.py", "v0", "v1")
    log.run(check(), "pass")
    log.edit("cart.py", "v1", "v2")
    assert status(log) == Status.DUE
    log.edit("cart.py", "v2", "v1")
    assert status(log) == Status.SETTLED


def test_neither_a_formatter_nor_the_user_adds_to_the_debt(log):
    log.edit("cart.py", "v0", "v1")
    log.run(check(), "pass")
    log.edit("cart.py", "v1", "v2", formatted=True)
    log.add(events.FileSeen(path="/shop/cart.py", digest="v3"))
    assert status(log) == Status.SETTLED


def test_a_pass_while_the_change_was_put_away_says_nothing_of_it(log):
    log.edit("cart.py", "v0", "v1")
    log.add(events.FileSeen(path="/shop/cart.py", digest="v0"))
    log.run(check(), "pass")
    log.add(events.FileSeen(path="/shop/cart.py", digest="v1"))
    assert status(log) == Status.DUE


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("verdict", "expected"), [("pass", Status.SETTLED), (None, Status.DUE)])
def test_a_moved_file_keeps_its_evidence_and_its_debt(log, order, verdict, expected):
    log.edit("cart.py", "v0", "v1")
    log.run(check(), verdict)
    for half in [("cart.py", "v1", ABSENT), ("basket.py", ABSENT, "v1")][::order]:
        log.edit(*half)
    assert (status(log), status(log, "basket.py")) == (Status.SETTLED, expected)


@pytest.mark.parametrize("target", ["tmp/cart.py", "cart.py.bak"])
def test_to_move_code_out_of_the_way_is_to_delete_it(log, target):
    log.edit("cart.py", "v0", ABSENT)
    log.edit(target, ABSENT, "v0")
    assert status(log) == Status.DUE


@pytest.mark.parametrize(("is_same", "expected"), [(True, Status.SETTLED), (False, Status.UNCLEAR)])
def test_a_pass_in_a_copy_counts_if_the_two_were_compared(log, is_same, expected):
    log.edit("cart.py", "v0", "v1")
    in_copy = check(root="/copy", tree="/copy")
    log.run(in_copy, "pass", twin=Twin(folder="/copy", tree=TREE, has_same_content=is_same))
    assert status(log) == expected


@pytest.mark.parametrize("fields", [{"verdict": "unknown"}, {"verdict": "pass", "cached": True}])
def test_a_run_with_no_fresh_verdict_neither_pays_nor_accuses(log, fields):
    log.edit("cart.py", "v0", "v1")
    log.run(check(), **fields)
    assert status(log) == Status.UNCLEAR


def test_skip_waives_what_came_before_it_and_its_own_turn(log):
    log.edit("cart.py", "v0", "v1")
    log.add(Prompted(skip=True))
    log.add(Prompted(by_agent=True))
    log.edit("tax.py", "v0", "v1")
    log.add(Prompted())
    log.edit("till.py", "v0", "v1")
    assert [status(log, name) for name in ("cart.py", "tax.py", "till.py")] == [*[Status.WAIVED] * 2, Status.DUE]


def test_prose_scratch_files_and_exempt_files_owe_nothing(log):
    declare(log, exempt=["examples/**", "!examples/smoke.py"])
    for name in ("README.md", "tmp/try.py", "examples/demo.py", "examples/smoke.py"):
        log.edit(name, ABSENT, name)
    assert owed(log.state).unverified == ["/shop/examples/smoke.py"]


def test_a_declared_check_brings_prose_in_and_alone_covers_it(log):
    declare(log, checks=[{"command": "vale .", "covers": "*.md"}])
    log.edit("README.md", "v0", "v1")
    log.edit("cart.py", "v0", "v1")
    log.run(check("vale .", configured="vale ."), "pass")
    assert owed(log.state).unverified == ["/shop/cart.py"]
    log.edit("README.md", "v1", "v2")
    log.run(check(), "pass")
    assert owed(log.state).unverified == ["/shop/README.md"]


def test_a_check_that_is_declared_for_all_code_is_not_met_by_a_slice(log):
    declare(log, checks=[{"command": "pytest"}])
    log.edit("cart.py", "v0", "v1")
    log.run(check(targets=("/shop/test_cart.py",)), "pass")
    assert status(log) == Status.DUE


def test_the_usual_command_is_named_where_it_is_quick_and_else_a_narrow_one(log):
    log.run(check(), "pass", seconds=300)
    log.edit("cart.py", "v0", "v1")
    narrow = check(targets=("/shop/test_cart.py",))
    reach(
        log,
        has_tests=True,
        narrow_check=FoundCheck(command="pytest test_cart.py", kind="test", root=TREE, check=narrow),
    )
    remedies = owed(log.state).standings[log.change("cart.py")].remedies
    assert [quick_among(remedies, limit).command for limit in (600, 120)] == ["pytest", "pytest test_cart.py"]


def test_a_command_that_was_not_found_is_not_named_again(log):
    log.edit("cart.py", "v0", "v1")
    log.run(check(invocation="pytest"), None, missing=True)
    assert status(log) == Status.UNCHECKABLE


@pytest.mark.parametrize(
    ("found", "expected"),
    [(check(), Status.DUE), (TYPES, Status.UNCHECKABLE), (check(in_members=True), Status.UNCHECKABLE)],
)
def test_a_blind_check_is_named_only_if_a_new_test_would_make_it_see(log, found, expected):
    checks = (FoundCheck(command="make check", kind=found.kind, root=TREE, check=found),)
    log.add(events.ProjectSeen(tree=TREE, checks=checks))
    log.edit("cart.py", "v0", "v1")
    log.run(check(invocation="pytest"), None, missing=True)
    reach(log, blind_commands=("make check",))
    assert status(log) == expected
