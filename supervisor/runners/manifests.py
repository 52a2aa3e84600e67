"""The files that mark the root of a package."""

PYTHON = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")
MANIFESTS = {
    **dict.fromkeys(("pytest", "unittest", "tox", "mypy", "pyright", "ruff", "ty", "flake8", "pylint"), PYTHON),
    **dict.fromkeys(("go", "go build", "go vet", "golangci-lint", "staticcheck"), ("go.mod",)),
    **dict.fromkeys(("cargo", "nextest", "clippy", "cargo build"), ("Cargo.toml",)),
    **dict.fromkeys(("jest", "vitest", "mocha", "node:test", "bun", "playwright", "tsc", "eslint"), ("package.json",)),
    **dict.fromkeys(("npm", "pnpm", "yarn", "turbo", "biome"), ("package.json",)),
    "maven": ("pom.xml",),
    "gradle": ("build.gradle", "build.gradle.kts"),
    "rspec": ("Gemfile",),
    "phpunit": ("composer.json",),
    "julia": ("Project.toml",),
    "mix": ("mix.exs",),
}
ANY_MANIFEST = tuple(dict.fromkeys(name for names in MANIFESTS.values() for name in names))
