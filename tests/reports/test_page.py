"""The HTML page, in real Chromium."""

import pytest

pytestmark = pytest.mark.xdist_group("veteran")


@pytest.fixture
def in_file(browser):
    """Loads a file, runs a script in it, and returns what that returns."""

    def run(path, script):
        browser.open(path.as_uri())
        return browser.run(script)

    return run


@pytest.fixture(scope="module")
def page(veteran):
    veteran.cli("report", "--html", veteran.root / "report.html", expect=1)
    return veteran.root / "report.html"


def test_text_stays_text_and_nothing_is_loaded(in_file, page):
    script = "return [document.images.length, performance.getEntriesByType('resource'), document.body.innerText]"
    images, loaded, text = in_file(page, script)
    assert (images, loaded) == (0, [])
    assert "<img src=x onerror=alert(1)>" in text


def test_a_command_is_shown_as_code(in_file, page):
    script = "return [[...document.querySelectorAll('code')].map(code => code.textContent), document.body.innerText]"
    spans, text = in_file(page, script)
    assert "paths:" in spans
    assert "<code>" not in text


def test_a_click_sorts_a_table_and_another_turns_it(in_file, page):
    script = """
        const heading = [...document.querySelectorAll('th')].findLast(th => th.textContent === 'tokens');
        const rows = heading.closest('table').tBodies[0].rows;
        return [1, 2].map(() => {
            heading.click();
            return [...rows].map(row => +row.cells[heading.cellIndex].dataset.value);
        });"""
    falling, rising = in_file(page, script)
    assert falling == sorted(rising, reverse=True) == rising[::-1] != rising


def test_dark_mode_and_charts(in_file, page):
    script = """
        const paper = () => getComputedStyle(document.body).backgroundColor, before = paper();
        document.getElementById('theme').click();
        return [before, paper(), Math.max(...[...document.querySelectorAll('rect')].map(r => r.getBBox().width))];"""
    light, dark, longest_bar = in_file(page, script)
    assert (light, dark) == ("rgb(251, 250, 248)", "rgb(22, 24, 29)")
    assert longest_bar > 50


def test_a_timeline_opens(in_file, page, veteran):
    script = "document.querySelectorAll('summary').forEach(each => each.click()); return document.body.innerText"
    assert "fail: pytest (1 failed, status masked)" in in_file(page, script)
    veteran.cli("replay", "last", "--html", veteran.root / "replay.html")
    assert "Tidy the cart." in in_file(veteran.root / "replay.html", "return document.body.innerText")


def test_a_click_selects_a_command_for_copying(browser, page):
    browser.open(page.as_uri())
    browser.click("[data-copy]")
    selected, code = browser.run("return [String(getSelection()), document.querySelector('.paste pre').textContent]")
    assert selected.strip() == code
    assert browser.errors() == []


def test_nothing_sticks_out_of_a_narrow_window(browser, page):
    browser.open(page.as_uri())
    browser.emulate(width=390)
    script = "document.querySelectorAll('details').forEach(each => each.open = true); return document.body.scrollWidth"
    assert browser.run(script) <= 390
