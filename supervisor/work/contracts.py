"""What an agent's output contract finds missing."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from supervisor.files.markdown import Document
from supervisor.observe.files import text_of
from supervisor.text.paths import matches
from supervisor.text.wording import listed
from supervisor.work.conditions import verdict_in


def contract_of(agent: str, folders: Sequence[Path]) -> tuple[str, Document] | None:
    """`folders` hold harnesses, the one that wins first."""
    for path in (path for folder in folders for path in sorted(folder.glob("agents/**/*.md"))):
        text = text_of(str(path)) or ""
        if path.stem != agent and not re.search(rf"^name:\W*{re.escape(agent)}\W*$", text[:2000], re.MULTILINE):
            continue
        inlined = re.findall(r"<!-- inlined from output-contracts/(\S+) -->", text)  # Some clients take no key of ours.
        name = (
            (Document.read(str(path)).value("contract") or "".join(inlined[:1])).removesuffix(".md").rpartition("/")[2]
        )
        places = (folder / "output-contracts" / f"{name}.md" for folder in folders if name)
        return next(((name, Document.read(str(place))) for place in places if place.is_file()), None)
    return None


def shortcomings(contract: Document, message: str, written: Sequence[str]) -> Iterator[str]:
    pattern, first_lines = contract.value("file"), contract.values("first_line")
    own = [path for path in written if pattern and matches(path, [f"**/{pattern.removeprefix('**/')}", pattern], "/")]
    if pattern and not own:
        yield f"write a file that matches `{pattern}`"
    opening = message.strip().partition("\n")[0].strip(" *#`\r")
    if first_lines and not any(re.match(rf"{re.escape(line)}(?!\w)", opening) for line in first_lines):
        yield f"start your message with the line {' or '.join(f'`{line}`' for line in first_lines)}"
    elif first_lines:
        for path in written:
            filed = verdict_in(text_of(path) or "")
            if (filed or path in own) and filed != verdict_in(opening):
                yield f"give the same verdict in your message and on the first line of {path}"
    text = text_of(own[-1]) or "" if own else message
    headings = (name for name in contract.values("sections") if not has_heading(text, name))
    if (lacking := listed(f"`{name}`" for name in headings)) and (own or not pattern):
        yield f"add the headings {lacking} to {own[-1] if own else 'your message'}"


def has_heading(text: str, name: str) -> bool:
    title = re.escape(name.lstrip("# "))
    return bool(
        re.search(
            rf"^(?:#+[ \d.*]*{title}\b|[-* ]*\*\*{title}\b|{title}(?::|\s*$))", text, re.MULTILINE | re.IGNORECASE
        )
    )
