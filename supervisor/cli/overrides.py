"""The user's say over the gates."""

import re
import time
from pathlib import Path
from typing import Annotated

import typer

from supervisor.cli.output import say
from supervisor.files.places import tilde
from supervisor.text.errors import UserError
from supervisor.text.wording import nearest

app = typer.Typer()
SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def seconds_in(duration: str) -> float:
    part = r"(\d{1,5}(?:\.\d+)?) ?([smhd])[a-z]* ?"
    if not re.fullmatch(f"(?:{part}){{1,4}}", duration.strip().lower()):
        raise UserError(f"`{duration}` is no duration. Write it like 90s, 30m, 2h or 1h30m.")
    return sum(float(number) * SECONDS[unit] for number, unit in re.findall(part, duration.lower()))


@app.command()
def pause(
    duration: Annotated[str | None, typer.Argument(help="Such as 30m or 2h. Without it, until `resume`.")] = None,
    project: Annotated[bool, typer.Option("--project", help="Only in this folder's project.")] = False,
    gate: Annotated[str | None, typer.Option(metavar="NAME", help="Only this gate.")] = None,
) -> None:
    """Let the gates only watch for a while."""
    from supervisor.cli.access import project_of, record
    from supervisor.events import Paused
    from supervisor.gates import DEFAULT_MODES

    if gate and gate not in DEFAULT_MODES:
        raise UserError(f"Unknown gate `{gate}`. Did you mean `{nearest(gate, DEFAULT_MODES)}`?")
    until = time.time() + seconds_in(duration) if duration else None
    root = project_of(Path.cwd()) if project else ""
    record(Paused(project=root, gate=gate or "*", until=until))
    ending = f"{time.strftime('%a %H:%M', time.localtime(until))} or " if until else ""
    where = f" in {tilde(root)}" if root else ""
    say(f"{f'{gate} only watches' if gate else 'The gates only watch'}{where}, until {ending}`supervisor resume`.")


@app.command()
def resume() -> None:
    """End every pause."""
    from supervisor.cli.access import record
    from supervisor.events import Resumed

    record(Resumed())
    say("The gates act again.")


@app.command()
def trust(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder in the project.")] = Path(),
    revoke: Annotated[bool, typer.Option("--revoke", help="Take the trust back.")] = False,
) -> None:
    """Let a project's policy apply in full, and its checks run."""
    from supervisor.cli.access import project_of, record
    from supervisor.events import Trusted
    from supervisor.observe.git import repository_of
    from supervisor.observe.policies import NO_FILE, read_policy
    from supervisor.policy.models import PROJECT_POLICY

    project = project_of(folder)
    path = f"{project}/{PROJECT_POLICY}"
    file = None if revoke else read_policy(path)
    record(Trusted(repository=repository_of(project), digest=(file.digest or NO_FILE) if file else ""))
    say(
        f"{tilde(project)} is trusted. If its {PROJECT_POLICY} changes, run this again."
        if file
        else "No longer trusted."
    )
