"""The one way in which a user's file becomes text."""

from pathlib import Path

import webencodings

from supervisor.text.errors import UserError


def decode_text(content: bytes, errors: str = "strict") -> str:
    """The text of a file as editors save it: UTF-8, or what its byte order mark names. Every line ends in `\\n`."""
    text, _ = webencodings.decode(content, "utf-8", errors)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def text_from(content: bytes, name: str | Path) -> str:
    """Like `decode_text`, with an error for the user that names the file."""
    try:
        return decode_text(content)
    except UnicodeError:
        raise UserError(f"{name}: not UTF-8 text. Save it as UTF-8.") from None


def read_text(path: Path) -> str:
    """Raises UserError where the file is no text, and OSError where it cannot be read."""
    return text_from(path.read_bytes(), path)
