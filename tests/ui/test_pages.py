"""The board and the search as the server renders them, with a real daemon."""

import html
import re
import time

from supervisor.reports.overviews.overview import Overview
from supervisor.ui.pages.board import by_project
from supervisor.ui.pulse import Pulse
from supervisor.ui.rendering import age
from tests.past import Past
from tests.rig import Project, eventually
from tests.ui.rig import Board


def titles(board, path):
    """The sessions that a page lists."""
    return [html.unescape(title) for title in re.findall(r'title="([^"]*)" data-step', board.get(path).text)]


def test_what_needs_the_user_comes_first_and_the_rest_holds_still():
    live = [
        Overview("resting", "claude", "/a", state="idle", began=9),
        Overview("older", "claude", "/a", state="working", began=1, active=99),
        Overview("newer", "claude", "/a", state="working", began=2, active=3),
        Overview("busy", "claude", "/z", state="working", began=9, failing=("pytest",)),
        Overview("red", "claude", "/z", state="idle", began=5, failing=("pytest",)),
        Overview("asking", "claude", "/z", state="waiting", began=1),
    ]
    order = [(project.path, [session.id for session in project.sessions]) for project in by_project(live)]
    assert order == [("/z", ["asking", "red", "busy"]), ("/a", ["newer", "older", "resting"])]


def test_a_pulse_counts_calls_by_the_minute():
    now = 6000.0
    too_old, by_a_clock_that_is_ahead = now - 3600, now + 90
    pulse = Pulse.of([too_old, now - 61, now - 1, now - 2, now, by_a_clock_that_is_ahead], now)
    assert pulse.calls == (0,) * 17 + (1, 2, 2)


def test_what_is_long_ago_has_a_date_and_an_impossible_time_has_none():
    assert ">3 min ago<" in age(time.time() - 200)
    assert ">9 Mar 2021<" in age(time.mktime((2021, 3, 9, 12, 0, 0, 0, 0, -1)))
    assert age(1e18) == "unknown"


def test_work_that_is_only_exempt_is_not_called_verified(board, home):
    home.policy('exempt = ["cart.py"]\n')
    agent = Project(home).agent()
    agent.change()
    assert not agent.stop().refusal
    eventually(lambda: "1 exempt" in board.get("/").text)
    assert titles(board, "/sessions?evidence=verified") == []
    page = board.get(f"/sessions/{agent.session}").text
    assert "exempts 1 changed file" in page
    assert "Verified" not in page


def test_a_search_finds_prompts_and_files_and_forgets_with_the_log(board, home):
    shop = Project(home)
    agent = shop.agent("Tidy up.")
    agent.prompt("Mind the rounding.")
    agent.change()
    agent.send("SessionEnd")
    shop.agent("Write the manual.").read("README.md")
    eventually(lambda: titles(board, "/sessions") == ["Write the manual.", "Tidy up."])
    eventually(lambda: "1 call in the last 20 minutes" in board.get("/").text)
    assert "Closed · You last typed: Mind the rounding." in board.get("/").text
    for query in ("q=rounding", "q=cart.py", "state=ended", "evidence=unverified&client=claude&days=1"):
        assert titles(board, f"/sessions?{query}") == ["Tidy up."]

    home.cli("forget", agent.session)
    eventually(lambda: titles(board, "/sessions") == ["Write the manual."])
    assert titles(board, "/sessions?q=rounding") == []
    assert "The log was" not in board.get("/").text


def test_imported_sessions_are_listed_a_page_at_a_time(board, home):
    shop = Project(home)
    for day in range(1, 53):
        Past(home, shop.path, day, prompt=f"Errand of day {day}.").stop().save()
    home.cli("import")
    eventually(lambda: titles(board, "/sessions?page=2") == ["Errand of day 51.", "Errand of day 52."])
    assert len(titles(board, "/sessions")) == 50
    assert titles(board, "/sessions?page=7") == titles(board, "/sessions?page=2")
    assert 'href="?q=errand&amp;page=2"' in board.get("/sessions?q=errand").text
    assert "No session is live" in board.get("/").text


def test_a_mistyped_address_is_an_error_that_says_why(home):
    with Board(home) as board:
        for query, mend in {"state=wroking": "working", "days=x": "30", "page=-1": "number"}.items():
            answer = board.get(f"/sessions?{query}")
            assert answer.status == 400
            assert query in answer.text and mend in answer.text


def test_a_pause_and_a_broken_policy_show_on_every_page(home):
    home.policy("[gates\n")
    home.cli("start")
    home.cli("pause", expect=None)
    with Board(home) as board:
        eventually(lambda: "All gates are paused" in board.get("/sessions").text)
        assert "Your policy has a fault" in board.get("/").text
