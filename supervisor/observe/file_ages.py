"""When files were created, which tells those that a session's commands made from those that they only wrote to."""

import os
import subprocess
import sys

from supervisor.events import Unsaved

FILES_A_CALL = 500
TIMEOUT = 10  # Seconds.


def with_ages(files: list[Unsaved]) -> list[Unsaved]:
    """Add when each file was created and last written. Where a volume keeps no creation time, the latter stands in."""
    on_disk = [file.path for file in files if file.exposure != "stashed" and os.path.lexists(file.path)]
    births = _birth_times(on_disk)
    aged = []
    for file in files:
        if file.path in births:
            written = os.lstat(file.path).st_mtime
            aged.append(file.model_copy(update={"born": births[file.path] or written, "written": written}))
        else:
            aged.append(file)
    return aged


def _birth_times(paths: list[str]) -> dict[str, float]:
    """0 where it is not known. On Linux, Python does not offer `statx`, and coreutils' `stat` does."""
    if sys.platform == "darwin":
        return {path: os.lstat(path).st_birthtime for path in paths}
    births = dict.fromkeys(paths, 0.0)
    for start in range(0, len(paths), FILES_A_CALL):
        command = ["stat", "--printf", r"%.6W %n\0", "--", *paths[start : start + FILES_A_CALL]]
        done = subprocess.run(command, capture_output=True, timeout=TIMEOUT, env={"PATH": os.defpath})
        for entry in done.stdout.split(b"\0")[:-1]:
            seconds, _, name = entry.partition(b" ")
            births[os.fsdecode(name)] = float(seconds)
    return births
