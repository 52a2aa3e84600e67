"""What is different when git runs `supervisor check` as a hook of a commit."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from supervisor.observe import git
from supervisor.observe.git_process import GitError
from supervisor.text.errors import UserError
from supervisor.text.options import names
from supervisor.text.paths import inside

# What `git rev-parse --local-env-vars` lists, and what `git commit` adds of its author and its editor.
_OF_THE_HOOKS_REPOSITORY = names(
    "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_CONFIG GIT_CONFIG_PARAMETERS GIT_OBJECT_DIRECTORY GIT_DIR GIT_WORK_TREE "
    "GIT_IMPLICIT_WORK_TREE GIT_GRAFT_FILE GIT_INDEX_FILE GIT_NO_REPLACE_OBJECTS GIT_REPLACE_REF_BASE GIT_PREFIX "
    "GIT_INTERNAL_SUPER_PREFIX GIT_SHALLOW_FILE GIT_COMMON_DIR GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_AUTHOR_DATE"
)


class Commit(NamedTuple):
    """The files of a commit that is being made."""

    staged: frozenset[str]
    partly_staged: frozenset[str]  # Those of them that the work tree has with another content.


def environment_for_checks(variables: Mapping[str, str]) -> dict[str, str]:
    """The caller's environment, less what git sets for a hook.

    With those variables, a test that runs git in a scratch repository would write to the user's own.
    """
    if "GIT_INDEX_FILE" not in variables and "GIT_DIR" not in variables:
        return dict(variables)
    return {name: value for name, value in variables.items() if name not in _OF_THE_HOOKS_REPOSITORY}


def commit_under_way(tree: str, variables: Mapping[str, str]) -> Commit | None:
    """The commit whose hook has these variables, if it is one of this tree. Raises UserError.

    `git commit -a` and `git commit FILE` give their hooks an index of their own, so the usual one does not tell.
    """
    if "GIT_INDEX_FILE" not in variables or not git.is_repository(tree):
        return None
    index_file = os.path.realpath(os.path.join(tree, variables["GIT_INDEX_FILE"]))
    if not inside(index_file, os.path.realpath(git.git_folder(tree))):
        return None
    try:
        status = git.status_of(tree, index_file=index_file)
    except GitError as error:
        raise UserError(f"Git cannot tell what goes into this commit: {error.message}") from None
    staged = frozenset(status.staged)
    return Commit(staged, partly_staged=staged.intersection([*status.modified, *status.untracked]))
