"""Reading HEAD in a repository that keeps its refs in reftables, as `git init --ref-format=reftable` makes one.

`tables.list` names the tables, the oldest first, and the newest that has a record of HEAD is right. A table's records
are sorted by name. HEAD comes before `refs/`, so it is among the first few of the first block, and no more is read.
Git's `Documentation/technical/reftable` has the format.
"""

import io
import os

from supervisor.observe.files import may_open, text_of

_MAX_LIST_BYTES = 1 << 13
_MAX_TABLES = 32  # Git merges them, so that even a busy repository has about ten.
_BYTES_READ = 1 << 12

_MAGIC = b"REFT"
_HEADER_BYTES_BY_VERSION = {b"\x01": 24, b"\x02": 28}
_SHA256_TABLE = b"s256"  # The end of a header of version 2.
_BLOCK_OF_REFS = b"r"
_SYMBOLIC = 3  # The type of a record that names another ref. The others are the number of object ids that they hold.


def head_in_reftables(folder: str) -> str | None:
    """The full name of the ref that HEAD points to. Empty where it is detached, and None where that cannot be read."""
    tables = (text_of(f"{folder}/tables.list", _MAX_LIST_BYTES) or "").split()
    try:
        for name in reversed(tables[-_MAX_TABLES:]):
            head = _head_in_table(_start_of(f"{folder}/{name}"))
            if head is not None:
                return head
    except (OSError, ValueError):  # Git has just merged the tables, or one is damaged.
        return None
    return None


def _start_of(path: str) -> bytes:
    if not may_open(path):
        raise ValueError("no regular file")
    with open(path, "rb") as file:
        return file.read(_BYTES_READ)


def _head_in_table(table: bytes) -> str | None:
    """None where the table has no record of HEAD. Raises ValueError where it is no table."""
    header_bytes = _HEADER_BYTES_BY_VERSION.get(table[len(_MAGIC) : len(_MAGIC) + 1])
    if header_bytes is None or not table.startswith(_MAGIC):
        raise ValueError("no reftable")
    stream = io.BytesIO(table)
    id_bytes = 20
    if _take(stream, header_bytes).endswith(_SHA256_TABLE):
        id_bytes = 32
    if _take(stream, 1) != _BLOCK_OF_REFS:
        return None
    records_end = _end_of_records(table, block_end=int.from_bytes(_take(stream, 3)))

    name = b""
    while stream.tell() < records_end and name < b"HEAD":
        shared_bytes = _take_number(stream)
        added_bytes, record_type = divmod(_take_number(stream), 8)
        name = name[:shared_bytes] + _take(stream, added_bytes)
        _take_number(stream)  # When it was written.
        target = b""
        if record_type == _SYMBOLIC:
            target = _take(stream, _take_number(stream))
        else:
            stream.seek(record_type * id_bytes, os.SEEK_CUR)
        if name == b"HEAD":
            return target.decode(errors="replace")
    return None


def _end_of_records(table: bytes, block_end: int) -> int:
    """A block ends with some offsets of three bytes each, and then two bytes that count them."""
    if block_end > len(table):  # We have only its start, and to run out of that is an error.
        return block_end
    offset_count = int.from_bytes(table[block_end - 2 : block_end])
    return block_end - 2 - 3 * offset_count


def _take(stream: io.BytesIO, length: int) -> bytes:
    taken = stream.read(min(length, _BYTES_READ))
    if len(taken) < length:
        raise ValueError("cut short")
    return taken


def _take_number(stream: io.BytesIO) -> int:
    """Each byte has seven bits of the number, and its top bit says that another follows."""
    number = -1
    has_more = 1
    while has_more:
        has_more, bits = divmod(_take(stream, 1)[0], 128)
        number = (number + 1) * 128 + bits
    return number
