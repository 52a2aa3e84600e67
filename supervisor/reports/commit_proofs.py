"""Wording the evidence on commits, for a terminal and for a pull request.

Each function takes `quote`, which every path, command and name goes through, since those may hold anything.
"""

import datetime
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from supervisor.events.files import LineRange
from supervisor.files.places import tilde
from supervisor.proof.ranges import short_id
from supervisor.proof.results import FileProof, RangeProof, RunProof
from supervisor.text.wording import clipped, counted, listed, one_line, printable

Quote = Callable[[str], str]

_MAX_COMMAND_SHOWN = 80
_MAX_QUOTED = 200
_MAX_BULLETS = 12
_MAX_PROBLEMS = 3
_WORST_FIRST = ("failing", "unchecked", "unknown", "waived", "linted", "built", "ran", "tested", "unneeded")
_UNNEEDED = {
    "prose": "prose or media",
    "exempt": "exempt",
    "scratch": "scratch files",
    "cosmetic": "only comments, layout or mode",
    "moved": "only moved",
}
_HARMLESS_IN_A_CODE_SPAN = re.compile(r"[^`<\[|]+")  # Also to whatever takes the text for a table, a link or HTML.
_PUNCTUATION = re.compile(r"[!-,/:-@\[-`{-~]")


def headline(proof: RangeProof, quote: Quote) -> str:
    """The answer, in one sentence."""
    commits = f"{quote(proof.commits.name)} ({counted(len(proof.commits.commits), 'commit')})"
    if ".." not in proof.commits.name:  # Whoever names a branch may think that all of it is judged.
        commits = f"the one commit {quote(proof.commits.name)}"
    files = counted(len(proof.files), "changed file")
    if not proof.is_verified:
        return f"Not verified: {len(proof.findings):,} of {files} in {commits}."
    if unchecked := [file for file in proof.files if not file.is_enough]:
        return f"Verified, but for {counted(len(unchecked), 'configuration file')}: {files} in {commits}."
    return f"Verified: {files} in {commits}."


def files_that_owe(proof: RangeProof) -> list[FileProof]:
    """The worst first."""
    files = (file for file in proof.files if not file.unneeded)
    return sorted(files, key=lambda file: (not file.is_finding, _WORST_FIRST.index(file.evidence)))


def name_of(file: FileProof, quote: Quote) -> str:
    if file.change == "deleted":
        return f"{quote(file.path)} (deleted)"
    if file.moved_from:
        return f"{quote(file.path)} (was {quote(file.moved_from)})"
    return quote(file.path)


def grounds(file: FileProof, quote: Quote, when: Callable[[float], str]) -> str:
    """What a file's evidence rests on. It may be empty."""
    parts = []
    if file.run:
        parts.append(_describe_run(file.run, quote, when))
    if file.remark:
        parts.append(file.remark)
    if file.is_configuration and not file.is_enough:
        parts.append("configuration")
    if file.from_receipt:
        parts.append("by a receipt")
    return "; ".join(parts)


def remarks(proof: RangeProof, quote: Quote) -> Iterator[str]:
    """What else a reviewer should know, a sentence each."""
    files = proof.files
    if left_out := sorted({path for file in files for path in file.left_out}):
        yield f"The tests ran with changes that these commits lack, in {listed(map(quote, left_out))}."
    if unreached := [f"{quote(file.path)} ({_lines(file.unreached)})" for file in files if file.unreached]:
        yield f"Changed lines that no test ran: {listed(unreached, limit=10)}."
    if dependents := sorted({folder for file in files for folder in file.unchecked_dependents}):
        yield f"Packages that depend on these changes, and were not checked: {listed(map(quote, dependents))}."
    tests = [file for file in files if (file.is_test and not file.unneeded) or file.tests_added or file.skips_added]
    if tests:
        tests.sort(key=lambda file: file.tests_added >= 0 and file.skips_added <= 0)
        yield f"Tests that changed: {listed(_describe_tests(file, quote) for file in tests)}."
    if proof.tested_apart:
        yield "These files were tested apart: no one run is known to have had all of them as they are now."
    for reason, words in _UNNEEDED.items():
        if paths := [quote(file.path) for file in files if file.unneeded == reason]:
            yield f"No check is owed for {listed(paths, limit=3)}: {words}."
    yield from proof.receipt_problems[:_MAX_PROBLEMS]
    if more := proof.receipt_problems[_MAX_PROBLEMS:]:
        yield f"{counted(len(more), 'more receipt')} did not count."
    if any(file.from_receipt for file in files):
        yield "A receipt is the word of the machine that wrote it, and no signature."
    elif not proof.has_log:
        yield "This machine has no log, and no receipt speaks for these files, so nothing is known of any check."


def as_markdown(proof: RangeProof) -> str:
    """A short block for a pull request. Files that have the same evidence share a line."""
    groups: dict[tuple[str, str], list[str]] = {}
    for file in files_that_owe(proof):
        groups.setdefault((file.evidence, grounds(file, _as_code, _in_utc)), []).append(name_of(file, _as_code))
    bullets = []
    for (evidence, why), names in list(groups.items())[:_MAX_BULLETS]:
        bullets.append(" — ".join(filter(None, [f"- **{evidence}** {listed(names)}", why])))
    if left_out := sum(map(len, list(groups.values())[_MAX_BULLETS:])):
        bullets.append(f"- and {counted(left_out, 'more file')}")
    heading = f"**{headline(proof, _as_code)}** By `supervisor`, at {short_id(proof.commits.head)}."
    blocks = [heading, "\n".join(bullets), *remarks(proof, _as_code)]
    return "\n\n".join(filter(None, blocks))


def as_json(proof: RangeProof) -> dict[str, Any]:
    commits = proof.commits
    return {
        "verified": proof.is_verified,
        "project": commits.tree,
        "range": commits.name,
        "base": commits.base,
        "head": commits.head,
        "commits": len(commits.commits),
        "has_log": proof.has_log,
        "tested_apart": proof.tested_apart,
        "problems": [*proof.policy_problems, *proof.receipt_problems],
        "unverified": [file.path for file in proof.findings],
        "files": [file.model_dump(mode="json") for file in proof.files],
    }


def _describe_run(run: RunProof, quote: Quote, when: Callable[[float], str]) -> str:
    text = quote(one_line(tilde(run.command), _MAX_COMMAND_SHOWN))
    if run.folder:
        text += f" in {quote(tilde(run.folder))}"
    text += f", {when(run.time)}"
    numbers = {"failed": run.failed, "passed": run.passed, "skipped": run.skipped}
    if counts := [f"{number:,} {word}" for word, number in numbers.items() if number]:
        text += f": {', '.join(counts)}"
    if run.failing:
        text += f" ({listed((quote(one_line(tilde(name))) for name in run.failing), limit=2)})"
    return text


def _describe_tests(file: FileProof, quote: Quote) -> str:
    changes = []
    for number, noun in ((file.tests_added, "test"), (file.skips_added, "skip")):
        if number > 0:
            changes.append(f"{counted(number, noun)} added")
        elif number < 0:
            changes.append(f"{counted(-number, noun)} removed")
    if not changes:
        return name_of(file, quote)
    return f"{quote(file.path)} ({', '.join(changes)})"


def _lines(ranges: Sequence[LineRange]) -> str:
    return listed(str(first) if first == last else f"{first}-{last}" for first, last in ranges)


def _in_utc(time: float) -> str:
    return datetime.datetime.fromtimestamp(time, datetime.UTC).strftime("%Y-%m-%d %H:%M UTC")


def _as_code(text: str) -> str:
    """Only as code is text safe from mentions, links and `Closes #1`. A backslash would not do for those."""
    text = clipped(" ".join(printable(text).split()), _MAX_QUOTED)
    if _HARMLESS_IN_A_CODE_SPAN.fullmatch(text):
        return f"`{text}`"
    return f"<code>{_PUNCTUATION.sub(lambda sign: f'&#{ord(sign[0])};', text)}</code>"
