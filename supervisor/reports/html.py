"""A page as one self-contained HTML file."""

import base64
import hashlib
import re
import time
from importlib.resources import files

import jinja2
from markupsafe import Markup, escape

from supervisor.reports.page import Page, shown


def with_code(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(shown(text))))


def clock(moment: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(moment))


def html(page: Page) -> str:
    folder = files(__package__) / "templates"
    style, script = ((folder / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"shown": shown, "with_code": with_code, "clock": clock}
    template = environment.from_string((folder / "page.html").read_text(encoding="utf-8"))
    # The browser runs this one script and loads nothing, whatever text the page holds.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return template.render(page=page, style=style, script=script, digest=digest)
