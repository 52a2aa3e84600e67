"""From the accounts that several sessions give of one content to its evidence. Pure.

Each session has weighed its own runs. What is left is to follow a content back to one that it only differs from in
comments or wording, and to let the later of a pass and a failure speak.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from supervisor.evidence.failures import Bearing, is_overtaken
from supervisor.evidence.levels import Level
from supervisor.evidence.standing import Status
from supervisor.proof.accounts import ANY_TREE, Account, StoredRun
from supervisor.proof.results import OUT_OF_REACH, WAIVED_FAILURE, EvidenceWord, FileProof, RunProof
from supervisor.state.checks import Run
from supervisor.state.point import NEVER, SESSION_START
from supervisor.text.paths import relative

AccountsOf = Callable[[str, str], list[Account]]  # By path and digest.

_MAX_STEPS_BACK = 50  # Sessions that changed only comments or wording, one after the other.
_MAX_NAMES = 5
_WORD_BY_LEVEL: dict[Level, EvidenceWord] = {
    Level.UNCHECKED: "unchecked",
    Level.LINTED: "linted",
    Level.BUILT: "built",
    Level.RAN: "ran",
    Level.TESTED: "tested",
}
# For a content that no check has passed on. With any other status it is `unchecked`.
_WORD_BY_STATUS: dict[Status, EvidenceWord] = {Status.UNCLEAR: "unknown", Status.IN_CI: "unknown"}
_REMARK_BY_STATUS = {
    Status.UNCLEAR: "a check gave no verdict",
    Status.IN_CI: "only CI has checked it",
    Status.WAIVED: "the user waived its check",
    Status.SURFACE: "only wording or styles changed since it was last sound",
    Status.LINT_FIX: "changed for a linter since its tests passed",
    Status.UNREACHED: OUT_OF_REACH,
    Status.UNCHECKABLE: "no check is known for it",
}
_REMARK_BY_BEARING = {
    Bearing.NOT_RERUN: "it failed on earlier content, and has not run since",
    Bearing.WAIVED: WAIVED_FAILURE,
    Bearing.UNPROVEN: "a check fails, perhaps for another cause",
}


class Weighed(NamedTuple):
    proof: FileProof
    accounts: Sequence[Account] = ()  # Of the content, and of those with the same syntax.


class _RankedAccount(NamedTuple):
    """One account, with the status that it has once the content that its session began with is known."""

    account: Account
    status: Status

    @property
    def rank(self) -> tuple[bool, bool, Level, bool, float]:
        run = self.account.run
        is_waived = self.status is Status.WAIVED
        is_unclear = self.status in _WORD_BY_STATUS
        return self.status is Status.SETTLED, is_waived, self.account.level, is_unclear, run.time if run else 0


class AccountWeigher:
    """Weighs the accounts of one file. `base_digests` are those of its content before the commits."""

    def __init__(self, accounts_of: AccountsOf, base_digests: Collection[str]) -> None:
        self._accounts_of = accounts_of
        self._base_digests = base_digests
        self._is_sound: dict[tuple[str, str], bool] = {}

    def weigh(self, file: FileProof, accounts: Sequence[Account]) -> Weighed:
        """Add to what `file` says of the change itself."""
        accounts = self._with_same_syntax(accounts)
        if not accounts:
            return Weighed(file)
        account, status = self._best_of(accounts)
        update = _describe(account, status)
        if account.lacks_own_tests and all(each.lacks_own_tests for each in accounts if each.level == Level.TESTED):
            update["remark"] = "its closest tests were left out"
        measured = [each.unreached for each in _latest_first(accounts) if each.digest == accounts[0].digest]
        update["unreached"] = next((lines for lines in measured if lines is not None), None)
        if failed := _standing_failure(accounts):
            update |= _describe_failure(failed)
        elif status is Status.SETTLED and not account.level:
            return Weighed(file.model_copy(update=update).as_unneeded("cosmetic"), accounts)
        return Weighed(file.model_copy(update=update), accounts)

    def _with_same_syntax(self, accounts: Sequence[Account]) -> list[Account]:
        """Add the accounts of each content from which a session came to this one by comments, layout or a move."""
        found = list(accounts)
        followed = {(account.path, account.digest) for account in accounts}
        for account in found:  # It grows meanwhile.
            original = (account.original_path, account.original_digest)
            is_new = original not in followed and account.original_digest not in self._base_digests
            if account.is_like_original and is_new and len(followed) < _MAX_STEPS_BACK:
                followed.add(original)
                found += self._accounts_of(*original)
        return found

    def _best_of(self, accounts: Sequence[Account]) -> _RankedAccount:
        return max(map(self._ranked, accounts), key=lambda each: each.rank)

    def _ranked(self, account: Account) -> _RankedAccount:
        if account.status_if_original_is_sound != account.status and self._began_soundly(account):
            return _RankedAccount(account, account.status_if_original_is_sound)
        return _RankedAccount(account, account.status)

    def _began_soundly(self, account: Account) -> bool:
        original = (account.original_path, account.original_digest)
        if account.original_digest in self._base_digests:
            return True
        if original not in self._is_sound:
            self._is_sound[original] = False  # Until it is shown, so that no content vouches for itself.
            if len(self._is_sound) < _MAX_STEPS_BACK and (accounts := self._accounts_of(*original)):
                accounts = self._with_same_syntax(accounts)
                is_settled = self._best_of(accounts).status is Status.SETTLED
                self._is_sound[original] = is_settled and not _standing_failure(accounts)
        return self._is_sound[original]


def with_receipt(own: FileProof, receipt: FileProof) -> FileProof:
    """Weigh what the log says of a content against a receipt for it. Of a pass and a failure, the later speaks."""
    if receipt.unneeded not in (None, "exempt"):
        return own  # That was said of a change from another base.
    if "failing" in (own.evidence, receipt.evidence):
        # What has too little evidence to be verified does not clear a failure either.
        candidates = [
            proof for proof in (own, receipt) if proof.evidence == "failing" or (proof.is_enough and proof.run)
        ]
        is_better = max(candidates, key=lambda proof: proof.run.time if proof.run else 0) is receipt
    else:
        is_better = not own.is_enough and (receipt.is_enough or own.evidence == "unchecked" != receipt.evidence)
    if not is_better:
        return own
    taken = (
        "evidence",
        "is_enough",
        "is_checkable",
        "unneeded",
        "remark",
        "run",
        "unreached",
        "unchecked_dependents",
        "left_out",
    )
    return own.model_copy(update={"from_receipt": True, **{name: getattr(receipt, name) for name in taken}})


def were_tested_together(files: Sequence[Weighed]) -> bool:
    """Whether one passing run of tests is known to have had all of these contents in its work tree."""
    for account in (account for file in files for account in file.accounts):
        for run in account.passes:
            if run.event.check.kind == "test" and all(_was_in_place(file, account, run) for file in files):
                return True
    return False


def _was_in_place(file: Weighed, account_of_run: Account, run: StoredRun) -> bool:
    place = (account_of_run.session, account_of_run.tree)
    same_place = (each for each in file.accounts if (each.session, each.tree) == place)
    return any(span.holds(run.point) for account in same_place for span in account.spans)


def _latest_first(accounts: Sequence[Account]) -> list[Account]:
    return sorted(accounts, key=lambda account: account.run.time if account.run else 0, reverse=True)


def _standing_failure(accounts: Sequence[Account]) -> Account | None:
    """The account with the latest failure that no other session's pass has overtaken."""
    failures = [(account.failure, account) for account in accounts if account.failure]
    for failure, account in sorted(failures, key=lambda pair: pair[0].time, reverse=True):
        passes = (run for other in accounts if other.session != account.session for run in other.passes)
        later_runs = [Run(run.event, NEVER) for run in passes if run.time > failure.time]
        if not is_overtaken(Run(failure.event, SESSION_START), later_runs):
            return account
    return None


def _describe(account: Account, status: Status) -> dict[str, object]:
    evidence = _WORD_BY_LEVEL[account.level]
    remark = _REMARK_BY_STATUS.get(status, "")
    if status is Status.WAIVED:
        evidence = "waived"
    elif not account.level:
        evidence = _WORD_BY_STATUS.get(status, evidence)
    elif status is Status.DUE:
        remark = "tests see it, and none has passed"
    elif account.run and account.run.event.verdict == "fail":
        remark = "what failed is not of this change"
    return {
        "evidence": evidence,
        "is_enough": status is Status.SETTLED,
        "is_checkable": status is not Status.UNCHECKABLE,
        "remark": remark,
        "run": _run_proof(account.run, account) if account.run else None,
    }


def _describe_failure(account: Account) -> dict[str, object]:
    assert account.failure
    bearing = account.bearing
    return {
        "evidence": "unknown" if bearing is Bearing.UNPROVEN else "failing",
        "is_enough": False,
        "remark": _REMARK_BY_BEARING.get(bearing, ""),
        "run": _run_proof(account.failure, account),
    }


def _run_proof(run: StoredRun, account: Account) -> RunProof:
    event = run.event
    folder = relative(event.check.root, ANY_TREE)
    return RunProof(
        command=event.command,
        kind=event.check.kind,
        time=run.time,
        folder="" if folder == "." else folder,
        passed=event.passed,
        failed=event.failed,
        skipped=event.skipped,
        failing=event.failing[:_MAX_NAMES],
        session=account.session,
    )
