"""The commands that pre-commit and lefthook run for one of git's hooks.

One file configures all the hooks. Many projects lint at a commit and test only at a push, so a command counts only for
the hook that it is given to.
"""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from supervisor.events.base import Value
from supervisor.files.yaml_files import parse_yaml
from supervisor.observe.files import text_of
from supervisor.text.errors import UserError

_PRE_COMMIT_FILE = ".pre-commit-config.yaml"
_LEFTHOOK_FILES = ("lefthook.yml", ".lefthook.yml", "lefthook.yaml")
# pre-commit's ids are mostly commands as they stand. These are not.
_COMMAND_BY_ID = {"ruff": "ruff check", "ruff-check": "ruff check", "supervisor-check": "supervisor check"}


class _PreCommitHook(Value):
    id: str
    entry: str = ""
    stages: tuple[str, ...] = ()


class _PreCommitRepository(Value):
    hooks: tuple[_PreCommitHook, ...] = ()


class _PreCommitFile(Value):
    repos: tuple[_PreCommitRepository, ...] = ()
    default_stages: tuple[str, ...] = ()

    def commands_for(self, hook_name: str) -> Iterator[str]:
        spellings = {hook_name, hook_name.removeprefix("pre-")}  # Before version 3.2: `commit` and `push`.
        for repository in self.repos:
            for hook in repository.hooks:
                stages = hook.stages or self.default_stages
                if not stages or spellings.intersection(stages):
                    yield _COMMAND_BY_ID.get(hook.id, hook.id)
                    yield hook.entry


class _LefthookJob(Value):
    """A hook, a group of jobs or a single one."""

    run: str | bool = ""  # YAML reads `run: true` as a boolean.
    commands: "dict[str, _LefthookJob] | None" = None
    jobs: "tuple[_LefthookJob, ...] | None" = None
    group: "_LefthookJob | None" = None

    def all_commands(self) -> Iterator[str]:
        yield str(self.run)
        for job in (*(self.commands or {}).values(), *(self.jobs or ()), self.group):
            if job:
                yield from job.all_commands()


def managed_commands(tree: str, hook_name: str, hook_text: str) -> list[str]:
    """A manager is known by a word in the hook that it installs."""
    files: list[str] = []
    if "pre-commit.com" in hook_text or "pre_commit" in hook_text:
        files.append(_PRE_COMMIT_FILE)
    if "lefthook" in hook_text:
        files += _LEFTHOOK_FILES
    texts = {file: text for file in files if (text := text_of(f"{tree}/{file}"))}
    return [command for file, text in texts.items() for command in _commands_in(file, text, hook_name) if command]


@lru_cache(maxsize=8)  # Each commit asks, and YAML is slow to parse.
def _commands_in(file: str, text: str, hook_name: str) -> tuple[str, ...]:
    try:
        document = parse_yaml(text, Path(file))
        if file == _PRE_COMMIT_FILE:
            return tuple(_PreCommitFile.model_validate(document).commands_for(hook_name))
        if not isinstance(document, dict):
            return ()
        return tuple(_LefthookJob.model_validate(document.get(hook_name, {})).all_commands())
    except (UserError, ValueError):  # The manager cannot read it either, and runs nothing.
        return ()
