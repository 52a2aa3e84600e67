"""The two pages for a browser that is not let in yet. It may load nothing of ours, so their style is inline."""

from starlette.responses import HTMLResponse

from supervisor.reports.templating import content_digest, shared_style
from supervisor.ui.rendering import TEMPLATES

_ADVICE = "Open the link that `supervisor ui` printed when it started. Each run has a new one."


def refusal_page(headline: str) -> HTMLResponse:
    return _page(403, headline, _ADVICE, forward_to="")


def forwarding_page(address: str) -> HTMLResponse:
    return _page(200, "Opening the board…", "", forward_to=address)


def _page(status: int, headline: str, advice: str, forward_to: str) -> HTMLResponse:
    style = shared_style()
    template = TEMPLATES.get_template("entrance.html")
    text = template.render(headline=headline, advice=advice, forward_to=forward_to, style=style)
    policy = f"default-src 'none'; style-src {content_digest(style)}; base-uri 'none'; frame-ancestors 'none'"
    return HTMLResponse(text, status, headers={"Content-Security-Policy": policy})
