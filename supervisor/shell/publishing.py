"""The steps of a command line that publish work: a push, a pull request, or a package's release."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from supervisor.events import UNRESOLVED, Step
from supervisor.shell.forges import FORGE_VERBS, FORGES, pull_request_command
from supervisor.shell.git import GitCommand, git_of
from supervisor.text.operands import operand_path
from supervisor.text.options import names, split_options
from supervisor.text.paths import inside

HEAD = "HEAD"
ALL_BRANCHES = "refs/heads/*"
ALL_TAGS = "refs/tags/*"
MAX_PUBLICATIONS = 4  # Of one line.


class _PackageTool(NamedTuple):
    """A program that uploads a package to a registry."""

    verbs: tuple[str, ...]  # Each is the words with which its operands begin.
    folder_options: str = ""  # Those that name the package's folder.
    other_valued: str = ""  # Other options that take a value, and may stand before the verb.
    rehearsals: str = ""  # With one of these options, as with `--dry-run`, nothing is uploaded.


_PACKAGE_TOOLS = {
    "npm": _PackageTool(("publish",), folder_options="--prefix", other_valued="-w --workspace --registry"),
    "pnpm": _PackageTool(("publish",), folder_options="-C --dir", other_valued="-F --filter"),
    "yarn": _PackageTool(("publish", "npm publish"), folder_options="--cwd", rehearsals="-n"),
    "bun": _PackageTool(("publish",), folder_options="--cwd"),
    "deno": _PackageTool(("publish",)),
    "jsr": _PackageTool(("publish",)),
    "lerna": _PackageTool(("publish",)),
    "changeset": _PackageTool(("publish",)),
    "vsce": _PackageTool(("publish",)),
    "cargo": _PackageTool(("publish",), other_valued="--config -Z", rehearsals="-n"),
    "twine": _PackageTool(("upload",)),
    "uv": _PackageTool(("publish",), folder_options="--directory", other_valued="--project"),
    "poetry": _PackageTool(("publish",), folder_options="-C --directory"),
    "pdm": _PackageTool(("publish",)),
    "hatch": _PackageTool(("publish",)),
    "flit": _PackageTool(("publish",)),
    "maturin": _PackageTool(("publish", "upload")),
    "gem": _PackageTool(("push",)),
    "dotnet": _PackageTool(("nuget push",)),  # `dotnet publish` only builds.
    "nuget": _PackageTool(("push",)),
    "mix": _PackageTool(("hex.publish",)),
    "dart": _PackageTool(("pub publish",), rehearsals="-n"),
    "flutter": _PackageTool(("pub publish",), rehearsals="-n"),
    "pod": _PackageTool(("trunk push",)),
    "mvn": _PackageTool(("deploy", "clean deploy")),
    "goreleaser": _PackageTool(("release",), rehearsals="--snapshot"),
}
_PROGRAMS = frozenset(("git", *FORGES, *_PACKAGE_TOOLS))
_VERBS = FORGE_VERBS | {verb.split()[-1] for tool in _PACKAGE_TOOLS.values() for verb in tool.verbs} | {"push"}

_NO_PUSH = ("-n", "--dry-run", "-d", "--delete", "-h", "--help")
# After one of these, a branch has commits that we cannot tell beforehand. A pull or a rebase keeps its own.
_REWRITING_VERBS = names("reset revert cherry-pick am clone init")
_PRINTS_THE_BRANCH = (
    ("git", "branch", "--show-current"),
    ("git", "rev-parse", "--abbrev-ref", HEAD),
    ("git", "symbolic-ref", "--short", HEAD),
)

PublicationKind = Literal["push", "pull request", "change of a pull request", "package"]


class Publication(NamedTuple):
    """What one step would publish."""

    step: int
    kind: PublicationKind
    folder: str
    # Its commits are those that lead to these, as they are named before the line runs. Empty where nobody can tell.
    revisions: tuple[str, ...]
    base: str = ""  # The branch that a pull request is to go into, where it names one.
    program: str = ""  # The one that publishes a package.
    takes_work_tree: bool = False  # Uncommitted changes may go along: it is a package, or its line commits first.
    is_guessed: bool = False  # A variable names what is pushed, and we take that for the branch that is checked out.


def publications_in(steps: Sequence[Step]) -> list[Publication]:
    """Those of the steps that may run, in a folder that we know."""
    publications = []
    for index, step in enumerate(steps):
        if not may_publish(step) or step.effect == "looks" or step.runs == "never" or not step.cwd:
            continue
        if publication := _publication_by(step, index, step.cwd):
            publications.append(_Branches(steps[:index], step.cwd).resolved(publication))
            if len(publications) == MAX_PUBLICATIONS:
                break
    return publications


def may_publish(step: Step) -> bool:
    """Every call asks, so this goes only by its words."""
    return step.argv[0] in _PROGRAMS and not _VERBS.isdisjoint(step.argv)


def _publication_by(step: Step, index: int, folder: str) -> Publication | None:
    """With its revisions as the step spells them."""
    if git := git_of(step):
        if git.verb != "push" or not (sources := _sources_of_push(git)):
            return None
        return Publication(index, "push", folder, sources)

    if request := pull_request_command(step.argv):
        kind: PublicationKind = "pull request" if request.opens else "change of a pull request"
        return Publication(index, kind, folder, (request.head or HEAD,), base=request.base)

    if package_folder := _folder_of_package(step):
        return Publication(index, "package", package_folder, (HEAD,), program=step.argv[0], takes_work_tree=True)
    return None


def _sources_of_push(push: GitCommand) -> tuple[str, ...]:
    """The revisions that a push sends. There are none where it only rehearses, deletes, or sends notes."""
    options = push.options
    if options.has(*_NO_PUSH):
        return ()
    refspecs = [refspec for refspec in options.operands[1:] if refspec != "tag"]  # The first operand is the remote.
    sources = [refspec.removeprefix("+").partition(":")[0] for refspec in refspecs]
    if options.has("--all", "--branches", "--mirror"):
        sources.append(ALL_BRANCHES)
    if options.has("--tags", "--mirror"):
        sources.append(ALL_TAGS)
    if not sources:
        return (HEAD,)
    return tuple(source for source in sources if source and not source.startswith(("refs/notes/", "notes/")))


def _folder_of_package(step: Step) -> str | None:
    """None unless the step publishes a package, from a folder that we know."""
    tool = _PACKAGE_TOOLS.get(step.argv[0])
    if tool is None:
        return None
    options = split_options(step.argv[1:], names(f"{tool.folder_options} {tool.other_valued}"))
    operands = [operand for operand in options.operands if not operand.startswith("+")]  # As in `cargo +nightly`.
    if not any(operands[: len(verb.split())] == verb.split() for verb in tool.verbs):
        return None
    if options.has("--dry-run", "-h", "--help", *tool.rehearsals.split()):
        return None
    return operand_path(options.last(*tool.folder_options.split()) or ".", step.cwd)


class _Branches:
    """Where the branches will stand once the earlier steps of a line have run, in terms of those that exist now.

    So after `git switch -c fix && git commit -am Fix`, to push `fix` is to push today's HEAD and the work tree.
    """

    def __init__(self, earlier: Sequence[Step], folder: str) -> None:
        self._checked_out = HEAD
        self._moved: dict[str, tuple[str, ...]] = {}  # With no revision where nobody can tell.
        self._committed_to: set[str] = set()
        self._has_asked_for_branch = any(step.argv in _PRINTS_THE_BRANCH for step in earlier)
        for step in earlier:
            is_here = step.cwd and (inside(step.cwd, folder) or inside(folder, step.cwd))
            if is_here and step.effect != "looks" and (git := git_of(step)):
                self._follow(git)

    def resolved(self, publication: Publication) -> Publication:
        if publication.kind == "push" and self._is_named_by_variable(publication.revisions):
            publication = publication._replace(revisions=(HEAD,), is_guessed=True)
        branches = [self._branch_named(name) for name in publication.revisions]
        revisions = dict.fromkeys(revision for branch in branches for revision in self._revisions_of(branch))
        # A name that the line has not moved may be that of HEAD, which only git can tell.
        has_new_commit = HEAD in self._committed_to or not self._committed_to.isdisjoint(branches)
        takes_work_tree = publication.takes_work_tree or has_new_commit
        return publication._replace(revisions=tuple(revisions), takes_work_tree=takes_work_tree)

    def _is_named_by_variable(self, revisions: Sequence[str]) -> bool:
        """As in `git push origin $BRANCH`. With more to it, as in `v$VERSION`, it is as likely a tag."""
        if len(revisions) != 1 or self._branch_named(revisions[0]) != revisions[0]:
            return False
        return revisions[0].startswith(UNRESOLVED) and revisions[0].count(UNRESOLVED) == 1

    def _branch_named(self, name: str) -> str:
        if name in (HEAD, "@") or (name == UNRESOLVED and self._has_asked_for_branch):
            return self._checked_out
        return name

    def _revisions_of(self, name: str) -> tuple[str, ...]:
        branch = self._branch_named(name)
        is_rewritten = self._moved.get(HEAD) == () and branch not in self._moved  # It may be the name of HEAD.
        if UNRESOLVED in branch or is_rewritten:
            return ()
        return self._moved.get(branch, (branch,))

    def _follow(self, git: GitCommand) -> None:
        operands = git.options.operands
        if git.verb == "commit":
            self._committed_to.add(self._checked_out)
        elif git.verb in ("checkout", "switch") and git.effect == "moves":
            new_branch = git.options.last("-b", "-B", "-c", "-C")
            if new_branch:
                self._create(new_branch, start=next(iter(operands), HEAD))
            self._checked_out = new_branch or self._branch_named(next(iter(operands), HEAD))
        elif git.verb in ("branch", "tag") and operands and not git.options.has("-d", "-D", "--delete"):
            if git.options.has("-M", "-m", "--move") or len(operands) == 1:  # For a tag, `-m` is its message.
                self._create(operands[0], start=HEAD)
            else:
                self._create(operands[0], start=operands[1])
        elif git.verb == "merge" and (own := self._revisions_of(HEAD)):
            merged = [revision for name in operands for revision in self._revisions_of(name)]
            self._moved[self._checked_out] = (*own, *merged)
        elif git.verb in _REWRITING_VERBS:
            self._moved[self._checked_out] = ()

    def _create(self, name: str, start: str) -> None:
        self._moved[name] = self._revisions_of(start)
        if self._branch_named(start) in self._committed_to:
            self._committed_to.add(name)
