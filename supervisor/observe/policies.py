"""The policy files on disk, and which of their text is in force."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from wcmatch import glob

from supervisor.events import Event, PolicyInForce, PolicyLoaded
from supervisor.gates import DEFAULT_MODES
from supervisor.observe import git
from supervisor.observe.files import may_open
from supervisor.policy.layers import layered, untrusted
from supervisor.policy.models import PERSONAL, PROJECT_POLICY, ConfiguredCheck, Policy, policy_from_json
from supervisor.policy.text import MAX_BYTES, parse_policy
from supervisor.runners.recognition import LINT
from supervisor.state.settings import Settings
from supervisor.text.errors import UserError
from supervisor.text.paths import absolute, inside

MAX_PROJECTS = 256
NO_FILE = "no policy"  # In place of a digest, where a project is trusted without one.
Signature = tuple[int, int, int] | None


@dataclass(frozen=True, slots=True)
class PolicyFile:
    policy: Policy
    digest: str = ""
    problem: str = ""


def read_policy(path: str) -> PolicyFile:
    """A file that does not exist is an empty policy."""
    try:
        if not may_open(path):
            raise UserError(f"{path}: not a regular file. Replace it with one.")
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return PolicyFile(Policy())
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Make it readable.") from None
    return PolicyFile(parse_policy(content, path, DEFAULT_MODES), hashlib.sha256(content).hexdigest())


def signature_of(path: str) -> Signature:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns


class Policies:
    """A `stat` of each file before each decision, so that no call slips in between a save and the watcher."""

    def __init__(self, user_file: Path, settings: Settings, record: Callable[[Event], None]) -> None:
        self.user_file, self.settings, self.record = str(user_file), settings, record
        self._layered: dict[str, tuple[object, PolicyInForce]] = {}
        self._own: tuple[Signature, Policy] | None = None

    def own(self) -> Policy:
        """The user's alone."""
        signature = signature_of(self.user_file)
        if self._own is None or self._own[0] != signature:
            self._own = signature, self.load(self.user_file).policy
        return self._own[1]

    def load(self, path: str) -> PolicyFile:
        last = self.settings.last_good.get(path)
        try:
            file = read_policy(path)
        except UserError as error:
            kept = "The last good version stays in force." if last and last.digest else "It is ignored until then."
            policy = policy_from_json(last.policy) if last else Policy()
            return PolicyFile(policy, last.digest if last else "", f"{error} {kept}")
        if file.digest != (last.digest if last else ""):
            self.record(PolicyLoaded(path=path, digest=file.digest, policy=file.policy.to_json()))
        return file

    def in_force(self, project: str, now: float) -> PolicyInForce:
        paused = self.settings.paused(project, now)
        key = (
            signature_of(self.user_file),
            signature_of(f"{project}/{PROJECT_POLICY}"),
            self.settings.trusts,
            paused,
            self.settings.sources,
        )
        cached = self._layered.get(project)
        if cached is None or cached[0] != key:
            if len(self._layered) >= MAX_PROJECTS:
                self._layered.clear()
            cached = self._layered[project] = (key, self._layer(project, paused))
        return cached[1]

    def is_trusted(self, project: str) -> bool:
        digest = self.load(f"{project}/{PROJECT_POLICY}").digest or NO_FILE
        return digest in self.settings.trusted.get(git.repository_of(project), ())

    def _layer(self, project: str, paused: tuple[str, ...]) -> PolicyInForce:
        path = f"{project}/{PROJECT_POLICY}"
        user = self.load(self.user_file)
        own = self.load(path) if project else PolicyFile(Policy())
        policy, problems = own.policy, [user.problem, own.problem]
        if own.digest and not self.is_trusted(project):
            tracked = tracked_files(project, [file for read in policy.reads for file in read.files])
            policy, has_more = untrusted(policy, tracked.__contains__)
            if has_more:
                problems.append(
                    f"{path} is not trusted, so only its reads of tracked files apply. "
                    "Read it, then run `supervisor trust`."
                )
        for key in sorted(policy.model_fields_set & {"on_failure", *PERSONAL}):
            problems.append(f"{path}: `{key}` is one setting for all projects. Move it to {self.user_file}.")
        covers = tuple(f"{glob.escape(folder)}/**/*.md" for folder in self.settings.sources)
        linted = [Policy(checks=(ConfiguredCheck(command=LINT, covers=covers),))] if covers else []
        merged = layered(DEFAULT_MODES, user.policy, policy, *linted)
        return PolicyInForce(policy=merged.to_json(), problems=tuple(filter(None, problems)), paused=paused)


def tracked_files(project: str, files: list[str]) -> set[str]:
    """Those that git tracks and that, with links followed, lie inside the project."""
    targets = {file: os.path.realpath(absolute(file, project)) for file in files if not file.startswith("~")}
    try:
        tracked = git.tracked_among(project, [path for path in targets.values() if inside(path, project)])
    except git.GitError:
        return set()
    return {file for file, path in targets.items() if path in tracked}
