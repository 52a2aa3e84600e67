"""Where installed files, their sources and the hook lines have come apart."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from supervisor.events import Drift, Installed
from supervisor.files.places import Places, tilde
from supervisor.harness.archive import is_archived
from supervisor.harness.layers import Layers
from supervisor.harness.stamp import Stamp, sha256_of
from supervisor.observe.files import content_of

REINSTALL = "`supervisor install --facets --apply`"


def hook_lines_in(content: bytes | None) -> int:
    return (content or b"").count(b"supervisor-hook") - (content or b"").count(b"--status-line")


def drifted_files(places: Places, installs: Sequence[Installed]) -> list[Drift]:
    found = []
    for install in installs:
        for path, count in install.hook_lines:
            if hook_lines_in(content_of(path)) < count:
                message = f"{tilde(path)} has lost hook lines of ours. `supervisor install --apply` puts them back."
                found.append(Drift(kind="hook-gone", subject=path, message=message))
        if install.stamp:
            found += against_stamp(places, Path(install.stamp))
    return list(dict.fromkeys(found))


def against_stamp(places: Places, path: Path) -> Iterator[Drift]:
    stamp = Stamp.read(path)
    if stamp is None or stamp.pending:
        cause = "tells of an install that did not finish" if stamp else "is missing or unreadable"
        yield Drift(kind="stamp-missing", subject=str(path), message=f"{tilde(path)} {cause}. Run {REINSTALL}.")
        return
    for name, written in stamp.files.items():
        copy = path.parent / name
        now, shown = sha256_of(copy), tilde(copy)
        if now is None and not is_archived(places.archive, copy):
            yield Drift(kind="file-missing", subject=str(copy), message=f"{shown} is missing. Run {REINSTALL}.")
        elif now not in (None, written):
            message = f"The installed copy {shown} was edited. `supervisor drift` shows how, and what to do."
            yield Drift(kind="copy-edited", subject=str(copy), message=message)
    layers = Layers(places, Path(stamp.source) if stamp.source else None)
    for source in sorted({*map(str, layers.inputs), *stamp.inputs}):
        if (now := sha256_of(Path(source)) or "") != stamp.inputs.get(source):
            how = "is gone" if not now else "has changed" if source in stamp.inputs else "is new"
            message = f"The source {tilde(source)} {how} since the install. Run {REINSTALL}."
            yield Drift(kind="source-changed", subject=source, message=message)
