"""The error that commands show to the user as a message, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """A fault that the user can mend. Its message names the file, the cause and the mend."""


class SeveralErrors(UserError):
    """All the faults that one run has found."""

    def __init__(self, messages: list[str]) -> None:
        self.messages = messages
        super().__init__("\n  ".join([f"{len(messages)} faults, so nothing was changed:", *messages]))


class Faults:
    """Gathers faults, so that the user hears of all at once and not of one a run."""

    def __init__(self) -> None:
        self._messages: dict[str, None] = {}  # In order, and each once.

    def add(self, message: str) -> None:
        self._messages[message] = None

    @contextmanager
    def caught(self) -> Iterator[None]:
        """Note a UserError that ends this block, and go on after it."""
        try:
            yield
        except SeveralErrors as errors:
            self._messages.update(dict.fromkeys(errors.messages))
        except UserError as error:
            self.add(str(error))

    def raise_any(self) -> None:
        messages = list(self._messages)
        if len(messages) > 1:
            raise SeveralErrors(messages)
        if messages:
            raise UserError(messages[0])
