"""Following a command line through without running it: which commands run, where, and what its status proves."""

from dataclasses import dataclass, field, replace

from supervisor.events import UNRESOLVED
from supervisor.shell import builtins, syntax
from supervisor.shell.filters import FILTERS, OTHER, Filter
from supervisor.shell.parser import parse
from supervisor.shell.scope import Scope, Streams, Value
from supervisor.shell.status import ANY_STATUS, PERHAPS, UNREACHED, Facts, Status, both, merged, unsure, with_pipefail
from supervisor.shell.streams import Stream
from supervisor.shell.surroundings import Surroundings, located
from supervisor.shell.words import Expansion
from supervisor.shell.wrappers import Unwrapped, unwrap
from supervisor.text.options import names, split_options

MAX_COMMANDS = 300
MAX_NODES = 3000
MAX_NESTING = 60
MAX_UNROLLED = 20
SHELLS = names("bash sh zsh dash ksh")
PRINTERS = names("echo printf")
CANNOT_FAIL = PRINTERS | names("true : sleep pwd date")
DEVICES = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty")


class TooComplex(Exception):
    pass


@dataclass(slots=True)
class Command:
    """A simple command as the flow met it. Its facts bear its index plus one."""

    call: Unwrapped
    cwd: str | None
    streams: Streams
    known: Facts
    background: bool = False
    outputs: list[tuple[str, bool]] = field(default_factory=list)  # Redirect targets, and whether appended to.
    used: list[Value] = field(default_factory=list)
    typed: list[str] = field(default_factory=list)  # With its wrappers and assignments.
    filter: Filter | None = None
    files: list[str] = field(default_factory=list)  # What the filter reads.


class Flow:
    def __init__(self, world: Surroundings) -> None:
        self.world = world
        self.commands: list[Command] = []
        self.files: dict[str, Stream] = {}
        self.nodes = 0
        self.nesting = 0

    def follow(self, tree: syntax.Node, cwd: str | None) -> Status:
        terminal = Stream(seen=True)
        scope = Scope(cwd, Streams(None, terminal, terminal))
        if self.world.home:
            scope.variables["HOME"] = Value(self.world.home)
        scope.variables["TMPDIR"] = Value("/tmp")
        try:
            return self.in_own_shell(tree, frozenset(), scope, tested=False)
        except TooComplex:
            self.unknown(frozenset(), scope)
            return ANY_STATUS

    def in_own_shell(self, node: syntax.Node, known: Facts, scope: Scope, tested: bool) -> Status:
        status = self.walk(node, known, scope, tested)
        return merged([status, *scope.exits, *scope.jumps]) if scope.exits or scope.jumps else status

    def walk(self, node: syntax.Node, known: Facts, scope: Scope, tested: bool) -> Status:
        """`tested` is set where a failure does not trip `set -e`."""
        self.nodes += 1
        self.nesting += 1
        if self.nodes > MAX_NODES or self.nesting > MAX_NESTING or len(self.commands) > MAX_COMMANDS:
            raise TooComplex
        # Code that cannot run is still listed, but changes nothing.
        scope = scope if known is not None else scope.child()
        known = unsure(known) if any(way_out.regardless is not None for way_out in scope.exits) else known
        status = self.dispatch(node, known, scope, tested)
        stands_alone = isinstance(node, syntax.Simple | syntax.Subshell)
        if stands_alone:
            scope.pipestatus = (status,)
        piped = isinstance(node, syntax.Pipeline) and not node.negated
        if scope.errexit and not tested and (stands_alone or piped):
            scope.exits.append(Status(None, status.nonzero))
            status = Status(status.zero, None)
        scope.last = status
        self.nesting -= 1
        return status

    def dispatch(self, node: syntax.Node, known: Facts, scope: Scope, tested: bool) -> Status:
        match node:
            case syntax.Simple():
                return self.simple(node, known, scope, tested)
            case syntax.Sequence():
                status = Status(known, None)
                for item in node.items:
                    status = self.walk(item, status.regardless, scope, tested)
                return status
            case syntax.Pipeline():
                return self.pipeline(node, known, scope, tested)
            case syntax.AndOr():
                return self.and_or(node, known, scope, tested)
            case syntax.Subshell():
                return self.in_own_shell(node.body, known, scope.child(), tested)
            case syntax.Background():
                self.walk(node.body, known, replace(scope.child(), background=True), tested)
            case syntax.Redirected():
                outer = scope.streams
                scope.streams, outputs = self.redirected(node.redirects, self.expansion(known, scope), scope)
                self.commands.append(Command(Unwrapped([":"]), scope.cwd, outer, known, outputs=outputs))
                status = self.walk(node.body, known, scope, tested)
                scope.streams = outer
                return status
            case syntax.If():
                return self.conditional(node, known, scope, tested)
            case syntax.For():
                return self.for_loop(node, known, scope, tested)
            case syntax.Branches():
                for word in node.words:
                    self.expansion(known, scope).text(word)
                return self.perhaps(node.bodies, known, scope)
            case syntax.Function():
                scope.functions[node.name] = node.body
            case syntax.Unparsed():
                self.unknown(known, scope)
                scope.exits.append(Status(known, known))
                return UNREACHED
        return Status(known, None)

    def unknown(self, known: Facts, scope: Scope) -> None:
        self.commands.append(Command(Unwrapped([UNRESOLVED]), scope.cwd, scope.streams, known))

    def pipeline(self, node: syntax.Pipeline, known: Facts, scope: Scope, tested: bool) -> Status:
        if len(node.commands) == 1:
            return self.walk(node.commands[0], known, scope, tested=True).negated()
        statuses, stdin = [], scope.streams.stdin
        for command in node.commands:
            inner = scope.child()
            stdout = scope.streams.stdout if command is node.commands[-1] else Stream()
            inner.streams = Streams(stdin, stdout, scope.streams.stderr)
            statuses.append(self.in_own_shell(command, known, inner, tested or node.negated))
            stdin = stdout
        scope.pipestatus = tuple(statuses)
        status = with_pipefail(statuses) if scope.pipefail else statuses[-1]
        return status.negated() if node.negated else status

    def and_or(self, node: syntax.AndOr, known: Facts, scope: Scope, tested: bool) -> Status:
        status = self.walk(node.first, known, scope, tested=True)
        plain = isinstance(node.first, syntax.Simple)
        for index, (operator, item) in enumerate(node.rest, start=1):
            entered, skipped = status if operator == "&&" else status.negated()
            scope.last, earlier = status, dict(scope.variables)
            result = self.walk(
                item, entered if skipped is None else unsure(entered), scope, tested or index < len(node.rest)
            )
            scope.join_variables(earlier, result.regardless, skipped)
            short_cut = Status(None, skipped) if operator == "&&" else Status(skipped, None)
            # PIPESTATUS may still be that of what came before.
            usable = plain and operator == "&&" and entered is not None
            scope.pipestatus = tuple(merged([short_cut, each]) for each in scope.pipestatus) if usable else ()
            plain = usable and isinstance(item, syntax.Simple)
            status = merged([short_cut, result])
        return status

    def conditional(self, node: syntax.If, known: Facts, scope: Scope, tested: bool) -> Status:
        condition = self.walk(node.condition, known, scope, tested=True)
        earlier = dict(scope.variables)
        condition = condition if None in condition else Status(*map(unsure, condition))
        then = self.walk(node.then, condition.zero, scope, tested)
        after_then, scope.variables, scope.last = scope.variables, earlier, condition
        otherwise = self.walk(node.otherwise or syntax.Sequence([]), condition.nonzero, scope, tested)
        scope.join_variables(after_then, otherwise.regardless, then.regardless)
        scope.pipestatus = ()
        return merged([then, otherwise])

    def for_loop(self, node: syntax.For, known: Facts, scope: Scope, tested: bool) -> Status:
        expansion = self.expansion(known, scope)
        values = [value for word in node.values or [] for value in expansion.fields(word)]
        if not 0 < len(values) <= MAX_UNROLLED or any(UNRESOLVED in value for value in values):
            scope.variables[node.name] = Value()
            return self.perhaps([node.body], known, scope)
        status, jumps = Status(known, None), len(scope.jumps)
        for value in values:
            scope.variables[node.name] = Value(value)
            entered = merged([status, *scope.jumps[jumps:]]).regardless
            status = self.walk(node.body, entered, scope, tested)
        status = merged([status, *scope.jumps[jumps:]])
        del scope.jumps[jumps:]
        return status

    def perhaps(self, bodies: list[syntax.Sequence], known: Facts, scope: Scope) -> Status:
        jumps = len(scope.jumps)
        for body in bodies:
            earlier = dict(scope.variables)
            self.walk(body, both(known, frozenset([PERHAPS])), scope, tested=True)
            scope.join_variables(earlier, known, known)
        del scope.jumps[jumps:]
        scope.pipestatus = ()
        return Status(known, known)

    def expansion(self, known: Facts, scope: Scope) -> Expansion:
        def substitute(substitution: syntax.Substitution) -> Value:
            inner, first = scope.child(), len(self.commands)
            captured = Stream()
            inner.streams, inner.errexit = Streams(None, captured, scope.streams.stderr), False
            status = self.in_own_shell(substitution.body, known, inner, tested=False)
            text = UNRESOLVED if substitution.process else self.foreseen_output(self.commands[first:])
            return Value(text, stream=captured, status=None if substitution.process else status)

        return Expansion(scope, substitute)

    def foreseen_output(self, commands: list[Command]) -> str:
        if len(commands) != 1:
            return UNRESOLVED
        argv, cwd, stdin = commands[0].call.argv, commands[0].cwd, commands[0].streams.stdin
        if argv == ["cat"] and stdin and stdin.text is not None:
            return stdin.text.rstrip("\n")
        if argv == ["git", "rev-parse", "--show-toplevel"] and cwd:
            return self.world.tree_of(cwd) or UNRESOLVED
        if argv[0] == "mktemp" and not any("/" in arg for arg in argv):
            return "/tmp/tmp.XXXXXXXX"
        return cwd if argv == ["pwd"] and cwd else UNRESOLVED

    def redirected(
        self, redirects: list[syntax.Redirect], expansion: Expansion, scope: Scope
    ) -> tuple[Streams, list[tuple[str, bool]]]:
        if not redirects:
            return scope.streams, []
        stdin, outputs = scope.streams.stdin, []
        table = {1: scope.streams.stdout, 2: scope.streams.stderr}
        for redirect in redirects:
            target, operator = expansion.text(redirect.target), redirect.operator
            descriptor = 1 if redirect.descriptor is None else redirect.descriptor
            if operator.startswith("<<"):
                stdin = Stream(text=target)
                for value in expansion.used:
                    if value.stream:
                        value.stream.outlets.append(((), stdin))
            elif operator.startswith("<"):
                stdin = Stream(sources=[target])
            elif operator == ">&" and (target in ("1", "2", "-") or target.isdigit()):
                table[descriptor] = {"1": table[1], "2": table[2]}.get(target) or Stream()
            else:
                devices = {"/dev/stdout": table[1], "/dev/stderr": table[2]}
                stream = devices.get(target) or self.file_stream(target, scope.cwd, append=">>" in operator)
                table.update(dict.fromkeys((1, 2) if "&" in operator else (descriptor,), stream))
                if target not in DEVICES and not isinstance(redirect.target[0], syntax.Substitution):
                    outputs.append((target, ">>" in operator))
        return Streams(stdin, table[1], table[2]), outputs

    def file_stream(self, operand: str, cwd: str | None, append: bool) -> Stream:
        path = located(operand, cwd)
        if not path or path in DEVICES:
            return Stream()
        if not (append and path in self.files):
            self.files[path] = Stream(file=path)
        return self.files[path]

    def simple(self, node: syntax.Simple, known: Facts, scope: Scope, tested: bool) -> Status:
        expansion = self.expansion(known, scope)
        argv = [text for word in node.words for text in expansion.fields(word)]
        used = list(expansion.used)
        status = Status(known, None)
        typed = []
        for name, word in node.assignments:
            value, captured = builtins.assigned(word, expansion)
            typed.append(f"{name}={value.text}")
            if not argv or argv[0] in builtins.DECLARATIONS:
                scope.variables[name] = value
                status = captured or status
        streams, outputs = self.redirected(node.redirects, expansion, scope)
        if not argv and not outputs:
            return status
        if argv[:1] == ["exec"] and argv[1:]:
            scope.exits.append(self.simple(replace(node, words=node.words[1:]), known, scope, tested=True))
            return UNREACHED
        call = unwrap(argv or [":"])
        call.variables += [name for name, _ in node.assignments]
        call.container |= scope.container
        cwd = scope.cwd
        for folder in call.folders:
            cwd = located(folder, cwd)
        command = Command(call, cwd, streams, known, scope.background, outputs, used, typed + argv)
        if (nested := self.nested(command, scope, tested)) is not None:
            return nested
        self.commands.append(command)
        number = len(self.commands)
        self.connect(command)
        if call.argv[0] == "wait":
            for earlier in self.commands:
                earlier.background = scope.background
        if call.argv[0] == "exec":
            scope.streams = streams
        if (built_in := builtins.run(call.argv, used, known, scope)) is not None:
            return built_in
        only_passes_on = command.filter and not command.files and "grep" not in call.argv[0] and call.argv[0] != "rg"
        if call.argv[0] in CANNOT_FAIL or (only_passes_on and streams.stdin):
            return Status(known, None)
        return Status(both(known, frozenset([number])), both(known, frozenset([-number])))

    def connect(self, command: Command) -> None:
        """Let the output that a command takes in flow on into its own."""
        program, *args = command.call.argv
        stdin, stdout = command.streams.stdin, command.streams.stdout
        if program in PRINTERS:
            for value in command.used:
                if value.stream:
                    value.stream.outlets.append(((), stdout))
        if program not in FILTERS:
            if stdin:
                stdin.outlets.append((OTHER, stdout))
            return
        command.filter = FILTERS[program](args)
        operands = [operand for operand in command.filter.files if operand != "-"]
        sources = [stdin] if stdin and not operands else []
        operands = operands or (stdin.sources if stdin else [])
        command.files = [path for operand in operands if (path := located(operand, command.cwd))]
        sources += [self.files[path] for path in command.files if path in self.files]
        copies = split_options(args).operands if program == "tee" else []
        for source in sources:
            if command.filter.view is not None:
                source.outlets.append((command.filter.view, stdout))
            source.outlets += [((), self.file_stream(copy, command.cwd, append=False)) for copy in copies]

    def nested(self, command: Command, scope: Scope, tested: bool) -> Status | None:
        """Follow a function, `eval`, `bash -c` or `find -exec` inside. None for any other command."""
        program, *args = command.call.argv
        known, inner = command.known, scope
        body: syntax.Node
        if program in scope.functions:
            body = scope.functions[program]
            scope.variables.update({str(number): Value(arg) for number, arg in enumerate(args, start=1)})
            scope.variables["@"] = Value(" ".join(args))
        elif program == "eval":
            body = parse(" ".join(args)).tree
        elif program == "find" and (actions := builtins.find_actions(args)):
            self.commands.append(command)
            self.perhaps([syntax.Sequence([*actions])], known, replace(scope.child(), streams=command.streams))
            return Status(known, known)
        elif program in SHELLS and (script := builtins.shell_script(args, command.streams.stdin)) is not None:
            body, tested = parse(script).tree, False
            inner = replace(scope.child(), cwd=command.cwd, errexit=False, pipefail=False, functions={})
            inner.container = command.call.container
            builtins.set_options(args, inner)
        else:
            return None
        if command.outputs or command.call.wrappers:
            self.commands.append(replace(command, call=replace(command.call, argv=[":"])))
        outer, jumps = scope.streams, len(inner.jumps)
        inner.streams = command.streams
        status = merged([self.walk(body, known, inner, tested), *inner.jumps[jumps:]])
        del inner.jumps[jumps:]
        scope.streams = outer
        return status if inner is scope else merged([status, *inner.exits])
