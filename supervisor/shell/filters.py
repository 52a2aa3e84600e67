"""Programs that show a file or a stream, such as `cat`, `tail` and `grep`, and which of its lines they let through."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from supervisor.events import Cut, LineRange, View
from supervisor.runners.registry import ECOSYSTEMS
from supervisor.text.options import names, split_options

SEARCHES = names("grep egrep fgrep rg")
SED_IN_PLACE = re.compile(r"-[nErsuz]*i|--in-place")  # `-i`, `-Ei`, `-i.bak`

# Something comes out, but we cannot say which of the lines.
RESHAPED: View = (Cut(kind="other"),)
_EVERYTHING: View = ()

# Lines as the start and the stop of a Python slice: (0, 10) is the first ten, and (-3, None) is the last three.
_Slice = tuple[int | None, int | None]

_DEFAULT_COUNT = "10"  # Of `head` and `tail`.
_MAX_PATTERN = 200

_COUNT = re.compile(r"[+-]?[0-9]{1,9}")
_SED_PRINT = re.compile(r"\s*([0-9]{1,9})(?:,(\+?[0-9]{1,9}|\$))?\s*p\s*")  # `5p`, `5,9p`, `5,+4p`, `5,$p`
_SED_QUIT = re.compile(r"\s*([0-9]{1,9})q\s*")  # `20q`
# Awk programs, less their spaces. This one is `NR>=5&&NR<=9`, `NR==5,NR==9` or `NR>5`, perhaps with `{print}`.
_AWK_RANGE = re.compile(r"NR(>=?|==)([0-9]{1,9})(?:(?:&&|,)NR(<=?|==)([0-9]{1,9}))?(?:\{print[^;{}]*\})?")
_AWK_UP_TO = re.compile(r"NR<=([0-9]{1,9})")
_AWK_ALL = re.compile(r"""1|\{print(?:(?:NR[,"\\t:|]*)?\$0)?\}""")  # `1`, `{print}`, `{printNR":"$0}`
_GREP_VALUED = names(
    "-e --regexp -f --file -m --max-count -A -B -C --include --exclude --exclude-dir -g --glob -t --type --context"
)


@dataclass(slots=True)
class Filter:
    """What one call of such a program reads, and what it lets through."""

    files: list[str]  # Empty where it reads its standard input.
    view: View | None  # None where no line comes out.


def lines_shown(view: View, total: int) -> list[LineRange]:
    """Which of `total` lines come through a view. Search results count for nothing."""
    spans = [range(1, total + 1)]
    for cut in view:
        if cut.kind != "lines" or len(spans) != 1:
            return []
        spans = [spans[0][start:stop] for start, stop in cut.slices]
    return [(span[0], span[-1]) for span in spans if span]


def lets_through(search: Cut, line: str) -> bool:
    """Whether a search surely keeps `line`. Its pattern is compared as plain words, and never run."""
    flags, _, pattern = search.pattern.partition("/")
    if "i" in flags:
        pattern = pattern.lower()
        line = line.lower()
    if "v" in flags:
        return not _has_one_of_the_words(line, pattern)
    return _has_one_of_the_words(line, pattern)


def _has_one_of_the_words(line: str, pattern: str) -> bool:
    """Whether a line has one of the words of a pattern such as `FAIL|^ok` or `^(ok|FAIL)`."""
    all_anchored = pattern.startswith("^(")
    for choice in pattern.removeprefix("^(").split("|"):
        word = choice.strip("()^$").replace("\\s*", "").replace("\\", "")
        if not word:
            continue
        is_anchored = all_anchored or choice.startswith("^")
        if line.startswith(word) or (not is_anchored and word in line):
            return True
    return False


def _lines(*slices: _Slice) -> View:
    return (Cut(kind="lines", slices=slices),)


def _index_of(line_number: int) -> int:
    return max(line_number - 1, 0)


def _cat(args: list[str]) -> Filter:
    return Filter(split_options(args).operands, _EVERYTHING)


def _pager(args: list[str]) -> Filter:
    return Filter(split_options(args, names("-l --language --style --paging --color -w -s -b")).operands, _EVERYTHING)


def _bat(args: list[str]) -> Filter:
    options = split_options(args, names("-r --line-range -l --language --style --paging --color"))
    if not options.has("-r", "--line-range"):
        return Filter(options.operands, _EVERYTHING)
    if span := re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", options.last("-r", "--line-range")):
        return Filter(options.operands, _lines((_index_of(int(span[1])), int(span[2]))))
    return Filter(options.operands, RESHAPED)


def _head(args: list[str]) -> Filter:
    files, count = _files_and_line_count(args)
    if count is None:
        return Filter(files, RESHAPED)
    return Filter(files, _lines((0, int(count))))


def _tail(args: list[str]) -> Filter:
    files, count = _files_and_line_count(args)
    if count is None:
        return Filter(files, RESHAPED)
    if count.startswith("+"):  # From that line on.
        return Filter(files, _lines((_index_of(int(count)), None)))
    if int(count) == 0:
        return Filter(files, view=None)
    return Filter(files, _lines((-abs(int(count)), None)))


def _files_and_line_count(args: list[str]) -> tuple[list[str], str | None]:
    """The operands of `head` or `tail`, and its count with any sign. That is None where it is no number of lines."""
    spelled_out = []
    previous = ""
    for arg in args:
        is_short_count = arg.startswith(("-", "+")) and _COUNT.fullmatch(arg) and previous != "-n"
        if is_short_count:  # `-5` is `-n5`, and `+5` is `-n+5`.
            spelled_out.append(f"-n{arg.removeprefix('-')}")
        else:
            spelled_out.append(arg)
        previous = arg
    options = split_options(spelled_out, names("-n --lines -c --bytes"))
    count = options.last("-n", "--lines") or _DEFAULT_COUNT
    if options.has("-c", "--bytes") or not _COUNT.fullmatch(count):
        return options.operands, None
    return options.operands, count


def _sed(args: list[str]) -> Filter:
    if any(map(SED_IN_PLACE.match, args)):  # Its lines go back into the files.
        return Filter([], None)
    options = split_options(args, names("-e --expression -f --file"))
    scripts = options.values("-e", "--expression")
    files = options.operands
    if not scripts and not options.has("-f", "--file"):
        files = options.operands[1:]
    script = ";".join(scripts or options.operands[:1])
    commands = [command for command in script.split(";") if command]
    if options.has("-n", "--quiet", "--silent"):
        return Filter(files, _view_of_quiet_sed(commands))
    if len(commands) == 1 and (quit_command := _SED_QUIT.fullmatch(commands[0])):
        return Filter(files, _lines((0, int(quit_command[1]))))
    only_substitutes = all(command.startswith("s") for command in commands)
    if only_substitutes:
        return Filter(files, _EVERYTHING)
    return Filter(files, RESHAPED)


def _view_of_quiet_sed(commands: list[str]) -> View:
    slices: list[_Slice] = []
    for command in commands:
        if span := _SED_PRINT.fullmatch(command):
            slices.append(_sed_slice(first=int(span[1]), last=span[2] or span[1]))
        elif command.strip() == "p":
            slices.append((0, None))
        elif not _SED_QUIT.fullmatch(command):
            return RESHAPED
    return _lines(*slices)


def _sed_slice(first: int, last: str) -> _Slice:
    if last == "$":
        return (_index_of(first), None)
    if last.startswith("+"):
        return (_index_of(first), first + int(last))
    return (_index_of(first), int(last))


def _awk(args: list[str]) -> Filter:
    program, *files = split_options(args, names("-F -v -f")).operands or [""]
    program = program.replace(" ", "")
    if span := _AWK_RANGE.fullmatch(program):
        return Filter(files, _lines(_awk_slice(span)))
    if up_to := _AWK_UP_TO.fullmatch(program):
        return Filter(files, _lines((0, int(up_to[1]))))
    if _AWK_ALL.fullmatch(program):
        return Filter(files, _EVERYTHING)
    return Filter(files, RESHAPED)


def _awk_slice(span: re.Match[str]) -> _Slice:
    first_operator, first, last_operator, last = span.groups()
    first_line = int(first)
    if first_operator == ">":
        first_line += 1
    start = _index_of(first_line)
    if last_operator == "<":
        return (start, int(last) - 1)
    if last_operator:
        return (start, int(last))
    if first_operator == "==":
        return (start, start + 1)
    return (start, None)


def _grep(args: list[str]) -> Filter:
    """A search. Its cut keeps the flags in front of the pattern, as in `vi/passed|ok`."""
    options = split_options(args, _GREP_VALUED)
    patterns = options.values("-e", "--regexp")
    files = options.operands
    if not patterns:
        patterns = options.operands[:1]
        files = options.operands[1:]
    if options.has("-q", "--quiet", "-c", "--count", "-l", "-L", "--files-with-matches"):
        return Filter(files, view=None)
    if options.has("-o", "--only-matching", "-m", "--max-count", "-f", "-w", "-x"):
        return Filter(files, RESHAPED)

    pattern = "|".join(patterns).replace("\\|", "|")
    flags = ""
    if options.has("-v", "--invert-match"):
        flags += "v"
    elif pattern in ("", "^", ".*"):
        return Filter(files, _EVERYTHING)
    if options.has("-i", "--ignore-case"):
        flags += "i"
    return Filter(files, (Cut(kind="match", pattern=f"{flags}/{pattern}"[:_MAX_PATTERN]),))


def _tee(args: list[str]) -> Filter:
    return Filter(files=[], view=_EVERYTHING)


def _restyle(args: list[str]) -> Filter:
    return Filter(files=[], view=_EVERYTHING)


def _count_only(args: list[str]) -> Filter:
    return Filter(files=[], view=None)


def _reshape(args: list[str]) -> Filter:
    return Filter(files=[], view=RESHAPED)


# Each rule takes the program's arguments.
FILTERS: dict[str, Callable[[list[str]], Filter]] = {
    "cat": _cat,
    "bat": _bat,
    "head": _head,
    "tail": _tail,
    "sed": _sed,
    "awk": _awk,
    "tee": _tee,
    "wc": _count_only,
    **dict.fromkeys(names("nl less more"), _pager),
    **dict.fromkeys(SEARCHES, _grep),
    **dict.fromkeys(names(" ".join(ecosystem.output_filters for ecosystem in ECOSYSTEMS)), _restyle),
    **dict.fromkeys(names("sort uniq cut tr tac column fold jq base64"), _reshape),
}
