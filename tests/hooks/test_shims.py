"""Both shims, held to the same tests."""

import json
import os
import shutil
import signal
import socket
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from hooks.build import write_python_shim
from supervisor.daemon import control
from supervisor.daemon.protocol import reply_frame
from supervisor.events import ContextSeen, Gap, Prompted
from tests.clients.cursor.conversation import EMAIL, Conversation
from tests.rig import CHECKOUT, PATIENCE, RULES, Home, Project, eventually


@pytest.fixture(scope="module")
def python_shim(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python-shim")
    (folder / "supervisor-hook-recovery.py").write_bytes((CHECKOUT / "hooks/recovery.py").read_bytes())
    write_python_shim(CHECKOUT / "hooks", folder / "supervisor-hook")
    return folder / "supervisor-hook"


@pytest.fixture(params=["installed", "python"])
def with_shim(request, python_shim):
    """A function that gives a home the shim under test, and returns that home."""

    def equip(home):
        home.shim = python_shim if request.param == "python" else home.programs / "supervisor-hook"
        return home

    return equip


@pytest.fixture
def home(home, with_shim):
    return with_shim(home)


@pytest.fixture(scope="session")
def shims_daemon(request):
    with Home(installed=request.config.getoption("--all")) as home:
        home.cli("start")
        yield home


@pytest.fixture
def running_home(shims_daemon, with_shim):
    """A home that the tests which need no new daemon share. Each has a `session` of its own in it."""
    return with_shim(shims_daemon)


@pytest.fixture
def session():
    return str(uuid.uuid4())


def prompt(text, session="s"):
    return json.dumps({"session_id": session, "hook_event_name": "UserPromptSubmit", "prompt": text}).encode()


def prompts(home, session="s"):
    return [(each.event.text, each.origin) for each in home.records(session) if isinstance(each.event, Prompted)]


def answer_next_request(listener):
    """Return its header."""
    connection, _ = listener.accept()
    with connection, connection.makefile("rb") as stream:
        header = stream.readline()
        connection.sendall(reply_frame("ok", b""))
    return header


@pytest.mark.end_to_end
def test_the_first_call_starts_the_daemon_and_is_gated(home):
    home.policy(RULES)
    assert "docs/rules.md" in Project(home).agent().change().refusal


def test_a_shim_says_when_it_had_to_wait_for_the_daemons_start(home, python_shim, tmp_path):
    """The test plays the daemon. The `supervisor` beside the shim only shows that the shim has tried to start one."""
    shutil.copy(python_shim.with_name("supervisor-hook-recovery.py"), tmp_path)
    home.shim = shutil.copy(home.shim, tmp_path)
    (tmp_path / "supervisor").write_text("#!/bin/sh\ntouch started\n")
    (tmp_path / "supervisor").chmod(0o755)

    with ThreadPoolExecutor() as pool, socket.socket(socket.AF_UNIX) as listener:
        pool.submit(home.hook, prompt("Early."))
        eventually((home.places.state / "started").exists)
        listener.settimeout(PATIENCE)
        listener.bind(str(home.places.socket))
        listener.listen()
        assert b"starting=1" in answer_next_request(listener)

        pool.submit(home.hook, prompt("Late."))
        assert b"starting=1" not in answer_next_request(listener)


def test_racing_shims_start_one_daemon_and_lose_nothing(home):
    with ThreadPoolExecutor(50) as pool:
        list(pool.map(lambda number: home.hook(prompt(str(number))), range(50)))
    eventually(lambda: control.status(home.places))
    assert sorted(int(text) for text, _ in prompts(home)) == list(range(50))
    assert home.places.daemon_log.read_text().count("is listening") == 1


def test_after_stop_calls_go_through_are_spooled_and_told_once(home):
    home.cli("start")
    home.cli("stop")
    replies = [home.hook(prompt(text)).stdout for text in ("one", "two", "three")]
    assert [b"not answering" in reply for reply in replies] == [True, False, False]
    assert control.status(home.places) is None
    assert home.hook(prompt(""), "claude", "--status-line").stdout == b"supervisor: down"
    home.cli("start")
    home.hook(prompt("four"))
    assert prompts(home) == [("one", "spool"), ("two", "spool"), ("three", "spool"), ("four", "live")]
    assert not home.places.spool.exists()


def test_closed_refuses_edits_and_commands_but_nothing_else(home):
    home.policy('on_failure = "closed"\n')
    agent = Project(home).agent()
    home.cli("stop")
    assert "not answering" in agent.change().refusal
    assert agent.propose("make").refusal
    assert not any(heard.refusal for heard in (agent.read("cart.py"), agent.prompt("Go on."), agent.stop()))
    # Only the payload's own members count, not those of a tool's input.
    assert not agent.call("Read", {"hook_event_name": "PreToolUse", "tool_name": "Bash"}).refusal


def test_closed_refuses_in_the_form_of_a_client_that_runs_anothers_line(home):
    home.policy('on_failure = "closed"\n')
    cursor = Conversation(Project(home), lines=["claude"]).begin()
    home.cli("stop")
    assert cursor.propose("make")["permission"] == "deny"
    assert "not answering" in cursor.read("cart.py")["additional_context"]
    assert not cursor.read("cart.py")


def test_cursors_address_of_its_user_reaches_no_file(home):
    def files_with_it():
        return [path for path in home.path.rglob("*") if path.is_file() and EMAIL[:6].encode() in path.read_bytes()]

    cursor = Conversation(Project(home), lines=["claude", "cursor"]).begin()
    whole = cursor.payload("beforeSubmitPrompt", prompt="Go on.")
    broken = [whole[:-3], whole[: whole.index(b"@")], whole.replace(b"conversation_id", b"id")]
    for payload in broken:
        assert b"ada" not in home.hook(payload).stderr
    home.cli("stop")
    for payload in [whole, whole.replace(b'": "', b'"\n:\t"'), *broken]:
        home.hook(payload)
    assert b"Go on." in home.places.spool.read_bytes()
    assert files_with_it() == []
    home.cli("start")
    assert [text for text, _ in prompts(home, cursor.session)] == ["Tidy the cart.", "Go on.", "Go on."]
    assert files_with_it() == []


@pytest.mark.xdist_group("shims")
def test_a_plugins_line_is_told_from_the_ordinary_one(running_home, session):
    for variables in ({}, {"CLAUDE_PLUGIN_ROOT": "/plugin"}) * 2:
        running_home.hook(prompt("Go on.", session), **variables)
    assert prompts(running_home, session) == [("Go on.", "live")] * 2


@pytest.mark.xdist_group("shims")
def test_a_frozen_daemon_holds_no_call_and_logs_it_once(running_home, session):
    home = running_home
    pid = home.pid()
    os.kill(pid, signal.SIGSTOP)
    try:
        assert b"not answering" in home.hook(prompt("meanwhile", session)).stdout
    finally:
        os.kill(pid, signal.SIGCONT)
    assert [text for text, _ in prompts(home, session)] == ["meanwhile"]


@pytest.mark.xdist_group("shims")
def test_bad_payloads_get_a_message_and_the_daemon_lives(running_home, session):
    home = running_home
    pid = home.pid()
    cases = {
        b"": "is empty",
        prompt("cut short", session)[:-8]: "not JSON",
        b"[" * 100_000: "not JSON",
        b"\xff\xfe\x00": "not JSON",
        b"[1]": "not an object",
        prompt("x" * (33 << 20), session): "over 32 MiB",
    }
    for payload, cause in cases.items():
        assert cause in home.hook(payload).stderr.decode()
    assert "one of: claude, codex" in home.hook(prompt("hello", session), "clode").stderr.decode()
    assert not home.hook(prompt("caf?", session).replace(b"?", b"\xe9")).stderr
    assert not home.hook(prompt("y" * (16 << 20), session)).stderr
    assert [text[:4] for text, _ in prompts(home, session)] == ["caf\ufffd", "yyyy"]
    assert sum(isinstance(record.event, Gap) for record in home.records(session)) == 2
    assert home.pid() == pid


def test_a_home_too_long_for_a_socket(request, with_shim):
    with Home("deep/" * 30 + "home", installed=request.config.getoption("--all")) as home:
        with_shim(home)
        home.hook(prompt("hello"))
        assert home.json("sessions")["sessions"][0]["id"] == "s"
        assert home.json("status")["running"]


def test_a_home_that_cannot_be_made_blocks_nothing(home):
    (home.root / "file").touch()
    done = home.hook(prompt("hello"), SUPERVISOR_HOME=str(home.root / "file/home"))
    assert done.stdout == b""
    assert b"supervisor-hook" in done.stderr


def test_without_a_client_it_says_how_to_call_it(home):
    done = subprocess.run([home.shim], env=home.environment, input=b"", capture_output=True)
    assert (done.returncode, done.stderr[:6]) == (0, b"usage:")


@pytest.mark.xdist_group("shims")
def test_the_sessions_shell_and_temporary_folder_reach_the_log(running_home, session):
    folder = str(running_home.root / "caf\u00e9 100%41")
    running_home.hook(prompt("hello", session), SHELL="/opt/my shells/zsh", TMPDIR=f"{folder}/")
    running_home.hook(prompt("again", session), SHELL="/bin/bash", TMPDIR="/long" * 300)
    contexts = [each.event for each in running_home.records(session) if isinstance(each.event, ContextSeen)]
    assert [(context.shell, context.temp_folder) for context in contexts] == [("zsh", folder), ("bash", "")]
