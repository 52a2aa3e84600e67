from supervisor.events import ContextSeen, Prompted, Record
from supervisor.store.log import Log
from supervisor.store.queries import list_sessions
from supervisor.store.read_only import open_without_writer
from supervisor.store.rows import encode
from supervisor.store.summaries import Summaries


def append(log, session, *events):
    for event in events:
        log.append([encode(session, Record(log.position + 1, 1000.0 + log.position, "live", event))])


def test_what_the_writer_has_not_counted_yet_is_counted_as_it_would(tmp_path):
    with Log.open(tmp_path / "log.db") as log:
        summaries = Summaries(log)
        append(log, "old", ContextSeen(client="claude"))
        summaries.step()
        append(log, "old", Prompted(text="More."))
        append(log, "new", ContextSeen(client="codex"))
        with open_without_writer(tmp_path / "log.db") as reader:
            seen = list_sessions(reader)
        assert [session.events for session in list_sessions(log)] == [1]
        summaries.step()
        assert seen == list_sessions(log)
        assert [(session.id, session.events) for session in seen] == [("new", 1), ("old", 2)]


def test_no_file_is_made_or_changed(tmp_path):
    with open_without_writer(tmp_path / "log.db") as reader:
        assert list_sessions(reader) == []
    assert list(tmp_path.iterdir()) == []

    with Log.open(tmp_path / "log.db") as log:
        append(log, "one", ContextSeen(client="claude"))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with open_without_writer(tmp_path / "log.db") as reader:
        assert [session.id for session in list_sessions(reader)] == ["one"]
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
