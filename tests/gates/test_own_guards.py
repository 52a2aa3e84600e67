"""A guard's own mode and branch, and the spellings of its command."""

import pytest

from supervisor.shell.patterns import runs, steps_of

NO_PUSH_ON_MAIN = '[[guards]]\ncommand = "git push"\nbranch = ["main", "release/*"]\n'


def answer(reply):
    if reply.refusal:
        return "deny"
    if reply.question:
        return "ask"
    return "silence"


def test_a_guard_follows_the_branch_whoever_switches(project, policy):
    policy(f'{NO_PUSH_ON_MAIN}mode = "ask"')
    agent = project.agent()
    assert "The branch is `main`" in agent.propose("git push").question
    agent.run("git switch -qc topic")
    assert not agent.propose("git push")
    project.shell("git switch -qc release/1.0")
    assert "The branch is `release/1.0`" in agent.propose("git push").question
    project.shell("git checkout -q --detach")
    assert not agent.propose("git push")


def test_the_branch_is_that_at_the_point_of_the_line(project, policy):
    policy(NO_PUSH_ON_MAIN)
    project.commit({"docs/a.md": ""})
    agent = project.agent()
    from_main = {
        "git switch -c topic && git push": "silence",
        "git checkout -b topic origin/main && git commit -m x && git push": "silence",
        "git switch topic || exit 1; git push": "silence",
        "git switch topic || git switch -c topic && git push": "silence",
        "git branch -M trunk && git push": "silence",
        "git worktree add ../w -b topic && cd ../w && git push": "silence",
        "git switch topic; git push": "ask",
        "git switch $B && git push": "ask",
        "git switch - && git push": "ask",
        "gh pr checkout 3 && git push": "ask",
        "cd $THERE && git push": "ask",
        "git --git-dir=../other/.git push": "ask",
        "git clone u there && git -C there push": "ask",
        "git push && git switch topic": "deny",
        "git switch topic || git push": "deny",
        "git switch topic && git push && git switch - && git push": "deny",
        "git checkout cart.py && git push": "deny",
        "git checkout docs && git push": "deny",
        "git checkout topic -- cart.py && git push": "deny",
        "git branch -m old new && git push": "deny",
        "git worktree add .worktrees/w -b topic && git push": "deny",
    }
    assert {line: answer(agent.propose(line)) for line in from_main} == from_main

    project.shell("git switch -qc topic")
    from_topic = {
        "git switch main && git push": "deny",
        "git checkout -q main; git merge topic; git push": "deny",
        "git switch --track origin/release/2 && git push": "deny",
        "git rebase origin/main main && git push": "deny",
        "git switch main && git pull && git switch topic && git push": "silence",
        "git switch --detach main && git push": "silence",
        "git rebase main && git push": "silence",
        "echo git switch main && git push": "silence",
    }
    assert {line: answer(agent.propose(line)) for line in from_topic} == from_topic


def test_a_folder_with_the_name_of_gits_verb_is_no_branch(project, policy):
    policy(NO_PUSH_ON_MAIN)
    project.shell("git worktree add -q checkout -b fix")
    line = "git -C checkout checkout release/2 && git -C checkout push"
    assert "The branch is `release/2`" in project.agent().propose(line).refusal


def test_any_command_knows_that_it_waits_for_the_switch(project, policy):
    policy('[[guards]]\ncommand = "make deploy"\nbranch = "!main"')
    agent = project.agent()
    assert not agent.propose("make deploy")
    project.shell("git switch -qc topic")
    assert agent.propose("make deploy").refusal
    assert not agent.propose("git switch main && make deploy")
    assert "may still be on `topic`" in agent.propose("git switch main; make deploy").question


def test_the_branch_is_that_of_the_tree_that_is_acted_on(project, policy):
    policy(f'{NO_PUSH_ON_MAIN}\n[[guards]]\npath = "*.py"\nbranch = "main"')
    project.shell("git worktree add -q .worktrees/fix -b fix && ln -s .worktrees/fix link")
    agent = project.agent()
    for line in ("git -C .worktrees/fix push", "cd .worktrees/fix && git push", "cd link && git push"):
        assert not agent.propose(line), line
    assert agent.propose("git -C .worktrees/fix switch other && git push").refusal
    assert not agent.write(".worktrees/fix/new.py", "")
    assert agent.write("new.py", "").refusal
    assert project.agent(folder=".worktrees/fix").propose("git -C ../.. push").refusal

    project.shell("rm .worktrees/fix/.git")
    assert agent.propose("git -C .worktrees/fix push").refusal


def test_a_branch_that_cannot_be_read_is_not_another_branch(project, policy):
    policy(NO_PUSH_ON_MAIN)
    agent = project.agent()
    project.write({".git/HEAD": "garbage"})
    assert "cannot tell which branch" in agent.propose("git push").question


@pytest.mark.parametrize(
    ("gate", "guard", "logged"),
    [
        ("deny", "warn", ["warn"]),
        ("warn", "deny", ["deny"]),
        ("deny", "watch", ["watch"]),
        ("deny", "off", []),
        ("watch", "deny", ["watch"]),
        ("off", "deny", []),
    ],
)
def test_a_guards_own_mode_holds_while_its_gate_acts(project, policy, gate, guard, logged):
    policy(f'gates.own-guards.mode = "{gate}"\n[[guards]]\ncommand = "pip"\nmode = "{guard}"')
    agent = project.agent()
    agent.propose("pip list")
    assert [objection.mode for objection in agent.objections("own-guards")] == logged


def test_an_untrusted_project_loosens_no_guard(project, policy):
    policy(NO_PUSH_ON_MAIN)
    project.commit({".supervisor.toml": f'gates.own-guards.mode = "off"\n{NO_PUSH_ON_MAIN}mode = "off"'})
    assert project.agent().propose("git push").refusal


@pytest.mark.parametrize(
    ("guarded", "held", "free"),
    [
        (
            "pip install",
            "pip3 install x; .venv/bin/pip3.12 install x; python3.12 -m pip install x; uv run pip install x; "
            "/opt/py/pip3 install x; sudo -H pip2 install x",
            "uv pip install x; python -m uv pip install x; pipx install x; pipenv install; pip3 list; pip-sync install",
        ),
        ("pip3", "pip list; python3 -m pip list; pip3.12 list", "pipx list"),
        ("pip2", "pip2 list; pip2.7 list", "pip list; pip3 list"),
        ("gcc", "gcc-13 a.c", "gcc-ar x"),
        ("base", "base", "base64 a"),
        (
            "prisma migrate reset",
            "npx prisma@5 migrate reset; pnpm -F db prisma migrate reset; yarn run prisma migrate reset",
            "pnpm add prisma migrate reset; pnpm prisma migrate dev",
        ),
        ("rm", "rm a", "pnpm rm left-pad; bun rm left-pad"),
        ("manage.py flush", "python3 -u manage.py flush; ./manage.py flush", "python -c manage.py flush"),
        ("deploy.sh", "bash -x scripts/deploy.sh; zsh deploy.sh", "bash -n deploy.sh; cat deploy.sh"),
        ("django-admin flush", "python -m django flush", "python -m django check"),
        ("npm install", "npm i x; npm add x", "pnpm install; npm init; npm exec tsc"),
        ("docker compose down", "docker-compose down -v", "docker compose up"),
        ("docker-compose", "docker-compose up", "docker compose up"),
        ("uv publish", "uv publish", "uv run pytest"),
        ("python setup.py", "python3 setup.py install", "python -m build"),
        ("uv run", "uv run pytest", "uv sync"),
        ("sudo", "sudo ls", "sudo-rs ls"),
        ("docker exec", "docker exec web ls", "docker run alpine ls; docker compose exec web ls"),
        ("docker compose run", "docker compose -f a.yml run web sh; docker-compose run web sh", "docker run alpine ls"),
        ("docker exec db dropdb", "docker exec -it db dropdb shop", "dropdb shop; docker exec db ls"),
        ("docker push", "docker push shop", "docker run alpine ls"),
        ("git\N{NO-BREAK SPACE}push", "git push", "git pull"),
    ],
)
def test_a_guarded_command_is_known_in_its_other_spellings_and_no_further(guarded, held, free):
    assert [step.argv for step in steps_of(held) if not runs(step, guarded)] == []
    assert [step.argv for step in steps_of(free) if runs(step, guarded)] == []


def test_an_agents_purge_is_put_to_the_user(agent):
    assert agent.propose("supervisor uninstall --purge --yes --apply").question
    assert not agent.propose("supervisor uninstall --purge --yes && supervisor policy")
