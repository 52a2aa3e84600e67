"""Make the picture of the saved report, from an invented harness and invented transcripts.

python -m tests.reports.picture docs/report.png
"""

import json
import sys
import uuid
from pathlib import Path

from tests.chromium import Chromium
from tests.past import Past, aged, facet
from tests.rig import Home, Project

HOOK = "~/.claude/hooks/notify.sh"
SETTINGS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": HOOK}]}]}}
UNUSED_SKILLS = ("slide-deck", "brand-voice", "cold-email", "podcast-notes")
HARNESS = {
    "CLAUDE.md": "Keep changes small, and say what you checked.\n" * 70,
    "settings.json": json.dumps(SETTINGS, indent=2),
    "hooks/notify.sh": "#!/bin/sh\n# infrastructure\n",
    "rules/terraform.md": "Keep each module small, and give each variable a description.\n" * 197,
    "skills/review/SKILL.md": facet("review", description="Review a diff for faults and style. " * 9),
    "skills/migrate/SKILL.md": "---\nname: migrate\n",
    **{
        f"skills/{name}/SKILL.md": facet(name, description="Turn notes into something to show. " * (28 - 4 * number))
        for number, name in enumerate(UNUSED_SKILLS)
    },
}
CORRECTIONS = {50: "don't run npm install", 35: "never run npm install here", 20: "please do not run npm install"}
REQUESTS_PER_SESSION = 60


def add_requests(past):
    for number in range(REQUESTS_PER_SESSION):
        cached = 24_000 + 900 * number if number else 0
        usage = {"input_tokens": 900 if number else 24_000, "cache_read_input_tokens": cached, "output_tokens": 90}
        past.add("assistant", message={"id": f"msg_{uuid.uuid4().hex}", "content": [], "usage": usage})


def live_in(home):
    shop = Project(home).path.rename(home.path / "shop")
    aged(home.claude, HARNESS)
    for number in range(60):
        past = Past(home, shop, days_ago=1 + number * 2 // 3).read("cart.py").edit()
        add_requests(past)
        if number % 2 == 0:
            past.skill("review")
        past.run("pytest", "2 passed in 0.1s")
        if number in CORRECTIONS or number == 9:
            past.run("npm install")
        if number in CORRECTIONS:
            past.stop().prompt(CORRECTIONS[number])
        for _ in range(3):
            past.stop().attach("hook_success", command=HOOK, durationMs=12_400).prompt("Go on.")
        past.stop().save()
    home.cli("import")


def main(picture):
    with Home(installed=True) as home, Chromium() as browser:
        live_in(home)
        home.cli("report", "--html", home.root / "report.html", expect=1)
        browser.open((home.root / "report.html").as_uri())
        browser.emulate(width=1200)
        bottom = browser.run("return document.querySelector('.footnote').getBoundingClientRect().bottom")
        browser.emulate(width=1200, height=round(bottom) + 24)
        picture.write_bytes(browser.screenshot())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
