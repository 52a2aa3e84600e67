"""Noticing that the user's files have changed."""

import asyncio
import contextlib
import importlib
import logging
import os
from collections.abc import Callable
from pathlib import Path

from watchfiles import awatch

QUIET_MILLISECONDS = 100  # Changes that follow each other this closely are reported together.
RETRY_SECONDS = 1
LOADED_BY_FIRST_WATCH = "anyio._backends._asyncio"  # That would hold the loop for 30 ms, just after a restart.

logger = logging.getLogger(__name__)


async def watch(files: Callable[[], list[Path]], on_change: Callable[[], None], restart: asyncio.Event) -> None:
    """Call `on_change` whenever one of `files()` may have changed. Set `restart` when that list has."""
    with contextlib.suppress(ImportError):
        await asyncio.to_thread(importlib.import_module, LOADED_BY_FIRST_WATCH)
    while True:
        restart.clear()  # Before the list is taken, so that no change of it is missed.
        folders = await asyncio.to_thread(_folders_of, files())  # An adopted harness has many files.
        if not folders:
            return
        try:
            changes = awatch(*folders, recursive=False, watch_filter=None, stop_event=restart, step=QUIET_MILLISECONDS)
            async for _ in changes:
                on_change()
                if await asyncio.to_thread(_folders_of, files()) != folders:
                    break
        except FileNotFoundError:  # A folder has gone since we listed it.
            await asyncio.sleep(RETRY_SECONDS)
        except Exception:
            logger.exception("Stopped watching. Each decision still looks at the policy itself.")
            return


def _folders_of(files: list[Path]) -> set[Path]:
    """A watch on a file ends with its first atomic save, so its folder is watched, and that of a link's target."""
    folders = {file.parent for file in files} | {Path(os.path.realpath(file)).parent for file in files}
    return {folder for folder in folders if folder.is_dir()}
