"""Following a log's files through all that can happen to them."""

import contextlib
import shutil
import sqlite3
import time

import pytest

from supervisor.events import Prompted, Record
from supervisor.files.places import Places
from supervisor.store import removal
from supervisor.store.log import Log
from supervisor.store.rows import encode
from supervisor.store.summaries import Summaries
from supervisor.ui.log_watch import LogWatch


@pytest.fixture
def places(tmp_path):
    places = Places.under(tmp_path)
    places.create()
    return places


@pytest.fixture
def watch(places):
    with contextlib.closing(LogWatch(places)) as watch:
        yield watch


def log_prompts(database, *prompts):
    """Log each prompt as a session of its own, and close the log as a daemon does that stops."""
    with Log.open(database) as log:
        for prompt in prompts:
            log.append([encode(prompt, Record(log.position + 1, time.time(), "live", Prompted(text=prompt)))])


def live_in(view):
    return sorted(overview.id for overview in view.live)


def said_in(view):
    return " ".join(f"{alert.headline} {alert.advice}" for alert in view.alerts)


def test_a_log_that_comes_and_grows_is_followed_without_a_word(places, watch):
    assert live_in(watch.look()) == []
    places.database.touch()
    assert live_in(watch.look()) == []
    log_prompts(places.database, "first")
    assert live_in(watch.look()) == ["first"]
    log_prompts(places.database, "second")
    view = watch.look()
    assert (live_in(view), said_in(view)) == (["first", "second"], "")


def test_it_leaves_no_write_ahead_log_behind_a_writer(places, watch):
    log_prompts(places.database, "first")
    with Log.open(places.database):
        assert live_in(watch.look()) == ["first"]
    watch.look()
    assert [file.name for file in places.state.glob("log.db*")] == ["log.db"]


@pytest.mark.parametrize("put_in_place", [shutil.move, shutil.copyfile])
@pytest.mark.parametrize("others", [["other"], ["other", "longer", "log"]])
def test_another_log_in_its_place_is_read_from_its_start(places, watch, tmp_path, put_in_place, others):
    log_prompts(places.database, "first", "second")
    watch.look()
    log_prompts(tmp_path / "backup.db", *others)
    put_in_place(tmp_path / "backup.db", places.database)
    view = watch.look()
    assert live_in(view) == sorted(others) == sorted(view.texts)
    assert "The log was replaced" in said_in(view)


def test_a_session_that_comes_back_from_its_archive_can_be_searched_again(places, watch, tmp_path):
    log_prompts(places.database, "old", "new")
    with Log.open(places.database) as log:
        Summaries(log).step()
        rows = log.rows("old")
        removal.archive(log, tmp_path, "old")
        assert sorted(watch.look().texts) == ["new"]
        removal.unarchive(log, "old", rows)
        assert sorted(watch.look().texts) == ["new", "old"]


def test_a_state_folder_that_is_deleted_leaves_an_empty_board_that_says_so(places, watch):
    log_prompts(places.database, "first")
    watch.look()
    shutil.rmtree(places.state)
    view = watch.look()
    assert live_in(view) == []
    assert "The log was removed" in said_in(view)
    assert not places.state.exists()


def test_a_log_that_cannot_be_read_is_not_shown_as_empty(places, watch):
    places.database.write_bytes(b"no database" * 1000)
    view = watch.look()
    assert not view.is_readable
    assert "log.db: file is not a database. Run `supervisor doctor`." in said_in(view)

    places.database.unlink()
    log_prompts(places.database, "first")
    assert live_in(watch.look()) == ["first"]


def test_a_newer_version_s_log_is_refused(places, watch):
    log_prompts(places.database, "first")
    with contextlib.closing(sqlite3.connect(places.database)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    view = watch.look()
    assert not view.is_readable
    assert "newer supervisor" in said_in(view)
