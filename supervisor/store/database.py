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
_MAX_WAL_PAGES = 8000
_PAGE_BYTES = 4096
_BUSY_TIMEOUT_MS = 2000
_WRITER_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = NORMAL",  # A commit survives a kill. A power cut may lose the last few.
    f"wal_autocheckpoint = {_MAX_WAL_PAGES}",
    f"journal_size_limit = {_MAX_WAL_PAGES * _PAGE_BYTES}",
)
# SQLite's extended error codes have the basic one in their lowest byte.
_BASIC_CODE_MASK = 0xFF


def connect(path: Path | None, mode: Literal["ro", "rw"], *pragmas: str) -> Connection:
    """Connect to an SQLite file that exists, or without a path to a new database in memory.

    Each statement commits by itself, unless it runs inside `transaction`.
    """
    address = ":memory:"
    if path:
        address = f"{path.as_uri()}?mode={mode}"
    opener = partial(sqlite3.connect, address, uri=True)
    engine = create_engine("sqlite://", creator=opener, isolation_level="AUTOCOMMIT", poolclass=NullPool)
    connection = engine.connect()
    try:
        for pragma in (f"busy_timeout = {_BUSY_TIMEOUT_MS}", *pragmas):
            connection.exec_driver_sql(f"PRAGMA {pragma}").close()
    except DBAPIError:
        connection.close()
        raise
    return connection


def open_for_writing(path: Path | None) -> Connection:
    """Open the log's one writing connection, creating or migrating the database as needed.

    The caller must hold the daemon's lock, since several writers can corrupt a WAL in SQLite before 3.51.3. Damage is
    raised as the driver's error, so that the caller can salvage the log.
    """
    if path and not path.exists():
        path.touch(mode=0o600)  # SQLite gives its other files this mode too.
    try:
        connection = connect(path, "rw", *_WRITER_PRAGMAS)
        _migrate(connection, path)
    except DBAPIError as error:
        if is_damage(error):
            raise
        raise UserError(f"{path}: {error.orig}. Make sure that its folder is writable and its disk has room.") from None
    return connection


@contextmanager
def transaction(connection: Connection) -> Iterator[None]:
    """Run a block as one SQLite transaction, which takes the write lock at once."""
    connection.exec_driver_sql("BEGIN IMMEDIATE")
    try:
        yield
        connection.commit()
    except BaseException:
        connection.rollback()
        raise


def is_damage(error: BaseException) -> bool:
    """Whether an error, from SQLite or wrapped by SQLAlchemy, says that the database's file is corrupt."""
    driver_error = getattr(error, "orig", error)
    basic_code = getattr(driver_error, "sqlite_errorcode", 0) & _BASIC_CODE_MASK
    return basic_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class SchemaVersion(NamedTuple):
    """How far the migrations have brought a database."""

    revision: str | None  # None for an empty database.
    is_current: bool


def schema_version_of(connection: Connection, name: str) -> SchemaVersion:
    """Read a database's version. Raises UserError, calling it `name`, if a newer supervisor wrote it."""
    revision = None
    if inspect(connection).has_table("alembic_version"):
        revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
    known_revisions = _known_revisions()
    if revision and revision not in known_revisions:
        raise UserError(f"{name} was written by a newer supervisor (schema {revision}). Upgrade, then try again.")
    return SchemaVersion(revision, is_current=revision == known_revisions[-1])


def _known_revisions() -> list[str]:
    """List the revisions, oldest first. The files' names, such as `0001_the_log.py`, tell them without Alembic."""
    scripts = (bundled("migrations") / "versions").glob("[0-9]*.py")
    return sorted(script.name.partition("_")[0] for script in scripts)


def upgrade(connection: Connection, revision: str = "head") -> None:
    """Run the migrations up to a revision, inside the caller's transaction."""
    from alembic import command, config  # Slow to load, and seldom needed.

    settings = config.Config(attributes={"connection": connection})
    location = str(bundled("migrations")).replace("%", "%%")  # Alembic would interpolate a `%`.
    settings.set_main_option("script_location", location)
    command.upgrade(settings, revision)


def _migrate(connection: Connection, path: Path | None) -> None:
    version = schema_version_of(connection, str(path))
    if version.is_current:
        return
    if path and version.revision:
        _back_up(connection, path.parent / "backups" / f"log-{version.revision}.db")
    with transaction(connection):
        upgrade(connection)


def _back_up(connection: Connection, target: Path) -> None:
    """Copy the database. The copy gets its name only once it is whole and on disk."""
    draft = target.with_suffix(".draft")
    target.parent.mkdir(mode=0o700, exist_ok=True)
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    draft.replace(target)
