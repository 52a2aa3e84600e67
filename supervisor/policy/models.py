"""All that a policy file may say, with one model for each of its TOML tables. `Policy` is the whole file.

The fields' names are the file's keys. A validator's message continues a sentence that begins with the key.
"""

import re
from functools import lru_cache
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

from supervisor.events import Mode
from supervisor.shell.validators import Expect, valid_regex
from supervisor.text.paths import absolute, matches

PROJECT_POLICY = ".supervisor.toml"  # At a project's root.
# No gate reads these, so they stay out of the policy that is logged into sessions, which may be shared.
PERSONAL_TABLES = {"log", "team"}
USER_ONLY_KEYS = {"on_failure", *PERSONAL_TABLES}  # Each is one setting for all projects.
# The context of validation for a file that the user can mend, as opposed to a policy from the log.
FROM_A_FILE = "from a file"

_WORDS_FOR_A_TOPIC = 3
# `postgresql://me:secret@host/db`, or `postgresql://host/db?password=secret`.
_PASSWORD_IN_URL = re.compile(r"://[^/@]*:[^@]*@|password=")
# What git forbids in a branch's name, and the signs of a regular expression or of a full ref.
_IN_NO_BRANCH_NAME = re.compile(r"[\s~^:\\|]|^refs/")


def _require_usable_text(text: str) -> str:
    if not text.strip() or "\0" in text:
        raise ValueError("is empty or holds a NUL character")
    return text


def _require_valid_pattern(pattern: str, info: ValidationInfo) -> str:
    if info.context != FROM_A_FILE:
        return pattern  # What an earlier version accepted and logged must still replay.
    if pattern.strip() == "!":
        raise ValueError("has a `!` with no pattern behind it")
    if any(character in pattern for character in "[{\\"):  # No other can be invalid, which spares a slow import.
        from supervisor.text.gitignore import fault_in

        if fault := fault_in(pattern):
            raise ValueError(f"has the invalid pattern `{pattern}`: {fault}")
    return pattern


def _require_absolute(pattern: str) -> str:
    if not pattern.removeprefix("!").startswith(("/", "~/")):
        raise ValueError("must begin with / or ~/")
    return pattern


def _require_branch_pattern(pattern: str) -> str:
    name = pattern.removeprefix("!")
    if not name or _IN_NO_BRANCH_NAME.search(name):
        raise ValueError(f'has `{pattern}`, which names no branch. Write a list such as ["main", "release/*"]')
    return pattern


def _require_folder(path: str) -> str:
    if not path.startswith(("/", "~/")):
        raise ValueError("must begin with / or ~/")
    return path


def _require_store_url(url: str) -> str:
    if not url.startswith(("postgresql://", "postgres://")):
        raise ValueError("must read postgresql://USER@HOST/DATABASE")
    if _PASSWORD_IN_URL.search(url):
        raise ValueError("holds a password, which would be logged; put it into ~/.pgpass")
    return url


def wrap_single_string(value: object) -> object:
    """Let a list of one be written as a plain string."""
    if isinstance(value, str):
        return [value]
    return value


Text = Annotated[str, AfterValidator(_require_usable_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(wrap_single_string)]
_Pattern = Annotated[Text, AfterValidator(_require_valid_pattern)]
Patterns = Annotated[tuple[_Pattern, ...], BeforeValidator(wrap_single_string)]  # As the lines of a `.gitignore`.
_AbsolutePattern = Annotated[_Pattern, AfterValidator(_require_absolute)]
_BranchPattern = Annotated[Text, AfterValidator(_require_branch_pattern)]
_BranchPatterns = Annotated[tuple[_BranchPattern, ...], BeforeValidator(wrap_single_string)]
# What to do about edits whose check gave no readable verdict.
OnUnknown = Literal["warn", "deny"]


class PolicyTable(BaseModel):
    """A table in a file that the user writes. An unknown key is an error, so that no typo goes unnoticed."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class GateSettings(PolicyTable):
    """`[gates.NAME]`: how strongly one gate acts."""

    mode: Mode | None = None  # None for the gate's default.


class VerifySettings(GateSettings):
    """The table of a gate that demands checks. Where a value is None, the policy's own holds."""

    on_unknown: OnUnknown | None = None
    max_check_seconds: float | None = Field(default=None, gt=0)


class StopSettings(VerifySettings):
    """`[gates.verify-before-stop]`: what else an agent owes before it ends its turn."""

    self_check: Texts = ()  # Points that each refusal lists for the agent to go through.
    require_clean: bool = False  # The session's own changes must be committed.


class Gates(PolicyTable):
    """`[gates]`: the gates that have settings beyond a mode are fields. Any other gate is an extra key."""

    model_config = ConfigDict(frozen=True, extra="allow")
    __pydantic_extra__: dict[str, GateSettings]

    stop: StopSettings = Field(default=StopSettings(), alias="verify-before-stop")
    commit: VerifySettings = Field(default=VerifySettings(), alias="verify-before-commit")

    def mode(self, gate: str) -> Mode | None:
        """Return the mode that the policy gives a gate, or None if it gives none."""
        if gate == "verify-before-stop":
            return self.stop.mode
        if gate == "verify-before-commit":
            return self.commit.mode
        settings = self.__pydantic_extra__.get(gate)
        if settings is None:
            return None
        return settings.mode


class RequiredRead(PolicyTable):
    """`[[reads]]`: files that an agent must read, before any edit or once a trigger is met."""

    files: Texts = Field(min_length=1)
    words: Texts = ()  # Triggered by a prompt that has one of these,
    paths: Patterns = ()  # by a call that writes to one of these,
    commands: Texts = ()  # or by a call that runs one of these.

    @property
    def always(self) -> bool:
        """Whether it has no trigger, and so is required in every session."""
        return not (self.words or self.paths or self.commands)


class ConfiguredCheck(PolicyTable):
    """`[[checks]]`: a command that counts as a check, beside those that are recognised by themselves."""

    command: Text
    covers: Patterns = ()  # Patterns of the files that it vouches for. With none, all code.
    expect: Expect | None = None  # What its output must be like.


class Guard(PolicyTable):
    """`[[guards]]`: a kind of call that the user wants held. All that is given must match."""

    command: Text | None = None
    path: Patterns = ()
    content: Annotated[Text, AfterValidator(valid_regex)] | None = None  # Searched for in the text to be written.
    unless_passed: Text | None = None  # A command that lifts the guard if it has passed since the last edit.
    message: str = ""
    branch: _BranchPatterns = ()  # It holds only while one of these is checked out.
    mode: Mode | None = None  # None for that of the gate `own-guards`.

    @property
    def subject(self) -> str:
        """What messages and `[[allow]]` call it: its command, or else its paths, or else its content."""
        return self.command or ", ".join(self.path) or self.content or ""

    @model_validator(mode="after")
    def _matches_something(self) -> Self:
        if not (self.command or self.path or self.content):
            raise ValueError("would match nothing; give it a command, a path or content")
        return self


class Allowance(PolicyTable):
    """`[[allow]]`: an exception from one gate, or tests that may fail. `dismiss --always` writes these."""

    project: Annotated[Text, AfterValidator(_require_folder)] | None = None  # None for wherever its file holds.
    gate: Text | None = None
    guard: Text | None = None  # Only that of `own-guards` with this `subject`.
    commands: Texts = ()  # Each exactly so. With `paths`, only for those.
    paths: Patterns = ()
    tests: Texts = ()  # As their runner names them.

    @model_validator(mode="after")
    def _is_one_exception(self) -> Self:
        if self.tests and (self.gate or self.guard or self.commands or self.paths):
            raise ValueError("has `tests` beside another exception; give them a table of their own")
        if not self.tests and not (self.gate and (self.commands or self.paths)):
            raise ValueError("would allow nothing; give it a gate with commands or paths, or else tests")
        return self

    def holds_in(self, project: str, home: str) -> bool:
        return self.project is None or absolute(self.project, "/", home) == project


class Fact(PolicyTable):
    """`[[facts]]`: something that should be true of a project, with a command that probes it at each session start."""

    name: Text
    command: Text
    expect: Expect
    heal: Text | None = None  # A command that may make it true again.
    timeout: float = Field(default=10, gt=0, le=600)  # In seconds.


class Home(PolicyTable):
    """`[[homes]]`: the one file in which notes on a topic belong."""

    file: Text
    words: Texts = Field(min_length=1)

    def is_topic_of(self, text: str) -> bool:
        """Whether a text has three of the topic's words, or all of them where there are fewer."""
        words = set(self.words)
        present = [word for word in words if has_word(text, word)]
        return len(present) >= min(_WORDS_FOR_A_TOPIC, len(words))


class ReportSettings(PolicyTable):
    """`[report]`: when the monthly report is written, and the thresholds of its advice."""

    day: int = Field(default=1, ge=1, le=28)  # Of the month.
    min_sessions: int = Field(default=20, ge=1)  # A facet must go unused for this many sessions,
    min_days: int = Field(default=14, ge=0)  # and days, before it may be pruned.
    rare_share: float = Field(default=0.1, ge=0, le=1)  # A rule whose subject is in fewer sessions may be demoted.
    slow_hook_seconds: float = Field(default=0.5, gt=0)
    keep: Patterns = ()  # Names or paths of facets that are never advised away.


class LogSettings(PolicyTable):
    """`[log]`: what the log keeps, and for how long."""

    exclude: Annotated[tuple[_AbsolutePattern, ...], BeforeValidator(wrap_single_string)] = ()
    prompts: bool = True
    keep_days: int = Field(default=365, ge=0)  # Then a session moves to an archive. 0 is never.


class TeamSettings(PolicyTable):
    """`[team]`: the PostgreSQL database to which the log is shipped."""

    store: Annotated[str, AfterValidator(_require_store_url)] | None = None
    prompts: bool = False  # Whether the text of prompts is shipped too.


class Policy(PolicyTable):
    """One policy file, or several that were layered into one."""

    on_failure: Literal["open", "closed"] = "open"  # Whether edits and commands go through while the daemon is silent.
    on_unknown: OnUnknown = "warn"
    max_check_seconds: float = Field(default=120, gt=0)  # A slower check is not demanded.
    run_checks: bool = False  # At a stop in a trusted project, run what is owed in place of asking the agent to.
    exempt: Patterns = ()  # Files whose changes owe no check.
    gates: Gates = Gates()
    reads: tuple[RequiredRead, ...] = ()
    checks: tuple[ConfiguredCheck, ...] = ()
    guards: tuple[Guard, ...] = ()
    allow: tuple[Allowance, ...] = ()
    facts: tuple[Fact, ...] = ()
    homes: tuple[Home, ...] = ()
    handoff_after_calls: int = Field(default=400, ge=1)  # Then the user is told that the session is long.
    report: ReportSettings = ReportSettings()
    log: LogSettings = LogSettings()
    team: TeamSettings = TeamSettings()

    def to_json(self) -> str:
        """Serialise only the keys that were set, so that the result can still be layered over another policy."""
        return self.model_dump_json(exclude_unset=True, by_alias=True)

    def exempts(self, path: str, tree: str, home: str) -> bool:
        """Whether changes to a file owe no check. `path` is absolute, and `tree` is the work tree that holds it."""
        return matches(path, self.exempt, tree, home, kind="file")

    def allowances(self, gate: str, project: str, home: str) -> list[Allowance]:
        """The exceptions from one gate that hold in a project."""
        return [allowance for allowance in self.allow if allowance.gate == gate and allowance.holds_in(project, home)]

    def tests_that_may_fail(self, project: str, home: str) -> set[str]:
        return {test for allowance in self.allow if allowance.holds_in(project, home) for test in allowance.tests}

    def trigger_words_in(self, text: str) -> tuple[str, ...]:
        """Return the words in a text that trigger a required read, once each and in the policy's order."""
        trigger_words: list[str] = []
        for read in self.reads:
            trigger_words.extend(read.words)
        return tuple(word for word in dict.fromkeys(trigger_words) if has_word(text, word))


@lru_cache(maxsize=64)
def policy_from_json(text: str) -> Policy:
    """Read what `Policy.to_json` wrote. Most sessions have the same few policies, hence the cache."""
    return Policy.model_validate_json(text)


def has_word(text: str, word: str) -> bool:
    """Whether a text has this word or phrase, whole and in any case: `api` is in "The API." but not in "rapid"."""
    phrase = r"\s+".join(re.escape(part) for part in word.split())
    return re.search(rf"(?<!\w){phrase}(?!\w)", text, re.IGNORECASE) is not None
