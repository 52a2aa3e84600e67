"""Finding the policy file, and the line, in which a guard or a required read stands."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from supervisor.events import PolicyLoaded
from supervisor.files.places import Places, tilde
from supervisor.files.text import read_text
from supervisor.observe.policies import policy_file_of, read_policy
from supervisor.policy.models import Guard, Home, Policy, RequiredRead, policy_from_json
from supervisor.policy.toml_lines import KeyLines
from supervisor.store.quick_reads import records_behind_policies
from supervisor.text.errors import UserError

Rule = Guard | RequiredRead | Home
_KEYS: dict[type[Rule], str] = {Guard: "guards", RequiredRead: "reads", Home: "homes"}


class RuleFinder:
    """Looks in the files as they are, and then in the versions of them that the log has."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._found: dict[tuple[Rule, str], str] = {}

    def location_of(self, rule: Rule, project: str) -> str:
        """Such as "~/.config/supervisor/policy.toml, line 4"."""
        if (rule, project) not in self._found:
            unknown = "a policy file that no longer has it"
            self._found[rule, project] = next(self._locations_of(rule, project), unknown)
        return self._found[rule, project]

    def _locations_of(self, rule: Rule, project: str) -> Iterator[str]:
        files = [str(self._places.policy), policy_file_of(project)]
        key = _KEYS[type(rule)]
        for file in files:
            with suppress(UserError, OSError):  # It is broken now, and its last good version is in the log.
                rules = _rules_in(read_policy(file).policy, key)
                if rule in rules:
                    line = KeyLines(read_text(Path(file))).number_of((key, rules.index(rule)))
                    yield f"{tilde(file)}, line {line}"
        events = (record.event for record in reversed(records_behind_policies(self._places.database)))
        for version in (event for event in events if isinstance(event, PolicyLoaded)):
            if version.path in files and rule in _rules_in(policy_from_json(version.policy), key):
                yield f"{tilde(version.path)}, as it was then"


def _rules_in(policy: Policy, key: str) -> tuple[Rule, ...]:
    rules: tuple[Rule, ...] = getattr(policy, key)
    return rules
