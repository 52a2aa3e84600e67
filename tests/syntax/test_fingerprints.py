"""What gets a fingerprint, and that a text always gets the same one."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from supervisor.syntax import MAX_CHARACTERS, can_fingerprint, fingerprint_of


def test_files_are_known_by_their_names():
    names = ["src/a.py", "A.TSX", "app/Gemfile", "a.scss", "a.dart", "Makefile", "a.py/notes", ".sh"]
    assert [name for name in names if can_fingerprint(name)] == ["src/a.py", "A.TSX", "app/Gemfile", "a.scss"]


UNREADABLE = {
    "unknown": ("a.dart", "void main() {}"),
    "huge": ("a.py", "#" * (MAX_CHARACTERS + 1)),
    "broken python": ("a.py", "def f(:"),
    "broken go": ("a.go", "package a\nfunc f( {"),
    "open rule": ("a.css", "a { top: 0;"),
    "open comment": ("a.scss", "/* a"),
    "null": ("a.py", "x = 1\0"),
    "not utf-8": ("a.js", "x = '\udcff'"),
    "deep python": ("a.py", "x = " + "1 + " * 5000 + "1"),
    "deep javascript": ("a.js", "(" * 500 + "1" + ")" * 500),
    "wide": ("a.js", "x = [" + "1," * 5000 + "]"),
}


@pytest.mark.parametrize("case", UNREADABLE)
def test_what_cannot_be_read_has_no_fingerprint(case):
    assert fingerprint_of(*UNREADABLE[case]) is None


def test_an_empty_text_equals_one_of_only_comments():
    for path, comment in [("a.py", "# a"), ("a.go", "// a"), ("a.rb", "# a"), ("a.css", "/* a */"), ("a.vue", "")]:
        assert fingerprint_of(path, "") == fingerprint_of(path, comment) is not None


def test_pythons_warnings_about_a_text_are_not_ours(recwarn):
    assert fingerprint_of("a.py", r'x = "\d"') is not None
    assert list(recwarn) == []


def test_fingerprints_in_old_logs_still_compare():
    python = fingerprint_of("a.py", "import os\ndef f(a): return f'Hello there, {a:>4}.'")
    go = fingerprint_of("a.go", 'package a\nfunc f() { print("Hello there") }')
    assert (python.syntax, python.behaviour, *python.unused_imports) == (
        "2a9c8a82216ba812",
        "479c797e3335764a",
        "4df71976707184e5",
    )
    assert (go.syntax, go.behaviour) == ("a671ee6adc93695c", "361e5fb05073625a")


def test_threads_get_what_one_thread_gets():
    files = [(path, f"x = f({number}, 'Hello there')") for number in range(20) for path in ("a.py", "a.js")]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda file: fingerprint_of(*file), files)) == [fingerprint_of(*file) for file in files]


def test_python_needs_no_tree_sitter():
    script = "import sys, supervisor.syntax as s; s.fingerprint_of('a.py', ''); sys.exit('tree_sitter' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
