"""What a simple command does to files."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from supervisor.events import UNRESOLVED, Effect
from supervisor.shell.git import parse_git
from supervisor.text.options import names, split_options

How = Literal["replace", "append", "modify", "delete"]

LOOKS = names(
    "ls ll tree pwd echo printf true false : test [ [[ let sleep wait cat bat head tail nl less more tac grep egrep "
    "fgrep rg ag ack wc cut tr column fold rev paste join comm diff cmp jq file stat du df basename dirname realpath "
    "readlink which whereis type command hash date cal whoami id groups uname hostname uptime env printenv ps pgrep "
    "lsof free nproc seq expr bc od hexdump strings md5 md5sum sha1sum sha256sum shasum cksum cd pushd popd export "
    "unset set shopt local declare readonly typeset read exit return break continue shift trap alias ulimit umask man "
    "tokei cloc zcat zgrep locale getconf jobs sw_vers yes base64 exec"
)
ACTS = names(
    "mkdir rmdir mktemp chmod chown chgrp kill pkill killall open ping dig nslookup host nc ssh psql mysql redis-cli "
    "kubectl helm aws gcloud az systemctl launchctl brew apt apt-get pip pip3 source . gh glab docker podman say "
    "osascript pbcopy disown supervisor"
)
LOOKING_VERBS = {
    "go": names("version env list doc"),
    "cargo": names("tree metadata search"),
    "docker": names("ps images logs inspect version info"),
    "kubectl": names("get describe logs version explain"),
    "uv": names("tree"),
    "mise": names("ls current which"),
    "brew": names("list info search"),
    "supervisor": names("status sessions replay verify report explain backtest lint drift doctor"),
    **dict.fromkeys(("pip", "pip3"), names("list show freeze")),
    **dict.fromkeys(("npm", "pnpm", "yarn"), names("ls list view info outdated why")),
}
FORGE_LOOKS = names("view list status diff checks watch")
SED_WRITES = re.compile(r"(?:^|[;{}\s0-9$/])[gpiI]{0,3}(?:[wW] +\S|e(?:$|[ ;]))")
AWK_ACTS = re.compile(r"system *\(|\| *getline|printf?\b[^;{}]{0,200}[>|]")


@dataclass(slots=True)
class Does:
    effect: Effect
    writes: list[tuple[str, How]] = field(default_factory=list)
    recursive: bool = False
    opens: list[str] = field(default_factory=list)


def writing(operands: list[str], how: How, recursive: bool = False) -> Does:
    return Does("writes", [(operand, how) for operand in operands], recursive)


def remove(args: list[str]) -> Does:
    options = split_options(args)
    return writing(options.operands, "delete", recursive=options.has("-r", "-R", "--recursive"))


def copy(args: list[str], moves: bool = False) -> Does:
    options = split_options(args, names("-t --target-directory -m -o -g -S --exclude -e"))
    folder = options.last("-t", "--target-directory")
    *sources, target = [*options.operands, folder] if folder else options.operands or [UNRESOLVED]
    # Only the disk knows whether the target is a folder, so both readings are named.
    targets = [posixpath.join(target, posixpath.basename(source.rstrip("/"))) for source in sources]
    if not (folder or target.endswith("/") or len(sources) > 1):
        targets.insert(0, target)
    does = writing(targets, "replace")
    does.effect = "unknown"
    does.writes += [(source, "delete") for source in sources if moves]
    does.opens = [] if moves else sources
    return does


def sed(args: list[str]) -> Does:
    in_place = [arg for arg in args if re.match(r"-[nErsuz]*i|--in-place", arg)]
    options = split_options([arg for arg in args if arg and arg not in in_place], names("-e --expression -f --file"))
    scripts = options.values("-e", "--expression", "-f", "--file")
    if in_place:
        return writing(options.operands if scripts else options.operands[1:], "modify")
    writes = any(SED_WRITES.search(script) and script[:1] != "/" for script in scripts or options.operands[:1])
    return Does("unknown" if writes or any("/w " in script for script in options.operands[:1]) else "looks")


def perl(args: list[str]) -> Does:
    if not any(re.match(r"-[0-9lnpaw]*i", arg) for arg in args):
        return Does("unknown")
    scripts = {index + 1 for index, arg in enumerate(args) if re.fullmatch(r"-\w*[eE]", arg)}
    return writing([arg for index, arg in enumerate(args) if index not in scripts and arg[:1] != "-"], "modify")


def awk(args: list[str]) -> Does:
    return Does("unknown" if any(arg in ("inplace", "-f") or AWK_ACTS.search(arg) for arg in args) else "looks")


def tee(args: list[str]) -> Does:
    options = split_options(args)
    return writing(options.operands, "append" if options.has("-a", "--append") else "replace")


def with_output(otherwise: Effect, *flags: str) -> Callable[[list[str]], Does]:
    def does(args: list[str]) -> Does:
        outputs = split_options(args, flags).values(*flags)
        return Does("unknown", [(output, "replace") for output in outputs]) if outputs else Does(otherwise)

    return does


def unless(*flags: str) -> Callable[[list[str]], Does]:
    return lambda args: Does("unknown" if any(arg in flags for arg in args) else "looks")


def second_operand_is_output(args: list[str]) -> Does:
    outputs = split_options(args, names("-f -s -w -l -c -g")).operands[1:2]
    return writing(outputs, "replace") if outputs else Does("looks")


def find_roots(args: list[str]) -> list[str]:
    roots = []
    for arg in args:
        if arg[:1] in "-(!" and arg not in ("-L", "-H", "-P"):
            break
        roots += [arg] * (arg[:1] != "-")
    return roots or ["."]


def find(args: list[str]) -> Does:
    if "-delete" in args:
        everything = len([arg for arg in args if arg[:1] == "-" and arg not in ("-type", "-mindepth", "-depth")]) == 1
        return writing([root if everything else f"{root}/**/*" for root in find_roots(args)], "delete", recursive=True)
    return Does("unknown" if any(arg.startswith(("-fprint", "-fls")) for arg in args) else "looks")


def forge(args: list[str]) -> Does:
    if args[:1] == ["api"]:
        options = split_options(args, names("-X --method -f -F --field --raw-field --input"))
        sends = options.has("-f", "-F", "--field", "--raw-field", "--input")
        return Does("looks" if (options.last("-X", "--method") or ("POST" if sends else "GET")) == "GET" else "acts")
    if args[1:2] == ["checkout"]:
        return Does("moves")
    return Does("looks" if args[:1] == ["search"] or FORGE_LOOKS.intersection(args[:2]) else "acts")


def git(args: list[str]) -> Does:
    command = parse_git(args, None)
    operands = command.options.operands
    if command.effect != "writes":
        return Does("unknown" if command.options.has("--output") else command.effect)
    if command.verb == "mv":
        return copy(operands, moves=True)
    does = writing(operands, "delete") if command.verb == "rm" else writing(command.restored, "replace")
    does.effect = "unknown"  # A pathspec may stand for many files.
    return does


RULES: dict[str, Callable[[list[str]], Does]] = {
    **dict.fromkeys(names("rm unlink shred trash"), remove),
    **dict.fromkeys(names("cp ln install rsync scp"), copy),
    **dict.fromkeys(names("awk gawk"), awk),
    **dict.fromkeys(names("uniq xxd"), second_operand_is_output),
    **dict.fromkeys(names("gh glab"), forge),
    "rimraf": lambda args: remove(["-r", *args]),
    "mv": lambda args: copy(args, moves=True),
    "sed": sed,
    "perl": perl,
    "tee": tee,
    "touch": lambda args: writing(split_options(args, names("-t -d -r")).operands, "append"),
    "truncate": lambda args: writing(split_options(args, names("-s --size -r")).operands, "replace"),
    "dd": lambda args: writing([arg[3:] for arg in args if arg.startswith("of=")], "replace"),
    "sort": with_output("looks", "-o", "--output"),
    "curl": lambda args: Does("unknown") if "-O" in args else with_output("acts", "-o", "--output")(args),
    "find": find,
    "fd": unless("-x", "-X", "--exec", "--exec-batch"),
    "yq": unless("-i", "--inplace"),
    "gofmt": unless("-w"),
    "git": git,
}


def effects_of(argv: list[str]) -> Does:
    program, args = argv[0], argv[1:]
    if rule := RULES.get(program):
        return rule(args)
    asks_about_itself = len(args) <= 2 and args[-1:] in (["--version"], ["--help"]) and "/" not in program
    if program in LOOKS or asks_about_itself or (args and args[0] in LOOKING_VERBS.get(program, ())):
        return Does("looks")
    return Does("acts" if program in ACTS else "unknown")
