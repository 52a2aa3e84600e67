"""What stays of an installation once it is uninstalled, and purging it.

`SUPERVISOR_HOME` may name a folder that holds other things too, so no folder is removed whole. Each file goes by a name
that we give, and then each folder that is empty. No link is followed.
"""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from supervisor.clients import CLIENTS
from supervisor.daemon.lock import take_lock
from supervisor.files.places import SHIM_LINK, Places
from supervisor.harness.knowledge import OWNER_FILE
from supervisor.install import lifecycle
from supervisor.observe import git
from supervisor.observe.git_process import GitError, run_git
from supervisor.text.errors import UserError
from supervisor.text.options import names

_DIGIT = "[0-9]"
_HEX = "[0-9a-f]"
_MONTH = f"{_DIGIT * 4}-{_DIGIT * 2}"
_DATABASES = ("log.db", "proof.db", "overviews.db")
# What we write into the state folder, under the name by which the user hears of it.
_STATE_PATTERNS = {
    "the log": {
        *(database + ending for database in _DATABASES for ending in ("", "-wal", "-shm", "-journal")),
        *names("spool spool.draining spool.attempts waiting-rows machine damaged"),
        *names("socket lock starting stopped daemon.log daemon.log.[0-9]"),
        *(f"replies-{client}" for client in CLIENTS),
        f"old-sessions/{_HEX * 16}-*.jsonl.gz",
        f"set-aside/{_HEX * 16}-*.json",
        f"told/{_HEX * 8}",
    },
    "reports": {f"reports/{_MONTH}.html", f"reports/{_MONTH}.md"},
    "backups": {
        "backups/receipts.json",
        f"backups/*.{_DIGIT * 8}-{_DIGIT * 6}.{_HEX * 8}",
        f"backups/log-{_DIGIT * 4}.db",
        f"backups/log-{_DIGIT * 4}.draft",
        f"backups/damaged-{_MONTH}-*/log.db*",
    },
}
_STATE_FOLDERS = ("old-sessions", "set-aside", "told", "reports", "backups", "archive")
_DRAFT_ENDING = ".supervisor-draft"  # Of what a killed write leaves.
_NAME_OF_LINKED = "a link, which is not followed"


@dataclass(frozen=True, slots=True)
class Leftover:
    """Some files that belong together."""

    name: str
    path: Path  # Where to look for them.
    files: tuple[Path, ...] = ()

    @property
    def size(self) -> int:
        """In bytes, with a link counted as itself."""
        total = 0
        for file in self.files:
            with contextlib.suppress(OSError):
                total += file.lstat().st_size
        return total


@dataclass
class Leftovers:
    """All that an uninstall does not remove. Finding it writes nothing."""

    places: Places
    purgeable: list[Leftover] = field(default_factory=list)
    kept: list[Leftover] = field(default_factory=list)  # Even by a purge.
    program: Leftover | None = None  # Where `scripts/install` has put it.

    @classmethod
    def find(cls, places: Places) -> Self:
        leftovers = cls(places)
        leftovers._look_at_state()
        leftovers._look_at_config()
        environment = (Path.home() / SHIM_LINK).with_name("env")
        if environment.is_dir():
            leftovers.program = Leftover("the program", environment, tuple(_files_below(environment)))
        return leftovers

    def _look_at_state(self) -> None:
        state = self.places.state
        if state.is_symlink():
            self.kept.append(Leftover(f"the log, behind {_NAME_OF_LINKED}", state))
            return
        self._keep("pruned facets, which may be your only copies", self.places.archive)
        unclaimed = []
        for entry in _entries_of(state):
            if entry.name in _STATE_FOLDERS and entry.is_symlink():
                self.kept.append(Leftover(_NAME_OF_LINKED, entry))
            elif entry != self.places.archive:
                unclaimed += _files_in_state(entry)
        for name, patterns in _STATE_PATTERNS.items():
            ours = [file for file in unclaimed if _fits(file.relative_to(state), patterns) and not file.is_dir()]
            unclaimed = sorted(set(unclaimed).difference(ours))
            if ours:
                folder = Path(os.path.commonpath([file.parent for file in ours]))
                self.purgeable.append(Leftover(name, folder, tuple(ours)))
        if unclaimed:
            self.kept.append(Leftover("files that are not ours", state))

    def _look_at_config(self) -> None:
        places = self.places
        if places.config.is_symlink():
            self.kept.append(Leftover(f"your settings, behind {_NAME_OF_LINKED}", places.config))
            return
        files = {"your policy": places.policy, "your profile": places.profile, "your models": places.models}
        for name, file in files.items():
            if file.is_symlink():
                self._add_unless_tracked(Leftover(f"the link to {name}", file, (file,)))
            elif file.is_file():
                self._add_unless_tracked(Leftover(name, file, (file,)))
        if places.repos.is_symlink():
            self.kept.append(Leftover(_NAME_OF_LINKED, places.repos))
        elif notes := [file for folder in _knowledge_folders(places) for file in _files_below(folder)]:
            self._add_unless_tracked(Leftover("your notes on projects", places.repos, tuple(notes)))
        self._keep("your private facets", places.private)

    def _add_unless_tracked(self, leftover: Leftover) -> None:
        if _is_tracked(leftover.path):
            self.kept.append(Leftover(f"{leftover.name}, which git tracks", leftover.path, leftover.files))
        else:
            self.purgeable.append(leftover)

    def _keep(self, name: str, folder: Path) -> None:
        if _entries_of(folder):
            self.kept.append(Leftover(name, folder))


def purge(places: Places) -> Leftovers:
    """Stop the daemon, and delete what is purgeable. Returns what is left then. Raises UserError."""
    lifecycle.stop(places)
    lock = take_lock(places)  # So that nothing starts to write a new log meanwhile.
    if lock is None:
        raise UserError("Another supervisor command is writing the log. Wait for it to end, then run this again.")
    try:
        folders = _own_folders(places)
        files = [file for leftover in Leftovers.find(places).purgeable for file in leftover.files]
        # These two go last, since they keep a daemon from starting.
        for file in sorted(files, key=lambda file: file in (places.stopped, places.lock)):
            file.unlink(missing_ok=True)
    finally:
        os.close(lock)
    for folder in folders:
        with contextlib.suppress(OSError):  # It is not empty, or a link.
            folder.rmdir()
    return Leftovers.find(places)


def _own_folders(places: Places) -> list[Path]:
    """The folders that we have made, each before the one that holds it."""
    folders = [places.state, places.config, (Path.home() / SHIM_LINK).parent]
    if not places.state.is_symlink():
        folders += [places.state / name for name in _STATE_FOLDERS]
        folders += [entry for entry in _entries_of(places.backups) if entry.name.startswith("damaged-")]
    if not places.config.is_symlink():
        folders.append(places.repos)
        for knowledge in _knowledge_folders(places):
            folders += [Path(folder) for folder, _, _ in os.walk(knowledge)]
    return sorted(folders, key=lambda folder: len(folder.parts), reverse=True)


def _knowledge_folders(places: Places) -> list[Path]:
    """Those that `init` has made."""
    return [entry for entry in _entries_of(places.repos) if not entry.is_symlink() and (entry / OWNER_FILE).is_file()]


def _entries_of(folder: Path) -> list[Path]:
    """Nothing for a link, a file, or a folder that is missing."""
    if folder.is_symlink() or not folder.is_dir():
        return []
    return sorted(folder.iterdir())


def _files_below(folder: Path) -> Iterator[Path]:
    for entry in _entries_of(folder):
        if entry.is_dir() and not entry.is_symlink():
            yield from _files_below(entry)
        else:
            yield entry


def _files_in_state(entry: Path) -> list[Path]:
    """The files of one entry of the state folder. Somebody else's folder is not looked into, and stands for itself."""
    if entry.name in _STATE_FOLDERS and entry.is_dir():
        return list(_files_below(entry))
    return [entry]


def _fits(file: Path, patterns: set[str]) -> bool:
    if file.name.endswith(_DRAFT_ENDING):
        return True
    return any(file.match(pattern) and len(file.parts) == pattern.count("/") + 1 for pattern in patterns)


def _is_tracked(path: Path) -> bool:
    """Whether it is part of a repository, as of dotfiles. Where git cannot tell, it may be."""
    folder = str(path.parent.resolve())
    if not git.enclosing_repository(folder):
        return False
    try:
        return bool(run_git(folder, "ls-files", "-z", "--", f":(literal){path.name}"))
    except GitError:
        return True
