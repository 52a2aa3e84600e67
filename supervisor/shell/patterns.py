"""Matching what a policy names against a step: a command such as `terraform apply`, or a path."""

from fnmatch import fnmatchcase
from functools import lru_cache

from supervisor.events import Step, Write
from supervisor.shell.analysis import analyse
from supervisor.shell.git import git_of
from supervisor.shell.spellings import program_meant_by, spellings_of
from supervisor.shell.steps import IN_CONTAINER
from supervisor.shell.wrappers import is_wrapper
from supervisor.text.paths import inside, is_pattern, matches_glob

# A longer word behind one dash is taken for one option, such as `-force`, and not for a cluster such as `-rf`.
_MAX_CLUSTER_IN_STEP = 4
_MAX_CLUSTER_IN_PATTERN = 3


@lru_cache(maxsize=512)
def steps_of(command: str, folder: str | None = None) -> tuple[Step, ...]:
    """The steps of a command from a policy or a harness, with nothing known of the disk."""
    return analyse(command, folder).steps


def runs(step: Step, command: str) -> bool:
    """Whether a step runs the command that a policy names.

    It must be the same program, in any of its `spellings`, under at least the same wrappers. The command's operands,
    which may be glob patterns, must come in order, and its options may stand anywhere. The step may have more of both.
    """
    command_steps = steps_of(command.replace("\N{NO-BREAK SPACE}", " "))  # As when pasted from a web page.
    if not command_steps or step.runs == "never":
        return False
    wanted = command_steps[0]
    if not set(wanted.wrappers) <= set(step.wrappers):
        return False
    program, *words = _own_words(wanted)
    if _is_wrapped_in(step, wanted.argv):
        return True

    git = git_of(step)
    if git and words and not words[0].startswith("-") and git.verb != words[0]:
        return False  # `git stash push` is no `git push`.
    program = program_meant_by(program)
    spellings = spellings_of(_own_words(step))
    return any(spelling[0] == program and _has_words(spelling[1:], words) for spelling in spellings)


def _own_words(step: Step) -> tuple[str, ...]:
    if step.argv[0] == IN_CONTAINER:
        return step.argv[1:]
    return step.argv


def _is_wrapped_in(step: Step, words: tuple[str, ...]) -> bool:
    """Whether some words, such as `sudo` or `docker run`, name one of a step's wrappers."""
    container_words = tuple(step.container_wrapper.split())
    if container_words and any(spelling[: len(words)] == words for spelling in spellings_of(container_words)):
        return True
    return words[0] in step.wrappers and words[:1] != container_words[:1] and is_wrapper(words)


def touches(write: Write, path: str) -> bool:
    """Whether a write changes a file or anything in a folder: by name, by deleting what holds it, or by a pattern."""
    if inside(write.path, path) or (write.how == "delete" and inside(path, write.path)):
        return True
    if not path or not is_pattern(write.path) or write.path.endswith("/**/*"):  # That stands for what `find` picks.
        return False
    return matches_glob(path, [write.path])


def _has_words(args: tuple[str, ...], words: list[str]) -> bool:
    # Each search uses up the operands as far as its match, so the words must come in order.
    remaining_operands = (arg for arg in args if not arg.startswith("-"))
    for word in words:
        if word.startswith("-"):
            is_there = _has_option(args, word)
        else:
            is_there = any(fnmatchcase(operand, word) for operand in remaining_operands)
        if not is_there:
            return False
    return True


def _has_option(args: tuple[str, ...], option: str) -> bool:
    """Whether an option is given, also with a value or in other clusters: `-rf` is in `-f -r` and in `-fvr`."""
    if any(arg == option or arg.startswith(f"{option}=") for arg in args):
        return True
    if not _is_cluster(option, _MAX_CLUSTER_IN_PATTERN):
        return False
    given_letters = "".join(arg[1:] for arg in args if _is_cluster(arg, _MAX_CLUSTER_IN_STEP))
    return all(letter in given_letters for letter in option[1:])


def _is_cluster(word: str, max_letters: int) -> bool:
    letters = word[1:]
    return word.startswith("-") and letters.isalpha() and len(letters) <= max_letters
