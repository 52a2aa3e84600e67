"""Taking the wrappers off a command, so that `env CI=1 timeout 60 pytest` is seen to run `pytest`."""

import re
from dataclasses import dataclass, field

from supervisor.events import UNRESOLVED
from supervisor.runners.registry import ALIASES, ECOSYSTEMS, INTERPRETERS
from supervisor.runners.vocabulary import Wrapper
from supervisor.text.options import Options, split_options

_MAX_LAYERS = 10

_CONTAINER_OPTIONS = (
    "-e --env -u --user -w --workdir -v --volume -p --publish --name --entrypoint --network --platform --env-file "
    "--mount -l --label --index"
)


def _container_wrapper(command: str, *, more_options: str = "") -> Wrapper:
    """A wrapper whose one operand is the image, the container or the service."""
    valued_options = f"{_CONTAINER_OPTIONS} {more_options}"
    return Wrapper(command=command, valued_options=valued_options, own_operands=1, is_container=True)


# The wrappers that belong to no ecosystem.
_SYSTEM_WRAPPERS = (
    Wrapper(command="env", valued_options="-u --unset", chdir_options="-C --chdir"),
    Wrapper(command="command", query_options="-v -V"),
    Wrapper(command="builtin"),
    Wrapper(command="noglob"),
    Wrapper(command="nocorrect"),
    Wrapper(command="time", valued_options="-f -o --format --output"),
    Wrapper(command="timeout", valued_options="-s --signal -k --kill-after", own_operands=1),
    Wrapper(command="gtimeout", valued_options="-s --signal -k --kill-after", own_operands=1),
    Wrapper(command="nice", valued_options="-n --adjustment"),
    Wrapper(command="ionice", valued_options="-c -n"),
    Wrapper(command="stdbuf", valued_options="-i -o -e"),
    Wrapper(command="nohup"),
    Wrapper(command="setsid"),
    Wrapper(command="caffeinate"),
    Wrapper(command="sudo", valued_options="-u --user -g --group -p", chdir_options="-D --chdir"),
    Wrapper(command="arch", valued_options="-arch -e -d", has_long_options=True),
    Wrapper(command="doas", valued_options="-u"),
    Wrapper(command="xvfb-run", valued_options="-s -n --server-args"),
    Wrapper(command="xargs", valued_options="-I -n -P -L -d -a -s -E", adds_operands=True),
    # These set variables, or pick the versions of tools.
    Wrapper(command="dotenv", valued_options="-e -f -c -v"),
    Wrapper(command="dotenvx run", valued_options="-f -e --env-file"),
    Wrapper(command="doppler run", valued_options="-p --project -c --config"),
    Wrapper(command="op run", valued_options="--env-file"),
    Wrapper(command="direnv exec", own_operands=1),
    Wrapper(command="asdf exec"),
    # This shortens a command's output for an agent.
    *(Wrapper(command=f"rtk {verb}") for verb in ("proxy", "test", "err", "summary")),
    Wrapper(command="rtk"),
    # Containers.
    _container_wrapper("docker compose run", more_options="-f --file --profile"),
    _container_wrapper("docker compose exec", more_options="-f --file --profile"),
    _container_wrapper("docker run"),
    _container_wrapper("docker exec"),
    _container_wrapper("docker-compose run", more_options="-f"),
    _container_wrapper("docker-compose exec", more_options="-f"),
    _container_wrapper("podman run"),
    _container_wrapper("podman exec"),
)


def _wrappers_by_program() -> dict[str, list[Wrapper]]:
    wrappers = list(_SYSTEM_WRAPPERS)
    for ecosystem in ECOSYSTEMS:
        wrappers += ecosystem.wrappers
    by_program: dict[str, list[Wrapper]] = {}
    for wrapper in wrappers:
        by_program.setdefault(wrapper.command.split()[0], []).append(wrapper)
    return by_program


_WRAPPERS = _wrappers_by_program()  # Of a program's wrappers, the first that fits counts.
_ALIASES = {"gsed": "sed", **ALIASES}
_INTERPRETER_NAMES = {
    interpreter.program: re.compile(interpreter.name_pattern)
    for interpreter in INTERPRETERS.values()
    if interpreter.name_pattern
}

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=")
_INSTALLED_PROGRAM = re.compile(r"(?:^|/)(?:\.?s?bin|Scripts)/[^/]+$")  # `/usr/bin/make`, `node_modules/.bin/jest`
_PROJECT_SCRIPT = re.compile(r"(?:\./)?bin/(?:test|check|lint|ci)")  # In a `bin`, and yet the project's own.
_VERSION_SUFFIX = re.compile(r"(?<=\w)@[\w.^~]+$")  # The end of `prettier@3.1` or `tsc@latest`.


@dataclass(slots=True)
class Unwrapped:
    """A command with its wrappers taken off, and what those did to it."""

    argv: list[str]
    wrappers: list[str] = field(default_factory=list)  # Their programs, outermost first.
    variables: list[str] = field(default_factory=list)  # The names that are set for this command alone.
    folders: list[str] = field(default_factory=list)  # The folders that they change to, one after another.
    packages: list[str] = field(default_factory=list)  # The workspace's packages that they pick.
    runs_in_packages: bool = False  # The command runs in the folders of those, which the text does not tell.
    in_container: bool = False
    container_wrapper: str = ""  # Such as `docker exec`.


def unwrap(argv: list[str]) -> Unwrapped:
    """Take the wrappers off a command, and give its program its usual name."""
    call = Unwrapped(argv)
    for _ in range(_MAX_LAYERS):
        program = _program_name(call.argv[0])
        call.argv = [program, *call.argv[1:]]
        inner = _take_off_wrapper(call)
        if not inner:
            break
        call.wrappers.append(program)
        call.argv = inner
    return call


def is_wrapper(words: tuple[str, ...]) -> bool:
    """Whether some words call a wrapper as such. `uv` and `uv run` do, and `uv publish` does not."""
    program, *args = words
    if args in ([], ["-m"]):
        return True
    return any(wrapper.command.split()[1:2] == args for wrapper in _WRAPPERS.get(program, ()))


def _program_name(word: str) -> str:
    """The usual name of a program: `python` for `/usr/bin/python3.12`. A project's own `./check.sh` keeps its path."""
    name = word.rpartition("/")[2]
    if "@" in name:
        name = _VERSION_SUFFIX.sub("", name)
    if name in _ALIASES:
        return _ALIASES[name]
    for program, name_pattern in _INTERPRETER_NAMES.items():
        if name_pattern.fullmatch(name):
            return program
    is_scoped_package = word.startswith("@")  # As in `npx @biomejs/biome`.
    if "/" not in word or is_scoped_package:
        return name
    if _INSTALLED_PROGRAM.search(word) and not _PROJECT_SCRIPT.fullmatch(word):
        return name
    return word


def _take_off_wrapper(call: Unwrapped) -> list[str]:
    """The command inside the outermost wrapper, or [] where there is none. What the wrapper does is noted in `call`."""
    program = call.argv[0]
    interpreter = INTERPRETERS.get(program)
    if interpreter and interpreter.find_module_command:
        return interpreter.find_module_command(call.argv)
    for wrapper in _WRAPPERS.get(program, ()):
        if options := _wrapper_options(wrapper, call.argv):
            return _inner_command(wrapper, options, call)
    return []


def _wrapper_options(wrapper: Wrapper, argv: list[str]) -> Options | None:
    """The options among a wrapper's words, with all that follows as operands. None where `argv` does not call it."""
    if len(argv) > 1 and argv[1] in wrapper.query_options.split():
        return None
    valued = f"{wrapper.valued_options} {wrapper.chdir_options} {wrapper.package_options}".split()
    options = Options(operands=argv)
    for word in wrapper.command.split():
        if options.operands[:1] != [word]:
            return None
        behind_word = split_options(
            options.operands[1:], valued, clusters=not wrapper.has_long_options, stop_at_operand=True
        )
        options.given += behind_word.given
        options.operands = behind_word.operands
    return options


def _inner_command(wrapper: Wrapper, options: Options, call: Unwrapped) -> list[str]:
    argv = options.operands[wrapper.own_operands :]
    if wrapper.command_follows_dashes and "--" in argv:
        argv = argv[argv.index("--") :]
    while argv:
        if assignment := _ASSIGNMENT.match(argv[0]):
            call.variables.append(assignment[1])
        elif argv[0] != "--":
            break
        argv = argv[1:]
    if not argv:
        return []

    call.folders += options.values(*wrapper.chdir_options.split())
    if packages := options.values(*wrapper.package_options.split()):
        call.packages += packages
        call.runs_in_packages = not wrapper.keeps_folder
    if wrapper.is_container:
        call.in_container = True
        call.container_wrapper = call.container_wrapper or wrapper.command
    if not wrapper.adds_operands:
        return argv
    if placeholder := options.last("-I"):  # As in `xargs -I {} rm {}`.
        return [arg.replace(placeholder, UNRESOLVED) for arg in argv]
    return [*argv, UNRESOLVED]
