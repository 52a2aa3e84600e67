"""An edit is a change of content made by this session, however it was made."""

import shutil

import pytest

from supervisor.clients.claude.puppet import shell_result
from tests.rig import FILES, TEST, Project

SCRIPT = "python -c \"open('ca' + 'rt.py', 'a').write('a = 1')\""
PATCH = "--- /dev/null\n+++ b/a.py\n@@ -0,0 +1 @@\n+a = 1\n"


@pytest.mark.parametrize(
    ("command", "edited"),
    [
        ("sed -i.log 's/price/cost/g' cart.py", ["cart.py"]),
        ("perl -pi -e 's/price/cost/g' *.py", ["cart.py"]),
        ("ls ca*.py | xargs sed -i.log 's/price/cost/g'", ["cart.py"]),
        ("cd docs && echo 'a = 1' | tee ../new.py", ["new.py"]),
        (SCRIPT, ["cart.py"]),
        (f"{SCRIPT}; exit 3", ["cart.py"]),
        (f"{SCRIPT} && git commit -qam 'wip'", ["cart.py"]),
        (f"git apply <<'EOF'\n{PATCH}EOF", ["a.py"]),
        ("rm cart.py", ["cart.py"]),
        ("python -c \"import os; os.remove('ca' + 'rt.py')\"", ["cart.py"]),
        ("git mv cart.py basket.py && echo 'a = 1' >> basket.py", ["basket.py", "cart.py"]),
        ("sed -i.log 's/nothing/else/' cart.py && touch test_cart.py", []),
        ("python -c \"t = open('cart.py').read(); open('cart.py', 'w').write(t)\"", []),
        ("mkdir build && python -c \"open('build/a.py', 'w').write('1')\"", []),
    ],
)
def test_a_shell_edit(agent, command, edited):
    agent.run(command)
    assert bool(agent.stop().refusal) == bool(edited)
    assert agent.unverified == edited


@pytest.mark.usefixtures("shared_home")
def test_a_second_edit_of_a_dirty_file(agent):
    agent.run(SCRIPT)
    agent.run(TEST)
    assert not agent.stop()
    agent.run(SCRIPT)
    assert agent.stop().refusal


@pytest.mark.parametrize(("command", "owes"), [(f"{SCRIPT} && {TEST}", False), (f"{TEST} && {SCRIPT}", True)])
def test_a_pass_covers_only_what_came_before_it(agent, command, owes):
    agent.run(command)
    assert bool(agent.stop().refusal) == owes


@pytest.mark.parametrize("command", ["git switch -q side", "git merge -q side", "git pull -q . side && python -c pass"])
def test_moving_history_is_no_edit(project, command):
    project.shell("git switch -qc side && echo '# theirs' >> cart.py && git commit -qam side && git switch -q main")
    agent = project.agent()
    agent.run(command)
    agent.run("python -c pass")
    assert not agent.stop()


@pytest.mark.parametrize("undo", ["git stash -q", "git show HEAD:cart.py > cart.py"])
def test_debt_ends_when_the_earlier_content_is_back(agent, undo):
    agent.change()
    agent.run(undo)
    assert not agent.stop()


@pytest.mark.usefixtures("shared_home")
def test_debt_comes_back_with_the_stash(agent):
    agent.change()
    agent.run("git stash -q")
    agent.run(TEST)
    agent.run("git stash pop -q")
    assert agent.stop().refusal


def test_a_scratch_file_that_is_deleted_owes_nothing(agent):
    agent.write("tmp/scratch.py", "a = 1\n")
    agent.run("rm -r tmp")
    assert not agent.stop()


def test_debt_ends_when_the_tree_is_gone(project, agent):
    project.shell("git worktree add -q ../other")
    agent.write("../other/cart.py", "a = 1\n")
    assert agent.stop().refusal
    shutil.rmtree(project.path.parent / "other")
    assert not agent.stop()


def test_a_formatter_carries_a_pass_forward_but_earns_none(agent):
    agent.edit("cart.py", "price * count", "count*price")
    agent.run(TEST)
    agent.run("ruff format --no-cache --isolated .")
    assert "count * price" in (agent.folder / "cart.py").read_text()
    assert not agent.stop()
    agent.edit("cart.py", "count * price", "0+count*price")
    agent.run("ruff format --no-cache --isolated .")
    assert agent.stop().refusal


def test_what_the_user_saves_during_a_test_run_is_not_the_agents(project, agent):
    def act():
        project.write({"cart.py": FILES["cart.py"] + "# theirs\n"})
        return shell_result(0, "Ran 2 tests in 0.1s\n\nOK")

    agent.call("Bash", {"command": TEST}, act)
    agent.run("python -c pass")
    assert not agent.stop()


@pytest.mark.usefixtures("shared_home")
def test_what_changes_while_another_session_has_a_call_open_is_nobodys(project, agent):
    other = project.agent()

    def act():
        other.run(SCRIPT)
        return shell_result(0, "")

    agent.call("Bash", {"command": "./slow-job"}, act)
    assert not agent.stop()


def test_a_file_that_the_command_names_is_its_own_even_in_company(project, agent):
    project.agent().propose("./slow-job")
    agent.run("python -c \"open('cart.py', 'a').write('a = 1')\"")
    assert agent.stop().refusal


def test_a_folder_without_git(memory_home):
    agent = Project(memory_home, FILES | {"pyproject.toml": ""}, git=False).agent()
    agent.run(SCRIPT)
    assert "cart.py" in agent.stop().refusal
    agent.run(TEST)
    assert not agent.stop()


def test_a_nested_repository_is_a_tree_of_its_own(project):
    project.write({f"lib/{name}": text for name, text in FILES.items()})
    project.shell("cd lib && git init -q && git add -A && git commit -qm start")
    agent = project.agent()
    agent.run("python -c \"open('li' + 'b/ca' + 'rt.py', 'a').write('a = 1')\"")
    agent.run(TEST)
    assert f"`cd lib && {TEST}`" in agent.stop().refusal
    agent.run(f"cd lib && {TEST}")
    assert not agent.stop()


def test_in_a_monorepo_a_pass_covers_its_own_package(project):
    for package in ("api", "web"):
        project.commit({f"{package}/{name}": text for name, text in (FILES | {"pyproject.toml": ""}).items()})
    agent = project.agent()
    agent.edit("api/cart.py", "price * count", "count * price")
    agent.edit("web/cart.py", "price * count", "count * price")
    agent.run(f"cd web && {TEST}")
    assert f"are in api/test_cart.py. Run `cd api && {TEST}`" in agent.stop().refusal


@pytest.mark.usefixtures("shared_home")
def test_a_scan_runs_no_program_that_the_repository_configures(project, tmp_path):
    trap = f"touch {tmp_path}/ran; cat"
    project.commit({".gitattributes": "*.py filter=odd\n"})
    project.shell(f"git config core.fsmonitor '{trap}' && git config filter.odd.clean '{trap}'")
    agent = project.agent()
    agent.run("python -c \"p = 'ca' + 'rt.py'; t = open(p).read(); open(p, 'w').write(t.replace('*', '+'))\"")
    assert agent.stop().refusal
    assert not (tmp_path / "ran").exists()
