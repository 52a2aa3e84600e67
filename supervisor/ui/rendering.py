"""The board's templates, and the filters that only they need."""

import datetime
import posixpath
import time
from urllib.parse import quote

from markupsafe import Markup

from supervisor.clients import CLIENTS
from supervisor.reports.overviews.overview import Overview
from supervisor.reports.period import time_beside
from supervisor.reports.templating import template_environment
from supervisor.text.wording import counted, listed

_AGE_UNITS = {"d": 86400, "h": 3600, "min": 60}  # The longest first. `static/ages.js` has the same.


def session_address(session: str) -> str:
    """Return the address of a session's page. Its id comes from a client, and may hold any character."""
    return f"/sessions/{quote(session, safe='', errors='replace')}"


def client_title(name: str) -> str:
    """Return a client's name as people know it. A log may have clients that this version does not."""
    if name in CLIENTS:
        return CLIENTS[name].title
    return name


def project_name(project: str) -> str:
    return posixpath.basename(project) or project or "No project"


def evidence_detail(session: Overview) -> str:
    """Name what is behind the gravest of a session's findings."""
    if session.failing:
        return listed(session.failing)
    if session.unverified:
        return listed(map(posixpath.basename, session.unverified))
    if session.blind_spots:
        return listed(session.blind_spots)
    if session.waived:
        return listed(map(posixpath.basename, session.waived))
    if session.changed_files:
        return f"{counted(session.changed_files, 'file')} changed"
    return ""


def age(timestamp: float) -> Markup:
    """Show how long ago something was, as in "3 min ago". The browser keeps it up to date."""
    exact = datetime.datetime.fromtimestamp(timestamp).astimezone()
    element = Markup('<time datetime="{}" title="{}" data-age>{}</time>')
    return element.format(exact.isoformat(timespec="seconds"), f"{exact:%a %d %b %Y, %H:%M:%S}", _in_words(timestamp))


def duration(seconds: float) -> str:
    """Say how long something took, in its largest unit: "40 s" or "3 min"."""
    for unit, unit_seconds in _AGE_UNITS.items():
        if seconds >= unit_seconds:
            return f"{int(seconds // unit_seconds)} {unit}"
    return f"{int(seconds)} s"


def _in_words(timestamp: float) -> str:
    seconds = time.time() - timestamp
    for unit, unit_seconds in _AGE_UNITS.items():
        if seconds >= unit_seconds:
            return f"{int(seconds // unit_seconds)} {unit} ago"
    return "just now"


TEMPLATES = template_environment("supervisor.ui")
TEMPLATES.filters.update(
    age=age,
    duration=duration,
    time_beside=time_beside,
    evidence_detail=evidence_detail,
    client_title=client_title,
    project_name=project_name,
    session_address=session_address,
)
