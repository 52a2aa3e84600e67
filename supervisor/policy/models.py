"""What a policy file may say."""

import re
from functools import lru_cache
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from supervisor.events import WITHHELD, Event, Mode, Prompted
from supervisor.shell.validators import Expect, valid_regex
from supervisor.text.paths import matches

PROJECT_POLICY = ".supervisor.toml"
WORDS_TO_A_TOPIC = 3
# No gate reads these, so they stay out of the sessions, which may be shared.
PERSONAL = {"log", "team"}


def usable(text: str) -> str:
    if not text.strip() or "\0" in text:
        raise ValueError("is empty or holds a NUL character")
    return text


Text = Annotated[str, AfterValidator(usable)]
ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Texts = Annotated[tuple[Text, ...], ONE_OR_MORE]
OnUnknown = Literal["warn", "deny"]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class GateSettings(Section):
    mode: Mode | None = None


class VerifySettings(GateSettings):
    on_unknown: OnUnknown | None = None
    max_check_seconds: float | None = Field(None, gt=0)


class StopSettings(VerifySettings):
    self_check: Texts = ()
    require_clean: bool = False


class RequiredRead(Section):
    files: Texts = Field(min_length=1)
    words: Texts = ()
    paths: Texts = ()
    commands: Texts = ()

    @property
    def always(self) -> bool:
        return not (self.words or self.paths or self.commands)


class ConfiguredCheck(Section):
    command: Text
    covers: Texts = ()
    expect: Expect | None = None


class Guard(Section):
    command: Text | None = None
    path: Texts = ()
    content: Annotated[Text, AfterValidator(valid_regex)] | None = None
    unless_passed: Text | None = None
    message: str = ""

    @model_validator(mode="after")
    def _matches_something(self) -> Self:
        if not (self.command or self.path or self.content):
            raise ValueError("would match nothing; give it a command, a path or content")
        return self


class Fact(Section):
    name: Text
    command: Text
    expect: Expect
    heal: Text | None = None
    timeout: float = Field(10, gt=0, le=600)


class Home(Section):
    file: Text
    words: Texts = Field(min_length=1)

    def is_topic_of(self, text: str) -> bool:
        return sum(has_word(text, word) for word in set(self.words)) >= min(WORDS_TO_A_TOPIC, len(set(self.words)))


class Gates(Section):
    """The gates that have settings beyond a mode. Any other gate is an extra key."""

    model_config = ConfigDict(frozen=True, extra="allow")
    __pydantic_extra__: dict[str, GateSettings]

    stop: StopSettings = Field(StopSettings(), alias="verify-before-stop")
    commit: VerifySettings = Field(VerifySettings(), alias="verify-before-commit")

    def mode(self, gate: str) -> Mode | None:
        own: dict[str, GateSettings] = {"verify-before-stop": self.stop, "verify-before-commit": self.commit}
        settings = own.get(gate) or self.__pydantic_extra__.get(gate)
        return settings.mode if settings else None


class ReportSettings(Section):
    day: int = Field(1, ge=1, le=28)
    min_sessions: int = Field(20, ge=1)
    min_days: int = Field(14, ge=0)
    rare_share: float = Field(0.1, ge=0, le=1)
    slow_hook_seconds: float = Field(0.5, gt=0)
    keep: Texts = ()


def rooted(pattern: str) -> str:
    if not pattern.startswith(("/", "~/")):
        raise ValueError("must begin with / or ~/")
    return pattern


def without_password(url: str) -> str:
    if not url.startswith(("postgresql://", "postgres://")):
        raise ValueError("must read postgresql://USER@HOST/DATABASE")
    if re.search(r"://[^/@]*:[^@]*@|password=", url):
        raise ValueError("holds a password, which would be logged; put it into ~/.pgpass")
    return url


class LogSettings(Section):
    exclude: Annotated[tuple[Annotated[Text, AfterValidator(rooted)], ...], ONE_OR_MORE] = ()
    prompts: bool = True
    keep_days: int = Field(365, ge=0)

    def excludes(self, folder: str, home: str) -> bool:
        return bool(self.exclude and folder) and matches(folder, self.exclude, "/", home)

    def kept(self, found: list[Event]) -> list[Event]:
        if self.prompts:
            return found
        return [each.model_copy(update={"text": WITHHELD}) if type(each) is Prompted else each for each in found]


class TeamSettings(Section):
    store: Annotated[str, AfterValidator(without_password)] | None = None
    prompts: bool = False


class Policy(Section):
    on_failure: Literal["open", "closed"] = "open"
    on_unknown: OnUnknown = "warn"
    max_check_seconds: float = Field(120, gt=0)
    gates: Gates = Gates()
    reads: tuple[RequiredRead, ...] = ()
    checks: tuple[ConfiguredCheck, ...] = ()
    guards: tuple[Guard, ...] = ()
    facts: tuple[Fact, ...] = ()
    homes: tuple[Home, ...] = ()
    handoff_after_calls: int = Field(400, ge=1)
    report: ReportSettings = ReportSettings()
    log: LogSettings = LogSettings()
    team: TeamSettings = TeamSettings()

    def to_json(self) -> str:
        """Only what was said, so that it can still be layered."""
        return self.model_dump_json(exclude_unset=True, by_alias=True)

    def trigger_words_in(self, text: str) -> tuple[str, ...]:
        words = dict.fromkeys(word for read in self.reads for word in read.words)
        return tuple(word for word in words if has_word(text, word))


@lru_cache(maxsize=64)
def policy_from_json(text: str) -> Policy:
    return Policy.model_validate_json(text)


def has_word(text: str, word: str) -> bool:
    phrase = r"\s+".join(map(re.escape, word.split()))
    return re.search(rf"(?<!\w){phrase}(?!\w)", text, re.IGNORECASE) is not None
