"""`supervisor ui`: the live board in a browser."""

import contextlib
import threading
from typing import Annotated

import typer

from supervisor.cli.output import say
from supervisor.files.places import Places

app = typer.Typer()


@app.command()
def ui(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="Listen on this port. By default 7341, or else a free one."),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the link, and start no browser.")] = False,
) -> None:
    """Watch all your sessions live, in a browser.

    The board shows which agents are working, which wait for you, and whose work is failing or unverified. It listens
    only on this machine, and only its link lets a browser in. It runs until you press Ctrl-C.
    """
    from supervisor.ui.access import Access
    from supervisor.ui.server import listen, serve

    with listen(port) as listener, contextlib.suppress(KeyboardInterrupt):
        access = Access(port=listener.getsockname()[1])
        say(f"The board is at {access.link}")
        say("Keep the link to yourself. Ctrl-C ends the board.", "quiet")
        if not no_open:
            threading.Thread(target=_open, args=[access.single_use_link()], daemon=True).start()
        serve(Places.from_environment(), listener, access)


def _open(link: str) -> None:
    from supervisor.ui.browser import open_in_browser

    if not open_in_browser(link):
        say("No browser could be started. Open the link yourself.", "doubt")
