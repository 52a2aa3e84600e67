"""What `uninstall` leaves, and what `--purge` may take."""

import re
import subprocess
from pathlib import Path

import pytest

from supervisor.daemon.lock import is_held
from supervisor.files.places import Places
from supervisor.install.leftovers import Leftovers, purge
from tests.install.terminal import answering
from tests.rig import Project, write

PURGE = ("uninstall", "--purge", "--apply")


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())


@pytest.fixture
def places(tmp_path, monkeypatch):
    """Those of a `SUPERVISOR_HOME`, in a home that has no service."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    places = Places.under(tmp_path / "shared")
    write(places.config, {"state/log.db": "log"})
    return places


def test_uninstall_names_what_stays_and_a_purge_leaves_none_of_it(home):
    home.cli("install", "--apply", "--no-service")
    project = Project(home)
    home.cli("init", cwd=project.path)
    home.policy("exempt = 'docs/**'")
    project.agent().change()
    home.cli("sessions")
    home.cli("verify", "--commits", "HEAD", cwd=project.path, expect=None)

    said = home.cli("uninstall", expect=1)
    assert re.search(r"the log +\d+ kB +~/.local/state/supervisor\n", said)
    assert re.search(r"your policy +18 B +~/.config/supervisor/policy.toml\n", said)
    assert "your notes on projects" in said

    assert "nothing was changed. Add --yes" in home.cli(*PURGE, expect=2)
    assert "Nothing was changed" in answering(home, "", *PURGE)
    assert is_held(home.places)
    assert (home.claude / "settings.json").exists()

    assert "Deleted the log, backups, your policy and your notes on projects." in answering(home, "y", *PURGE)
    assert files_in(home.path) == [".gitconfig"]
    assert not home.places.state.exists()
    assert not home.places.config.exists()


def test_a_log_that_cannot_be_read_is_purged_too(home):
    write(home.places.state, {"log.db": "no database"})
    assert "does not go with --client" in home.cli(*PURGE, "--yes", "--client", "codex", expect=2)
    home.cli(*PURGE, "--yes")
    assert not home.places.state.exists()


def test_every_file_that_has_a_place_in_the_state_is_purged(places):
    paths = [getattr(places, name) for name, member in vars(Places).items() if isinstance(member, property)]
    folders = (places.reports, places.archive, places.old_sessions, places.backups)
    for path in paths:
        if isinstance(path, Path) and path.parent == places.state and path not in folders:
            path.touch()
    assert Leftovers.find(places).kept == []


def test_in_a_shared_folder_only_what_is_ours_goes(places):
    theirs = [
        "private/diary.md",
        "repos/shop/main.py",
        "state/archive/rule.md",
        "state/backups/photos.tar",
        "state/machine/notes.txt",
        "state/other/log.db",
        "state/reports/taxes.html",
        "todo.txt",
    ]
    ours = ["policy.toml", "repos/cart/.repository", "repos/cart/adr/1.md", "state/reports/2026-01.html"]
    write(places.config, dict.fromkeys(theirs + ours, ""))
    remaining = purge(places)
    assert files_in(places.config) == theirs
    assert [leftover.path for leftover in remaining.kept] == [places.archive, places.state, places.private]


def test_no_link_is_followed(places, tmp_path):
    dotfiles = tmp_path / "dotfiles"
    write(dotfiles, {"policy.toml": "", "2026-01.html": "", "notes/.repository": ""})
    write(places.repos, {"cart/.repository": ""})
    places.policy.symlink_to(dotfiles / "policy.toml")
    places.reports.symlink_to(dotfiles)
    (places.repos / "linked").symlink_to(dotfiles / "notes")
    (places.repos / "cart/more").symlink_to(dotfiles)
    purge(places)
    assert files_in(dotfiles) == ["2026-01.html", "notes/.repository", "policy.toml"]
    assert files_in(places.config) == ["repos/linked", "state/reports"]


def test_folders_that_are_links_stay_whole(places, tmp_path):
    places.policy.touch()
    linked = Places(config=tmp_path / "config", state=tmp_path / "state")
    linked.config.symlink_to(places.config)
    linked.state.symlink_to(places.state)
    assert [leftover.path for leftover in purge(linked).kept] == [linked.state, linked.config]
    assert places.policy.exists()
    assert places.database.exists()


def test_a_policy_that_git_tracks_stays(places):
    write(places.config, {"policy.toml": "", "profile.toml": ""})
    subprocess.run("git init -q && git add policy.toml", shell=True, cwd=places.config, check=True)
    assert [leftover.name for leftover in purge(places).kept] == ["your policy, which git tracks"]
    assert places.policy.exists()
    assert not places.profile.exists()
