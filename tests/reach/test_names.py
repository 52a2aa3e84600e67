import pytest

from supervisor.reach.names import is_named_after, is_test_code, is_test_file, may_be_test_code
from supervisor.reach.narrowing import narrow_command
from tests.reach.project import ROOT, Project


def test_tests_are_told_by_their_names():
    tests = (
        "test_cart.py cart/tests.py cart.spec.tsx __tests__/cart.js test/cart.js cart_test.go tests/api.rs "
        "CartTests.swift CartIT.java src/test/CartSpec.kt CartTest.php cart_spec.rb cart_test.exs cart.bats"
    )
    others = (
        "tests/conftest.py tests/helpers.py latest.py __tests__/setup.ts tests/common/mod.rs Contest.java "
        "src/main/OpenApiSpec.java tests/test_data.json"
    )
    assert [name for name in tests.split() if not is_test_file(f"/shop/{name}")] == []
    assert [name for name in others.split() if is_test_file(f"/shop/{name}")] == []


@pytest.mark.parametrize(
    ("test", "name", "expected"),
    [
        ("tests/test_cart.py", "src/cart.py", True),
        ("tests/test_cart_totals.py", "src/cart/__init__.py", True),
        ("tests/test_cartoon.py", "src/cart.py", False),
        ("tests/test_cart.py", "web/cart.ts", False),
        ("cart-item.integration.test.ts", "CartItem.tsx", True),
        ("cart/__tests__/index.test.ts", "cart/index.ts", True),
        ("ShopTests/CartTests.swift", "Shop/Cart.swift", True),
    ],
)
def test_which_file_a_test_is_named_after(test, name, expected):
    assert is_named_after(f"/shop/{test}", f"/shop/{name}") is expected


@pytest.mark.parametrize(
    ("command", "tests", "expected"),
    [
        ("uv run pytest -q tests", ["tests/test_cart.py"], "uv run pytest -q tests/test_cart.py"),
        ("pytest", ["my tests/test_a.py", "test_b.py"], "pytest 'my tests/test_a.py' test_b.py"),
        ("python -m unittest", ["tests/test_cart.py"], "python -m unittest tests.test_cart"),
        ("go test -race ./...", ["cart/a_test.go", "cart/b_test.go"], "go test -race ./cart/"),
        ("npm test", ["src/a.test.ts"], "npm test -- src/a.test.ts"),
        ("pnpm test", ["src/a.test.ts"], "pnpm test src/a.test.ts"),
        ("bun test", ["src/a.test.ts"], "bun test ./src/a.test.ts"),
        ("cargo test", ["tests/api.rs"], "cargo test --test api"),
        ("cargo test", ["tax/src/rates/mod.rs"], "cargo test --manifest-path tax/Cargo.toml rates::"),
        ("./gradlew test", ["src/test/CartTest.kt"], "./gradlew test --tests CartTest"),
        ("./gradlew test", ["app/src/test/CartTest.kt"], None),
        ("pytest -m fast", ["test_a.py"], None),
        ("pytest", ["a.test.ts"], None),
        ("make test", ["test_a.py"], None),
        ("npm run check", ["src/a.test.ts"], None),
    ],
)
def test_the_command_for_some_tests(command, tests, expected):
    project = Project({"package.json": {"scripts": {"test": "vitest run", "check": "tsc && vitest run"}}})
    assert narrow_command(project.check(command), [f"{ROOT}/{test}" for test in tests]) == expected


@pytest.mark.parametrize(
    ("path", "surely", "possibly"),
    [
        ("src/cart.test.ts", True, True),
        ("conftest.py", True, True),
        ("tests/helpers.py", True, True),
        ("jest.setup.js", False, True),
        ("src/components/SetupPage.tsx", False, True),
        ("src/ab_test_router.ts", False, True),
        ("src/contest.py", False, False),
    ],
)
def test_a_word_in_a_name_only_suggests_test_code(path, surely, possibly):
    assert (is_test_code(path), may_be_test_code(path)) == (surely, possibly)
