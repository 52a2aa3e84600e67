from functools import partial

import pytest

from supervisor.files.atomic import replace_atomically
from supervisor.harness.archive import list_archive, move_to_archive
from supervisor.text.errors import UserError
from tests.rig import Project, put_files

PIPELINE = "name: p\nphases: [{id: a, brief: x, outputs: [a.md]}]\n"


def test_no_link_at_a_files_name_or_its_drafts_is_written_through(tmp_path):
    put_files(tmp_path, {"notes": "mine"})
    (tmp_path / "state").symlink_to("notes")
    (tmp_path / ".state.supervisor-draft").hardlink_to(tmp_path / "notes")
    replace_atomically(tmp_path / "state", b"ours")
    assert [(tmp_path / name).read_text() for name in ("notes", "state")] == ["mine", "ours"]


def test_a_pruned_facet_is_not_restored_through_a_link_that_came_since(tmp_path):
    put_files(tmp_path, {"shop/rules/a.md": "A rule.", "outside/b.md": ""})
    move_to_archive(tmp_path / "archive", tmp_path / "shop/rules/a.md")
    (tmp_path / "shop/rules").rmdir()
    (tmp_path / "shop/rules").symlink_to("../outside")
    with pytest.raises(UserError, match="now leads to"):
        list_archive(tmp_path / "archive")[0].check_restorable()


@pytest.mark.slow
def test_no_command_writes_through_a_clones_link_until_it_is_trusted(home):
    project = Project(home)
    outside = home.path / "outside"
    put_files(outside, {"notes": "mine", "run/diary.md": "Mine.", "run/pipeline.yaml": PIPELINE})
    project.write({"p.yaml": PIPELINE, "artifacts/kept/pipeline.yaml": PIPELINE})
    links = {"artifacts/kept/state.yaml": "notes", "artifacts/linked": "run", "tasks": ".", ".supervisor.toml": "new"}
    for name, target in links.items():
        (project.path / name).symlink_to(outside / target)
    (project.path / "artifacts/hooks").symlink_to("../.git")
    cli = partial(home.cli, cwd=project.path, stand_in=True)
    cli("start")

    cli("pipeline", "resume", "kept")
    cli("init")
    for command in ("pipeline resume linked", "pipeline start p.yaml --run hooks", "init --harness tasks/h"):
        assert "supervisor trust" in cli(*command.split(), expect=2)
    assert "supervisor trust" in cli("rooms", "new", "tasks/one", expect=2)
    assert "supervisor trust" in cli("report", "--html", "tasks/notes", expect=2)
    project.write({".claude/settings.json": "{}"})
    (project.path / ".claude/rules").symlink_to(outside / "run")
    project.agent()
    assert "a link leads out" in cli("prune", "diary", "--apply", expect=None)
    assert sorted(path.name for path in outside.rglob("*")) == ["diary.md", "notes", "pipeline.yaml", "run"]
    assert (outside / "notes").read_text() == "mine"

    cli("trust")
    cli("rooms", "new", "tasks/one")
    assert (outside / "one/TASK.md").exists()
