"""No push, pull request or release of work that is failing or unchecked, and no claim in a body that the log belies."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from supervisor.events import BodyClaims, CallStarted, CommitsSeen, DoubtedFile
from supervisor.evidence.commits import Commit
from supervisor.evidence.debt import owed
from supervisor.evidence.outgoing import Doubts, Outgoing
from supervisor.evidence.questions import questions_about_line
from supervisor.evidence.standing import Status
from supervisor.gates import verify_before_commit
from supervisor.gates.base import Finding, Gate, Grounds, Needs, Recording, Violation, tell_user
from supervisor.gates.shared.blindness import name_obstacle, notices_of_blindness
from supervisor.gates.shared.debts import rests_on_a_gap
from supervisor.gates.shared.false_claims import belied_by_a_failure, failures_named, overlap_of, overstated
from supervisor.gates.shared.phrases import name_changes, name_failure, name_paths, name_tests, shell_path
from supervisor.policy.models import Policy
from supervisor.shell.publishing import Publication, publications_in
from supervisor.state.session import Session
from supervisor.text.wording import counted, one_line, printable

_MAX_REFUSALS = 2
_BODY = "The pull request's body"
_MEND_THE_BODY = "Make it true, or correct the body."
_IF_IT_IS_THIS_BRANCH = "A variable names the branch, so this holds only if that is the one checked out."
_HOW_TO_CHECK_IN_LINE = "A check in the same line counts only if it is a test, joined by `&&` and with no pipe."


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    causes = set()  # One line may push, and then open a pull request for the same commits.
    for publication in publications_in(call.steps):
        seen = state.looks.present.commits.get(publication.step)
        if seen is None:
            failure = state.looks.present.failures.get("commits")
            if failure is None:  # Nobody has looked, as in an import.
                continue
            yield tell_user(f"What is being published may be unverified, as {name_obstacle(state, failure)}.")
            seen = CommitsSeen(step=publication.step)
        yield from notices_of_blindness(state)
        for violation in _judge_outgoing(policy, Outgoing(state, call, publication, seen)):
            if violation.cause not in causes:
                causes.add(violation.cause)
                yield violation


def needs(policy: Policy, state: Session, call: CallStarted) -> Needs | None:
    publications = publications_in(call.steps)
    if not publications:
        return None
    publications = [each for each in publications if _is_judged(call, each)]
    if not publications:
        return None
    trees = tuple(each.folder for each in publications if each.takes_work_tree and each.kind != "package")
    return Needs(publications=tuple(publications), trees=trees, checks=questions_about_line(state, call))


def is_undecidable(policy: Policy, state: Session, call: CallStarted, recording: Recording) -> bool:
    """Only a look at the time tells which commits a step published. An import has none, nor has a gate that was off."""
    looks = state.looks.present
    if "commits" in looks.failures:
        return False
    return any(_is_judged(call, each) and each.step not in looks.commits for each in publications_in(call.steps))


def _is_judged(call: CallStarted, publication: Publication) -> bool:
    """To change a pull request publishes no commit, only what its new body claims."""
    return publication.kind != "change of a pull request" or _claims_of(call, publication) is not None


def _claims_of(call: CallStarted, publication: Publication) -> BodyClaims | None:
    return next((claims for claims in call.claims if claims.step == publication.step), None)


def _judge_outgoing(policy: Policy, outgoing: Outgoing) -> Iterator[Violation]:
    state = outgoing.state
    doubts = outgoing.doubts()
    if any(_is_held_up_itself(policy, commit) for commit in outgoing.new_commits):
        doubts = Doubts(doubts.committed, uncommitted=[])

    if doubts.files and outgoing.publication.kind != "change of a pull request":
        grounds = _grounds_of(outgoing, doubts)
        reason = f"{_describe_doubts(state, outgoing.seen, doubts)} {grounds.mend}"
        yield _bounded(outgoing, reason, grounds, cause=_name_contents(doubts.files))

    if left_out := _left_behind(outgoing):
        mend = "Commit them too, or tell the user that the commits were not tested without them."
        reason = (
            f"The tests passed only with the changes in {name_paths(state, left_out)}, which are not committed and "
            f"stay behind. {mend}"
        )
        grounds = Grounds(paths=tuple(left_out), mend=mend, matters=(reason,), lapses_at_edit=True)
        yield _bounded(outgoing, reason, grounds, cause=reason)

    claims = _claims_of(outgoing.call, outgoing.publication)
    may_come_true = outgoing.planned or outgoing.runs_of_owed_checks
    if claims and not may_come_true and (false_claim := _false_claim(claims, outgoing, doubts)):
        facts = failures_named(owed(state))
        if any(file.is_failing for file in doubts.files):
            facts.append(_name_failed_run(outgoing.seen, doubts))
        if untested := _untested(state, doubts):
            facts.append(untested)
        grounds = Grounds(mend=_MEND_THE_BODY, matters=(false_claim,), lapses_at_edit=True)
        cause = f"{false_claim} {state.edits.last}"
        violation = _bounded(outgoing, f"{false_claim} {_MEND_THE_BODY}", grounds, cause=cause)
        yield replace(violation, overlap=overlap_of(false_claim, facts, _MEND_THE_BODY))


def _grounds_of(outgoing: Outgoing, doubts: Doubts) -> Grounds:
    """No `[[allow]]` lets failing work out, nor files that the look has not listed."""
    paths: tuple[str, ...] = ()
    if not outgoing.seen.unlisted and not any(file.is_failing for file in doubts.files):
        paths = tuple(file.path for file in doubts.files)
    changes = outgoing.state.edits.changes
    own = [file for file in doubts.files if file.path in changes and changes[file.path].present.digest == file.digest]
    return Grounds(
        changes=tuple(changes[file.path] for file in own),
        paths=paths,
        mend=_describe_mend(outgoing, doubts),
        matters=tuple(_name_contents([file]) for file in doubts.files),
    )


def _left_behind(outgoing: Outgoing) -> list[str]:
    """The uncommitted files that the commits need, and that the line does not commit first."""
    if outgoing.publication.kind not in ("push", "pull request"):
        return []
    commits = outgoing.new_commits
    return [path for path in outgoing.seen.left_out if not any(commit.takes(path) for commit in commits)]


def _is_held_up_itself(policy: Policy, commit: Commit) -> bool:
    """Whether the gate on commits answers for this one. A warning beside its refusal would be used up for nothing."""
    gate = verify_before_commit.GATE
    return (policy.gates.mode(gate.name) or gate.default) in ("ask", "deny") and not commit.is_provisional


def _describe_doubts(state: Session, seen: CommitsSeen, doubts: Doubts) -> str:
    failing = [file.path for file in doubts.files if file.is_failing]
    unchecked = [file.path for file in doubts.files if not file.is_failing]
    sentences = []
    if failing:
        failure = _name_failed_run(seen, doubts)
        sentences.append(f"This publishes failing work: {failure} failed on {name_paths(state, failing)}.")
    if unchecked:
        files = name_paths(state, unchecked)
        if seen.unlisted:
            files = counted(len(unchecked) + seen.unlisted, "file")
        sentences.append(f"This publishes unchecked work: the checks have not passed on this version of {files}.")
    return " ".join(sentences)


def _name_failed_run(seen: CommitsSeen, doubts: Doubts) -> str:
    if doubts.failure:
        return name_failure(doubts.failure)
    command = f"`{one_line(seen.failed_command)}`" if seen.failed_command else "a check"
    if not seen.failed_tests:
        return command
    return f"{command} ({name_tests(seen.failed_tests)})"


def _describe_mend(outgoing: Outgoing, doubts: Doubts) -> str:
    state = outgoing.state
    seen = outgoing.seen
    command = "supervisor check"
    if seen.since and doubts.committed:
        command = f"{command} --since {seen.since}"
    if seen.tree and seen.tree != state.context.project:
        command = f"cd {shell_path(state, seen.tree)} && {command}"
    if any(file.is_failing for file in doubts.files):
        mend = f"Fix it, run `{command}` and publish the fix, or tell the user that it fails."
    else:
        mend = f"Run `{command}`, or tell the user that it is unchecked."
    elsewhere = [file.path for file in doubts.files if not file.is_in_work_tree]
    if elsewhere and not seen.includes_head:
        mend = f"{mend} Those commits must be checked out for that."
    elif elsewhere:
        mend = f"{mend} The work tree has another version of {name_paths(state, elsewhere)}, which stays behind."
    in_line = [step.check for step in outgoing.call.steps[: outgoing.publication.step] if step.check]
    planned_tests = [check for check, _ in outgoing.planned if check.kind == "test"]
    if any(check not in planned_tests for check in in_line):
        mend = f"{mend} {_HOW_TO_CHECK_IN_LINE}"
    return mend


def _name_contents(files: Sequence[DoubtedFile]) -> str:
    """The same for the same contents with the same evidence, whichever command publishes them."""
    contents = sorted((file.path, file.digest, file.is_failing) for file in files)
    return hashlib.sha256(ascii(contents).encode()).hexdigest()[:16]


def _false_claim(claims: BodyClaims, outgoing: Outgoing, doubts: Doubts) -> str:
    """Say how the log contradicts a body. Empty if it does not."""
    state = outgoing.state
    seen = outgoing.seen
    debt = owed(state)
    if belied := belied_by_a_failure(claims, state, debt, _BODY):
        return belied
    if claims.tests_pass and not claims.admits.failure:
        if seen.failed_kind == "test" and outgoing.has_failing_commits:
            return f"{_BODY} says that tests pass, but {_name_failed_run(seen, doubts)} failed on its commits."
        if not claims.admits.untested and (untested := _untested(state, doubts)):
            return f"{_BODY} says that tests pass, but none has passed on {untested}."
    if seen.is_own_work:  # Otherwise it may tell of what another session ran.
        return overstated(claims, state, _BODY)
    return ""


def _untested(state: Session, doubts: Doubts) -> str:
    """Name the files that no test has passed on: those of the commits, or else those that the session still owes."""
    if unchecked := [file.path for file in doubts.files if not file.is_failing]:
        return name_paths(state, unchecked)
    due = owed(state).having(Status.DUE)
    if state.history.committed_at or rests_on_a_gap(state, due):  # They may be for a later pull request.
        return ""
    return name_changes(state, due)


def _bounded(outgoing: Outgoing, reason: str, grounds: Grounds, *, cause: str) -> Violation:
    """Where the policy has this gate refuse, the third try is put to the user."""
    reason = printable(reason)  # Whoever made a commit has named its files.
    if outgoing.publication.is_guessed:
        return Violation(f"{_IF_IT_IS_THIS_BRANCH} {reason}", cause=cause, at_most="warn", grounds=grounds)
    if outgoing.state.refusals.count(GATE.name, outgoing.call.agent) < _MAX_REFUSALS:
        return Violation(reason, cause=cause, grounds=grounds)
    question = f"{reason} It was refused twice, and the agent insists."
    return Violation(question, cause=cause, at_most="ask", grounds=grounds)


GATE = Gate(
    name="verify-before-publish",
    default="warn",
    rule="git",
    hears=(CallStarted,),
    judge=judge,
    needs=needs,
    is_undecidable=is_undecidable,
)
