"""Works out what the references between facets mean for a facet that was not used.

A facet is *live* if it is in effect by itself: it is loaded unasked, used, or marked to keep. An unused one is *needed*
if a live one would break without it. Else it is at most *mentioned*, which is no reason to keep it.
"""

from collections import Counter, deque
from collections.abc import Callable, Collection, Sequence

from supervisor.clients.facet import Facet
from supervisor.harness.outside_callers import outside_callers
from supervisor.harness.references import Reference, references
from supervisor.reports.audit_entry import MentioningFile

# A facet that names more others than this is a catalogue, such as a `/help`. It does its job without any one of them.
_MAX_HELPERS = 12
_KINDS_THAT_DELEGATE = ("skill", "command", "agent")
_KINDS_THAT_ARE_LOOKED_UP = ("knowledge", "contract")  # They cost nothing until a pointer to them is followed.


class Dependents:
    """Who refers to each facet, and whether that matters."""

    def __init__(self, facets: Sequence[Facet], live: Collection[Facet]) -> None:
        callers = list(outside_callers(facets))
        self._live = {*live, *callers}
        self._references = references(facets, callers=callers, in_use=live)
        self._outgoing: dict[Facet, list[tuple[Facet, Reference]]] = {facet: [] for facet in (*facets, *callers)}
        self._targets_per_file: Counter[str] = Counter()
        for target, incoming in self._references.items():
            self._targets_per_file.update({reference.path for reference in incoming})
            for reference in incoming:
                self._outgoing[reference.referrer].append((target, reference))
        self._needed = self._reached_by(self._is_binding)
        self._mentioned = self._reached_by(lambda target, reference: True)

    def references_to(self, facet: Facet) -> Sequence[Reference]:
        return self._references.get(facet, ())

    def is_live(self, facet: Facet) -> bool:
        return facet in self._live

    def need_for(self, facet: Facet) -> Reference | None:
        """The reference by which a live facet needs this one, perhaps through others."""
        return self._needed.get(facet)

    def live_mention_of(self, facet: Facet) -> Reference | None:
        """The last reference in the shortest chain of them that leads here from a live facet."""
        return self._mentioned.get(facet)

    def mentions_of(self, facet: Facet) -> tuple[MentioningFile, ...]:
        """The files that name a facet, each once, and the live ones first."""
        mentions = {
            MentioningFile(each.path, is_live=self.is_live(each.referrer) or each.referrer in self._needed)
            for each in self.references_to(facet)
        }
        return tuple(sorted(mentions, key=lambda mention: (not mention.is_live, mention.path)))

    def _is_binding(self, target: Facet, reference: Reference) -> bool:
        if reference.is_need or target.kind in _KINDS_THAT_ARE_LOOKED_UP:
            return True
        # What a working skill or agent hands off to may be for a case that has not come up yet.
        delegates = reference.referrer.kind in _KINDS_THAT_DELEGATE and self.is_live(reference.referrer)
        return delegates and self._targets_per_file[reference.path] <= _MAX_HELPERS

    def _reached_by(self, counts: Callable[[Facet, Reference], bool]) -> dict[Facet, Reference]:
        """Follow the references that count, from the live facets on. Map each facet to the first that reaches it."""
        reached: dict[Facet, Reference] = {}
        waiting = deque(facet for facet in self._outgoing if self.is_live(facet))
        while waiting:
            for target, reference in self._outgoing[waiting.popleft()]:
                if target not in reached and counts(target, reference):
                    reached[target] = reference
                    waiting.append(target)
        return reached
