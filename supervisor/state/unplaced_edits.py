"""The edits in a transcript that lie in no work tree that it names. Live, the disk tells whether a file is in one."""

import re
from dataclasses import dataclass, field

from supervisor.events import ABSENT, FileEdited
from supervisor.runners.file_kinds import kind_of

_TEMPORARY = re.compile(r"(?:/private)?(?:/tmp|/var/tmp|/var/folders)/|/dev/|.*/AppData/Local/Temp/")


@dataclass(slots=True)
class UnplacedEdits:
    """Tells code that may be another project's from the scratch files and settings that agents also write."""

    _may_be_in_a_project: dict[str, bool] = field(default_factory=dict)  # By path, as its first edit tells.

    @property
    def doubtful(self) -> list[str]:
        """The paths of those that may owe a check."""
        return [path for path, may_be in self._may_be_in_a_project.items() if may_be]

    def add(self, edit: FileEdited, home: str) -> None:
        if kind_of(edit.path) != "code" or edit.path.startswith(f"{home}/.") or "/.git/" in edit.path:
            return
        if edit.after == ABSENT:
            self._may_be_in_a_project.pop(edit.path, None)
            return
        # In a temporary folder, only a checkout has code that was there before the agent.
        was_there = edit.step is None and not edit.whole and edit.before != ABSENT
        self._may_be_in_a_project.setdefault(edit.path, was_there or not _TEMPORARY.match(edit.path))
