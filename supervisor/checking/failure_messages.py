"""Picking out of a failed run's output what each failing test said. Pure.

`runners/` has already named the failures. Most runners give each one a section under a heading, so the section whose
heading is most like the name is taken, less its stack frames and quoted source. This only shortens what a person reads:
no verdict rests on it.
"""

import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from supervisor.runners.outputs import NAME_SEPARATOR, plain_text, without_line_prefixes
from supervisor.text.wording import clipped

MAX_LINES = 8  # Of one message.
_MAX_LINE_LENGTH = 200

_HEADINGS = (
    r"_+ (?!_ )(.+?) _+",  # pytest
    r"(?:FAIL|ERROR): (.+)",  # unittest
    r" *--- FAIL: (\S+).*",  # Go
    r"---- (.+) stdout ----",  # Cargo
    r" FAIL  (.+)",  # Vitest
    r" *● (.+)",  # Jest
    r" *not ok \d+ - (.+)",  # TAP, as from Node
    r" *✖ (.+)",  # Node on a terminal
    r"(\S+ > .+) FAILED",  # Gradle
    r" *\d+\) ((?:.+\n {7}){0,6}?.+):",  # Mocha, whose titles take a line for each suite
    r" *\d+\) (.+)",  # RSpec, PHPUnit and Playwright
)
_HEADING = re.compile(rf"^(?:{'|'.join(_HEADINGS)})$", re.MULTILINE)
# Where a section's message is over at the latest.
_END_OF_SECTION = re.compile(
    r"^(?:={3,}|⎯{3,}|-+ Captured |Ran \d+ tests? in |FAIL(?:$|\s)|ok\s|failures:$|stack backtrace:|Test Suites: "
    r"|Finished in |FAILURES!|\d+ tests completed|goroutine \d+ \["
    r"| *(?:\.\.\.$|stack: |--- (?:PASS|SKIP)|=== |\u2139 |✔ |\d+ (?:passing|failing|failed)))",
    re.MULTILINE,
)
_NOISE = re.compile(
    r"\s*$|-{3,}$|\s*---$|Traceback \(most|note: (?:run with|Some details)"
    r"|\s*(?:> *)?(?:\d+ *)?\|(?: |$)"  # Quoted source.
    r"|\s*(?:duration_ms|failureType|type|code|name|operator): "  # TAP's details.
    r"|\s*at .*(?:node:|node_modules/)"
)
_PYTEST_ERROR = re.compile(r"^E {3}(.*)", re.MULTILINE)
_PYTEST_PLACE = re.compile(r"^\S+\.py:\d+(?=: )", re.MULTILINE)
_PYTHON_FRAME = re.compile(r'^  File "(.+)", line (\d+).*\n(?:    .*\n)*', re.MULTILINE)
_WORD = re.compile(r"\w+")


class FailureMessage(NamedTuple):
    """What a failing test, or a linter of a file, has said. It is not redacted."""

    name: str
    lines: Sequence[str]  # Empty where the output shows none.


class _Section(NamedTuple):
    words: frozenset[str]  # Of its heading.
    lines: list[str]


def failures_in(output: str, names: Sequence[str]) -> list[FailureMessage]:
    """A message for each of a run's `failing` names."""
    text = without_line_prefixes(plain_text(output))
    sections = _sections_of(text)
    failures = []
    for name in names:
        if section := _section_for(name, sections):
            sections.remove(section)  # Two files may each have a test of that name.
            lines = section.lines
        else:
            lines = _lines_about(name, text)
        failures.append(FailureMessage(name, _shortened(lines)))
    return failures


def last_lines(output: str, count: int) -> list[str]:
    """The end of an output, for a run that names no failure."""
    lines = [line.rstrip() for line in plain_text(output).splitlines() if line.strip()]
    return [clipped(line, _MAX_LINE_LENGTH) for line in lines[-count:]]


def _sections_of(text: str) -> list[_Section]:
    headings = list(_HEADING.finditer(text))
    ends = [heading.start() for heading in headings[1:]] + [len(text)]
    sections = []
    for heading, end in zip(headings, ends, strict=False):
        title = next(group for group in heading.groups() if group)
        body = _END_OF_SECTION.split(text[heading.end() : end], maxsplit=1)[0]
        if lines := _message_in(body):
            sections.append(_Section(frozenset(_WORD.findall(title)), lines))
    return sections


def _message_in(body: str) -> list[str]:
    if errors := _PYTEST_ERROR.findall(body):
        said = textwrap.dedent("\n".join(errors)).splitlines()
        return [f"at {place}" for place in _PYTEST_PLACE.findall(body)[-1:]] + [line for line in said if line]
    place = []
    if frames := list(_PYTHON_FRAME.finditer(body)):
        place = [f"at {frames[-1][1]}:{frames[-1][2]}"]
        body = body[frames[-1].end() :]
    said = [line for line in body.splitlines() if not _NOISE.match(line)]
    return place + textwrap.dedent("\n".join(said)).splitlines()


def _section_for(name: str, sections: Sequence[_Section]) -> _Section | None:
    """The heading must have all the words of the test's own name. Its file and its suites settle a tie."""
    words = set(_WORD.findall(name))
    own_name = name.rpartition(NAME_SEPARATOR)[2].split("::", maxsplit=1)[-1]
    own_words = set(_WORD.findall(own_name))
    fitting = [section for section in sections if own_words and own_words <= section.words]
    return min(fitting, key=lambda section: len(section.words ^ words), default=None)


def _lines_about(name: str, text: str) -> list[str]:
    """A linter or a compiler names a file on each line of complaint, or once above or below them."""
    lines = text.splitlines()
    found = []
    for index, line in enumerate(lines):
        if line.strip() == name:  # As ESLint does.
            for below in lines[index + 1 : index + 1 + MAX_LINES]:
                if not below.startswith(" "):
                    break
                found.append(below.strip())
        elif name in line and line.lstrip().startswith("--> ") and index:  # As rustc and Ruff do.
            found.append(f"{line.strip().removeprefix('--> ')}: {lines[index - 1]}")
        elif re.search(rf"{re.escape(name)}[:(]\d\S* .*\w", line):  # With a line's number, and words behind it.
            found.append(line.strip())
    return list(dict.fromkeys(found))


def _shortened(lines: Sequence[str]) -> list[str]:
    kept = [clipped(line.rstrip(), _MAX_LINE_LENGTH) for line in lines[:MAX_LINES]]
    if len(lines) > MAX_LINES:
        kept.append("…")
    return kept
