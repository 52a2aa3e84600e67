"""What a browser asks of the board, without a browser. As a program, it keeps a page open until it is ended.

python -m benchmarks.board_viewer LINK PATH
"""

import http.client
import re
import sys
import threading
import time
from collections.abc import Iterator
from urllib.parse import urlsplit

_MIN_REST_SECONDS = 0.2  # These two are as in `ui/static/live.js`.
_REST_PER_WORK = 2
_UNFINISHED_REST_SECONDS = 0.15  # As in `ui/static/unfinished.js`.
# A report that is being updated is whole.
_UNFINISHED = re.compile(r'id="(unfinished|progress)"[^>]*>(?!Updating)')


class Viewer:
    """One visitor of a board, who has followed its link."""

    def __init__(self, link: str) -> None:
        address = urlsplit(link)
        self._host = address.netloc
        self._headers: dict[str, str] = {}
        cookie, _, _ = self._get(f"/?{address.query}").headers["Set-Cookie"].partition(";")
        self._headers["Cookie"] = cookie

    def fetch(self, path: str) -> str:
        with self._get(path) as response:
            if response.status != http.HTTPStatus.OK:
                raise RuntimeError(f"{path} was answered with {response.status}")
            return response.read().decode()

    def seconds_to_fetch(self, path: str) -> float:
        began = time.perf_counter()
        self.fetch(path)
        return time.perf_counter() - began

    def seconds_until_whole(self, path: str) -> float:
        """A page may come at once and say that some of its data is still being worked out. This waits for all of it."""
        began = time.perf_counter()
        while _UNFINISHED.search(self.fetch(path)):
            time.sleep(_UNFINISHED_REST_SECONDS)
        return time.perf_counter() - began

    def updates(self) -> Iterator[bytes]:
        with self._get("/events") as response:
            yield from (line for line in response if line.startswith(b"data: {"))

    def keep_open(self, path: str) -> None:
        """Fetch a page again after each update, as a visible tab does."""
        is_stale = threading.Event()

        def listen() -> None:
            for _ in self.updates():
                is_stale.set()

        threading.Thread(target=listen, daemon=True).start()
        while is_stale.wait():
            is_stale.clear()
            time.sleep(max(_MIN_REST_SECONDS, _REST_PER_WORK * self.seconds_to_fetch(path)))

    def _get(self, path: str) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection(self._host)
        connection.request("GET", path, headers={**self._headers, "Connection": "close"})
        return connection.getresponse()


if __name__ == "__main__":
    Viewer(sys.argv[1]).keep_open(sys.argv[2])
