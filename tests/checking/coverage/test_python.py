"""Python's coverage, with the real coverage.py, pytest and pytest-cov."""

import shutil
import sys
import venv

import pytest

from tests.checking.coverage.rig import CALC, CALC_WITH_GUARD, PYTEST_PROJECT
from tests.rig import FILES, need

GUARD = {"calc.py": CALC_WITH_GUARD}
slow = pytest.mark.slow


def with_settings(text):
    return PYTEST_PROJECT | {"pyproject.toml": PYTEST_PROJECT["pyproject.toml"] + text}


def test_it_names_the_changed_line_that_no_test_ran_leaves_the_tree_alone_and_keeps_the_result(shop_with):
    shop = shop_with(with_settings("[tool.coverage.report]\nfail_under = 100\n") | {".coverage": "The user's own."})
    shop.write(GUARD)
    before = shop.contents()
    assert shop.check().endswith("\nNo test ran 1 of 2 changed lines:\n  calc.py:3  return 0\n")
    assert shop.contents() == before

    shop.commit({})
    (file,) = shop.home.json("verify", "--commits", "HEAD~1..HEAD", cwd=shop.path)["files"]
    assert (file["evidence"], file["unreached"]) == ("tested", [[3, 3]])


@slow
def test_a_file_that_no_test_loads_is_unreached_less_what_the_project_leaves_out(shop_with):
    shop = shop_with(with_settings('[tool.coverage.run]\nomit = ["generated/*"]\n'))
    new = '"""Taxes."""\n\n# The rate.\nRATE = max(\n    1,\n    2,\n)\nif RATE:  # pragma: no cover\n    print(RATE)\n'
    result = shop.cover(GUARD | {"tax [new] é.py": new, "generated/api.py": "URL = 1\n"})
    assert result["unreached"] == {"calc.py": [3], "tax [new] é.py": [4]}
    assert result["left_out"] == ["generated/api.py"] and not result["unmeasured"]


@slow
def test_under_unittest_what_lies_outside_the_projects_source_is_left_out(shop_with):
    shop = shop_with(FILES | {".coveragerc": "[run]\nsource = cart\nbranch = true\nrelative_files = true\n"})
    changed = FILES["cart.py"].replace("    return", "    if count < 0:\n        raise ValueError\n    return")
    result = shop.cover({"cart.py": changed, "tools/release.py": "print(1)\n"})
    assert [check["command"] for check in result["checks"]] == ["python -m unittest"]
    assert (result["unreached"], result["left_out"]) == ({"cart.py": [3]}, ["tools/release.py"])


@slow
def test_tests_that_fail_before_they_load_a_file_say_nothing_of_it(shop_with):
    result = shop_with(PYTEST_PROJECT).cover(GUARD | {"tests/test_calc.py": "import missing, calc\n"}, expect=1)
    assert "calc.py" not in result["unreached"] and "Mend them first" in result["unmeasured"]["calc.py"]


@slow
@pytest.mark.parametrize(
    "recipe",
    [
        "PYTHONPATH=. pytest",
        "coverage run -m pytest && coverage report",
        "python -m pytest --cov=calc --cov-branch -n 1",
    ],
)
def test_it_measures_behind_make_also_where_the_check_measures_too(request, shop_with, recipe):
    need(request, shutil.which("make"), "make")
    shop = shop_with(PYTEST_PROJECT | {"Makefile": f"test:\n\t{recipe}\n", ".coverage": "The user's own."})
    shop.declare("make test")
    changes = GUARD | {"new.py": "A = 1\n"}
    before = shop.contents()
    assert shop.cover(changes)["unreached"] == {"calc.py": [3], "new.py": [1]}
    assert shop.contents() == before | changes


@slow
def test_each_package_that_a_check_goes_into_has_its_own_settings(shop_with):
    packages = {"api": with_settings('[tool.coverage.report]\nexclude_also = ["is None"]\n'), "web": PYTEST_PROJECT}
    shop = shop_with({f"{package}/{name}": text for package in packages for name, text in packages[package].items()})
    shop.declare("(cd api && pytest) && (cd web && pytest)")
    result = shop.cover({"api/calc.py": CALC_WITH_GUARD, "web/calc.py": CALC_WITH_GUARD})
    assert result["unreached"] == {"web/calc.py": [3]} and not result["unmeasured"]


@slow
def test_the_projects_own_threshold_still_fails_its_own_measurement(shop_with):
    shop = shop_with(with_settings('addopts = "--cov=calc --cov-fail-under=100"\n'))
    result = shop.cover(GUARD, expect=1)
    assert result["unreached"] == {"calc.py": [3]}


@slow
def test_a_file_that_ran_outside_the_checks_own_measurement_is_not_called_unreached(shop_with):
    shop = shop_with(with_settings('addopts = "--cov=tests"\n'))
    result = shop.cover(GUARD)
    assert not result["unreached"] and "`--cov`" in result["unmeasured"]["calc.py"]


@slow
def test_lines_count_that_ran_in_a_thread_a_fork_or_another_program(shop_with):
    test = """import multiprocessing, subprocess, sys, threading
import calc

def test_elsewhere(tmp_path):
    for worker in (threading.Thread(target=calc.one), multiprocessing.get_context("fork").Process(target=calc.two)):
        worker.start()
        worker.join()
    subprocess.run([sys.executable, calc.__file__], cwd=tmp_path, check=True)
"""
    shop = shop_with(PYTEST_PROJECT | {"tests/test_elsewhere.py": test})
    more = "def one():\n    pass\ndef two():\n    pass\ndef three():\n    pass\nif __name__ == '__main__':\n    pass\n"
    assert shop.cover({"calc.py": CALC + more})["unreached"] == {"calc.py": [8]}


@slow
def test_an_installed_copy_counts_for_its_source_and_a_sitecustomize_still_runs(shop_with):
    test = "import os\nfrom shop.calc import add\n\ndef test_add():\n    assert add(1, 2) and os.environ['CUSTOM']\n"
    shop = shop_with({"pytest.ini": "", "src/shop/__init__.py": "", "src/shop/calc.py": CALC, "test_calc.py": test})
    shop.write({"src/shop/calc.py": CALC_WITH_GUARD})
    installed = shop.path.parent / "site-packages"
    shutil.copytree(shop.path / "src", installed)
    (installed / "sitecustomize.py").write_text("import os\nos.environ['CUSTOM'] = 'yes'\n")
    shop.variables["PYTHONPATH"] = str(installed)
    assert shop.cover({})["unreached"] == {"src/shop/calc.py": [3]}


@slow
def test_without_coverage_py_the_tests_still_count_and_it_says_what_to_install(shop_with):
    shop = shop_with(FILES)
    environment = shop.path.parent / "bare"
    venv.create(environment, symlinks=True)
    shop.variables["PATH"] = f"{environment}/bin:{shop.home.environment['PATH']}"
    result = shop.cover({"cart.py": "def total(price, count):\n    return count * price\n"})
    assert result["verified"] and not result["reached"]
    assert result["unmeasured"]["cart.py"].endswith(f"Run `{environment}/bin/python -m pip install coverage`.")


@slow
def test_a_check_that_shuts_the_probe_out_is_not_measured(shop_with):
    shop = shop_with(PYTEST_PROJECT)
    shop.declare(f"{sys.executable} -E -m pytest")
    result = shop.cover(GUARD)
    assert not result["unreached"] and "PYTHONPATH" in result["unmeasured"]["calc.py"]


@slow
def test_broken_coverage_settings_fail_no_test(shop_with):
    result = shop_with(PYTEST_PROJECT | {".coveragerc": "[run]\nbranch = perhaps\n"}).cover(GUARD)
    assert result["verified"] and ".coveragerc" in result["unmeasured"]["calc.py"]
