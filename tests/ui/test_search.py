"""Finding sessions, in memory."""

import pytest

from supervisor.reports.overviews.overview import Overview
from supervisor.ui.search import Search, Snippet
from supervisor.ui.search_index import SessionTexts

DAY = 86400
NOW = 100 * DAY
SESSIONS = [
    Overview("a1b2", "claude", "/code/shop", "Tidy the cart", "main", "working", active=NOW, failing=("pytest",)),
    Overview("c3d4", "codex", "/code/shop", "Die Straße prüfen", "topic", "idle", active=NOW, unverified=("a.py",)),
    Overview("e5f6", "claude", "/code/manual", "Write the manual", active=NOW - 8 * DAY, changed_files=2),
    Overview("a7b8", "gemini", "/code/manual", active=NOW - 40 * DAY, changed_files=1, blind_spots=("a gap",)),
]
LONG_PROMPT = "Before you do anything else, have a good look at how the cents are rounded (50% of them) in a.py"
TEXTS = {"e5f6": SessionTexts().plus([LONG_PROMPT], ["/code/manual/docs/intro.md"])}


def found(**search):
    return [overview.id for overview in Search(**search).among(SESSIONS, TEXTS, NOW)]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("  ", ["a1b2", "c3d4", "e5f6", "a7b8"]),
        ("CART tidy", ["a1b2"]),
        ("cart manual", []),
        ("STRASSE", ["c3d4"]),
        ("topic", ["c3d4"]),
        ("gemini cli", ["a7b8"]),
        ("pytest", ["a1b2"]),
        ("a7", ["a7b8"]),
        ("intro.md cents", ["e5f6"]),
        ('"are  rounded"', ["e5f6"]),
        ('"rounded are"', []),
        ("“are rou", ["e5f6"]),
        ("(50%", ["e5f6"]),
        (".*", []),
    ],
)
def test_a_session_must_have_every_word_or_phrase(text, ids):
    assert found(text=text) == ids


def test_filters_narrow_each_other():
    assert found(client="claude") == ["a1b2", "e5f6"]
    assert found(client="claude", project="/code/manual") == ["e5f6"]
    assert found(days=30) == ["a1b2", "c3d4", "e5f6"]
    assert found(state="needs-you") == ["c3d4"]
    assert found(state="live", finding="failing") == ["a1b2"]


def test_a_session_with_a_gap_is_unknown_and_not_verified():
    assert found(finding="verified") == ["e5f6"]
    assert found(finding="unknown") == ["a7b8"]


def test_a_snippet_shows_a_match_that_the_row_does_not():
    def snippet(text):
        return Search(text).snippet(SESSIONS[2], TEXTS)

    assert snippet("manual") is None
    assert snippet("manual rounded") == Snippet("You typed", "…look at how the cents are rounded (50% of them) in a.py")
    assert snippet("intro") == Snippet("Changed", "docs/intro.md")


def test_matches_are_marked_in_any_case_and_the_longest_wins():
    assert Search("car cart (").parts_of("The CART (") == [("The ", False), ("CART", True), (" ", False), ("(", True)]
