"""JavaScript's coverage, with the real Node, Jest, Vitest and tsx, each behind `npm test`."""

import json
import shutil

import pytest

from tests.rig import CHECKOUT, need

pytestmark = pytest.mark.slow

MODULES = CHECKOUT / ".cache/runners/node_modules"
CALC = "export function add(a, b) {\n  return a + b;\n}\n"
CALC_WITH_GUARD = """export function add(a, b) {
  if (a === "🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒") {
    // A comment.

    return 0;
  }
  return a + b;
}
"""
CHANGES = {"src/calc.js": CALC_WITH_GUARD, "src/[new].js": "// New.\nexport const rate = Math.max(1, 2);\n"}
UNREACHED = {"src/calc.js": [5], "src/[new].js": [2]}
ASSERTION = 'import { add } from "../src/calc.js";\ntest("add", () => { if (add(1, 2) !== 3) throw new Error(); });\n'


def manifest(script, **more):
    return json.dumps({"name": "shop", "type": "module", "scripts": {"test": script}, **more})


def as_commonjs(files):
    def translate(text):
        text = text.replace("export function add", "exports.add = function").replace("export const ", "exports.")
        return text.replace('import { add } from "../src/calc.js"', 'const { add } = require("../src/calc.js")')

    return {name: translate(text) for name, text in files.items()}


@pytest.fixture
def package_with(request, shop_with):
    need(request, shutil.which("npm") and MODULES.exists(), "npm, and the runners that scripts/test installs")

    def make(files):
        shop = shop_with(files, npm_config_update_notifier="false")
        (shop.path / "node_modules").symlink_to(MODULES)
        return shop

    return make


def node_project(script="node --test"):
    test = f'import test from "node:test";\n{ASSERTION}'
    return {"package.json": manifest(script), "src/calc.js": CALC, "test/calc.test.js": test}


def vitest_project(coverage, script="vitest run"):
    return {
        "package.json": manifest(script),
        "vitest.config.js": f"export default {{ test: {{ globals: true, coverage: {coverage} }} }};\n",
        "src/calc.js": CALC,
        "test/calc.test.js": ASSERTION,
    }


def jest_project(**settings):
    sources = as_commonjs({"src/calc.js": CALC, "test/calc.test.js": ASSERTION})
    return {"package.json": manifest("jest", type="commonjs", jest=settings), **sources}


def test_nodes_own_runner_takes_a_file_as_windows_saves_it_and_heeds_its_hints(package_with):
    shop = package_with(node_project())
    hinted = CALC_WITH_GUARD + "/* node:coverage ignore next 2 */\nfunction unused() {\n  return 1;\n}\n"
    shop.write(CHANGES | {"src/calc.js": "\ufeff" + hinted.replace("\n", "\r\n")})
    before = shop.contents()
    assert shop.cover({})["unreached"] == UNREACHED
    assert shop.contents() == before


def test_typescript_is_followed_through_its_source_map(package_with):
    files = node_project("tsx --test test/calc.test.js")
    shop = package_with({"src/calc.ts": files.pop("src/calc.js"), **files})
    typed = "interface Pair {\n  a: number;\n}\n" + CALC_WITH_GUARD.replace("(a, b)", "(a: any, b: number)")
    result = shop.cover({"src/calc.ts": typed, "src/types.ts": "export type Price = {\n  cents: number;\n};\n"})
    assert result["unreached"] == {"src/calc.ts": [8]} and not result["unmeasured"]


def test_a_build_without_a_source_map_accuses_no_line(package_with):
    files = node_project("mkdir -p dist && cp src/calc.js dist/ && node --test")
    files["test/calc.test.js"] = files["test/calc.test.js"].replace("/src/", "/dist/")
    result = package_with(files | {".gitignore": "node_modules\ndist\n"}).cover(CHANGES, "--all", expect=None)
    assert not result["unreached"] and "source map" in result["unmeasured"]["src/calc.js"]


@pytest.mark.parametrize("omission", ['exclude: ["src/generated.js"]', 'include: ["src/{calc,?new?}.js"]'])
def test_vitest_keeps_its_exclusions_and_not_its_thresholds(package_with, omission):
    thresholds = '{ lines: 100, autoUpdate: true, "src/**": { lines: 100 } }'
    files = vitest_project(f"{{ {omission}, thresholds: {thresholds} }}")
    shop = package_with(files | {"coverage/index.html": "The user's own."})
    before = shop.contents()
    changes = CHANGES | {"src/generated.js": "export const a = 1;\n"}
    result = shop.cover(changes)
    assert result["unreached"] == UNREACHED and result["left_out"] == ["src/generated.js"]
    assert shop.contents() == before | changes


def test_vitest_that_measures_by_itself_is_read_and_keeps_its_threshold(package_with):
    shop = package_with(vitest_project("{ thresholds: { lines: 100 }, enabled: true }"))
    assert shop.cover({"src/calc.js": CALC_WITH_GUARD}, expect=1)["unreached"] == {"src/calc.js": [5]}


def test_vitest_without_a_provider_still_runs_and_it_says_what_to_install(package_with):
    shop = package_with(vitest_project("{}") | {"pnpm-lock.yaml": ""})
    shop.declare("npm test")
    modules = shop.path / "node_modules"
    modules.unlink()
    shutil.copytree(MODULES / "vitest", modules / "vitest")
    for package in [*MODULES.glob("[!@.]*"), *MODULES.glob("@vitest/*")]:
        if package.name not in ("vitest", "coverage-v8"):
            (modules / package.relative_to(MODULES)).parent.mkdir(exist_ok=True)
            (modules / package.relative_to(MODULES)).symlink_to(package)
    (modules / ".bin").mkdir()
    (modules / ".bin/vitest").symlink_to("../vitest/vitest.mjs")
    result = shop.cover({"src/calc.js": CALC_WITH_GUARD})
    assert result["verified"] and "`pnpm add -D @vitest/coverage-v8`" in result["unmeasured"]["src/calc.js"]


@pytest.mark.parametrize(
    "omission", [{"coveragePathIgnorePatterns": ["generated"]}, {"collectCoverageFrom": ["src/**", "!**/generated.js"]}]
)
def test_jest_keeps_its_exclusions_and_not_its_thresholds(package_with, omission):
    shop = package_with(jest_project(coverageThreshold={"global": {"lines": 100}}, **omission))
    before = shop.contents()
    changes = as_commonjs(CHANGES | {"src/generated.js": "export const a = 1;\n"})
    result = shop.cover(changes)
    assert result["unreached"] == UNREACHED and result["left_out"] == ["src/generated.js"]
    assert shop.contents() == before | changes
