"""What the log keeps of a command line's text. Secrets are redacted, and what it writes into files is left out."""

from supervisor.events import UNRESOLVED
from supervisor.shell.commands import PRINTERS, ExpandedCommand
from supervisor.shell.lexer import TextSpan
from supervisor.text.redact import excerpt, redact_words

MAX_TEXT = 2000
MAX_ARGUMENT = 300
_MAX_ARGUMENTS = 100
_MAX_KEPT_WORD = 8  # A word this short is no file body, and may well stand elsewhere in the line too.
_MAX_SEARCHED = 10_000_000  # Characters, over all the words that are taken out of one line.
_ELIDED = "…"


def logged_line(text: str, heredoc_spans: list[TextSpan], commands: list[ExpandedCommand]) -> str:
    """A whole command line, less its here-documents and the words that `echo` writes into a file."""
    text = _without_heredocs(text, heredoc_spans)
    written = (arg for command in commands if _writes_its_arguments(command) for arg in command.args)
    searched = 0
    for arg in dict.fromkeys(arg for arg in written if len(arg) > _MAX_KEPT_WORD):
        searched += len(text)
        if searched > _MAX_SEARCHED:
            return _ELIDED  # Any part of it may be a file's body.
        text = text.replace(arg, _ELIDED)
    return excerpt(text, MAX_TEXT)


def _without_heredocs(text: str, spans: list[TextSpan]) -> str:
    pieces = []
    start = 0
    for span in spans:
        if span.end > span.start >= start:
            pieces.append(text[start : span.start])
            start = span.end
    return f"{_ELIDED}\n".join([*pieces, text[start:]])


def logged_argv(command: ExpandedCommand) -> tuple[str, ...]:
    """The words of one command. Where there are too many, one unresolved word stands for the rest."""
    if _writes_its_arguments(command):
        return (command.program, _ELIDED)
    argv = command.call.argv
    words = tuple(redact_words(argv[:_MAX_ARGUMENTS], MAX_ARGUMENT))
    if len(argv) > _MAX_ARGUMENTS:
        return (*words, UNRESOLVED)
    return words


def _writes_its_arguments(command: ExpandedCommand) -> bool:
    return command.program in PRINTERS and command.streams.stdout.reaches_a_file()
