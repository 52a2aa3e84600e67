"""A command line as a list of steps, fit to be logged: no secrets, no file bodies."""

import posixpath
import re
import shlex
from dataclasses import dataclass

from supervisor.events import UNRESOLVED, Check, Echo, Effect, Implies, Shown, Step, Write
from supervisor.runners.recognition import FIXES, ROOM, recognise, reformats
from supervisor.runners.tasks import PACKAGE_MANAGERS, STRENGTH, Task, formats_by_name, kind_by_name, task_of
from supervisor.shell.builtins import held_status
from supervisor.shell.effects import Does, How, effects_of
from supervisor.shell.flow import DEVICES, PRINTERS, Command, Flow
from supervisor.shell.git import parse_git
from supervisor.shell.parser import parse
from supervisor.shell.status import Facts, Status
from supervisor.shell.surroundings import Surroundings, located
from supervisor.shell.wrappers import unwrap
from supervisor.text.paths import inside
from supervisor.text.redact import excerpt, redact_words

MAX_TEXT = 2000
MAX_ARG = 300
MAX_ARGS = 100
MAX_SCRIPT_DEPTH = 3
ELIDED = "…"
COSMETIC = re.compile(r"-[qv]+|--?(?:no-)?(?:colou?r|quiet|verbose|silent|progress|json|tb)(?:=\w+)?")
Identity = tuple[str | None, ...]


@dataclass(slots=True)
class Line:
    text: str
    steps: tuple[Step, ...]


@dataclass(slots=True)
class Role:
    """What a command is to us, where it is a check or a formatter."""

    check: Check | None
    effect: Effect
    hides_status: bool = False


def analyse(
    text: str,
    cwd: str | None,
    world: Surroundings | None = None,
    configured: dict[str, tuple[Step, ...]] | None = None,
    depth: int = 0,
) -> Line:
    """Never raises. `configured` has the steps of each `[[checks]]` command."""
    parsed = parse(text)
    world = world or Surroundings()
    flow = Flow(world)
    status = flow.follow(parsed.tree, cwd)
    builder = Builder(world, flow.commands, status, cwd or "/", depth)
    for command, steps in (configured or {}).items():
        builder.mark_configured(command, steps)
    for start, end in reversed(parsed.heredoc_spans):
        text = text[:start] + f"{ELIDED}\n" * (end > start) + text[end:]
    return Line(excerpt(builder.without_written_text(text), MAX_TEXT), builder.steps())


def identity(argv: list[str] | tuple[str, ...], cwd: str | None) -> Identity:
    """Equal for `./smoke.sh`, `bash smoke.sh` and `/project/smoke.sh`."""
    if argv[0] in ("bash", "sh", "python", "node") and argv[1:] and not argv[1].startswith("-"):
        return located(argv[1], cwd), *argv[2:]
    return (located(argv[0], cwd), *argv[1:]) if "/" in argv[0] else (cwd, *argv)


class Builder:
    def __init__(self, world: Surroundings, commands: list[Command], status: Status, cwd: str, depth: int) -> None:
        self.world, self.commands, self.status, self.cwd, self.depth = world, commands, status, cwd, depth
        for command in commands:
            if command.call.argv[0] == "git":
                command.cwd = parse_git(command.call.argv[1:], command.cwd).cwd
            command.cwd = command.cwd and world.canonical(command.cwd)
        self.roles = [self.role(command.call.argv, command.cwd or cwd) for command in commands]

    def role(self, argv: list[str], cwd: str) -> Role | None:
        if check := recognise(argv, cwd):
            return Role(self.placed(check, cwd), "checks" if FIXES.isdisjoint(argv) else "formats")
        script = identity(argv, cwd)[0] or ""
        if script.endswith("/check.sh") and self.world.is_room(room := self.world.canonical(posixpath.dirname(script))):
            return Role(
                Check(runner=ROOM, kind="test", root=room, tree=self.world.tree_of(room), targets=(room,)), "checks"
            )
        if reformats(argv):
            return Role(None, "formats")
        task = task_of(argv, cwd)
        return self.task_role(task) if task else None

    def placed(self, check: Check, cwd: str) -> Check:
        """Give a check its package: the one that holds all of its targets, else the one that it runs in."""
        places = [self.world.canonical(target.partition("/::")[0]) for target in check.targets]
        packages = {self.world.package_of(place, check.runner) for place in places}
        root = packages.pop() if len(packages) == 1 else self.world.package_of(cwd, check.runner)
        if not root and check.runner == "script":
            return check
        root = root or self.world.package_of(cwd, check.runner)
        everything = (f"{root}/tests", f"{root}/test") if check.kind == "test" and check.runner != "go" else ()
        targets = tuple(root if target in everything else target for target in check.targets)
        return check.model_copy(update={"root": root, "tree": self.world.tree_of(root or cwd), "targets": targets})

    def task_role(self, task: Task) -> Role | None:
        scripts = [None if task.recursive else self.world.script(task.folder, task.launcher, n) for n in task.names]
        inner: tuple[Step, ...] = ()
        if all(scripts) and scripts[0] and self.depth < MAX_SCRIPT_DEPTH:
            body = " && ".join(f"({script.body}\n)" for script in scripts if script)
            if len(scripts) == 1 and task.launcher in PACKAGE_MANAGERS:
                body = f"{scripts[0].body} {shlex.join(task.args)}"
            inner = analyse(body, scripts[0].folder, self.world, depth=self.depth + 1).steps
        elif task.launcher in ("pnpm", "yarn", "bun"):  # These also run a program of that name.
            argv = unwrap([task.names[0], *task.args]).argv
            if argv[0] != task.launcher and (direct := self.role(argv, task.folder)):
                return direct
        checks = [step.check for step in inner if step.check]
        effects = {step.effect for step in inner}
        formats = "formats" in effects or (not checks and any(map(formats_by_name, task.names)))
        kinds = [check.kind for check in checks]
        if not inner or "unknown" in effects:
            kinds += filter(None, map(kind_by_name, task.names))
        if not kinds:
            return Role(None, "formats") if formats else None
        kind = max(kinds, key=STRENGTH.index)
        name = " ".join(task.names)
        main = [check for check in checks if check.kind == kind]
        if len(main) == 1 and len(checks) == 1:
            check = main[0].model_copy(update={"filters": (*main[0].filters, *task.filters)})
        else:
            runners = tuple(dict.fromkeys(runner for check in checks for runner in check.inner or [check.runner]))
            filters = tuple(task.filters + [arg for arg in task.args if not arg.startswith("-")])
            check = Check(runner=name, kind=kind, targets=(task.folder,), filters=filters, inner=runners)
            check = self.placed(check.model_copy(update={"runner": task.launcher}), task.folder)
            scope = check.root if check.root and (self.world.knows_packages or task.filters) else task.folder
            check = check.model_copy(update={"runner": name, "targets": (scope,)})
        hides = any(step.check and step.check.kind == kind and not step.success_shows for step in inner)
        check = check.model_copy(update={"task": name, "launcher": task.launcher})
        return Role(check, "formats" if formats else "checks", hides)

    def mark_configured(self, configured: str, wanted: tuple[Step, ...]) -> None:
        pattern = [identity(step.argv, step.cwd) for step in wanted if step.argv[0] != "cd"]
        places = [index for index, command in enumerate(self.commands) if command.call.argv[0] != "cd"]
        seen = [identity(self.logged_argv(self.commands[index]), self.commands[index].cwd) for index in places]
        for end in range(len(pattern), len(seen) + 1):
            if not pattern or seen[end - len(pattern) : end - 1] != pattern[:-1]:
                continue
            index = places[end - 1]
            if seen[end - 1] == pattern[-1] or self.only_adds_options(index, seen[end - 1], pattern[-1]):
                role = self.roles[index] or Role(None, "checks")
                tree = self.world.tree_of(wanted[0].cwd or self.cwd)
                own = Check(runner=configured, kind="test", root=tree, tree=tree, targets=(tree,))
                check = role.check if role.check and len(pattern) == 1 else own
                role.check = check.model_copy(update={"configured": configured})
                self.roles[index] = role

    def only_adds_options(self, index: int, seen: Identity, wanted: Identity) -> bool:
        """`terraform validate -no-color` is still `terraform validate`, but `pytest --lf` is not `pytest`."""
        role, added = self.roles[index], [word or "" for word in seen[len(wanted) :]]
        narrows = role is not None and role.check is not None and bool(role.check.filters)
        return seen[: len(wanted)] == wanted and not narrows and all(map(COSMETIC.fullmatch, added))

    def writes_its_words(self, command: Command) -> bool:
        stdout = command.streams.stdout
        return command.call.argv[0] in PRINTERS and any(stream.file for _, stream in stdout.reachable())

    def without_written_text(self, text: str) -> str:
        for command in filter(self.writes_its_words, self.commands):
            for arg in command.call.argv[1:]:
                text = text.replace(arg, ELIDED) if len(arg) > 8 else text
        return text

    def logged_argv(self, command: Command) -> tuple[str, ...]:
        argv = command.call.argv
        if self.writes_its_words(command):
            return argv[0], ELIDED
        return *redact_words(argv[:MAX_ARGS], MAX_ARG), *[UNRESOLVED] * (len(argv) > MAX_ARGS)

    def implied(self, facts: Facts) -> Implies:
        known = [fact for fact in sorted(facts or ()) if fact and (role := self.roles[abs(fact) - 1]) and role.check]
        trusted = [fact for fact in known if not getattr(self.roles[abs(fact) - 1], "hides_status", False)]
        return Implies(passed=tuple(n - 1 for n in trusted if n > 0), failed=tuple(-n - 1 for n in known if n < 0))

    def echo(self, command: Command) -> Echo | None:
        program, *args = command.call.argv
        if program not in PRINTERS or command.streams.stdout.view() != ():
            return None
        if program == "printf" and args:
            text = args[0].replace("%d", "%s")
            for arg in args[1:]:
                text = text.replace("%s", arg, 1)
        else:
            text = " ".join(args[1:] if args[:1] in (["-e"], ["-n"]) else args)
        text = text.replace("\\n", "\n").strip()
        before, unresolved, after = excerpt(text, MAX_TEXT).partition(UNRESOLVED)
        if not unresolved:
            return Echo(before=before, if_zero=self.implied(command.known))
        status = held_status(command.used)
        if status is None or UNRESOLVED in after:
            return None
        return Echo(
            before=before, after=after, if_zero=self.implied(status.zero), if_nonzero=self.implied(status.nonzero)
        )

    def write(self, operand: str, how: How, cwd: str | None, recursive: bool = False) -> Write | None:
        path = located(operand, cwd)
        if not path or path in DEVICES or inside(path, "/dev/fd"):
            return None
        if how == "delete" and not operand.endswith("/"):  # Deleting a link leaves its target alone.
            path = posixpath.join(self.world.canonical(posixpath.dirname(path)), posixpath.basename(path))
        else:
            path = self.world.canonical(path)
        return Write(path=path, how=how, recursive=recursive)

    def invocation(self, command: Command, check: Check) -> str:
        text = shlex.join(command.typed)
        repeatable = command.cwd == check.root and UNRESOLVED not in text and excerpt(text, MAX_ARG) == text
        return check.configured or (text if repeatable else "")

    def steps(self) -> tuple[Step, ...]:
        has_checks = any(role and role.check for role in self.roles)
        return tuple(self.step(number, has_checks) for number in range(1, len(self.commands) + 1))

    def step(self, number: int, has_checks: bool) -> Step:
        command, role = self.commands[number - 1], self.roles[number - 1]
        call, stdin, stdout = command.call, command.streams.stdin, command.streams.stdout
        does = Does(role.effect) if role else effects_of(call.argv)
        if call.container:
            does = Does(does.effect if role or does.effect == "looks" else "unknown")
        targets = [(operand, how) for operand, how in does.writes if operand not in DEVICES]
        named = [self.write(operand, how, command.cwd, does.recursive) for operand, how in targets]
        named += [
            self.write(target, "append" if append else "replace", command.cwd) for target, append in command.outputs
        ]
        effect = does.effect
        if effect == "writes" and not named:
            effect = "looks"
        elif named and effect in ("looks", "acts", "writes"):
            effect = "unknown" if None in named else "writes"
        view = stdout.view()
        files = [] if call.container or does.writes else [self.world.canonical(path) for path in command.files]
        own_view = command.filter.view if command.filter else None
        opened = [path for operand in does.opens if (path := located(operand, command.cwd))]
        step = Step(
            argv=(("(container)",) if call.container and not role else ()) + self.logged_argv(command),
            cwd=command.cwd,
            effect=effect,
            wrappers=tuple(call.wrappers),
            variables=tuple(call.variables),
            fed=excerpt(stdin.text.partition("\n")[0], MAX_ARG)
            if call.argv[0] == "git" and stdin and stdin.text
            else "",
            opens=tuple(files + opened),
            shows=() if view is None or own_view is None else tuple(Shown(path=p, view=own_view + view) for p in files),
            writes=tuple(filter(None, named)),
            runs="never" if command.known is None else "maybe" if command.known else "always",
            background=command.background,
            view=view,
        )
        if not has_checks:
            return step
        evidence: dict[str, object] = {"given": self.implied(command.known), "echo": self.echo(command)}
        if role and role.check:
            evidence |= {
                "check": role.check.model_copy(update={"invocation": self.invocation(command, role.check)}),
                "success_shows": number in (self.status.zero or ()) and not role.hides_status,
                "failure_shows": -number in (self.status.nonzero or ()),
                "errors_hidden": command.streams.stderr.view() is None,
                "output_file": stdout.whole_in_file(),
            }
        return step.model_copy(update=evidence)
