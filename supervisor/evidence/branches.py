"""Which branch will be checked out when a step of a line runs: the one last seen, after the line's own switches."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from supervisor.events import CallStarted, Step
from supervisor.shell.switching import PREVIOUS, Switch, switch_of
from supervisor.state.session import Session
from supervisor.text.paths import inside


@dataclass(slots=True)
class ExpectedBranch:
    """A branch is a name, empty for none, or None where it is not known."""

    intended: str | None  # If each switch does what it seems to.
    otherwise: list[str | None] = field(default_factory=list)  # If one fails, is skipped, or was misread.


def branch_at(path: str | None, call: CallStarted, index: int, state: Session) -> ExpectedBranch:
    """The branch of the work tree that holds `path`, when the step at `index` runs."""
    if path is None:
        return ExpectedBranch(None)
    switches = {number: switch for number, step in enumerate(call.steps[:index]) if (switch := switch_of(step))}
    new_trees = [switch.folder for switch in switches.values() if switch.makes_tree and switch.folder]

    def tree_of(folder: str) -> str:
        return max([state.branches.tree_of(folder), *(tree for tree in new_trees if inside(folder, tree))], key=len)

    tree = tree_of(path)
    expected = ExpectedBranch(state.branches.checked_out_in(path))
    previous = None
    for number, switch in switches.items():
        only_if = call.steps[index].only_if
        if number in only_if.failed or switch.only_from not in ("", expected.intended):
            continue
        branch = switch.branch
        if branch == PREVIOUS:
            branch = previous
        if switch.folder is None:  # It may be this very tree.
            expected.otherwise.append(branch)
        elif tree_of(switch.folder) != tree:
            continue
        elif switch.or_restores in state.files:
            expected.otherwise.append(branch)
        else:
            previous = expected.intended
            if number in only_if.passed or switch.makes_tree or _is_second_try(call.steps[number], switch, switches):
                expected = ExpectedBranch(branch)
            else:
                expected = ExpectedBranch(branch, otherwise=[*expected.otherwise, expected.intended])
    return expected


def branch_matches(branch: str, patterns: tuple[str, ...]) -> bool:
    """Whether the last pattern that fits a branch has no `!`. A list that begins with one means all other branches."""
    is_in = patterns[0].startswith("!")
    for pattern in patterns:
        if fnmatchcase(branch, pattern.removeprefix("!")):
            is_in = not pattern.startswith("!")
    return is_in and branch != ""


def _is_second_try(step: Step, switch: Switch, switches: dict[int, Switch]) -> bool:
    """As in `git switch topic || git switch -c topic`, of which one will do."""
    return any(switches[number].branch == switch.branch for number in step.only_if.failed if number in switches)
