"""The speed table's rows for `supervisor import`, and transcripts to import where no real ones are given."""

import datetime
import json
import time
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.bench import Bench
from benchmarks.rig import Result, new_home, supervisor

_SESSIONS = 100
_PROJECTS = 5
_RUNS = 3
_ROLES = {"UserPromptSubmit": "user", "PreToolUse": "assistant", "PostToolUse": "user", "Stop": "assistant"}
_TOKEN_USAGE = {"input_tokens": 9, "cache_creation_input_tokens": 9, "cache_read_input_tokens": 9, "output_tokens": 9}


def measure_import(bench: Bench) -> Iterator[Result]:
    payloads = bench.idle_race.payloads
    folder = bench.transcripts
    if folder is None:
        folder = bench.home.root / "past"
        _write_transcripts(folder, payloads, sessions=bench.scaled(_SESSIONS))
    command = supervisor("import", str(folder))

    import_seconds = []
    parse_seconds = []
    for _ in range(_RUNS):
        parse_seconds.append(_seconds_to_parse(folder))
        with new_home() as home:
            home.start_daemon()
            import_seconds.append(home.run(command).seconds)
    yield Result(
        what="`import`",
        ours=median(import_seconds),
        yardstick="`json.loads`",
        theirs=median(parse_seconds),
        bar=8,
        unit="s",
    )

    with new_home() as home:
        home.start_daemon()
        yield bench.decisions_during("an import", home, load=command)


def _seconds_to_parse(folder: Path) -> float:
    began = time.perf_counter()
    for path in folder.rglob("*.jsonl"):
        with path.open("rb") as file:
            for line in file:
                try:
                    json.loads(line)
                except ValueError:  # A real transcript may be cut short, or have two records on one line.
                    continue
    return time.perf_counter() - began


def _write_transcripts(folder: Path, payloads: Sequence[bytes], *, sessions: int) -> None:
    """Write copies of one session, spread over several projects, since an import reads those side by side."""
    folder.mkdir()
    for number in range(sessions):
        transcript = "".join(_transcript_lines(payloads))
        (folder / f"{number}.jsonl").write_text(transcript.replace("project0", f"project{number % _PROJECTS}"))


def _transcript_lines(payloads: Sequence[bytes]) -> Iterator[str]:
    """Turn a session's hook payloads into the transcript that Claude Code would have written, under a new id."""
    session = str(uuid.uuid4())
    now = datetime.datetime.now(datetime.UTC).isoformat()
    for payload in payloads:
        hook = json.loads(payload)
        role = _ROLES.get(hook["hook_event_name"])
        if role is None:
            continue
        entry = {
            "uuid": str(uuid.uuid4()),
            "parentUuid": session,
            "sessionId": session,
            "timestamp": now,
            "type": role,
            "cwd": hook["cwd"],
            "message": {"role": role, "content": [_content_block(hook, session)], "usage": _TOKEN_USAGE},
            "toolUseResult": hook.get("tool_response"),
        }
        yield json.dumps(entry) + "\n"


def _content_block(hook: dict[str, Any], session: str) -> dict[str, Any]:
    moment = hook["hook_event_name"]
    if moment == "UserPromptSubmit":
        return {"type": "text", "text": hook["prompt"]}
    if moment == "Stop":
        return {"type": "text", "text": hook["last_assistant_message"]}
    call_id = hook["tool_use_id"] + session  # An import skips a call that it has seen in another session.
    if moment == "PreToolUse":
        return {"type": "tool_use", "id": call_id, "name": hook["tool_name"], "input": hook["tool_input"]}
    return {"type": "tool_result", "tool_use_id": call_id, "content": json.dumps(hook["tool_response"])}
