"""Rules for the source itself that no linter has."""

import re
from pathlib import Path

import supervisor


def test_no_pattern_repeats_a_group_possessively():
    """Python 3.11.2, which Debian 12 has, matches those wrongly. An atomic group around the repetition is right."""
    sources = "".join(file.read_text() for file in Path(supervisor.__file__).parent.rglob("*.py"))
    assert re.findall(r".{20}(?<![\\…])\)(?:[*+?]|\{+[\d,]+\}+)\+", sources) == []
