"""Finds the sections that a contract demands in a Markdown text, and tells whether anything is said in them."""

import re
from collections.abc import Sequence

from supervisor.files.markdown import Document

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING = re.compile(r"(#+)\s")
_DEEPEST_LEVEL = 6  # That of a title in bold or with a colon, whose section any heading ends.
# What may begin a line and says nothing: a bullet, a quote, a number, a box to tick, a fence with its language.
_MARKERS = re.compile(r"^(?:[\s>*+-]|\d+[.)](?!\d)|\[[ xX]\]|(?:```|~~~).*)*")
# What stands in for text that is yet to be written.
_MARK = r"todo|tbd|tbc|fixme|wip|x+|placeholder|lorem ipsum.*|<[^<>]*>|\[[^\[\]]* here\]"
_PROMISE = r"(?:fill|write)(?: this| me)?(?: in)?(?: later)?|later|coming soon|to be (?:written|determined|filled in)"
_PLACEHOLDER = re.compile(rf"\W*(?:(?:{_MARK})(?:\W+(?:{_PROMISE}))?|{_PROMISE})\W*", re.IGNORECASE)


def title_pattern(section: str) -> re.Pattern[str]:
    """Matches a line that opens a section, up to the end of its title."""
    title = r"[^\S\n]+".join(map(re.escape, section.lstrip("# ").split()))  # Any space may part its words.
    forms = (
        rf"#+[ \xa0\t\d.*]*{title}\b",  # `## 2. Findings`
        rf"[-* ]*\*\*{title}\b",  # `- **Findings**`
        rf"{title}(?=:|\s*$)",  # `Findings:`, or the title alone on its line
    )
    return re.compile(rf"^(?:{'|'.join(forms)})", re.MULTILINE | re.IGNORECASE)


def section_lines(text: str, sections: Sequence[str]) -> dict[str, list[str]]:
    """The lines of each of these sections that a text has. A title in a code block or a comment opens none."""
    document = Document.parse(_COMMENT.sub("", text))
    prose = dict(document.prose())
    patterns = {section: title_pattern(section) for section in sections}
    found: dict[str, list[str]] = {}
    current: list[str] = []  # Outside the sections, a list that nobody keeps.
    current_level = _DEEPEST_LEVEL
    for number, indented_line in enumerate(document.text.split("\n"), start=1):
        line = indented_line.lstrip()  # Claude Code indents each line of a subagent's answer.
        if number not in prose:
            current.append(line)
            continue
        heading = _HEADING.match(line)
        opened = next((section for section, pattern in patterns.items() if pattern.match(line)), None)
        # Under `## Risks`, a line that begins `### Steps to undo it` is no second start of `Steps`.
        is_inner = not heading or len(heading[1]) > current_level
        if opened and not (is_inner and opened in found):
            current = found.setdefault(opened, [])
            current.append(_after_title(patterns[opened].sub("", line), is_heading=bool(heading)))
            current_level = len(heading[1]) if heading else _DEEPEST_LEVEL
        elif not is_inner:
            current = []
        else:
            current.append(line)
    return found


def _after_title(rest_of_line: str, *, is_heading: bool) -> str:
    """What a title's own line says: `none` in `## Risks: none`, and nothing in `## Risks and unknowns`."""
    if not is_heading and "**" in rest_of_line:
        return rest_of_line.partition("**")[2]
    return rest_of_line.partition(":")[2]


def says_something(lines: Sequence[str], template: str = "") -> bool:
    """Whether any line has a word, other than a placeholder or what is copied from a contract's `template`."""
    copied = {_bare(line.partition(":")[2]) for line in template.split("\n")}
    for line in lines:
        content = _MARKERS.sub("", line)
        if _bare(content) and _bare(content) not in copied and not _PLACEHOLDER.fullmatch(content):
            return True
    return False


def _bare(text: str) -> str:
    return "".join(character for character in text if character.isalnum())
