"""Saying what is wrong with a policy in the terms of its TOML file, and how to mend it."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from supervisor.policy.models import GateSettings, Policy
from supervisor.policy.toml_lines import KeyPath
from supervisor.text.typos import closest, typo_hint

# By pydantic's type of error, where its own message would speak of Python's types.
_EXPECTATIONS = {
    "tuple_type": "should be a list",
    "model_type": "should be a table",
    "too_short": "should not be empty",
}
# Each choice in a message such as `Input should be 'warn' or 'deny'`.
_QUOTED_CHOICE = re.compile(r"'(\w+)'")


class PolicyFault(NamedTuple):
    """One mistake in a policy file."""

    key_path: KeyPath
    message: str


def unknown_gate_faults(document: Mapping[str, Any], known_gates: Collection[str]) -> list[PolicyFault]:
    """Find the names that are no gate's. The models cannot, since they do not know the gates."""
    return [
        PolicyFault(key_path, f"unknown gate `{gate}`. {typo_hint(gate, known_gates)}")
        for key_path, gate in _gates_named_in(document)
        if gate not in known_gates
    ]


def _gates_named_in(document: Mapping[str, Any]) -> Iterator[tuple[KeyPath, str]]:
    """The document is not validated yet, so any value may be of the wrong type."""
    if isinstance(document.get("gates"), dict):
        for gate in document["gates"]:
            yield ("gates", gate), gate
    if isinstance(document.get("allow"), list):
        for index, table in enumerate(document["allow"]):
            if isinstance(table, dict) and isinstance(table.get("gate"), str):
                yield ("allow", index, "gate"), table["gate"]


def validation_faults(error: ValidationError) -> list[PolicyFault]:
    """Put pydantic's errors into the user's terms.

    Unknown keys come first. A mistyped key also makes the right one missing, and the typo is the cause.
    """
    details = sorted(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")
    return [PolicyFault(detail["loc"], _explain(detail)) for detail in details]


def _explain(detail: ErrorDetails) -> str:
    key_path = detail["loc"]
    key = next(part for part in reversed(key_path) if isinstance(part, str))
    match detail["type"]:
        case "extra_forbidden":
            return _explain_unknown_key(key, table_path=key_path[:-1])
        case "literal_error":
            return _explain_wrong_choice(key, str(detail["input"]), _QUOTED_CHOICE.findall(detail["msg"]))
        case "missing":
            return f"this table lacks `{key}`. Add it."
        case "tuple_type" if isinstance(detail["input"], dict):
            return f"`{key}` is a list of tables. Write [[{key}]], with two brackets."
        case "value_error":
            return f"`{key}` {detail['msg'].removeprefix('Value error, ')}."
        case error_type:
            expectation = _EXPECTATIONS.get(error_type, detail["msg"].removeprefix("Input "))
            return f"`{key}` {expectation}."


def _explain_wrong_choice(key: str, given: str, choices: list[str]) -> str:
    hint = ""
    if guess := closest(given, choices):
        hint = f" Did you mean `{guess}`?"
    return f"`{key}` cannot be `{given}`.{hint} It takes {', '.join(choices)}."


def _explain_unknown_key(key: str, table_path: KeyPath) -> str:
    allowed = _keys_allowed_in(table_path)
    if "expect" in table_path:
        return f"unknown validator `{key}`. {typo_hint(key, allowed)}"
    if key in Policy.model_fields and not closest(key, allowed):
        return f"`{key}` is no key of this table. Move it to the top of the file, before the first table."
    return f"unknown key `{key}`. {typo_hint(key, allowed)}"


def _keys_allowed_in(table_path: KeyPath) -> list[str]:
    model: type[BaseModel] = Policy
    for part in table_path:
        if isinstance(part, str):  # An index into a list of tables leads to the same model.
            model = _model_under(model, part)
    return list(model.model_fields)


def _model_under(parent: type[BaseModel], key: str) -> type[BaseModel]:
    """Return the model of the table that `parent` has under this key."""
    annotations = {field.alias or name: field.annotation for name, field in parent.model_fields.items()}
    annotation = annotations.get(key)
    # The model may be wrapped, as in `tuple[Guard, ...]` and `Expect | None`.
    for candidate in (annotation, *get_args(annotation)):
        if isinstance(candidate, type) and issubclass(candidate, BaseModel):
            return candidate
    return GateSettings  # Only `[gates]` has tables that are not fields.
