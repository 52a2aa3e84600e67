"""Reading what an address asks for. What makes no sense gets an error that says so, and never another page instead."""

import datetime
from collections.abc import Collection
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request

from supervisor.reports.period import Period
from supervisor.text.errors import UserError
from supervisor.text.wording import listed

_MAX_DIGITS = 9


def number_in(request: Request, name: str) -> int | None:
    text = request.query_params.get(name)
    if not text:
        return None
    if not (text.isascii() and text.isdigit()) or len(text) > _MAX_DIGITS:
        raise HTTPException(400, f"`{name}={text}` in the address is no whole number.")
    return int(text)


def choice_in(request: Request, name: str, choices: Collection[str]) -> str:
    """One of the choices, or an empty string. To pass over a mistyped filter would show rows as though they met it."""
    value = request.query_params.get(name, "")
    if value and value not in choices:
        known = listed(choices, limit=len(choices))
        raise HTTPException(400, f"`{name}={value}` in the address is no filter. There are {known}.")
    return value


def period_in(request: Request) -> Period:
    """The period of `month` or `since`, which are written as for `supervisor report`."""
    month = request.query_params.get("month") or None
    since = request.query_params.get("since") or None
    try:
        return Period.chosen(month, since, datetime.date.today())
    except UserError as error:
        raise HTTPException(400, str(error)) from None


class PageLinks:
    """Makes the addresses of the same page with some parameters changed."""

    def __init__(self, request: Request) -> None:
        self._parameters = dict(request.query_params)

    def __call__(self, **changes: str | int | None) -> str:
        """A parameter that is None or empty is left out."""
        parameters = self._parameters | changes
        return "?" + urlencode({name: value for name, value in parameters.items() if value}, errors="replace")
