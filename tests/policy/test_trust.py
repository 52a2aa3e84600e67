import asyncio
import shutil
import threading
import time

import pytest

from supervisor.events import Record, Trusted
from supervisor.observe import git, tracked_files
from supervisor.observe.birth_times import birth_time
from supervisor.observe.policies import NO_FILE, Policies, policy_file_of, read_policy
from supervisor.observe.tracked_files import Tracked, TrackedFiles
from supervisor.observe.trust import grant_trust
from supervisor.state.global_state import GlobalState
from tests.rig import RULES, eventually

GUARD = '[[guards]]\ncommand = "make deploy"\n'


def is_trusted(folder, event, when=0):
    state = GlobalState.after([Record(1, when, "live", event)])
    return Policies(folder / "no-policy", state, record=lambda event: None).is_trusted(str(folder))


def clone_in_its_place(project):
    project.shell("cd .. && git clone -q shop copy && rm -rf shop && mv copy shop")


def test_trust_outlasts_history_and_a_restore_but_not_a_clone_in_its_place(project):
    trust = grant_trust(str(project.path), NO_FILE)
    project.shell("git commit -q --amend -m other && cd .. && cp -a shop copy && rm -rf shop && mv copy shop")
    assert is_trusted(project.path, trust)
    clone_in_its_place(project)
    assert not is_trusted(project.path, trust)


def test_a_folder_cannot_claim_to_be_a_worktree_of_a_trusted_repository(project):
    trust = grant_trust(str(project.path), NO_FILE)
    released_trust = Trusted(repository=trust.repository, digest=NO_FILE)
    project.shell(
        "git worktree add -q ../real && cd .. && mkdir copied linked named && cp real/.git copied"
        " && ln -s ../shop/.git linked && echo 'gitdir: ../shop/.git' > named/.git"
    )
    for event in (trust, released_trust):
        folders = [project.path.with_name(name) for name in ("shop", "real", "copied", "linked", "named")]
        assert [folder.name for folder in folders if is_trusted(folder, event, time.time())] == ["shop", "real"]


def test_what_has_no_mark_is_known_by_its_age(project):
    if birth_time(str(project.path)) is None:
        pytest.skip("this file system does not tell when a folder was made")
    plain = project.path.with_name("plain")
    plain.mkdir()
    trust = grant_trust(str(plain), NO_FILE)
    released_trust, given_at = Trusted(repository=f"{project.path}/.git", digest=NO_FILE), time.time()
    assert is_trusted(plain, trust)
    assert is_trusted(project.path, released_trust, given_at)
    project.home.let_time_pass()
    time.sleep(0.02)
    clone_in_its_place(project)
    shutil.rmtree(plain)
    plain.mkdir()
    assert not is_trusted(plain, trust)
    assert not is_trusted(project.path, released_trust, given_at)


def test_a_worktree_without_a_policy_has_that_of_its_main_tree(project, agent):
    project.write({".supervisor.toml": GUARD})
    digest = read_policy(policy_file_of(str(project.path))).digest
    project.home.engine.record(grant_trust(str(project.path), digest))
    project.shell("git worktree add -q trees/one")
    agent.folder = project.path / "trees/one"
    assert agent.propose("make deploy").refusal
    project.write({".supervisor.toml": GUARD + "# changed\n"})
    assert not agent.propose("make deploy").refusal


def test_an_untrusted_policy_is_judged_afresh_when_its_files_get_tracked(project):
    project.write({".supervisor.toml": RULES.replace("docs/rules", "new"), "new.md": "Read me.\n"})
    agent = project.agent()
    assert not agent.write("a.py", "").refusal
    project.shell("git add new.md")
    assert "Read new.md first" in agent.write("b.py", "").refusal


def test_a_slow_git_holds_up_nobody_and_its_silence_is_not_taken_for_an_answer(project, monkeypatch):
    may_answer = threading.Event()
    real = git.tracked_among
    monkeypatch.setattr(git, "tracked_among", lambda *args: may_answer.wait(30) and real(*args))
    monkeypatch.setattr(tracked_files, "MAX_WAIT", 0)
    files = TrackedFiles(in_background=True)
    assert files.among(str(project.path), ("cart.py", "gone.py")).unknown_because
    may_answer.set()
    eventually(lambda: files.among(str(project.path), ("cart.py", "gone.py")) == Tracked(frozenset({"cart.py"})))


def test_a_hook_that_is_out_of_time_leaves_the_others_their_wait_for_git(project, monkeypatch):
    may_answer = threading.Event()
    monkeypatch.setattr(git, "tracked_among", lambda *args: may_answer.wait(30) and ())
    monkeypatch.setattr(tracked_files, "MAX_WAIT", 30)
    files = TrackedFiles(in_background=True)
    files.among(str(project.path), ("cart.py",))

    asyncio.run(files.wait_for(str(project.path), at_most=0))

    assert files.among(str(project.path), ("cart.py",)).unknown_because
    assert files.is_on_its_way(str(project.path))
    may_answer.set()
