"""The other ways to write a command, so that a policy which names `pip install` also means `pip3.12 install`.

Wrappers such as `npx`, `uv run` and `python -m` are off a step already. What is left is in the tables here. They lead
only from a rarer spelling to the usual one, since a policy that names the rarer may well be advising the usual.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from supervisor.text.options import names, split_options

Argv = tuple[str, ...]

# Programs that are installed side by side, with a version in their names. For others, such as `base64`, a number tells
# one program from another.
_VERSIONED = names(
    "pip pipx pytest ipython easy_install virtualenv ansible ansible-playbook ruby gem bundle irb rake perl cpan php "
    "composer lua luarocks node npm go gcc g++ clang clang++ clang-format clang-tidy cmake psql pg_dump pg_restore "
    "sqlite helm kubectl terraform gpg"
)
_NAME_AND_VERSION = re.compile(r"(?P<name>.+?)-?(?P<version>\d+(?:\.\d+)*)")

# Another spelling, and the usual one.
_USUAL_SPELLINGS = {
    # Modules, behind `python -m`.
    "pip.__main__": "pip",
    "django": "django-admin",
    "awscli": "aws",
    "azure.cli": "az",
    "piptools compile": "pip-compile",
    "piptools sync": "pip-sync",
    "pre_commit": "pre-commit",
    # Packages, behind `npx`.
    "aws-cdk": "cdk",
    "firebase-tools": "firebase",
    "netlify-cli": "netlify",
    "eas-cli": "eas",
    # Short and former names.
    "npm i": "npm install",
    "npm add": "npm install",
    "npm rm": "npm uninstall",
    "npm run-script": "npm run",
    "pnpm i": "pnpm install",
    "bun i": "bun install",
    "bundler": "bundle",
    "docker-compose": "docker compose",
}
# A policy that names one of these means the program as such, since it has no other version in use.
_ONLY_VERSIONS = {"pip3": "pip"}


@dataclass(frozen=True, slots=True)
class _Launcher:
    """Words that run their first operand, unless that is one of their own commands."""

    valued_options: frozenset[str] = frozenset()
    own_commands: frozenset[str] = frozenset()
    inline_options: frozenset[str] = frozenset()  # With these it runs no file.


_PACKAGE_MANAGER = _Launcher(
    valued_options=names("-C --dir --cwd -F --filter"),
    # With the usual names of scripts that are also programs.
    own_commands=names(
        "install rm link unlink patch env test info login logout init import publish deploy update upgrade config "
        "version help ls list why audit npm node make watch clean format start stop restart build"
    ),
)
_LAUNCHERS = {
    "bash": _Launcher(valued_options=names("-o"), inline_options=names("-c -n")),
    "sh": _Launcher(valued_options=names("-o"), inline_options=names("-c -n")),
    "zsh": _Launcher(valued_options=names("-o"), inline_options=names("-c -n")),
    "python": _Launcher(valued_options=names("-W -X"), inline_options=names("-c")),
    "node": _Launcher(valued_options=names("-r --require --import"), inline_options=names("-e -p -c --check")),
    "ruby": _Launcher(valued_options=names("-I -r"), inline_options=names("-e -c")),
    "php": _Launcher(valued_options=names("-d"), inline_options=names("-r -l")),
    "go tool": _Launcher(),
    **dict.fromkeys(("pnpm", "yarn", "yarn run", "bun", "bun run"), _PACKAGE_MANAGER),
}


def spellings_of(argv: Argv) -> Iterator[Argv]:
    """A command as it stands, and as it is more usually written. Programs are without their folders."""
    argv = _without_folder(argv)
    for command in (argv, *_launched_by(argv)):
        for spelling in (command, *_with_less_version(command)):
            yield spelling
            for length in (1, 2):
                if usual := _USUAL_SPELLINGS.get(" ".join(spelling[:length])):
                    yield (*usual.split(), *spelling[length:])


def program_meant_by(word: str) -> str:
    """The name to look for among `spellings_of`, where a policy names this program."""
    name = word.rpartition("/")[2]
    return _ONLY_VERSIONS.get(name, name)


def _without_folder(argv: Argv) -> Argv:
    return (argv[0].rpartition("/")[2], *argv[1:])


def _launched_by(argv: Argv) -> Iterator[Argv]:
    """`deploy.sh` for `bash deploy.sh`, and `prisma migrate` for `pnpm prisma migrate`."""
    for length in (1, 2):
        launcher = _LAUNCHERS.get(" ".join(argv[:length]))
        if launcher is None:
            continue
        options = split_options(argv[length:], launcher.valued_options, stop_at_operand=True)
        if not options.operands or options.has(*launcher.inline_options):
            continue
        if options.operands[0] not in launcher.own_commands:
            yield _without_folder(tuple(options.operands))


def _with_less_version(argv: Argv) -> Iterator[Argv]:
    """`pip3` and `pip` for `pip3.12`."""
    match = _NAME_AND_VERSION.fullmatch(argv[0])
    if match is None or match["name"] not in _VERSIONED:
        return
    name = argv[0]
    for _ in range(match["version"].count(".")):
        name = name.rpartition(".")[0]
        yield (name, *argv[1:])
    yield (match["name"], *argv[1:])
