"""A session's page, the catches and the report, against a real daemon, and most of it in real Chromium."""

import shutil

import pytest

from supervisor.events import Prompted, Record
from supervisor.store import removal
from supervisor.store.log import Log
from supervisor.store.rows import encode
from supervisor.ui.rendering import with_breaks
from tests.chromium import ENTER, TAB
from tests.rig import TEST, Project, eventually
from tests.ui.rig import MARKUP, open_live, wait_for, was_reloaded

pytestmark = pytest.mark.xdist_group("chromium")


@pytest.fixture
def agent(board, home):
    agent = Project(home).agent()
    agent.read("cart.py")
    return agent


def open_page(browser, board, path):
    open_live(browser, board.link)
    open_live(browser, board.address + path)


def test_a_block_is_dismissed_from_the_page_once_the_daemon_is_back(board, browser, home, agent):
    open_page(browser, board, f"/sessions/{agent.session}")
    agent.change()
    wait_for(browser, "unverified", "#files")
    assert agent.stop().refusal
    wait_for(browser, "cart.py was edited", "#objection-1")

    home.cli("stop")
    browser.click("#objection-1 button")
    wait_for(browser, "Run supervisor start", "#failure")
    home.cli("start")
    assert not home.json("why", agent.session)["objection"]["dismissed"]

    browser.run("document.querySelector('#objection-1 summary').focus()")
    browser.press(TAB + ENTER)
    wait_for(browser, "dismissed as wrong", "#objection-1")
    assert browser.run("return document.activeElement.closest('#objection-1') !== null")
    assert "waived" in browser.text("#files")
    assert not was_reloaded(browser)
    assert home.json("why", agent.session)["objection"]["dismissed"]
    assert not agent.stop().refusal
    assert "Dismissed as wrong" in board.get("/catches").text


@pytest.mark.slow
def test_a_catch_unfolds_while_its_page_is_open_and_leads_to_its_objection(board, browser, agent):
    open_page(browser, board, "/catches")
    assert "Nothing has been refused yet" in browser.text("main")
    agent.break_it()
    agent.stop()
    wait_for(browser, "Nothing known yet", "#catches")
    agent.run(TEST)
    wait_for(browser, "still failing", "#catches")
    agent.edit("cart.py", "price + count", "count * price")
    agent.run(TEST)
    wait_for(browser, "a check then failed, and was mended", "#catches")
    assert "1 of 1" in browser.text("#summary")

    browser.click("#worth-harmless")
    wait_for(browser, "No catch fits")
    browser.click("#worth-mended")
    wait_for(browser, "was mended", "#catches")
    browser.press("j" + ENTER)
    wait_for(browser, "passed after a change of cart.py", "#objection-1")
    assert "Verified." in browser.text("#verdict")
    assert browser.errors() == []


def test_markup_in_prompts_paths_commands_and_test_names_stays_text(board, browser, home):
    path = "test_<img src=x onerror=alert(1)>.py"
    command = "pytest -q && echo '<script>document.title=1</script>'"
    test = "test_cart.py::test_sum[<b>bold</b>]"
    agent = Project(home).agent(MARKUP)
    agent.write(path, "import cart\n")
    agent.break_it()
    agent.report(command, f"FAILED {test} - <i>no</i>\n1 failed in 0.1s", 1)
    assert agent.stop("<h1>Done</h1>").refusal

    expected = {
        f"/sessions/{agent.session}": (MARKUP, path, command, test, "<h1>Done</h1>"),
        "/catches": (MARKUP, test),
    }
    for page, texts in expected.items():
        browser.emulate()
        open_page(browser, board, page)
        browser.run("document.querySelectorAll('details').forEach(each => each.open = true)")
        shown = browser.text("main")
        assert [text for text in texts if text not in shown] == []
        assert browser.run("return document.querySelectorAll('main :is(img, b, i, script)').length") == 0
        assert browser.errors() == []
        browser.emulate(width=360)
        assert browser.run("return document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.slow
def test_the_report_has_charts_and_a_choice_of_period(board, browser, agent):
    agent.change()
    agent.stop()
    open_page(browser, board, "/report")
    wait_for(browser, "Judged by 1 session")
    script = "return [...document.querySelectorAll('.chart > svg')].map(chart => chart.ariaLabel)"
    assert "objections: 1 in all, and most at verify-before-stop" in browser.run(script)[0]
    assert browser.run("return document.querySelector('.chart.bars rect').getBBox().width") > 100
    browser.click(".numbers summary")
    browser.click(".rows th.number button")
    assert browser.text(".rows tbody tr:first-child").startswith("verify-before-stop")
    browser.click(".choices a:last-child")
    wait_for(browser, "No session lies in this period")
    assert browser.errors() == []


def test_the_catches_of_a_log_go_when_another_is_copied_over_it(board, home, agent, tmp_path):
    agent.change()
    agent.stop()
    assert "Tidy the cart." in board.get("/catches").text
    home.cli("stop")
    with Log.open(tmp_path / "backup.db") as log:
        log.append([encode("other", Record(at, 1e9, "live", Prompted(text="Go on."))) for at in range(1, 200)])
    shutil.copyfile(tmp_path / "backup.db", home.places.database)
    eventually(lambda: "Nothing has been refused yet" in board.get("/catches").text)


def test_what_is_not_there_and_addresses_that_make_no_sense(board, home, agent):
    agent.change()
    agent.stop()
    old = Project(home).agent("Count the stock.")
    page = f"/sessions/{agent.session}"
    assert board.get(f"{page}?turn=99&entry=99&objection=99&file=99&check=0").status == 200
    assert "Tidy the cart." in board.get("/catches").text
    for path in (f"{page}?turn=x", "/catches?show=x", "/catches?since=x", "/report?month=13", "/catches?start=-1"):
        assert board.get(path).status == 400
    assert board.post("/dismissals", objection="nonsense").status == 400
    assert "has no objection" in board.post("/dismissals", objection=f"{agent.session}:9").text
    for session in ("nobody", "supervisor-harness", "a%2Fb%00"):
        answer = board.get(f"/sessions/{session}")
        assert (answer.status, "The log has no session" in answer.text) == (404, True)

    eventually(lambda: "Judged by 2 sessions" in board.get("/report").text)
    home.cli("forget", agent.session)
    assert "was forgotten" in board.get(page).text
    assert "Tidy the cart." not in board.get("/catches").text
    assert "Judged by 2 sessions" not in board.get("/report").text
    assert b"Tidy the cart." not in home.places.overviews.read_bytes()

    home.cli("stop")
    with Log.open(home.places.database) as log:
        removal.archive(log, home.places.old_sessions, old.session)
    archived = board.get(f"/sessions/{old.session}").text
    assert "This session is archived" in archived
    assert "supervisor import" in archived


def test_refusals_for_one_cause_keep_their_own_gates_and_dismissals(board, agent):
    agent.break_it()
    assert agent.run("git commit -am fix").refusal
    assert agent.stop().refusal
    page = f"/sessions/{agent.session}"
    assert "1 unverified file." in board.get(page).text
    assert "verify-before-commit and verify-before-stop, 2 times" in board.get("/catches").text

    board.post("/dismissals", objection=f"{agent.session}:2")
    shown = board.get(page).text.lower()
    assert (shown.count("dismissed as wrong"), shown.count("you dismissed another refusal")) == (1, 1)


def test_the_start_of_an_id_leads_to_its_session_or_to_all_that_it_could_be(board, agent):
    for session in ("ours-1-a", "ours-2-a"):
        agent.send("UserPromptSubmit", prompt="Go on.", session_id=session)
    eventually(lambda: board.get("/sessions/ours-2").headers["Location"] == "/sessions/ours-2-a")
    assert board.get("/sessions/ours").headers["Location"] == "/sessions?q=ours"


def test_a_long_name_wraps_between_its_words_and_stays_text():
    assert with_breaks("src/a_<b>::c\x1b") == "src/<wbr>a_<wbr>&lt;b&gt;::<wbr>c\\x1b"
