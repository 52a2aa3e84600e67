"""Programs that run another command and pass its status on."""

import re
from dataclasses import dataclass, field

from supervisor.events import UNRESOLVED
from supervisor.text.options import names, split_options


@dataclass(frozen=True)
class Wrapper:
    valued: str = ""  # Its options that take a value.
    chdir: str = ""  # Those that name the folder to run in.
    operands: int = 0  # Operands of its own, before the command.
    container: bool = False  # The command sees another file system.
    adds_operands: bool = False


CONTAINER_OPTIONS = (
    "-e --env -u --user -w --workdir -v --volume -p --publish --name --entrypoint --network --platform --env-file "
    "--mount -l --label --index"
)
UV_OPTIONS = (
    "--with --with-requirements --with-editable --python -p --extra --group --only-group --no-group --package "
    "--project --env-file --index --from"
)
WRAPPERS: dict[tuple[str, ...], Wrapper] = {
    ("env",): Wrapper("-u --unset", chdir="-C --chdir"),
    ("time",): Wrapper("-f -o --format --output"),
    ("timeout",): Wrapper("-s --signal -k --kill-after", operands=1),
    ("gtimeout",): Wrapper("-s --signal -k --kill-after", operands=1),
    ("nice",): Wrapper("-n --adjustment"),
    ("ionice",): Wrapper("-c -n"),
    ("stdbuf",): Wrapper("-i -o -e"),
    ("sudo",): Wrapper("-u --user -g --group -p", chdir="-D --chdir"),
    ("doas",): Wrapper("-u"),
    ("xvfb-run",): Wrapper("-s -n --server-args"),
    ("xargs",): Wrapper("-I -n -P -L -d -a -s -E", adds_operands=True),
    ("uv", "run"): Wrapper(UV_OPTIONS, chdir="--directory"),
    ("uv", "tool", "run"): Wrapper(UV_OPTIONS),
    ("uvx",): Wrapper(UV_OPTIONS),
    ("poetry", "run"): Wrapper(chdir="-C --directory"),
    ("pipx", "run"): Wrapper("--spec --python"),
    ("conda", "run"): Wrapper("-n --name -p --prefix", chdir="--cwd"),
    ("mamba", "run"): Wrapper("-n --name -p --prefix", chdir="--cwd"),
    ("micromamba", "run"): Wrapper("-n --name -p --prefix", chdir="--cwd"),
    ("pixi", "run"): Wrapper("-e --environment"),
    ("coverage", "run"): Wrapper("--source --rcfile --include --omit --data-file"),
    ("npx",): Wrapper("-p --package -w --workspace", chdir="--prefix"),
    ("npm", "exec"): Wrapper("-p --package -w --workspace", chdir="--prefix"),
    ("pnpm", "exec"): Wrapper("--filter -F", chdir="-C --dir"),
    ("pnpm", "dlx"): Wrapper("--package"),
    ("yarn", "exec"): Wrapper(chdir="--cwd"),
    ("yarn", "dlx"): Wrapper("-p"),
    ("dotenv",): Wrapper("-e -f -c -v"),
    ("dotenvx", "run"): Wrapper("-f -e --env-file"),
    ("doppler", "run"): Wrapper("-p --project -c --config"),
    ("op", "run"): Wrapper("--env-file"),
    ("direnv", "exec"): Wrapper(operands=1),
    ("c8",): Wrapper("-r --reporter"),
    ("nyc",): Wrapper("-r --reporter"),
    ("docker", "compose", "run"): Wrapper(f"{CONTAINER_OPTIONS} -f --file --profile", operands=1, container=True),
    ("docker", "compose", "exec"): Wrapper(f"{CONTAINER_OPTIONS} -f --file --profile", operands=1, container=True),
    **{
        (engine, verb): Wrapper(CONTAINER_OPTIONS + " -f" * (engine == "docker-compose"), operands=1, container=True)
        for engine in ("docker", "docker-compose", "podman")
        for verb in ("run", "exec")
    },
    **{(program,): Wrapper() for program in names("command builtin nohup setsid caffeinate cross-env bunx pnpx rtk")},
    **{(program, "run"): Wrapper() for program in names("pipenv pdm rye hatch")},
    **{(program, "exec"): Wrapper() for program in names("bundle mise asdf rbenv pyenv composer")},
    **{("rtk", verb): Wrapper() for verb in names("test err proxy summary")},
    ("mise", "x"): Wrapper(),
    ("bun", "x"): Wrapper(),
}
BY_PROGRAM: dict[str, list[tuple[str, ...]]] = {}
for _words in WRAPPERS:
    BY_PROGRAM.setdefault(_words[0], []).append(_words)

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=")
PYTHON = re.compile(r"(?:python|pypy)[\d.]*|py")
INSTALLED_IN = re.compile(r"(?:^|/)(?:\.?s?bin|Scripts)/[^/]+$")
PROJECT_SCRIPT = re.compile(r"(?:\./)?bin/(?:test|check|lint|ci)")
VERSION_SUFFIX = re.compile(r"(?<=\w)@[\w.^~]+$")
ALIASES = {"py.test": "pytest", "gradlew": "gradle", "mvnw": "mvn", "gmake": "make", "gsed": "sed", "nodejs": "node"}
MAX_LAYERS = 10


@dataclass(slots=True)
class Unwrapped:
    argv: list[str]
    wrappers: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    container: bool = False


def program_name(word: str) -> str:
    """`/usr/bin/python3.12` is `python`; a project's own `./check.sh` keeps its path."""
    name = word.rpartition("/")[2]
    if "@" in name:
        name = VERSION_SUFFIX.sub("", name)
    if name in ALIASES:
        return ALIASES[name]
    if PYTHON.fullmatch(name):
        return "python"
    if "/" not in word or word.startswith("@") or (INSTALLED_IN.search(word) and not PROJECT_SCRIPT.fullmatch(word)):
        return name
    return word


def unwrap(argv: list[str]) -> Unwrapped:
    result = Unwrapped(argv)
    for _ in range(MAX_LAYERS):
        result.argv = [program_name(result.argv[0]), *result.argv[1:]]
        program = result.argv[0]
        inner = python_module(result.argv) if program == "python" else peel(result) if program in BY_PROGRAM else []
        if not inner:
            break
        result.wrappers.append(program)
        result.argv = inner
    return result


def python_module(argv: list[str]) -> list[str]:
    for index, arg in enumerate(argv[1:], start=1):
        if arg.startswith("-m"):
            return [arg[2:], *argv[index + 1 :]] if arg[2:] else argv[index + 1 :]
        if arg == "-c" or not (arg.startswith("-") or argv[index - 1] in ("-W", "-X")):
            break
    return []


def peel(result: Unwrapped) -> list[str]:
    """The command inside the outermost wrapper, noting in `result` what that wrapper changes."""
    program = result.argv[0]
    if program == "command" and result.argv[1:2] in (["-v"], ["-V"]):
        return []
    for words in BY_PROGRAM[program]:
        wrapper = WRAPPERS[words]
        chdir = wrapper.chdir.split()
        valued = wrapper.valued.split() + chdir
        rest = result.argv
        folders: list[str] = []
        for word in words:
            if rest[:1] != [word]:
                break
            options = split_options(rest[1:], valued, stop_at_operand=True)
            rest, folders = options.operands, folders + options.values(*chdir)
        else:
            rest = rest[wrapper.operands :]
            if program == "mise" and "--" in rest:
                rest = rest[rest.index("--") :]
            while rest and (rest[0] == "--" or ASSIGNMENT.match(rest[0])):
                result.variables += ASSIGNMENT.findall(rest[0])[:1]
                rest = rest[1:]
            if not rest:
                return []
            result.folders += folders
            result.container |= wrapper.container
            if wrapper.adds_operands:
                placeholder = options.last("-I")
                return [arg.replace(placeholder, UNRESOLVED) for arg in rest] if placeholder else [*rest, UNRESOLVED]
            return rest
    return []
