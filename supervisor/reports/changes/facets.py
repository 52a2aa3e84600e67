"""Finding the facets that have gone, shrunk or been mended, by comparing snapshots with the harness of today."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, cast

from supervisor.clients.facet import ALWAYS_LOADED, Delivery, Facet, Kind
from supervisor.events import FacetSeen, HarnessSeen
from supervisor.harness.savings import Saving
from supervisor.reports.usage import DatedSnapshot, Usage

Deed = Literal[
    "pruned", "removed", "turned off", "replaced", "demoted", "shortened", "mended", "made quick", "made async"
]

_MIN_SHORTENED_TOKENS = 50  # Less is everyday editing.


class FacetChange(NamedTuple):
    """One thing that was done to a facet, and still holds."""

    deed: Deed
    facet: Facet  # As it was, without its text.
    time: float  # By then it was done, though perhaps earlier.
    tokens: int = 0  # That it took out of each request.
    faults: int = 0


class _Sighting(NamedTuple):
    """A facet in one snapshot."""

    seen: FacetSeen
    snapshot: int  # Its index.


class FacetHistory:
    """Compares today's harness with the snapshots from the last one before `since` on."""

    def __init__(self, today: HarnessSeen, prunings: Sequence[Saving], usage: Usage, *, since: float) -> None:
        first = max((index for index, each in enumerate(usage.snapshots) if each.time < since), default=0)
        self._snapshots: Sequence[DatedSnapshot] = usage.snapshots[first:]
        self._today = {seen.key: seen for seen in today.facets}
        self._prunings = {pruning.path: pruning for pruning in prunings}
        self._usage = usage
        self._projects = {"", *usage.tree_of.values(), *(seen.project for seen in today.facets)}
        self._sightings: dict[str, list[_Sighting]] = defaultdict(list)
        for index, snapshot in enumerate(self._snapshots):
            for seen in snapshot.harness.facets:
                if seen.kind:
                    self._sightings[seen.key].append(_Sighting(seen, index))

    def changes(self) -> Iterator[FacetChange]:
        for key, sightings in self._sightings.items():
            if today := self._today.get(key):
                yield from self._improvements(sightings, today)
            elif self._is_gone(sightings[-1]):
                yield self._removal(sightings[-1])

    def _improvements(self, sightings: Sequence[_Sighting], today: FacetSeen) -> Iterator[FacetChange]:
        before = sightings[0].seen
        tokens = before.standing_tokens - today.standing_tokens
        is_demoted = before.delivery in ALWAYS_LOADED and today.delivery not in ALWAYS_LOADED
        has_broken = today.faults > before.faults  # What the client cannot load costs nothing, but that is no saving.
        if tokens > 0 and not has_broken and (is_demoted or tokens >= _MIN_SHORTENED_TOKENS):
            last_larger = [each for each in sightings if each.seen.standing_tokens > today.standing_tokens][-1]
            deed: Deed = "demoted" if is_demoted else "shortened"
            yield FacetChange(deed, _as_facet(before), self._time_after(last_larger), tokens=tokens)
        if today.in_background and (awaited := [each for each in sightings if not each.seen.in_background]):
            yield FacetChange("made async", _as_facet(today), self._time_after(awaited[-1]))
        worse = [each for each in sightings if each.seen.faults > today.faults]
        # In a file that nobody has touched, it may be our own rules that have changed.
        if worse and _latest_change(_as_facet(today).path) >= self._snapshots[worse[-1].snapshot].time:
            faults = max(each.seen.faults for each in worse) - today.faults
            yield FacetChange("mended", _as_facet(today), self._time_after(worse[-1]), faults=faults)

    def _is_gone(self, last: _Sighting) -> bool:
        """Whether a facet has left the harness, and has not merely moved, or is out of this report's sight."""
        seen = last.seen
        if seen.project not in self._projects:
            return False
        facet = _as_facet(seen)
        if self._usage.client and not facet.is_for(self._usage.client):
            return False
        if not facet.is_entry and not facet.plugin and os.path.lexists(facet.path):
            return False
        newcomers = [each for each in self._newer_than(last) if each.kind == seen.kind]
        return not any(each.name == seen.name or each.digest == seen.digest for each in newcomers)

    def _newer_than(self, sighting: _Sighting) -> Iterator[FacetSeen]:
        """Yield the facets of today that have come since a snapshot."""
        for key, seen in self._today.items():
            if key not in self._sightings or self._sightings[key][0].snapshot > sighting.snapshot:
                yield seen

    def _removal(self, last: _Sighting) -> FacetChange:
        facet = _as_facet(last.seen)
        deed: Deed = "removed"
        tokens = last.seen.standing_tokens
        if pruning := self._pruning_of(facet):
            deed = "demoted" if pruning.action == "demote" else "pruned"
            tokens = pruning.tokens
        elif facet.plugin and not any(seen.plugin == facet.plugin for seen in self._today.values()):
            deed = "turned off"
        elif facet.kind == "hook" and any(_as_facet(new).path == facet.path for new in self._newer_than(last)):
            deed = "replaced"
        return FacetChange(deed, facet, self._time_after(last), tokens=tokens)

    def _pruning_of(self, facet: Facet) -> Saving | None:
        return self._prunings.get(facet.path) or self._prunings.get(facet.root)

    def _time_after(self, last: _Sighting) -> float:
        """Return the earliest time by which a facet is known to have been no longer as in this sighting."""
        facet = _as_facet(last.seen)
        times = [_latest_change(facet.path)]
        if pruning := self._pruning_of(facet):
            times.append(pruning.time)
        # A report that did not look at the facet's project shows nothing.
        for later in self._snapshots[last.snapshot + 1 :]:
            if not facet.project or any(seen.project == facet.project for seen in later.harness.facets):
                times.append(later.time)
                break
        seen_at = self._snapshots[last.snapshot].time
        return min((each for each in times if each >= seen_at), default=time.time())


def _latest_change(path: str) -> float:
    """Return when a file was last written. For one that is gone, it is when its folder was."""
    for each in (Path(path), *Path(path).parents):
        try:
            return each.stat().st_mtime
        except OSError:
            continue
    return 0


def _as_facet(seen: FacetSeen) -> Facet:
    return Facet(
        path=seen.key.removesuffix(f"#{seen.project}#{seen.name}"),
        kind=cast(Kind, seen.kind),
        name=seen.name,
        delivery=cast(Delivery, seen.delivery),
        client=seen.client,
        shared_with=seen.shared_with,
        project=seen.project,
        plugin=seen.plugin,
    )
