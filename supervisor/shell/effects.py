"""What a simple command does to files, as far as its words tell. A program that we do not know may do anything."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from supervisor.events import UNRESOLVED, Effect
from supervisor.runners.registry import TOOLS
from supervisor.runners.vocabulary import Tool
from supervisor.shell.filters import SED_IN_PLACE
from supervisor.shell.git import parse_git
from supervisor.text.options import names, split_options

WriteKind = Literal["replace", "append", "modify", "delete"]

# Programs that change nothing outside the shell.
_ONLY_LOOK = names(
    "ls ll tree pwd echo printf true false : test [ [[ let sleep wait cat bat head tail nl less more tac grep egrep "
    "fgrep rg ag ack wc cut tr column fold rev paste join comm diff cmp jq file stat du df basename dirname realpath "
    "readlink which whereis type command hash date cal whoami id groups uname hostname uptime env printenv ps pgrep "
    "lsof free nproc seq expr bc od hexdump strings md5 md5sum sha1sum sha256sum shasum cksum cd pushd popd export "
    "unset set shopt local declare readonly typeset read exit return break continue shift trap alias ulimit umask man "
    "tokei cloc zcat zgrep locale getconf jobs sw_vers yes base64 exec setopt unsetopt print whence"
)
# Programs that act, but on the content of no file in a project.
_ACT_ELSEWHERE = names(
    "mkdir rmdir mktemp chmod chown chgrp kill pkill killall open ping dig nslookup host nc ssh psql mysql redis-cli "
    "helm aws gcloud az systemctl launchctl apt apt-get source . podman say osascript pbcopy disown"
)
# Programs whose effect depends on an argument, other than those of an ecosystem.
_SYSTEM_TOOLS = (
    Tool(program="docker", effect="acts", looking_verbs="ps images logs inspect version info"),
    Tool(program="kubectl", effect="acts", looking_verbs="get describe logs version explain"),
    Tool(program="brew", effect="acts", looking_verbs="list info search"),
    Tool(program="fd", effect="looks", write_options="-x -X --exec --exec-batch"),
    Tool(program="yq", effect="looks", write_options="-i --inplace"),
)
_TOOLS = {tool.program: tool for tool in _SYSTEM_TOOLS} | TOOLS

_FORGE_LOOKING_VERBS = names("view list status diff checks watch")
_FORGE_BODY_OPTIONS = ("-f", "-F", "--field", "--raw-field", "--input")

# A sed script that writes a file or runs a command: `w out`, `s/a/b/gw out`, `1e date`.
_SED_SIDE_EFFECT = re.compile(r"(?:^|[;{}\s0-9$/])[gpiI]{0,3}(?:[wW] +\S|e(?:$|[ ;]))")
_SED_SCRIPT_OPTIONS = ("-e", "--expression", "-f", "--file")
_PERL_IN_PLACE = re.compile(r"-[0-9lnpaw]*i")  # `-i`, `-pi`, `-0pi.bak`
_PERL_SCRIPT_OPTION = re.compile(r"-\w*[eE]")  # `-e`, `-pe`
# An awk program that writes a file or runs a command: `system("date")`, `"date" | getline`, `print > "out"`.
_AWK_SIDE_EFFECT = re.compile(r"system *\(|\| *getline|printf?\b[^;{}]{0,200}[>|]")


class NamedWrite(NamedTuple):
    """A file that a command writes, as the command names it."""

    operand: str
    how: WriteKind


@dataclass(slots=True)
class FileEffects:
    """What a command does to files. Even with the effect `unknown`, it may name some that it writes."""

    effect: Effect
    writes: list[NamedWrite] = field(default_factory=list)
    recursive: bool = False  # The writes take whole folders.
    opens: list[str] = field(default_factory=list)  # The operands whose content it takes in.


def effects_of(argv: list[str]) -> FileEffects:
    """What an unwrapped command does to files, apart from its redirects."""
    program, *args = argv
    if rule := _RULES.get(program):
        return rule(args)
    return FileEffects(_effect_by_table(program, args))


def effects_of_rm(args: list[str]) -> FileEffects:
    options = split_options(args)
    recursive = options.has("-r", "-R", "--recursive")
    return FileEffects("writes", _named(options.operands, "delete"), recursive=recursive)


def find_roots(args: list[str]) -> list[str]:
    """The folders that a `find` searches, which stand in front of its expression."""
    roots = []
    for arg in args:
        if arg in ("-L", "-H", "-P"):
            continue
        if not arg or arg.startswith(("-", "(", "!")):
            break
        roots.append(arg)
    return roots or ["."]


def _effect_by_table(program: str, args: list[str]) -> Effect:
    tool = _TOOLS.get(program)
    if tool and not names(tool.write_options).isdisjoint(args):
        return "unknown"
    asks_about_itself = len(args) in (1, 2) and args[-1] in ("--version", "--help") and "/" not in program
    if program in _ONLY_LOOK or asks_about_itself:
        return "looks"
    if program in _ACT_ELSEWHERE:
        return "acts"
    if tool is None:
        return "unknown"
    if args and args[0] in tool.looking_verbs.split():
        return "looks"
    return tool.effect


def _named(operands: list[str], how: WriteKind) -> list[NamedWrite]:
    return [NamedWrite(operand, how) for operand in operands]


def _rimraf(args: list[str]) -> FileEffects:
    return effects_of_rm(["-r", *args])


def _copy(args: list[str]) -> FileEffects:
    """The effects of `cp` and its like. They are `unknown`, since a source may be a folder of any files."""
    options = split_options(args, names("-t --target-directory -m -o -g -S --exclude -e"))
    folder = options.last("-t", "--target-directory")
    if folder:
        sources = options.operands
        target = folder
    else:
        *sources, target = options.operands or [UNRESOLVED]
    targets = [posixpath.join(target, posixpath.basename(source.rstrip("/"))) for source in sources]
    surely_a_folder = bool(folder) or target.endswith("/") or len(sources) > 1
    if not surely_a_folder:  # Only the disk knows, so both readings are named.
        targets.insert(0, target)
    return FileEffects("unknown", _named(targets, "replace"), opens=sources)


def _rsync(args: list[str]) -> FileEffects:
    if split_options(args, ("-e",)).has("-n", "--dry-run"):
        return FileEffects("looks")
    return _copy(args)


def _move(args: list[str]) -> FileEffects:
    copy = _copy(args)
    return FileEffects("unknown", copy.writes + _named(copy.opens, "delete"))


def _sed(args: list[str]) -> FileEffects:
    in_place_options = [arg for arg in args if SED_IN_PLACE.match(arg)]
    # An empty argument is the suffix that BSD's `sed -i ''` needs.
    other_args = [arg for arg in args if arg and arg not in in_place_options]
    options = split_options(other_args, _SED_SCRIPT_OPTIONS)
    scripts = options.values(*_SED_SCRIPT_OPTIONS)
    files = options.operands
    if not scripts:
        scripts = options.operands[:1]
        files = options.operands[1:]
    if in_place_options:
        return FileEffects("writes", _named(files, "modify"))

    # A script that starts with `/` starts with a pattern, whose text could pass for a command.
    has_side_effect = any(_SED_SIDE_EFFECT.search(script) and not script.startswith("/") for script in scripts)
    writes_matching_lines = bool(options.operands) and "/w " in options.operands[0]
    if has_side_effect or writes_matching_lines:
        return FileEffects("unknown")
    return FileEffects("looks")


def _perl(args: list[str]) -> FileEffects:
    edits_in_place = any(_PERL_IN_PLACE.match(arg) for arg in args)
    if not edits_in_place:
        return FileEffects("unknown")
    files = []
    previous = ""
    for arg in args:
        is_script = _PERL_SCRIPT_OPTION.fullmatch(previous)
        if not is_script and not arg.startswith("-"):
            files.append(arg)
        previous = arg
    return FileEffects("writes", _named(files, "modify"))


def _awk(args: list[str]) -> FileEffects:
    if any(arg in ("inplace", "-f") or _AWK_SIDE_EFFECT.search(arg) for arg in args):
        return FileEffects("unknown")
    return FileEffects("looks")


def _tee(args: list[str]) -> FileEffects:
    options = split_options(args)
    if options.has("-a", "--append"):
        return FileEffects("writes", _named(options.operands, "append"))
    return FileEffects("writes", _named(options.operands, "replace"))


def _touch(args: list[str]) -> FileEffects:
    return FileEffects("writes", _named(split_options(args, names("-t -d -r")).operands, "append"))


def _truncate(args: list[str]) -> FileEffects:
    return FileEffects("writes", _named(split_options(args, names("-s --size -r")).operands, "replace"))


def _dd(args: list[str]) -> FileEffects:
    outputs = [arg.removeprefix("of=") for arg in args if arg.startswith("of=")]
    return FileEffects("writes", _named(outputs, "replace"))


def _by_output_option(args: list[str], *, otherwise: Effect) -> FileEffects:
    output_options = ("-o", "--output")
    if outputs := split_options(args, output_options).values(*output_options):
        return FileEffects("unknown", _named(outputs, "replace"))
    return FileEffects(otherwise)


def _sort(args: list[str]) -> FileEffects:
    return _by_output_option(args, otherwise="looks")


def _curl(args: list[str]) -> FileEffects:
    if "-O" in args:  # The file gets its name from the URL.
        return FileEffects("unknown")
    return _by_output_option(args, otherwise="acts")


def _second_operand_is_output(args: list[str]) -> FileEffects:
    operands = split_options(args, names("-f -s -w -l -c -g")).operands
    if len(operands) < 2:
        return FileEffects("looks")
    return FileEffects("writes", [NamedWrite(operands[1], "replace")])


def _find(args: list[str]) -> FileEffects:
    if "-delete" in args:
        options = [arg for arg in args if arg.startswith("-") and arg not in ("-type", "-mindepth", "-depth")]
        deleted = find_roots(args)
        if options != ["-delete"]:  # A test such as `-name` picks only some of the files.
            deleted = [f"{root}/**/*" for root in deleted]
        return FileEffects("writes", _named(deleted, "delete"), recursive=True)
    if any(arg.startswith(("-fprint", "-fls")) for arg in args):
        return FileEffects("unknown")
    return FileEffects("looks")


def _forge(args: list[str]) -> FileEffects:
    """The effects of GitHub's `gh` and GitLab's `glab`."""
    if args[:1] == ["api"]:
        only_looks = _api_method(args) == "GET"
    elif args[1:2] == ["checkout"]:
        return FileEffects("moves")
    else:
        only_looks = args[:1] == ["search"] or not _FORGE_LOOKING_VERBS.isdisjoint(args[:2])
    if only_looks:
        return FileEffects("looks")
    return FileEffects("acts")


def _api_method(args: list[str]) -> str:
    options = split_options(args, ("-X", "--method", *_FORGE_BODY_OPTIONS))
    if method := options.last("-X", "--method"):
        return method
    if options.has(*_FORGE_BODY_OPTIONS):
        return "POST"
    return "GET"


def _git(args: list[str]) -> FileEffects:
    git = parse_git(args, cwd=None)
    effect = git.effect
    if effect != "writes":
        if git.options.has("--output"):
            return FileEffects("unknown")
        return FileEffects(effect)
    if git.verb == "mv":
        return _move(git.options.operands)
    # The effect is unknown, since a pathspec may stand for many files.
    if git.verb == "rm":
        return FileEffects("unknown", _named(git.options.operands, "delete"))
    return FileEffects("unknown", _named(git.restored, "replace"))


# The programs whose arguments have to be read. Each rule takes those arguments.
_RULES: dict[str, Callable[[list[str]], FileEffects]] = {
    **dict.fromkeys(("rm", "unlink", "shred", "trash"), effects_of_rm),
    **dict.fromkeys(("cp", "ln", "install", "scp"), _copy),
    **dict.fromkeys(("awk", "gawk"), _awk),
    **dict.fromkeys(("uniq", "xxd"), _second_operand_is_output),
    **dict.fromkeys(("gh", "glab"), _forge),
    "rimraf": _rimraf,
    "rsync": _rsync,
    "mv": _move,
    "sed": _sed,
    "perl": _perl,
    "tee": _tee,
    "touch": _touch,
    "truncate": _truncate,
    "dd": _dd,
    "sort": _sort,
    "curl": _curl,
    "find": _find,
    "git": _git,
}
