import pytest

from tests.reach.project import Project

TEST = "\ndef test_it(): pass\n"
SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\n',
    "src/shop/__init__.py": "",
    "src/shop/cart.py": "from . import tax\n",
    "src/shop/tax.py": "RATE = 2\n",
    "src/shop/mail.py": "",
    "src/shop/plugins/gift.py": "",
    "src/shop/page.html": "",
    "tools/sync.sh": "",
    "web/app.js": "",
    "tests/test_cart.py": "from shop.cart import total" + TEST,
    "tests/test_mail.py": "import shop.mail" + TEST,
}


@pytest.mark.parametrize(
    ("command", "name", "sight"),
    [
        ("pytest tests/test_cart.py", "src/shop/tax.py", "yes"),
        ("pytest tests/test_cart.py::test_it", "src/shop/__init__.py", "yes"),
        ("pytest tests/test_cart.py", "src/shop/mail.py", "no"),
        ("pytest tests/test_cart.py", "tests/test_mail.py", "no"),
        ("pytest -k cart", "src/shop/mail.py", "yes"),
        ("pytest --ignore tests/test_mail.py", "src/shop/mail.py", "no"),
        ("pytest", "src/shop/plugins/gift.py", "no"),
        ("pytest --doctest-modules", "src/shop/plugins/gift.py", "maybe"),
        ("pytest -p shop.plugins.gift", "src/shop/plugins/gift.py", "maybe"),
        ("pytest tests/test_gone.py", "src/shop/mail.py", "maybe"),
        ("pytest", "src/shop/page.html", "maybe"),
        ("pytest", "src/shop/deleted.py", "maybe"),
        ("pytest", "web/app.js", "no"),
        ("pytest", "tools/sync.sh", "no"),
        ("python -m unittest tests.test_cart.Cart", "src/shop/tax.py", "yes"),
        ("python -m unittest tests.test_cart", "src/shop/mail.py", "no"),
        ("python tests/test_cart.py", "src/shop/mail.py", "no"),
        ("tox", "src/shop/plugins/gift.py", "maybe"),
        ("make test", "web/app.js", "maybe"),
        ("mypy src/shop/cart.py", "src/shop/tax.py", "yes"),
        ("mypy src/shop/cart.py", "src/shop/mail.py", "no"),
        ("ruff check src/shop/cart.py", "src/shop/tax.py", "no"),
        ("ruff check src", "src/shop/tax.py", "yes"),
        ("pylint shop", "src/shop/tax.py", "maybe"),
    ],
)
def test_what_a_command_sees(command, name, sight):
    assert Project(SHOP).sight(command, name) == sight


@pytest.mark.parametrize(
    ("test", "name", "sight"),
    [
        ("from shop import (\n    cart,  # (first)\n    mail as post,\n)", "src/shop/mail.py", "yes"),
        ("import os, \\\n    shop.mail", "src/shop/mail.py", "yes"),
        ("def late():\n    from shop.plugins import gift", "src/shop/plugins/gift.py", "yes"),
        ("# import shop.mail", "src/shop/mail.py", "no"),
        ('"""\nimport shop.mail\n"""', "src/shop/mail.py", "maybe"),
        ("if TYPE_CHECKING:\n    import shop.mail", "src/shop/mail.py", "maybe"),
        ("from shop.generated import x", "src/shop/mail.py", "maybe"),
        ("from .missing import x", "src/shop/mail.py", "maybe"),
        ("import requests", "src/shop/mail.py", "no"),
        ('mock.patch("shop.mail.send")', "src/shop/mail.py", "maybe"),
        ('mock.patch("shop.mail.send")', "src/shop/tax.py", "no"),
        ('import_module(f"shop.plugins.{name}")', "src/shop/plugins/gift.py", "maybe"),
        ('import_module(f"shop.plugins.{name}")', "src/shop/tax.py", "no"),
        ("import_module(name)", "src/shop/tax.py", "maybe"),
        ("from django.test import TestCase", "src/shop/tax.py", "maybe"),
        ('subprocess.run(["shop", "sum"])', "src/shop/tax.py", "maybe"),
        ('subprocess.run(["shop", "sum"])', "web/app.js", "no"),
        ('subprocess.run(["git", "init"])', "src/shop/tax.py", "no"),
        ('subprocess.run(f"{ROOT}/tools/sync.sh --all")', "tools/sync.sh", "maybe"),
        ('subprocess.run(["npm", "start"])', "web/app.js", "maybe"),
        ('requests.get("http://localhost:8000")', "web/app.js", "maybe"),
    ],
)
def test_how_a_test_gets_at_a_file(test, name, sight):
    assert Project(SHOP | {"tests/test_x.py": test + TEST}).sight("pytest tests/test_x.py", name) == sight


@pytest.mark.parametrize(
    ("files", "sight"),
    [
        ({"src/shop/tax.py": "subprocess.run([editor, path])"}, "no"),
        ({"src/shop/tax.py": 'subprocess.run([sys.executable, "-m", name])'}, "maybe"),
        ({"src/shop/tax.py": None}, "maybe"),
        ({"tests/conftest.py": "from shop import mail"}, "yes"),
        ({"tests/other/conftest.py": "from shop import mail"}, "no"),
        ({"conftest.py": 'pytest_plugins = ["fixtures"]', "fixtures.py": "import shop.mail"}, "maybe"),
        ({"src/shop/__init__.py": "from .mail import send"}, "yes"),
    ],
)
def test_what_lies_between_a_test_and_a_file(files, sight):
    assert Project(SHOP | files).sight("pytest tests/test_cart.py", "src/shop/mail.py") == sight


@pytest.mark.parametrize(
    ("name", "settings", "command", "sight"),
    [
        ("pyproject.toml", '[tool.pytest.ini_options]\naddopts = "--ignore tests/test_mail.py"', "pytest", "no"),
        ("pytest.ini", "[pytest]\naddopts = --ignore=tests/test_mail.py", "pytest tests/test_mail.py", "yes"),
        ("pytest.ini", "[pytest]\ntestpaths = tests/test_cart.py", "pytest", "no"),
        ("pytest.ini", "[pytest]\ntestpaths = tests/test_cart.py", "pytest tests", "maybe"),
        ("pytest.ini", "[pytest]\ntestpaths = tests/test_cart.py", "pytest .", "yes"),
        ("tox.ini", "[pytest]\npython_files = *_cart.py", "pytest", "no"),
        ("setup.cfg", "[tool:pytest]\nnorecursedirs = tests", "pytest", "no"),
        ("setup.cfg", "[tool:pytest]\nnorecursedirs = tests", "pytest tests", "maybe"),
        ("pyproject.toml", "[tool.pytest", "pytest tests/test_cart.py", "maybe"),
        ("mypy.ini", "[mypy]\nfiles = src/shop/cart.py, src/shop/tax.py", "mypy", "no"),
        ("mypy.ini", "[mypy]\nexclude = mail", "mypy .", "no"),
        ("ruff.toml", 'extend-exclude = ["mail.py"]', "ruff check", "no"),
        ("ruff.toml", 'extend-exclude = ["mail.py"]', "ruff check src/shop/mail.py", "yes"),
    ],
)
def test_what_the_settings_leave_out(name, settings, command, sight):
    assert Project(SHOP | {name: settings}).sight(command, "src/shop/mail.py") == sight


def test_an_extension_in_another_language():
    project = Project(SHOP | {"rust/lib.rs": ""})
    assert project.sight("pytest", "rust/lib.rs") == "no"
    project.write({"pyproject.toml": '[build-system]\nbuild-backend = "maturin"'})
    assert project.sight("pytest", "rust/lib.rs") == "maybe"


def test_two_services_with_modules_of_one_name():
    files = {"requirements.txt": "", "app/main.py": "", "tests/test_main.py": "import app.main, subprocess" + TEST}
    project = Project({f"{service}/{name}": text for service in ("api", "mail") for name, text in files.items()})
    assert project.tests_that_see("api/app/main.py") == ["api/tests/test_main.py"]
    assert project.sight("pytest api/tests", "mail/app/main.py") == "no"
