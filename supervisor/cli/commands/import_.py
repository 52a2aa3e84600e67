"""`supervisor import`: reading clients' transcripts, and our own exports and archives, into the log."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from supervisor.cli.options import AsJson
from supervisor.cli.output import SECONDS_IN, print_json, progress_bar, say
from supervisor.daemon.protocol import ImportCounts
from supervisor.files.places import Places
from supervisor.text.errors import UserError
from supervisor.text.wording import counted

if TYPE_CHECKING:
    from supervisor.clients.history import Transcript

app = typer.Typer()

# Retention waits this long after an import. Else it would archive old sessions as soon as they came in.
_RETENTION_HOLD_SECONDS = 7 * SECONDS_IN["day"]


class _FilesToImport(NamedTuple):
    transcripts: list["Transcript"]
    exports: list[Path]  # An archive is an export too.


@app.command("import")
def import_sessions(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH", help="Files or folders. By default, the transcripts that your clients keep."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Read past sessions into the log.

    It takes a client's transcripts, the output of `supervisor export`, and archived sessions. That gives `report` and
    `backtest` something to work with on the first day. Run it as often as you like: nothing is read twice.
    """
    from supervisor.cli.log_access import record_event
    from supervisor.daemon.imports import read_back, run_import
    from supervisor.events import Tidied
    from supervisor.install import lifecycle
    from supervisor.observe.policies import read_policy

    paths = paths or []
    for path in paths:
        if not (path.is_dir() or path.is_file()):
            raise UserError(f"{path} is no file or folder. Name a transcript, or a folder that holds some.")
    places = Places.from_environment()
    policy = read_policy(str(places.policy)).policy
    files = _find_files(paths)

    # No hook is answered while a command stands in for the daemon, so a real one should do the writing.
    if not places.stopped.exists():
        lifecycle.start(places)
    total_bytes = sum(transcript.size for transcript in files.transcripts)
    with progress_bar("Importing", total_bytes) as show_progress:
        counts = run_import(places, files.transcripts, policy, show_progress) + read_back(places, files.exports)
    if counts.events:
        record_event(Tidied(how="imported", hold_until=time.time() + _RETENTION_HOLD_SECONDS))

    if as_json:
        print_json({"sessions": counts.sessions, "events": counts.events, "skipped_lines": counts.skipped_lines})
    else:
        _print_counts(counts, files)


def _find_files(paths: list[Path]) -> _FilesToImport:
    from supervisor.clients import CLIENTS
    from supervisor.store.export import is_export

    exports = []
    for path in paths:
        candidates = [path, *sorted(path.glob("*.jsonl.gz"))]
        exports += [file for file in candidates if is_export(file)]

    other_paths = [path for path in paths if path not in exports]
    if paths and not other_paths:
        # Given no path, a client would look in its own folder, which the user did not ask for.
        return _FilesToImport(transcripts=[], exports=exports)
    transcripts: list[Transcript] = []
    for client in CLIENTS.values():
        transcripts += client.transcripts_in(other_paths)
    return _FilesToImport(transcripts, exports)


def _print_counts(counts: ImportCounts, files: _FilesToImport) -> None:
    file_count = len(files.transcripts) + len(files.exports)
    if not file_count:
        say("Found no transcripts. Name a file or a folder: `supervisor import PATH`.")
        return
    sessions = counted(counts.sessions, "new session")
    events = counted(counts.events, "new event")
    sources = counted(file_count, "file" if files.exports else "transcript")
    message = f"Imported {sessions} and {events} from {sources}."
    if counts.skipped_lines:
        message += f" Skipped {counted(counts.skipped_lines, 'unreadable line')}."
    say(f"{message} Next: `supervisor report`.")
