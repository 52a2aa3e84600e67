"""Showing a page as one self-contained HTML file."""

import base64
import hashlib
import re
from importlib.resources import files

import jinja2
from markupsafe import Markup, escape

from supervisor.reports.page import Page, format_cell
from supervisor.reports.period import time_of_day

# Text between backticks, with which our messages mark commands and keys.
_CODE_SPAN = re.compile(r"`([^`]+)`")


def render_html(page: Page) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(format_cell=format_cell, with_code=_with_code, time_of_day=time_of_day)
    template = environment.from_string(_read_template("page.html"))
    script = _read_template("page.js")
    # The page's security policy names this digest. So the browser runs this one script and loads nothing, whatever
    # text the page holds.
    script_digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return template.render(page=page, style=_read_template("page.css"), script=script, script_digest=script_digest)


def _read_template(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _with_code(text: str) -> Markup:
    """Escape a text, and then show its spans between backticks as code."""
    escaped = str(escape(format_cell(text)))  # As a `Markup`, it would escape the tags that we put in as well.
    return Markup(_CODE_SPAN.sub(r"<code>\1</code>", escaped))
