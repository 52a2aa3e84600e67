"""The contents that git holds, and the digests by which the log may know them."""

from collections.abc import Iterable, Sequence

from supervisor.files.text import decode_as_printed
from supervisor.observe import git
from supervisor.observe.files import DIGEST_LENGTH, digest_of, facts_of
from supervisor.observe.git_digests import SHA256_LENGTH, read_contents
from supervisor.observe.git_process import run_git
from supervisor.proof.ranges import ChangedFile
from supervisor.syntax import fingerprint_of
from supervisor.syntax.depth import depth_of_change
from supervisor.syntax.sketches import may_have_same_syntax

# The attributes by which git stores other bytes than the work tree has, line ends aside.
_CONVERTING_ATTRIBUTES = ("filter", "ident", "working-tree-encoding")


class Blobs:
    """Reads contents by git's ids, many at a time. One that is missing, or too large to have a digest, is None."""

    def __init__(self, tree: str) -> None:
        self._tree = tree
        self._contents: dict[str, bytes | None] = {"": b""}  # A file that does not exist is as an empty one.

    def load(self, blobs: Iterable[str]) -> None:
        wanted = [blob for blob in dict.fromkeys(blobs) if blob not in self._contents]
        if not wanted:
            return
        self._contents.update(dict.fromkeys(wanted))
        self._contents.update(read_contents(self._tree, wanted))

    def content(self, blob: str) -> bytes | None:
        self.load([blob])
        return self._contents[blob]

    def text(self, blob: str) -> str | None:
        content = self.content(blob)
        if content is None:
            return None
        return decode_as_printed(content)

    def digests(self, blobs: Sequence[str]) -> dict[str, str]:
        """The digest of each content as git has it. Only in a SHA-256 repository must they be read for that."""
        self.load(blob for blob in blobs if len(blob) == SHA256_LENGTH)
        digests = {}
        for blob in filter(None, blobs):
            if len(blob) != SHA256_LENGTH:
                digests[blob] = blob[:DIGEST_LENGTH]
            elif (content := self.content(blob)) is not None:
                digests[blob] = digest_of(content)
        return digests

    def digest_with_crlf(self, blob: str) -> str | None:
        """That of a text as a work tree has it where git converts line ends."""
        content = self.content(blob)
        if not content or b"\r" in content or b"\0" in content:
            return None
        return digest_of(content.replace(b"\n", b"\r\n"))

    def have_same_syntax(self, path: str, old_blob: str, new_blob: str) -> bool:
        """Whether the change from one content to the other is `none`: of comments, docstrings or layout."""
        if old_blob == new_blob:
            return True
        old, new = self.content(old_blob), self.content(new_blob)
        if old is None or new is None or not may_have_same_syntax(path, old, new):
            return False
        before, after = (fingerprint_of(path, decode_as_printed(content)) for content in (old, new))
        return depth_of_change(before, after) == "none"


def digests_before_filters(tree: str, files: Sequence[ChangedFile]) -> dict[str, str]:
    """For each file that a filter made of what the work tree still has, the digest of that. No filter is run for it."""
    feed = "".join(f"{file.path}\0" for file in files).encode()
    answers = run_git(tree, "check-attr", "-z", "--stdin", *_CONVERTING_ATTRIBUTES, feed=feed)
    values = zip(answers[::3], answers[2::3], strict=True)  # Each answer is a path, an attribute and a value.
    converted = {path for path, value in values if value not in ("unspecified", "unset")}
    if not converted:
        return {}
    pathspecs = [f":(literal){path}" for path in converted]
    # Only an entry marked `H` is compared with the work tree, and not one that git is told to assume unchanged.
    indexed = set(run_git(tree, "ls-files", "-z", "--stage", "-v", "--", *pathspecs))
    modified = set(git.status_of(tree, listing=("-uno",), within=list(converted)).modified)
    return {
        file.path: facts_of(f"{tree}/{file.path}").digest
        for file in files
        if f"H {file.mode} {file.blob} 0\t{file.path}" in indexed and f"{tree}/{file.path}" not in modified
    }
