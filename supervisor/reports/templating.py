"""The templates and styles that the saved page and the live board share."""

import base64
import hashlib
from importlib.resources import files

import jinja2
from markupsafe import Markup, escape

from supervisor.files.places import tilde
from supervisor.reports.page import CODE_SPAN, format_cell
from supervisor.reports.period import time_of_day
from supervisor.text.wording import counted, listed, one_line, printable

_SHARED_STYLES = ("tokens.css", "components.css", "page.css", "charts.css")


def template_environment(*packages: str) -> jinja2.Environment:
    """Load templates from the `templates` folders of these packages, and then from the shared one."""
    loaders = [jinja2.PackageLoader(package) for package in (*packages, "supervisor.reports")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        finalize=_made_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        counted=counted,
        format_cell=format_cell,
        listed=listed,
        one_line=one_line,
        tilde=tilde,
        time_of_day=time_of_day,
        with_code=with_code,
    )
    return environment


def shared_style() -> str:
    """Return the design's tokens and components as one style sheet."""
    return "\n".join(read_template(name) for name in _SHARED_STYLES)


def read_template(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def content_digest(text: str) -> str:
    """Name an inline script or style as a content policy does, so that the browser takes this one and no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def with_code(text: str) -> Markup:
    """Escape a text, and then show its spans between backticks as code."""
    escaped = str(escape(format_cell(text)))  # As a `Markup`, it would escape the tags that we put in as well.
    return Markup(CODE_SPAN.sub(r"<code>\1</code>", escaped))


def _made_printable(value: object) -> object:
    """Escaping leaves the marks that turn the direction of text, and the lone surrogates that UTF-8 cannot hold."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value)
    return value
