"""The styles, scripts and icons of `static/`. They are read once, so an upgrade cannot mix two versions."""

from importlib.resources import files
from pathlib import PurePath

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from supervisor.reports.templating import read_template, shared_style

_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def asset_routes() -> list[Route]:
    """Serve each script and icon under its name, and all style sheets as one, the shared ones first."""
    routes = [_route(name, read_template(name)) for name in ("sorting.js", "copying.js")]  # The saved page's too.
    styles = [shared_style()]
    for file in sorted((files(__package__) / "static").iterdir(), key=lambda file: file.name):
        suffix = PurePath(file.name).suffix
        if suffix == ".css":
            styles.append(file.read_text(encoding="utf-8"))
        elif suffix in _MEDIA_TYPES:
            routes.append(_route(file.name, file.read_text(encoding="utf-8")))
    routes.append(_route("style.css", "\n".join(styles)))
    return routes


def _route(name: str, text: str) -> Route:
    async def asset(request: Request) -> Response:
        return Response(text, media_type=_MEDIA_TYPES[PurePath(name).suffix])

    return Route(f"/static/{name}", asset)
