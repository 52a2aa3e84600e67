import sqlite3

import pytest

from supervisor.events import ContextSeen, FacetUsed, Record
from supervisor.store import schema, usage
from supervisor.store.log import AlreadyLogged, Log
from supervisor.store.queries import list_sessions
from supervisor.store.rows import decode, encode
from supervisor.store.summaries import Summaries
from supervisor.text.errors import UserError
from tests.secret_samples import TOKENS


@pytest.fixture
def path(tmp_path):
    with Log.open(tmp_path / "log.db") as log:
        events = [ContextSeen(client="claude", project="/shop"), *[FacetUsed(facet="skill", name="ship")] * 250]
        log.append([encode("s", Record(at, at, "live", event), f"id{at}") for at, event in enumerate(events, 1)])
    return tmp_path / "log.db"


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE events SET body = '{}'",
        "DELETE FROM events",
        "INSERT OR REPLACE INTO events SELECT * FROM events",
        "INSERT OR REPLACE INTO events SELECT 999, session, time, origin, kind, 1, body, id, 0 FROM events LIMIT 1",
    ],
)
def test_the_database_itself_refuses_to_change_a_row(path, statement):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sqlite3.connect(path).execute(statement)


def test_only_a_tombstone_lets_rows_go(path):
    database = sqlite3.connect(path)
    database.execute("INSERT INTO tombstones VALUES ('s', 0, 'forgotten')")
    assert database.execute("DELETE FROM events").rowcount == 251


def test_an_append_is_all_or_nothing(path):
    event = FacetUsed(facet="skill", name="late")
    with Log.open(path) as log:
        with pytest.raises(AlreadyLogged):
            log.append([encode("s", Record(252, 0, "live", event)), encode("s", Record(253, 0, "live", event), "id1")])
        assert log.last_position() == log.position == 251


def test_the_migrations_make_the_tables_that_queries_use(path):
    database = sqlite3.connect(path)
    assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)
    for table in schema.metadata.tables.values():
        assert [row[1] for row in database.execute(f"PRAGMA table_info({table.name})")] == table.c.keys()


def test_summaries_resume_and_are_rebuilt_when_their_version_changes(path, monkeypatch):
    def summed(log):
        summaries = Summaries(log)
        while summaries.step():
            pass
        return list_sessions(log), log.connection.execute(schema.tallies.select()).all()

    with Log.open(path) as log:
        Summaries(log).step()
        sessions, tallies = summed(log)
        assert [(each.events, each.project) for each in sessions] == [(251, "/shop")]
        assert [(each.name, each.times) for each in tallies if each.topic == "skill"] == [("ship", 250)]
        log.connection.execute(schema.tallies.update().values(times=0))
        monkeypatch.setattr(usage, "VERSION", usage.VERSION + 1)
        assert summed(log) == (sessions, tallies)


def test_what_a_newer_version_wrote_is_refused_clearly(path):
    with sqlite3.connect(path) as database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer supervisor"):
        Log.open(path)
    with pytest.raises(UserError, match="newer supervisor"):
        decode("prompted", 99, "{}")


def test_no_secret_and_no_file_body_reaches_the_disk(project, agent, shared_home):
    secrets = " ".join(TOKENS)
    agent.prompt(f"Use {secrets}")
    agent.propose(f"deploy {secrets} --password hunter2pass https://me:hunter3pass@example.invalid")
    agent.write("test_keys.py", f"import unittest\n\nBODY_OF_A_FILE = 1\nraise SystemExit('{secrets}')\n")
    agent.read("test_keys.py")
    agent.run("cat > more.py <<'END'\nBODY_OF_A_FILE = 2\nEND")
    agent.run("cat more.py; python -m unittest")
    agent.run("python -m unittest")
    agent.stop(f"I used {secrets}")
    assert agent.verdicts == ["fail", "fail"]
    stored = b"".join(file.read_bytes() for file in shared_home.places.state.iterdir() if file.is_file())
    assert b"deploy [redacted]" in stored
    assert [text for text in (*TOKENS, "hunter2pass", "hunter3pass", "BODY_OF_A_FILE") if text.encode() in stored] == []
