"""What a policy may expect of a command's output."""

import re
from collections.abc import Callable
from typing import Self

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

# Whether a regular expression is found in a text, or None if the search ran out of time. `observe/` has one.
Search = Callable[[str, str], bool | None]


def valid_regex(pattern: str) -> str:
    """Return `pattern` if it compiles. Otherwise raise ValueError, whose text is worded to follow a field's name."""
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"is not a regular expression: {error}") from None
    return pattern


class Expect(BaseModel):
    """The conditions that a command's output must meet. Every one that is given must hold."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    contains: str | None = None
    equals: str | None = None
    regex: str | None = None
    empty: bool | None = None
    not_empty: bool | None = None

    @field_validator("regex")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        if pattern is None:
            return None
        return valid_regex(pattern)

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not (self.contains or self.regex or self.needs_all_output):
            raise ValueError("would pass everything; give contains, equals, regex, empty or not_empty")
        return self

    def __str__(self) -> str:
        conditions = []
        for name, value in self.model_dump(exclude_none=True).items():
            if name == "equals":
                conditions.append(f"`{value}`")
            else:
                conditions.append(f"{name} = `{value}`")
        return " and ".join(conditions)

    @property
    def needs_all_output(self) -> bool:
        """Whether it can be judged only on the command's whole output, with no other command's mixed in."""
        return self.equals is not None or self.empty is not None or self.not_empty is not None

    def holds(self, output: str, search: Search | None) -> bool | None:
        """Whether output meets every condition, or None if `search` could not tell for `regex`.

        Only `contains` sees the white space at the output's ends.
        """
        text = output.strip()
        is_empty = not text
        others_hold = (
            (self.contains is None or self.contains in output)
            and (self.equals is None or text == self.equals.strip())
            and (self.empty is None or self.empty == is_empty)
            and (self.not_empty is None or self.not_empty != is_empty)
        )
        if self.regex is None or not others_hold:
            return others_hold
        if search is None:
            return None
        return search(self.regex, text)
