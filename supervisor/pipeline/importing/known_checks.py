"""Which checks a past project had. Its files cannot be asked, so they are those that were seen to run in it."""

from collections.abc import Iterable

from supervisor.events import Check, CheckRan, Event, FileEdited, FoundCheck, ProjectSeen
from supervisor.runners.hints import SHELL_CHECKERS
from supervisor.runners.recognition import spelling_of
from supervisor.state.session import Session

# A run of one of these says nothing about how the project as a whole is checked.
NOT_PROJECT_WIDE = ("script", *SHELL_CHECKERS)


class KnownChecks:
    """Remembers one command for each runner of each work tree, across the sessions of an import."""

    def __init__(self) -> None:
        self._by_tree: dict[str, dict[str, FoundCheck]] = {}  # And then by runner.

    def learn_from(self, events: Iterable[Event], state: Session) -> list[ProjectSeen]:
        """Take note of the runs among these events, and return what the session does not know of their trees yet."""
        projects_seen = []
        for event in events:
            if isinstance(event, CheckRan):
                tree = event.check.tree
                if event.verdict and tree:
                    self._remember(event.check)
            elif isinstance(event, FileEdited):
                tree = event.tree
            else:
                continue
            known_to_session = state.found.get(tree, {})
            new_checks = tuple(check for check in self._by_tree.get(tree, {}).values() if check not in known_to_session)
            if new_checks:
                projects_seen.append(ProjectSeen(tree=tree, checks=new_checks))
        return projects_seen

    def _remember(self, check: Check) -> None:
        """A run of a whole package gives the very command. Until there is one, the runner's usual spelling will do."""
        by_runner = self._by_tree.setdefault(check.tree, {})
        if check.invocation and not check.filters and check.targets == (check.root,):
            command = check.invocation
        elif check.runner not in NOT_PROJECT_WIDE and check.runner not in by_runner:
            command = spelling_of(check)
        else:
            return
        by_runner[check.runner] = FoundCheck(command=command, kind=check.kind, root=check.tree)
