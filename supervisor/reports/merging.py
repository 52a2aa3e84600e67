"""Chooses, of two facets that say nearly the same, the one that can go without loss, if there is one."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from supervisor.clients.facet import ALWAYS_LOADED, Facet
from supervisor.harness.duplicates import find_near_duplicates
from supervisor.harness.prohibitions import prohibitions
from supervisor.reports.audit_entry import AuditEntry
from supervisor.reports.dependents import Dependents

_INVOKED_ALIKE = {"skill", "command"}


class Original(NamedTuple):
    """The facet to keep, in place of one that nearly repeats it."""

    facet: Facet
    likeness: float  # The share of their phrases that both have.


def find_originals(
    entries: Mapping[Facet, AuditEntry], dependents: Dependents, is_marked_to_keep: Callable[[Facet], bool]
) -> dict[Facet, Original]:
    """Map each spare facet to the one that stays. No facet is both, so following all of it never loses a text."""

    def claim_to_stay(facet: Facet) -> tuple[int, ...]:
        is_needed = is_marked_to_keep(facet) or dependents.need_for(facet) is not None
        is_instruction_file = facet.kind == "instructions"
        return (
            not facet.unreachable,
            dependents.is_live(facet),
            entries[facet].uses,
            is_needed,
            bool(facet.plugin),
            is_instruction_file,
            not facet.project,
        )

    def can_go_for(spare: Facet, kept: Facet) -> bool:
        if is_marked_to_keep(spare) or spare.plugin or spare.is_setting or dependents.need_for(spare):
            return False
        is_called_by_its_own_name = spare.name != kept.name and spare.delivery in ("listed", "on-demand")
        if (entries[spare].uses or spare.unseen_in) and is_called_by_its_own_name:
            return False
        return _reaches_as_far(kept, spare) and _forbids_as_much(kept, spare)

    choices = []
    for first, second, likeness in find_near_duplicates([facet for facet in entries if not entries[facet].problem]):
        for kept, spare in ((first, second), (second, first)):
            if can_go_for(spare, kept):
                choices.append((spare, Original(kept, likeness)))

    original_of: dict[Facet, Original] = {}
    staying: set[Facet] = set()
    for spare, original in sorted(choices, key=lambda choice: claim_to_stay(choice[1].facet), reverse=True):
        if spare not in staying and spare not in original_of and original.facet not in original_of:
            original_of[spare] = original
            staying.add(original.facet)
    return original_of


def lines_only_in(spare: Facet, kept: Facet) -> int:
    """How many lines of a facet's body the other lacks."""
    return len(_lines_of(spare) - _lines_of(kept))


def _lines_of(facet: Facet) -> set[str]:
    return {" ".join(line.split()) for line in facet.document.body.split("\n") if line.strip()}


def _reaches_as_far(kept: Facet, spare: Facet) -> bool:
    """Whether agents get `kept` wherever and whenever they now get `spare`."""
    if kept.unreachable or kept.is_setting or (kept.project and kept.project != spare.project):
        return False
    if not all(kept.is_for(client) for client in spare.clients):
        return False
    if kept.delivery in ALWAYS_LOADED:
        return True
    if kept.kind != spare.kind and {kept.kind, spare.kind} != _INVOKED_ALIKE:
        return False
    if spare.delivery == "on-demand" and kept.delivery == "listed":
        return True
    return kept.delivery == spare.delivery and kept.trigger == spare.trigger and set(spare.scope) <= set(kept.scope)


def _forbids_as_much(kept: Facet, spare: Facet) -> bool:
    """Whether all that a rule forbids is still forbidden without it. One word may be the whole difference."""
    if spare.kind not in ("rule", "instructions"):
        return True
    kept_text = " ".join(kept.document.text.split())
    return all(" ".join(sentence.split()) in kept_text for sentence in prohibitions(spare.document))
