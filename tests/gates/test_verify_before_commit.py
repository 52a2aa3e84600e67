import pytest

from tests.rig import TEST

HEREDOC = "git commit -am \"$(cat <<'EOF'\n{}\n\nMore.\nEOF\n)\""


@pytest.mark.parametrize(
    "command",
    [
        "git commit -am x",
        "git commit cart.py -m x",
        "git add . && git commit -m x",
        "git add '*.py'; git commit -m x",
        "cd docs && git -C .. commit -a --amend --no-edit",
        "bash -c 'git commit -am x'",
        "git commit -am 'wipe the slate'",
        "git commit -am 'Fix failing tests'",
        HEREDOC.format("Reorder"),
        f"{TEST}; git commit -am x",
        f"{TEST} | tail -1 && git commit -am x",
        f"{TEST} || git commit -am x",
        f"({TEST} || true) && git commit -am x",
        f"{TEST} && sed -i s/a/b/ cart.py && git commit -am x",
        "ruff check && git commit -am x",
        "touch cart.py && git commit -am x",
        "git mv cart.py basket.py && git commit -m x",
    ],
)
def test_an_unchecked_commit_is_refused(agent, command):
    agent.change()
    assert f"Run `{TEST}` before you commit" in agent.propose(command).refusal


@pytest.mark.parametrize(
    "command",
    [
        f"{TEST} && git commit -am x",
        f"set -o pipefail; {TEST} | tail -1 && git commit -am x",
        f"set -e\n{TEST}\ngit add -A\ngit commit -m x",
        f"if {TEST}; then git commit -am x; fi",
        f"sed -i s/a/b/ cart.py && {TEST} && git commit -am x",
        "git commit -am 'WIP: reorder'",
        "git commit -am 'fixup! start'",
        "git commit -am 'test: add failing tests for the cart'",
        "git commit -a --squash HEAD",
        HEREDOC.format("wip"),
        "git commit -aF - <<EOF\nwip: reorder\nEOF",
        "git commit -m 'nothing is staged'",
        "git add README.md && git commit -m docs",
        "git add . ':!cart.py' && git commit -m docs",
        "git add -A && git reset cart.py && git commit -m docs",
        "git commit README.md -m docs",
        "git commit -a --dry-run",
        "echo 'git commit -am x'",
        "cat > notes.md <<'EOF'\ngit commit -am x\nEOF",
    ],
)
def test_what_is_no_unchecked_commit(agent, command):
    agent.change()
    assert not agent.propose(command)


@pytest.mark.usefixtures("shared_home")
def test_an_edit_in_the_same_line_is_unchecked(agent):
    assert "cart.py" in agent.propose("sed -i s/a/b/ cart.py && git commit -am x").refusal
    assert not agent.propose("echo more >> README.md && git commit -am x")
    assert not agent.propose("echo 'a = 1' > build/made.py && git add -A && git commit -m x")


def test_a_tested_file_may_be_moved_in_the_line_that_commits_it(agent):
    agent.change()
    agent.run(TEST)
    assert not agent.propose("git mv cart.py basket.py && git commit -m x")


def test_a_scratch_file_that_the_line_deletes_is_not_committed(agent):
    agent.write("trial.py", "a = 1\n")
    assert not agent.propose("git commit -am 'it is untracked'")
    assert not agent.propose("rm trial.py && git add -A && git commit -m x")


def test_what_an_earlier_call_staged_counts(agent):
    agent.change()
    agent.run("git add cart.py")
    assert agent.propose("git commit -m x").refusal


def test_a_scripts_edit_is_waited_for(agent):
    agent.run("python -c \"open('ca' + 'rt.py', 'a').write('a = 1')\"")
    assert agent.propose("git commit -am x").refusal


def test_the_users_own_changes_are_not_held(project, agent):
    project.write({"cart.py": "a = 1\n"})
    assert not agent.propose("git commit -am x")


def test_the_tree_is_the_one_that_git_runs_in(project, agent):
    project.shell("git worktree add -q ../other && git worktree add -q build/inner")
    agent.change()
    assert not agent.propose("git -C ../other commit -am x")
    assert not agent.propose("cd build/inner && git commit -am x")
    agent.write("../other/new.py", "a = 1\n")
    assert "new.py" in agent.propose("cd ../other && git add -A && git commit -m x").refusal


def test_continuing_a_merge_is_exempt(project, agent):
    project.shell("git switch -qc side && echo 'a = 1' > a.py && git add . && git commit -qm a && git switch -q main")
    project.shell("git merge -q --no-ff --no-commit side")
    agent.change()
    assert not agent.propose("git commit -am merge")


def test_a_commit_hook_that_runs_a_check_is_trusted_unless_skipped(project, agent):
    agent.change()
    project.write({".git/hooks/pre-commit": "#!/bin/sh\necho hello\n"})
    assert agent.propose("git commit -am x").refusal
    project.write({".git/hooks/pre-commit": f"#!/bin/sh\n{TEST}\n"})
    assert not agent.propose("git commit -am x")
    assert agent.propose("git commit -nam x").refusal


def test_a_commit_refused_twice_goes_to_the_user(agent):
    agent.change()
    assert all(agent.propose("git commit -am x").refusal for _ in range(2))
    assert "refused twice" in agent.propose("git commit -am x").question
    agent.run(f"{TEST} && git commit -qam x")
    agent.edit("cart.py", "count * price", "price * count + 0")
    assert agent.propose("git commit -am y").refusal


def test_a_failure_that_an_edit_of_another_file_has_overtaken_holds_up_no_commit(agent):
    agent.change()
    agent.write("fees.py", "FEE: int = ''\n")
    agent.run(TEST)
    agent.report("mypy .", "Found 1 error in 1 file (checked 3 source files)", status=1)
    assert agent.propose("git commit -m x cart.py").refusal
    agent.write("fees.py", "FEE: int = 1\n")
    assert not agent.propose("git commit -m x cart.py")
