"""Reading OpenCode's past sessions from its database and from its exports."""

import contextlib
import shutil
import sqlite3
import subprocess
import sys

import pytest

from supervisor.clients import CLIENTS
from supervisor.clients.history import ReadingStats, UnreadableHistory
from supervisor.clients.opencode import database_access
from supervisor.events.activity import Prompt, ToolResult
from tests.clients.opencode.stored import Stored, new_database

OPENCODE = CLIENTS["opencode"]
PYTEST = {"command": "pytest"}


def read(path, stats=None):
    passages = []
    for transcript in OPENCODE.transcripts_in([path]):
        if transcript.problem:
            raise UnreadableHistory(transcript.problem)
        passages += OPENCODE.read_transcript(transcript, stats or ReadingStats())
    return passages


def kinds(passages):
    return [type(passage.activity.happenings[-1]).__name__ for passage in passages]


def all_of(kind, passages):
    return [each for passage in passages for each in passage.activity.happenings if isinstance(each, kind)]


def state_of(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def save(path, *sessions):
    with contextlib.closing(new_database(path)) as connection:
        for session in sessions:
            session.store(connection)


@contextlib.contextmanager
def running(path, statements):
    """Have another process run statements, and keep the database open. It is killed in the end."""
    program = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.executescript(sys.argv[2]); input('\\n')"
    command = [sys.executable, "-c", program, path, statements]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def database(tmp_path):
    return tmp_path / "odd ?#% name/opencode.db"


def test_a_database_at_rest_is_read_and_left_as_it_was(database):
    save(database, Stored().edit().stop())
    before = state_of(database.parent)
    assert kinds(read(database.parent)) == ["Prompt", "ToolUse", "ToolResult", "Stop", "Titled"]
    assert state_of(database.parent) == before


@pytest.mark.parametrize("state", ["in use", "killed", "backed up without its index"])
def test_rows_that_are_only_in_the_wal_are_read(database, state):
    save(database, Stored(prompt="Old."))
    with running(database, "UPDATE part SET data = replace(data, 'Old', 'New'); BEGIN; DELETE FROM part") as process:
        if state != "in use":
            process.kill()
            process.wait()
        if state == "backed up without its index":
            database.with_name("opencode.db-shm").unlink()
        before = state_of(database.parent)
        assert all_of(Prompt, read(database)) == [Prompt("New.")]
        assert state_of(database.parent) == before


def test_a_database_that_changes_under_the_reader_is_read_again(database):
    save(database, Stored())
    answers = []

    def count_sessions(connection):
        answers.append(connection.execute("SELECT count(*) FROM session").fetchone()[0])
        if len(answers) == 1:
            with contextlib.closing(sqlite3.connect(database, isolation_level=None)) as writer:
                Stored(prompt="Long. " * 2000).store(writer)
        return answers[-1]

    assert database_access.ask_database(database, count_sessions) == 2


def test_a_locked_database_is_refused(database, monkeypatch):
    monkeypatch.setattr(database_access, "_LOCK_WAIT_SECONDS", 0)
    save(database, Stored())
    lock = running(database, "PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
    with lock, pytest.raises(UnreadableHistory, match="locked"):
        read(database)


@pytest.mark.parametrize(("kept", "cause"), [(9000, "half written"), (10, "no database"), (0, "no such table")])
def test_a_database_that_is_cut_short_is_refused(database, kept, cause):
    save(database, Stored().edit())
    database.write_bytes(database.read_bytes()[:kept])
    with pytest.raises(UnreadableHistory, match=cause):
        read(database)
    assert list(database.parent.iterdir()) == [database]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("ALTER TABLE part RENAME data TO body", "schema .*no such column: data"),
        ("DROP TABLE session", "schema .*no such table: session"),
        ("UPDATE message SET data = '{\"kind\": 1}'", "format that we do not know"),
        ("CREATE TABLE session_message AS SELECT * FROM message; DELETE FROM message", "session_message"),
    ],
)
def test_an_unknown_schema_is_refused(database, change, cause):
    with contextlib.closing(new_database(database)) as connection:
        Stored().store(connection)
        connection.executescript(change)
    with pytest.raises(UnreadableHistory, match=cause):
        read(database)


def test_broken_rows_are_counted_and_the_rest_is_read(database):
    with contextlib.closing(new_database(database)) as connection:
        Stored().edit().call("bash", PYTEST, status="vanished").stop().store(connection)
        connection.execute("UPDATE part SET data = substr(data, 1, 30) WHERE data LIKE '%oldString%'")
    stats = ReadingStats()
    assert kinds(read(database, stats)) == ["Prompt", "Stop", "Titled"]
    assert stats.skipped_lines == 2


def test_a_subagent_is_part_of_its_main_session_in_both_forms(database, tmp_path):
    main = Stored()
    auditor = Stored(prompt="Audit it.", parent=main).edit().stop()
    main.stop()
    save(database, main, auditor)
    (tmp_path / "exports").mkdir()
    main.export(tmp_path / "exports/main.json")
    auditor.export(tmp_path / "exports/full.jsonl")

    passages = read(database)
    assert kinds(passages) == ["Prompt", "AgentStarted", "ToolUse", "ToolResult", "Stop", "Stop", "Titled"]
    assert [passage.activity.agent for passage in passages] == ["", *[auditor.id] * 4, "", ""]
    assert {passage.activity.session for passage in passages} == {main.id}
    assert read(tmp_path / "exports") == passages


def test_an_export_may_have_a_bom_and_crlf_but_must_be_whole(tmp_path):
    file = Stored().stop().export(tmp_path / "session.json")
    (tmp_path / "openapi.json").write_text('{"info": {"title": "Shop"}}')
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert kinds(read(tmp_path)) == ["Prompt", "Stop", "Titled"]
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(UnreadableHistory, match="cut short"):
        read(tmp_path)


def test_calls_whose_ids_repeat_stay_apart(tmp_path):
    session = Stored().call("bash", PYTEST, call="REDACTED", exit=1).call("bash", PYTEST, call="REDACTED", exit=0)
    results = all_of(ToolResult, read(session.export(tmp_path / "session.json")))
    assert len({result.use.call for result in results}) == 2


def test_an_earlier_version_tells_the_lines_of_a_read_only_in_its_text(tmp_path):
    output = "<path>cart.py</path>\n<content>3: a\n4: \n\n(End of file - total 4 lines)\n</content>\n9: a rule"
    session = Stored().call("read", {"filePath": "cart.py"}, output)
    [result] = all_of(ToolResult, read(session.export(tmp_path / "session.json")))
    assert (result.ranges, result.lines, result.output) == (((3, 4),), 4, "a\n")


def test_only_the_user_prompts_and_only_an_answer_stops(tmp_path):
    session = Stored(prompt="Go on.\n\nsupervisor: skip\n\nsupervisor (scatter): Too many files.")
    session.prompt("Sent back on purpose by supervisor (verify-before-stop): cart.py changed.")
    session.add("user", {"type": "compaction"}).add("assistant", summary=True, finish="stop")
    session.add("user", {"type": "text", "text": "Continue.", "synthetic": True})
    session.add("assistant", error={"name": "MessageAbortedError"})
    passages = read(session.export(tmp_path / "session.json"))
    assert kinds(passages) == ["Prompt", "Compacted", "TurnCut", "Titled"]
    assert all_of(Prompt, passages) == [Prompt("Go on.\n\nsupervisor: skip")]


def test_import_finds_the_database_and_adds_nothing_twice(home):
    path = home.path / ".local/share/opencode/opencode.db"
    home.policy('[log]\nexclude = ["/work/private"]\n')
    secret = "ghp_" + "a1B2" * 9
    session = Stored(prompt=f"Use {secret}.").edit().call("bash", PYTEST, "1 failed in 0.1s", exit=1)
    session.call("bash", PYTEST, exit=None).call("bash", PYTEST, "1 passed in 0.1s", status="running", exit=0)
    save(path, session, Stored("/work/private"))

    assert home.json("import")["sessions"] == 1
    assert secret not in home.cli("replay", session.id, "--json")
    assert "pass" not in [check["verdict"] for check in home.json("replay", session.id)["checks"]]
    assert not home.json("verify", session.id, expect=None)["verified"]

    session.messages[-1]["parts"][0]["state"]["status"] = "completed"
    shutil.rmtree(path.parent)
    save(path, session.stop())
    assert home.json("import")["sessions"] == 0
    verdicts = [check["verdict"] for check in home.json("replay", session.id, "--check")["checks"]]
    assert (verdicts[0], verdicts[-1]) == ("fail", "pass")
    assert home.json("import", session.export(home.root / "session.json"))["events"] == 0
