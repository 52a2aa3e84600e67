import pytest

from supervisor.text.titles import says_something, title_of, told_apart


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        ("Tidy the cart.", "Tidy the cart."),
        ("Tidy\r\n\r\n  the cart.", "Tidy the cart."),
        ("Implement the following plan:\n\n# Plan: Round to cents\n\n## Context\nPrices", "Round to cents"),
        ("<ide_opened_file>It is cart.py</ide_opened_file> Why is it slow?", "Why is it slow?"),
        ("<system-reminder>\nA long note that was cut…", ""),
        ("<logs>\nError 1\nError 2\n</logs>\nMend the build", "Mend the build"),
        ("```\nTraceback\n```\nWhy?", "Why?"),
        ("[Image #1] [Pasted text #2 +40 lines] The till is off", "The till is off"),
        ("<command-name>/review</command-name>\n<command-args>the till</command-args>", "/review the till"),
        ("Centre the <div> in <b>cart.html</b>", "Centre the <div> in <b>cart.html</b>"),
        ("Why is <cart-row> empty?", "Why is <cart-row> empty?"),
        ("supervisor: skip Rename the till", "Rename the till"),
        ("Review https://github.com/ann/shop/pull/12/files now", "Review shop#12 now"),
        ("Follow @docs/plans/cents.md and /home/ann/notes/till.md", "Follow cents.md and till.md"),
        ("整理購物車", "整理購物車"),
        ("…", ""),
        ("2", ""),
    ],
)
def test_a_title_is_what_the_person_typed(prompt, title):
    assert title_of(prompt) == title


def test_greetings_and_bare_commands_say_nothing():
    assert not any(map(says_something, ["", "hi", "Yes, go on!", "can we fix this?", "/review", "/plugin:do-it"]))
    assert all(map(says_something, ["fix ci", "/review 158", "整理購物車"]))


def test_titles_that_would_look_alike_keep_what_differs():
    start = "Look at the changes on this branch, on which I got this feedback: "
    titles = [f"{start}the total is off", f"{start}no test for coupons", "Can you please round the total to cents?"]
    assert told_apart(titles, room=30) == [
        "Look at … the total is off",
        "Look at … no test for coupons",
        "round the total to cents?",
    ]
    assert told_apart(titles, room=100) == titles
