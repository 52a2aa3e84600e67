"""Noticing that the user's files have changed."""

import asyncio
import logging
import os
from collections.abc import Callable
from pathlib import Path

from watchfiles import awatch

logger = logging.getLogger(__name__)


async def watch(files: Callable[[], list[Path]], changed: Callable[[], None], anew: asyncio.Event) -> None:
    """Folders are watched, since a watch on a file ends with its first atomic save; so are those of link targets.

    Setting `anew` says that `files` has others now.
    """

    def folders() -> set[Path]:
        paths = (path for file in files() for path in (file, Path(os.path.realpath(file))))
        return {path.parent for path in paths if path.parent.is_dir()}

    while watched := folders():
        anew.clear()
        try:
            async for _ in awatch(*watched, recursive=False, watch_filter=None, stop_event=anew, step=100):
                changed()
                if folders() != watched:
                    break
        except FileNotFoundError:
            await asyncio.sleep(1)
        except Exception:
            logger.exception("Stopped watching. Each decision still looks at the policy itself.")
            return
