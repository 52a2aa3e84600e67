"""Finds a subagent's output contract, and what its answer lacks by that contract.

A contract is a Markdown file in `output-contracts/`, which an agent's definition names with `contract: NAME`. Its
frontmatter may demand a `first_line` of the last message, a `file` that the agent writes, and `sections`. A phase of
a pipeline may name one too, for its output.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from supervisor.files.markdown import Document
from supervisor.observe.files import text_of
from supervisor.text.paths import matches_glob
from supervisor.text.wording import listed
from supervisor.work.rulings import ruling_in
from supervisor.work.sections import says_something, section_lines, title_pattern

# How far into an agent's definition we look for its `name:`.
_HEAD_CHARACTERS = 2000

# The comment that an install puts before an inlined contract: `<!-- inlined from output-contracts/review.md -->`.
_INLINED_CONTRACT = re.compile(r"<!-- inlined from output-contracts/(\S+) -->")


class Contract(NamedTuple):
    """An output contract, with the name by which agents refer to it."""

    name: str
    document: Document


def contract_of(agent: str, harness_folders: Sequence[Path]) -> Contract | None:
    """The contract that an agent's definition names, if any. Among the folders, an earlier one wins."""
    definition = _find_definition(agent, harness_folders)
    if definition is None:
        return None
    name = _contract_named_in(definition)
    if not name:
        return None
    for folder in harness_folders:
        path = folder / "output-contracts" / f"{name}.md"
        if path.is_file():
            return Contract(name, Document.read(str(path)))
    return None


def _find_definition(agent: str, harness_folders: Sequence[Path]) -> Path | None:
    """The first agent file that has this name, as its file name or in its frontmatter."""
    name_line = re.compile(rf"^name:\W*{re.escape(agent)}\W*$", re.MULTILINE)  # The name may be in quotes.
    for folder in harness_folders:
        for path in sorted(folder.glob("agents/**/*.md")):
            if path.name.startswith(f"{agent}."):  # A client may put more than `.md` after the name.
                return path
            text = text_of(str(path)) or ""
            if name_line.search(text[:_HEAD_CHARACTERS]):
                return path
    return None


def _contract_named_in(definition: Path) -> str:
    """The bare name of the contract in an agent's definition, such as `review`. Empty if it has none."""
    reference = Document.read(str(definition)).value("contract")
    if not reference:
        # Some clients take no key of ours, so an installed copy may show its contract only as inlined text.
        inlined = _INLINED_CONTRACT.search(text_of(str(definition)) or "")
        if inlined:
            reference = inlined[1]
    return reference.removesuffix(".md").rpartition("/")[2]


def shortcomings(contract: Document, message: str, written: Sequence[str]) -> Iterator[str]:
    """What an agent must still do to meet a contract, given its last message and the files that it has written."""
    file_pattern = contract.value("file")
    reports = _files_matching(file_pattern, written)
    if file_pattern and not reports:
        yield f"write a file that matches `{file_pattern}`"

    if first_lines := contract.values("first_line"):
        yield from _first_line_shortcomings(first_lines, message, written, reports)

    sections = contract.values("sections")
    if reports:
        latest_report = reports[-1]
        yield from _section_shortcomings(sections, text_of(latest_report) or "", place=latest_report)
    elif not file_pattern:
        yield from _section_shortcomings(sections, message, place="your message")


def _files_matching(pattern: str, paths: Sequence[str]) -> list[str]:
    if not pattern:
        return []
    at_any_depth = f"**/{pattern.removeprefix('**/')}"
    return [path for path in paths if matches_glob(path, [at_any_depth, pattern], "/")]


def _first_line_shortcomings(
    accepted_lines: Sequence[str], message: str, written: Sequence[str], reports: Sequence[str]
) -> Iterator[str]:
    """Demand an accepted first line, and then the same ruling in the message and in the agent's files."""
    first_line = _first_line_of(message)
    if not any(_starts_with_words(first_line, accepted) for accepted in accepted_lines):
        choices = " or ".join(_quoted(accepted_lines))
        yield f"start your message with the line {choices}"
        return
    for path in written:
        ruling_in_file = ruling_in(text_of(path) or "")
        must_agree = bool(ruling_in_file) or path in reports
        if must_agree and ruling_in_file != ruling_in(first_line):
            yield f"give the same verdict in your message and on the first line of {path}"


def _starts_with_words(line: str, words: str) -> bool:
    """Like `startswith`, but `VERDICT: PASSABLE` does not start with `VERDICT: PASS`."""
    return re.match(rf"{re.escape(words)}(?!\w)", line) is not None


def _section_shortcomings(sections: Sequence[str], text: str, place: str) -> Iterator[str]:
    missing = [f"`{section}`" for section in sections if not title_pattern(section).search(text)]
    if missing:
        yield f"add the headings {listed(missing)} to {place}"


def output_faults(contract: Document, name: str, text: str) -> Iterator[str]:
    """What a phase's output lacks by a contract. Unlike a subagent's answer, it must say something in each section."""
    first_lines = contract.values("first_line")
    if first_lines and not any(_starts_with_words(_first_line_of(text), accepted) for accepted in first_lines):
        yield f"{name} does not start with {' or '.join(_quoted(first_lines))}"
    sections = contract.values("sections")
    found = section_lines(text, sections)
    if missing := [section for section in sections if section not in found]:
        yield f"{name} has no section {listed(_quoted(missing))}"
    if empty := [section for section, lines in found.items() if not says_something(lines, contract.body)]:
        yield f"{name} says nothing under {listed(_quoted(empty))}"
    if not sections and not first_lines and not says_something(text.split("\n")):
        yield f"{name} says nothing"


def _first_line_of(text: str) -> str:
    return text.strip().partition("\n")[0].strip(" *#`\r")


def _quoted(texts: Sequence[str]) -> list[str]:
    return [f"`{text}`" for text in texts]
