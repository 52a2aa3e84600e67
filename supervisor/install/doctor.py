"""Checking each link of the chain, from the client's settings to the log."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from supervisor import __version__
from supervisor.clients import present
from supervisor.daemon import control
from supervisor.events import GLOBAL
from supervisor.files.drafts import Drafts
from supervisor.files.places import SHIM_LINK, Places
from supervisor.install import managers
from supervisor.install.shim import NAME, find_shim, hook_line, is_compiled, prove_the_chain
from supervisor.observe.policies import Policies
from supervisor.state.settings import Settings
from supervisor.store.log import LogReader
from supervisor.text.errors import UserError
from supervisor.text.wording import counted


class Finding(NamedTuple):
    subject: str
    ok: bool
    text: str


Look = Iterator[tuple[bool, str]]


def examine(places: Places, project: str) -> list[Finding]:
    looks: dict[str, Callable[[], Look]] = {
        "policy": lambda: policy(places, project),
        "daemon": lambda: daemon(places),
        "shim": shim,
        "hooks": lambda: hooks(project),
        "chain": lambda: chain(places),
        "log": lambda: log(places),
        "git": git,
    }
    findings = []
    for subject, look in looks.items():
        try:
            findings += [Finding(subject, *result) for result in look()]
        except (UserError, OSError) as error:
            findings.append(Finding(subject, False, str(error)))
    return findings


def policy(places: Places, project: str) -> Look:
    with control.owner(places), LogReader.open(places.database) as reader:
        settings = Settings.after(reader.records(GLOBAL))
    in_force = Policies(places.policy, settings, record=lambda event: None).in_force(project, now=float("inf"))
    yield from ((False, problem) for problem in in_force.problems)
    if not in_force.problems:
        yield (
            True,
            f"{places.policy} is valid" if places.policy.exists() else f"the defaults; {places.policy} is not there",
        )


def daemon(places: Places) -> Look:
    status, manager = control.status(places), managers.in_charge(places)
    if status is None:
        yield False, "not running. Run `supervisor start`."
    elif status.version != __version__:
        yield False, f"version {status.version} is running, not {__version__}. Run `supervisor start`."
    else:
        yield True, f"pid {status.pid}, " + (f"under {manager.title}" if manager else "started when a hook needs it")
    if status and status.pauses:
        yield False, "gates are paused, and only watch. `supervisor resume` ends that."


def shim() -> Look:
    found, linked = find_shim(), Path.home() / SHIM_LINK / NAME
    if linked.resolve() != found:
        yield False, f"{linked} does not lead to {found}. Run `supervisor install --apply`."
    else:
        yield True, "compiled" if is_compiled(found) else "Python; with a C compiler, a new install gets a faster one"


def hooks(project: str) -> Look:
    for client in present():
        client.wire(drafts := Drafts(), hook_line(client))
        if missing := drafts.changes:
            yield False, f"{missing[0].path} lacks some of our hook lines. Run `supervisor install --apply`."
        elif obstacle := client.obstacle(project):
            yield False, obstacle
        else:
            yield True, f"{client.title} is wired" + "".join(f"; {limit}" for limit in client.limits)


def chain(places: Places) -> Look:
    if control.status(places) and (Path.home() / SHIM_LINK / NAME).exists():
        for client in present():
            if prove_the_chain(places, client):
                yield True, f"an event went through {client.title}'s hook line into the log"
            else:
                yield (
                    False,
                    f"an event sent through {client.title}'s hook line did not arrive. See {places.daemon_log}.",
                )


def log(places: Places) -> Look:
    exposed = [path for path in (places.state, places.database) if stat.S_IMODE(os.stat(path).st_mode) & 0o077]
    if exposed:
        yield False, f"others can read {exposed[0]}. Run `chmod -R go-rwx` on {places.state}."
    with LogReader.open(places.database) as reader:
        damage = reader.damage()
        if damage:
            yield False, f"{places.database} is damaged: {damage}. Run `supervisor start --salvage`."
        else:
            yield True, f"{counted(reader.last_position(), 'event')} in {places.database}"
    for folder in sorted(places.backups.glob("damaged-*")):
        yield True, f"a damaged log was salvaged, and is kept in {folder}"


def git() -> Look:
    if not shutil.which("git"):
        yield False, "not on PATH, so edits by scripts and the state of a commit go unseen. Install it."
