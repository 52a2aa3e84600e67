"""The policy in force in a project, with the file and the line that each of its values comes from."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import JsonValue

from supervisor.events import Mode, Paused
from supervisor.files.text import read_text
from supervisor.gates import DEFAULT_MODES
from supervisor.observe.policies import Policies, policy_file_of
from supervisor.observe.trust import main_tree_of
from supervisor.policy.layers import layered, restrict_untrusted
from supervisor.policy.models import USER_ONLY_KEYS, Allowance, Policy, policy_from_json
from supervisor.policy.toml_lines import KeyLines
from supervisor.text.errors import UserError
from supervisor.text.paths import inside

Source = Literal["default", "user", "project", "harness"]
Status = Literal[
    "in-force",
    "overridden",  # A later layer has another value.
    "untrusted",  # It waits for `supervisor trust`.
    "misplaced",  # Only the user's own file may set it.
    "elsewhere",  # An `[[allow]]` for another project.
]


@dataclass(frozen=True, slots=True)
class PolicyValue:
    """One key of a policy with its value, or one table of a list such as `[[guards]]`."""

    key_path: tuple[str | int, ...]
    value: JsonValue
    source: Source
    line: int | None = None  # None for a default, and for a file's last good version.
    status: Status = "in-force"

    @property
    def key(self) -> str:
        """As in TOML: `gates.scatter.mode`, or `guards` for each of those tables."""
        return ".".join(part for part in self.key_path if isinstance(part, str))

    @property
    def adds_up(self) -> bool:
        return isinstance(self.value, list | dict)


@dataclass(frozen=True, slots=True)
class PolicyLayer:
    """One of the two files."""

    source: Source
    path: str
    exists: bool
    problem: str  # Why it cannot be read, and what holds instead. Empty if it can.


@dataclass(frozen=True, slots=True)
class GateStanding:
    """How one gate acts in the project."""

    name: str
    mode: Mode  # As the policy has it. While it is paused, it only watches.
    source: Source
    is_paused: bool


@dataclass(frozen=True, slots=True)
class PolicySources:
    """All that decides how the gates act in one project."""

    project: str
    is_trusted: bool
    layers: list[PolicyLayer]
    values: list[PolicyValue]  # The defaults, then each layer's in the order of its file.
    gates: list[GateStanding]
    pauses: list[Paused]
    has_idle_run_checks: bool  # `run_checks` is on, and does nothing since the project is not trusted.


def trace_policy(policies: Policies, user_file: Path, project: str, now: float) -> PolicySources:
    """Ask the very `Policies` that the hooks ask, and find each value in its file."""
    in_force = policies.in_force(project, now)
    whole = policy_from_json(in_force.policy)
    is_trusted = policies.is_trusted(project)
    user_layer, user_values = _read_layer(policies, "user", str(user_file))
    project_layer, project_values = _read_layer(policies, "project", policy_file_of(project))
    if not is_trusted:
        project_values = list(_without_trust(project_values, policies, project))
    project_values = [_unless_misplaced(value) for value in project_values]

    values = [*_defaults(), *user_values, *project_values]
    if policies.global_state.sources:  # The last layer has the check that a harness's sources owe.
        lint = whole.checks[-1].model_dump(mode="json", exclude_defaults=True)
        values.append(PolicyValue(("checks", 0), lint, "harness"))
    values = [_unless_elsewhere(value, project) for value in _with_overrides(values)]

    sources = {value.key: value.source for value in values if value.status == "in-force"}
    gates = []
    for name, default in DEFAULT_MODES.items():
        is_paused = "*" in in_force.paused or name in in_force.paused
        gates.append(GateStanding(name, whole.gates.mode(name) or default, sources[f"gates.{name}.mode"], is_paused))
    pauses = policies.global_state.active_pauses(now)
    return PolicySources(
        project=project,
        is_trusted=is_trusted,
        layers=[user_layer, project_layer],
        values=values,
        gates=gates,
        pauses=[pause for pause in pauses if not pause.project or inside(project, pause.project)],
        has_idle_run_checks=whole.run_checks and not is_trusted,
    )


def _defaults() -> list[PolicyValue]:
    document = layered(DEFAULT_MODES).model_dump(mode="json", by_alias=True, exclude_none=True)
    return list(_values_in(document, (), "default"))


def _read_layer(policies: Policies, source: Source, path: str) -> tuple[PolicyLayer, list[PolicyValue]]:
    file = policies.load(path)
    values = list(_values_in(file.policy.model_dump(mode="json", by_alias=True, exclude_unset=True), (), source))
    if values and not file.problem:
        with contextlib.suppress(OSError, UserError):  # It was saved anew this very moment.
            lines = KeyLines(read_text(Path(path)))
            values = [replace(value, line=lines.number_of(value.key_path)) for value in values]
    values.sort(key=lambda value: value.line or 0)
    return PolicyLayer(source, path, exists=bool(file.digest or file.problem), problem=file.problem), values


def _values_in(value: JsonValue, key_path: tuple[str | int, ...], source: Source) -> Iterator[PolicyValue]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _values_in(inner, (*key_path, key), source)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for index, table in enumerate(value):
            yield PolicyValue((*key_path, index), table, source)
    else:
        yield PolicyValue(key_path, value, source)


def _without_trust(values: list[PolicyValue], policies: Policies, project: str) -> Iterator[PolicyValue]:
    """Only reads of tracked files hold. A table that names others as well is shown as its two parts."""
    reads = policies.load(policy_file_of(project)).policy.reads
    tracked: frozenset[str] = frozenset()
    if reads:
        tracked = policies.tracked_files.among(project, tuple(name for read in reads for name in read.files)).names
    for value in values:
        if value.key != "reads" or not isinstance(value.value, dict):
            yield replace(value, status="untrusted")
            continue
        stated = Policy.model_validate({"reads": [value.value]})
        allowed = [
            name for read in restrict_untrusted(stated, tracked.__contains__).policy.reads for name in read.files
        ]
        if allowed:
            yield replace(value, value={**value.value, "files": [*allowed]})
        if others := [name for name in stated.reads[0].files if name not in allowed]:
            yield replace(value, value={**value.value, "files": [*others]}, status="untrusted")


def _unless_misplaced(value: PolicyValue) -> PolicyValue:
    if value.key_path[0] in USER_ONLY_KEYS:
        return replace(value, status="misplaced")
    return value


def _unless_elsewhere(value: PolicyValue, project: str) -> PolicyValue:
    if value.key != "allow" or value.status != "in-force" or not isinstance(value.value, dict):
        return value
    allowance = Allowance.model_validate(value.value)
    home = str(Path.home().resolve())
    if allowance.holds_in(project, home) or allowance.holds_in(main_tree_of(project), home):
        return value
    return replace(value, status="elsewhere")


def _with_overrides(values: list[PolicyValue]) -> list[PolicyValue]:
    """The last value of a key wins. Lists add up, and so replace only the default, which is empty."""
    last_by_key = {value.key: value for value in values if value.status == "in-force"}
    marked = []
    for value in values:
        may_be_replaced = value.status == "in-force" and (value.source == "default" or not value.adds_up)
        if may_be_replaced and last_by_key[value.key] is not value:
            value = replace(value, status="overridden")
        marked.append(value)
    return marked
