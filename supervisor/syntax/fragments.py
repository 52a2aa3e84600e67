"""What the old and the new text of an edit tell by themselves, where a transcript lacks the file around them."""

from supervisor.syntax.comments import is_directive, may_hold_example
from supervisor.syntax.formats import format_of

_HASH_COMMENTS = ("python", "ruby", "shell")
_SLASH_COMMENTS = ("javascript", "typescript", "tsx", "go", "rust", "java", "kotlin", "c", "cpp", "csharp", "swift")


def changes_only_comments(path: str, old_text: str, new_text: str) -> bool:
    """Whether an edit touched nothing but whole lines of comment, on which no tool acts."""
    file_format = format_of(path)
    if file_format in _HASH_COMMENTS:
        mark = "#"
    elif file_format in _SLASH_COMMENTS:
        mark = "//"
    else:
        return False
    return bool(old_text) and _code_lines(old_text, mark) == _code_lines(new_text, mark)


def _code_lines(text: str, mark: str) -> list[str]:
    all_comments_count = may_hold_example(text)

    def is_plain_comment(line: str) -> bool:
        return line.startswith(mark) and not is_directive(line) and not all_comments_count

    return [line.rstrip() for line in text.split("\n") if line.strip() and not is_plain_comment(line.lstrip())]
