import json

import pytest

from tests.past import Past, aged, facet
from tests.rig import Home, Project

LONG = "Build the image, push it to the registry, roll it out to one host, watch the logs, then do all the others."
HOOKS = [{"type": "command", "command": command} for command in ("echo slow", "~/gone.sh")]
HARNESS = {
    "CLAUDE.md": "See @notes/style.md and run skills/lean/trim.sh.\n",
    "notes/style.md": "Write plainly.\n",
    "rules/git.md": "\ufeffCommit in small steps.\r\n",
    "rules/terraform.md": "Plan before you apply.\n",
    "rules/python.md": "Use types.\n",
    "rules/rust.md": "No unsafe.\n",
    "rules/cursor.md": "---\nglobs: *.swift\n---\nUse guard.\n",
    "rules/scoped.md": "---\npaths: src/*.{c,h}, lib/**\n---\nFree what you take.\n",
    "rules/dead.md": "---\npaths: ['**/cart.py']\n---\nMind the cents.\n",
    "skills/ship/SKILL.md": facet("release", f"{LONG} Ask the `checker` agent."),
    "skills/launch/SKILL.md": facet("launch", f"{LONG} Ask the team."),
    "skills/poems/SKILL.md": facet("poems"),
    "skills/poems/tune.mp3": b"\xff\xfb",
    "skills/lean/SKILL.md": facet("lean"),
    "skills/rare/SKILL.md": facet("rare", keep="true"),
    "skills/named/SKILL.md": facet("named"),
    "skills/colon/SKILL.md": facet("colon", description="Use when: it matters"),
    "skills/torn/SKILL.md": "---\nname: torn\n",
    "skills/group/deep/SKILL.md": facet("deep"),
    "skills/<img src=x onerror=alert(1)>|*/SKILL.md": facet("odd", "See the poems skill."),
    "commands/git/pr.md": "Open a pull request.\n",
    "agents/checker.md": facet("checker", "Follow rules/rust.md."),
    "agents/idle.md": facet("idle"),
    "agents/README.md": "# Agents\n",
    "plugins/cache/tools/skills/saw/SKILL.md": facet("saw"),
    "plugins/cache/tools/skills/drill/SKILL.md": facet("drill"),
    "plugins/cache/off/skills/axe/SKILL.md": facet("axe"),
}
OFFERED = [
    *("ship", "launch", "poems", "lean", "rare", "named", "colon", "odd", "touched", "till"),
    *("git:pr", "tools:saw", "tools:drill"),
]
POLICY = """
[report]
keep = ["named"]
[[reads]]
files = ["docs/rules.md"]
words = ["cart"]
"""


def live_in(home):
    """Give a home a harness, and 25 days of sessions in one project."""
    shop, other = Project(home), Project(home)
    installed = {
        f"{name}@m": [{"installPath": str(home.claude / f"plugins/cache/{name}")}] for name in ("tools", "off")
    }
    settings = {"hooks": {"Stop": [{"hooks": HOOKS}]}, "enabledPlugins": {"tools@m": True, "off@m": False}}
    files = {"settings.json": settings, "plugins/installed_plugins.json": {"plugins": installed}}
    aged(home.claude, HARNESS | {name: json.dumps(data) for name, data in files.items()})
    aged(home.claude, {"skills/fresh/SKILL.md": facet("fresh"), "skills/touched/SKILL.md": facet("touched")}, days=0)
    aged(home.path, {".claude.json": json.dumps({"mcpServers": {"db": {}, "mail": {}}})})
    (home.claude / "skills/dangling").symlink_to("nowhere")
    (home.claude / "rules/loop").symlink_to(".")
    aged(shop.path, {".claude/skills/till/SKILL.md": facet("till"), "docs/rules.md": "Count twice.\n"})
    aged(other.path, {".claude/skills/stock/SKILL.md": facet("stock")})
    home.policy(POLICY)
    Past(home, other.path, prompt="No, don't use npm here, use pnpm.").stop().save()
    for day in range(1, 26):
        past = Past(home, shop.path, day).attach("skill_listing", names=OFFERED).read("cart.py").edit()
        past.attach("instructions", files=[{"path": str(home.claude / "rules/git.md")}])
        past.attach("hook_success", command="echo slow", durationMs=900)
        if day % 5 == 0:
            past.skill("release").skill("tools:saw").call("mcp__db__query", {}, {})
            past.run("pytest | tail -1", "1 failed in 0.1s").prompt("<command-name>/git:pr</command-name>")
        past.stop("Shall I go on?").prompt("Don't use npm, use pnpm!" if day == 3 else "Thanks.").save()
    home.cli("import")
    home.shop = shop.path


@pytest.fixture(scope="session")
def veteran(request):
    """A home that has been in use for weeks. Its tests are in one `xdist_group`, so that it is made just once."""
    with Home(installed=request.config.getoption("--all")) as home:
        live_in(home)
        yield home
