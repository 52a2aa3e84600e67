import json
import subprocess

import pytest

from supervisor.gates import GATES
from supervisor.harness.inventory import facets_at
from supervisor.harness.lint import lint
from tests.past import facet
from tests.rig import CHECKOUT, Project, write

RULE = "Run the whole suite after your last edit, keep its summary in view, and say plainly which parts you left out.\n"
SOUND = {
    "CLAUDE.md": "Always read @rules/check.md. Mail me@example.invalid about @scope/package.\n",
    "rules/check.md": f"\ufeff{RULE}guard.sh holds you to it.\r\n",
    "rules/scoped.md": "---\npaths: *.py\n---\nUse types.\n",
    "agents/sound.md": facet("sound", "Run `ls ~/.claude/rules`.\n```\n@rules/check.md [a](gone.md)\n```"),
    "skills/sound/SKILL.md": facet(
        "sound", "See [it](notes.md#top), [a site](https://example.invalid), [yours](<path>)."
    ),
    "skills/sound/notes.md": "",
    "guard.sh": "#!/bin/sh\n",
}


def hook(command, moment="Stop", **more):
    return json.dumps({"hooks": {moment: [{"hooks": [{"type": "command", "command": command, **more}]}]}}, indent=1)


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("settings.json", hook("bash ~/.claude/guard.sh", timeout=30), None),
        ("settings.json", hook("logger # infrastructure"), None),
        ("settings.json", hook("[ -x /gone ] && /gone", "Notification"), None),
        ("settings.json", hook("logger"), ("settings.json", 8, "hook-without-rule")),
        ("settings.json", hook("python3 ~/gone.py"), ("settings.json", 8, "hook-script")),
        ("settings.json", hook("~/.claude/guard.sh", timeout=5000), ("settings.json", 8, "hook-timeout")),
        ("agents/a.md", "---\nname: a\n  x: [\n---\n", ("a.md", 1, "frontmatter")),
        ("agents/a.md", "---\nname: a\n---\n", ("a.md", 1, "frontmatter")),
        ("agents/a.md", facet("a", "Hello.\n@rules/check.md"), ("a.md", 6, "agent-import")),
        ("agents/a.md", facet("a", "Read `~/notes/style.md`."), ("a.md", 5, "home-path")),
        ("agents/a.md", facet("a", "Follow rules/scoped.md."), ("scoped.md", 2, "scoped-dependency")),
        ("agents/a.md", facet("a", contract="gone"), ("a.md", 4, "dead-reference")),
        ("agents/a.md", facet("a", "A line.\n" * 150), ("a.md", 1, "oversized")),
        (
            "agents/a.md",
            facet("a", f"You are careful, and you like it.\n{SOUND['rules/check.md']}"),
            ("a.md", 1, "copied-body"),
        ),
        ("skills/a/SKILL.md", facet("a", "Read [the list](list.md)."), ("SKILL.md", 5, "dead-reference")),
        ("skills/a/b/SKILL.md", facet("b"), ("SKILL.md", 1, "unreachable")),
        ("rules/more.md", "See @gone.md.", ("more.md", 1, "dead-reference")),
        ("index.md", "# Index\n\n- Never push on Fridays.\n", ("index.md", 3, "index-norm")),
    ],
)
def test_a_fault_is_found_and_only_that(tmp_path, monkeypatch, name, text, found):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    write(tmp_path / "dotfiles", SOUND | {name: text})
    findings = lint(facets_at(str(tmp_path / "dotfiles")))
    assert [(each.path.rpartition("/")[2], each.line, each.rule) for each in findings] == ([found] if found else [])


def test_the_starter_harness_has_no_fault_and_a_rule_for_every_gate(shared_home):
    assert shared_home.json("lint", CHECKOUT / "facets")["findings"] == []
    assert {gate.rule for gate in GATES} <= {path.stem for path in (CHECKOUT / "facets/rules").iterdir()}


@pytest.mark.end_to_end
def test_leaks_are_found_in_a_folder_and_stop_a_commit(home):
    write(
        home.places.config,
        {"profile.toml": 'public = ["editor"]\neditor = "vim"\nhosts = ["db.internal"]\nteam = "Blue Fin"'},
    )
    project = Project(home)
    project.write({"a.md": "vim, bluefins\nask BLUE\nFIN", "db.internal.md": "", "b.log": "Blue Fin"})
    found = [
        (each["path"], each["line"], each["key"]) for each in home.json("leaks", cwd=project.path, expect=1)["leaks"]
    ]
    assert found == [("a.md", 2, "team"), ("db.internal.md", 0, "hosts")]
    project.write({".git/hooks/pre-commit": "#!/bin/sh\nexec supervisor leaks --staged\n"})
    project.shell("git add a.md && echo clean > a.md")
    with pytest.raises(subprocess.CalledProcessError):
        project.shell("git commit -m leak")
    project.shell("git commit -am clean")
