"""Standing in front of a program on the PATH, for what a variable alone cannot do."""

import os
import shlex
import shutil
from pathlib import Path

# It takes its own folder off the PATH, so that it finds the program which the caller meant, and so do all children.
_SCRIPT = """#!/bin/sh
own={folder}
PATH=":$PATH:"
while :; do
    case $PATH in
        *":$own:"*) PATH="${{PATH%%":$own:"*}}:${{PATH#*":$own:"}}" ;;
        *) break ;;
    esac
done
PATH=${{PATH#:}}
PATH=${{PATH%:}}
{body}
exec {program} "$@"
"""


def wrap(program: str, body: str, folder: Path, environment: dict[str, str]) -> None:
    """Have lines of shell run before a program, if it is installed. They may change its variables and arguments."""
    search_path = environment.get("PATH", os.defpath)
    if shutil.which(program, path=search_path) is None:
        return
    folder.mkdir(exist_ok=True)
    script = folder / program
    script.write_text(_SCRIPT.format(folder=shlex.quote(str(folder)), body=body, program=program))
    script.chmod(0o700)
    if str(folder) not in search_path.split(os.pathsep):
        environment["PATH"] = f"{folder}{os.pathsep}{search_path}"
