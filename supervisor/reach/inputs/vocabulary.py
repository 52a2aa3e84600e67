"""What the modules of this package answer with, and the reading of a check's arguments that they share."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from supervisor.events import Check
from supervisor.reach.index import FileIndex
from supervisor.reach.settings import fits_glob, settings_in, strings_at
from supervisor.runners.recognition import TEST_ID_SEPARATOR
from supervisor.text.paths import is_pattern, upwards

_WORD = re.compile(r"""[^\s"'=]+""")
_LINE_NUMBERS = re.compile(r"(?::\d{1,9}){1,9}$")  # `cart_spec.rb:12`


class CheckInputs(NamedTuple):
    """The files that a check loads by itself. It sees these, and all that they lead to."""

    language: str = ""  # The only one that its runner reads, where we know it.
    certain: frozenset[str] = frozenset()
    possible: frozenset[str] = frozenset()
    folders: frozenset[str] = frozenset()  # It may load anything in these, and in the packages that they depend on.
    left_out: frozenset[str] = frozenset()  # It does not build these, though a link may lead there.
    erases_types: bool = False  # It drops each `import type` unread.


InputFinder = Callable[[FileIndex, Check], CheckInputs]


def known_inputs(language: str, certain: Iterable[str], possible: Iterable[str] = ()) -> CheckInputs:
    """The inputs of a check whose selection we can tell, file by file."""
    return CheckInputs(language, frozenset(certain), frozenset(possible))


def unknown_inputs(index: FileIndex, language: str = "") -> CheckInputs:
    """The inputs of a check whose selection we cannot tell. It may load anything in the tree."""
    return CheckInputs(language, folders=frozenset([index.root]))


def target_paths(check: Check) -> list[str]:
    """A check's targets, less the tests and lines that they pick within a file."""
    paths = [target.partition(TEST_ID_SEPARATOR)[0] for target in check.targets or (check.root,)]
    return [_LINE_NUMBERS.sub("", path) for path in paths]


def files_of_target(index: FileIndex, target: str) -> list[str]:
    """The files that a path or a glob stands for."""
    files = index.files_below(target)
    if files or not is_pattern(target):
        return files
    folder = next((above for above in upwards(target) if not is_pattern(above) and "{" not in above), index.root)
    return [path for path in index.files_below(folder) if fits_glob(path, target, if_unreadable=True)]


def command_words(index: FileIndex, check: Check) -> list[str] | None:
    """The words of a check's command, and of the package's script that it runs. None where some are not known."""
    if not check.invocation:
        return None
    text = check.invocation
    if check.task:
        scripts = strings_at(settings_in(index, f"{check.root}/package.json"), "scripts", check.task)
        program = re.split(r"[ :]", check.runner)[0]
        if not scripts or program not in scripts[0]:
            return None
        text += f" {scripts[0]}"
    if "$" in text:
        return None
    return _WORD.findall(text)


def has_word(words: list[str] | None, *wanted: str) -> bool:
    """Whether a command is known to hold one of these words."""
    return words is not None and any(word in words for word in wanted)


def may_have_word(words: list[str] | None, *wanted: str) -> bool:
    """Whether a command holds one of these words, or is not known."""
    return words is None or has_word(words, *wanted)
