"""The policy files on disk, and which of their text is in force in a project."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from wcmatch import glob

from supervisor.events import Event, PolicyInForce, PolicyLoaded
from supervisor.gates import DEFAULT_MODES
from supervisor.observe import git
from supervisor.observe.files import Signature, may_open, signature_of
from supervisor.policy.layers import layered, restrict_untrusted
from supervisor.policy.models import PERSONAL_TABLES, PROJECT_POLICY, ConfiguredCheck, Policy, policy_from_json
from supervisor.policy.text import MAX_BYTES, parse_policy
from supervisor.runners.ecosystems.harness import HARNESS_LINT
from supervisor.state.global_state import GlobalState
from supervisor.text.errors import UserError
from supervisor.text.paths import absolute, inside

MAX_CACHED_PROJECTS = 256
NO_FILE = "no policy"  # In place of a digest, where a project is trusted without one.


@dataclass(frozen=True, slots=True)
class PolicyFile:
    """What one file says. With a `problem`, it is the last good version of that file."""

    policy: Policy
    digest: str = ""  # Empty where there is no file.
    problem: str = ""


class _Inputs(NamedTuple):
    """All that the policy in force depends on. While this stays the same, it need not be worked out again."""

    user_file: Signature | None
    project_file: Signature | None
    trust_changes: int
    paused: tuple[str, ...]
    sources: tuple[str, ...]


class _CachedPolicy(NamedTuple):
    inputs: _Inputs
    in_force: PolicyInForce


def read_policy(path: str) -> PolicyFile:
    """Read and check a policy file. One that does not exist is an empty policy. Raises UserError."""
    try:
        if not may_open(path):
            raise UserError(f"{path}: not a regular file. Replace it with one.")
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return PolicyFile(Policy())
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Make it readable.") from None
    return PolicyFile(parse_policy(content, path, DEFAULT_MODES), digest=hashlib.sha256(content).hexdigest())


class Policies:
    """Keeps the user's and the projects' policies up to date with their files.

    Each question costs a `stat` of each file, so that no call slips in between a save and the watcher. A good version
    of a file is logged through `record`, and stays in force while the file is broken.
    """

    def __init__(self, user_file: Path, global_state: GlobalState, record: Callable[[Event], None]) -> None:
        self._user_file = str(user_file)
        self.global_state = global_state
        self._record = record
        self._user_policy: Policy | None = None
        self._user_signature: Signature | None = None
        self._by_project: dict[str, _CachedPolicy] = {}

    def user_policy(self) -> Policy:
        """The user's own policy, with no project's on top."""
        signature = signature_of(self._user_file)
        if self._user_policy is None or signature != self._user_signature:
            self._user_policy = self.load(self._user_file).policy
            self._user_signature = signature
        return self._user_policy

    def load(self, path: str) -> PolicyFile:
        """Read a policy file. Where it is broken, fall back on its last good version, and say so."""
        last_good = self.global_state.last_good.get(path)
        last_digest = last_good.digest if last_good else ""
        try:
            file = read_policy(path)
        except UserError as error:
            if last_good and last_digest:
                problem = f"{error} The last good version stays in force."
                return PolicyFile(policy_from_json(last_good.policy), last_digest, problem)
            return PolicyFile(Policy(), problem=f"{error} It is ignored until then.")
        if file.digest != last_digest:
            self._record(PolicyLoaded(path=path, digest=file.digest, policy=file.policy.to_json()))
        return file

    def in_force(self, project: str, now: float) -> PolicyInForce:
        """The layered policy of a project. It is the very same object for as long as nothing has changed."""
        inputs = _Inputs(
            user_file=signature_of(self._user_file),
            project_file=signature_of(f"{project}/{PROJECT_POLICY}"),
            trust_changes=self.global_state.trusts,
            paused=self.global_state.paused(project, now),
            sources=self.global_state.sources,
        )
        cached = self._by_project.get(project)
        if cached is None or cached.inputs != inputs:
            if len(self._by_project) >= MAX_CACHED_PROJECTS:
                self._by_project.clear()
            cached = _CachedPolicy(inputs, self._layer(project, inputs.paused))
            self._by_project[project] = cached
        return cached.in_force

    def is_trusted(self, project: str) -> bool:
        """Whether the user has trusted this repository with the policy that it has now."""
        digest = self.load(f"{project}/{PROJECT_POLICY}").digest or NO_FILE
        return digest in self.global_state.trusted.get(git.repository_of(project), ())

    def _layer(self, project: str, paused: tuple[str, ...]) -> PolicyInForce:
        user_file = self.load(self._user_file)
        project_policy, project_problems = self._project_policy(project)
        layers = [user_file.policy, project_policy]
        if self.global_state.sources:
            layers.append(_lint_as_check_for(self.global_state.sources))
        problems = [problem for problem in (user_file.problem, *project_problems) if problem]
        return PolicyInForce(policy=layered(DEFAULT_MODES, *layers).to_json(), problems=tuple(problems), paused=paused)

    def _project_policy(self, project: str) -> tuple[Policy, list[str]]:
        """Return as much of a project's policy as applies, and what to tell the user about the rest."""
        if not project:
            return Policy(), []
        path = f"{project}/{PROJECT_POLICY}"
        file = self.load(path)
        policy = file.policy
        problems = [file.problem]
        if file.digest and not self.is_trusted(project):
            tracked = _tracked_files(project, [name for read in policy.reads for name in read.files])
            policy, has_more = restrict_untrusted(policy, lambda name: name in tracked)
            if has_more:
                problems.append(
                    f"{path} is not trusted, so only its reads of tracked files apply. "
                    "Read it, then run `supervisor trust`."
                )
        for key in sorted(policy.model_fields_set & {"on_failure", *PERSONAL_TABLES}):
            problems.append(f"{path}: `{key}` is one setting for all projects. Move it to {self._user_file}.")
        return policy, problems


def _lint_as_check_for(source_folders: tuple[str, ...]) -> Policy:
    """A harness's sources are prose, which owes no check. This makes them owe `supervisor lint`."""
    covers = tuple(f"{glob.escape(folder)}/**/*.md" for folder in source_folders)
    return Policy(checks=(ConfiguredCheck(command=HARNESS_LINT, covers=covers),))


def _tracked_files(project: str, names: list[str]) -> set[str]:
    """Those of a policy's files that git tracks and that, with links followed, lie inside the project."""
    targets = {name: os.path.realpath(absolute(name, project)) for name in names if not name.startswith("~")}
    try:
        tracked = git.tracked_among(project, [path for path in targets.values() if inside(path, project)])
    except git.GitError:
        return set()
    return {name for name, path in targets.items() if path in tracked}
