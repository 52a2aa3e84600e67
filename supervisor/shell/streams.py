"""Where output goes: through pipes, files and variables, to the agent's eyes or nowhere."""

from dataclasses import dataclass, field
from typing import NamedTuple

from supervisor.events import View

_MAX_ROUTES = 12  # Streams can form a cycle, as in `cat log >> log`.

# How much a filter is taken to hide. A range of lines still tells more than the hits of a search.
_LOSS_BY_CUT = {"lines": 1, "match": 3, "other": 3}


class Route(NamedTuple):
    """A way that output takes to another stream, with the filters that it passes."""

    view: View
    stream: "Stream"


@dataclass(slots=True, eq=False)
class Stream:
    """A place that output can go to: the terminal, a pipe, a file or a variable."""

    is_terminal: bool = False  # The agent sees what arrives here.
    file: str = ""  # Its path, where it is a file.
    outlets: list[Route] = field(default_factory=list)
    input_files: list[str] = field(default_factory=list)  # Files that were redirected into it with `<`.
    text: str | None = None  # Its content, where it is a here-document.

    def feed(self, target: "Stream", view: View = ()) -> None:
        """Note that what arrives here goes on to `target`, through the filters of `view`."""
        self.outlets.append(Route(view, target))

    def routes(self) -> list[Route]:
        """The ways to this stream itself and to each that it feeds, nearest first."""
        routes = [Route((), self)]
        for route in routes:  # The list grows as we go, which makes this a breadth-first search.
            if len(routes) > _MAX_ROUTES:
                break
            for outlet in route.stream.outlets:
                routes.append(Route(route.view + outlet.view, outlet.stream))
        return routes

    def view(self) -> View | None:
        """The fullest sight of this stream that the agent gets, or None where it gets none."""
        if self.is_terminal:
            return ()
        views = [route.view for route in self.routes() if route.stream.is_terminal]
        return min(views, key=_loss_of, default=None)

    def reaches_a_file(self) -> bool:
        return any(route.stream.file for route in self.routes())

    def file_with_all_of_it(self) -> str:
        """The path of a file that gets this stream unfiltered, or "" where none does."""
        for route in self.routes():
            if route.stream.file and not route.view:
                return route.stream.file
        return ""


def branching_into(*targets: Stream) -> Stream:
    """A stream that passes all it gets to each of `targets`."""
    return Stream(outlets=[Route((), target) for target in targets])


@dataclass(slots=True)
class StandardStreams:
    """The three streams of a shell or of one command."""

    stdin: Stream | None  # None where nothing on the command line feeds it.
    stdout: Stream
    stderr: Stream


def _loss_of(view: View) -> int:
    return sum(_LOSS_BY_CUT[cut.kind] for cut in view)
