import os
import subprocess
import sys

import pytest

from supervisor.text.paths import matches, matches_glob

FILES = [
    "calc.py",
    "mul.py",
    ".env",
    "build",
    "v1.txt",
    "!odd.py",
    "src/calc.py",
    "src/build/out.js",
    "lib/src/calc.py",
    "examples/smoke.py",
    "examples/demo.py",
    "examples/deep/smoke.py",
]
GITIGNORES = [
    ["*.py", "!calc.py"],
    ["!calc.py", "*.py"],
    ["examples/**", "!examples/smoke.py"],
    ["examples/**", "!smoke.py"],
    ["examples/**", "!examples/deep/", "!smoke.py"],
    ["examples/", "!examples/smoke.py"],
    ["examples", "!examples/"],
    ["*.py", "!src"],
    ["/calc.py", "/src/**"],
    ["/*", "!/src"],
    ["*", "!*/", "!*.py"],
    ["build/"],
    ["src"],
    ["src/*.py"],
    ["**/src/*.py", "examples/**/smoke.py"],
    ["examples/**/"],
    ["v[[:digit:]].txt", "[!c]??.py", "\\!odd.py", ".env  "],
]


def test_patterns_match_what_git_ignores(tmp_path):
    tree = tmp_path / "[old] shop"
    for file in FILES:
        (tree / file).parent.mkdir(parents=True, exist_ok=True)
        (tree / file).touch()

    def git(*arguments):
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
        return subprocess.run(["git", *arguments], cwd=tree, env=environment, capture_output=True, text=True).stdout

    git("init")
    for patterns in GITIGNORES:
        (tree / ".gitignore").write_text("\n".join(patterns))
        matched = [file for file in FILES if matches(f"{tree}/{file}", patterns, str(tree), kind="file")]
        assert matched == git("check-ignore", *FILES).splitlines(), patterns


@pytest.mark.parametrize(
    ("patterns", "matched", "unmatched"),
    [
        (["/src/**"], ["/home/me/shop/src/a.py", "/src/a.py"], ["/home/me/shop/lib/src/a.py"]),
        (["/home/me/shop/lib/../src"], ["/home/me/shop/src/a.py"], ["/home/me/shop/lib/a.py"]),
        (["/*/me/shop/src"], ["/home/me/shop/src/a.py"], ["/home/me/shop/a.py"]),
        (["~/.ssh/*", "!~/.ssh/config"], ["/home/me/.ssh/key"], ["/home/me/.ssh/config"]),
        (["~/shop", "!calc.py"], ["/home/me/shop/mul.py"], ["/home/me/shop/calc.py"]),
        (["*.{js,ts}", "!{a,b}.ts"], ["/home/me/shop/src/a.js", "/home/me/shop/c.ts"], ["/home/me/shop/b.ts"]),
        (["./src/a.py", "./b.py"], ["/home/me/shop/src/a.py", "/home/me/shop/b.py"], ["/home/me/shop/a.py"]),
        (["*.py"], ["/home/me/shop/a.py"], ["/home/me/other/a.py", "/home/me/shopping/a.py"]),
        (["build/"], ["/home/me/shop/build"], ["/home/me/shop/builder"]),  # As in `rm -r build`.
        (["#*#"], ["/home/me/shop/#a.py#"], ["/home/me/shop/a.py"]),
        (["a\\", "[z-a]", "b.py"], ["/home/me/shop/b.py"], ["/home/me/shop/a"]),
    ],
)
def test_what_a_pattern_may_be_beyond_gitignore(patterns, matched, unmatched):
    assert [path for path in matched + unmatched if matches(path, patterns, "/home/me/shop", "/home/me")] == matched


def test_in_a_glob_nothing_negates_and_nothing_is_anchored():
    assert matches_glob("/shop/!odd.py", ["!*.py"], "/shop")
    assert matches_glob("/shop/a.py", ["*.py", "!a.py"], "/shop")
    assert not matches_glob("/shop/src/a.py", ["/src/*"], "/shop")


def test_reading_a_plain_policy_does_not_import_pathspec():
    script = (
        "import sys; from supervisor.policy.text import parse_policy; "
        "parse_policy(b'exempt = \"docs/**\"', 'policy.toml', ()); print('pathspec' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
