"""Run each runner that is on PATH over a passing and a failing project, and keep what it prints in outputs/.

    python tests/runners/capture.py [NAME...]

NODE_MODULES names a folder with the JavaScript runners. Every failing test has "broken" in its name.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

JS = "{head}test('fine', () => {{}});\ntest('broken', () => {{ if (2 !== @) throw new Error('no'); }});\n"
PYTEST = {"test_a.py": "def test_fine():\n    pass\n\n\ndef test_broken():\n    assert 2 == @\n"}
UNITTEST = "import unittest\n\n\nclass A(unittest.TestCase):\n    def test_fine(self):\n        pass\n\n"
NODE = {"a.test.js": JS.format(head="const {test} = require('node:test');\n")}
TASK = NODE | {"package.json": '{"name": "a", "scripts": {"test": "node --test"}}'}
RUST = {
    "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "#[test]\nfn fine() {}\n#[test]\nfn broken() { assert_eq!(2, @); }\n",
}
JAVA = {
    "src/test/java/ATest.java": "import org.junit.*;\npublic class ATest {\n@Test public void fine() {}\n"
    "@Test public void broken() { Assert.assertEquals(2, @); }\n}\n"
}
POM = (
    "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>"
    "<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>"
    "</properties><dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId>"
    "<version>4.13.2</version></dependency></dependencies><build><plugins>"
    + "".join(
        f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
        for name, version in {"resources": "3.3.0", "compiler": "3.10.1", "surefire": "2.22.3"}.items()
    )
    + "</plugins></build></project>"
)
TYPED_PYTHON = {"a.py": "from typing import Literal\n\nx: Literal[2] = @\n"}

# In each file, @ becomes 2 to pass and 3 to fail. A pair gives both texts.
PROJECTS = {
    "pytest": ("pytest", PYTEST),
    "pytest-colour": ("pytest -q --color=yes", PYTEST),
    "unittest": (
        "python -m unittest",
        {"test_a.py": UNITTEST + "    def test_broken(self):\n        self.assertEqual(2, @)\n"},
    ),
    "tox": (
        "tox",
        PYTEST | {"tox.ini": "[testenv]\nskip_install = true\nallowlist_externals = *\ncommands = pytest\n"},
    ),
    "jest": ("npx jest", {"package.json": "{}", "a.test.js": JS.format(head="")}),
    "vitest": ("npx vitest run", {"package.json": "{}", "a.test.js": JS.format(head="import {test} from 'vitest';\n")}),
    "mocha": ("npx mocha", {"package.json": "{}", "test/a.js": JS.format(head="const test = it;\n")}),
    "node": ("node --test", NODE),
    "node-spec": ("node --test --test-reporter spec", NODE),
    "bun": ("bun test", {"a.test.js": JS.format(head="import {test} from 'bun:test';\n")}),
    "playwright": (
        "npx playwright test",
        {"package.json": "{}", "a.spec.js": JS.format(head="const {test} = require('@playwright/test');\n")},
    ),
    "go": (
        "go test ./...",
        {
            "go.mod": "module example.com/a\n",
            "a_test.go": 'package a\nimport "testing"\nfunc TestFine(t *testing.T) {}\n'
            'func Test_broken(t *testing.T) { if x := 2; x != @ { t.Fatal("no") } }\n',
        },
    ),
    "cargo": ("cargo test", RUST),
    "nextest": ("cargo nextest run", RUST),
    "clippy": ("cargo clippy -- -D warnings", RUST | {"src/lib.rs": ("pub fn a() {}\n", "fn a() {}\n")}),
    "maven": ("mvn -B -o -Dmaven.repo.local=/usr/share/maven-repo test", JAVA | {"pom.xml": POM}),
    "gradle": (
        "gradle --offline --no-daemon test",
        JAVA
        | {"build.gradle": "apply plugin: 'java'\ndependencies { testCompile files('/usr/share/java/junit4.jar') }"},
    ),
    "dotnet-build": (
        "dotnet build",
        {
            "a.csproj": '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>'
            "net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup></Project>",
            "nuget.config": "<configuration><packageSources><clear/></packageSources></configuration>",
            "a.cs": ("class A {}", "class A { int x = y; }"),
        },
    ),
    "rspec": (
        "rspec",
        {"spec/a_spec.rb": "describe 'a' do\nit('fine') {}\nit('broken') { expect(2).to eq(@) }\nend\n"},
    ),
    "phpunit": (
        "phpunit ATest.php",
        {
            "ATest.php": "<?php class ATest extends PHPUnit\\Framework\\TestCase {\n"
            "function testFine() { $this->assertTrue(true); }\nfunction test_broken() { $this->assertSame(2, @); } }"
        },
    ),
    "ctest": ("ctest", {"CTestTestfile.cmake": "add_test(fine true)\nadd_test(broken test 2 = @)\n"}),
    "julia": (
        "julia --project -e 'using Pkg; Pkg.UPDATED_REGISTRY_THIS_SESSION[] = true; Pkg.test()'",
        {
            "Project.toml": 'name = "A"\nuuid = "11111111-1111-1111-1111-111111111111"\n'
            '[deps]\nTest = "8dfed614-e22c-5e08-85e1-65c5234f0b40"\n',
            "src/A.jl": "module A end\n",
            "test/runtests.jl": 'using Test\n@testset "broken" begin\n@test true\n@test 2 == @\nend\n',
        },
    ),
    "tsc": ("npx tsc --noEmit", {"tsconfig.json": '{"compilerOptions": {"types": []}}', "a.ts": "const x: 2 = @;\n"}),
    "mypy": ("mypy .", TYPED_PYTHON),
    "pyright": ("pyright", TYPED_PYTHON),
    "ruff": ("ruff check", {"a.py": ("x = 1\n", "import os\n")}),
    "eslint": (
        "npx eslint a.js",
        {"eslint.config.js": "module.exports = [{rules: {'no-undef': 'error'}}];", "a.js": ("1;\n", "x;\n")},
    ),
    "biome": ("npx biome lint a.js", {"a.js": ("export const a = 1;\n", "debugger;\n")}),
    "dart-analyze": (
        "dart analyze",
        {"pubspec.yaml": "name: a\nenvironment:\n  sdk: ^3.0.0\n", "lib/a.dart": ("int a = 1;\n", "int a = '';\n")},
    ),
    "dart-format": ("dart format -o none --set-exit-if-changed .", {"a.dart": ("int a = 1;\n", "int a=1;\n")}),
    "oxlint": ("npx oxlint -D no-debugger a.js", {"a.js": ("export const a = 1;\n", "debugger;\n")}),
    "nx": (
        "npx nx test a",
        {f"a/{name}": text for name, text in TASK.items()}
        | {"package.json": '{"name": "all", "workspaces": ["a"]}', "nx.json": "{}"},
    ),
    "make": ("make test", NODE | {"Makefile": "test:\n\tnode --test\n"}),
    "just": ("just test", NODE | {"justfile": "test:\n  node --test\n"}),
    "mise": ("mise run test", NODE | {"mise.toml": '[tasks]\ntest = "node --test"\n'}),
    "npm": ("npm test", TASK),
    "pnpm": ("pnpm test", TASK),
    "yarn": ("yarn test", TASK),
    "turbo": (
        "turbo run test",
        {f"a/{name}": text for name, text in TASK.items()}
        | {
            "package.json": '{"name": "all", "workspaces": ["a"], "packageManager": "npm@10.0.0"}',
            "turbo.json": '{"tasks": {"test": {"cache": false}}}',
        },
    ),
}


def write_empty_julia_registry(folder):
    """Without one, Julia wants the network."""
    folder.mkdir(parents=True)
    (folder / "Registry.toml").write_text('name = "Empty"\nuuid = "22222222-2222-2222-2222-222222222222"\n[packages]\n')


def capture(command, files, fails):
    with tempfile.TemporaryDirectory() as root:
        folder = Path(root, "project")
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            text = text[fails] if isinstance(text, tuple) else re.sub(r"@(?![\w/])", str(2 + fails), text)
            (folder / name).write_text(text)
        Path(root, "node_modules").symlink_to(os.environ.get("NODE_MODULES", "."))
        quiet = dict.fromkeys(["DO_NOT_TRACK", "DOTNET_CLI_TELEMETRY_OPTOUT", "DOTNET_NOLOGO", "MISE_YES"], "1")
        write_empty_julia_registry(Path(root, "depot/registries/Empty"))
        quiet |= {"JULIA_DEPOT_PATH": f"{root}/depot:", "JULIA_PKG_SERVER": "", "JULIA_PKG_OFFLINE": "true"}
        done = subprocess.run(f"{command} 2>&1", shell=True, cwd=folder, env=os.environ | quiet, stdout=subprocess.PIPE)
    output = re.sub(r"(?m)^.*Download(?:ing|ed) from.*\n", "", done.stdout.decode()).replace(root, "")
    tools = r"(?<![\w.])/(?!project\b)(?:[\w.@+-]+/)+(?=node_modules/|bin/|share/|lib/|\.cargo/|\.julia/)"
    return {"status": done.returncode, "output": re.sub(tools, "/tools/", output).splitlines()}


def main():
    for name in sys.argv[1:] or PROJECTS:
        command, files = PROJECTS[name]
        if shutil.which(command.split()[0]):
            runs = {"pass": capture(command, files, False), "fail": capture(command, files, True)}
            if runs["pass"]["status"] or not runs["fail"]["status"]:
                print(f"{name} does not work here: {runs['pass']['output'][-6:]}")
                continue
            text = json.dumps({"command": command, **runs}, indent=1, ensure_ascii=False)
            (Path(__file__).parent / f"outputs/{name}.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
