"""Go's coverage, with the real `go`."""

import shutil

import pytest

from tests.rig import CHECKOUT, need

pytestmark = pytest.mark.slow

CALC = "package calc\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n"
CALC_WITH_GUARD = CALC.replace("\treturn", "\tif a < 0 {\n\t\t// A comment.\n\t\treturn 0\n\t}\n\treturn")
TEST = """package cart

import (
	"example.test/shop/calc"
	"testing"
)

func TestAdd(t *testing.T) {
	if calc.Add(1, 2) != 3 {
		t.Fail()
	}
}
"""
FILES = {"go.mod": "module example.test/shop\n\ngo 1.19\n", "calc/calc.go": CALC, "cart/cart_test.go": TEST}


@pytest.fixture
def module_with(request, shop_with):
    need(request, shutil.which("go") and shutil.which("make"), "go and make")
    # Without a lasting cache, each test would compile the standard library.
    return lambda files: shop_with(files, GOCACHE=str(CHECKOUT / ".cache/go"), GOPROXY="off")


def test_another_packages_tests_count_and_a_package_that_none_links_is_unreached(module_with):
    shop = module_with(FILES)
    before = shop.contents()
    tax = "package tax\n\ntype Rate struct {\n\tPercent int\n}\n\nfunc Of(\n\tprice int,\n) int {\n\treturn price\n}\n"
    changes = {"calc/calc.go": CALC_WITH_GUARD, "tax/tax.go": tax}
    result = shop.cover(changes)
    assert result["unreached"]["calc/calc.go"] == [6] and result["reached"] == {"calc/calc.go": [4]}
    assert 10 in result["unreached"]["tax/tax.go"] and min(result["unreached"]["tax/tax.go"]) > 8
    assert shop.contents() == before | changes


@pytest.mark.parametrize(
    "recipe", ["go vet ./... && go test ./cart && go test ./calc", "go test -coverprofile=c.out -coverpkg=./... ./..."]
)
def test_it_measures_behind_make_also_where_the_check_measures_too(module_with, recipe):
    shop = module_with(FILES | {"Makefile": f"test:\n\t{recipe}\n"})
    shop.declare("make test")
    assert shop.cover({"calc/calc.go": CALC_WITH_GUARD})["unreached"] == {"calc/calc.go": [6]}
