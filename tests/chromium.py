"""Real Chromium, driven through chromedriver's WebDriver protocol."""

import base64
import http.client
import json
import os
import re
import subprocess
import tempfile

_FLAGS = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--hide-scrollbars"]
_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # The key under which WebDriver names an element.

ENTER, TAB, ESCAPE, ARROW_DOWN = "\ue007", "\ue004", "\ue00c", "\ue015"


class Chromium:
    """One browser, with a home of its own. Elements are named by CSS selectors."""

    def __init__(self):
        self._home = tempfile.TemporaryDirectory(prefix="chromium", ignore_cleanup_errors=True)
        environment = {"HOME": self._home.name, "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        self._driver = subprocess.Popen(
            ["chromedriver", "--port=0"], env=environment, stdout=subprocess.PIPE, text=True
        )
        announcements = (re.search(r"successfully on port (\d+)", line) for line in self._driver.stdout)
        self._port = int(next(filter(None, announcements))[1])
        self._session = "/session"
        options = {"goog:chromeOptions": {"args": _FLAGS}, "goog:loggingPrefs": {"browser": "SEVERE"}}
        self._session += "/" + self.ask("POST", "", capabilities={"alwaysMatch": options})["sessionId"]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        try:
            self.ask("DELETE", "")
        finally:
            self._driver.terminate()
            self._driver.wait()
            self._driver.stdout.close()
            self._home.cleanup()

    def ask(self, method, path, **body):
        """Send any command of WebDriver to this browser's session."""
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=60)
        connection.request(method, self._session + path, json.dumps(body) if method == "POST" else None)
        response = connection.getresponse()
        value = json.load(response)["value"]
        connection.close()
        assert response.status == 200, value["message"]
        return value

    def reset(self):
        """Leave one blank tab, of the usual size and theme."""
        first, *others = self.ask("GET", "/window/handles")
        for tab in others:
            self.switch_to(tab)
            self.ask("DELETE", "/window")
        self.switch_to(first)
        self.open("about:blank")
        self.emulate()
        self.errors()

    def emulate(self, *, width=1280, height=800, theme="light", scale=1):
        """Set the window's size, and the theme that the system prefers."""
        size = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        self._devtools("Emulation.setDeviceMetricsOverride", **size)
        self._devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": theme}])

    def open(self, address):
        self.ask("POST", "/url", url=address)

    def new_tab(self):
        """Open a tab and switch to it. Returns its handle."""
        tab = self.ask("POST", "/window/new", type="tab")["handle"]
        self.switch_to(tab)
        return tab

    def switch_to(self, tab):
        self.ask("POST", "/window", handle=tab)

    def run(self, script, *arguments):
        """Run the body of a function in the page, and return what it returns."""
        return self.ask("POST", "/execute/sync", script=script, args=arguments)

    def text(self, selector="body"):
        """Return the visible text of all that match, a line each."""
        script = "return [...document.querySelectorAll(arguments[0])].filter(each => each.checkVisibility())"
        return "\n".join(self.run(f"{script}.map(each => each.innerText)", selector))

    @property
    def title(self):
        return self.run("return document.title")

    @property
    def address(self):
        return self.run("return location.href")

    def click(self, selector):
        element = self.ask("POST", "/element", using="css selector", value=selector)[_ELEMENT]
        self.ask("POST", f"/element/{element}/click")

    def press(self, keys):
        """Type wherever the focus is."""
        strokes = [{"type": motion, "value": key} for key in keys for motion in ("keyDown", "keyUp")]
        self.ask("POST", "/actions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def errors(self):
        """Return the errors on the console since the last call, such as what the content policy has blocked."""
        return [entry["message"] for entry in self.ask("POST", "/se/log", type="browser")]

    def screenshot(self):
        """Return what the window shows, as a PNG."""
        return base64.b64decode(self.ask("GET", "/screenshot"))

    def _devtools(self, command, **parameters):
        return self.ask("POST", "/goog/cdp/execute", cmd=command, params=parameters)
