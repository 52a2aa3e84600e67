"""A project's policy over the user's, and what an untrusted one may say."""

from collections.abc import Callable, Mapping
from typing import Any

from supervisor.events import Mode
from supervisor.policy.models import PERSONAL, Policy


def layered(defaults: Mapping[str, Mode], *policies: Policy) -> Policy:
    """Later values win and lists add up. Every gate gets a mode, so the log does not depend on today's defaults."""
    merged: dict[str, Any] = {"gates": {gate: {"mode": mode} for gate, mode in defaults.items()}}
    for policy in policies:
        merged = _merge(merged, policy.model_dump(exclude=PERSONAL, exclude_unset=True, by_alias=True, mode="json"))
    return Policy.model_validate(merged)


def _merge(lower: Any, upper: Any) -> Any:
    if isinstance(lower, dict) and isinstance(upper, dict):
        return lower | {key: _merge(lower.get(key), value) for key, value in upper.items()}
    return lower + upper if isinstance(lower, list) and isinstance(upper, list) else upper


def untrusted(policy: Policy, is_tracked: Callable[[str], bool]) -> tuple[Policy, bool]:
    """The part that holds without trust, and whether anything was left out."""
    kept = [read.model_copy(update={"files": tuple(filter(is_tracked, read.files))}) for read in policy.reads]
    allowed = Policy(reads=tuple(read for read in kept if read.files))
    return allowed, allowed.reads != policy.reads or bool(policy.model_fields_set - {"reads"})
