"""The board's templates, and the filters that only they need."""

import datetime
import posixpath
import re
import time
from urllib.parse import quote

from markupsafe import Markup

from supervisor.clients import CLIENTS
from supervisor.reports.overviews.overview import Overview
from supervisor.reports.period import time_beside
from supervisor.reports.templating import template_environment
from supervisor.text.wording import counted, listed, printable
from supervisor.ui.conditions import FINDINGS, STATES

_AGE_UNITS = {"d": 86400, "h": 3600, "min": 60}  # The longest first. `static/ages.js` has the same.
_LONGEST_AGE_SECONDS = 7 * 86400
_BETWEEN_WORDS = re.compile(r"(?<=[/_:])(?=[^/_:])")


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
    """Show how long ago something was, as in "3 min ago", which the browser keeps up to date. Or else its date."""
    try:
        exact = datetime.datetime.fromtimestamp(timestamp).astimezone()
    except (ValueError, OverflowError, OSError):  # An export that someone else wrote may have any number.
        return Markup("unknown")
    for_machines = exact.isoformat(timespec="seconds")
    attributes = Markup('datetime="{}" title="{}"').format(for_machines, f"{exact:%a %d %b %Y, %H:%M:%S}")
    if time.time() - timestamp > _LONGEST_AGE_SECONDS:
        return Markup("<time {}>{}</time>").format(attributes, f"{exact.day} {exact:%b %Y}")
    return Markup("<time {} data-age>{}</time>").format(attributes, _time_since(timestamp))


def duration(seconds: float) -> str:
    """Say how long something took, in its largest unit: "40 s" or "3 min"."""
    for unit, unit_seconds in _AGE_UNITS.items():
        if seconds >= unit_seconds:
            return f"{int(seconds // unit_seconds)} {unit}"
    return f"{int(seconds)} s"


def _time_since(timestamp: float) -> str:
    seconds = time.time() - timestamp
    if seconds < _AGE_UNITS["min"]:
        return "just now"
    return f"{duration(seconds)} ago"


def with_breaks(name: str) -> Markup:
    """Let a long path or test's name wrap between its words. A browser sees it as one word, and would cut anywhere."""
    return Markup("<wbr>").join(_BETWEEN_WORDS.split(printable(name)))


def with_capital(text: str) -> str:
    """Unlike Jinja's `capitalize`, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


TEMPLATES = template_environment("supervisor.ui")
TEMPLATES.globals.update(STATES=STATES, FINDINGS=FINDINGS)
TEMPLATES.filters.update(
    age=age,
    duration=duration,
    time_beside=time_beside,
    evidence_detail=evidence_detail,
    client_title=client_title,
    project_name=project_name,
    session_address=session_address,
    with_breaks=with_breaks,
    with_capital=with_capital,
)
