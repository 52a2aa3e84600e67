"""Matching a command that a policy names, such as `terraform apply`, against a step."""

from fnmatch import fnmatchcase
from functools import lru_cache

from supervisor.events import Step, Write
from supervisor.shell.analysis import analyse
from supervisor.shell.git import git_of
from supervisor.text.paths import inside, is_pattern, matches


@lru_cache(maxsize=512)
def steps_of(command: str, folder: str | None = None) -> tuple[Step, ...]:
    return analyse(command, folder).steps


def runs(step: Step, command: str) -> bool:
    """The same program, under at least the same wrappers, with the operands in order and the options anywhere."""
    pattern = next(iter(steps_of(command)), None)
    if pattern is None or step.runs == "never" or not set(pattern.wrappers) <= set(step.wrappers):
        return False
    program, *words = pattern.argv
    if program in step.wrappers and len(words) <= 1:
        return True
    argv = step.argv[1:] if step.argv[0] == "(container)" else step.argv
    if argv[0] in ("bash", "sh") and argv[1:] and program not in ("bash", "sh"):
        argv = argv[1:]
    if program.rpartition("/")[2] != argv[0].rpartition("/")[2]:
        return False
    git = git_of(step)
    if git and words and not words[0].startswith("-") and git.verb != words[0]:
        return False
    operands = iter(arg for arg in argv[1:] if not arg.startswith("-"))
    return all(
        has_option(argv[1:], word) if word.startswith("-") else any(fnmatchcase(arg, word) for arg in operands)
        for word in words
    )


def has_option(args: tuple[str, ...], option: str) -> bool:
    if any(arg == option or arg.startswith(f"{option}=") for arg in args):
        return True
    letters = {letter for arg in args if arg[:1] == "-" and arg[1:].isalpha() and len(arg) <= 5 for letter in arg[1:]}
    return option[1:].isalpha() and len(option) <= 4 and set(option[1:]) <= letters


def touches(write: Write, path: str) -> bool:
    if inside(write.path, path) or (write.how == "delete" and inside(path, write.path)):
        return True
    return bool(path) and is_pattern(write.path) and matches(path, [write.path], "/") and "**" not in write.path
