"""Reading the commands in a script, for those versions of Codex that write no record of them.

Some models call tools from JavaScript, as in `const r = await tools.exec_command({cmd: "pytest"}); text(r.output)`. The
script is never run here. We read the calls whose arguments are spelled out, and take what the script printed for a
call's result only if it made no other.
"""

import re
from typing import NamedTuple

from supervisor.clients.codex.rollout_results import CallOutput, json_object
from supervisor.clients.fields import Fields

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
# A string is matched too, so that a call which is only quoted, as in a patch, is passed over.
_STRING_OR_CALL = re.compile(rf"{_STRING}|`[^`]*`|'[^'\n]*'|\btools\.(?P<tool>\w+)\(")
# One member of an object, such as `cmd: "ls",`, whose value is a string, a number or a word.
_MEMBER = re.compile(rf'\s*[{{,]\s*"?(?P<name>\w+)"?\s*:\s*(?P<value>{_STRING}|\d+|true|false)(?=\s*[,}}])')


class ScriptCall(NamedTuple):
    """A call of a tool in a script, with those of its first arguments that are literals."""

    tool: str
    arguments: Fields


def calls_in(script: str) -> list[ScriptCall]:
    calls = [found for found in _STRING_OR_CALL.finditer(script) if found["tool"]]
    return [ScriptCall(call["tool"], _literal_arguments(script, call.end())) for call in calls]


def output_of_only_call(printed: CallOutput) -> CallOutput:
    """A script prints either the whole result of its call, or just the output, which leaves the status unknown."""
    result = json_object(printed.text)
    if "output" not in result.raw or not {"exit_code", "chunk_id"} & result.raw.keys():
        return CallOutput(printed.text, ran=printed.ran)
    output = CallOutput(result.text("output"), ran=True, status=result.number("exit_code"))
    if output.status is None:
        output.running_as = str(result.number("session_id") or "")
    return output


def _literal_arguments(script: str, start: int) -> Fields:
    members = []
    while member := _MEMBER.match(script, start):
        members.append(f'"{member["name"]}": {member["value"]}')
        start = member.end()
    return json_object(f"{{{', '.join(members)}}}")
