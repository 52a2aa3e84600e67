"""Who may use the board. It shows prompts and commands, and can waive a block, so loopback alone is not enough.

| against | we |
|---|---|
| another user of this machine | ask for the token of the link, or the cookie that it was exchanged for |
| a site that points its own name at 127.0.0.1 | take only our own Host |
| a page of another site, or of another port here | take only our own Origin, and let no page frame or embed ours |
| markup in a prompt or a file's name | run no inline script or style, and load nothing from elsewhere |
"""

import secrets
import time
from collections.abc import Callable
from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from supervisor.ui.entrance import forwarding_page, refusal_page

LOOPBACK = "127.0.0.1"

_HOST_NAMES = (LOOPBACK, "localhost")
_DEFAULT_HTTP_PORT = 80  # Browsers leave it out of Host and Origin.
_TOKEN_PARAMETER = "token"
_SECRET_BYTES = 24
_TICKET_SECONDS = 120.0
_READING_METHODS = ("GET", "HEAD")

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Access:
    """The secrets of one run of the board. They are kept in memory only, and end with the process."""

    def __init__(self, port: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.port = port
        self.hosts = {f"{name}:{port}" for name in _HOST_NAMES}
        if port == _DEFAULT_HTTP_PORT:
            self.hosts.update(_HOST_NAMES)
        # Browsers keep cookies by host and not by port, so with one name a second board would sign out the first.
        self.cookie_name = f"supervisor-{port}"
        self.cookie = secrets.token_urlsafe(_SECRET_BYTES)
        self._token = secrets.token_urlsafe(_SECRET_BYTES)
        self._ticket_ends: dict[str, float] = {}
        self._clock = clock

    @property
    def link(self) -> str:
        """The address that lets its holder in for as long as the board runs."""
        return self._link_with(self._token)

    @property
    def cookie_header(self) -> str:
        """The value of the `Set-Cookie` that a link is answered with."""
        return f"{self.cookie_name}={self.cookie}; HttpOnly; Path=/; SameSite=Strict"

    def single_use_link(self) -> str:
        """Make a link to start a browser with. Anyone can read a process's arguments, so it works once, and soon."""
        ticket = secrets.token_urlsafe(_SECRET_BYTES)
        self._ticket_ends[ticket] = self._clock() + _TICKET_SECONDS
        return self._link_with(ticket)

    def redeem(self, offered: str) -> bool:
        """Whether this is the token, or a ticket that is still good. A ticket is used up by it."""
        for ticket in self._ticket_ends:
            if _is_same_secret(offered, ticket):
                return self._clock() < self._ticket_ends.pop(ticket)
        return _is_same_secret(offered, self._token)

    def has_cookie(self, request: Request) -> bool:
        return _is_same_secret(request.cookies.get(self.cookie_name, ""), self.cookie)

    def _link_with(self, secret: str) -> str:
        return f"http://{LOOPBACK}:{self.port}/?{_TOKEN_PARAMETER}={secret}"


class AccessControl:
    """Stands before the whole application, so that no route and no error page goes without the checks or headers."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._answer_at_the_entrance(Request(scope))
        await answer(scope, receive, send_with_headers)

    def _answer_at_the_entrance(self, request: Request) -> ASGIApp:
        """Return a refusal, the exchange of a token, or the application for a request that may go on."""
        if request.headers.get("host", "").lower() not in self._access.hosts:
            return refusal_page("This is not the board's address.")
        if not _comes_from_our_page_or_the_user(request):
            return refusal_page("The board takes no requests from other pages.")

        has_cookie = self._access.has_cookie(request)
        offered = request.query_params.get(_TOKEN_PARAMETER)
        is_link = offered is not None and request.method in _READING_METHODS
        if is_link and (self._access.redeem(offered or "") or has_cookie):
            return self._exchange_for_cookie
        if not has_cookie:
            return refusal_page("This board needs its link.")
        return self._app

    async def _exchange_for_cookie(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Send a browser on to the same page without the token, which so stays out of the address bar.

        Any other client gets the page at once. It may keep no cookies, and would be refused after a redirect.
        """

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Set-Cookie", self._access.cookie_header)
            await send(message)

        request = Request(scope)
        query = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != _TOKEN_PARAMETER])
        address = "/" + quote(scope["path"].lstrip("/"))  # With two slashes it would name another host.
        if query:
            address += f"?{query}"

        answer: ASGIApp
        match request.headers.get("sec-fetch-site"):
            case None:  # Only browsers send it.
                answer = self._app
            case "cross-site":
                # The link was clicked on a page, as in a web terminal. A redirect would count as that page's request
                # too, and so go without the cookie.
                answer = forwarding_page(address)
            case _:
                answer = RedirectResponse(address, status_code=303)
        # A page repeats its parameters in its links, so it must not see the token.
        await answer({**scope, "query_string": query.encode()}, receive, send_with_cookie)


def _comes_from_our_page_or_the_user(request: Request) -> bool:
    origin = request.headers.get("origin")
    site = request.headers.get("sec-fetch-site")
    if origin == "null":  # Which our own forms send, since we send no referrer.
        return site == "same-origin"
    if origin is not None:
        return origin == f"http://{request.headers['host'].lower()}"
    if request.method not in _READING_METHODS:
        return False
    # Another port of this host is the same site, so its pages' images and frames would come with our cookie.
    is_followed_link = request.headers.get("sec-fetch-dest") == "document"
    return site in (None, "none", "same-origin") or is_followed_link


def _is_same_secret(offered: str, secret: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), secret.encode())
