"""Finding and printing the evidence on a range of commits."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from supervisor.cli.output import ago, say
from supervisor.cli.settling import settle_if_logged
from supervisor.files.places import Places, tilde
from supervisor.observe import git
from supervisor.observe.git_process import GitError
from supervisor.proof.commits import prove
from supervisor.proof.ranges import CommitRange, range_named, short_id
from supervisor.proof.receipts.notes import receipts_in
from supervisor.proof.results import OUT_OF_REACH, FileProof, RangeProof
from supervisor.reports.commit_proofs import files_that_owe, grounds, headline, name_of, remarks
from supervisor.text.errors import UserError
from supervisor.text.wording import listed, one_line, printable

_MAX_NAME_COLUMN = 48


def current_repository() -> str:
    """The top of the work tree that the command is run in."""
    folder = os.path.realpath(os.getcwd())
    tree = git.enclosing_repository(folder)
    if not tree:
        raise UserError(f"{tilde(folder)} is in no git repository that has a work tree. Run this inside the project.")
    return tree


@contextmanager
def explaining_git_errors(tree: str) -> Iterator[None]:
    try:
        yield
    except GitError as error:
        raise explain_git_error(error, f"Git cannot read {tilde(tree)}") from None


def explain_git_error(error: GitError, outcome: str) -> UserError:
    if "promisor remote" in error.message:
        return UserError(f"{outcome}: this partial clone lacks contents, and we fetch none. Clone without `--filter`.")
    return UserError(f"{outcome}: {one_line(error.message, 300)}")


def proof_of_range(name: str) -> RangeProof:
    places = Places.from_environment()
    tree = current_repository()
    with explaining_git_errors(tree):
        commits = range_named(tree, name)
        settle_if_logged(places)
        receipts = receipts_in(commits)
        proof = prove(commits, places, receipts.files)
    proof = replace(proof, has_receipt=bool(receipts.commits), receipt_problems=tuple(receipts.problems))
    if not proof.is_verified:
        for problem in proof.policy_problems:
            say(tilde(problem), "doubt", to_stderr=True)
    if not proof.files:
        raise UserError(f"The commits of `{name}`, taken together, change no file. There is nothing to verify.")
    return proof


def print_proof(proof: RangeProof) -> None:
    say(headline(proof, _plain), "strong")
    files = files_that_owe(proof)
    names = [name_of(file, _plain) for file in files]
    width = min(max(map(len, names), default=0), _MAX_NAME_COLUMN)
    for file, name in zip(files, names, strict=True):
        say(f"  {file.evidence:<9}  {name:<{width}}  {grounds(file, _plain, ago)}".rstrip(), _tone_of(file))
    for remark in remarks(proof, _plain):
        say(remark)
    if proof.findings and not proof.has_records and not proof.receipt_problems:
        say("`git fetch origin refs/notes/supervisor:refs/notes/supervisor` brings the receipts, if there are any.")
    else:
        for mend in ways_to_mend(proof):
            say(mend)


def ways_to_mend(proof: RangeProof) -> Iterator[str]:
    """What to do about the files that are not verified, a sentence each."""
    beyond = [file for file in proof.findings if not file.is_checkable or file.remark == OUT_OF_REACH]
    if any(file.left_out for file in proof.findings):
        yield "Commit those changes too. If they do not belong, put them aside with `git stash -u` and check again."
    if len(beyond) < len(proof.findings):
        yield _way_to_check(proof.commits)
    if beyond:
        names = listed((_plain(file.path) for file in beyond), limit=3)
        yield f"No known check reaches {names}. Add one, or list what needs none under `exempt` in .supervisor.toml."


def _way_to_check(commits: CommitRange) -> str:
    start, dots, _ = commits.name.partition("..")
    with explaining_git_errors(commits.tree):
        is_checked_out = git.object_named(commits.tree, "HEAD") == commits.head
        if commits.base == git.empty_tree(commits.tree):
            return "They start at the first commit. With their last one checked out, run `supervisor check --all`."
    if not (dots and start and is_checked_out):
        start = short_id(commits.base)
    command = f"`supervisor check --since {shlex.quote(start)}`"
    if is_checked_out:
        return f"{command} runs what they owe."
    return f"With {short_id(commits.head)} checked out, {command} runs what they owe."


def _plain(text: str) -> str:
    """A line break in a name must not start what looks like another file's line."""
    return printable(text).replace("\n", "\\n")


def _tone_of(file: FileProof) -> str:
    if file.is_finding:
        return "bad"
    if file.is_enough:
        return "good"
    return "doubt"
