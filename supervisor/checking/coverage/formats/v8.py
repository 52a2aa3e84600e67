"""What Node writes into the folder that NODE_V8_COVERAGE names: for each script, nested stretches of text with counts.

Offsets count UTF-16 units in the text that Node ran. Where a loader made that text, a source map leads back.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from pydantic import BaseModel, Field

from supervisor.checking.coverage.findings import Lines

_BASE64 = {
    digit: value for value, digit in enumerate("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
}
_BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")
_WORD = re.compile(r"[^\s()\[\]{};,]")


class Stretch(BaseModel):
    start: int = Field(alias="startOffset")
    end: int = Field(alias="endOffset")
    count: int


class DumpedFunction(BaseModel):
    ranges: list[Stretch]


class DumpedScript(BaseModel):
    url: str
    functions: list[DumpedFunction]

    def units_run(self) -> bytearray:
        """A byte for each unit of its text, which is 1 where that ran. An inner stretch overrules an outer one."""
        stretches = [stretch for function in self.functions for stretch in function.ranges]
        ran = bytearray(max((stretch.end for stretch in stretches), default=0))
        for stretch in sorted(stretches, key=lambda stretch: (stretch.start, -stretch.end)):
            ran[stretch.start : stretch.end] = bytes([stretch.count > 0]) * (stretch.end - stretch.start)
        return ran


class SourceMap(BaseModel):
    sources: list[str | None] = []
    contents: list[str | None] | None = Field(default=None, alias="sourcesContent")
    mappings: str = ""


class CachedMap(BaseModel):
    line_lengths: list[int] = Field(default=[], alias="lineLengths")
    data: SourceMap | None = None


class Dump(BaseModel):
    """One process or thread."""

    scripts: list[DumpedScript] = Field(alias="result")
    maps: dict[str, CachedMap] = Field(default={}, alias="source-map-cache")


def lines_of_text(script: DumpedScript, text: str) -> Lines | None:
    """The lines of a file that Node ran as it is, line endings and all. None where it ran some other text."""
    ran = script.units_run()
    units = _BEYOND_16_BITS.sub("..", text)
    # Where Node blanks out TypeScript's types, it adds a comment with the file's name.
    additions = (0, *(len(f"\n\n//# sourceURL={name}") for name in (script.url, script.url.removeprefix("file://"))))
    if len(ran) - len(units) not in additions:
        units = units.removeprefix("\ufeff")  # Only one of Node's two loaders drops it.
    if len(ran) - len(units) not in additions:
        return None
    lines = Lines()
    offset = 0
    for number, line in enumerate(units.split("\n"), start=1):
        # By its first word: in `} else {` that is the `else`, and a comment at its end does not count.
        if word := _WORD.search(line):
            lines.add([number], ran=bool(ran[offset + word.start()]))
        offset += len(line) + 1
    return lines


def lines_by_source(script: DumpedScript, line_lengths: list[int], mappings: str) -> dict[int, Lines]:
    """The lines of each source of a compiled script, by its index in the source map."""
    ran = script.units_run()
    line_offsets = [0, *accumulate(length + 1 for length in line_lengths)]
    first_words: dict[tuple[int, int], tuple[int, bool]] = {}  # For a source and line: the column, and whether it ran.
    source = line = column = 0
    for line_offset, segments in zip(line_offsets, mappings.split(";"), strict=False):
        offset = line_offset
        for segment in filter(None, segments.split(",")):
            deltas = list(_numbers_in(segment))
            offset += deltas[0]
            if len(deltas) < 4:
                continue
            source, line, column = source + deltas[1], line + deltas[2], column + deltas[3]
            if offset < len(ran) and column <= first_words.get((source, line), (column, False))[0]:
                first_words[source, line] = (column, bool(ran[offset]))

    by_source: dict[int, Lines] = {}
    for (source, line), (_, has_run) in first_words.items():
        by_source.setdefault(source, Lines()).add([line + 1], ran=has_run)
    return by_source


def _numbers_in(segment: str) -> Iterator[int]:
    """Each digit has five bits of a number, and a sixth that says whether more follow. The lowest bit is the sign."""
    value = shift = 0
    for digit in segment:
        bits = _BASE64.get(digit, 0)
        value |= (bits & 31) << shift
        shift += 5
        if not bits & 32:
            number = value >> 1
            if value & 1:
                number = -number
            yield number
            value = shift = 0
