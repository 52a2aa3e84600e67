"""Which commands a work tree's changes owe."""

import pytest

from supervisor.text.errors import UserError
from tests.checking.runs import check, declare, plan
from tests.rig import FILES, TEST, Project

CHANGED = {"cart.py": "def total(price, count):\n    return count * price\n"}
UNIT_TESTS = [(".", TEST)]
MONOREPO = {
    "api/pyproject.toml": "[tool.pytest]\n[tool.mypy]\n",
    "api/tax.py": "RATE = 1\n",
    "api/tool.py": "LIMIT = 1\n",
    "api/test_tax.py": "import tax\n\ndef test_rate():\n    assert tax.RATE\n",
    "web/package.json": '{"scripts": {"test": "node --test", "lint": "eslint ."}}',
    "web/sum.js": "exports.sum = 1;\n",
    "web/sum.test.js": "require('./sum');\ntest('sums', () => {});\n",
    "web/fixtures/sample/package.json": '{"scripts": {"test": "jest"}}',
    "cli/go.mod": "module example.invalid/cli\n",
    "cli/cli.go": "package cli\n",
    "cli/cli_test.go": "package cli\n\nfunc TestIt(t *testing.T) {}\n",
}


@pytest.mark.parametrize(
    "work",
    [
        "sed -i.bak 's/price \\* count/count * price/' cart.py",
        "echo 'TAX = 1' >>cart.py && git add cart.py",
        "cp test_cart.py test_more.py && echo 'X = 1' >>test_more.py",
        "git rm -q cart.py",
        "printf '[tool.other]\\n' >pyproject.toml",
    ],
)
def test_a_change_owes_the_tests_however_it_was_made(project, work):
    project.shell(work)
    assert plan(project) == UNIT_TESTS


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"README.md": "# Carts\n"},
        {"cart.py": f"# Sums.\n{FILES['cart.py']}"},
        {"tmp/try.py": "print(1)\n", "build/out.py": "X = 1\n", "node_modules/left/index.js": "x = 1\n"},
        {".github/workflows/ci.yml": "on: push\n"},
    ],
)
def test_what_owes_nothing_runs_nothing(project, files):
    project.write(files)
    run = check(project)
    assert (run.status, run.commands) == (0, [])
    assert run.text.startswith("Nothing to check: ")


def test_each_package_of_a_monorepo_owes_its_own_check(memory_home):
    project = Project(memory_home, MONOREPO)
    project.write({"api/tax.py": "RATE = 2\n", "web/sum.js": "exports.sum = 2;\n"})
    assert plan(project) == [("api", "pytest"), ("web", "npm test")]
    assert check(project, "web", is_dry_run=True).lines[1:] == [
        "  cd ../api && pytest  (for api/tax.py)",
        "  npm test  (for web/sum.js)",
    ]

    project.shell("git checkout -q .")
    project.write({"api/tool.py": "LIMIT = 2\n"})
    assert plan(project) == [("api", "mypy .")]  # No test imports it.


def test_all_finds_the_checks_of_every_package_but_not_of_test_data(memory_home):
    found = plan(Project(memory_home, MONOREPO), wants_all=True)
    assert {("api", "pytest"), ("api", "mypy ."), ("cli", "go test ./..."), ("web", "npm run lint")} <= set(found)
    assert len(found) == len(set(found))
    assert {folder for folder, _ in found} == {"api", "cli", "web"}


def test_all_needs_no_manifest(project):
    assert plan(project, wants_all=True) == UNIT_TESTS


def test_since_takes_in_the_commits_of_the_branch_and_not_those_of_main(memory_home):
    project = Project(memory_home, MONOREPO)
    project.shell("git branch work")
    project.commit({"web/sum.js": "exports.sum = 2;\n"})
    project.shell("git switch -q work")
    project.commit({"api/tax.py": "RATE = 2\n"})
    assert plan(project) == []
    assert plan(project, since="main") == [("api", "pytest")]
    assert check(project, wants_all=True, is_dry_run=True).lines[1] == "  cd api && pytest  (for api/tax.py)"


@pytest.mark.parametrize("revision", ["nowhere", "--all", ""])
def test_since_needs_a_commit(project, revision):
    with pytest.raises(UserError, match="Git knows no commit"):
        plan(project, since=revision)


def test_since_needs_a_common_history(project):
    project.shell("git checkout -q --orphan other && git commit -qm other")
    with pytest.raises(UserError, match="git fetch --unshallow"):
        plan(project, since="main")


def test_before_the_first_commit_and_without_git_every_file_is_a_change(memory_home):
    project = Project(memory_home, {**FILES, "pyproject.toml": ""}, git=False)
    assert plan(project, folder="docs") == UNIT_TESTS
    project.shell("git init -q")
    assert plan(project, folder="docs") == UNIT_TESTS


def test_exempt_files_owe_nothing(project, policy):
    policy('exempt = ["cart.py"]')
    project.write(CHANGED)
    assert plan(project) == []


def test_all_the_declared_checks_that_apply_are_run(project, policy):
    policy(declare("./lint", "./tests") + '[[checks]]\ncommand = "./spell"\ncovers = ["docs/**"]\n')
    project.write(CHANGED)
    assert plan(project) == [(".", "./lint"), (".", "./tests")]
    project.write({"docs/rules.md": "None.\n"})
    assert plan(project) == [(".", "./lint"), (".", "./tests"), (".", "./spell")]


def test_the_policy_of_an_untrusted_project_neither_exempts_nor_declares(project):
    project.commit({".supervisor.toml": f'exempt = ["*.py"]\n{declare("touch ran")}'})
    project.write(CHANGED)
    run = check(project, is_dry_run=True)
    assert TEST in run.text and "touch" not in run.text
    assert "supervisor trust" in run.warnings[0]
