"""The format of a pipeline's definition, a YAML file. Field names are its keys.

Every path in a definition is relative to the folder of a run.
"""

import graphlib
import re
from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from supervisor.policy.models import PolicyTable, Text, Texts, wrap_single_string
from supervisor.text.typos import closest

# The files of a run are in layers: 0 is the user's configuration, and 1 the plan. Then come these two.
WORKING_LAYER = 2
OUTPUT_LAYER = 3

# The short form of a `count` condition, such as `count(research/*.md) >= 2`.
_COUNT_SHORTHAND = re.compile(r"count\((.+)\) *>= *(\d+)")


def _require_inside_run(path: str) -> str:
    if path.startswith("/") or ".." in path.split("/"):
        raise ValueError(f"`{path}` leaves the run's folder")
    return path


def _require_plain_name(name: str) -> str:
    if not re.fullmatch(r"[\w-]+", name):
        raise ValueError(f"`{name}` is no name. Use letters, digits, `-` and `_`")
    return name


_Name = Annotated[str, AfterValidator(_require_plain_name)]
_File = Annotated[Text, AfterValidator(_require_inside_run)]
_Files = Annotated[tuple[_File, ...], BeforeValidator(wrap_single_string)]


class FileCount(PolicyTable):
    """The `count` condition: enough files match a pattern."""

    files: _File
    at_least: int = Field(ge=0)


class Valid(PolicyTable):
    """The `valid` condition: each file that matches a pattern meets a schema."""

    file: _File
    against: dict[str, Any]  # A JSON Schema.


class Threshold(PolicyTable):
    """The `threshold` condition: a number in a file is within a range."""

    file: _File
    field: Text  # It may be dotted, as in `scores.recall`.
    at_least: float = float("-inf")
    at_most: float = float("inf")


class Ruling(PolicyTable):
    """The `verdict` condition: a file begins with one of the accepted rulings."""

    file: _File
    among: Texts = ("PASS",)
    by: Text | None = None  # The kind of subagent that the log must have seen give it.
    of: Texts = ()  # The phases whose work it judges. With `by`, by default the one to retry from, or those it needs.

    @property
    def is_bound(self) -> bool:
        """Whether it is tied to an agent or to some work, so that its file alone does not decide."""
        return bool(self.by or self.of)


class Condition(PolicyTable):
    """One item of a phase's `entry` or `gates`. It holds when every part that it has holds."""

    exists: _Files = ()
    filled: _Files = ()
    count: FileCount | None = None
    valid: Valid | None = None
    threshold: Threshold | None = None
    verdict: Ruling | None = None
    verified: _File | None = None  # The usual place of the worktree whose commits must be verified.
    command: Text | None = None

    @model_validator(mode="before")
    @classmethod
    def _check_kinds(cls, given: Any) -> Any:
        """Expand the short form of `count`. Refuse an unknown or empty condition, which would always hold."""
        if isinstance(given, str):
            shorthand = _COUNT_SHORTHAND.fullmatch(given.strip())
            if shorthand:
                return {"count": {"files": shorthand[1], "at_least": shorthand[2]}}
        if not isinstance(given, dict) or not given:
            raise cls._unknown_kind(str(given))
        for kind, settings in given.items():
            if kind not in cls.model_fields or not settings:
                raise cls._unknown_kind(str(kind))
        return given

    @classmethod
    def _unknown_kind(cls, kind: str) -> ValueError:
        return ValueError(f"unknown or empty gate `{kind}`; {_hint(kind, cls.model_fields)}")


class FanOut(PolicyTable):
    """Gives a phase one worker for each item of a list in the plan."""

    file: _File
    field: Text
    at_most: int = Field(10, ge=1)


class Phase(PolicyTable):
    """One step of a pipeline: what it takes, what it makes, and what must hold before and after it."""

    id: _Name
    brief: str = ""
    layer: Literal[1, 2, 3] = 2  # Of its outputs.
    needs: Texts | None = None  # By default, the phase before it.
    inputs: _Files = ()
    outputs: _Files = ()
    contract: _Name | None = None  # The output contract that the files of its first output must meet.
    fan_out: FanOut | Annotated[int, Field(ge=1)] | None = None
    entry: tuple[Condition, ...] = ()  # They must hold before it starts.
    gates: tuple[Condition, ...] = ()  # They must hold before it is completed.
    on_failure: Literal["halt", "skip", "retry"] = "halt"
    retries: int = Field(2, ge=0, le=10)
    retry_from: str = ""  # An earlier phase whose work a failure reopens.

    @property
    def bound_rulings(self) -> list[Ruling]:
        return [gate.verdict for gate in self.gates if gate.verdict and gate.verdict.is_bound]

    @property
    def worktree(self) -> str:
        """Where its code is usually written, if it has a `verified` condition."""
        return next((gate.verified for gate in self.gates if gate.verified), "")

    @model_validator(mode="after")
    def _check_conditions(self) -> Self:
        if self.contract and not self.outputs:
            raise ValueError(f"`{self.id}` has a contract, but no `outputs` to hold to it")
        if any(each.verified or (each.verdict and each.verdict.is_bound) for each in self.entry):
            raise ValueError("`verified`, and a verdict with `by` or `of`, belong under `gates`")
        if sum(bool(gate.verified) for gate in self.gates) > 1:
            raise ValueError(f"`{self.id}` has `verified` twice. Give each worktree a phase of its own")
        return self


class PipelineDefinition(PolicyTable):
    """A whole pipeline. Validation makes sure that its phases can run in some order."""

    name: _Name
    config: _Files = ()  # The user's own files in a run, which are layer 0.
    phases: tuple[Phase, ...] = Field(min_length=1)

    def phase_named(self, phase_id: str) -> Phase:
        return next(phase for phase in self.phases if phase.id == phase_id)

    def direct_needs(self, phase: Phase) -> tuple[str, ...]:
        """The ids of the phases that `phase` waits for."""
        if phase.needs is not None:
            return phase.needs
        position = self.phases.index(phase)
        if position == 0:
            return ()
        return (self.phases[position - 1].id,)

    def all_needs(self, phase: Phase) -> set[str]:
        """The ids of the phases that `phase` waits for, however indirectly."""
        needed: set[str] = set()
        pending = [phase]
        while pending:
            new_ids = set(self.direct_needs(pending.pop())) - needed
            needed |= new_ids
            pending += [other for other in self.phases if other.id in new_ids]
        return needed

    def judged_by(self, phase: Phase, ruling: Ruling) -> list[Phase]:
        """The phases whose work one of a phase's verdicts is about."""
        ids = ruling.of
        if not ids and phase.retry_from:
            ids = (phase.retry_from,)
        return [self.phase_named(phase_id) for phase_id in ids or self.direct_needs(phase)]

    def judges_of(self, judged: Phase) -> list[Phase]:
        """The phases that have a verdict on this one's work."""
        return [
            phase
            for phase in self.phases
            if any(judged in self.judged_by(phase, ruling) for ruling in phase.bound_rulings)
        ]

    def remembers_work_of(self, phase: Phase) -> bool:
        """Whether a verdict or evidence rests on what a phase makes, so that a change of it matters."""
        return bool(phase.worktree or self.judges_of(phase))

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        for phase in self.phases:
            self._check_ids_in(phase)
        needs_by_id = {phase.id: self.direct_needs(phase) for phase in self.phases}
        try:
            graphlib.TopologicalSorter(needs_by_id).prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1]
            raise ValueError(f"the phases form a cycle, {' -> '.join(cycle)}") from None
        return self

    def _check_ids_in(self, phase: Phase) -> None:
        ids = [other.id for other in self.phases]
        if ids.count(phase.id) > 1:
            raise ValueError(f"two phases are called `{phase.id}`")
        for needed in self.direct_needs(phase):
            if needed not in ids:
                raise ValueError(f"`{phase.id}` needs `{needed}`, which is no phase; {_hint(needed, ids)}")
        if phase.retry_from and phase.retry_from not in self.all_needs(phase):
            raise ValueError(f"`{phase.id}` retries from `{phase.retry_from}`, which does not come before it")
        for ruling in phase.bound_rulings:
            for judged in ruling.of:
                if judged not in ids:
                    hint = _hint(judged, ids)
                    raise ValueError(f"`{phase.id}` has a verdict of `{judged}`, which is no phase; {hint}")
                if judged not in self.all_needs(phase):
                    raise ValueError(f"`{phase.id}` has a verdict of `{judged}`, which does not come before it")


def _hint(word: str, known: Collection[str]) -> str:
    if guess := closest(word, known):
        return f"the nearest is `{guess}`"
    return f"there are {', '.join(known)}"
