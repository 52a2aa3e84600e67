"""The HTML page, in real Chromium."""

import http.client
import json
import re
import shutil
import subprocess

import pytest

from tests.rig import need

pytestmark = pytest.mark.xdist_group("veteran")


@pytest.fixture(scope="module")
def browser(request, veteran):
    """Loads a file, runs a script in it, and returns what that returns."""
    need(request, shutil.which("chromedriver"), "Chromium and chromedriver")
    driver = subprocess.Popen(["chromedriver", "--port=0"], env=veteran.environment, stdout=subprocess.PIPE, text=True)
    port = next(int(found[1]) for line in driver.stdout if (found := re.search(r"successfully on port (\d+)", line)))

    def ask(method, path, **body):
        link = http.client.HTTPConnection("127.0.0.1", port)
        link.request(method, path, json.dumps(body))
        return json.load(link.getresponse())["value"]

    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    opened = ask("POST", "/session", capabilities={"alwaysMatch": {"goog:chromeOptions": {"args": flags}}})
    session = f"/session/{opened['sessionId']}"

    def run(path, script):
        ask("POST", f"{session}/url", url=path.as_uri())
        return ask("POST", f"{session}/execute/sync", script=script, args=[])

    yield run
    ask("DELETE", session)
    driver.terminate()
    driver.wait()


@pytest.fixture(scope="module")
def page(veteran):
    veteran.cli("report", "--html", veteran.root / "report.html", expect=1)
    return veteran.root / "report.html"


def test_text_stays_text_and_nothing_is_loaded(browser, page):
    script = "return [document.images.length, performance.getEntriesByType('resource'), document.body.innerText]"
    images, loaded, text = browser(page, script)
    assert (images, loaded) == (0, [])
    assert "<img src=x onerror=alert(1)>" in text


def test_a_command_is_shown_as_code(browser, page):
    script = "return [[...document.querySelectorAll('code')].map(code => code.textContent), document.body.innerText]"
    spans, text = browser(page, script)
    assert "supervisor prune" in spans
    assert "<code>" not in text


def test_a_click_sorts_a_table_and_another_turns_it(browser, page):
    script = """
        const heading = [...document.querySelectorAll('th')].find(th => th.innerText === 'cost');
        const rows = heading.closest('table').tBodies[0].rows;
        return [1, 2].map(() => {
            heading.click();
            return [...rows].map(row => +row.cells[heading.cellIndex].dataset.value);
        });"""
    falling, rising = browser(page, script)
    assert falling == sorted(rising, reverse=True) == rising[::-1] != rising


def test_dark_mode_and_charts(browser, page):
    script = """
        const paper = () => getComputedStyle(document.body).backgroundColor, before = paper();
        document.getElementById('theme').click();
        return [before, paper(), Math.max(...[...document.querySelectorAll('rect')].map(r => r.getBBox().width))];"""
    light, dark, longest_bar = browser(page, script)
    assert (light, dark) == ("rgb(251, 250, 248)", "rgb(22, 24, 29)")
    assert longest_bar > 50


def test_a_timeline_opens(browser, page, veteran):
    script = "document.querySelectorAll('summary').forEach(each => each.click()); return document.body.innerText"
    assert "fail: pytest (1 failed, status masked)" in browser(page, script)
    veteran.cli("replay", "last", "--html", veteran.root / "replay.html")
    assert "Tidy the cart." in browser(veteran.root / "replay.html", "return document.body.innerText")
