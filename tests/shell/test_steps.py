"""What the steps of a command line say of the packages that they pick and the code that they run."""

import pytest

from supervisor.runners.traits import filters_within_packages
from tests.shell.project import check_of, steps_of

SCRIPTS = {
    "seed": "tsx scripts/seed.ts",
    "test:cart": "pnpm --filter cart test",
    "test:both": "npm test -w cart && npm test -w till",
    "test:more": "npm test -w cart && vitest run",
}


@pytest.mark.parametrize(
    ("command", "packages", "other_filters"),
    [
        ("npm test --workspace=@shop/cart -w till", "@shop/cart till", ""),
        ("pnpm -F cart... test", "cart...", ""),
        ("pnpm --filter cart exec vitest run src/a.test.ts", "cart", "src/a.test.ts"),
        ("pnpm --filter cart tsc --noEmit", "cart", ""),
        ("turbo run test --filter=./apps/*", "./apps/*", ""),
        ("bun run --filter cart test", "cart", ""),
        ("yarn workspace cart jest", "cart", ""),
        ("lerna run test --scope cart", "cart", ""),
        ("nx test cart", "cart", ""),
        ("npx nx run cart:test", "cart", ""),
        ("nx run-many -t lint test -p cart till", "cart till", ""),
        ("nx affected -t test", "", "--affected"),
        ("cargo test -p cart sums", "cart", "sums"),
        ("cargo test discover", "", "discover"),
        ("uv run --package cart pytest", "cart", ""),
        ("uv run --package cart pytest till/tests", "", ""),
        ("mvn test -pl cart,till", "cart till", ""),
        ("./gradlew :libs:cart:test", ":libs:cart", ""),
        ("npm run test:cart", "cart", ""),
        ("npm run test:both", "cart till", ""),
        ("npm run test:more", "", ""),
    ],
)
def test_the_packages_that_a_check_picks(command, packages, other_filters):
    check = check_of(command, SCRIPTS)
    assert (" ".join(check.packages), " ".join(filters_within_packages(check))) == (packages, other_filters)
    assert bool(check.filters) == bool(packages or other_filters)


@pytest.mark.parametrize(
    ("command", "invocation"),
    [
        ("npm test -w cart | tail", "npm test -w cart"),
        ("cd .. && uv run --directory app pytest", ""),
        ("pytest tests/test_*.py", ""),
    ],
)
def test_an_invocation_works_from_the_root(command, invocation):
    assert check_of(command).invocation == invocation


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("timeout 9 uv run python -u tools/x.py --fast in.py", "tools/x.py"),
        ("uv run x.py", "x.py"),
        (".venv/bin/python x.py", "x.py"),
        ("./bin/ship now; cd tools && bash -e x.sh", "bin/ship tools/x.sh"),
        ("node --import tsx x.ts; bun run y.ts; deno run -A z.ts; pnpm tsx w.ts", "x.ts y.ts z.ts w.ts"),
        ("ruby x.rb; php x.php; swift x.swift", "x.rb x.php x.swift"),
        ("python -m shop.seed", "shop/seed"),
        ("python -c 'import os, tax as t; from shop import cart'", "tax shop shop/cart"),
        ("python3 - <<END\nimport json\nfrom fees import *\nEND", "fees"),
        ("""node -e 'require("fs"); import("./lib/cart.js")'""", "lib/cart"),
        ("go run -tags dev ./cmd/x serve", "cmd/x"),
        ("cd cli && cargo run -- x.rs", "cli"),
        ("dotnet run --project Shop/Shop.csproj", "Shop"),
        ("npm run seed", "scripts/seed.ts"),
        ("python -m json.tool; python -m pip list; bun install; go run example.com/x@latest; /usr/bin/ls", ""),
        ("python test_cart.py; bash -n x.sh; docker exec web python x.py; python $SCRIPT", ""),
    ],
)
def test_the_code_that_a_line_runs(command, paths):
    executed = [path for step in steps_of(command, SCRIPTS) for path in step.executes]
    assert executed == [f"/app/{path}" for path in paths.split()]


def test_whether_the_status_is_that_of_the_code():
    assert [steps_of(command)[0].success_shows for command in ("python x.py", "python x.py | tail")] == [True, False]


@pytest.mark.parametrize(
    "command", ["python -m py_compile a", "node --check a b", "ruby -c a", "php -l a", "sh -n a b"]
)
def test_a_check_of_syntax_is_a_build_of_the_file_that_it_reads(command):
    check = check_of(command)
    assert (check.kind, check.targets) == ("build", ("/app/a",))


@pytest.mark.parametrize("word", ["${PIPESTATUSX[0]}", "${PIPESTATUS[@]}", "${PIPESTATUS[x]}"])
def test_an_odd_name_of_a_status_is_only_unknown(word):
    assert steps_of(f"echo {word}")[0].argv[0] == "echo"
