"""The `supervisor` command. Each command imports what it needs as it runs, so `status` and `--help` are quick."""

import gc
import os
import sys
from typing import Annotated

import typer

from supervisor import __version__
from supervisor.cli import audit, data, explain, harness, history, overrides, past, pipelines, rooms, service, setup
from supervisor.cli.output import say
from supervisor.text.errors import UserError

app = typer.Typer(
    help="Hold coding agents to evidence. Exit status: 0 fine, 1 findings or pending changes, 2 error.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (setup, service, history, past, audit, harness, rooms, pipelines, explain, overrides, data):
    app.add_typer(group.app)


def show_version(wanted: bool) -> None:
    if wanted:
        say(f"supervisor {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=show_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    """The one error boundary."""
    gc.set_threshold(20_000)  # Loading libraries and importing transcripts make many objects, and few cycles.
    try:
        if sys.argv[1:] in (["status"], ["status", "--json"]):  # Scripts poll it, and parsing would double its time.
            service.status(as_json=len(sys.argv) == 3)
        app(prog_name="supervisor")
    except typer.Exit as end:
        sys.exit(end.exit_code)
    except UserError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
    except Exception as error:
        if os.environ.get("SUPERVISOR_DEBUG"):
            raise
        message = f"This is a bug of ours: {error!r}. SUPERVISOR_DEBUG=1 shows where."
    else:
        return
    say(f"supervisor: {message}", "bad", error=True)
    sys.exit(2)
