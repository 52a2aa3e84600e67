"""Looking up in a live Codex transcript what its hooks leave out about a command."""

import contextlib
import os
from typing import NamedTuple
from urllib.parse import unquote

from supervisor.clients.fields import Fields, load_json

_TAIL_BYTES = 1024 * 1024  # The call is recent, and a hook must not wait for a long file to be read.


class EndedCommand(NamedTuple):
    """Where a command ran and how it ended, as far as the transcript says."""

    folder: str
    status: int | None


def requested_folder(hook: Fields) -> str:
    """Return the folder that the agent asked for, or "" if it named none or the call is not written down yet."""
    call = _last_record(hook, containing=b'"function_call"')
    try:
        arguments = load_json(call.text("arguments").encode())  # They are JSON within a JSON string.
    except ValueError:
        return ""
    return Fields(arguments).path("workdir")


def ended_command(hook: Fields) -> EndedCommand:
    item = _last_record(hook, containing=b'"exit_code"').child("item")
    folder = unquote(item.path("cwd").removeprefix("file://"))
    return EndedCommand(folder, status=item.number("exit_code"))


def _last_record(hook: Fields, containing: bytes) -> Fields:
    """Return the payload of the last record about the hook's call that has this text, or else an empty one."""
    call_id = hook.name("tool_use_id").encode()
    path = hook.path("transcript_path")
    if not call_id or not path.endswith(".jsonl") or not os.path.isfile(path):
        return Fields(None)
    with contextlib.suppress(OSError, ValueError), open(path, "rb") as file:
        file.seek(max(os.path.getsize(path) - _TAIL_BYTES, 0))
        for line in reversed(file.read().split(b"\n")):
            if call_id in line and containing in line:
                return Fields(load_json(line)).child("payload")
    return Fields(None)
