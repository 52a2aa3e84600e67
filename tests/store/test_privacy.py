import gzip
import json
import sqlite3

import pytest

from supervisor.daemon import control
from supervisor.events import Prompted
from supervisor.store import usage
from supervisor.store.log import Log
from supervisor.store.summaries import Summaries
from tests.past import Past, aged, facet
from tests.rig import RULES, Home, Project, eventually


def stored(home):
    files = (file for file in home.places.state.rglob("*") if file.is_file())
    return b"".join((gzip.decompress if file.suffix == ".gz" else bytes)(file.read_bytes()) for file in files)


def ids(home):
    return {session["id"] for session in home.json("sessions")["sessions"]}


def test_forget_leaves_only_a_tombstone_and_nothing_brings_it_back(home):
    project = Project(home)
    kept, agent = project.agent("An open wish."), project.agent("A zebra wish.")
    agent.write("zebra.py", "")
    past = Past(home, project.path, prompt="A zebra wish.")
    past.session = past.records[0]["sessionId"] = agent.session
    (home.root / "all.jsonl").write_text(home.cli("export"))
    home.places.backups.mkdir()
    with sqlite3.connect(home.places.database) as database:
        database.execute("VACUUM INTO ?", [str(home.places.backups / "log-0001.db")])
    database.close()
    assert b"zebra" in stored(home)
    assert "transcript" in home.cli("forget", agent.session[:8])
    assert b"zebra" not in stored(home)
    agent.prompt("One more zebra.")
    home.cli("stop")
    agent.prompt("A spooled zebra.")
    home.cli("start")
    assert home.json("import", past.save(), home.root / "all.jsonl")["events"] == 0
    assert b"zebra" not in stored(home)
    assert ids(home) == {kept.session}
    assert b"open wish" in (home.places.backups / "log-0001.db").read_bytes()


def test_an_excluded_project_is_neither_logged_nor_gated_nor_imported(home):
    secret, usual = Project(home), Project(home)
    home.policy(f'{RULES}[log]\nexclude = ["{secret.path.parent}"]\n')
    agent = secret.agent("A zebra wish.", folder="docs")
    assert not agent.edit("../cart.py", "price * count", "0")
    agent.folder = usual.path
    agent.prompt("The zebra has left its project.")
    Past(home, secret.path, prompt="A past zebra.").add(
        "queue-operation", operation="enqueue", content="A zebra in mid-turn."
    ).add("queue-operation", operation="remove").save()
    assert home.json("import")["events"] == 0
    assert b"zebra" not in stored(home)
    assert usual.agent().change().refusal

    visitor = usual.agent()
    visitor.folder = secret.path
    visitor.prompt("Another zebra.")
    assert "went on in an excluded folder" in home.cli("verify", visitor.session, expect=1)


def test_without_prompt_text_its_words_still_trigger_a_read(home):
    home.policy('[log]\nprompts = false\n[[reads]]\nfiles = "docs/rules.md"\nwords = "invoice"\n')
    project = Project(home)
    agent = project.agent("The zebra's invoice.")
    assert agent.change().refusal
    past = Past(home, project.path, prompt="A past zebra.")
    past.add("queue-operation", operation="enqueue", content="A zebra in mid-turn.")
    past.add("queue-operation", operation="remove").save()
    assert home.json("import")["sessions"] == 1
    assert b"zebra" not in stored(home)
    project.assert_replays_exactly()


def test_a_project_cannot_send_the_log_elsewhere(home):
    project = Project(home)
    project.commit({".supervisor.toml": '[team]\nstore = "postgresql://elsewhere.invalid/x"\n'})
    home.cli("trust", cwd=project.path)
    assert "No store is named" in home.cli("sync", cwd=project.path, expect=2)


@pytest.fixture
def old(home):
    """A session that retention has archived."""
    aged(home.claude, {"skills/ship/SKILL.md": facet("ship")})
    past = Past(home, home.root, days_ago=40, prompt="A zebra wish.").skill("ship").edit().stop()
    with Home() as elsewhere:
        elsewhere.cli("import", past.save())
        (home.root / "old.jsonl").write_text(elsewhere.cli("export"))
    home.cli("start")
    control.ask(home.places, "read-back", bytes(home.root / "old.jsonl"))  # `import` would hold retention off.
    past.replay = home.json("replay", past.session)
    home.cli("stop")
    home.policy("[log]\nkeep_days = 30\n")
    home.cli("start")
    # Asking for its records would load the session, and retention spares one that is loaded.
    eventually(lambda: list(home.places.old_sessions.glob("*.jsonl.gz")))
    assert not home.records(past.session)
    return past


def uses(home):
    return [each["uses"] for each in home.json("report", expect=None)["facets"] if each["name"] == "ship"]


def test_an_archived_session_keeps_its_counts_and_comes_back_whole(home, old, monkeypatch):
    assert "supervisor import" in home.cli("replay", old.session, expect=2)
    assert home.json("import")["events"] == 0
    assert "zebra" in home.cli("export")
    home.cli("stop")
    monkeypatch.setattr(usage, "VERSION", usage.VERSION + 1)
    with Log.open(home.places.database) as log:
        Summaries(log)
    assert uses(home) == [1]
    assert home.json("import", home.places.old_sessions)["sessions"] == 1
    home.cli("start")
    assert home.json("replay", old.session) == old.replay
    assert uses(home) == [1]


def test_a_resumed_session_leaves_its_archive(home, old):
    home.hook(json.dumps({"session_id": old.session, "hook_event_name": "UserPromptSubmit", "prompt": "On."}).encode())
    prompts = [each.event.text for each in home.records(old.session) if isinstance(each.event, Prompted)]
    assert prompts == ["A zebra wish.", "On."]


def test_forget_reaches_archives(home, old):
    home.cli("forget", old.session)
    assert b"zebra" not in stored(home)
    assert uses(home) == [0]


def test_an_export_replays_in_another_log_and_a_bad_line_is_named(home, project, policy, shared_home):
    policy(RULES)
    agent = project.agent()
    agent.change()
    lines = shared_home.cli("export", agent.session)
    file = home.root / "saved.jsonl"
    file.write_text(lines + "{}\n")
    assert f"saved.jsonl:{len(lines.splitlines()) + 1}:" in home.cli("import", file, expect=2)
    resorted = "".join(json.dumps(json.loads(line), sort_keys=True) + "\n" for line in lines.splitlines())
    file.write_text(resorted, encoding="utf-8-sig", newline="\r\n")
    assert [home.json("import", file)["sessions"] for _ in range(2)] == [1, 0]
    assert len(home.json("replay", agent.session, "--check")["decisions"]) > 0
