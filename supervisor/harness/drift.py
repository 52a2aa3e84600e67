"""Finds drift: where hook lines, copies and sources are no longer as an install left them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from supervisor.clients.claude import own_plugin
from supervisor.events import Drift, Installed
from supervisor.files.places import SHIM_NAME, Places, tilde
from supervisor.harness.archive import is_archived
from supervisor.harness.layers import NAME_THE_SOURCES, Layers, is_settings_of
from supervisor.harness.stamp import Stamp, sha256_of_file
from supervisor.observe.files import content_of

_REINSTALL = "`supervisor install --facets --apply`"


def drifted_files(places: Places, installs: Sequence[Installed]) -> list[Drift]:
    """All the drift from these installs. The daemon's worker process imports this function by its name."""
    drift: list[Drift] = []
    for install in installs:
        drift += _lost_hook_lines(install)
        if install.stamp:
            drift += _drift_from_stamp(places, Path(install.stamp))
    return list(dict.fromkeys(drift))  # Clients share their sources, and each would report the same change.


def count_hook_lines(content: bytes | None) -> int:
    """How many of our hook lines a file has. Our status line also calls the shim, but is not one of them."""
    if content is None:
        return 0
    return content.count(SHIM_NAME.encode()) - content.count(b"--status-line")


def _lost_hook_lines(install: Installed) -> Iterator[Drift]:
    for path, installed_count in install.hook_lines:
        if count_hook_lines(content_of(path)) < installed_count and not own_plugin.stands_in_for(Path(path)):
            message = f"{tilde(path)} has lost hook lines of ours. `supervisor install --apply` puts them back."
            yield Drift(kind="hook-gone", subject=path, message=message)


def _drift_from_stamp(places: Places, stamp_path: Path) -> Iterator[Drift]:
    stamp = Stamp.read(stamp_path)
    if stamp is None:
        yield _unusable_stamp(stamp_path, "is missing or unreadable")
    elif stamp.pending:
        yield _unusable_stamp(stamp_path, "tells of an install that did not finish")
    else:
        yield from _drifted_copies(places, stamp, client_folder=stamp_path.parent)
        yield from _drifted_sources(places, stamp, client_folder=stamp_path.parent)


def _unusable_stamp(path: Path, cause: str) -> Drift:
    return Drift(kind="stamp-missing", subject=str(path), message=f"{tilde(path)} {cause}. Run {_REINSTALL}.")


def _drifted_copies(places: Places, stamp: Stamp, client_folder: Path) -> Iterator[Drift]:
    for name, installed_digest in stamp.copies.items():
        copy = client_folder / name
        digest = sha256_of_file(copy)
        if digest is None:
            if not is_archived(places.archive, copy):
                message = f"{tilde(copy)} is missing. Run {_REINSTALL}."
                yield Drift(kind="file-missing", subject=str(copy), message=message)
        elif digest != installed_digest:
            message = f"The installed copy {tilde(copy)} was edited. `supervisor drift` shows how, and what to do."
            yield Drift(kind="copy-edited", subject=str(copy), message=message)


def _drifted_sources(places: Places, stamp: Stamp, client_folder: Path) -> Iterator[Drift]:
    if stamp.custom_source and not stamp.custom_source.exists():
        message = f"The folder of sources {tilde(stamp.source)} is gone. {NAME_THE_SOURCES}"
        yield Drift(kind="source-changed", subject=stamp.source, message=message)
        return
    present_sources = {str(path) for path in Layers(places, stamp.custom_source).inputs}
    for source in sorted(present_sources.union(stamp.inputs)):
        digest = sha256_of_file(Path(source)) or ""  # The stamp has "" for an input that did not exist.
        if digest == stamp.inputs.get(source) or is_settings_of(client_folder, Path(source)):
            continue
        if not digest:
            what_happened = "is gone"
        elif source in stamp.inputs:
            what_happened = "has changed"
        else:
            what_happened = "is new"
        message = f"The source {tilde(source)} {what_happened} since the install. Run {_REINSTALL}."
        yield Drift(kind="source-changed", subject=source, message=message)
