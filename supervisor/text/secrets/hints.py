"""A quick test for many patterns at once, since every event of every hook is searched for secrets."""

from functools import cached_property

from pydantic_core import SchemaValidator, core_schema


class Hint:
    """Tells whether a text has a match of any of some patterns.

    Python's `re` tries each alternative at each character. pydantic brings Rust's engine, which takes one step a byte
    however many there are. That knows no lookaround, and here a `[^…]` or a `.` must stand in `(?u:…)`.
    """

    def __init__(self, *patterns: str) -> None:
        self.pattern = "|".join(patterns)

    def is_in(self, text: str) -> bool:
        if not text.isascii():  # The validator would turn down a lone surrogate, which reads as "no match".
            text = text.encode(errors="replace").decode()
        return self._validator.isinstance_python(text)

    @cached_property
    def _validator(self) -> SchemaValidator:
        pattern = self.pattern.replace(r"\W", "[[:punct:][:space:]]")
        return SchemaValidator(core_schema.str_schema(pattern=f"(?-u:{pattern})", regex_engine="rust-regex"))
