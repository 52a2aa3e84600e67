"""`sessions`, `status` and `replay`, as a person with several agents reads them."""

import datetime
import unicodedata

import pytest

from supervisor.cli.commands import status
from supervisor.cli.overviews import id_length, print_overviews
from supervisor.daemon import control
from supervisor.reports.overviews.overview import Overview
from supervisor.reports.period import Period, start_of
from supervisor.reports.timeline import timeline
from supervisor.text.errors import UserError
from tests.past import Past
from tests.rig import TEST, Project

TODAY = datetime.date(2026, 3, 14)


@pytest.mark.slow
def test_sessions_and_status_tell_one_story_with_those_that_need_the_user_first(home, monkeypatch):
    home.cli("start")
    asking = Project(home).agent("Round the total.")
    asking.stop("Up or down?")
    project = Project(home)
    red = project.agent("Tidy the cart.")
    red.break_it()
    red.run(TEST)
    closed = project.agent("Count the coupons.")
    closed.send("SessionEnd", reason="other")

    rows = home.json("sessions")["sessions"]
    assert [(row["title"], row["branch"], row["state"]) for row in rows] == [
        ("Round the total.", "main", "waiting"),
        ("Tidy the cart.", "main", "working"),
        ("Count the coupons.", "main", "ended"),
    ]
    verified = home.json("verify", red.session, expect=1)
    assert [rows[1][name] for name in ("unverified", "failing")] == [verified["unverified"], verified["failing"]]
    assert len(home.json("sessions", "--project", cwd=project.path)["sessions"]) == 2

    home.kill()
    home.cli("start")
    live = home.json("status")["sessions"]
    assert [(row["id"], row["state"]) for row in live] == [(asking.session, "waiting"), (red.session, "working")]
    said = home.cli("status")
    assert all(text in said for text in ("2 live sessions, 1 in need of you", "Up or down?", "1 failing, 1 unverified"))

    project.shell("set -o pipefail; supervisor status | grep -q Running")

    def as_an_older_daemon(places):
        raise control.RequestRefused("unknown operation")

    monkeypatch.setattr(control, "ask_overviews", as_an_older_daemon)
    assert [overview.id for overview in status._live_sessions(home.places)] == [asking.session, red.session]

    assert "Count the coupons." in home.cli("forget", cwd=project.path, expect=2)
    assert b"coupons" in home.places.overviews.read_bytes()
    assert home.json("forget", "--yes", cwd=project.path)["session"] == closed.session
    assert b"coupons" not in home.places.overviews.read_bytes()
    assert home.json("replay", cwd=project.path)["session"] == red.session
    assert "no session in" in home.cli("replay", expect=2)


@pytest.mark.slow
def test_a_check_in_the_users_terminal_settles_a_closed_session_as_it_does_for_verify(home):
    home.cli("start")
    project = Project(home)
    agent = project.agent()
    agent.change()
    agent.send("SessionEnd", reason="other")
    assert home.json("sessions")["sessions"][0]["unverified"]
    home.cli("check", cwd=project.path)
    [row] = home.json("sessions")["sessions"]  # The check's own session is none.
    assert (row["unverified"], row["verified"]) == ([], True)


def test_an_imported_session_has_the_clients_title_its_interrupts_and_its_dates(shared_home, project):
    past = Past(shared_home, project.path, days_ago=10).edit().prompt("[Request interrupted by user]")
    past.records += [{"type": "ai-title", "aiTitle": "Tidying", "sessionId": past.session}] * 2
    past.time += datetime.timedelta(days=1)
    shared_home.cli("import", past.prompt("Go on.").stop().save())

    [row] = shared_home.json("sessions", "--project", "--since", "2w", cwd=project.path)["sessions"]
    assert (row["title"], row["state"], row["needs_user"]) == ("Tidying", "ended", False)
    assert past.session not in shared_home.cli("export", "--since", "7d")
    said = shared_home.cli("replay", cwd=project.path)
    assert (said.count("Tidying"), said.count("interrupted the turn"), said.count("unfinished")) == (1, 1, 0)
    assert f"{past.time.astimezone():%A, %Y-%m-%d}" in said


def test_a_prompt_in_an_unfinished_turn_is_an_interrupt_unless_the_client_queued_it(agent):
    agent.stop()
    agent.send("UserPromptSubmit", prompt="Build it.", prompt_id="first")
    agent.propose("make")
    agent.send("UserPromptSubmit", prompt="And then test it.", prompt_id="first")
    agent.send("UserPromptSubmit", prompt="Not like that.", prompt_id="second")
    labels = [entry.summary.label for entry in timeline(agent.records)]
    assert labels[labels.index("call") :] == ["call", "prompt", "interrupt", "prompt"]


def test_an_id_is_as_short_as_can_still_be_typed():
    assert id_length(["4f8f5e9b-1111"], others=["019a0000-aaaa-1", "019a0000-aaaa-2"]) == 8
    assert id_length(["4f8f5e9b-1111"], others=["4f8f5e9b-1222"]) == 11


def test_every_line_fits_80_columns_and_steers_no_terminal(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "80")
    crowded = Overview(
        id="4f8f5e9b-1",
        client="claude",
        project="/srv/teams/payments/backend/services/the-shop",
        title="整理購物車 \x1b[2J" * 20,
        branch="feature/round-the-total-to-cents-everywhere",
        state="waiting",
        doing="waiting for permission to run `make\nall`" * 5,
        failing=("pytest",),
        unverified=("cart.py", "till.py"),
    )
    print_overviews([crowded, Overview("b2", "codex", "/shop")], id_length=8)
    lines = capsys.readouterr().out.splitlines()
    widths = [sum(1 + (unicodedata.east_asian_width(each) == "W") for each in line) for line in lines]
    assert (len(lines), max(widths)) == (5, 80)
    assert "\x1b" not in "".join(lines)
    assert "shop · feature/" in lines[1]
    assert lines[1].endswith("claude · 1 failing, 2 unverified")
    assert "(no title)" in lines[3]


@pytest.mark.parametrize(
    ("since", "first_day"), [("1d", 14), ("7d", 8), ("2w", 1), (" 2 Weeks ", 1), ("2026-03-02", 2)]
)
def test_a_period_is_a_length_or_a_first_day(since, first_day):
    period = Period.chosen(month=None, since=since, today=TODAY)
    assert period == Period(TODAY.replace(day=first_day), TODAY)
    assert start_of(since, TODAY) == period.times[0]


@pytest.mark.parametrize(
    ("since", "complaint"),
    [
        *((since, "--since 7d, --since 2w or --since 2026-03-14") for since in ("7", "-7d", "1.5w", "3m", "")),
        ("0d", "no time at all"),
        ("999999999w", "out of range"),
    ],
)
def test_any_other_period_gets_a_clear_error(since, complaint):
    with pytest.raises(UserError, match=complaint):
        start_of(since, TODAY)
