import pytest

from tests.reach.project import Project

APP = {
    "package.json": {"scripts": {"test": "vitest run"}, "imports": {"#mail": "./src/mail.ts"}},
    "tsconfig.base.json": '{"compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["src/*"]},}} // shared',
    "tsconfig.json": {"extends": "./tsconfig.base", "include": ["src"], "exclude": ["**/*.test.ts"]},
    "src/cart/index.ts": "export * from '../tax.js'",
    "src/tax.ts": "",
    "src/mail.ts": "",
    "src/pages/home.tsx": "",
    "scripts/seed.ts": "",
    "src/cart.test.ts": "import { test } from 'vitest'\nimport { total } from './cart'",
    "src/mail.test.ts": "import { test } from 'vitest'\nimport { send } from '@/mail'",
}


@pytest.mark.parametrize(
    ("command", "name", "sight"),
    [
        ("npm test", "src/tax.ts", "yes"),
        ("npm test", "src/pages/home.tsx", "no"),
        ("npm test -- src/cart.test.ts", "src/mail.ts", "no"),
        ("npx vitest run mail", "src/mail.ts", "yes"),
        ("npx vitest run mail", "src/tax.ts", "no"),
        ("npx vitest run --retry 2 mail", "src/tax.ts", "no"),
        ("npx vitest run --retry 2 mail", "src/mail.ts", "yes"),
        ("npx vitest related src/mail.ts --run", "src/tax.ts", "maybe"),
        ("npx jest 'cart|mail'", "src/mail.ts", "maybe"),
        ("bun test cart", "src/mail.ts", "no"),
        ("node --test dist/", "src/mail.ts", "maybe"),
        ("npx tsc --noEmit", "src/pages/home.tsx", "yes"),
        ("npx tsc --noEmit", "scripts/seed.ts", "no"),
        ("npx tsc --noEmit", "src/cart.test.ts", "no"),
        ("npx eslint src", "scripts/seed.ts", "no"),
    ],
)
def test_what_a_command_sees(command, name, sight):
    assert Project(APP).sight(command, name) == sight


@pytest.mark.parametrize(
    ("command", "settings", "sight"),
    [
        ("npx vitest run cart", "", "no"),
        ("npx vitest run --typecheck.enabled cart", "", "maybe"),
        ("npx vitest run cart", "export default { test: { typecheck: { enabled: true } } }", "maybe"),
        ("npx jest cart", "", "maybe"),
    ],
)
def test_an_import_of_types_leads_on_only_where_types_may_be_checked(command, settings, sight):
    project = Project(APP | {"src/tax.ts": "import type { Mail } from './mail'", "vitest.config.ts": settings})
    assert project.sight(command, "src/mail.ts") == sight


def test_a_number_selects_the_tests_that_have_it_in_their_paths():
    project = Project(APP | {"src/v2.test.ts": "import { test } from 'vitest'\nimport './tax'"})
    assert project.sight("npx vitest run mail 2", "src/tax.ts") == "yes"


@pytest.mark.parametrize(
    ("test", "sight"),
    [
        ("const { send } = require('./mail')", "yes"),
        ("await import(/* lazy */ './mail.js')", "yes"),
        ("import {\n  send,\n} from '#mail'", "yes"),
        ("import 'src/mail'", "yes"),
        ("import type { Mail } from './mail'", "no"),
        ("import type { Mail } from './mail'\nvi.mock('./mail')", "maybe"),
        ("export type Id = string\nexport * from './mail'", "maybe"),
        ("vi.mock('./mail')", "maybe"),
        ("import x from '~/unknown'", "maybe"),
        ("import x from './generated'", "maybe"),
        ("import x from 'lodash'\nimport './look.css'", "no"),
        ("await import(name)", "maybe"),
        ("await import(`./pages/${name}`)", "no"),
        ("import.meta.glob('./pages/*.tsx')", "no"),
        ("import.meta.glob('./*.ts')", "maybe"),
        ("import { execSync } from 'node:child_process'\nexecSync('shop send')", "maybe"),
        ("await fetch('http://localhost:3000')", "maybe"),
    ],
)
def test_how_a_test_gets_at_a_file(test, sight):
    assert Project(APP | {"src/x.test.ts": test}).sight("npx vitest run src/x.test.ts", "src/mail.ts") == sight


@pytest.mark.parametrize(
    ("runner", "settings", "sight"),
    [
        ("vitest", "{ test: { include: ['src/cart.*.ts'] } }", "no"),
        ("vitest", "{ test: { exclude: [...defaults, '**/mail.*'] } }", "no"),
        ("vitest", "{ test: { coverage: { exclude: ['**/mail.*'] } } }", "yes"),
        ("vitest", "{ test: { exclude: ci ? ['**/mail.*'] : [] } }", "yes"),
        ("vitest", "{ test: { include: patterns } }", "maybe"),
        ("vitest", "{ test: { include: ['src/cart.*.ts'], setupFiles: ['./src/mail'] } }", "maybe"),
        ("jest", "{ testPathIgnorePatterns: ['<rootDir>/src/mail\\\\.'] }", "no"),
        ("jest", "{ testMatch: ['**/cart.+(test|spec).ts'] }", "no"),
        ("jest", "{ ...base, testMatch: ['**/cart.test.ts'] }", "maybe"),
    ],
)
def test_what_the_settings_leave_out(runner, settings, sight):
    project = Project(APP | {f"{runner}.config.ts": f"export default {settings}"})
    assert project.sight(f"npx {runner}", "src/mail.ts") == sight


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("vite.config.ts", "{ resolve: { alias: { '~': path.resolve(__dirname, './src') } } }"),
        ("vite.config.ts", "{ resolve: { alias: [{ find: '~', replacement: '/src' }] } }"),
        ("jest.config.js", "{ moduleNameMapper: { '^~/(.*)$': '<rootDir>/src/$1' } }"),
    ],
)
def test_a_bundlers_alias(name, settings):
    project = Project(APP | {name: f"export default {settings}", "x.test.ts": "import '~/pages/home'\ntest()"})
    assert project.tests_that_see("src/pages/home.tsx") == ["x.test.ts"]


def workspace():
    files = {"package.json": {"workspaces": ["packages/*"]}}
    for name, needs in {"cart": {"@shop/tax": "*"}, "tax": {}, "mail": {}}.items():
        manifest = {"name": f"@shop/{name}", "dependencies": needs, "scripts": {"test": "node --test"}}
        files[f"packages/{name}/package.json"] = manifest
        files[f"packages/{name}/index.js"] = "".join(f"require('{needed}')" for needed in needs)
        files[f"packages/{name}/index.test.js"] = "require('node:test')('x', () => require('.'))"
    return Project(files)


@pytest.mark.parametrize(
    ("command", "sight"),
    [
        ("npm test --workspace=@shop/mail", "no"),
        ("npm test -w packages/cart", "maybe"),
        ("npm test --workspaces", "maybe"),
        ("npm test --workspace=unheard-of", "maybe"),
        ("yarn workspace @shop/mail test", "no"),
        ("pnpm --filter '@shop/m*' test", "no"),
        ("pnpm --filter mail... test", "no"),
        ("pnpm --filter './packages/*' test", "maybe"),
        ("pnpm --filter '!mail' test", "maybe"),
        ("pnpm --filter mail exec vitest run", "no"),
        ("turbo run test --filter=...[main]", "maybe"),
        ("cd packages/mail && npm test", "no"),
        ("cd packages/cart && npm test", "yes"),
    ],
)
def test_which_packages_of_a_workspace_see_one(command, sight):
    assert workspace().sight(command, "packages/tax/index.js") == sight


def test_dots_in_front_pick_the_dependents():
    assert workspace().sight("pnpm --filter tax test", "packages/cart/index.js") == "no"
    assert workspace().sight("pnpm --filter ...tax test", "packages/cart/index.js") == "maybe"


def test_a_package_that_is_imported_as_built_may_be_any_of_its_sources():
    project = workspace()
    project.write({"packages/tax/package.json": {"name": "@shop/tax", "main": "dist/x.js"}, "packages/tax/a.ts": ""})
    assert project.sight("cd packages/cart && npm test", "packages/tax/a.ts") == "maybe"
