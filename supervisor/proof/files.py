"""Finding the evidence on files that owe a check. Most have it under their own digest, and only the rest are read."""

from collections.abc import Collection, Sequence

from supervisor.events import ABSENT, FileEdited
from supervisor.observe.bar import bar_change, bar_of
from supervisor.observe.files import facts_of
from supervisor.proof.accounts import Account
from supervisor.proof.blobs import Blobs, digests_before_filters
from supervisor.proof.ledger import Ledger
from supervisor.proof.moves import EarlierContent, FileHistory
from supervisor.proof.ranges import ChangedFile
from supervisor.proof.results import FileProof, Unneeded
from supervisor.proof.weighing import AccountWeigher, Weighed
from supervisor.proof.work_tree import WorkTreeRuns
from supervisor.runners.file_kinds import kind_of

_MAX_COMPARED = 3  # Of a file's earlier contents that have evidence, the latest.


class FileJudge:
    """Judges one batch of files, and asks git about all of them at once. Each comes with what git alone tells of it."""

    def __init__(
        self,
        tree: str,
        owing: Sequence[tuple[ChangedFile, FileProof]],
        *,
        ledger: Ledger,
        history: FileHistory,
        work_tree_runs: WorkTreeRuns | None,  # None where there is no log.
        still_imported: Collection[str],
    ) -> None:
        self._tree = tree
        self._ledger = ledger
        self._history = history
        self._work_tree_runs = work_tree_runs
        self._still_imported = still_imported
        self._blobs = Blobs(tree)
        self._digests: dict[str, list[str]] = {"": [ABSENT]}  # By blob: each by which the log may know it.
        self._files = [file for file, _ in owing if _has_content(file)]
        self._bare = {file.path: proof for file, proof in owing}
        self._weighed = {file.path: _without_content(file, proof) for file, proof in owing if not _has_content(file)}

    def judge(self) -> dict[str, Weighed]:
        """The answers, by path. Each step costs more than the one before, and is taken for fewer files."""
        self._look_up_digests()
        tests = [file for file in self._files if _may_hold_tests(self._bare[file.path])]
        self._blobs.load(blob for file in (*self._unsettled_files(), *tests) for blob in (file.blob, file.old_blob))
        self._set_aside_cosmetic_changes()
        if self._work_tree_runs:
            self._look_up_converted_contents()
            self._add_work_tree_runs(self._work_tree_runs)
            self._look_up_earlier_contents()

        for file in self._files:
            proof, accounts = self._weighed[file.path]
            if _may_hold_tests(proof):
                proof = self._with_test_counts(file, proof)
            self._weighed[file.path] = Weighed(self._minding_importers(file, proof), accounts)
        return self._weighed

    def _unsettled_files(self) -> list[ChangedFile]:
        return [file for file in self._files if _is_unsettled(self._weighed[file.path].proof)]

    def _look_up_digests(self) -> None:
        self._learn_digests([blob for file in self._files for blob in (file.blob, file.old_blob)])
        self._ledger.load(digest for file in self._files for digest in self._digests[file.blob or file.old_blob])
        for file in self._files:
            self._weigh_anew(file, self._own_accounts(file))

    def _set_aside_cosmetic_changes(self) -> None:
        """A new or deleted file is compared with an empty one, as it is in a session."""
        for file in self._unsettled_files():
            if self._blobs.have_same_syntax(file.path, file.old_blob, file.blob):
                reason: Unneeded = "moved" if file.change == "moved" else "cosmetic"
                self._weighed[file.path] = Weighed(self._bare[file.path].as_unneeded(reason))

    def _look_up_converted_contents(self) -> None:
        """The log knows a file as the work tree had it, before git converted its line ends or filtered it."""
        files = self._unsettled_files()
        if not files:
            return
        filtered = digests_before_filters(self._tree, [file for file in files if file.blob])
        for file in files:
            others = [(file.blob, filtered.get(file.path))]
            others += [(blob, self._blobs.digest_with_crlf(blob)) for blob in (file.blob, file.old_blob)]
            for blob, digest in others:
                if digest and digest not in self._digests[blob]:
                    self._digests[blob].append(digest)
        self._ledger.load(digest for file in files for digest in self._digests[file.blob or file.old_blob])
        for file in files:
            self._weigh_anew(file, self._own_accounts(file))

    def _add_work_tree_runs(self, runs: WorkTreeRuns) -> None:
        """The latest runs in the work tree may add a pass for a file that lacks one, or a failure for any."""
        if not runs.has_failure and not runs.has_passed_tests:
            return
        edits = []
        for file in self._files:
            proof = self._weighed[file.path].proof
            if not file.blob or proof.unneeded or (proof.is_enough and not runs.has_failure):
                continue
            path = f"{self._tree}/{file.path}"
            digest = facts_of(path).digest
            if digest in self._digests[file.blob] or digest == self._blobs.digest_with_crlf(file.blob):
                edits.append(FileEdited(path=path, tree=self._tree, after=digest))
        if not edits:
            return
        accounts = runs.accounts(edits)
        for file in self._files:
            if file.path in accounts:
                self._weigh_anew(file, [*self._weighed[file.path].accounts, accounts[file.path]])

    def _look_up_earlier_contents(self) -> None:
        files = self._unsettled_files()
        seen_before = self._earlier_contents_with_accounts(files)
        self._blobs.load(content.blob for contents in seen_before.values() for content in contents)
        for file in files:
            proof, accounts = self._weighed[file.path]
            inherited = [each for earlier in seen_before[file.path] for each in self._inherited_accounts(file, earlier)]
            if inherited:
                self._weigh_anew(file, [*accounts, *inherited])
            elif seen_before[file.path] and not accounts:
                self._weighed[file.path] = Weighed(
                    proof.model_copy(update={"remark": "changed since any session saw it"})
                )

    def _earlier_contents_with_accounts(self, files: Sequence[ChangedFile]) -> dict[str, list[EarlierContent]]:
        earlier = {file.path: self._history.earlier_contents(file) for file in files}
        blobs = [content.blob for contents in earlier.values() for content in contents]
        self._learn_digests(blobs)
        self._ledger.load(digest for blob in blobs for digest in self._digests[blob])
        return {
            file.path: [each for each in earlier[file.path] if self._accounts(file, *each)][:_MAX_COMPARED]
            for file in files
        }

    def _inherited_accounts(self, file: ChangedFile, earlier: EarlierContent) -> list[Account]:
        """Those of an earlier content that still hold, since the file has only been moved or commented on."""
        if earlier == (file.path, file.blob):
            return []  # They are its own.
        accounts = self._accounts(file, *earlier)
        if file.blob in ("", earlier.blob):
            return accounts
        if not self._blobs.have_same_syntax(file.path, earlier.blob, file.blob):
            return []
        return [account.model_copy(update={"unreached": None}) for account in accounts]  # Its lines may have moved.

    def _weigh_anew(self, file: ChangedFile, accounts: Sequence[Account]) -> None:
        self._weighed[file.path] = self._weigh(file, self._bare[file.path], accounts)

    def _weigh(self, file: ChangedFile, proof: FileProof, accounts: Sequence[Account]) -> Weighed:
        return AccountWeigher(self._ledger.of_content, base_digests=self._digests[file.old_blob]).weigh(proof, accounts)

    def _own_accounts(self, file: ChangedFile) -> list[Account]:
        return self._accounts(file, file.path, file.blob or file.old_blob)

    def _accounts(self, file: ChangedFile, path: str, blob: str) -> list[Account]:
        """Those of a content at a path or, for a file that is deleted, those of that content's deletion."""
        look_up = self._ledger.of_content if file.blob else self._ledger.of_deletion
        return [account for digest in self._digests[blob] for account in look_up(path, digest)]

    def _learn_digests(self, blobs: Sequence[str]) -> None:
        new = [blob for blob in blobs if blob not in self._digests]
        self._digests |= {blob: [] for blob in new}
        self._digests |= {blob: [digest] for blob, digest in self._blobs.digests(new).items()}

    def _with_test_counts(self, file: ChangedFile, proof: FileProof) -> FileProof:
        before = bar_of(file.old_path, self._blobs.text(file.old_blob))
        difference = bar_change(before, bar_of(file.path, self._blobs.text(file.blob)))
        if difference is None:
            return proof
        return proof.model_copy(update={"tests_added": difference.tests, "skips_added": difference.skips})

    def _minding_importers(self, file: ChangedFile, proof: FileProof) -> FileProof:
        """A moved file's evidence says nothing of those who import it by its old path, unless a check ran after it."""
        if file.change != "moved" or file.old_path not in self._still_imported or not proof.is_enough:
            return proof
        departure = file._replace(path=file.old_path, blob="")
        accounts = self._own_accounts(departure) + self._accounts(departure, file.old_path, file.blob)
        if self._weigh(departure, FileProof(path=file.old_path, blob=""), accounts).proof.is_enough:
            return proof
        update = {"is_enough": False, "remark": "others still import it by its old path"}
        if proof.unneeded:
            update |= {"evidence": "unchecked", "unneeded": None}
        return proof.model_copy(update=update)


def _has_content(file: ChangedFile) -> bool:
    return not file.is_submodule and not file.is_link


def _without_content(file: ChangedFile, proof: FileProof) -> Weighed:
    remark = "a link, which no session follows"
    if file.is_submodule:
        remark = "a submodule, whose own commits are not judged"
    return Weighed(proof.model_copy(update={"evidence": "unknown", "is_checkable": False, "remark": remark}))


def _is_unsettled(proof: FileProof) -> bool:
    return not proof.is_enough and proof.evidence != "failing"


def _may_hold_tests(proof: FileProof) -> bool:
    return kind_of(f"/{proof.path}") == "code" and (proof.is_test or proof.path.endswith(".rs"))
