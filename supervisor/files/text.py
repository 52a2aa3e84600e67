"""The one place where a user's file becomes text.

To read a file, use `read_text`, `text_from` or `decode_text`, which hide how it was saved. To change a file and write
it back, use `VerbatimText`, which remembers how.
"""

from dataclasses import dataclass
from pathlib import Path

import webencodings

from supervisor.text.errors import UserError

BYTE_ORDER_MARK = "\ufeff"


def decode_text(content: bytes, errors: str = "strict") -> str:
    """The text of a file as editors save it: UTF-8, or what its byte order mark names. Every line ends in `\\n`."""
    text, _ = webencodings.decode(content, "utf-8", errors)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode_as_printed(content: bytes) -> str:
    """The text of a file as `cat` would show it to an agent, line endings and all, to compare with what a tool gave."""
    return content.decode("utf-8-sig", errors="replace")


def without_bom(content: bytes) -> bytes:
    """Drop UTF-8's byte order mark from content that is read as bytes, such as a line of JSON."""
    return content.removeprefix(BYTE_ORDER_MARK.encode())


def text_from(content: bytes, name: str | Path) -> str:
    """Like `decode_text`, with an error for the user that names the file."""
    try:
        return decode_text(content)
    except UnicodeError:
        raise UserError(f"{name}: not UTF-8 text. Save it as UTF-8.") from None


def read_text(path: Path) -> str:
    """Read a file as `decode_text` does. Raises UserError where it is no text, and OSError where it is unreadable."""
    return text_from(path.read_bytes(), path)


@dataclass(frozen=True, slots=True)
class VerbatimText:
    """The text of a client's settings or JSON, with what it takes to write it back as it was saved.

    Clients read and write these as UTF-8 only, so no other encoding is taken.
    """

    text: str = ""  # With its own line endings, and without the byte order mark.
    has_bom: bool = False

    @classmethod
    def decode(cls, content: bytes, errors: str = "strict") -> "VerbatimText":
        """Decode a file's content. Raises UnicodeError where it is not UTF-8, unless `errors` says otherwise."""
        return cls(content.decode("utf-8-sig", errors), has_bom=content.startswith(BYTE_ORDER_MARK.encode()))

    @property
    def newline(self) -> str:
        """The line ending for lines that are added."""
        return "\r\n" if "\r\n" in self.text else "\n"

    def encode(self, errors: str = "strict") -> bytes:
        """Return the file's content. To change it, first make a copy with another `text`."""
        return self.text.encode("utf-8-sig" if self.has_bom else "utf-8", errors)


def line_number_at(text: str, offset: int) -> int:
    """Return the number, from 1, of the line that holds the character at `offset`."""
    return text.count("\n", 0, offset) + 1
