"""Telling a command's options from its operands."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field


def names(spaced: str) -> frozenset[str]:
    """The set of the words in a string, so that a table can say `names("-f --file")`."""
    return frozenset(spaced.split())


@dataclass(slots=True)
class Options:
    """A command's arguments, sorted into options and operands."""

    given: list[tuple[str, str]] = field(default_factory=list)  # Each option's name and value, which may be empty.
    operands: list[str] = field(default_factory=list)
    after_dashes: list[str] | None = None  # Those of the operands that stand behind `--`. None without a `--`.

    def has(self, *wanted: str) -> bool:
        """Whether any of these options is given."""
        return any(name in wanted for name, _ in self.given)

    def values(self, *wanted: str) -> list[str]:
        """The values of these options, in the order of the command line."""
        return [value for name, value in self.given if name in wanted]

    def last(self, *wanted: str) -> str:
        """The last value of these options, or "" where none of them is given."""
        values = self.values(*wanted)
        if not values:
            return ""
        return values[-1]


def split_options(
    args: Sequence[str], valued: Collection[str] = (), *, clusters: bool = True, stop_at_operand: bool = False
) -> Options:
    """Sort arguments into options and operands. `valued` names the options that take a value.

    With `clusters`, `-ab` is `-a -b`. Without, it is one option, as in Go. With `stop_at_operand`, all that follows
    the first operand is an operand too, as in `sudo -u me ls -l`.
    """
    options = Options()
    remaining = iter(args)
    for arg in remaining:
        if arg == "--":
            options.after_dashes = list(remaining)
            options.operands.extend(options.after_dashes)
        elif not arg.startswith("-") or arg == "-":
            options.operands.append(arg)
            if stop_at_operand:
                options.operands.extend(remaining)
        elif arg.startswith("--") or not clusters or arg in valued:
            name, equals, value = arg.partition("=")
            if name in valued and not equals:
                value = next(remaining, "")
            options.given.append((name, value))
        else:
            _add_cluster(options, arg, valued, remaining)
    return options


def _add_cluster(options: Options, cluster: str, valued: Collection[str], remaining: Iterator[str]) -> None:
    """Add the options of `-abn5`. The first that takes a value gets the rest of the word, or else the next word."""
    for index in range(1, len(cluster)):
        name = f"-{cluster[index]}"
        if name in valued:
            value = cluster[index + 1 :] or next(remaining, "")
            options.given.append((name, value))
            return
        options.given.append((name, ""))
