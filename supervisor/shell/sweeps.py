"""The files that a command deletes without naming them: by `find`, by `xargs rm` and by `rsync --delete`."""

import posixpath
import re
from collections.abc import Sequence
from itertools import takewhile

from supervisor.events import UNRESOLVED, Sweep
from supervisor.shell.commands import ExpandedCommand
from supervisor.shell.effects import find_roots
from supervisor.shell.git import parse_git
from supervisor.shell.surroundings import Surroundings
from supervisor.text.operands import operand_path
from supervisor.text.options import names, split_options

REMOVERS = names("rm unlink shred rimraf")

_FIND_PATTERN_TESTS = names("-name -iname -path -ipath -wholename")
# The words of a `find` that we follow, or that pick no files.
_FIND_FOLLOWED = _FIND_PATTERN_TESTS | names(
    "-type -maxdepth -mindepth -depth -not -o -or -a -and -prune -print -print0 -delete -xdev -L -H -P"
)
_FILTERS_THAT_DROP_NONE = names("sort uniq tr cat read")
_PLAIN_EXPRESSION = re.compile(r"(?:\.\*)?(?P<text>(?:[\w./-]|\\\.)+)(?P<is_anchored>\$?)")  # `\.pyc$`, `.*cache`
_UNASKED_FIND_ACTIONS = names("-exec -execdir")  # `-ok` asks for each file.
_RSYNC_VALUED = names("-e --rsh --exclude --include --filter -f --exclude-from --backup-dir --link-dest --chmod")


def sweep_of(commands: Sequence[ExpandedCommand], index: int, world: Surroundings) -> Sweep | None:
    """What one of a line's commands sweeps away, as far as the line tells."""
    command = commands[index]
    if command.call.in_container:
        return None
    if command.program == "rsync":
        return _sweep_of_rsync(command, world)
    if command.program == "find" and "-delete" in command.args:
        return _sweep_of_find(command, world, takes_folders=False)
    if command.program not in REMOVERS or not any(UNRESOLVED in arg for arg in command.args):
        return None
    takes_folders = command.program == "rimraf" or split_options(command.args).has("-r", "-R", "--recursive")
    for earlier in reversed(commands[:index]):
        if _executes(earlier, command):
            return _sweep_of_find(earlier, world, takes_folders=takes_folders)
    # The first that feeds it is the one that lists the files. Those behind it only filter the list.
    feeders = [earlier for earlier in commands[:index] if _feeds(earlier, command)]
    if not feeders:
        return None
    lister, *filters = feeders
    sweep = _sweep_of_lister(lister, world, takes_folders=takes_folders)
    for each in filters:
        if sweep and each.program not in _FILTERS_THAT_DROP_NONE:
            sweep = _filtered(sweep, each)
    return sweep


def _filtered(sweep: Sweep, command: ExpandedCommand) -> Sweep:
    """What is left of a list of files behind a `grep` or another filter."""
    options = split_options(command.args, ("-e",))
    expressions = options.values("-e") or options.operands[:1]
    patterns = _as_patterns("|".join(expressions))
    if command.program not in ("grep", "egrep") or not patterns:
        return sweep.model_copy(update={"has_other_tests": True})
    if options.has("-v"):
        return sweep.model_copy(update={"spared": (*sweep.spared, *patterns)})
    return sweep.model_copy(update={"picked": tuple(patterns)})


def _as_patterns(expression: str) -> list[str]:
    r"""Glob patterns for a plain regular expression, such as `(__pycache__|\.pyc$)`. None at all for any other."""
    patterns = []
    for choice in expression.removeprefix("(").removesuffix(")").replace("\\|", "|").split("|"):
        plain = _PLAIN_EXPRESSION.fullmatch(choice)
        if plain is None:
            return []
        pattern = "*" + plain["text"].replace("\\", "")
        if not plain["is_anchored"]:
            pattern += "*"
        patterns.append(pattern)
    return patterns


def _feeds(lister: ExpandedCommand, remover: ExpandedCommand) -> bool:
    """Whether one command's output reaches another, through a pipe or a `$(...)`."""
    inputs = [remover.streams.stdin, *(value.stream for value in remover.used)]
    return any(route.stream in inputs for route in lister.streams.stdout.routes())


def _executes(find: ExpandedCommand, remover: ExpandedCommand) -> bool:
    """Whether a command is a `find` that runs the other on what it finds."""
    if find.program != "find" or _UNASKED_FIND_ACTIONS.isdisjoint(find.args):
        return False
    return f"{find_roots(find.args)[0]}/{UNRESOLVED}" in remover.args


def _sweep_of_lister(lister: ExpandedCommand, world: Surroundings, *, takes_folders: bool) -> Sweep | None:
    if lister.program == "find":
        return _sweep_of_find(lister, world, takes_folders=takes_folders)
    if lister.program == "git":
        git = parse_git(lister.args, cwd=None)
        if git.verb != "ls-files" or not git.options.has("-o", "--others"):
            return None
        roots = _paths(git.options.operands or ["."], lister.cwd, world)
        spares_ignored = git.options.has("--exclude-standard") and not git.options.has("-i", "--ignored")
        return Sweep(roots=roots, only_untracked=True, spares_ignored=spares_ignored)
    if lister.program not in ("ls", "echo"):
        return None
    roots = _paths(split_options(lister.args).operands or ["*"], lister.cwd, world)
    if takes_folders:
        return Sweep(roots=roots)
    return Sweep(roots=roots, depth=0)


def _sweep_of_find(find: ExpandedCommand, world: Surroundings, *, takes_folders: bool) -> Sweep | None:
    """What a `find` picks. A test that we do not follow, such as `-mtime`, is taken to hold for every file."""
    args = find.args
    options = split_options(args, names("-type -xtype -maxdepth -size -regex"), clusters=False)
    types = options.values("-type", "-xtype")
    picks_no_file = types == ["l"] or (types == ["d"] and not takes_folders)
    picks_empty_ones = options.has("-empty") or options.last("-size") in ("0", "0c")
    if picks_no_file or (picks_empty_ones and not options.has("-not") and "!" not in args):
        return None

    picked = []
    if expression := options.last("-regex"):
        picked = _as_patterns(f"{expression}$")  # `find` matches it up to the path's end.
    tests = [arg for arg in takewhile(lambda arg: arg not in _UNASKED_FIND_ACTIONS, args) if arg.startswith("-")]
    has_other_tests = any(test not in _FIND_FOLLOWED and not (test == "-regex" and picked) for test in tests)
    spared = []
    for place, test in enumerate(args[:-1]):
        if test not in _FIND_PATTERN_TESTS:
            continue
        pattern = args[place + 1]
        if "name" not in test or "/" in pattern:
            pattern = _path_pattern(pattern, find.cwd)
        if test in ("-iname", "-ipath"):
            pattern = _in_any_case(pattern)
        is_negated = place > 0 and args[place - 1] in ("-not", "!")
        is_pruned = args[place + 2 : place + 4] == ["-prune", "-o"]
        if is_negated or is_pruned:
            spared.append(pattern)
        else:
            picked.append(pattern)

    if has_other_tests and options.has("-o", "-or"):  # Then a file of any name may be picked.
        picked = []

    depth = None
    if options.last("-maxdepth").isdecimal() and not takes_folders:
        depth = int(options.last("-maxdepth"))
    roots = _paths(find_roots(args), find.cwd, world)
    return Sweep(
        roots=roots,
        picked=tuple(picked),
        spared=tuple(spared),
        depth=depth,
        takes_folders=takes_folders,
        has_other_tests=has_other_tests,
    )


def _in_any_case(pattern: str) -> str:
    """`*.[cC][sS][vV]` for `*.csv`. A pattern with a class of its own stays as it is."""
    if "[" in pattern:
        return pattern
    return re.sub(r"[A-Za-z]", lambda letter: f"[{letter[0].lower()}{letter[0].upper()}]", pattern)


def _path_pattern(pattern: str, cwd: str | None) -> str:
    """Make `./build/*` a pattern of absolute paths. `*/build/*` is one already."""
    if pattern.startswith("*"):
        return pattern
    return operand_path(pattern, cwd) or pattern


def _sweep_of_rsync(rsync: ExpandedCommand, world: Surroundings) -> Sweep | None:
    """What an `rsync --delete` takes from a folder on this machine: all that its source lacks."""
    options = split_options(rsync.args, _RSYNC_VALUED)
    deletes = any(name.startswith("--del") for name, _ in options.given)
    if not deletes or options.has("-n", "--dry-run", "-b", "--backup") or len(options.operands) < 2:
        return None
    *sources, target = options.operands
    if _is_remote(target):
        return None
    source = sources[0]
    if not source.endswith(("/", "/.")) and source != ".":  # The folder itself is copied, and not what it holds.
        target = posixpath.join(target, posixpath.basename(source.rpartition(":")[2]))

    original = ""
    if not _is_remote(source) and (path := operand_path(source, rsync.cwd)):
        original = world.canonical(path)
    spared = []
    if not options.has("--delete-excluded"):
        spared = [posixpath.basename(pattern.rstrip("/*")) or "*" for pattern in options.values("--exclude")]
    return Sweep(roots=_paths([target], rsync.cwd, world), spared=tuple(spared), original=original)


def _is_remote(operand: str) -> bool:
    """Whether an operand is such as `host:/srv/site`."""
    return ":" in operand.partition("/")[0]


def _paths(operands: list[str], cwd: str | None, world: Surroundings) -> tuple[str, ...]:
    paths = (operand_path(operand, cwd) for operand in operands)
    return tuple(world.canonical(path) for path in paths if path)
