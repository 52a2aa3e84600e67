"""The commands of GitHub's `gh` and GitLab's `glab` that open or change a pull request, and the body that they give it.

The log keeps only the start of a long word, and no here-document. So a body is taken from the command line while that
is still whole, and only what it claims is logged.
"""

from collections.abc import Sequence
from typing import NamedTuple

from supervisor.events import UNRESOLVED
from supervisor.shell.commands import PRINTERS, ExpandedCommand
from supervisor.shell.streams import Stream
from supervisor.text.operands import operand_path
from supervisor.text.options import names, split_options


class _Forge(NamedTuple):
    """How one program spells the parts of a pull request."""

    noun: str
    changing_verb: str
    body: frozenset[str]
    body_file: frozenset[str]
    head: frozenset[str]
    base: frozenset[str]
    other_valued: frozenset[str]


FORGES = {
    "gh": _Forge(
        noun="pr",
        changing_verb="edit",
        body=names("-b --body"),
        body_file=names("-F --body-file"),
        head=names("-H --head"),
        base=names("-B --base"),
        other_valued=names(
            "-R --repo -t --title -a --assignee -l --label -m --milestone -p --project -r --reviewer -T --template "
            "--recover --add-assignee --add-label --add-project --add-reviewer --remove-assignee --remove-label "
            "--remove-project --remove-reviewer"
        ),
    ),
    "glab": _Forge(
        noun="mr",
        changing_verb="update",
        body=names("-d --description"),
        body_file=names(""),
        head=names("-s --source-branch"),
        base=names("-b --target-branch"),
        other_valued=names(
            "-R --repo -t --title -a --assignee -l --label -u --unlabel -m --milestone -H --head -i --related-issue "
            "--reviewer"
        ),
    ),
}
_OPENING_VERBS = ("create", "new")
FORGE_VERBS = frozenset((*_OPENING_VERBS, *(forge.changing_verb for forge in FORGES.values())))
_STDIN = "-"
_MAX_BODIES = 4  # Of one line. Each takes some milliseconds to read.


class PullRequestCommand(NamedTuple):
    """One command that opens a pull request, or changes one."""

    opens: bool
    head: str  # The branch, or for a change also a number or an address. Empty for the one that is checked out.
    base: str
    body: str
    body_file: str


class Body(NamedTuple):
    """The body of a pull request: its text, or else the file that will hold it when the line starts."""

    text: str = ""
    file: str = ""


def pull_request_command(argv: Sequence[str]) -> PullRequestCommand | None:
    """None for any other command, and for one that only shows what it would do."""
    forge = FORGES.get(argv[0])
    if forge is None:
        return None
    options = split_options(argv[1:], forge.body | forge.body_file | forge.head | forge.base | forge.other_valued)
    noun, verb, named, *_ = [*options.operands, "", "", ""]
    if noun != forge.noun or verb not in (*_OPENING_VERBS, forge.changing_verb):
        return None
    if options.has("--dry-run", "-h", "--help"):
        return None
    return PullRequestCommand(
        opens=verb in _OPENING_VERBS,
        head=options.last(*forge.head).rpartition(":")[2] or named,  # A fork's branch is `OWNER:BRANCH`.
        base=options.last(*forge.base),
        body=options.last(*forge.body),
        body_file=options.last(*forge.body_file),
    )


def bodies_in(commands: Sequence[ExpandedCommand]) -> dict[int, Body]:
    """The bodies that a line gives to pull requests, by the index of their command, as far as its text tells."""
    bodies = {}
    for index, command in enumerate(commands):
        if command.program in FORGES and (body := _body_of(command, commands[:index])):
            bodies[index] = body
            if len(bodies) == _MAX_BODIES:
                break
    return bodies


def _body_of(command: ExpandedCommand, earlier: Sequence[ExpandedCommand]) -> Body | None:
    request = pull_request_command(command.call.argv)
    if request is None:
        return None
    if request.body_file == _STDIN:
        return _body_in_stream(command.streams.stdin, command.cwd, earlier)
    if request.body_file:
        return _body_in_file(operand_path(request.body_file, command.cwd), earlier)
    if request.body.endswith(UNRESOLVED):
        for value in command.used:
            if value.text == UNRESOLVED == request.body and (body := _body_in_stream(value.stream, None, earlier)):
                return body  # As in `--body "$(cat notes.md)"`.
            if request.body != UNRESOLVED and value.text.startswith(request.body.removesuffix(UNRESOLVED)):
                return Body(text=value.text)  # A long value is cut short where it goes into a word.
    return Body(text=request.body)


def _body_in_stream(stream: Stream | None, cwd: str | None, earlier: Sequence[ExpandedCommand]) -> Body | None:
    """What a here-document, a redirect, a pipe or a substitution holds."""
    if stream is None:
        return None
    if stream.text is not None:
        return Body(text=stream.text)
    if stream.input_files:
        return _body_in_file(operand_path(stream.input_files[-1], cwd), earlier)
    writers = [index for index, command in enumerate(earlier) if command.streams.stdout is stream]
    if len(writers) != 1:
        return None
    return _body_printed_by(earlier[writers[0]], earlier[: writers[0]])


def _body_in_file(path: str | None, earlier: Sequence[ExpandedCommand]) -> Body | None:
    """What a file will hold. The line itself may write it first, and then the disk has an older text."""
    if path is None:
        return None
    for index, command in reversed(list(enumerate(earlier))):
        if command.streams.stdout.file == path:
            return _body_printed_by(command, earlier[:index])
        if command.program != "cat" and any(operand_path(arg, command.cwd) == path for arg in command.args):
            return None  # As in `sed -i s/a/b/ notes.md`.
    return Body(file=path)


def _body_printed_by(command: ExpandedCommand, earlier: Sequence[ExpandedCommand]) -> Body | None:
    if command.program in PRINTERS:
        return Body(text="\n".join(command.args).replace("\\n", "\n"))
    if command.program != "cat" or len(command.args) > 1:
        return None
    if command.args:
        return _body_in_file(operand_path(command.args[0], command.cwd), earlier)
    return _body_in_stream(command.streams.stdin, command.cwd, earlier)
