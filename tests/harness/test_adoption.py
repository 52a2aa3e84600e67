"""Adopting a lived-in folder, and living with it afterwards."""

import json
import os
from pathlib import Path

import pytest

from supervisor.clients import CLIENTS
from supervisor.clients.facet import Facet
from supervisor.events import Installed
from supervisor.files.markdown import Document
from supervisor.harness.archive import list_archive, move_to_archive
from supervisor.harness.demotion import plan_demotion
from supervisor.harness.drift import drifted_files
from supervisor.harness.scoped_rules import give_scope
from supervisor.harness.stamp import STAMP_FILE
from supervisor.install.changes import carry_out
from supervisor.install.edited_copies import InstalledCopy
from supervisor.policy.models import RequiredRead
from supervisor.text.errors import UserError
from tests.harness.homes import LocalHome, state_of
from tests.past import facet
from tests.rig import Project, put_files, write

TOKEN = "ghp_" + "a1B2c3" * 6
WELDER = facet("welder", model="sonnet", tools="Read,Bash(git:*)")
LIVED_IN = {
    "CLAUDE.md": "\ufeffSpeak plainly.\r\n@notes/style.txt",
    "notes/style.txt": "Short.\n",
    "agents/welder.md": "\ufeff" + WELDER.replace("\n", "\r\n"),
    "agents/broken.md": '---\nname: broken\ndescription: "open\n---\n',
    "agents/odd.md": facet("odd", model="large", tools="read, Teleport", contract="none"),
    "rules/jinja.md": "Write {{ profile.name }} and {{ harness }}.\n",
    "rules/latin.md": b"caf\xe9\n",
    "rules/wide.md": "Wide.\n".encode("utf-16"),
    "skills/logs/SKILL.md": facet("logs", 'Never write `password = "password123"`.'),
    "skills/logs/inner/SKILL.md": facet("inner"),
    "skills/logs/.env.example": "KEY=\n",
    "skills/logs/chime.wav": bytes(range(256)),
    "hooks/guard.py": "#!/usr/bin/env python3\n",
    "lib/shared.py": "LIMIT = 3\n",
}


def hook(command, **more):
    return {"hooks": [{"type": "command", "command": command, **more}]}


@pytest.fixture
def me(tmp_path, monkeypatch):
    return LocalHome(tmp_path / "me", monkeypatch)


@pytest.fixture
def adopted(me):
    me.has(LIVED_IN, hooks={"Stop": [hook("true", timeout=5)]}, permissions={"allow": ["Bash(ls)", "Bash(make)"]})
    me.adopt()
    me.install()
    return me


def drift(home):
    install = Installed(client="claude", stamp=str(home.claude / STAMP_FILE))
    return {(each.kind, os.path.basename(each.subject)) for each in drifted_files(home.places, [install])}


def test_no_byte_mode_or_link_changes_from_adopting_to_uninstalling(me):
    me.has(LIVED_IN, model="opus", statusLine=None, hooks={"Stop": [hook(f"{me.claude}/hooks/guard.py")]})
    put_files(me.path, {"dots/git.md": "Small steps.\n", "dots/tag/SKILL.md": facet("tag")})
    (me.claude / "rules/git.md").symlink_to(me.path / "dots/git.md")
    (me.claude / "skills/tag").symlink_to("../../dots/tag")
    (me.claude / "skills/same").symlink_to("tag")
    (me.claude / "skills/logs/up").symlink_to("..")
    (me.claude / "agents/gone.md").symlink_to("nowhere.md")
    before = state_of(me.claude), state_of(me.path / "dots")

    adoption = me.adopt()
    assert set(adoption.new) == {
        *LIVED_IN,
        "rules/git.md",
        "skills/tag/SKILL.md",
        "skills/same/SKILL.md",
        "settings.json",
    }
    assert dict(adoption.left) == {
        "agents/gone.md": "a link to nothing",
        "skills/logs/up": "a link to a folder that holds it",
    }
    assert me.install().no_sources == {}
    assert (state_of(me.claude), state_of(me.path / "dots")) == before
    assert drift(me) == set()
    me.uninstall()
    assert (state_of(me.claude), state_of(me.path / "dots")) == before
    assert not (me.claude / STAMP_FILE).exists()


def test_a_second_home_gets_the_files_and_the_hooks_that_can_run(me, tmp_path, monkeypatch):
    files = LIVED_IN | {"hooks/leaky.py": f"KEY = '{TOKEN}'\n", "plugins/mine/run.sh": "", "plugins/cache/a/x.sh": ""}
    hooks = [hook("python3 ~/.claude/hooks/leaky.py"), hook("sh ~/.claude/plugins/mine/run.sh")]
    me.has(files, env={}, hooks={"Stop": [hook(f"{me.claude}/hooks/guard.py"), *hooks]})
    (me.claude / "hooks/guard.py").chmod(0o700)
    me.adopt()

    other = LocalHome(tmp_path / "other", monkeypatch)
    notes = other.install().facets["claude"].notes
    assert {name: state_of(other.claude)[name] for name in LIVED_IN} == {
        name: state_of(me.claude)[name] for name in LIVED_IN
    }
    assert other.settings() == {"env": {}, "hooks": {"Stop": [hook(f"{other.claude}/hooks/guard.py"), hooks[1]]}}
    assert [note.subject for note in notes] == ["hooks/leaky.py"]
    assert not (other.claude / "plugins/cache").exists()
    other.uninstall()
    assert state_of(other.claude) == {}


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        (".credentials.json", "{}", "credentials"),
        ("skills/tag/.env", "A=b\n", "credentials"),
        ("hooks/server.pem", "", "credentials"),
        ("projects/-shop/run.sh", "", "transcripts"),
        ("hooks/calls.jsonl", "{}\n", "transcripts"),
        ("skills/tag/seen.jsonl", '{"sessionId": "a"}\n', "transcripts"),
        ("hooks/node_modules/a/index.js", "", "caches"),
        ("settings.local.json", "{}", "this machine"),
        ("CLAUDE.local.md", "Call me Zoë.\n", "this machine"),
        ("hooks/token.txt", "plainword\n", "credentials"),
        ("hooks/pushover", "x9Kq2Lm7Pz4wB8n3Vc5d\n", "secret"),
        ("some-state/1.json", "{}", "nothing in the harness names it"),
        ("hooks/notify.sh", "DB_PASSWORD=supersecret\n", "secret"),
        ("rules/deploy.md", f"Use {TOKEN}.\n", "secret"),
        ("rules/db.md", "Connect to postgres://app:hunter2@db/shop\n", "secret"),
        (".mcp.json", '{"mcpServers": {"a": {"env": {"A_PAT": "plainword"}}}}', "secret"),
    ],
)
def test_what_is_private_stays_behind_unless_it_is_asked_for(me, name, content, reason):
    me.has({"CLAUDE.md": "Hello.\n", name: content})
    adoption = me.adopt()
    [left] = adoption.left
    assert name.startswith(left.name.partition(":")[0])
    assert reason in left.reason
    assert list(adoption.new) == ["CLAUDE.md"]
    assert list(me.adopt(name).new) == [name]


def test_a_link_with_a_harmless_name_takes_nothing_private_along(me):
    me.has({"CLAUDE.md": "Hello.\n", "projects/-shop/notes.md": "", "rules/.keep": ""})
    put_files(me.path, {".ssh/work": "key"})
    (me.claude / "rules/past").symlink_to("../projects/-shop")
    (me.claude / "rules/key.md").symlink_to(me.path / ".ssh/work")
    (me.claude / "rules/home").symlink_to(me.path)
    assert set(me.adopt().new) == {"CLAUDE.md", "rules/.keep"}


def test_settings_and_servers_go_without_their_secrets(me):
    plain = {"GIT_AUTHOR_NAME": "Zoë", "SKIP_AUTH": "1", "MY_TOKEN": "$FROM_SHELL"}
    env = plain | {"GH": TOKEN, "SHOP_KEY": "plainword"}
    me.has({"CLAUDE.md": "Hello.\n"}, env=env, hooks={"Stop": [hook("true"), hook(f"curl -u me:{TOKEN} x")]})
    servers = {
        "db": {"command": "db", "args": ["--serve"], "env": {"DB_URL": "hidden"}},
        "flag": {"command": "x", "args": ["--api-key", "hidden99"]},
        "path": {"url": "https://example.test/mcp/x9Kq2Lm7Pz4w"},
        "head": {"url": "https://example.test", "headers": {"X": "hidden"}},
    }
    put_files(me.path, {".claude.json": json.dumps({"mcpServers": servers, "userID": "hidden"})})
    before = state_of(me.claude)

    left = [each.name for each in me.adopt().left]
    assert left[-3:] == ["settings.json:env.GH", "settings.json:env.SHOP_KEY", "settings.json:hooks.Stop[1]"]
    assert json.loads((me.sources / "settings.json").read_text()) == {"env": plain, "hooks": {"Stop": [hook("true")]}}
    assert (me.sources / "settings.toml").read_text() == '[mcp.db]\ncommand = ["db", "--serve"]\nenv = ["DB_URL"]\n'
    me.install()
    assert state_of(me.claude) == before


@pytest.mark.parametrize(
    ("command", "goes_along"),
    [("echo x9Kq2Lm7Pz4wB8n3Vc5d", False), ("printf %s 'x9Kq2Lm7Pz4wB8n3Vc5d'", False), ("echo $MY_KEY", True)],
)
def test_a_command_that_prints_a_key_stays_behind(me, command, goes_along):
    me.has({"CLAUDE.md": "Hello.\n"}, apiKeyHelper=command)
    assert ("settings.json" in me.adopt().new) == goes_along


def test_sources_that_were_moved_are_one_drift_with_a_mend_that_works(adopted):
    moved = adopted.sources.rename(adopted.path / "moved")
    installs = [Installed(client="claude", stamp=str(adopted.claude / STAMP_FILE))]
    [drift] = drifted_files(adopted.places, installs)
    assert "install --source" in drift.message
    with pytest.raises(UserError, match=r"is not there.*install --source"):
        adopted.install()
    adopted.sources = moved
    assert adopted.install().facets["claude"].files == []
    assert drifted_files(adopted.places, installs) == []


def test_a_second_adopt_takes_what_is_new_and_overwrites_nothing(adopted):
    put_files(adopted.sources, {"CLAUDE.md": "Ahead of its copy.\n", "hooks/guard.py": "The source's.\n"})
    adopted.has({"hooks/guard.py": "The copy's.\n", "rules/new.md": "{{ harness }}\n"})
    manifest = adopted.sources / "harness.toml"
    manifest.write_text(manifest.read_text() + "# Mine.\n")

    adoption = adopted.adopt()
    assert (list(adoption.new), adoption.conflicts) == (["rules/new.md"], ["hooks/guard.py"])
    assert (adopted.sources / "hooks/guard.py").read_text() == "The source's.\n"
    assert '"rules/new.md"' in manifest.read_text()
    assert "# Mine." in manifest.read_text()
    assert not adopted.adopt().has_changes


def test_an_adopted_file_follows_its_source_and_outlives_it(adopted):
    put_files(adopted.sources, {"CLAUDE.md": "New.\n", "rules/more.md": "More.\n"})
    (adopted.sources / "agents/welder.md").unlink()
    assert adopted.install().facets["claude"].released == [adopted.claude / "agents/welder.md"]
    assert any(b"Speak plainly" in path.read_bytes() for path in adopted.places.backups.iterdir())
    adopted.uninstall()
    assert (adopted.claude / "CLAUDE.md").read_text() == "New.\n"
    assert (adopted.claude / "agents/welder.md").exists()
    assert not (adopted.claude / "rules/more.md").exists()


def test_other_sources_may_not_replace_an_adopted_file(adopted):
    adopted.sources = adopted.path / "theirs"
    put_files(adopted.sources, {"CLAUDE.md": "Theirs.\n"})
    with pytest.raises(UserError, match=r"CLAUDE\.md is yours"):
        adopted.install()


def test_edits_in_place_are_drift_and_are_settled_one_by_one(adopted):
    edited = "\ufeffSpeak up.\r\n"
    adopted.has({"CLAUDE.md": edited, "hooks/guard.py": "Oops.\n"})
    assert drift(adopted) == {("copy-edited", "CLAUDE.md"), ("copy-edited", "guard.py")}
    adopted.install(overwrite=adopted.claude / "hooks/guard.py")
    assert drift(adopted) == {("copy-edited", "CLAUDE.md")}
    InstalledCopy.at(adopted.places, adopted.claude / "CLAUDE.md").take_back()
    adopted.install(overwrite=adopted.claude / "CLAUDE.md")
    assert drift(adopted) == set()
    adopted.uninstall()
    assert (
        (adopted.claude / "CLAUDE.md").read_bytes() == (adopted.sources / "CLAUDE.md").read_bytes() == edited.encode()
    )


def test_a_setting_that_the_user_has_changed_in_place_is_not_put_back(adopted):
    changed = {"hooks": {"Stop": [hook("true", timeout=9)]}, "permissions": {"allow": ["Bash(ls)"]}}
    adopted.has({}, **changed)
    adopted.install()
    adopted.install()
    assert adopted.settings() == changed


def test_a_hook_that_is_changed_in_the_sources_replaces_its_old_form(adopted):
    source = adopted.sources / "settings.json"
    source.write_text(source.read_text().replace('"timeout": 5', '"timeout": 9'))
    adopted.install()
    assert adopted.settings()["hooks"] == {"Stop": [hook("true", timeout=9)]}
    adopted.has({}, **adopted.settings(), theme="dark")
    adopted.uninstall()
    assert adopted.settings()["hooks"] == {"Stop": [hook("true", timeout=9)]}


def test_a_hook_that_shares_its_group_with_ours_is_not_doubled(me):
    group = {"hooks": hook("supervisor-hook claude")["hooks"] + hook("true")["hooks"]}
    me.has({"CLAUDE.md": "Hello.\n"}, hooks={"Stop": [group]})
    me.adopt()
    me.install()
    assert "supervisor-hook" not in (me.sources / "settings.json").read_text()
    assert me.settings() == {"hooks": {"Stop": [group]}}


def test_a_pruned_file_stays_away_and_is_the_users_again_once_restored(adopted):
    before = state_of(adopted.claude)
    move_to_archive(adopted.places.archive, adopted.claude / "agents/welder.md")
    adopted.install()
    assert (drift(adopted), (adopted.claude / "agents/welder.md").exists()) == (set(), False)
    list_archive(adopted.places.archive)[0].restore()
    adopted.uninstall()
    assert state_of(adopted.claude) == before


def test_a_demoted_rule_is_changed_with_its_source_and_does_not_drift(adopted):
    rule = Facet(str(adopted.claude / "rules/jinja.md"), "rule", "jinja", "always", Document(), client="claude")
    scope = plan_demotion(rule, RequiredRead(files=("x",), paths=("*.j2",)))
    give_scope(adopted.places.archive, Path(rule.path), scope)
    assert "*.j2" in (adopted.sources / "rules/jinja.md").read_text()
    assert (drift(adopted), adopted.install().changes) == (set(), [])


def test_a_folder_that_links_to_the_sources_is_not_guarded_against_their_edits(me):
    put_files(me.sources, {"rules/git.md": "Small steps.\n"})
    me.has({"CLAUDE.md": "Hello.\n"})
    (me.claude / "rules").symlink_to(me.sources / "rules")
    me.adopt()
    assert list(me.install().facets["claude"].sources_by_copy) == [str(me.claude / "CLAUDE.md")]
    me.uninstall()
    assert (me.sources / "rules/git.md").exists()


def test_after_an_install_of_the_first_release_only_its_own_copies_go(me):
    me.has({"CLAUDE.md": "Hello.\n"})
    put_files(me.places.private, {"rules/me.md": "Private.\n", "settings.toml": 'unreadable = ["diary"]'})
    me.install(starter=True)
    stamp = json.loads((me.claude / STAMP_FILE).read_text())
    me.has({STAMP_FILE: json.dumps({key: value for key, value in stamp.items() if not key.startswith("adopted")})})
    me.has({"rules/git.md": "Edited, and so mine.\n"})
    denied = me.settings()["permissions"]["deny"]

    assert dict(me.adopt().left) == {"rules/me.md": "its source is in your private tree"}
    assert "diary" not in (me.sources / "settings.json").read_text()
    assert me.install().facets["claude"].files == []
    assert sorted(me.settings()["permissions"]["deny"]) == sorted(denied)
    me.uninstall()
    assert set(state_of(me.claude)) == {"CLAUDE.md", "rules", "rules/git.md"}


def test_an_installed_copy_is_adopted_with_its_placeholders_unless_it_was_edited(me):
    template = "Help {{ profile.name }} in {{ harness }}.\n"
    put_files(me.sources, {"rules/a.md": template, "rules/b.md": template})
    put_files(me.places.config, {"profile.toml": 'name = "Zoë"'})
    me.install()
    me.has({"rules/b.md": "Mine.\n"})
    me.sources = me.path / "new"
    me.adopt()
    assert [(me.sources / "rules" / name).read_text() for name in ("a.md", "b.md")] == [template, "Mine.\n"]
    assert me.install().facets["claude"].files == []


def test_a_setting_that_is_deleted_from_the_sources_stays_beside_one_added_earlier(adopted):
    settings = json.loads((adopted.sources / "settings.json").read_text())
    for allowed in (["Bash(ls)", "Bash(make)", "Bash(pwd)"], ["Bash(ls)", "Bash(pwd)"]):
        put_files(adopted.sources, {"settings.json": json.dumps(settings | {"permissions": {"allow": allowed}})})
        adopted.install()
    adopted.uninstall()
    assert adopted.settings()["permissions"]["allow"] == ["Bash(ls)", "Bash(make)"]


def test_settings_that_link_to_the_sources_neither_drift_nor_keep_our_additions(me):
    put_files(me.sources, {"settings.json": "{}", "rules/a.md": "A.\n", "rules/b.md": "B.\n"})
    me.claude.mkdir()
    (me.claude / "settings.json").symlink_to(me.sources / "settings.json")
    me.install()
    assert drifted_files(me.places, [Installed(client="claude", stamp=str(me.claude / STAMP_FILE))]) == []
    assert "rules/b.md" in json.dumps(me.settings())
    (me.sources / "rules/b.md").unlink()
    me.install()
    assert "rules/b.md" not in json.dumps(me.settings())


@pytest.mark.parametrize("writes_before_the_crash", range(4))
def test_an_interrupted_install_leaves_adopted_files_the_users(adopted, monkeypatch, writes_before_the_crash):
    new = {"notes/style.txt": "Shorter.\n", "hooks/guard.py": "pass\n", "rules/new.md": "New.\n"}
    put_files(adopted.sources, new)
    done = []

    def crash_in_time(change):
        if len(done) == writes_before_the_crash:
            raise KeyboardInterrupt
        done.append(carry_out(change))

    with monkeypatch.context() as patch:
        patch.setattr("supervisor.install.plan.carry_out", crash_in_time)
        with pytest.raises(KeyboardInterrupt):
            adopted.install()
    adopted.install()
    assert {name: (adopted.claude / name).read_text() for name in new} == new
    adopted.uninstall()
    assert [name for name in (*LIVED_IN, *new) if not (adopted.claude / name).exists()] == ["rules/new.md"]


def test_folders_that_cannot_be_adopted_or_hold_the_sources(me):
    with pytest.raises(UserError, match="has no harness to adopt"):
        me.adopt()
    me.has({"history.jsonl": ""})
    with pytest.raises(UserError, match="init --harness"):
        me.adopt()
    with pytest.raises(UserError, match="cannot adopt the harness of Codex"):
        CLIENTS["codex"].present_harness()
    me.sources = me.claude / "sources"
    with pytest.raises(UserError, match="a folder of their own"):
        me.adopt()


def test_the_command_plans_first_and_agents_are_then_sent_to_the_source(home):
    sources = home.root / "dots"
    write(home.claude, {"CLAUDE.md": "Hello.\n", "agents/welder.md": WELDER, ".credentials.json": "{}"})
    plan = home.json("adopt", sources, expect=1)
    assert (plan["applied"], plan["taken"]) == (False, ["CLAUDE.md", "agents/welder.md"])
    assert not sources.exists()
    assert "credentials: .credentials.json" in home.cli("adopt", sources, "--apply")
    write(sources, {"README.md": "About.\n"})
    told = home.cli("install", "--source", sources, "--no-service", "--apply")
    assert "Took 2 files of yours" in told
    assert f"Not installed from {sources}: README.md" in told
    assert f"{sources}/CLAUDE.md" in Project(home).agent().write(home.claude / "CLAUDE.md", "No.\n").refusal
    write(sources, {"agents/welder.md": WELDER + "Weld twice.\n"})
    write(home.claude, {"CLAUDE.md": "Hello, you.\n"})
    told = home.cli("drift", "--take", home.claude / "CLAUDE.md")
    assert "Also brought up to date with the sources: ~/.claude/agents/welder.md" in told
    assert "what was yours before it was adopted stays" in home.cli("uninstall", "--apply")
