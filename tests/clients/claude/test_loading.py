"""What the inventory says that Claude Code sends, held against the first request of the real client.

Each file has marks such as `MARK_rule`. Those in capitals must be sent, and those that start with `mark_` must not.
"""

import json
import re

import pytest

from supervisor.harness.inventory import inventory
from supervisor.policy.models import Policy
from tests.rig import Project, write

MARK = re.compile(r"(?i:mark)_\w+")
PROMPT = "Say hello."


def described(name, description, more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\nA body.\n"


def scoped(paths, body):
    return f"---\npaths: {paths}\n---\n{body}\n"


ONLY_SHARED_FILES = {
    "AGENTS.md": "MARK_shared @docs/style.md",
    "docs/style.md": "MARK_imported",
    ".claude/AGENTS.md": "MARK_shared_in_folder",
    "docs/AGENTS.md": "mark_nested",
    "../AGENTS.md": "MARK_parent",
    "~/.claude/CLAUDE.md": "MARK_user @~/notes.md",
    "~/notes.md": "MARK_users_import",
}
INSTRUCTIONS = {
    "AGENTS.md": "mark_ruled_out",
    "CLAUDE.md": "MARK_own\n\n<!-- mark_comment -->\n\n@1.md @link.md **@bold.md** @~/outside.md @logo.png\n",
    "1.md": "MARK_first @2.md",
    "2.md": "@3.md",
    "3.md": "@4.md",
    "4.md": "MARK_fourth @5.md",
    "5.md": "mark_fifth",
    "link.md": "-> 1.md",
    "bold.md": "MARK_bold",
    "logo.png": "mark_picture",
    "~/outside.md": "mark_unapproved",
    "CLAUDE.local.md": "-> docs/local.md",
    "docs/local.md": "MARK_local @beside.md",
    "docs/beside.md": "MARK_beside_the_real_file",
    "beside.md": "mark_beside_the_link",
    "docs/CLAUDE.md": "mark_nested",
    "../CLAUDE.md": "MARK_parent",
    "../.claude/rules/above.md": "MARK_parents_rule",
    ".claude/rules/.hidden/rule.md": "MARK_dot_folder",
    ".claude/rules/linked.md": "-> ../../bold.md",
    ".claude/rules/every-file.md": scoped("['**/*']", "mark_scoped @../../docs/of-scoped.md"),
    "docs/of-scoped.md": "MARK_import_of_scoped",
    ".claude/rules/everything.md": scoped("['**']", "MARK_unscoped"),
    ".claude/rules/unquoted.md": scoped("\n  - **/*.py", "MARK_bad_scope"),
    ".claude/rules/globs.md": "---\nglobs: '*.py'\n---\nMARK_another_editors_key",
    ".claude/rules/excluded.md": "mark_excluded",
    ".claude/output-styles/short.md": "---\nname: Terse\n---\nMARK_style",
    ".claude/output-styles/long.md": "mark_other_style",
    ".claude/settings.json": json.dumps({"outputStyle": "Terse", "claudeMdExcludes": ["**/excluded.md"]}),
    "~/.claude/projects/PROJECT/memory/MEMORY.md": "MARK_memory\n" + "A note.\n" * 205 + "mark_cut_off\n",
}
LISTINGS = {
    ".claude/skills/plain/SKILL.md": described("plain", "Use when: MARK_colon", "when_to_use: MARK_occasion\n"),
    ".claude/skills/below/SKILL.md": described("below", "\n  Use it for MARK_below\n  only."),
    ".claude/skills/saved/SKILL.md": "\ufeff" + described("saved", "MARK_bom").replace("\n", "\r\n"),
    ".claude/skills/long/SKILL.md": described("long", f"MARK_start {'word ' * 320} mark_end"),
    ".claude/skills/broken/SKILL.md": "---\ndescription: mark_broken\n  x: [\n---\nMARK_first_line\n",
    ".claude/skills/late/SKILL.md": "\n" + described("late", "mark_late"),
    ".claude/skills/.hidden/SKILL.md": described("hidden", "MARK_hidden"),
    ".claude/skills/group/deep/SKILL.md": described("deep", "mark_deep"),
    ".claude/skills/flat.md": described("flat", "mark_flat"),
    ".claude/skills/manual/SKILL.md": described("manual", "mark_manual", "disable-model-invocation: true\n"),
    ".claude/skills/python/SKILL.md": described("python", "mark_paths", "paths: '*.py'\n"),
    ".claude/skills/off/SKILL.md": described("off", "mark_off"),
    ".claude/settings.json": json.dumps({"skillOverrides": {"off": "off"}}),
    "docs/.claude/skills/nested/SKILL.md": described("nested", "mark_nested"),
    "~/.claude/skills/twin/SKILL.md": described("twin", "MARK_users_twin"),
    ".claude/skills/twin/SKILL.md": described("twin", "mark_projects_twin"),
    ".claude/commands/plain.md": "mark_shadowed_command",
    ".claude/commands/git/push.md": "MARK_command",
    ".claude/agents/team/tabs.md": described("tabs", "MARK_tabs", "tools:\n\t- Read\n"),
    ".claude/agents/nameless.md": "---\ndescription: mark_nameless\n---\nA body.\n",
    ".claude/agents/examples.md": described("examples", "mark_examples\n\n<example>\nuser: 'Hi' there\n</example>"),
}
HARNESSES = pytest.mark.parametrize(
    "files", [ONLY_SHARED_FILES, INSTRUCTIONS, LISTINGS], ids=["shared", "instructions", "listings"]
)


def lay_out(home, files):
    """Return a project that has these files. `-> target` is a link."""
    project = Project(home)
    for name, text in files.items():
        spelled = name.replace("~", str(home.path)).replace("PROJECT", re.sub(r"[\W_]", "-", str(project.path)))
        path = project.path / spelled
        if text.startswith("-> "):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(text.removeprefix("-> "))
        else:
            write(path.parent, {path.name: text})
    return project


def marks_to_send(files):
    return sorted(mark for mark in MARK.findall(" ".join(files.values())) if mark.startswith("MARK"))


@HARNESSES
def test_the_inventory_has_each_text_once_that_the_client_sends(home, monkeypatch, files):
    project = lay_out(home, files)
    monkeypatch.setenv("HOME", str(home.path))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    facets = inventory([str(project.path)], str(home.path), lambda project: Policy())
    assert sorted(MARK.findall(" ".join(facet.standing_text for facet in facets))) == marks_to_send(files)


@pytest.mark.slow
@HARNESSES
def test_the_real_client_sends_just_those(home, claude, files):
    first_request = claude(lay_out(home, files), {PROMPT: ["Hello."]}).requests[0]
    assert sorted(MARK.findall(json.dumps(first_request))) == marks_to_send(files)


@pytest.mark.slow
def test_the_real_client_expands_a_tilde_for_an_agent_but_no_import(home, claude):
    agent = "---\nname: reader\ndescription: Reads.\n---\nMARK_body\n@docs/style.md\n"
    files = {".claude/agents/reader.md": agent, "docs/style.md": "mark_import", "~/notes.md": "MARK_home"}
    task = {"subagent_type": "reader", "description": "Read", "prompt": "Read them.", "run_in_background": False}
    scripts = {PROMPT: [[["Agent", task]], "Hello."], "Read them.": [[["Read", {"file_path": "~/notes.md"}]], "Read."]}
    requests = claude(lay_out(home, files), scripts).requests
    assert set(MARK.findall(json.dumps(requests))) == {"MARK_body", "MARK_home"}


@pytest.mark.slow
def test_the_real_client_runs_just_the_hooks_that_we_call_reachable(home, claude, monkeypatch):
    def hook(name):
        return {"type": "command", "command": f"touch ran-{name}"}

    matchers = {"name": "Read", "list": "Edit, Read", "lower": "read", "permission": "Read(*.py)", "if": 'a == "Read"'}
    hooks = {
        "PreToolUse": [{"matcher": matcher, "hooks": [hook(name)]} for name, matcher in matchers.items()],
        "PostToolUse": [hook("bare"), {"hooks": [{"command": "touch ran-untyped"}]}],
        "postToolUse": [{"hooks": [hook("miscased")]}],
    }
    project = lay_out(home, {".claude/settings.json": json.dumps({"hooks": hooks})})
    claude(project, {PROMPT: [[["Read", {"file_path": str(project.path / "cart.py")}]], "Hello."]})
    monkeypatch.setenv("HOME", str(home.path))
    facets = inventory([str(project.path)], str(home.path), lambda project: Policy())
    reachable = {facet.name.removeprefix("touch ") for facet in facets if not facet.unreachable}
    assert reachable == {path.name for path in project.path.glob("ran-*")} == {"ran-name", "ran-list"}
