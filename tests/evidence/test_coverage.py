"""What a pass of a check is worth for a file."""

import pytest

from supervisor.evidence.coverage import Declared, Mark, Purpose, is_unsure, vouchers_from, vouchers_of
from supervisor.state.selections import CheckScope
from tests.state.log import TREE, SessionLog, check

SCRIPT = "/shop/api/run.sh"
OWN_SCRIPT = check("./ci.sh", configured="./ci.sh")
DECLARED_ELSEWHERE = check(root="/shop/web", configured="pytest web")
SHELLCHECK = check("shellcheck", "lint", targets=(SCRIPT,))
SHELLCHECK_FROM_ELSEWHERE = check("shellcheck", "lint", root="/shop/web", targets=(SCRIPT,))


def worth(check, purpose):
    return vouchers_from(CheckScope.of(check), SCRIPT, TREE, purpose)


@pytest.mark.parametrize("purpose", [Purpose.CREDIT, Purpose.PREDICT])
@pytest.mark.parametrize(
    ("check", "vouchers"),
    [
        (check(), {"test"}),
        (check("mypy", "types", root="/shop/api"), {"types"}),
        (check(root="/shop/web"), set()),
        (check(root="/shop/ap"), set()),
        (check(tree="/worktree"), set()),
        (check(configured="pytest -q"), {"test", Declared("pytest -q")}),
        (OWN_SCRIPT, {Declared("./ci.sh")}),
        (DECLARED_ELSEWHERE, {Declared("pytest web")}),
        (SHELLCHECK, {Mark.SHELL_CHECKED}),
        (check("shellcheck", "lint", targets=("/shop/other.sh",)), set()),
    ],
)
def test_what_a_pass_is_worth(check, vouchers, purpose):
    assert worth(check, purpose) == vouchers


def test_the_corners_in_which_the_purposes_differ():
    assert worth(SHELLCHECK_FROM_ELSEWHERE, Purpose.CREDIT) == set()
    assert worth(SHELLCHECK_FROM_ELSEWHERE, Purpose.PREDICT) == {Mark.SHELL_CHECKED}
    assert worth(SHELLCHECK, Purpose.ESTIMATE) == {"lint"}
    assert worth(OWN_SCRIPT, Purpose.ESTIMATE) == {"test", Declared("./ci.sh")}
    assert worth(DECLARED_ELSEWHERE, Purpose.ESTIMATE) == set()


def test_vouchers_follow_the_content_however_often_they_are_asked_for():
    log = SessionLog()
    log.edit("cart.py", "v0", "v1")
    change = log.change("cart.py")
    log.run(check("ruff", "lint"), "pass")
    assert vouchers_of(change) == {"lint"}
    log.run(check(), "pass")
    assert vouchers_of(change) == {"lint", "test"}
    log.edit("cart.py", "v1", "v2")
    assert vouchers_of(change) == set()
    log.edit("cart.py", "v2", "v1")
    log.edit("cart.py", "v1", "v3", formatted=True)
    assert vouchers_of(change) == {"lint", "test"}


@pytest.mark.parametrize(("root", "is_in_doubt"), [(TREE, True), ("/shop/web", False)])
def test_an_unsure_edit_leaves_in_doubt_only_a_change_that_had_a_voucher(root, is_in_doubt):
    log = SessionLog()
    log.edit("cart.py", "v0", "v1")
    log.run(check(root=root), "pass")
    log.edit("cart.py", "", "", unsure=True)
    log.edit("cart.py", "", "", unsure=True)
    assert is_unsure(log.change("cart.py")) == is_in_doubt
