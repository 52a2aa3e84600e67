"""What a receipt holds. Other machines and later versions read it, so a field may be added, and none may change.

A note comes from whoever can push to the repository. So nothing of one is used unless all of it is well formed.
"""

import re
from typing import Annotated, Final, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from supervisor.events import CheckKind
from supervisor.proof.results import EvidenceWord, FileProof

FORMAT: Final = "supervisor-receipt"
VERSION = 1
MAX_BYTES = 4 << 20
MAX_TEXT = 300  # Characters of a command or a test's name.

_YEAR_3000 = 32_503_680_000
_LEVELS = ("tested", "ran", "built", "linted")
# A remark is shown as it is, also in Markdown. Ours are plain words.
_PLAIN_REMARK = re.compile(r"[A-Za-z ,']{0,100}(?:`supervisor: skip`)?")


class UnreadableReceipt(Exception):
    """Says what is wrong with a note, in words that continue "the receipt"."""

    def __init__(self, fault: str, mend: str = "`supervisor receipt` on its author's machine replaces it.") -> None:
        super().__init__(fault)
        self.mend = mend


class LaterReceipt(UnreadableReceipt):
    """A later version wrote it."""


def _only_if_plain(remark: str) -> str:
    if _PLAIN_REMARK.fullmatch(remark):
        return remark
    return ""


_Blob = Annotated[str, Field(pattern=r"^(?:[0-9a-f]{40}|[0-9a-f]{64})?$")]
_Count = Annotated[int, Field(ge=0, lt=10**9)]
_Text = Annotated[str, Field(max_length=MAX_TEXT)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, defer_build=True)


class _Header(_Part):
    format: Literal["supervisor-receipt"]
    version: int = Field(ge=1)


class ReceiptRun(_Part):
    """A run of a check. The fields are those of `RunProof`."""

    command: _Text
    kind: CheckKind
    time: float = Field(ge=0, lt=_YEAR_3000)
    folder: _Text = ""
    passed: _Count | None = None
    failed: _Count | None = None
    skipped: _Count | None = None
    failing: tuple[_Text, ...] = ()


class Entry(_Part):
    """The evidence on one content of one file. The fields are those of `FileProof`, and one more."""

    path: str
    blob: _Blob
    evidence: EvidenceWord
    is_enough: bool = False
    # Where a linter is enough only since the file differs in mere wording from this content. Empty for any other.
    if_changed_from: _Blob = ""
    is_checkable: bool = True
    unneeded: Literal["exempt"] | None = None
    remark: Annotated[str, AfterValidator(_only_if_plain)] = ""
    run: ReceiptRun | None = None
    unreached: tuple[tuple[_Count, _Count], ...] | None = None
    unchecked_dependents: tuple[_Text, ...] = ()

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if (self.evidence == "unneeded") != (self.unneeded is not None):
            raise ValueError("only an exempt file needs no evidence")
        if self.is_enough and self.evidence not in (*_LEVELS, "unneeded"):
            raise ValueError("what has no evidence cannot have enough")
        return self

    def as_proof(self) -> FileProof:
        return FileProof.model_validate(self.model_dump(exclude={"if_changed_from"}))


class Receipt(_Header):
    """One note."""

    tree: _Blob  # The one that it was written for.
    files: tuple[Entry, ...]

    @classmethod
    def parse(cls, note: bytes) -> Self:
        """Raises UnreadableReceipt. Its message has no text of the note's own."""
        note = note.removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}".encode())
        try:
            version = _Header.model_validate_json(note).version
            if version > VERSION:
                raise LaterReceipt("is in a later version of the format", mend="Upgrade supervisor to read it.")
            return cls.model_validate_json(note)
        except ValidationError as error:
            raise UnreadableReceipt(f"is malformed ({_name_fault(error)})") from None

    def as_note(self) -> bytes:
        """JSON with a line for each file, so that a person can read it and git can store its versions as deltas."""
        head = self.model_dump_json(exclude={"files"}).removesuffix("}")
        lines = ",\n".join(entry.model_dump_json(exclude_defaults=True) for entry in self.files)
        return f'{head},"files":[\n{lines}\n]}}\n'.encode()


def _name_fault(error: ValidationError) -> str:
    fault = error.errors(include_input=False)[0]
    if fault["type"] == "json_invalid":
        return "it is no JSON"
    if not fault["loc"]:
        return "it is no JSON object"
    return f"`{'.'.join(map(str, fault['loc']))}` is missing or wrong"
