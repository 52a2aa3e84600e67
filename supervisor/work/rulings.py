"""Reads an agent's ruling: the line `VERDICT: PASS` or `VERDICT: FAIL` with which a review begins."""

import re

# The ruling may be dressed in Markdown, as in `## VERDICT: PASS` or `**VERDICT:** FAIL`.
_RULING = re.compile(r"[\s#*`]*VERDICT:[ *]*(\w+)")


def ruling_in(text: str) -> str:
    """The word after `VERDICT:` at the start of a text. Empty if the text starts with anything else."""
    match = _RULING.match(text)
    if not match:
        return ""
    return match[1]
