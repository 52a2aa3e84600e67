"""Which checks a past project had. Its files cannot be asked, so they are those that were seen to run in it."""

from collections.abc import Iterable

from supervisor.events import Check, CheckRan, Event, FileEdited, FoundCheck, ProjectSeen
from supervisor.runners.recognition import SCRIPT_RUNNER
from supervisor.runners.traits import checks_only_named_files, whole_command_of
from supervisor.state.session import Session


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
            known_to_session = state.found_checks.get(tree, {})
            new_checks = tuple(check for check in self._by_tree.get(tree, {}).values() if check not in known_to_session)
            if new_checks:
                projects_seen.append(ProjectSeen(tree=tree, checks=new_checks))
        return projects_seen

    def _remember(self, check: Check) -> None:
        """A run of a whole package gives the very command. Until there is one, the runner's usual spelling will do."""
        by_runner = self._by_tree.setdefault(check.tree, {})
        if check.invocation and check.selects_whole_package:
            command = check.invocation
        elif _is_project_wide(check.runner) and check.runner not in by_runner:
            command = whole_command_of(check)
        else:
            return
        whole = check.model_copy(
            update={"targets": (check.root,), "filters": (), "packages": (), "invocation": command}
        )
        by_runner[check.runner] = FoundCheck(command=command, kind=check.kind, root=check.tree, check=whole)


def _is_project_wide(runner: str) -> bool:
    """A test script, or a checker of single files, says nothing about how the project as a whole is checked."""
    return runner != SCRIPT_RUNNER and not checks_only_named_files(runner)
