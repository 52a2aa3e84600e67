"""Bridges."""

from collections.abc import Sequence
from pathlib import Path

from supervisor.clients import CLIENTS
from supervisor.events import Record
from supervisor.files.places import Places
from supervisor.pipeline.explain import Explanation, explain_command


def rehearse(  # BRIDGE: call pipeline.explain.explain_command as below
    places: Places, command: str, folder: Path, settings: Sequence[Record], past: Sequence[Record]
) -> Explanation:
    return explain_command(
        command,
        folder=folder,
        places=places,
        settings=settings,
        past=past,
        client_named=lambda name: CLIENTS.get(name) or next(iter(CLIENTS.values())),
    )
