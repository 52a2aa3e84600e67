"""The bound on the work that one command line may cause.

Loops, functions, `eval`, braces and tasks that call tasks each multiply a text, and a few of them together make a short
line take hours. So all of them draw on one budget, which grows only with the line's own length.
"""

from dataclasses import dataclass

# The unit is the work for one argument.
_FOR_ANY_LINE = 2000
_MOST_FOR_LENGTH = 2500
_CHARACTERS_PER_ARGUMENT = 2  # The fewest that one takes up in a line.

# How many of these cost one unit.
_PARSED_CHARACTERS = 8
_COPIED_CHARACTERS = 400
_FOLDERS_OF_A_PATH = 4
_COPIED_VARIABLES = 20

_UNITS_PER_NODE = 2


@dataclass(slots=True)
class WorkBudget:
    """What is left for a line and for the scripts behind its tasks. Once it is spent, the rest is unknown."""

    units: int = _FOR_ANY_LINE

    @classmethod
    def for_line(cls, text: str) -> "WorkBudget":
        return cls(_FOR_ANY_LINE + min(len(text) // _CHARACTERS_PER_ARGUMENT, _MOST_FOR_LENGTH))

    @property
    def is_spent(self) -> bool:
        return self.units < 0

    def pay_for_node(self, variables: int) -> None:
        """Any node may start a branch or a subshell, which copies the scope's variables."""
        self.units -= _UNITS_PER_NODE + variables // _COPIED_VARIABLES

    def pay_for_copy(self, text: str) -> None:
        self.units -= 1 + len(text) // _COPIED_CHARACTERS

    def pay_for_arguments(self, arguments: list[str]) -> None:
        """Any of them may be a path, whose links are looked for folder by folder."""
        for argument in arguments:
            self.units -= 1 + len(argument) // _COPIED_CHARACTERS
            if "\n" not in argument:
                self.units -= argument.count("/") // _FOLDERS_OF_A_PATH

    def pay_for_parsing(self, text: str) -> bool:
        """Pay to parse more text, and say whether there was enough for that."""
        self.units -= 1 + len(text) // _PARSED_CHARACTERS
        return not self.is_spent
