"""Reading the log where nothing may be written and its writer is out of reach, as inside a client's sandbox.

Sessions are found through the summary tables, which the writer brings up to date only in a quiet moment or when asked.
So the log is attached to a database in memory, which gets copies of those tables and counts the rest into them. SQLite
looks for a table's name in the main database first, so no query needs to know.
"""

from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from supervisor.store import schema
from supervisor.store.database import connect, schema_version_of, transaction
from supervisor.store.log import Log, LogReader
from supervisor.store.quick_reads import has_log, read_only_address, unreadable_log
from supervisor.store.summaries import Summaries
from supervisor.text.errors import UserError

_COPIED_TABLES = (schema.summaries, schema.sessions, schema.tallies)


def open_without_writer(path: Path) -> LogReader:
    """Open the log with every stored event counted, and change no file. One that does not exist is empty."""
    if not has_log(path):
        return Log.open(None)
    connection = connect(None, "rw", "temp_store = MEMORY")
    try:
        connection.exec_driver_sql("ATTACH ? AS stored", (read_only_address(path),))
        _check_version(connection, path)
        _copy_summaries(connection)
        log = Log(connection)
        summaries = Summaries(log)
        while summaries.position < log.position and summaries.step():
            pass
    except DBAPIError as error:
        connection.close()
        raise unreadable_log(path, error.orig) from None
    return log


def _check_version(connection: Connection, path: Path) -> None:
    connection.exec_driver_sql("CREATE TABLE alembic_version AS SELECT * FROM stored.alembic_version")
    if not schema_version_of(connection, str(path)).is_current:
        raise UserError(f"{path} is an earlier version's. `supervisor start` in a terminal of your own upgrades it.")


def _copy_summaries(connection: Connection) -> None:
    with transaction(connection):  # The position must be that of the counts, while the writer goes on.
        for table in _COPIED_TABLES:
            table.create(connection)
            columns = ", ".join(table.columns.keys())
            connection.exec_driver_sql(f"INSERT INTO main.{table.name} SELECT {columns} FROM stored.{table.name}")
        schema.calls.create(connection)  # Counting adds to it, but only an import reads it, and that needs the writer.
