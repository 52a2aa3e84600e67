"""The checks that a policy file asks for, but that are not in force. Changes that would owe one are not verified."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from supervisor.checking.outcomes import Outcome
from supervisor.evidence.declared import meets
from supervisor.observe.policies import Policies, policy_file_of
from supervisor.policy.models import ConfiguredCheck
from supervisor.state.session import Session
from supervisor.text.paths import matches


class PolicyGaps(NamedTuple):
    """What of the policy's files does not apply."""

    untrusted_checks: Sequence[ConfiguredCheck] = ()
    unreadable_files: Sequence[str] = ()  # They have no last good version, so they may declare anything.

    @property
    def is_empty(self) -> bool:
        return not (self.untrusted_checks or self.unreadable_files)

    def bearing_on(self, state: Session, paths: Collection[str], *, is_anything_owed: bool) -> "PolicyGaps":
        """Those that would matter to some changed files."""
        tree, home = state.context.project, state.context.home
        checks = [
            check
            for check in self.untrusted_checks
            if (is_anything_owed and not check.covers)
            or any(matches(path, check.covers, tree, home, kind="file") for path in paths)
        ]
        if is_anything_owed:
            return PolicyGaps(checks, self.unreadable_files)
        return PolicyGaps(checks)

    def left_by(self, state: Session, outcomes: Sequence[Outcome]) -> "PolicyGaps":
        """A declared `pytest` has been run all the same if it was also found in a manifest."""
        ran = [run.check for outcome in outcomes for run in outcome.runs]
        checks = [
            declared
            for declared in self.untrusted_checks
            if declared.expect or not any(meets(state, check, declared.command) for check in ran)
        ]
        return self._replace(untrusted_checks=checks)


def policy_gaps(policies: Policies, tree: str, *, user_file: str) -> PolicyGaps:
    """Find what the user's and a tree's policy files have that is not in force there."""
    project_file = policy_file_of(tree)
    files = {path: policies.load(path) for path in (user_file, project_file)}
    unreadable_files = [path for path, file in files.items() if file.problem and not file.digest]
    declared = files[project_file].policy.checks
    if declared and not policies.is_trusted(tree):
        return PolicyGaps(declared, unreadable_files)
    return PolicyGaps(unreadable_files=unreadable_files)
