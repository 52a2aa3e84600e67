"""Go, Rust, and the languages whose imports are not followed."""

import pytest

from tests.reach.project import Project

GO_TEST = "\nfunc TestIt(t *testing.T) {}\n"
GO = {
    "go.mod": "module example.com/shop\n",
    "cart/cart.go": 'package cart\n\nimport (\n\t"fmt"\n\tt "example.com/shop/tax"\n)\n\n//go:embed rows/*.sql\nvar x',
    "cart/rows/all.sql": "",
    "cart/open_windows.go": "package cart",
    "cart/cart_test.go": "package cart_test" + GO_TEST,
    "cart/live_test.go": '//go:build live\n\npackage cart\nimport "example.com/shop/mail"' + GO_TEST,
    "cart/gift/gift.go": "package gift",
    "cart/fast.c": "",
    "tax/tax.go": "package tax",
    "tax/tax_test.go": "package tax" + GO_TEST,
    "mail/mail.go": "package mail",
    "tools/go.mod": "module example.com/tools\n",
    "tools/main.go": "package main",
    "bots/feed.py": "",
}


@pytest.mark.parametrize(
    ("command", "name", "sight"),
    [
        ("go test ./cart/", "tax/tax.go", "yes"),
        ("go test -run TestOther ./cart/", "cart/cart.go", "yes"),
        ("go test ./cart/", "tax/tax_test.go", "no"),
        ("go test ./cart/", "cart/gift/gift.go", "no"),
        ("go test ./cart/...", "cart/gift/gift.go", "maybe"),
        ("go test ./cart/", "cart/open_windows.go", "maybe"),
        ("go test ./cart/", "cart/rows/all.sql", "maybe"),
        ("go test ./cart/", "cart/live_test.go", "no"),
        ("go test ./cart/", "mail/mail.go", "no"),
        ("go test -tags=live ./cart/", "mail/mail.go", "maybe"),
        ("go test ./tax/", "cart/cart.go", "no"),
        ("go test example.com/shop/tax", "cart/cart.go", "maybe"),
        ("go test ./...", "tools/main.go", "no"),
        ("go test ./...", "bots/feed.py", "no"),
        ("go build ./...", "mail/mail.go", "yes"),
        ("go build ./...", "cart/cart_test.go", "no"),
        ("go vet ./...", "cart/cart_test.go", "yes"),
    ],
)
def test_what_go_sees(command, name, sight):
    assert Project(GO).sight(command, name) == sight


def test_cgo_builds_c_in():
    project = Project(GO | {"cart/fast.go": 'package cart\nimport "C"'})
    assert project.sight("go test ./...", "cart/fast.c") == "maybe"


def test_go_tests_are_known_through_packages():
    project = Project(GO)
    assert project.tests_that_see("tax/tax.go") == ["tax/tax_test.go", "cart/cart_test.go", "cart/live_test.go"]
    assert project.tests_that_see("cart/gift/gift.go") == []
    assert project.leads_to("cart", "tax/tax.go") == "yes"
    assert project.leads_to("cart", "cart/gift/gift.go") == "no"


RUST = {
    "Cargo.toml": '[workspace]\nmembers = ["cart", "tax", "mail"]',
    "cart/Cargo.toml": '[package]\nname = "shop-cart"\n[dependencies]\ntax = { path = "../tax" }',
    "cart/src/lib.rs": "mod gift;\npub mod items;\nmod view;\nmod sum;\npub use gift::Gift;\npub use view::*;",
    "cart/src/gift.rs": "pub struct Gift;",
    "cart/src/view.rs": "pub fn show() {}",
    "cart/src/items/mod.rs": "pub mod book;\npub mod toy;",
    "cart/src/items/book.rs": "fn f() { tax::rate(); }",
    "cart/src/items/toy.rs": "// crate::view::show()",
    "cart/src/sum.rs": "use crate::items::toy;\n#[cfg(test)]\nmod tests {\n use super::*;\n #[test]\n fn sums() {}\n}",
    "cart/tests/api.rs": "use shop_cart::{items::book::{self, Book}, Gift};\n#[test]\nfn works() {}",
    "cart/tests/other.rs": "#[tokio::test]\nasync fn works() {}",
    "tax/Cargo.toml": '[package]\nname = "tax"',
    "tax/src/lib.rs": "pub fn rate() {}",
    "mail/Cargo.toml": '[package]\nname = "mail"',
    "mail/src/lib.rs": "",
}


@pytest.mark.parametrize(
    ("command", "name", "sight"),
    [
        ("cargo test", "cart/src/view.rs", "yes"),
        ("cargo test -p shop-cart", "tax/src/lib.rs", "yes"),
        ("cargo test -p shop-cart", "mail/src/lib.rs", "no"),
        ("cargo test -p tax", "cart/src/gift.rs", "no"),
        ("cd tax && cargo test", "cart/src/gift.rs", "no"),
        ("cd tax && cargo test --workspace", "cart/src/gift.rs", "yes"),
        ("cargo test --test other", "cart/src/view.rs", "maybe"),
        ("cargo test --test other", "cart/tests/api.rs", "no"),
        ("cargo test --lib", "cart/tests/api.rs", "no"),
        ("cargo check", "cart/tests/api.rs", "no"),
        ("cargo clippy --all-targets", "cart/tests/api.rs", "maybe"),
    ],
)
def test_what_cargo_sees(command, name, sight):
    assert Project(RUST).sight(command, name) == sight


@pytest.mark.parametrize(
    ("name", "tests"),
    [
        ("cart/src/sum.rs", ["cart/src/sum.rs"]),
        ("cart/src/items/toy.rs", ["cart/src/sum.rs"]),
        ("cart/src/gift.rs", ["cart/tests/api.rs"]),
        ("tax/src/lib.rs", ["cart/tests/api.rs"]),
        ("cart/src/view.rs", []),
    ],
)
def test_rust_tests_are_known_by_what_they_use(name, tests):
    assert Project(RUST).tests_that_see(name) == tests


GRADLE = {
    "build.gradle": "",
    "app/build.gradle": "dependencies { implementation(projects.coreTax) }",
    "app/src/test/CheckoutTest.kt": "val cart = Cart() // not Mailer",
    "app/src/main/Cart.kt": "",
    "app/src/main/Checkout.kt": "",
    "core-tax/build.gradle": "",
    "core-tax/src/main/Tax.kt": "",
    "mail/build.gradle": "",
    "mail/src/main/Mailer.kt": "",
}
MAVEN = {
    "pom.xml": "<artifactId>shop</artifactId><module>app</module><module>tax</module><module>mail</module>",
    "app/pom.xml": "<artifactId>app</artifactId><dependency><artifactId>shop-rates</artifactId>",
    "tax/pom.xml": "<parent><artifactId>shop</artifactId></parent><artifactId>shop-rates</artifactId>",
    "tax/Tax.java": "",
    "mail/pom.xml": "<artifactId>mail</artifactId>",
    "mail/Mailer.java": "",
}


@pytest.mark.parametrize(
    ("files", "command", "name", "sight"),
    [
        (GRADLE, "./gradlew test", "app/src/main/Cart.kt", "yes"),
        (GRADLE, "./gradlew test", "mail/src/main/Mailer.kt", "maybe"),
        (GRADLE, "./gradlew :app:test", "core-tax/src/main/Tax.kt", "maybe"),
        (GRADLE, "./gradlew :app:test", "mail/src/main/Mailer.kt", "no"),
        (MAVEN, "mvn test -pl app", "tax/Tax.java", "maybe"),
        (MAVEN, "mvn test -pl app", "mail/Mailer.java", "no"),
    ],
)
def test_other_builds_go_by_declared_projects(files, command, name, sight):
    assert Project(files).sight(command, name) == sight


def test_other_tests_are_known_by_their_names_and_the_types_that_they_name():
    project = Project(GRADLE)
    assert project.tests_that_see("app/src/main/Cart.kt") == ["app/src/test/CheckoutTest.kt"]
    assert project.tests_that_see("app/src/main/Checkout.kt") == ["app/src/test/CheckoutTest.kt"]
    assert project.tests_that_see("mail/src/main/Mailer.kt") == []


def test_what_needs_no_import_stays_in_doubt():
    assert Project(GO).leads_to("cart/cart_test.go", "cart/live_test.go") == "maybe"
    assert Project(RUST).leads_to("cart/src/gift.rs", "cart/src/view.rs") == "maybe"
    assert Project(RUST).leads_to("cart/src/gift.rs", "mail/src/lib.rs") == "no"
