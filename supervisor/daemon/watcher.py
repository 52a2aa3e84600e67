"""Noticing that the user's files have changed."""

import asyncio
import logging
import os
from collections.abc import Callable
from pathlib import Path

from watchfiles import awatch

logger = logging.getLogger(__name__)


async def watch(files: Callable[[], list[Path]], changed: Callable[[], None], stop: asyncio.Event) -> None:
    """Folders are watched, since a watch on a file ends with its first atomic save; so are those of link targets."""

    def folders() -> set[Path]:
        paths = (path for file in files() for path in (file, Path(os.path.realpath(file))))
        return {path.parent for path in paths if path.parent.is_dir()}

    while not stop.is_set() and (watched := folders()):
        try:
            async for _ in awatch(*watched, recursive=False, watch_filter=None, stop_event=stop, step=100):
                changed()
                if folders() != watched:
                    break
        except Exception:
            logger.exception("Stopped watching. Each decision still looks at the policy itself.")
            return
