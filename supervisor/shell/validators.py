"""What a policy may expect of a command's output."""

import re
from typing import Self

from pydantic import BaseModel, ConfigDict, field_validator, model_validator


def valid_regex(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"is not a regular expression: {error}") from None
    return pattern


class Expect(BaseModel):
    """Every validator that is given must hold."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    contains: str | None = None
    equals: str | None = None
    regex: str | None = None
    empty: bool | None = None
    not_empty: bool | None = None

    @field_validator("regex")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        return pattern and valid_regex(pattern)

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not (self.contains or self.regex) and (self.equals, self.empty, self.not_empty) == (None, None, None):
            raise ValueError("would pass everything; give contains, equals, regex, empty or not_empty")
        return self

    def __str__(self) -> str:
        given = self.model_dump(exclude_none=True).items()
        return " and ".join(f"`{value}`" if name == "equals" else f"{name} = `{value}`" for name, value in given)

    @property
    def needs_all_output(self) -> bool:
        return (self.equals, self.empty, self.not_empty) != (None, None, None)

    def holds(self, output: str) -> bool:
        text = output.strip()
        return (
            (self.contains is None or self.contains in output)
            and (self.equals is None or text == self.equals.strip())
            and (self.regex is None or re.search(self.regex, text, re.MULTILINE) is not None)
            and self.empty in (None, not text)
            and self.not_empty in (None, bool(text))
        )
