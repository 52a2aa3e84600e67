"""Following a log in a file, as the board and `sessions` do."""

import json
import time

import pytest

from supervisor.events import ContextSeen, Prompted, Record, SessionEnded, Stopping
from supervisor.reports.overviews.source import OverviewSource
from supervisor.reports.session_cache import drop_sessions
from supervisor.store import removal
from supervisor.store.log import Log, LogReader
from supervisor.store.rows import encode
from supervisor.store.summaries import Summaries


class CountingReader(LogReader):
    """Knows how many events were read through it."""

    events_read = 0

    def records(self, *args, **options):
        records = super().records(*args, **options)
        self.events_read += len(records)
        return records


class Stage:
    """A log that is written to, and sources that read it on connections of their own."""

    def __init__(self, folder):
        self.folder = folder
        self.cache = folder / "overviews.db"
        self.log = Log.open(folder / "log.db")
        self.readers = []
        self.now = time.time()

    def add(self, session, *events, origin="live", ago=0):
        records = (Record(at, self.now - ago, origin, each) for at, each in enumerate(events, self.log.position + 1))
        self.log.append([encode(session, record) for record in records])

    def begin(self, session, prompt, **options):
        self.add(session, ContextSeen(client="codex", project="/shop"), Prompted(text=prompt), **options)

    def count(self):
        summaries = Summaries(self.log)
        while summaries.step():
            pass

    def source(self):
        self.readers.append(CountingReader.open(self.folder / "log.db"))
        return OverviewSource(self.readers[-1], self.cache, clock=lambda: self.now)

    @property
    def events_read(self):
        return self.readers[-1].events_read


@pytest.fixture
def stage(tmp_path):
    stage = Stage(tmp_path)
    yield stage
    for reader in (*stage.readers, stage.log):
        reader.close()


def states(overviews):
    return {overview.id: overview.state for overview in overviews}


def test_polling_reads_only_new_events_of_live_sessions(stage):
    stage.begin("old", "Round the total.", ago=3 * 86400)
    stage.begin("imported", "Mend the till.", origin="import")
    stage.begin("check-1", "")
    stage.count()
    stage.begin("new", "Tidy the cart.")  # The summaries have yet to count it.
    source = stage.source()
    assert states(source.live()) == states(source.live()) == {"new": "working"}
    assert stage.events_read == 2

    stage.add("new", Stopping(message="Which cart?"))
    assert states(source.live()) == {"new": "waiting"}
    assert stage.events_read == 3
    stage.add("new", SessionEnded())
    stage.add("old", Prompted(text="Go on."))
    assert states(source.live()) == {"old": "working"}
    assert states(source.many(source.ids())) == {"old": "working", "new": "ended", "imported": "ended"}


def test_many_silent_sessions_do_not_push_a_busy_one_out_of_memory(stage):
    stage.begin("busy", "Tidy the cart.")
    for number in range(40):
        stage.begin(f"silent{number}", "Mend the till.", ago=3600)
    source = stage.source()
    source.live()
    read_before = stage.events_read
    stage.add("busy", Stopping())
    source.live()
    assert stage.events_read == read_before + 1


def test_silence_shows_with_no_new_event(stage):
    stage.begin("killed", "Tidy the cart.")
    source = stage.source()
    assert states(source.live()) == {"killed": "working"}
    stage.now += 3600
    assert states(source.live()) == {"killed": "idle"}
    stage.now += 86400
    assert source.live() == []


def test_the_cache_spares_the_next_process_all_but_what_has_changed(stage):
    stage.begin("one", "Tidy the cart.")
    stage.begin("two", "Mend the till.")
    with stage.source() as source:
        assert source.ready() == []
        assert [source.work_ahead(seconds=0), source.work_ahead(seconds=0)] == [1, 0]
        first = source.one("one")
    stage.add("two", SessionEnded())

    source = stage.source()
    assert source.ready() == [first]
    assert stage.events_read == 0
    assert source.one("two").state == "ended"
    assert source.one("none") is None


def test_a_damaged_cache_is_made_anew(stage):
    stage.begin("one", "Tidy the cart.")
    stage.cache.write_bytes(b"no database" * 100)
    with stage.source() as source:
        assert source.one("one").title == "Tidy the cart."
    assert len(stage.source().ready()) == 1


def test_a_session_forgotten_meanwhile_neither_shows_nor_reaches_the_cache(stage):
    stage.begin("saved", "Tidy the cart.")
    stage.begin("kept", "Round the total.")
    source = stage.source()
    source.live()
    source.save()
    stage.begin("unsaved", "Mend the till.")
    assert len(source.live()) == 3
    stage.begin("later", "Count the coupons.")

    removal.scrub(stage.log.connection, ["saved", "unsaved"])
    drop_sessions(stage.cache, ["saved", "unsaved"])
    source.save()
    assert set(states(source.live())) == {"kept", "later"}
    stored = stage.cache.read_bytes()
    assert (b"the total" in stored, b"the cart" in stored, b"the till" in stored) == (True, False, False)


def test_an_archived_session_keeps_its_title_and_its_debt_is_unknown(stage):
    stage.begin("one", "Tidy the cart.")
    stage.count()
    source = stage.source()
    assert source.one("one").is_verified
    source.save()
    rows = stage.log.rows("one")
    removal.archive(stage.log, stage.folder, "one")

    archived = source.one("one")
    assert (archived.title, archived.state, archived.debt) == ("Tidy the cart.", "ended", "archived")
    assert (archived.is_verified, archived.to_json()["unverified"]) == (False, None)
    removal.unarchive(stage.log, "one", rows)
    assert states(source.live()) == {"one": "working"}


def test_a_session_that_cannot_be_read_hides_no_other(stage):
    stage.begin("one", "Tidy the cart.")
    stage.begin("newer", "Mend the till.")
    row = stage.log.rows("newer")[-1]
    stage.log.append([row._replace(position=row.position + 1, kind="from-the-future", body=json.dumps({}))])
    one, newer = stage.source().many(["one", "newer"])
    assert (one.is_verified, newer.is_verified, newer.debt) == (True, False, "1 gap")
