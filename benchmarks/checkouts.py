"""Giving an import a project's own files, so that a backtest judges as the gates do live.

A scratch checkout stands in for the session's work tree. It starts at the last commit before the session, and takes in
each edit whose content the transcript has. Nothing in it is run.
"""

import subprocess
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

from supervisor.events import ABSENT, Event, FileEdited, FileRead, ProjectSeen, ReachSeen, TreeSeen
from supervisor.evidence.questions import Content, reach_question, sight_questions
from supervisor.observe import git
from supervisor.observe.commit_hooks import checks_in_script
from supervisor.observe.discovery import find_checks
from supervisor.observe.files import text_of
from supervisor.observe.fingerprints import remembered_text
from supervisor.observe.git_process import run_git
from supervisor.observe.reach import analysed, reach_of, sight_of
from supervisor.observe.world import Disk, TranscriptWorld, World
from supervisor.pipeline.importing.past_projects import PastProjects
from supervisor.reach.project_map import ProjectMap
from supervisor.runners.file_kinds import kind_of
from supervisor.shell.surroundings import Script
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.paths import inside, rebased


class Checkout:
    """A scratch clone of a repository."""

    def __init__(self, repository: Path, folder: Path) -> None:
        self.folder = str(folder.resolve())
        self.versions: dict[str, str] = {}  # The digest of each of its files.
        self._repository = str(repository)
        # With no links, no edit can be written outside the folder.
        clone = ["git", "clone", "-q", "--shared", "--no-checkout", "-c", "core.symlinks=false"]
        subprocess.run([*clone, self._repository, self.folder], check=True, capture_output=True)

    def go_to(self, time: float, branch: str) -> None:
        """Check out the last commit before a time: of this branch if it still exists, or else of the main one."""
        for name in (branch, "main", "HEAD"):
            command = ["git", "-C", self._repository, "rev-list", "-1", "--first-parent", f"--before={time:.0f}"]
            commit = subprocess.run([*command, "--end-of-options", name], capture_output=True, text=True).stdout.strip()
            if commit:
                break
        run_git(self.folder, "read-tree", "--reset", commit or "--empty")
        # A mirror may lack the largest files, which is no reason to stop.
        subprocess.run(["git", "-C", self.folder, "checkout-index", "-afq"], capture_output=True)
        run_git(self.folder, "clean", "-fdxq")
        self.versions = git.tracked_files(self.folder)

    def apply(self, edit: FileEdited) -> None:
        path = Path(rebased(edit.path, edit.tree, self.folder))
        text = remembered_text(edit.after)
        if edit.after == ABSENT and path.is_file():
            path.unlink()
            self.versions.pop(str(path), None)
        elif text and not path.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            self.versions[str(path)] = edit.after


def _find_text(content: Content) -> str | None:
    return remembered_text(content.digest)


class _CheckoutFiles:
    """The `ProjectFiles` of a checkout, under the paths that the session's tree had."""

    def __init__(self, checkout: Checkout, tree: str) -> None:
        self.root = tree
        self._folder = checkout.folder
        self._versions = {rebased(path, self._folder, tree): digest for path, digest in checkout.versions.items()}

    def versions(self) -> Mapping[str, Hashable]:
        return self._versions

    def text_of(self, path: str) -> str | None:
        return text_of(rebased(path, self.root, self._folder))


class _CheckoutWorld(TranscriptWorld):
    """The world of a transcript, with the packages and scripts of a checkout."""

    knows_packages = True

    def __init__(self, home: str, project: str, folder: str) -> None:
        super().__init__(home, project)
        self._folder = folder
        self._disk = Disk(home, folder)

    def last_text(self, path: str) -> str | None:
        """Later clients leave a large file's content out of the transcript. It is at least much like the checkout's."""
        tree = self.tree_of(path)
        if not tree:
            return None
        return super().last_text(path) or text_of(rebased(path, tree, self._folder))

    def package_of(self, path: str, runner: str) -> str:
        tree = self.tree_of(path)
        if not tree:
            return ""
        return rebased(self._disk.package_of(rebased(path, tree, self._folder), runner), self._folder, tree)

    def script(self, folder: str, launcher: str, task: str) -> Script | None:
        tree = self.tree_of(folder)
        script = self._disk.script(rebased(folder, tree, self._folder), launcher, task) if tree else None
        if script is None:
            return None
        return Script(script.body, rebased(script.folder, self._folder, tree))


class ProjectsWithCheckout(PastProjects):
    """Surveys the checkout where a live session would survey its tree."""

    def __init__(self, checkout: Checkout) -> None:
        super().__init__()
        self.checkout = checkout
        self._worlds: dict[str, World] = {}
        self._map = ProjectMap()
        self._mapped_tree = ""

    def start_session(self, time: float, branch: str) -> None:
        self.checkout.go_to(time, branch)
        self._worlds.clear()

    def world_of(self, state: Session) -> World:
        context = state.context
        if context.project not in self._worlds:
            self._worlds[context.project] = _CheckoutWorld(context.home, context.project, self.checkout.folder)
        return self._worlds[context.project]

    def learn_from(self, events: Sequence[Event], state: Session) -> Sequence[Event]:
        answers = list(super().learn_from(events, state))
        for event in events:
            if isinstance(event, FileRead) and state.context.project not in state.checks.hook_steps:
                answers += self._describe_commit_hook(state)
            if isinstance(event, FileEdited) and event.tree and self._is_the_repository(state, event.tree):
                self.checkout.apply(event)
                change = state.edits.changes[event.path]
                if change.ignored is None and kind_of(change.path) != "prose":
                    answers.append(self._describe_project(state, change))
        for question in sight_questions(state):
            if self._is_the_repository(state, question.check.tree):
                files = self._mapped(question.check.tree)
                answers.append(sight_of(question, self._map, files))
        return answers

    def reach_for(self, state: Session) -> Sequence[Event]:
        changes = [change for change in state.edits.changes.values() if kind_of(change.path) == "code"]
        news = []
        for tree in dict.fromkeys(change.tree for change in changes):
            if not self._is_the_repository(state, tree):
                continue
            self._mapped(tree)
            for question in (reach_question(state, change) for change in changes if change.tree == tree):
                reach = reach_of(question, self._map, self.world_of(state), _find_text)
                if reach != state.reach.get(reach.path):
                    news.append(reach)
        if not news:
            return []
        return [ReachSeen(files=tuple(news))]

    def _is_the_repository(self, state: Session, tree: str) -> bool:
        """A session may work in another project, or start in a subfolder. Then its files are not the checkout's."""
        paths = [path for path in state.files if inside(path, tree)]
        paths += [path for files in state.reads.by_agent.values() for path in files if inside(path, tree)]
        return any(rebased(path, tree, self.checkout.folder) in self.checkout.versions for path in paths)

    def _mapped(self, tree: str) -> _CheckoutFiles:
        if tree != self._mapped_tree:
            self._map = ProjectMap()
            self._mapped_tree = tree
        files = _CheckoutFiles(self.checkout, tree)
        self._map.refresh(files)
        return files

    def _describe_commit_hook(self, state: Session) -> list[TreeSeen]:
        """Of hooks, a repository holds only husky's. The next call's end drops the rest of this view of the tree."""
        tree = state.context.project
        script = text_of(f"{self.checkout.folder}/.husky/pre-commit")
        if not script or not self._is_the_repository(state, tree):
            return []
        steps = tuple(checks_in_script(script, tree, self.world_of(state)))
        return [TreeSeen(tree=tree, hook_checks=bool(steps), hook_steps=steps)]

    def _describe_project(self, state: Session, change: Change) -> ProjectSeen:
        folder = self.checkout.folder
        path = rebased(change.path, change.tree, folder)
        checks = [found for found in state.found_checks.get(change.tree, ()) if inside(change.path, found.root)]
        for found in find_checks(folder, [path], state.context.home):
            in_tree = found.model_copy(update={"root": rebased(found.root, folder, change.tree)})
            checks.append(analysed(in_tree, self.world_of(state)))
        ignored = [change.path] if git.ignored_among(folder, [path]) else []
        return ProjectSeen(tree=change.tree, paths=(change.path,), ignored=tuple(ignored), checks=tuple(checks))
