"""Putting a project's policy over the user's, and limiting what an untrusted project may say."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from supervisor.events import Mode
from supervisor.policy.models import PERSONAL_TABLES, Policy


def layered(default_modes: Mapping[str, Mode], *policies: Policy) -> Policy:
    """Merge policies into one, in which later values win and lists add up.

    Every gate gets a mode, so that a logged policy does not depend on the defaults of the version that reads it.
    """
    merged: dict[str, Any] = {"gates": {gate: {"mode": mode} for gate, mode in default_modes.items()}}
    for policy in policies:
        stated = policy.model_dump(exclude=PERSONAL_TABLES, exclude_unset=True, by_alias=True, mode="json")
        merged = _merge(merged, stated)
    return Policy.model_validate(merged)


def _merge(lower: Any, upper: Any) -> Any:
    if isinstance(lower, dict) and isinstance(upper, dict):
        return lower | {key: _merge(lower.get(key), value) for key, value in upper.items()}
    if isinstance(lower, list) and isinstance(upper, list):
        return lower + upper
    return upper


class RestrictedPolicy(NamedTuple):
    """The part of a project's policy that holds without the user's trust."""

    policy: Policy
    is_partial: bool  # The file says more than this.


def restrict_untrusted(policy: Policy, is_tracked: Callable[[str], bool]) -> RestrictedPolicy:
    """Keep only what a cloned repository may ask for by itself: reads of files that it tracks."""
    reads = []
    for read in policy.reads:
        tracked_files = tuple(file for file in read.files if is_tracked(file))
        if tracked_files:
            reads.append(read.model_copy(update={"files": tracked_files}))
    allowed = Policy(reads=tuple(reads))
    has_other_keys = bool(policy.model_fields_set - {"reads"})
    return RestrictedPolicy(allowed, is_partial=has_other_keys or allowed.reads != policy.reads)
