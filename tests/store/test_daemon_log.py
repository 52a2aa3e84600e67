"""Rows that wait in a file are neither lost nor doubled, whatever keeps them from the database."""

import os
import sqlite3
from contextlib import closing

import pytest

from supervisor.events import Gap
from supervisor.store.daemon_log import DaemonLog
from supervisor.store.log import AlreadyLogged, Log
from supervisor.store.rows import Row
from supervisor.store.salvage import salvage
from supervisor.store.waiting_file import WaitingFile


class Killed(BaseException):
    """Ends an append where it stands. A log that is then closed leaves its files as a kill would."""


def kill():
    raise Killed


def let_go():
    """Stands for the reply to a shim."""


def row(position, id=None):
    return Row(position, "s", 1.0, "live", "prompted", 1, f'{{"text":"{position}"}}', id=id)


def texts_in(log):
    return [record.event.text for record in log.records("s")]


def set_full(log, is_full):
    log.connection.exec_driver_sql(f"PRAGMA query_only = {is_full}")


def kill_during_append(database, rows):
    with DaemonLog.at(database) as log, pytest.raises(Killed):
        log.append(rows, let_go=kill)


@pytest.fixture
def database(tmp_path):
    with DaemonLog.at(tmp_path / "log.db") as log:
        log.append([row(1, "a")])
    return tmp_path / "log.db"


@pytest.fixture
def waiting_file(database):
    return database.with_name("waiting-rows")


def test_rows_are_safe_before_they_are_stored_and_then_leave_the_file(database, waiting_file):
    seen = []
    with DaemonLog.at(database) as log:
        log.append([row(2, "b")], let_go=lambda: seen.append((log.last_position(), waiting_file.read_text())))
        [(stored_then, waiting_then)] = seen
        assert (stored_then, '"b"' in waiting_then) == (1, True)
        assert (log.last_position(), waiting_file.read_text()) == (2, "")
    assert waiting_file.stat().st_mode & 0o777 == 0o600


def test_rows_that_were_safe_survive_a_kill(database, waiting_file):
    kill_during_append(database, [row(2), row(3, "b")])
    with DaemonLog.at(database) as log:
        assert (log.rows("s"), log.position) == ([row(1, "a"), row(2), row(3, "b")], 3)
    assert not waiting_file.exists()


def test_rows_that_were_stored_just_before_a_kill_are_not_stored_again(database):
    kill_during_append(database, [row(2)])
    with Log.open(database) as log:
        log.append([row(2)])
    with DaemonLog.at(database) as log:
        assert texts_in(log) == ["1", "2"]


@pytest.mark.parametrize("is_full", [False, True])
def test_an_id_is_refused_even_after_the_shim_was_let_go(database, waiting_file, is_full):
    with DaemonLog.at(database) as log:
        set_full(log, is_full)
        with pytest.raises(AlreadyLogged):
            log.append([row(2), row(3, "a")], let_go=let_go)
        assert (texts_in(log), log.position, waiting_file.read_text()) == (["1"], 1, "")


def test_an_id_is_refused_even_after_a_kill(database):
    kill_during_append(database, [row(2), row(3, "a")])
    with DaemonLog.at(database) as log:
        assert (texts_in(log), log.position) == (["1"], 1)


def test_an_append_that_was_broken_off_is_finished(database):
    with DaemonLog.at(database) as log:
        with pytest.raises(Killed):
            log.append([row(2, "b")], let_go=kill)
        log.recover()
        assert log.rows("s") == [row(1, "a"), row(2, "b")]


def test_an_append_that_was_broken_off_in_a_lent_log_keeps_its_position(database, monkeypatch):
    add = WaitingFile.add

    def add_and_break_off(file, rows):
        add(file, rows)
        kill()

    with DaemonLog.at(database) as log, log.lent():
        monkeypatch.setattr(WaitingFile, "add", add_and_break_off)
        with pytest.raises(Killed):
            log.append([row(2, "b")])
        log.recover()
        assert (log.position, log.last_position()) == (2, 1)


def test_positions_that_a_borrower_was_promised_are_not_given_out_again(database):
    with DaemonLog.at(database) as log:
        log.position += 10
        with log.lent():
            log.recover()
            assert log.position == 11


def test_rows_that_the_database_cannot_take_wait_and_the_next_shim_is_not_let_go(database):
    with DaemonLog.at(database) as log:
        set_full(log, True)
        log.append([row(2, "b")], let_go=let_go)
        assert (texts_in(log), log.logged_among(["b"]), log.last_position()) == (["1", "2"], {"b"}, 1)
        log.recover()
        assert log.position == 2
        with pytest.raises(sqlite3.OperationalError):
            log.append([row(3, "c")], let_go=kill)

        set_full(log, False)
        log.append([row(3, "c")], let_go=let_go)
        assert log.rows("s") == [row(1, "a"), row(2, "b"), row(3, "c")]


def test_a_shim_waits_for_the_database_when_the_file_cannot_be_written(database, waiting_file):
    with DaemonLog.at(database) as log:
        waiting_file.mkdir()
        log.append([row(2, "b")], let_go=kill)
        assert (texts_in(log), log.last_position()) == (["1", "2"], 2)


def test_the_file_is_made_anew_when_it_was_deleted(database, waiting_file):
    with DaemonLog.at(database) as log:
        log.append([row(2, "b")], let_go=let_go)
        waiting_file.unlink()
        with pytest.raises(Killed):
            log.append([row(3, "c")], let_go=kill)
    with DaemonLog.at(database) as log:
        assert texts_in(log) == ["1", "2", "3"]


def test_a_shim_waits_for_the_database_when_the_file_takes_only_a_part(database, waiting_file, monkeypatch):
    write = os.write
    with DaemonLog.at(database) as log, monkeypatch.context() as patch:
        patch.setattr(os, "write", lambda descriptor, line: write(descriptor, line[:9]))
        log.append([row(2, "b")], let_go=kill)
        assert (log.last_position(), waiting_file.read_text()) == (2, "")


def test_leftovers_are_stored_before_the_log_is_lent(database):
    with DaemonLog.at(database) as log:
        set_full(log, True)
        log.append([row(2, "b")], let_go=let_go)
        set_full(log, False)
        with log.lent():
            assert log.last_position() == 2


@pytest.mark.parametrize("line", [b'[[2,"s",1.0,"li', b"[]", b"7", b"\0\0"])
def test_a_broken_line_spoils_no_other(database, waiting_file, line):
    waiting_file.write_bytes(line)
    with closing(WaitingFile(database)) as file:
        file.add([row(2, "b")])
    with DaemonLog.at(database) as log:
        assert log.rows("s") == [row(1, "a"), row(2, "b")]

    waiting_file.write_bytes(line)
    DaemonLog.at(database).close()
    assert not waiting_file.exists()


def test_a_salvage_keeps_the_rows_that_waited(database, tmp_path):
    kill_during_append(database, [row(2, "b")])
    salvage(database, tmp_path / "backups")
    with DaemonLog.at(database) as log:
        *prompts, gap = log.rows("s")
    assert (prompts, gap.kind) == ([row(1, "a"), row(2, "b")], Gap.kind)


def test_rows_that_wait_for_a_lent_log_count_as_logged_and_survive_a_kill(database, waiting_file):
    with DaemonLog.at(database) as killed:
        killed.is_lent = True
        killed.append([row(2, "b")])
        assert (texts_in(killed), killed.last_position()) == (["1", "2"], 1)
        with pytest.raises(AlreadyLogged):
            killed.append([row(3, "b")])

    with waiting_file.open("ab") as file:
        file.write(b'\n[[3,"s",1.0,"li')
    with DaemonLog.at(database) as log:
        assert (log.rows("s"), log.position) == ([row(1, "a"), row(2, "b")], 2)
    assert not waiting_file.exists()
