"""Connecting the streams of a command line: its redirects, and the programs that pass their input on."""

from typing import NamedTuple

from supervisor.shell.commands import PRINTERS, ExpandedCommand, OutputRedirect
from supervisor.shell.filters import FILTERS, RESHAPED
from supervisor.shell.scope import ShellValue
from supervisor.shell.streams import StandardStreams, Stream, branching_into
from supervisor.shell.syntax import Redirect, Substitution
from supervisor.shell.words import Expander
from supervisor.text.operands import operand_path
from supervisor.text.options import split_options

# Writing to these changes no file.
DEVICES = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty")

_STDOUT = 1
_STDERR = 2
_DESCRIPTOR_BY_NUMBER = {"1": _STDOUT, "2": _STDERR}
_DESCRIPTOR_BY_DEVICE = {"/dev/stdout": _STDOUT, "/dev/stderr": _STDERR}


class Redirection(NamedTuple):
    """What a command's redirects come to."""

    streams: StandardStreams
    outputs: list[OutputRedirect]


class Plumbing:
    """The streams of one command line. It remembers its files, so that `pytest > log; tail log` is traced through."""

    def __init__(self) -> None:
        self._files: dict[str, Stream] = {}

    def redirect(self, redirects: list[Redirect], expander: Expander, *, is_piped: bool = False) -> Redirection:
        """Apply redirects, from left to right, to the streams of the expander's scope. The scope keeps its own.

        `is_piped` says that a `|` follows them.
        """
        scope = expander.scope
        if not redirects:
            return Redirection(scope.streams, outputs=[])
        stdin = scope.streams.stdin
        descriptors = {_STDOUT: scope.streams.stdout, _STDERR: scope.streams.stderr}
        outputs = []
        redirected: set[int] = set()
        if is_piped:  # To zsh, the pipe is a first redirect.
            redirected.add(_STDOUT)
        for redirect in redirects:
            before = dict(descriptors)
            target = expander.expand_to_text(redirect.target)
            expander.budget.pay_for_copy(target)
            if redirect.operator.startswith("<<"):
                stdin = Stream(text=target)
                _feed_captured_output(expander.used, stdin)
            elif redirect.operator.startswith("<"):
                stdin = Stream(input_files=[target])
            elif redirect.operator == ">&" and (target == "-" or target.isdigit()):
                descriptors[_descriptor_of(redirect)] = _copy_of_descriptor(target, descriptors)
            else:
                output = OutputRedirect(target, appends=">>" in redirect.operator)
                self._redirect_to_file(redirect, output, descriptors, scope.cwd)
                if target not in DEVICES and not isinstance(redirect.target[0], Substitution):
                    outputs.append(output)
            if not scope.dialect.may_be_bash and target != "-":
                _keep_earlier_targets(descriptors, before, redirected)
        return Redirection(StandardStreams(stdin, descriptors[_STDOUT], descriptors[_STDERR]), outputs)

    def connect(self, command: ExpandedCommand) -> None:
        """Let the output that a command takes in flow on into its own. For a filter, note what it reads."""
        program = command.program
        streams = command.streams
        if program in PRINTERS:
            _feed_captured_output(command.used, streams.stdout)
        if program in FILTERS:
            self._connect_filter(command)
        elif streams.stdin:
            streams.stdin.feed(streams.stdout, RESHAPED)

    def _connect_filter(self, command: ExpandedCommand) -> None:
        command.filter = FILTERS[command.program](command.args)
        operands = [operand for operand in command.filter.files if operand != "-"]
        sources = []
        stdin = command.streams.stdin
        if stdin and not operands:
            sources.append(stdin)
            operands = stdin.input_files
        for operand in operands:
            if path := operand_path(operand, command.cwd):
                command.files.append(path)
        sources += [self._files[path] for path in command.files if path in self._files]

        copies = []
        if command.program == "tee":
            copies = split_options(command.args).operands
        for source in sources:
            if command.filter.view is not None:
                source.feed(command.streams.stdout, command.filter.view)
            for copy in copies:
                source.feed(self._open_file(copy, command.cwd, appends=False))

    def _redirect_to_file(
        self, redirect: Redirect, output: OutputRedirect, descriptors: dict[int, Stream], cwd: str | None
    ) -> None:
        if output.target in _DESCRIPTOR_BY_DEVICE:
            stream = descriptors[_DESCRIPTOR_BY_DEVICE[output.target]]
        else:
            stream = self._open_file(output.target, cwd, appends=output.appends)
        if "&" in redirect.operator:  # `&> log` takes both.
            descriptors[_STDOUT] = stream
            descriptors[_STDERR] = stream
        else:
            descriptors[_descriptor_of(redirect)] = stream

    def _open_file(self, operand: str, cwd: str | None, *, appends: bool) -> Stream:
        """The stream into a file. Unless it is appended to, what went there before is out of reach from now on."""
        path = operand_path(operand, cwd)
        if not path or path in DEVICES:
            return Stream()
        if not appends or path not in self._files:
            self._files[path] = Stream(file=path)
        return self._files[path]


def _keep_earlier_targets(descriptors: dict[int, Stream], before: dict[int, Stream], redirected: set[int]) -> None:
    """In zsh, a descriptor that is redirected again also goes on where it went. `redirected` keeps track of those."""
    for number, stream in descriptors.items():
        if stream is before.get(number):
            continue
        if number in redirected:
            descriptors[number] = branching_into(before[number], stream)
        redirected.add(number)


def _descriptor_of(redirect: Redirect) -> int:
    if redirect.descriptor is None:
        return _STDOUT
    return redirect.descriptor


def _copy_of_descriptor(number: str, descriptors: dict[int, Stream]) -> Stream:
    """The stream behind `>&1` or `>&2`. Any other descriptor leads nowhere that we know."""
    if number in _DESCRIPTOR_BY_NUMBER:
        return descriptors[_DESCRIPTOR_BY_NUMBER[number]]
    return Stream()


def _feed_captured_output(used: list[ShellValue], target: Stream) -> None:
    """Let the output that was captured in these values go on to `target`, as in `out=$(pytest); echo "$out"`."""
    for value in used:
        if value.stream:
            value.stream.feed(target)
