"""Reaching a team's store: the log's own tables in PostgreSQL, where each session is named `ID@MACHINE`."""

import re
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from supervisor.files.atomic import write_atomically
from supervisor.store.database import schema_version_of, upgrade
from supervisor.store.log import LogReader
from supervisor.text.errors import UserError

_MAX_HOST_NAME_LENGTH = 24
_CONNECT_TIMEOUT_SECONDS = 10
_MIGRATION_LOCK = 0x5355_5045  # "SUPE". Any number would do, as long as every version takes the same.


def machine_name(file: Path) -> str:
    """Return this machine's name in a team's store. It is chosen on first use, and kept in `file`."""
    if not file.exists():
        name = _new_machine_name()
        draft = file.with_name(f"machine-{name}")
        write_atomically(draft, f"{name}\n".encode())
        with suppress(FileExistsError):  # Of two first syncs at once, one names the machine.
            file.hardlink_to(draft)
        draft.unlink()
    return file.read_text().strip()


def _new_machine_name() -> str:
    """Join the host's name with a random part, which tells apart machines of one name, as those of a CI are."""
    host = socket.gethostname().partition(".")[0]
    plain_host = re.sub(r"[^A-Za-z0-9-]", "", host)[:_MAX_HOST_NAME_LENGTH]
    return f"{plain_host}-{secrets.token_hex(4)}"


@contextmanager
def team_log(url: str, may_migrate: bool = False) -> Iterator[LogReader]:
    """Open a team's store. Any failure of the database, also inside the caller's block, becomes a UserError."""
    address = _parse_url(url)
    # A password may be among the options too.
    safe_url = address.set(query={}).render_as_string(hide_password=True)
    engine = _create_engine(address)
    try:
        with engine.connect() as connection:
            _require_current_schema(connection, safe_url, may_migrate=may_migrate)
            yield LogReader(connection)
    except DBAPIError as error:
        cause = str(error.orig).strip().partition("\n")[0]
        raise UserError(f"{safe_url}: {cause}. Nothing is lost. Run this again once that is mended.") from None


def _parse_url(url: str) -> URL:
    with suppress(ArgumentError, ValueError):
        address = make_url(url)
        if address.get_backend_name() in ("postgresql", "postgres"):
            return address
    raise UserError("The store is no PostgreSQL URL. Write it as postgresql://USER@HOST/DATABASE.")


def _create_engine(address: URL) -> Engine:
    options = {"connect_timeout": _CONNECT_TIMEOUT_SECONDS, "client_encoding": "utf8"}
    try:
        return create_engine(address.set(drivername="postgresql+psycopg"), poolclass=NullPool, connect_args=options)
    except ImportError:
        raise UserError("A team's store needs its driver. Run `scripts/install --team --apply`.") from None


def _require_current_schema(connection: Connection, safe_url: str, *, may_migrate: bool) -> None:
    if not schema_version_of(connection, safe_url).is_current:
        if not may_migrate:
            raise UserError(f"{safe_url} holds no log of this version. Run `supervisor sync --store URL` first.")
        connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))  # Machines may come at once.
        upgrade(connection)
    connection.commit()
