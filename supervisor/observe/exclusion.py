"""Whether `[log] exclude` keeps a folder out of the log, by whichever of its names.

A client reports the folder with its links resolved, and the user may know it only as `~/work/client-a`. So each pattern
also stands for the places that it leads to.
"""

import glob
import itertools
import re
from functools import lru_cache

from supervisor.observe import git
from supervisor.observe.trust import main_tree_of
from supervisor.observe.world import Disk
from supervisor.text.paths import matches, rebased

_MAX_PLACES = 1000  # That one pattern leads to.
_ANY_NAME = "…"
_SPECIAL_CHARACTER = re.compile(r"[\\*?\[\]{} ]")
_ESCAPED_CHARACTER = re.compile(r"\\(.)")


@lru_cache(maxsize=1024)
def is_excluded(folder: str, patterns: tuple[str, ...], *, home: str, session: str) -> bool:
    """`session` is there to miss the cache, so that each new session has the links looked at afresh."""
    if not patterns or not folder:
        return False
    disk = Disk(home)
    with_targets = []
    for pattern in patterns:
        with_targets += [pattern, *_targets_of(pattern, disk)]
    names = [folder, disk.canonical(folder)]
    if tree := git.enclosing_repository(disk.canonical(folder)):
        names.append(rebased(names[-1], tree, main_tree_of(tree) or tree))  # The same in the main tree.
    # To `.gitignore`, `client-a/**` is all that the folder holds and not the folder. To a user it is both.
    names += [f"{name}/{_ANY_NAME}" for name in names]
    return any(matches(name, with_targets, "/", home, kind="folder") for name in names)


def _targets_of(pattern: str, disk: Disk) -> list[str]:
    """The same pattern for each place to which a link in it leads. What follows a `**` is kept as it is."""
    import bracex  # It is slow to import, and most users exclude nothing.

    sign = ""
    if pattern.startswith("!"):
        sign = "!"
    try:
        choices = bracex.expand(pattern.removeprefix("!"), keep_escapes=True, limit=_MAX_PLACES)
    except bracex.ExpansionLimitException:
        return []
    targets = []
    for choice in choices:
        start, stars, rest = choice.rstrip("/").partition("/**")
        for place in _places_named_by(start, disk.home):
            target = disk.canonical(place)
            if target != place:
                targets.append(sign + _SPECIAL_CHARACTER.sub(r"\\\g<0>", target) + stars + rest)
    return targets


def _places_named_by(pattern: str, home: str) -> list[str]:
    pattern = _ESCAPED_CHARACTER.sub(lambda escaped: glob.escape(escaped[1]), pattern)
    if pattern == "~" or pattern.startswith("~/"):
        pattern = glob.escape(home) + pattern.removeprefix("~")
    if not pattern.startswith("/"):
        return []  # A bare name may stand anywhere.
    return list(itertools.islice(glob.iglob(pattern, include_hidden=True), _MAX_PLACES))
