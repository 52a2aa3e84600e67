"""Each folder in `released` is the state that a released version left. Add one for each new format; change none."""

import shutil
import sqlite3
from pathlib import Path

import pytest

from supervisor.store.log import LogReader

RELEASED = sorted((Path(__file__).parent / "released").iterdir())


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_it_opens_whole(home, folder):
    shutil.copytree(folder, home.places.state)
    then = sqlite3.connect(f"{(folder / 'log.db').as_uri()}?immutable=1", uri=True)
    stored = dict(then.execute("SELECT session, count(*) FROM events GROUP BY session"))
    counted = dict(then.execute("SELECT id, events FROM sessions"))
    then.close()
    assert home.json("import", home.places.old_sessions)["sessions"] == 1
    assert {each["id"]: each["events"] for each in home.json("sessions")["sessions"]} == counted
    with LogReader.open(home.places.database) as log:
        assert all(len(log.records(session)) >= count for session, count in stored.items())
    for session, count in counted.items():
        assert len(home.records(session)) == count
        home.cli("replay", session)
        home.cli("replay", session, "--check")
