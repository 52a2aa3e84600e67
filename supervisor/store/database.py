"""Opening the database, and bringing its schema up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Literal

from sqlalchemy import Connection, NullPool, create_engine, inspect, text
from sqlalchemy.exc import DBAPIError

from supervisor.errors import UserError
from supervisor.places import bundled

# The daemon checkpoints when it is idle, so that no decision waits for a sync. This is the bound under steady load.
MAX_WAL_PAGES = 8000


def connect(path: Path | None, mode: Literal["ro", "rw"], *pragmas: str) -> Connection:
    """Without a path, to a database in memory."""
    opener = partial(sqlite3.connect, f"{path.as_uri()}?mode={mode}" if path else ":memory:", uri=True)
    connection = create_engine("sqlite://", creator=opener, isolation_level="AUTOCOMMIT", poolclass=NullPool).connect()
    for pragma in ("busy_timeout = 2000", *pragmas):
        connection.exec_driver_sql(f"PRAGMA {pragma}").close()
    return connection


def open_for_writing(path: Path | None) -> Connection:
    """The caller holds the daemon's lock: several writers can corrupt a WAL in SQLite before 3.51.3."""
    if path and not path.exists():
        path.touch(mode=0o600)  # SQLite gives its other files this mode too.
    try:
        limits = (f"wal_autocheckpoint = {MAX_WAL_PAGES}", f"journal_size_limit = {MAX_WAL_PAGES * 4096}")
        connection = connect(path, "rw", "journal_mode = WAL", "synchronous = NORMAL", *limits)
        migrate(connection, path)
    except DBAPIError as error:
        raise UserError(f"{path}: {error.orig}. If it is damaged, move it aside and a new log begins.") from None
    return connection


@contextmanager
def transaction(connection: Connection) -> Iterator[None]:
    connection.exec_driver_sql("BEGIN IMMEDIATE")
    try:
        yield
        connection.commit()
    except BaseException:
        connection.rollback()
        raise


def migrate(connection: Connection, path: Path | None) -> None:
    folder = bundled("migrations")
    known = sorted(file.name.partition("_")[0] for file in (folder / "versions").glob("[0-9]*.py"))
    versioned = inspect(connection).has_table("alembic_version")
    current = connection.scalar(text("SELECT version_num FROM alembic_version")) if versioned else None
    if current == known[-1]:
        return
    if current and current not in known:
        raise UserError(f"{path} was written by a newer supervisor (schema {current}). Upgrade, then try again.")
    from alembic import command, config  # Slow to load, and seldom needed.

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(folder).replace("%", "%%"))
    with transaction(connection):
        command.upgrade(settings, "head")
