"""Writing a receipt, and saying what it holds and how to publish it."""

import shlex
from collections import Counter

from supervisor.cli.commit_proofs import current_repository, explain_git_error, explaining_git_errors, ways_to_mend
from supervisor.cli.output import print_json, say
from supervisor.cli.settling import settle_if_logged
from supervisor.files.places import Places
from supervisor.observe.git_process import GitError, run_git
from supervisor.proof.commits import prove
from supervisor.proof.ranges import short_id
from supervisor.proof.receipts.issuing import Issued, branch_of, issue_receipt
from supervisor.proof.receipts.notes import NOTES_REF, receipts_in
from supervisor.proof.receipts.privacy import Scrubber
from supervisor.proof.results import RangeProof
from supervisor.text.wording import counted, listed, one_line


def keep_receipt(revision: str, *, as_json: bool) -> None:
    places = Places.from_environment()
    tree = current_repository()
    with explaining_git_errors(tree):
        branch = branch_of(tree, revision)
        settle_if_logged(places)
        try:
            issued = issue_receipt(branch, places, Scrubber.for_this_machine(tree))
        except GitError as error:
            raise explain_git_error(error, "No receipt was kept, as git failed") from None
        proof = prove(branch, places, receipts_in(branch).files)
        push = f"git push {shlex.quote(_remote_of(tree))} {NOTES_REF}"

    if as_json:
        print_json(
            {
                "ref": NOTES_REF,
                "commit": branch.head,
                "tree": issued.receipt.tree,
                "base": branch.base,
                "updated": issued.is_update,
                "verified": proof.is_verified,
                "unverified": [file.path for file in proof.findings],
                "files": [entry.model_dump(mode="json") for entry in issued.receipt.files],
                "push": push,
            }
        )
    else:
        _print_receipt(issued, proof, push)


def _print_receipt(issued: Issued, proof: RangeProof, push: str) -> None:
    branch = issued.branch
    verb = "Updated the" if issued.is_update else "Kept a"
    levels = Counter(entry.unneeded or entry.evidence for entry in issued.receipt.files)
    holds = listed((f"{number:,} {level}" for level, number in levels.most_common()), limit=len(levels))
    if holds:
        say(f"{verb} receipt for {short_id(branch.head)}, on {counted(levels.total(), 'file')}: {holds}.", "strong")
    else:
        say(f"{verb} receipt for {short_id(branch.head)}. No check is on record for any of its files.", "strong")
    if issued.replaced_fault:
        say(f"It takes the place of a note that {issued.replaced_fault}. `git log -p {NOTES_REF}` still has that.")
    if proof.findings:
        files = listed(f"{one_line(file.path)} ({file.evidence})" for file in proof.findings)
        say(f"Not verified in its {counted(len(branch.commits), 'commit')}: {files}.", "bad")
        if left_out := sorted({one_line(path) for file in proof.findings for path in file.left_out}):
            say(f"The tests ran with changes that it lacks, in {listed(left_out)}.")
        say(f"{' '.join(ways_to_mend(proof))} Then run this again.")
    say("A receipt is this machine's word, and no signature. Nothing was pushed. To publish it:")
    say(f"  {push}")


def _remote_of(tree: str) -> str:
    remotes = run_git(tree, "remote")[0].split()
    if not remotes or "origin" in remotes:
        return "origin"
    return remotes[0]
