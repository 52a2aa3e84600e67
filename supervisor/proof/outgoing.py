"""Which commits a push, a pull request or a package would publish, and what is in doubt about them.

    a push           the commits that no remote's branch has
    a pull request   those that its base branch lacks
    a package        those since the last tag, for the files in its folder

Nobody answers for a commit that has reached a main branch, or that someone else wrote and has published. Nor for a
repository's first commit, which takes in what was there before. A file of such a commit is in doubt only if a check
is known to have failed on it, or if this session changed it. All of this runs in the worker.
"""

from collections.abc import Sequence
from typing import NamedTuple

from supervisor.events import ABSENT, CommitsSeen, DoubtedFile, Step
from supervisor.files.places import Places
from supervisor.observe import git, git_digests
from supervisor.observe.commit_hooks import checks_in_hook, checks_in_script
from supervisor.observe.discovery import find_checks
from supervisor.observe.files import facts_of
from supervisor.observe.git_process import run_git
from supervisor.observe.obstacles import Obstructed
from supervisor.observe.reach import analysed
from supervisor.observe.world import Disk
from supervisor.proof.commits import prove
from supervisor.proof.ranges import (
    RECENT_HISTORY,
    CommitRange,
    commits_beyond,
    main_branches,
    refs_matching,
    short_id,
    start_of,
    steps_within,
)
from supervisor.proof.results import FileProof
from supervisor.runners.languages import is_for_language_of
from supervisor.shell.publishing import HEAD, Publication
from supervisor.text.errors import UserError
from supervisor.text.paths import inside

MAX_LISTED = 200  # Files in one event.
MAX_TIPS = 8  # Branches and tags of one push.
_NO_ACCUSATION = ("unknown", "waived")
_RUNS_PACKAGE_SCRIPTS = ("npm", "pnpm", "yarn", "bun")
_SCRIPTS_BEFORE_PUBLISHING = ("prepublishOnly", "prepack")


class Publisher(NamedTuple):
    """The session that is about to publish."""

    session: str
    changed: frozenset[str]  # The paths of the files that it has edited.
    home: str


def describe_outgoing(tree: str, publication: Publication, publisher: Publisher, places: Places) -> CommitsSeen:
    """Look up the evidence on what one step would publish. Raises GitError and Obstructed."""
    head = git.object_named(tree, HEAD)
    tips = _tips_of(tree, publication)
    proofs: list[FileProof] = []
    doubted: list[FileProof] = []
    since = ""
    for tip in tips:
        try:
            commits = commits_beyond(tree, tip, _known_before(tree, publication, tip), name=short_id(tip))
            proof = prove(commits, places)
        except UserError as error:
            raise Obstructed(tree, "git", str(error)) from None
        proofs += proof.files
        if proof.has_log and (files := _answered_for(proof.findings, commits, publication, publisher)):
            doubted += files
            since = since or start_of(commits)

    doubted = sorted(_with_a_mend(doubted, tree, publisher.home), key=_gravest_first)
    failing = [file for file in doubted if file.evidence == "failing"]
    failing = [file for file in failing if not file.has_waived_failure] or failing
    failures = [file.run for file in failing if file.run]
    seen = CommitsSeen(
        step=publication.step,
        tree=tree,
        files=_as_logged(doubted[:MAX_LISTED], tree),
        since=since,
        unlisted=sum(not file.has_waived_failure for file in doubted[MAX_LISTED:]),
        uncommitted=_uncommitted_changes(tree, publication, publisher),
        left_out=_left_out(tree, proofs),
        hook_steps=_checks_run_first(tree, publication, publisher.home),
        includes_head=head in tips or HEAD in publication.revisions,
        is_own_work=bool(tips) and all(_is_own_work(file, tree, publisher) for file in proofs),
    )
    if not failures:
        return seen
    latest = max(failures, key=lambda run: run.time)
    failure = {"failed_command": latest.command, "failed_kind": latest.kind, "failed_tests": latest.failing}
    return seen.model_copy(update=failure)


def _gravest_first(file: FileProof) -> tuple[bool, bool]:
    return file.has_waived_failure, file.evidence != "failing"


def _tips_of(tree: str, publication: Publication) -> list[str]:
    """The commits that its revisions name. A name that git does not know gives none, as the step will fail."""
    tips = []
    for revision in publication.revisions:
        if "*" in revision:
            pattern = f"--glob={revision}"
            unpublished = set(_commits(tree, pattern, "--not", "--remotes"))
            tips += [tip for tip in _commits(tree, "--no-walk", pattern) if tip in unpublished]
        elif tip := git.object_named(tree, f"{revision}^{{commit}}"):
            tips.append(tip)
    return list(dict.fromkeys(tips))[:MAX_TIPS]


def _known_before(tree: str, publication: Publication, tip: str) -> list[str]:
    """What marks the start of the work, as arguments for `commits_beyond`."""
    if publication.kind == "package":
        tags = refs_matching(tree, f"--merged={tip}", f"--no-contains={tip}", "--sort=-creatordate", "refs/tags")
        return tags[:1] or [RECENT_HISTORY]
    if publication.kind == "push" and refs_matching(tree, "--count=1", "refs/remotes"):
        return ["--remotes"]
    if publication.base:
        for branches in ("refs/remotes/*", "refs/heads"):
            if base := refs_matching(tree, f"{branches}/{publication.base}"):
                return base
    return main_branches(tree, tip) or [RECENT_HISTORY]


def _answered_for(
    findings: Sequence[FileProof], commits: CommitRange, publication: Publication, publisher: Publisher
) -> list[FileProof]:
    tree = commits.tree
    findings = [file for file in findings if file.evidence not in _NO_ACCUSATION]
    if publication.kind == "package":
        findings = [file for file in findings if inside(f"{tree}/{file.path}", publication.folder)]
    if not findings:
        return []
    own_paths = {file.path for file in steps_within(commits._replace(commits=_own_among(commits, publication)))}
    return [
        file
        for file in findings
        if file.path in own_paths or file.evidence == "failing" or f"{tree}/{file.path}" in publisher.changed
    ]


def _own_among(commits: CommitRange, publication: Publication) -> tuple[str, ...]:
    """The commits that the publisher answers for."""
    tree = commits.tree
    after_the_first = ("--min-parents=1", f"--max-count={len(commits.commits)}", commits.head)
    own = set(_commits(tree, *after_the_first, "--not", "--remotes"))
    address = run_git(tree, "config", "user.email")[0]
    if address and publication.kind != "push":
        by_the_user = ("--fixed-strings", "--regexp-ignore-case", f"--author=<{address}>")
        own.update(_commits(tree, *by_the_user, *after_the_first, "--not", *main_branches(tree, commits.head)))
    return tuple(commit for commit in commits.commits if commit in own)


def _with_a_mend(files: Sequence[FileProof], tree: str, home: str) -> list[FileProof]:
    """Each file once, less the unchecked ones for which no check is known: nobody could act on a warning of those."""
    disk = Disk(home, tree)
    found = find_checks(tree, [f"{tree}/{file.path}" for file in files[:MAX_LISTED]], home)
    checks = [check for each in found if (check := analysed(each, disk).check)]

    def has_a_mend(file: FileProof) -> bool:
        path = f"{tree}/{file.path}"
        has_check = any(inside(path, check.root) and is_for_language_of(check, path) for check in checks)
        return file.evidence == "failing" or (file.is_checkable and has_check)

    return list({(file.path, file.blob): file for file in files if has_a_mend(file)}.values())


def _as_logged(files: Sequence[FileProof], tree: str) -> tuple[DoubtedFile, ...]:
    if not files:
        return ()
    # A file's digest may differ from its blob's though git calls it unchanged, as where line ends are converted.
    uncommitted = git.status_of(tree).committed
    indexed = git.tracked_files(tree)
    logged = []
    for file in files:
        path = f"{tree}/{file.path}"
        digest = git_digests.of_objects(tree, {path: file.blob or ABSENT})[path]
        is_checked_out = path not in uncommitted and path in indexed and file.blob.startswith(indexed[path])
        is_in_work_tree = is_checked_out or facts_of(path).digest == digest
        logged.append(
            DoubtedFile(
                path=path,
                digest=digest,
                is_failing=file.evidence == "failing",
                is_waived=file.has_waived_failure,
                is_in_work_tree=is_in_work_tree,
            )
        )
    return tuple(logged)


def _uncommitted_changes(tree: str, publication: Publication, publisher: Publisher) -> tuple[str, ...]:
    if publication.kind != "package" or not publisher.changed:
        return ()
    return tuple(sorted(publisher.changed.intersection(git.status_of(tree).committed))[:MAX_LISTED])


def _left_out(tree: str, proofs: Sequence[FileProof]) -> tuple[str, ...]:
    """Only those that can still be committed."""
    paths = {f"{tree}/{path}" for file in proofs for path in file.left_out}
    if not paths:
        return ()
    return tuple(sorted(paths.intersection(git.status_of(tree).committed))[:MAX_LISTED])


def _is_own_work(file: FileProof, tree: str, publisher: Publisher) -> bool:
    if file.run:
        return file.run.session == publisher.session
    return not file.is_finding or (file.evidence == "unchecked" and f"{tree}/{file.path}" in publisher.changed)


def _checks_run_first(tree: str, publication: Publication, home: str) -> tuple[Step, ...]:
    """Those of the repository's `pre-push` hook, or of the scripts that a package's manifest runs beforehand."""
    steps: list[Step] = []
    if publication.kind == "push":
        steps += checks_in_hook(tree, home, "pre-push")
    elif publication.program in _RUNS_PACKAGE_SCRIPTS:
        disk = Disk(home, tree)
        for task in _SCRIPTS_BEFORE_PUBLISHING:
            if script := disk.script(publication.folder, publication.program, task):
                steps += checks_in_script(script.body, script.folder, disk)
    return tuple(steps)


def _commits(tree: str, *revisions: str) -> list[str]:
    return run_git(tree, "rev-list", *revisions, "--")[0].split()
