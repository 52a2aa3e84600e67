"""The narrowest change of the user's policy that would end an objection.

A debt ends when its files are exempt, or its tests may fail. Any other objection ends with an `[[allow]]` for just the
commands and paths in its grounds. Each addition names the project, so it reaches no other.
"""

from typing import NamedTuple

from supervisor.evidence.debt import owed
from supervisor.evidence.failures import names_all_its_tests
from supervisor.gates import honest_claims, verify_before_commit, verify_before_publish, verify_before_stop
from supervisor.gates.shared.let_off import is_whole
from supervisor.gates.shared.phrases import name_changes, name_paths, name_tests
from supervisor.observe.trust import main_tree_of
from supervisor.policy.models import Allowance, Policy
from supervisor.reports.objections.grounds import JudgedObjection
from supervisor.text.paths import absolute_pattern, inside, literal_pattern, rebased, relative
from supervisor.text.redact import MASK
from supervisor.text.wording import listed, one_line

DEBT_GATES = (verify_before_stop.GATE.name, verify_before_commit.GATE.name)
GATES_THAT_ASK_FOR_CHECKS = (*DEBT_GATES, verify_before_publish.GATE.name)

_WHY_NOT_BY_GATE = {
    honest_claims.GATE.name: "It is about what the agent said, which no path or command describes.",
    "plain-question": "It is about what the agent said, which no path or command describes.",
    "output-contract": "The contract is named in the subagent's definition, so change it there.",
    "pipeline-phase": "The phases are in the run's definition, so change them there.",
    "protected-paths": "No policy lets an agent change the supervisor's log or settings unasked.",
    "shell-guard": "We cannot list what this would destroy, so no rule could be kept to that.",
    "verify-before-publish": "No policy lets out failing work or a false claim, nor more files than we listed.",
}
_NOT_OF_PATH_OR_COMMAND = "It is about the state of this work, which no path or command describes."


class Narrowing(NamedTuple):
    """What to add to the user's policy, or why nothing narrow would do."""

    addition: Policy | None
    summary: str  # What the addition does, or why there is none.
    gates: tuple[str, ...] = ()  # Those whose objections it may end.


def narrowing_for(judged: JudgedObjection) -> Narrowing:
    gate = judged.raised.objection.gate
    grounds = judged.grounds
    if judged.violation is None:
        return Narrowing(None, "This version would not raise it, so there is nothing to end.")
    if not judged.state.context.project:
        return Narrowing(None, "The session had no project that a change could be kept to.")
    if gate == verify_before_stop.GATE.name and not owed(judged.state).standings.keys() >= set(grounds.changes):
        return Narrowing(None, "`require_clean` has no exceptions, other than files that git ignores.")
    if gate in DEBT_GATES and grounds.failures:
        return _letting_tests_fail(judged)
    if gate in DEBT_GATES and grounds.changes:
        return _exempting(judged)
    if grounds.commands or grounds.paths:
        return _allowing(judged)
    return Narrowing(None, _WHY_NOT_BY_GATE.get(gate, _NOT_OF_PATH_OR_COMMAND))


def _exempting(judged: JudgedObjection) -> Narrowing:
    state = judged.state
    changes = judged.grounds.changes
    paths = [rebased(change.path, change.tree, _lasting_tree(change.tree)) for change in changes]
    patterns = tuple(dict.fromkeys(absolute_pattern(path, state.context.home) for path in paths))
    summary = f"Changes to {name_changes(state, changes)} owe no check, in this project only."
    return Narrowing(Policy(exempt=patterns), summary, DEBT_GATES)


def _letting_tests_fail(judged: JudgedObjection) -> Narrowing:
    """To exempt the code would silence every other test of it too."""
    tests_by_tree: dict[str, dict[str, None]] = {}
    for failure in judged.grounds.failures:
        if not names_all_its_tests(failure.run):
            command = one_line(failure.run.name)
            return Narrowing(None, f"`{command}` failed, and we know no list of tests that a rule could be kept to.")
        tests_by_tree.setdefault(failure.run.check.tree, {}).update(dict.fromkeys(failure.names))
    allowances = tuple(
        Allowance(project=_project_name(tree, judged.state.context.home), tests=tuple(tests))
        for tree, tests in tests_by_tree.items()
    )
    names = name_tests([test for tests in tests_by_tree.values() for test in tests])
    return Narrowing(Policy(allow=allowances), f"{names} may fail, in this project only.", DEBT_GATES)


def _allowing(judged: JudgedObjection) -> Narrowing:
    state = judged.state
    context = state.context
    gate = judged.raised.objection.gate
    grounds = judged.grounds
    if not all(map(is_whole, grounds.commands)) or any(MASK in path for path in grounds.paths):
        return Narrowing(None, "The log leaves out a secret or a long text of this call, so we cannot name it exactly.")

    fields: dict[str, object] = {"project": _project_name(context.project, context.home), "gate": gate}
    objector = gate
    terms = []
    if grounds.guard:
        fields["guard"] = grounds.guard.subject
        objector = f"The guard on `{grounds.guard.subject}`"
    if grounds.commands:
        fields["commands"] = tuple(dict.fromkeys(grounds.commands))
        terms.append(f"to exactly {listed(f'`{one_line(command)}`' for command in dict.fromkeys(grounds.commands))}")
    if grounds.paths:
        fields["paths"] = tuple(dict.fromkeys(_pattern(path, context.project, context.home) for path in grounds.paths))
        terms.append(f"over {name_paths(state, dict.fromkeys(grounds.paths))}")
    summary = f"{objector} no longer objects {' '.join(terms)}, in this project only."
    return Narrowing(Policy(allow=(Allowance.model_validate(fields),)), summary, (gate,))


def _lasting_tree(tree: str) -> str:
    """A worktree comes and goes. What is said of its main tree holds in it too."""
    return main_tree_of(tree) or tree


def _project_name(tree: str, home: str) -> str:
    tree = _lasting_tree(tree)
    if inside(tree, home) and tree != home:
        return f"~/{relative(tree, home)}"
    return tree


def _pattern(path: str, project: str, home: str) -> str:
    if inside(path, project):
        return f"/{literal_pattern(relative(path, project))}"
    return absolute_pattern(path, home)
