"""Reading a policy file, with errors that name the line and the mend."""

import re
import tomllib
from collections.abc import Collection
from typing import Any

from pydantic import ValidationError

from supervisor.files.text import text_from
from supervisor.policy.faults import PolicyFault, unknown_gate_faults, validation_faults
from supervisor.policy.models import FROM_A_FILE, Policy
from supervisor.policy.toml_lines import line_number_of
from supervisor.text.errors import UserError

MAX_BYTES = 1 << 20

# How tomllib's messages end: `Invalid value (at line 3, column 8)`.
_SYNTAX_ERROR_PLACE = re.compile(r" \(at line (?P<line>\d+), column \d+\)")


def parse_policy(content: bytes, name: str, gates: Collection[str]) -> Policy:
    """Parse the content of the policy file called `name`, which may configure the given gates.

    Raises UserError for the first fault in it.
    """
    if len(content) > MAX_BYTES:
        raise UserError(f"{name}: over 1 MiB, which no policy is. Check that it is the right file.")
    text = text_from(content, name)
    document = _parse_toml(text, name)
    faults = unknown_gate_faults(document, gates)
    try:
        policy = Policy.model_validate(document, context=FROM_A_FILE)
    except ValidationError as error:
        faults += validation_faults(error)
    if faults:
        raise _error_for(faults[0], text, name)
    return policy


def _parse_toml(text: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        where = name
        cause = str(error)
        if place := _SYNTAX_ERROR_PLACE.search(cause):
            where = f"{name}, line {place['line']}"
            cause = cause.replace(place[0], "")
        raise UserError(f"{where}: not valid TOML: {cause}. Mend the syntax there.") from None


def _error_for(fault: PolicyFault, text: str, name: str) -> UserError:
    return UserError(f"{name}, line {line_number_of(text, fault.key_path)}: {fault.message}")
