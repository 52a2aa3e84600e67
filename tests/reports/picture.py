"""Make the picture of the saved report, from an invented harness and invented transcripts.

python -m tests.reports.picture docs/report.png
"""

import sys
from pathlib import Path

from tests.chromium import Chromium
from tests.past import Past, aged, facet
from tests.rig import Home, Project

RELEASE = "Build the image, push it to the registry, roll it out to one host, watch the logs, then do all the others."
HARNESS = {
    "CLAUDE.md": "Keep changes small, and say what you checked.\n" * 70,
    "rules/terraform.md": "Plan before you apply, and never edit the state by hand.\n" * 97,
    "rules/swift.md": "Prefer guard to nested ifs, and value types to classes.\n" * 65,
    "skills/review/SKILL.md": facet("review", description="Review a diff for faults and style. " * 9),
    "skills/release/SKILL.md": facet("release", f"{RELEASE} Ask the team."),
    "skills/ship-it/SKILL.md": facet("ship-it", f"{RELEASE} Ask the owner."),
    "skills/slide-deck/SKILL.md": facet("slide-deck", description="Make slides from notes. " * 23),
    "skills/migrate/SKILL.md": "---\nname: migrate\n",
    "agents/seo-auditor.md": facet("seo-auditor", description="Audit a page for search engines. " * 26),
}


def main(picture):
    with Home(installed=True) as home, Chromium() as browser:
        shop = Project(home).path
        aged(home.claude, HARNESS)
        for number in range(60):
            past = Past(home, shop, days_ago=1 + number * 2 // 3).read("cart.py").edit()
            if number % 2 == 0:
                past.skill("review")
            if number % 4 == 0:
                past.skill("release")
            past.run("pytest", "2 passed in 0.1s").stop().save()
        home.cli("import")
        home.cli("report", "--html", home.root / "report.html", expect=1)
        browser.open((home.root / "report.html").as_uri())
        browser.emulate(width=1200)
        bottom = browser.run("return document.querySelector('.chart').getBoundingClientRect().bottom")
        browser.emulate(width=1200, height=round(bottom) + 10)
        picture.write_bytes(browser.screenshot())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
