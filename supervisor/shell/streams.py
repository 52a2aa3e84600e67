"""Where output goes: through pipes, files and variables, to the agent's eyes or nowhere."""

from dataclasses import dataclass, field

from supervisor.events import View

MAX_HOPS = 12


@dataclass(slots=True, eq=False)
class Stream:
    seen: bool = False
    file: str = ""
    outlets: list[tuple[View, "Stream"]] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)  # Files that were redirected into it.
    text: str | None = None  # A here-document.

    def reachable(self) -> list[tuple[View, "Stream"]]:
        """Each stream that this one feeds, nearest first, with the filters on the way."""
        found: list[tuple[View, Stream]] = [((), self)]
        for view, stream in found:
            if len(found) > MAX_HOPS:
                break
            found += [(view + cuts, outlet) for cuts, outlet in stream.outlets]
        return found

    def view(self) -> View | None:
        """The fullest sight of it that the agent gets."""
        if self.seen:
            return ()
        views = [view for view, stream in self.reachable() if stream.seen]
        return min(views, key=lambda view: sum(1 if cut.kind == "lines" else 3 for cut in view), default=None)

    def whole_in_file(self) -> str:
        return next((stream.file for view, stream in self.reachable() if stream.file and not view), "")
