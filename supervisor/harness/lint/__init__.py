"""Finds what keeps a harness's facets from reaching an agent as meant. General syntax is left to agnix.

A finding must be worth acting on. So one cause gives one finding, however often it shows, each names its mend, and
whatever is a matter of taste or may be meant so is only a note.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from supervisor.clients.facet import Facet
from supervisor.files.markdown import Document
from supervisor.harness.inlining import without_inlined_blocks
from supervisor.harness.lint.absent_names import check_names
from supervisor.harness.lint.finding import LintFinding
from supervisor.harness.lint.hooks import check_hooks
from supervisor.harness.lint.links import check_links
from supervisor.harness.lint.loading import check_loading
from supervisor.harness.lint.style import check_style

__all__ = ["LintFinding", "lint"]

# A folder of a project whose instructions are there to be shown or tested, not followed.
_SAMPLES_FOLDER = re.compile(r"(?:^|/)(?:docs?|examples?|samples?|templates?|fixtures?|testdata|archive)/")


def lint(facets: Sequence[Facet], layers: Sequence[str] = (), others: Sequence[Facet] = ()) -> list[LintFinding]:
    """The findings in these facets, by path and line.

    `layers` are further folders that references may lead into, and `others` further facets that may be named.
    """
    facets = [_without_inlined_text(facet) for facet in facets]
    reachable = [facet for facet in facets if not facet.unreachable]  # Until it loads, a facet's text harms nobody.
    findings = {
        *check_loading(facets),
        *check_hooks(facets),
        *check_links(reachable, layers),
        *check_names(reachable, present=[*facets, *others]),
        *check_style(reachable),
    }
    not_to_mend = {facet.path for facet in facets if facet.plugin or facet.is_setting or _is_sample(facet)}
    return sorted(finding._replace(level="note") if finding.path in not_to_mend else finding for finding in findings)


def _without_inlined_text(facet: Facet) -> Facet:
    """A copy of a facet with only its own text. What an install has inlined is linted where it comes from."""
    document = facet.document
    if "<!-- inlined" in document.text:
        document = Document.parse(without_inlined_blocks(document.text))
    return replace(facet, document=document)


def _is_sample(facet: Facet) -> bool:
    """Whether a facet lies in a subfolder of its project such as `examples/`. Its scope is that subfolder."""
    if len(facet.scope) != 1 or f"/{facet.scope[0].removesuffix('**')}" not in facet.path:
        return False
    return _SAMPLES_FOLDER.search(facet.scope[0]) is not None
