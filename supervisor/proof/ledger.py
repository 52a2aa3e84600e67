"""The accounts of one repository's files, from any of its worktrees."""

import os
from collections.abc import Iterable
from pathlib import Path

from supervisor.events import ABSENT
from supervisor.observe import git
from supervisor.observe.files import text_of
from supervisor.proof.accounts import Account
from supervisor.proof.projection import Projection


class Ledger:
    """The same bytes in another project, or at another path, prove nothing. Without a projection it is empty."""

    def __init__(self, tree: str, projection: Projection | None) -> None:
        self._projection = projection
        self._repository = git.repository_of(tree)
        self._is_own_by_folder = {tree: True, self._repository: True}
        self._by_digest: dict[str, list[Account]] = {}

    def load(self, digests: Iterable[str]) -> None:
        """Fetch the accounts of many contents at once."""
        wanted = set(digests).difference(self._by_digest)
        if self._projection and wanted:
            for digest, accounts in self._projection.accounts(wanted, self._is_own_folder).items():
                self._by_digest[digest] = [account for account in accounts if self._is_own(account)]

    def of_content(self, path: str, digest: str) -> list[Account]:
        return [account for account in self._filed_under(path, digest) if account.digest != ABSENT]

    def of_deletion(self, path: str, digest: str) -> list[Account]:
        """Those of sessions that took away a file which had had this content."""
        return [account for account in self._filed_under(path, digest) if account.digest == ABSENT]

    def _filed_under(self, path: str, digest: str) -> list[Account]:
        self.load([digest])
        return [account for account in self._by_digest.get(digest, ()) if account.path == path]

    def _is_own(self, account: Account) -> bool:
        if account.repository:
            return account.repository == self._repository
        return self._is_own_folder(account.tree)

    def _is_own_folder(self, folder: str) -> bool:
        if folder not in self._is_own_by_folder:
            self._is_own_by_folder[folder] = self._is_own_tree(folder)
        return self._is_own_by_folder[folder]

    def _is_own_tree(self, tree: str) -> bool:
        """For a session that did not log its repository. A worktree that is gone counts if it lay in this one."""
        if os.path.isdir(tree):
            return git.repository_of(tree) == self._repository
        pointers = Path(self._repository).glob("worktrees/*/gitdir")
        if any((text_of(str(pointer)) or "").strip() == f"{tree}/.git" for pointer in pointers):
            return True
        around = git.enclosing_repository(tree)
        return bool(around) and git.repository_of(around) == self._repository
