"""Reading a policy file, with errors that name the line and the mend."""

import re
import tomllib
from collections.abc import Collection, Sequence
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from supervisor.files.text import decode_text
from supervisor.policy.models import GateSettings, Policy
from supervisor.text.errors import UserError
from supervisor.text.wording import nearest

MAX_BYTES = 1 << 20
HEADER = re.compile(r"\s*(\[\[?)([^\]]+)\]")
Location = Sequence[str | int]


def parse_policy(content: bytes, name: str, gates: Collection[str]) -> Policy:
    if len(content) > MAX_BYTES:
        raise UserError(f"{name}: over 1 MiB, which no policy is. Check that it is the right file.")
    try:
        text = decode_text(content)
        data = tomllib.loads(text)
    except UnicodeError:
        raise UserError(f"{name}: not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        found = re.search(r" \(at line (\d+), column \d+\)", str(error))
        place, cause = (f", line {found[1]}", str(error).replace(found[0], "")) if found else ("", str(error))
        raise UserError(f"{name}{place}: not valid TOML: {cause}. Mend the syntax there.") from None
    faults: list[tuple[Location, str]] = []
    if isinstance(data.get("gates"), dict):
        unknown = [gate for gate in data["gates"] if gate not in gates]
        faults = [
            (("gates", gate), f"unknown gate `{gate}`. Did you mean `{nearest(gate, gates)}`?") for gate in unknown
        ]
    try:
        policy = Policy.model_validate(data)
    except ValidationError as error:
        # A mistyped key also makes the right one missing: the typo is the cause.
        details = sorted(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")
        faults += [(detail["loc"], explain(detail)) for detail in details]
    if faults:
        raise UserError(f"{name}, line {line_of(text, faults[0][0])}: {faults[0][1]}")
    return policy


def explain(detail: ErrorDetails) -> str:
    location, kind = detail["loc"], detail["type"]
    key = next(part for part in reversed(location) if isinstance(part, str))
    if kind == "extra_forbidden":
        noun = "validator" if "expect" in location[:-1] else "key"
        return f"unknown {noun} `{key}`. Did you mean `{nearest(key, keys_at(location[:-1]))}`?"
    if kind == "literal_error":
        choices = re.findall(r"'(\w+)'", detail["msg"])
        guess = nearest(str(detail["input"]).lower(), choices)
        return f"`{key}` cannot be `{detail['input']}`. Did you mean `{guess}`? It takes {', '.join(choices)}."
    if kind == "missing":
        return f"this table lacks `{key}`. Add it."
    if kind == "tuple_type" and isinstance(detail["input"], dict):
        return f"`{key}` is a list of tables. Write [[{key}]], with two brackets."
    if kind == "value_error":
        return f"`{key}` {detail['msg'].removeprefix('Value error, ')}."
    expected = {"tuple_type": "should be a list", "model_type": "should be a table", "too_short": "should not be empty"}
    return f"`{key}` {expected.get(kind, detail['msg'].removeprefix('Input '))}."


def keys_at(location: Location) -> list[str]:
    model: type[BaseModel] = Policy
    for part in location:
        if isinstance(part, str):
            fields = {field.alias or name: field.annotation for name, field in model.model_fields.items()}
            options: list[Any] = [fields.get(part), *get_args(fields.get(part))]
            model = next((one for one in options if isinstance(one, type) and issubclass(one, BaseModel)), GateSettings)
    return list(model.model_fields)


def line_of(text: str, location: Location) -> int:
    """The line that matches most of `location`. tomllib keeps no positions."""
    best_line, best_length = 1, 0
    table: list[str | int] = []
    counts: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), start=1):
        keys: list[str] = []
        if header := HEADER.match(line):
            table = [part.strip(" \"'") for part in header[2].split(".")]
            first = str(table[0])
            if header[1] == "[[":
                counts[first] = counts.get(first, -1) + 1
            if first in counts:
                table.insert(1, counts[first])
        else:
            keys = re.findall(r"""([\w-]+)["']?\s*[=.]""", line.partition("#")[0])
        length = 0
        while length < min(len(table), len(location)) and table[length] == location[length]:
            length += 1
        if length == len(table):
            while length < len(location) and (location[length] in keys or (keys and isinstance(location[length], int))):
                length += 1
        if length > best_length:
            best_line, best_length = number, length
    return best_line
