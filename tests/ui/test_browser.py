"""The board in real Chromium, against a real daemon."""

import signal

import pytest

from tests.chromium import ARROW_DOWN, ENTER
from tests.rig import TEST, Project, eventually
from tests.ui.rig import MARKUP, Board, open_live, wait_for, was_reloaded

pytestmark = pytest.mark.xdist_group("chromium")


@pytest.fixture
def shop(home):
    return Project(home)


def test_a_session_turns_red_while_the_page_is_open(board, browser, shop):
    open_live(browser, board.link)
    assert browser.address == f"{board.address}/"
    assert browser.run("return document.cookie") == ""
    assert "No sessions yet" in browser.text("main")

    agent = shop.agent("Tidy the cart.")
    wait_for(browser, "Tidy the cart.", ".session.working")
    agent.break_it()
    wait_for(browser, "1 unverified", ".session")
    assert not browser.text(".session.red")
    agent.run(TEST)
    wait_for(browser, "1 failing", ".session.red")
    assert browser.title == "Board · supervisor"

    while agent.stop().refusal:
        pass
    wait_for(browser, "1 session needs you")
    assert browser.title == "(1) Board · supervisor"

    agent.prompt("Mend it.")
    agent.edit("cart.py", "price + count", "count * price")
    agent.run(TEST)
    eventually(lambda: browser.text(".session .badge") == "verified")
    assert browser.title == "Board · supervisor"
    assert not was_reloaded(browser)
    assert browser.errors() == []


def test_the_page_lives_through_a_stop_and_a_crash_of_the_daemon(board, browser, shop, home):
    agent = shop.agent()
    open_live(browser, board.link)
    home.cli("stop")
    wait_for(browser, "Run supervisor start", "#notices")
    wait_for(browser, "As last seen")
    assert (browser.text("#connection"), browser.title) == ("Not live", "(!) Board · supervisor")
    assert "Tidy the cart." in browser.text("main")

    home.cli("start")
    eventually(lambda: not browser.text("#notices").strip())
    home.kill()
    wait_for(browser, "The daemon is not running", "#notices")
    agent.change()  # Its hook starts the next daemon.
    wait_for(browser, "1 unverified", ".session")
    eventually(lambda: not browser.text("#notices").strip())
    assert (browser.text("#connection"), browser.title) == ("Live", "Board · supervisor")
    assert not was_reloaded(browser)


def test_a_prompt_full_of_markup_stays_text(board, browser, shop):
    def assert_is_text():
        assert browser.text(".session .title") == MARKUP
        assert browser.run("return document.querySelectorAll('main :is(img, script, i)').length") == 0
        assert browser.title.endswith("supervisor")
        assert browser.errors() == []

    shop.shell("git switch -qc '<i>topic'")
    open_live(browser, board.link)
    shop.agent(MARKUP).propose("echo '</code><i>' \u202e")
    wait_for(browser, "echo '</code><i>' \\u202e", ".session")  # As an update brings it.
    assert_is_text()
    browser.open(f"{board.address}/sessions?q=%3Cimg+%27%26amp")  # As a page comes with it, and with marks in it.
    assert browser.text("mark") == "<img\n'&amp"
    assert_is_text()


@pytest.mark.slow
def test_an_update_leaves_focus_selection_scroll_and_details_alone(board, browser, shop):
    shop.agent("An old errand.").send("SessionEnd")
    first, *_ = [shop.agent(f"Errand number {number}.") for number in range(8)]
    browser.emulate(height=400)
    open_live(browser, board.link)
    wait_for(browser, "Errand number 7.")
    browser.click("#lately-ended summary")
    browser.run(
        """
        const title = document.getElementById(`session-${arguments[0]}`).querySelector(".title");
        title.focus();
        getSelection().setBaseAndExtent(title.firstChild, 7, title.firstChild, 15);
        scrollTo(0, 0);
        """,
        first.session,
    )
    first.stop("Shall I go on?")  # Which takes it from the last row to the first.
    eventually(lambda: browser.text(".session .title").startswith("Errand number 0."))
    reader = "return [document.activeElement.innerText, String(getSelection()), document.querySelector('details').open]"
    assert browser.run(reader) == ["Errand number 0.", "number 0", False]
    assert browser.text(".session .title").split("\n")[1:] == [f"Errand number {number}." for number in range(7, 0, -1)]

    browser.run("scrollTo(0, 250)")
    first.prompt("Yes.")
    wait_for(browser, "Nothing needs you")
    assert browser.run("return scrollY") > 150, "the browser may move it by a row, to keep the same rows in view"
    assert browser.run(reader) == ["Errand number 0.", "number 0", False]
    assert browser.text(".session .title").split("\n") == [f"Errand number {number}." for number in range(7, -1, -1)]


@pytest.mark.slow
def test_the_keyboard_alone_finds_and_opens_a_session(board, browser, shop):
    wanted = shop.agent("Tidy the cart.")
    wanted.prompt("And mind the rounding of cents.")
    shop.agent("Write the manual.")
    open_live(browser, board.link)
    wait_for(browser, "Write the manual.")
    browser.press("jjk")
    assert browser.text(":focus") == "Write the manual."

    browser.press("/")
    eventually(lambda: browser.run("return document.activeElement.id") == "search")
    browser.press("rounding")
    wait_for(browser, "1 of 2 sessions")
    assert "You typed: And mind the rounding of cents." in browser.text(".session")
    assert browser.address == f"{board.address}/sessions?q=rounding"

    shop.agent("Sweep the floor.")
    wait_for(browser, "1 of 3 sessions")
    assert browser.run("return [document.activeElement.value, document.activeElement.selectionStart]") == [
        "rounding",
        8,
    ]
    browser.press(ARROW_DOWN + ENTER)
    eventually(lambda: browser.address == f"{board.address}/sessions/{wanted.session}")
    browser.press("gb")
    eventually(lambda: browser.address == f"{board.address}/")


@pytest.mark.slow
def test_the_theme_follows_the_system_until_one_is_chosen(board, browser):
    def is_dark():
        return browser.run("return getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128")

    browser.emulate(theme="dark")
    open_live(browser, board.link)
    assert is_dark()
    browser.press("t")
    assert not is_dark()
    browser.open(f"{board.address}/sessions")
    assert not is_dark()


@pytest.mark.slow
def test_nothing_sticks_out_of_a_narrow_window(board, browser, shop):
    shop.shell(f"git switch -qc {'branch' * 20}")
    agent = shop.agent("word" * 50)
    agent.break_it()
    agent.run(TEST)
    agent.propose(f"echo {'long' * 50}")
    browser.emulate(width=340)
    open_live(browser, board.link)
    wait_for(browser, "longlong")
    for path in ("/", "/sessions"):
        browser.open(board.address + path)
        boxes = "[...document.querySelectorAll('.top > *, .session > *, .badge, .field')]"
        assert browser.run(f"return Math.max(...{boxes}.map(each => each.getBoundingClientRect().right))") <= 340
        assert browser.run("return document.documentElement.scrollWidth") == 340


@pytest.mark.slow
def test_a_page_says_that_its_board_is_gone_and_goes_on_with_the_next(board, browser, shop, home):
    open_live(browser, board.link)
    first_tab = browser.ask("GET", "/window")
    board.stop()
    wait_for(browser, "Run supervisor ui again", "#gone")

    shop.agent("Tidy the cart.")
    with Board(home, options=["--no-open", "--port", str(board.port)]) as next_board:
        assert next_board.request("GET", "/", Cookie=board.cookie).status == 403
        browser.new_tab()
        browser.open(next_board.link)
        browser.switch_to(first_tab)
        wait_for(browser, "Tidy the cart.")
        assert not browser.text("#gone")
        assert not was_reloaded(browser)


@pytest.mark.slow
@pytest.mark.end_to_end
def test_a_board_that_is_suspended_does_not_pass_for_live(home, browser):
    with Board(home) as board:
        open_live(browser, board.link)
        board.process.send_signal(signal.SIGSTOP)
        try:
            wait_for(browser, "out of date", "#gone")
        finally:
            board.process.send_signal(signal.SIGCONT)
        eventually(lambda: not browser.text("#gone"))


@pytest.mark.slow
def test_two_boards_do_not_sign_each_other_out(board, browser, home):
    with Board(home) as other:
        browser.open(board.link)
        browser.open(other.link)
        for each in (board, other):
            browser.open(each.address)
            assert "No sessions yet" in browser.text("main")


@pytest.mark.slow
def test_a_link_that_is_clicked_on_another_site_lets_the_browser_in(board, browser):
    browser.open(f"data:text/html,<a href='{board.link}'>The board</a>")
    browser.click("a")
    eventually(lambda: browser.address == f"{board.address}/")
    wait_for(browser, "No sessions yet")


@pytest.mark.slow
def test_more_tabs_than_a_browser_has_connections_all_stay_live(board, browser, shop):
    tabs = []
    for _ in range(7):
        tabs.append(browser.new_tab())
        open_live(browser, board.link)
    browser.switch_to(tabs[0])
    browser.ask("DELETE", "/window")  # It had the stream.

    shop.agent().stop("Shall I go on?")
    for tab in tabs[1:]:
        browser.switch_to(tab)
        wait_for(browser, "1 session needs you")
