"""The evidence on some commits, as `verify --commits`, a receipt and the warning on publishing get it.

Every path here is relative to the work tree. A command is as the log has it, and so may hold an absolute path.
"""

from dataclasses import dataclass
from typing import Literal, Self

from supervisor.events import CheckKind
from supervisor.events.base import Value
from supervisor.events.files import LineRange
from supervisor.proof.ranges import CommitRange, FileChange

# The first five are the levels of `evidence.levels`. A file whose change owes no check has `unneeded`.
EvidenceWord = Literal["tested", "ran", "built", "linted", "unchecked", "failing", "waived", "unknown", "unneeded"]
# Why a change owes no check. It is `cosmetic` if only comments, layout or the file's mode changed.
Unneeded = Literal["prose", "exempt", "scratch", "cosmetic", "moved"]
# The remark on a file that no test is known to reach. To run the checks again would not help it.
OUT_OF_REACH = "what ran cannot see it, or proves little"
WAIVED_FAILURE = "the user waived this failure"


class RunProof(Value):
    """The run of a check that gave a file its evidence."""

    command: str
    kind: CheckKind
    time: float
    folder: str = ""  # Where it ran. Empty for the top of the work tree.
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    failing: tuple[str, ...] = ()  # The first few tests or files that it names.
    session: str = ""


class FileProof(Value):
    """The evidence on one content of one file."""

    path: str
    blob: str  # Git's id of that content. Empty for a file that was deleted.
    change: FileChange = "modified"
    moved_from: str = ""
    evidence: EvidenceWord = "unchecked"
    is_enough: bool = False  # It has all that it needs. `linted` is not, for a file that tests are known to see.
    is_configuration: bool = False  # Not where the `covers` of a declared check name it.
    is_checkable: bool = True  # False for a link or a submodule, and where a session found no check for it.
    unneeded: Unneeded | None = None
    remark: str = ""  # What else a reader should know, as a phrase of ours.
    run: RunProof | None = None
    unreached: tuple[LineRange, ...] | None = None  # The changed lines that no test ran. None unless it was measured.
    unchecked_dependents: tuple[str, ...] = ()  # The folders of packages that depend on its own, and had no check.
    left_out: tuple[str, ...] = ()  # The files whose changes its tests depended on, and that the commits lack.
    is_test: bool = False
    tests_added: int = 0  # Negative where tests were taken away.
    skips_added: int = 0
    from_receipt: bool = False

    def as_unneeded(self, reason: Unneeded) -> Self:
        return self.model_copy(update={"evidence": "unneeded", "unneeded": reason, "is_enough": True})

    @property
    def has_waived_failure(self) -> bool:
        """Whether a check fails on it, and the user has dismissed, skipped or allowed that."""
        return self.evidence == "failing" and self.remark == WAIVED_FAILURE

    @property
    def is_finding(self) -> bool:
        """Whether it keeps the commits from being verified. As for a session, unchecked configuration is only named."""
        if self.is_configuration and self.evidence != "waived" and self.run is None:
            return False
        return not self.is_enough


@dataclass(frozen=True)
class RangeProof:
    """The evidence on each file that some commits change, all of them taken together."""

    commits: CommitRange
    files: tuple[FileProof, ...]
    has_log: bool = True
    has_receipt: bool = False  # One of the commits has one that counts, though it may name no file.
    tested_apart: bool = False  # Its code was tested, but no one run is known to have had all of it as it is now.
    policy_problems: tuple[str, ...] = ()  # Why some of the policy, such as its `exempt`, was not applied.
    receipt_problems: tuple[str, ...] = ()  # Why some receipts did not count, a sentence each.

    @property
    def has_records(self) -> bool:
        return self.has_log or self.has_receipt or any(file.from_receipt for file in self.files)

    @property
    def findings(self) -> list[FileProof]:
        if self.has_records:
            return [file for file in self.files if file.is_finding]
        return [file for file in self.files if not file.is_enough]  # With no record at all, nothing is let off.

    @property
    def is_verified(self) -> bool:
        return bool(self.files) and not self.findings
