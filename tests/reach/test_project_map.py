import pytest

from tests.reach.project import Project

TEST = "\ndef test_it(): pass\n"
CALC = {
    "calc.py": "import tax",
    "tax.py": "",
    "fees.py": "",
    "web/app.ts": "",
    "tests/test_calc.py": "from calc import add" + TEST,
    "tests/test_bills.py": "from tax import rate" + TEST,
}


def test_the_nearest_tests_come_first():
    project = Project(CALC)
    assert project.tests_that_see("tax.py") == ["tests/test_bills.py", "tests/test_calc.py"]
    assert project.tests_that_see("tests/test_calc.py") == ["tests/test_calc.py"]
    assert project.tests_that_see("fees.py") == []


def test_own_tests_are_named_after_the_file_or_name_what_changed():
    project = Project(CALC | {"tests/test_tax.py": "import tax" + TEST, "tests/test_fees.py": TEST})
    assert project.own_tests("tax.py") == ["tests/test_tax.py"]
    assert project.own_tests("tax.py", "rate") == ["tests/test_tax.py", "tests/test_bills.py"]
    assert project.own_tests("fees.py") == []


def test_a_name_that_many_tests_spell_adds_none_to_a_namesake_that_spells_it():
    shapes = ("circle", "oval", "square", "star")
    files = {f"{shape}.py": "" for shape in shapes} | {"shapes.py": "import " + ", ".join(shapes)}
    files |= {f"tests/test_{shape}.py": "import shapes\narea = 1" + TEST for shape in shapes}
    project = Project(files | {"tests/test_drawing.py": "import shapes\nshapes.Circle" + TEST})
    assert project.own_tests("circle.py", "area") == ["tests/test_circle.py"]
    assert project.own_tests("circle.py", "area", "Circle") == ["tests/test_circle.py", "tests/test_drawing.py"]
    assert project.own_tests("shapes.py", "area") == [f"tests/test_{shape}.py" for shape in shapes]


def test_a_test_belongs_to_the_file_that_fits_it_best():
    names = "lib/a/cart.rb lib/b/cart.rb lib/a/cart_item.rb spec/a/cart_spec.rb spec/a/cart_item_spec.rb"
    project = Project(dict.fromkeys(names.split(), ""))
    assert project.own_tests("lib/a/cart.rb") == ["spec/a/cart_spec.rb"]
    assert project.own_tests("lib/b/cart.rb") == []


@pytest.mark.parametrize(
    ("sources", "name", "sight"),
    [
        ("calc.py", "calc.py", "yes"),
        ("fees.py calc.py", "tax.py", "yes"),
        ("tests", "tax.py", "yes"),
        ("tax.py", "calc.py", "no"),
        ("calc.py", "web/app.ts", "no"),
        ("/tmp/try.py", "calc.py", "maybe"),
    ],
)
def test_where_files_lead(sources, name, sight):
    assert Project(CALC).leads_to(sources, name) == sight


def test_answers_follow_edits_new_files_and_deletions():
    project = Project(CALC)

    def answers():
        return project.sight("pytest tests/test_calc.py", "fees.py"), project.tests_that_see("fees.py")

    assert answers() == ("no", [])
    project.write({"calc.py": "import rules"})
    assert answers() == ("no", [])
    project.write({"rules/__init__.py": "import fees"})
    assert answers() == ("yes", ["tests/test_calc.py"])
    project.delete("rules/__init__.py")
    assert answers() == ("no", [])
    project.write({"tests/test_new.py": "import fees" + TEST})
    assert answers() == ("no", ["tests/test_new.py"])
    project.delete("tests/test_new.py")
    assert answers() == ("no", [])


def test_only_what_is_needed_and_has_changed_is_read():
    project = Project(CALC)
    project.tests_that_see("tax.py")
    assert sorted(project.reads) == ["calc.py", "tax.py", "tests/test_bills.py", "tests/test_calc.py"]
    project.reads.clear()
    project.write({"tax.py": "RATE = 3", "new.py": ""})
    project.tests_that_see("tax.py")
    assert project.reads == ["tax.py"]


@pytest.mark.parametrize("text", [None, "", "\ufeff[1]", '{"a": [', "import (" * 500, "use {" * 500, "\0'\"`/*"])
def test_odd_content_never_raises(text):
    settings = "pyproject.toml setup.cfg tsconfig.json vite.config.ts jest.config.js go.mod Cargo.toml a/package.json"
    sources = ["test_a.py", "a/a.test.ts", "a_test.go", "src/lib.rs", "ATest.java"]
    project = Project(dict.fromkeys([*settings.split(), *sources], text))
    for command in ("pytest", "mypy", "npx vitest run", "npx jest", "npx tsc", "go test ./...", "cargo test"):
        for name in sources:
            assert project.sight(command, name) in ("yes", "no", "maybe")
            assert project.own_tests(name, "a") in ([], [name])


def test_a_test_belongs_to_the_namesake_that_it_imports():
    test = "import subprocess, shop.cart" + TEST
    project = Project({"shop/cart.py": "", "tests/demo/cart.py": "", "tests/test_cart.py": test})
    assert project.own_tests("shop/cart.py") == ["tests/test_cart.py"]
    assert project.own_tests("tests/demo/cart.py") == []


def test_sources_that_tests_may_read_as_data_stay_in_doubt():
    project = Project(CALC | {"tests/fixtures/sample.ts": "", "tests/data/sample.py": ""})
    assert project.sight("pytest", "tests/fixtures/sample.ts") == "maybe"
    assert project.sight("pytest", "tests/data/sample.py") == "maybe"


def test_no_compiler_reads_a_makefile():
    project = Project({"go.mod": "module shop", "cart/cart.go": "package cart", "Makefile": ""})
    assert project.sight("go build ./...", "Makefile") == "no"
    assert project.sight("make build", "Makefile") == "maybe"
    assert project.leads_to("cart/cart.go", "Makefile") == "no"
