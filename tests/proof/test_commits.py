"""The evidence on a branch's files, from sessions that ran against the pipeline in memory."""

import pytest

from supervisor.clients.claude.puppet import shell_result
from supervisor.events import CoverageSeen, FileCoverage
from supervisor.proof.commits import prove_by_log
from supervisor.proof.ranges import range_named
from supervisor.proof.results import FileProof, RunProof
from supervisor.proof.stored_log import StoredLog
from tests.rig import FILES, TEST, Project

PASSED = "..\n------\nRan 2 tests in 0.001s\n\nOK"
FAILED = "FAIL: test_three (test_cart.Totals.test_three)\n------\nRan 2 tests in 0.001s\n\nFAILED (failures=1)"
CHANGED_CART = FILES["cart.py"].replace("price * count", "count * price")
TAX = {
    "tax.py": "def tax(price):\n    return price // 5\n",
    "test_tax.py": "import unittest\n\nfrom tax import tax\n\n\nclass Taxes(unittest.TestCase):\n"
    "    def test_ten(self):\n        self.assertEqual(tax(10), 2)\n",
}
slow = pytest.mark.slow


def proof_of(project, name="main..work", receipts=()):
    log = StoredLog(project.home.engine.log.connection.connection.driver_connection)
    return prove_by_log(range_named(str(project.path), name), project.home.places, receipts, log, projection_file=None)


def evidence(project, name="main..work"):
    return {file.path: file.evidence for file in proof_of(project, name).files}


def only_file(project, name="main..work"):
    [file] = proof_of(project, name).files
    return file


def commit(project):
    project.shell("git add -A && git commit -qm work")


def on_a_branch(project, base_files=None):
    if base_files:
        project.commit(base_files)
    project.shell("git switch -qc work")
    return project.agent()


def change_and_test(agent):
    agent.change()
    agent.report(TEST, PASSED)


@pytest.fixture
def agent(project):
    return on_a_branch(project)


def test_a_tested_file_names_its_run_until_someone_edits_it_by_hand(project, agent):
    agent.change()
    agent.run(TEST)
    commit(project)
    file = only_file(project)
    assert (file.evidence, file.run.command, file.run.passed, file.run.session) == ("tested", TEST, 2, agent.session)
    assert proof_of(project).is_verified

    project.commit({"cart.py": CHANGED_CART.replace("count * price", "count * price + 0")})
    agent.stop()  # The session sees the new content, and does not hold it against the agent.
    assert evidence(project) == {"cart.py": "unchecked"}
    assert evidence(project, "work~1") == {"cart.py": "tested"}
    assert not proof_of(project).is_verified


def test_each_content_has_its_own_evidence(project, agent):
    agent.break_it()
    agent.report(TEST, FAILED, status=1)
    commit(project)
    agent.edit("cart.py", "price + count", "count * price")
    agent.report(TEST, PASSED)
    commit(project)
    assert evidence(project) == {"cart.py": "tested"}
    broken = only_file(project, "work~1")
    assert (broken.evidence, broken.run.failed) == ("failing", 1)


def test_a_later_failure_outweighs_a_pass_and_a_later_pass_that_failure(project, agent):
    change_and_test(agent)
    commit(project)

    def another_session_runs(command, output, status):
        project.write({"cart.py": FILES["cart.py"]})
        other = project.agent()
        other.change()
        other.report(command, output, status)

    another_session_runs(TEST, FAILED, 1)
    assert evidence(project) == {"cart.py": "failing"}
    another_session_runs("ruff check", "All checks passed!", 0)
    assert evidence(project) == {"cart.py": "failing"}
    another_session_runs(TEST, PASSED, 0)
    assert evidence(project) == {"cart.py": "tested"}


def test_the_same_bytes_prove_nothing_in_another_project_or_at_another_path(project, agent):
    change_and_test(Project(project.home).agent())
    agent.write("basket.py", CHANGED_CART)
    agent.write("test_basket.py", FILES["test_cart.py"].replace("cart", "basket"))
    agent.report(TEST, PASSED)
    project.commit({"cart.py": CHANGED_CART})
    assert evidence(project) == {"basket.py": "tested", "test_basket.py": "tested", "cart.py": "unchecked"}


def test_a_worktree_counts_after_it_is_removed(project):
    project.shell("git worktree add -q ../side -b work")
    agent = project.agent(folder="../side")
    change_and_test(agent.subagent())
    agent.edit("test_cart.py", "total(0, 0)", "total(0, 1)")
    project.shell("git -C ../side commit -qam work && git worktree remove ../side")
    agent.folder = project.path
    agent.stop()
    assert evidence(project) == {"cart.py": "tested", "test_cart.py": "unchecked"}


def test_prose_exempt_files_comments_and_modes_owe_nothing(project, policy):
    policy('exempt = ["examples/**"]\n')
    project.shell("git switch -qc work && chmod +x test_cart.py")
    commented = '"""The cart\'s sums."""\n\n\ndef total(\n    price, count,\n):\n    return (price * count)  # "Net".\n'
    project.commit({"README.md": "# Shop\n", "examples/demo.py": "print(1)\n", "cart.py": commented})
    proof = proof_of(project)
    reasons = {file.path: file.unneeded for file in proof.files}
    assert reasons == {
        "README.md": "prose",
        "examples/demo.py": "exempt",
        "cart.py": "cosmetic",
        "test_cart.py": "cosmetic",
    }
    assert proof.is_verified


def test_a_comment_keeps_the_evidence_and_gives_none(project, agent):
    change_and_test(agent)
    project.agent().edit("cart.py", "def total", "# Sums.\ndef total")
    commit(project)
    assert evidence(project) == {"cart.py": "tested"}
    project.commit({"cart.py": f"# By hand.\n{CHANGED_CART}"})
    assert evidence(project) == {"cart.py": "tested"}

    project.write({"cart.py": "def total(price, count):\n    return 0\n"})
    other = project.agent()
    other.edit("cart.py", "def total", "# Sums.\ndef total")
    commit(project)
    assert evidence(project) == {"cart.py": "unchecked"}


@slow
def test_linted_wording_is_enough_only_on_top_of_what_was_sound(project):
    greeting = FILES["cart.py"] + '\n\ndef greet():\n    print("Welcome to the shop.")\n'
    project.commit({"cart.py": greeting})
    for by_hand, is_verified in ((greeting, True), (greeting.replace("*", "+"), False)):
        project.shell("git switch -qC work main")
        project.write({"cart.py": by_hand})
        agent = project.agent()
        agent.edit("cart.py", "Welcome to the shop.", "Welcome to our little shop.")
        agent.report("ruff check", "All checks passed!")
        commit(project)
        assert (only_file(project).evidence, proof_of(project).is_verified) == ("linted", is_verified)


def test_a_failure_falls_on_the_code_that_brought_it(project):
    agent = on_a_branch(project, TAX)
    change_and_test(agent)
    commit(project)
    agent.edit("tax.py", "// 5", "// 2")
    agent.run(TEST)
    assert evidence(project) == {"cart.py": "tested"}
    commit(project)
    assert evidence(project) == {"cart.py": "tested", "tax.py": "failing"}


@slow
def test_a_failed_test_that_has_not_run_again_still_counts(project, agent):
    agent.break_it()
    agent.run(TEST)
    agent.edit("cart.py", "price + count", "count + price")
    agent.run(f"{TEST} -k none")
    commit(project)
    assert evidence(project) == {"cart.py": "failing"}


@slow
def test_an_old_failure_is_not_the_changes(project):
    agent = on_a_branch(project, TAX | {"tax.py": "def tax(price):\n    return 0\n"})
    agent.run(TEST)
    agent.change()
    agent.run(TEST)
    commit(project)
    file = only_file(project)
    assert (file.evidence, file.is_enough, file.run.failed) == ("tested", True, 1)


def test_waived_work_is_not_verified(project, agent):
    agent.prompt("supervisor: skip")
    agent.change()
    commit(project)
    assert evidence(project) == {"cart.py": "waived"}
    assert not proof_of(project).is_verified


def test_a_rebase_or_squash_keeps_the_evidence_and_owns_up_to_files_tested_apart(project):
    first = on_a_branch(project, TAX)
    change_and_test(first)
    commit(project)
    project.shell("git switch -qc other main")
    second = project.agent()
    second.edit("tax.py", "price // 5", "price * 2 // 10")
    second.report(TEST, PASSED)
    commit(project)
    project.shell("git rebase -q other work && git reset -q --soft main && git commit -qm both")
    proof = proof_of(project)
    assert (proof.is_verified, proof.tested_apart) == (True, True)

    project.shell("git reset -q main && git checkout -q cart.py")
    change_and_test(second)
    commit(project)
    assert not proof_of(project).tested_apart


def test_a_move_takes_evidence_along_but_not_its_importers(project, agent):
    agent.write("fee.py", "def fee():\n    return 2\n")
    agent.run("python fee.py")
    commit(project)
    project.shell("git mv fee.py charge.py && git commit -qm move")
    assert evidence(project) == {"charge.py": "ran"}
    assert only_file(project, "work").unneeded == "moved"

    project.shell("git mv cart.py basket.py && git commit -qm move")
    file = only_file(project, "work")
    assert (file.moved_from, file.evidence, file.is_finding) == ("cart.py", "unchecked", True)
    project.shell("git mv charge.py charge.py.bak && git commit -qm away")
    assert evidence(project, "work") == {"charge.py": "unchecked", "charge.py.bak": "unneeded"}


def test_deleted_and_skipped_tests_are_counted(project):
    agent = on_a_branch(project, TAX)
    agent.run("rm test_tax.py tax.py")
    agent.edit("test_cart.py", "    def test_none", '    @unittest.skip("later")\n    def test_none')
    agent.run(TEST)
    commit(project)
    files = {file.path: file for file in proof_of(project).files}
    assert (files["tax.py"].change, files["tax.py"].is_enough) == ("deleted", True)
    assert files["test_tax.py"].tests_added == -1
    assert (files["test_cart.py"].skips_added, files["test_cart.py"].run.skipped) == (1, 1)


@slow
def test_a_dependent_package_that_was_not_checked_is_named(project):
    def package(name, needs=""):
        manifest = f'{{"name": "@shop/{name}", "scripts": {{"test": "node --test"}}, "dependencies": {{{needs}}}}}'
        test = 'import "./index.js";\n'
        return {
            f"{name}/package.json": manifest,
            f"{name}/index.js": "export const n = 1;\n",
            f"{name}/a.test.js": test,
        }

    workspace = {"package.json": '{"workspaces": ["*"]}'} | package("core") | package("docs")
    agent = on_a_branch(project, workspace | package("api", '"@shop/core": "*"') | package("web", '"@shop/api": "*"'))
    agent.edit("core/index.js", "1", "2")
    agent.report("cd core && npm test", "# pass 1\n# fail 0")
    commit(project)
    assert only_file(project).unchecked_dependents == ("api", "web")
    agent.report("npm test --workspace=@shop/web", "# pass 1\n# fail 0")
    assert only_file(project).unchecked_dependents == ("api",)


@slow
@pytest.mark.parametrize(
    ("setup", "content"),
    [
        ("echo '*.py text eol=crlf' >.gitattributes", CHANGED_CART.replace("\n", "\r\n")),
        ("echo '*.py filter=hide' >.gitattributes && git config filter.hide.clean 'tr a-z n-za-m'", CHANGED_CART),
        ("rm -rf .git && git init -q --object-format=sha256", CHANGED_CART),
    ],
)
def test_git_may_store_other_bytes_or_ids_than_the_log_has(project, setup, content):
    project.shell(f"{setup} && git add -A && git add --renormalize . && git commit -qm setup")
    agent = on_a_branch(project)
    agent.write("cart.py", content)
    agent.report(TEST, PASSED)
    commit(project)
    assert evidence(project) == {"cart.py": "tested"}
    project.commit({"cart.py": content.replace("*", "+")})
    project.shell("git update-index --assume-unchanged cart.py")
    project.write({"cart.py": content})
    assert evidence(project) == {"cart.py": "unchecked"}


def test_submodules_links_odd_names_and_configuration(project):
    project.shell(
        "git switch -qc work && ln -s cart.py basket.py && echo 1 >$'a\\n\"b\" \\xff.py' && echo 'a = 1' >shop.toml && "
        "git add -A && git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),vendor && git commit -qm odd"
    )
    files = {file.path: (file.evidence, file.is_finding) for file in proof_of(project).files}
    assert files == {
        "basket.py": ("unknown", True),
        "vendor": ("unknown", True),
        'a\n"b" \\xff.py': ("unchecked", True),
        "shop.toml": ("unchecked", False),
    }


def test_of_a_receipt_and_the_log_the_later_speaks(project, agent):
    agent.break_it()
    agent.report(TEST, FAILED, status=1)
    commit(project)
    failed = only_file(project)

    def with_receipt(*, seconds_later, blob=failed.blob):
        run = RunProof(command=TEST, kind="test", time=failed.run.time + seconds_later)
        receipt = FileProof(path="cart.py", blob=blob, evidence="tested", is_enough=True, run=run)
        [file] = proof_of(project, receipts=[receipt]).files
        return file.evidence, file.from_receipt

    assert with_receipt(seconds_later=1) == ("tested", True)
    assert with_receipt(seconds_later=-1) == ("failing", False)
    assert with_receipt(seconds_later=1, blob="1" * 40) == ("failing", False)


def test_a_failure_in_an_older_receipt_yields_to_the_pass_in_a_newer_one(project, agent):
    change_and_test(agent)
    commit(project)
    own = only_file(project)

    def receipt(*, seconds_later, **changes):
        return own.model_copy(
            update={"run": own.run.model_copy(update={"time": own.run.time + seconds_later}), **changes}
        )

    failure = receipt(seconds_later=1, evidence="failing", is_enough=False)
    assert not proof_of(project, receipts=[failure]).is_verified
    assert proof_of(project, receipts=[receipt(seconds_later=2), failure]).is_verified


@slow
def test_configuration_is_a_finding_once_a_declared_check_covers_it(project, policy):
    project.shell("git switch -qc work")
    project.commit({"schema.json": "{}"})
    assert proof_of(project).is_verified
    policy('[[checks]]\ncommand = "make schema"\ncovers = ["schema.json"]\n')
    assert not proof_of(project).is_verified


@slow
def test_a_move_that_was_tested_is_verified_and_half_of_one_is_not(project, agent):
    agent.run("mv cart.py basket.py")
    agent.edit("test_cart.py", "from cart", "from basket")
    project.shell("git commit -qm half cart.py")
    assert evidence(project) == {"cart.py": "unchecked"}
    agent.run(TEST)
    commit(project)
    assert evidence(project) == {"basket.py": "tested", "test_cart.py": "tested"}


@slow
def test_lines_that_no_test_ran_are_kept_with_their_content(project, agent):
    change_and_test(agent)
    commit(project)
    measured = FileCoverage(path=f"{project.path}/cart.py", digest=only_file(project).blob[:16], unreached=((2, 2),))
    project.home.engine.sessions.append(agent.session, [CoverageSeen(files=(measured,))], time=0)
    assert only_file(project).unreached == ((2, 2),)
    project.commit({"cart.py": f"# It moves the lines.\n{CHANGED_CART}"})
    assert (only_file(project).evidence, only_file(project).unreached) == ("tested", None)


def test_a_run_counts_for_what_lay_in_the_work_tree_whoever_wrote_it(project):
    project.shell("git switch -qc work")
    project.commit({"cart.py": CHANGED_CART, "fee.py": "FEE = 2\n"})
    reviewer = project.agent()
    reviewer.report(TEST, PASSED)
    assert evidence(project) == {"cart.py": "tested", "fee.py": "unchecked"}  # No test imports it.
    assert proof_of(project).files[0].run.session == reviewer.session
    reviewer.report(TEST, FAILED, status=1)
    assert evidence(project)["cart.py"] == "failing"

    project.shell("git switch -q main")
    reviewer.report(TEST, PASSED)
    assert evidence(project)["cart.py"] == "unchecked"
    project.shell("git switch -q work")
    assert evidence(project)["cart.py"] == "unchecked"


@slow
def test_a_run_does_not_count_for_what_was_written_while_it_ran(project):
    project.shell("git switch -qc work")

    def run_while_the_user_commits():
        project.commit({"cart.py": CHANGED_CART})
        return shell_result(0, PASSED)

    project.agent().call("Bash", {"command": TEST}, run_while_the_user_commits)
    assert evidence(project) == {"cart.py": "unchecked"}


@slow
def test_a_failure_beside_uncommitted_code_is_not_put_down_to_the_commits(project):
    change_and_test(on_a_branch(project, TAX))
    commit(project)
    project.write({"tax.py": "def tax(price):\n    return 0\n"})
    project.agent().run(TEST)
    assert evidence(project) == {"cart.py": "tested"}
