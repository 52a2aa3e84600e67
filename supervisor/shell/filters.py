"""Programs that show a file or a stream, and which of its lines they let through."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from supervisor.events import Cut, LineRange, View
from supervisor.text.options import names, split_options

OTHER: View = (Cut(kind="other"),)
COUNT = re.compile(r"[+-]?[0-9]{1,9}")
SED_PRINT = re.compile(r"\s*([0-9]{1,9})(?:,(\+?[0-9]{1,9}|\$))?\s*p\s*")
SED_QUIT = re.compile(r"\s*([0-9]{1,9})q\s*")
AWK_RANGE = re.compile(r"NR(>=?|==)([0-9]{1,9})(?:(?:&&|,)NR(<=?|==)([0-9]{1,9}))?(?:\{print[^;{}]*\})?")
AWK_UP_TO = re.compile(r"NR<=([0-9]{1,9})")
AWK_ALL = re.compile(r"""1|\{print(?:(?:NR[,"\\t:|]*)?\$0)?\}""")
GREP_VALUED = names(
    "-e --regexp -f --file -m --max-count -A -B -C --include --exclude --exclude-dir -g --glob -t --type --context"
)


@dataclass(slots=True)
class Filter:
    files: list[str]  # Empty where it reads its standard input.
    view: View | None  # None where no line comes out.


def lines(*slices: tuple[int | None, int | None]) -> View:
    return (Cut(kind="lines", slices=slices),)


def whole(args: list[str]) -> Filter:
    return Filter(split_options(args, names("-l --language --style --paging --color -w -s -b")).operands, ())


def cat(args: list[str]) -> Filter:
    return Filter(split_options(args).operands, ())


def bat(args: list[str]) -> Filter:
    options = split_options(args, names("-r --line-range -l --language --style --paging --color"))
    span = re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", options.last("-r", "--line-range"))
    if span:
        return Filter(options.operands, lines((max(int(span[1]) - 1, 0), int(span[2]))))
    return Filter(options.operands, OTHER if options.has("-r", "--line-range") else ())


def head_or_tail(args: list[str], from_end: bool) -> Filter:
    spelled = [
        f"-n{arg.removeprefix('-')}" if arg[:1] in "+-" and COUNT.fullmatch(arg) and before != "-n" else arg
        for before, arg in zip(["", *args], args, strict=False)
    ]
    options = split_options(spelled, names("-n --lines -c --bytes"))
    count = options.last("-n", "--lines") or "10"
    if options.has("-c", "--bytes") or not COUNT.fullmatch(count):
        return Filter(options.operands, OTHER)
    if not from_end:
        return Filter(options.operands, lines((0, int(count))))
    if count.startswith("+"):
        return Filter(options.operands, lines((max(int(count) - 1, 0), None)))
    return Filter(options.operands, lines((-abs(int(count)), None)) if int(count) else None)


def sed(args: list[str]) -> Filter:
    options = split_options(args, names("-e --expression -f --file"))
    scripts = options.values("-e", "--expression")
    files = options.operands if scripts or options.has("-f", "--file") else options.operands[1:]
    commands = [command for script in scripts or options.operands[:1] for command in script.split(";") if command]
    if not options.has("-n", "--quiet", "--silent"):
        if len(commands) == 1 and (stop := SED_QUIT.fullmatch(commands[0])):
            return Filter(files, lines((0, int(stop[1]))))
        return Filter(files, () if all(command.startswith("s") for command in commands) else OTHER)
    slices: list[tuple[int | None, int | None]] = []
    for command in commands:
        if span := SED_PRINT.fullmatch(command):
            first, last = int(span[1]), span[2] or span[1]
            slices.append((max(first - 1, 0), None if last == "$" else int(last) + first * last.startswith("+")))
        elif command.strip() == "p":
            slices.append((0, None))
        elif not SED_QUIT.fullmatch(command):
            return Filter(files, OTHER)
    return Filter(files, lines(*slices))


def awk(args: list[str]) -> Filter:
    program, *files = split_options(args, names("-F -v -f")).operands or [""]
    program = program.replace(" ", "")
    if span := AWK_RANGE.fullmatch(program):
        start = max(int(span[2]) - (span[1] != ">"), 0)
        stop = int(span[4]) - (span[3] == "<") if span[4] else start + 1 if span[1] == "==" else None
        return Filter(files, lines((start, stop)))
    if up_to := AWK_UP_TO.fullmatch(program):
        return Filter(files, lines((0, int(up_to[1]))))
    return Filter(files, () if AWK_ALL.fullmatch(program) else OTHER)


def grep(args: list[str]) -> Filter:
    options = split_options(args, GREP_VALUED)
    patterns = options.values("-e", "--regexp")
    files = options.operands if patterns else options.operands[1:]
    pattern = "|".join(patterns or options.operands[:1]).replace("\\|", "|")
    if options.has("-q", "--quiet", "-c", "--count", "-l", "-L", "--files-with-matches"):
        return Filter(files, None)
    if options.has("-o", "--only-matching", "-m", "--max-count", "-f", "-w", "-x"):
        return Filter(files, OTHER)
    flags = "v" * options.has("-v", "--invert-match") + "i" * options.has("-i", "--ignore-case")
    if pattern in ("", "^", ".*") and "v" not in flags:
        return Filter(files, ())
    return Filter(files, (Cut(kind="match", pattern=f"{flags}/{pattern}"[:200]),))


def reshaped(args: list[str]) -> Filter:
    return Filter([], OTHER)


FILTERS: dict[str, Callable[[list[str]], Filter]] = {
    "cat": cat,
    "bat": bat,
    "head": lambda args: head_or_tail(args, from_end=False),
    "tail": lambda args: head_or_tail(args, from_end=True),
    "sed": sed,
    "awk": awk,
    "tee": lambda args: Filter([], ()),
    "wc": lambda args: Filter([], None),
    **dict.fromkeys(names("nl less more"), whole),
    **dict.fromkeys(names("grep egrep fgrep rg"), grep),
    **dict.fromkeys(names("sort uniq cut tr tac column fold jq base64"), reshaped),
}


def lines_shown(view: View, total: int) -> list[LineRange]:
    """Which of `total` lines come through a view. Search results count for nothing."""
    spans = [range(1, total + 1)]
    for cut in view:
        if cut.kind != "lines" or len(spans) != 1:
            return []
        spans = [spans[0][start:stop] for start, stop in cut.slices]
    return [(span[0], span[-1]) for span in spans if span]


def lets_through(cut: Cut, line: str) -> bool:
    """Whether a search surely keeps `line`. The pattern is compared as plain words, never run."""
    flags, _, pattern = cut.pattern.partition("/")
    if "i" in flags:
        pattern, line = pattern.lower(), line.lower()
    found = False
    anchored = pattern.startswith("^(")
    for choice in pattern.removeprefix("^(").split("|"):
        word = choice.strip("()^$").replace("\\s*", "").replace("\\", "")
        found |= bool(word) and (line.startswith(word) if anchored or choice.startswith("^") else word in line)
    return found != ("v" in flags)
