"""The packages that depend on a changed file's own, and that no check has run in since it got its content."""

import posixpath
from collections.abc import Hashable, Iterable, Mapping, Sequence

from supervisor.events import Check
from supervisor.observe import git
from supervisor.observe.git_process import run_git
from supervisor.proof.accounts import ANY_TREE, Account
from supervisor.proof.blobs import Blobs
from supervisor.proof.ranges import CommitRange
from supervisor.reach.index import FileIndex
from supervisor.reach.names import is_fixture
from supervisor.reach.packages import dependents_of, manifest_endings, package_folder_of
from supervisor.reach.workspaces import picked_folders
from supervisor.runners.languages import is_for_language_of, language_of
from supervisor.runners.recognition import place_of
from supervisor.text.paths import inside, relative


class _Manifests:
    """The `ProjectFiles` of a commit, of which only the manifests for some languages are there."""

    root = ANY_TREE

    def __init__(self, commits: CommitRange, languages: Iterable[str]) -> None:
        self._blobs = Blobs(commits.tree)
        self._blob_by_path: dict[str, str] = {}
        endings = {ending for language in languages for ending in manifest_endings(language)}
        if not endings:
            return
        pathspecs = [f"*{ending.removeprefix('/')}" for ending in endings]
        empty_tree = git.empty_tree(commits.tree)
        entries = run_git(commits.tree, "diff-tree", "-r", "-z", empty_tree, commits.head, "--", *pathspecs)
        for details, name in zip(entries[::2], entries[1::2], strict=True):  # `:0 MODE 0 ID A`, then the name
            if not is_fixture(name):
                self._blob_by_path[f"{ANY_TREE}/{name}"] = details.split()[3]

    @property
    def has_several_packages(self) -> bool:
        return len({posixpath.dirname(path) for path in self._blob_by_path}) > 1

    def versions(self) -> Mapping[str, Hashable]:
        return self._blob_by_path

    def text_of(self, path: str) -> str | None:
        self._blobs.load(self._blob_by_path.values())
        return self._blobs.text(self._blob_by_path[path])


def unchecked_dependents(commits: CommitRange, accounts: Mapping[str, Sequence[Account]]) -> dict[str, tuple[str, ...]]:
    """For some paths, each with the accounts of its content, the folders of those packages."""
    manifests = _Manifests(commits, {language_of(path) for path in accounts})
    if not manifests.has_several_packages:
        return {}
    index = FileIndex(manifests)
    index.refresh(manifests)
    return {path: _unchecked_for(index, f"{ANY_TREE}/{path}", its_accounts) for path, its_accounts in accounts.items()}


def _unchecked_for(index: FileIndex, path: str, accounts: Sequence[Account]) -> tuple[str, ...]:
    language = language_of(path)
    own_folder = package_folder_of(index, language, path)
    if not own_folder:
        return ()
    checks = {run.event.check for account in accounts for run in account.passes}
    checks = {check for check in checks if check.kind != "lint" and is_for_language_of(check, path)}
    unchecked = []
    for folder in sorted(dependents_of(index, language, own_folder)):
        is_workspace = inside(own_folder, folder)  # It names its members, and has no code of theirs.
        if not is_workspace and not any(_runs_in(index, language, check, folder) for check in checks):
            unchecked.append(relative(folder, ANY_TREE))
    return tuple(unchecked)


def _runs_in(index: FileIndex, language: str, check: Check, folder: str) -> bool:
    if check.packages:
        picked = picked_folders(index, language, check)
        return picked is None or folder in picked
    places = [place_of(target) for target in check.targets] or [check.root]
    return any(inside(folder, place) or inside(place, folder) for place in places)
