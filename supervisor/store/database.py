"""Opening the database, and bringing its schema up to date."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from sqlalchemy import Connection, NullPool, create_engine, inspect, text
from sqlalchemy.exc import DBAPIError

from supervisor.files.places import bundled
from supervisor.text.errors import UserError

# The daemon checkpoints when it is idle, so that no decision waits for a sync. This is the bound under steady load.
MAX_WAL_PAGES = 8000


def connect(path: Path | None, mode: Literal["ro", "rw"], *pragmas: str) -> Connection:
    """Without a path, to a database in memory."""
    opener = partial(sqlite3.connect, f"{path.as_uri()}?mode={mode}" if path else ":memory:", uri=True)
    connection = create_engine("sqlite://", creator=opener, isolation_level="AUTOCOMMIT", poolclass=NullPool).connect()
    try:
        for pragma in ("busy_timeout = 2000", *pragmas):
            connection.exec_driver_sql(f"PRAGMA {pragma}").close()
    except DBAPIError:
        connection.close()
        raise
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
        if is_damage(error):
            raise
        raise UserError(f"{path}: {error.orig}. Make sure that its folder is writable and its disk has room.") from None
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


def is_damage(error: BaseException) -> bool:
    code = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0)
    return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Schema(NamedTuple):
    version: str | None
    is_current: bool


def schema_of(connection: Connection, name: object) -> Schema:
    known = sorted(file.name.partition("_")[0] for file in (bundled("migrations") / "versions").glob("[0-9]*.py"))
    versioned = inspect(connection).has_table("alembic_version")
    version = connection.scalar(text("SELECT version_num FROM alembic_version")) if versioned else None
    if version and version not in known:
        raise UserError(f"{name} was written by a newer supervisor (schema {version}). Upgrade, then try again.")
    return Schema(version, version == known[-1])


def upgrade(connection: Connection, version: str = "head") -> None:
    from alembic import command, config  # Slow to load, and seldom needed.

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    command.upgrade(settings, version)


def migrate(connection: Connection, path: Path | None) -> None:
    schema = schema_of(connection, path)
    if not schema.is_current:
        if path and schema.version:
            back_up(connection, path.parent / "backups" / f"log-{schema.version}.db")
        with transaction(connection):
            upgrade(connection)


def back_up(connection: Connection, target: Path) -> None:
    draft = target.with_suffix(".draft")
    target.parent.mkdir(mode=0o700, exist_ok=True)
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    draft.replace(target)
