"""Tells what a facet says in earnest from what it only shows as an example."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from supervisor.files.markdown import Document

_HEADING = re.compile(r"(?P<marks>#{1,6}) ")
_ABOUT_EXAMPLES = re.compile(r"\b(?:examples?|samples?|templates?)\b", re.IGNORECASE)
_EXAMPLE_IN_LINE = re.compile(r"\be\.g\.|\bfor (?:example|instance)\b|\bsuch as\b|\bexamples?\W{0,3}:|[❌✅]", re.I)
_EXAMPLE_TAG = re.compile(r"<(?P<closes>/?)(?:\w+[-_])?examples?>", re.IGNORECASE)


class BodyLine(NamedTuple):
    """A line of a document's body."""

    number: int
    text: str
    is_code: bool


def body_lines(document: Document) -> list[BodyLine]:
    """The lines of a body, with plain spaces for those that do not break."""
    prose = {number for number, _ in document.prose()}
    first_number = document.text.count("\n") - document.body.count("\n") + 1
    texts = document.body.replace("\N{NO-BREAK SPACE}", " ").split("\n")
    return [BodyLine(number, text, number not in prose) for number, text in enumerate(texts, start=first_number)]


def example_lines(document: Document) -> set[int]:
    """The numbers of the lines that are examples.

    An example is a section with such a heading, what `<example>` tags enclose, the block that follows a line such as
    "For example:", and a line that has "e.g." or the like.
    """
    numbers = set()
    section_depth = 0  # Of the heading whose section is an example, if we are in one.
    is_in_tags = False
    is_announced = False
    for block in _blocks(document):
        first = block[0]
        if not first.is_code and (heading := _HEADING.match(first.text)):
            is_announced = False
            if len(heading["marks"]) <= section_depth:
                section_depth = 0
            if not section_depth and len(heading["marks"]) > 1 and _ABOUT_EXAMPLES.search(first.text):
                section_depth = len(heading["marks"])
        for line in block:
            tags = _EXAMPLE_TAG.findall(line.text)
            if tags:
                is_in_tags = not tags[-1]
            is_example = bool(tags or _EXAMPLE_IN_LINE.search(line.text))
            if section_depth or is_in_tags or is_announced or is_example:
                numbers.add(line.number)
            is_announced = is_announced or _announces_example(line)
        is_announced = _announces_example(block[-1])
    return numbers


def _announces_example(line: BodyLine) -> bool:
    return not line.is_code and line.text.rstrip("* ").endswith(":") and bool(_ABOUT_EXAMPLES.search(line.text))


def _blocks(document: Document) -> Iterator[list[BodyLine]]:
    """Yield the headings, paragraphs and code blocks of a body."""
    block: list[BodyLine] = []
    for line in body_lines(document):
        is_break = not line.is_code and (not line.text.strip() or _HEADING.match(line.text))
        if block and (is_break or line.is_code != block[-1].is_code):
            yield block
            block = []
        if line.text.strip():
            block.append(line)
    if block:
        yield block
