"""Showing a page as one self-contained HTML file."""

from supervisor.reports.page import Page
from supervisor.reports.templating import content_digest, read_template, shared_style, template_environment


def render_html(page: Page) -> str:
    style = shared_style()
    script = "".join(read_template(name) for name in ("page.js", "sorting.js", "copying.js"))
    # The browser takes this one style and this one script and loads nothing, whatever text the page holds.
    policy = f"default-src 'none'; style-src {content_digest(style)}; script-src {content_digest(script)}"
    template = template_environment().get_template("page.html")
    return template.render(page=page, style=style, script=script, content_policy=policy)
