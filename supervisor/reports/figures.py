"""The report's numbers and names, in words for people."""

from supervisor.clients import default_client
from supervisor.clients.facet import Facet
from supervisor.text.wording import counted, one_line

MAX_NAME_LENGTH = 60

_SECONDS_PER_MINUTE = 60
_SECONDS_PER_HOUR = 3600
_MILLION = 1_000_000


def time_span(seconds: float) -> str:
    """Say a length of time in a unit that keeps it exact enough: `0.4 seconds`, `54 minutes`, `3.2 hours`."""
    if seconds >= 2 * _SECONDS_PER_HOUR:
        return f"{seconds / _SECONDS_PER_HOUR:,.1f} hours"
    if seconds >= 2 * _SECONDS_PER_MINUTE:
        return counted(round(seconds / _SECONDS_PER_MINUTE), "minute")
    if seconds >= 10:
        return counted(round(seconds), "second")
    return f"{seconds:.1f} seconds"


def token_count(tokens: int) -> str:
    """Say a number of tokens: `1,383 tokens`, `4.2 million tokens`."""
    if tokens >= _MILLION:
        return f"{tokens / _MILLION:,.1f}".removesuffix(".0") + " million tokens"
    return counted(tokens, "token")


def percentage(share: float) -> str:
    """Say a share so that a small one does not look like none: `12%`, `1.4%`, `under 0.1%`."""
    if share >= 0.1 or not share:
        return f"{share:.0%}"
    if share >= 0.001:
        return f"{share:.1%}"
    return "under 0.1%"


def as_code(text: str) -> str:
    """Mark a name or command as code. A long one loses its middle, since like commands differ at their ends."""
    text = " ".join(text.split()).replace("`", "'")  # A backtick would end the span.
    if len(text) > MAX_NAME_LENGTH:
        head = MAX_NAME_LENGTH // 4
        text = f"{text[:head]}…{text[head + 1 - MAX_NAME_LENGTH :]}"
    return f"`{text}`"


def facet_label(facet: Facet) -> str:
    """Name a facet, as in `skill release`, or with its owner `skill release (shop)`."""
    label = f"{facet.kind} {one_line(facet.name, MAX_NAME_LENGTH)}"
    if owner := _owner(facet):
        return f"{label} ({owner})"
    return label


def _owner(facet: Facet) -> str:
    """Return the plugin, project or client that a facet belongs to. The default client goes without saying."""
    if facet.plugin:
        return facet.plugin
    if project_name := facet.project.rpartition("/")[2]:
        return project_name
    if facet.client != default_client().name:
        return facet.client
    return ""
