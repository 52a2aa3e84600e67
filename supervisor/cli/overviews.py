"""Printing the overviews of sessions, for `sessions` and `status`. It imports nothing slow.

4f8f5e9b  waiting  Round the total to cents                        2m ago
                   ~/shop · cents · 1 failing, 2 unverified
                   waiting for permission to run `git push`
"""

import shutil
import time
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import typer

from supervisor.cli.output import SECONDS_IN, styled
from supervisor.files.places import tilde
from supervisor.reports.overviews.overview import Overview
from supervisor.text.titles import told_apart
from supervisor.text.wording import printable

_SHORTEST_ID = 8
_WIDTH_IN_A_PIPE = 120
_WIDEST = 140  # Beyond that, the eye loses the way from a title to its age.
_LEAST_ROOM = 20
_STATE_WIDTH = len("waiting")
_AGE_WIDTH = len("999d ago")
_SECONDS_IN_A_YEAR = 365 * SECONDS_IN["day"]
_LONGEST_PROJECT = 18
_SEPARATOR = " · "
_STATE_TONES = {"waiting": "doubt", "working": "good", "idle": "plain", "ended": "quiet"}


class _Detail(NamedTuple):
    text: str
    tone: str = "quiet"


def id_length(shown: Collection[str], others: Collection[str] = ()) -> int:
    """The least number of characters that tells each of the shown ids from the rest of them, and from the others."""
    ids = {*shown, *others}
    length = _SHORTEST_ID
    while True:
        starts = Counter(id[:length] for id in ids)
        if all(starts[id[:length]] == 1 or len(id) <= length for id in shown):
            return length
        length += 1


def print_overviews(overviews: Sequence[Overview], id_length: int, *, from_team: bool = False) -> None:
    """Print two lines for each session, and for a live one a third on what it is doing."""
    id_width = max(len(_safe(overview.id[:id_length])) for overview in overviews)
    indent = " " * (id_width + 2 + _STATE_WIDTH + 2)
    width = min(shutil.get_terminal_size((_WIDTH_IN_A_PIPE, 0)).columns, _WIDEST)
    room = max(width - len(indent), _LEAST_ROOM)
    title_room = room - _AGE_WIDTH - 1
    titles = told_apart([_safe(overview.title) for overview in overviews], title_room)
    names_clients = len({overview.client for overview in overviews}) > 1

    for overview, title in zip(overviews, titles, strict=True):
        margin = f"{_safe(overview.id[:id_length]):<{id_width}}  "
        state = styled(f"{overview.state:<{_STATE_WIDTH}}  ", _STATE_TONES[overview.state])
        age = styled(f" {_age(overview.active):>{_AGE_WIDTH}}", "quiet")
        typer.echo(margin + state + _title_cell(overview, title, title_room) + age)

        details = _details(overview, names_client=names_clients, from_team=from_team)
        typer.echo(indent + _SEPARATOR.join(styled(*detail) for detail in _fitted(details, room)))
        if overview.is_live:
            tone = "doubt" if overview.waits_for else "plain"
            typer.echo(indent + styled(_cut(_safe(overview.doing), room), tone))


def _title_cell(overview: Overview, title: str, room: int) -> str:
    tone = "plain"
    if not title:
        title, tone = "(no title)", "quiet"
    elif overview.needs_user:
        tone = "strong"
    text = _cut(title, room)
    return styled(text, tone) + " " * (room - _width(text))


def _details(overview: Overview, *, names_client: bool, from_team: bool) -> list[_Detail]:
    """Where it works, and last what it owes."""
    texts = [_short_project(overview.project), overview.branch or ""]
    if names_client:
        texts.append(overview.client)
    if from_team:
        texts.append(overview.id.rpartition("@")[2])  # A team's store has ids of the form SESSION@MACHINE.
    details = [_Detail(_safe(text)) for text in texts if text]
    return [*details, _Detail(overview.debt or "no changes", _debt_tone(overview))]


def _debt_tone(overview: Overview) -> str:
    if overview.failing:
        return "bad"
    if overview.has_verified_work:
        return "good"
    if overview.is_verified or overview.is_archived:
        return "quiet"
    return "doubt"


def _short_project(project: str) -> str:
    """A long path keeps as many of its last folders as fit, and at least its name."""
    path = tilde(project)
    if len(path) <= _LONGEST_PROJECT:
        return path
    folders = path.split("/")[1:]
    while len(folders) > 1 and len("/".join(["…", *folders])) > _LONGEST_PROJECT:
        del folders[0]
    return "/".join(["…", *folders])


def _fitted(details: list[_Detail], room: int) -> list[_Detail]:
    """Shorten the longest details until the line fits. The last, which is the debt, stays whole."""
    *places, debt = details
    room -= _width(debt.text) + len(_SEPARATOR) * len(places)
    widths = [_width(place.text) for place in places]
    limit = max(widths, default=0)
    while limit > 1 and sum(min(width, limit) for width in widths) > room:
        limit -= 1
    fitted = [_Detail(_cut(place.text, limit)) for place in places]
    if places and "/" in places[0].text:  # A path is known by its end.
        fitted[0] = _Detail(_cut(places[0].text[::-1], limit)[::-1])
    return [*fitted, debt]


def _age(timestamp: float) -> str:
    seconds = time.time() - timestamp
    if seconds >= 2 * _SECONDS_IN_A_YEAR:
        return f"{int(seconds // _SECONDS_IN_A_YEAR)}y ago"
    for unit, unit_seconds in SECONDS_IN.items():
        if seconds >= unit_seconds:
            return f"{int(seconds // unit_seconds)}{unit[0]} ago"
    return "now"


def _safe(text: str) -> str:
    return " ".join(printable(text).split())


def _width(text: str) -> int:
    """How many columns a text takes on a terminal, where Chinese characters and emoji take two."""
    if text.isascii():
        return len(text)
    spacing = [character for character in text if not unicodedata.combining(character)]
    return len(spacing) + sum(unicodedata.east_asian_width(character) in "WF" for character in spacing)


def _cut(text: str, room: int) -> str:
    if _width(text) <= room:
        return text
    text = text[: room - 1]
    while _width(text) >= room:
        text = text[:-1]
    return f"{text}…"
