"""What a pipeline's definition may say. Paths are relative to a run's folder."""

import graphlib
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from supervisor.policy.models import Section, Text, Texts
from supervisor.text.wording import nearest

COUNT = re.compile(r"count\((.+)\) *>= *(\d+)")


def within_run(path: str) -> str:
    if path.startswith("/") or ".." in path.split("/"):
        raise ValueError(f"`{path}` leaves the run's folder")
    return path


File = Annotated[Text, AfterValidator(within_run)]
Files = Annotated[tuple[File, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Count(Section):
    files: File
    at_least: int = Field(ge=0)


class Valid(Section):
    file: File
    against: dict[str, Any]  # A JSON Schema.


class Threshold(Section):
    file: File
    field: Text
    at_least: float = float("-inf")
    at_most: float = float("inf")


class Ruling(Section):
    file: File
    among: Texts = ("PASS",)


class Condition(Section):
    """One gate between phases."""

    exists: Files = ()
    count: Count | None = None
    valid: Valid | None = None
    threshold: Threshold | None = None
    verdict: Ruling | None = None
    command: Text | None = None

    @model_validator(mode="before")
    @classmethod
    def _is_known(cls, given: Any) -> Any:
        if isinstance(given, str) and (found := COUNT.fullmatch(given.strip())):
            return {"count": {"files": found[1], "at_least": found[2]}}
        for kind in given if isinstance(given, dict) and given else [str(given)]:
            if kind not in cls.model_fields or not isinstance(given, dict) or not given[kind]:
                raise ValueError(
                    f"unknown or empty gate `{kind}`; the nearest is `{nearest(str(kind), cls.model_fields)}`"
                )
        return given


class FanOut(Section):
    """One worker for each item of a list in the plan."""

    file: File
    field: Text
    at_most: int = Field(10, ge=1)


class Phase(Section):
    id: Annotated[str, Field(pattern=r"^[\w-]+$")]
    brief: str = ""
    layer: Literal[1, 2, 3] = 2
    needs: Texts | None = None  # By default, the phase before it.
    inputs: Files = ()
    outputs: Files = ()
    fan_out: FanOut | Annotated[int, Field(ge=1)] | None = None
    entry: tuple[Condition, ...] = ()
    gates: tuple[Condition, ...] = ()
    on_failure: Literal["halt", "skip", "retry"] = "halt"
    retries: int = Field(2, ge=0, le=10)
    retry_from: str = ""  # An earlier phase whose work a failure reopens.


class Pipeline(Section):
    name: Annotated[str, Field(pattern=r"^[\w-]+$")]
    config: Files = ()  # Layer 0.
    phases: tuple[Phase, ...] = Field(min_length=1)

    def needs(self, phase: Phase) -> tuple[str, ...]:
        before = self.phases[: self.phases.index(phase)]
        return tuple(each.id for each in before[-1:]) if phase.needs is None else phase.needs

    def earlier(self, phase: Phase) -> set[str]:
        """All that it needs, however indirectly."""
        found, pending = set[str](), [phase]
        while pending:
            fresh = set(self.needs(pending.pop())) - found
            found |= fresh
            pending += [each for each in self.phases if each.id in fresh]
        return found

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        ids = [phase.id for phase in self.phases]
        for phase in self.phases:
            if ids.count(phase.id) > 1:
                raise ValueError(f"two phases are called `{phase.id}`")
            if unknown := next((name for name in self.needs(phase) if name not in ids), None):
                raise ValueError(
                    f"`{phase.id}` needs `{unknown}`, which is no phase; the nearest is `{nearest(unknown, ids)}`"
                )
            if phase.retry_from and phase.retry_from not in self.earlier(phase):
                raise ValueError(f"`{phase.id}` retries from `{phase.retry_from}`, which does not come before it")
        try:
            graphlib.TopologicalSorter({phase.id: self.needs(phase) for phase in self.phases}).prepare()
        except graphlib.CycleError as error:
            raise ValueError(f"the phases form a cycle, {' -> '.join(error.args[1])}") from None
        return self
