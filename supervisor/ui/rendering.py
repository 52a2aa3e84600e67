"""The board's templates, and the filters that only they need."""

import datetime
import time
from urllib.parse import quote

from markupsafe import Markup

from supervisor.reports.templating import template_environment

_AGE_UNITS = {"d": 86400, "h": 3600, "min": 60}  # The longest first. `static/ages.js` has the same.


def session_address(session: str) -> str:
    """Return the address of a session's page. Its id comes from a client, and may hold any character."""
    return f"/sessions/{quote(session, safe='', errors='replace')}"


def age(timestamp: float) -> Markup:
    """Show how long ago something was, as in "3 min ago". The browser keeps it up to date."""
    exact = datetime.datetime.fromtimestamp(timestamp).astimezone()
    element = Markup('<time datetime="{}" title="{}" data-age>{}</time>')
    return element.format(exact.isoformat(timespec="seconds"), f"{exact:%a %d %b %Y, %H:%M:%S}", _in_words(timestamp))


def _in_words(timestamp: float) -> str:
    seconds = time.time() - timestamp
    for unit, unit_seconds in _AGE_UNITS.items():
        if seconds >= unit_seconds:
            return f"{int(seconds // unit_seconds)} {unit} ago"
    return "just now"


TEMPLATES = template_environment("supervisor.ui")
TEMPLATES.filters.update(age=age, session_address=session_address)
