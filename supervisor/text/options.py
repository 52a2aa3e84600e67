"""Telling a command's options from its operands."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field


def names(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


@dataclass(slots=True)
class Options:
    given: list[tuple[str, str]] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)
    after_dashes: list[str] | None = None  # The operands behind `--`.

    def has(self, *wanted: str) -> bool:
        return any(name in wanted for name, _ in self.given)

    def values(self, *wanted: str) -> list[str]:
        return [value for name, value in self.given if name in wanted]

    def last(self, *wanted: str) -> str:
        return (self.values(*wanted) or [""])[-1]


def split_options(
    args: Sequence[str], valued: Collection[str] = (), *, clusters: bool = True, stop_at_operand: bool = False
) -> Options:
    """`valued` options take a value. With `clusters`, `-ab` is `-a -b`; without, it is one option, as in Go."""
    options = Options()
    rest = iter(args)
    for arg in rest:
        if arg == "--":
            options.after_dashes = list(rest)
            options.operands += options.after_dashes
        elif not arg.startswith("-") or arg == "-":
            options.operands.append(arg)
            if stop_at_operand:
                options.operands += rest
        elif arg.startswith("--") or not clusters or arg in valued:
            name, equals, value = arg.partition("=")
            options.given.append((name, next(rest, "") if name in valued and not equals else value))
        else:
            for index, letter in enumerate(arg[1:], start=2):
                takes_value = f"-{letter}" in valued
                options.given.append((f"-{letter}", (arg[index:] or next(rest, "")) if takes_value else ""))
                if takes_value:
                    break
    return options
