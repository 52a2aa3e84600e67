"""The record of a harness that each report leaves in the log."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from supervisor.clients.facet import Facet
from supervisor.events import FacetSeen, HarnessSeen
from supervisor.harness.lint import LintFinding

_DIGEST_LENGTH = 12


def snapshot(facets: Sequence[Facet], findings: Sequence[LintFinding]) -> HarnessSeen:
    """Return the event that records these facets, for a later report to compare with."""
    faults = [finding for finding in findings if finding.level == "fault"]
    by_file = Counter(fault.path for fault in faults)
    by_line = Counter((fault.path, fault.line) for fault in faults)
    seen = []
    for facet in sorted(facets, key=lambda facet: facet.key):
        fault_count = by_line[facet.path, facet.line] if facet.is_entry else by_file[facet.path]
        seen.append(
            FacetSeen(
                key=facet.key,
                standing_tokens=facet.standing_tokens,
                kind=facet.kind,
                name=facet.name,
                delivery=facet.delivery,
                client=facet.client,
                shared_with=facet.shared_with,
                project=facet.project,
                plugin=facet.plugin,
                in_background=facet.in_background,
                digest=_digest(facet),
                faults=max(fault_count, int(bool(facet.problem or facet.unreachable))),
            )
        )
    return HarnessSeen(facets=tuple(seen))


def _digest(facet: Facet) -> str:
    text = facet.name if facet.is_entry else facet.document.body
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]
