"""Telling from its name whether one of a project's own scripts runs tests."""

import posixpath
import re

from supervisor.text.options import names

# `test`, `run_tests.sh`, `test_calc.py`, `calc.test.js`
_USUAL_NAME = re.compile(r"(?:run[_-]?)?tests?(?:[_-]all)?(?:\.\w+)?|test_\w+\.(?:py|sh)|.+[._]test\.(?!exe)\w+")

_EXTENSIONS = names(".sh .bash .zsh .py .js .mjs .cjs .ts .mts .rb .php") | {""}
_TEST_WORDS = names("test tests e2e smoke smoketest selftest")
# With one of these a script only serves the tests: `seed-test-db.sh`, `e2e_server.js`.
_SERVING_WORDS = names(
    "setup teardown seed gen generate create make build clean cleanup reset start stop serve server data db fixture "
    "fixtures helper helpers utils mock env config watch deploy install update prepare init send add list report"
)


def runs_tests(path: str) -> bool:
    folder, name = posixpath.split(path)
    if _USUAL_NAME.fullmatch(name):
        return True
    stem, extension = posixpath.splitext(name)
    words = re.split(r"[._-]", stem.lower())
    if extension not in _EXTENSIONS or not _SERVING_WORDS.isdisjoint(words):
        return False
    runs_its_folder = words[0] == "run" and posixpath.basename(folder) in _TEST_WORDS  # `e2e/run.sh`
    if runs_its_folder or not _TEST_WORDS.isdisjoint(words):
        return True
    # Elsewhere a name such as `verify_email.py` is more likely a part of the product.
    is_tooling = extension == ".sh" or posixpath.basename(folder) in ("scripts", "script", "tests", "test")
    return words == ["verify"] or (words[0] == "verify" and is_tooling)
