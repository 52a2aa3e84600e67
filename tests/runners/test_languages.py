"""Which files a check can say anything about, by their language."""

import pytest

from supervisor.runners.languages import is_for_language_of, language_of, languages_of
from tests.shell.project import check_of

SCRIPTS = {"unit": "vitest run", "check": "eslint . && pytest", "ci": "./gate && vitest run", "lint": "eslint ."}


@pytest.mark.parametrize(
    ("command", "sees", "misses"),
    [
        ("cargo test", "a.rs a.c q.sql Cargo.toml", "a.py a.sh"),
        ("go vet ./...", "a.go go.mod", "a.py page.html"),
        ("pytest", "a.py a.pyi fast.cpp page.html bin/tool", "a.ts a.sh"),
        ("tsc", "a.ts a.vue tsconfig.json", "a.css a.c"),
        ("eslint .", "a.mjs", "a.css a.py"),
        ("biome check", "a.ts a.css", "q.sql"),
        ("prettier --check .", "a.ts a.scss", "a.go"),
        ("npm test", "a.ts a.css", "a.go a.sh"),
        ("npm run test:e2e", "a.go", "a.sh"),
        ("npm run unit", "a.ts", "a.py"),
        ("npm run check", "a.ts a.py", "a.go"),
        ("npm run ci", "a.go a.sh", ""),
        ("npm run lint", "a.ts", "a.css"),
        ("make test", "a.go a.sh", ""),
        ("./run_tests.sh", "a.go a.sh", ""),
        ("playwright test", "a.py a.ts", "a.sh"),
        ("bats tests", "a.sh a.go", ""),
        ("shellcheck a.sh", "a.sh", "a.py"),
    ],
)
def test_the_files_that_a_check_works_on(command, sees, misses):
    check = check_of(command, SCRIPTS)
    names = f"{sees} {misses}".split()
    assert [name for name in names if is_for_language_of(check, f"/app/{name}")] == sees.split()


def test_languages_by_name():
    assert [language_of(name) for name in ("/a/B.KT", "/a.b/c", "/a/q.sql")] == ["jvm", "", ""]
    assert languages_of(check_of("go test")) == {"go", "c"}
    assert languages_of(check_of("make lint")) is None
