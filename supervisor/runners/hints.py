"""Facts about runners that the rules of evidence need."""

# Which of a package's checks to name for a file, where it has several.
RUNNER_HINTS = {
    ".py": ("pytest", "unittest", "tox", "ruff", "mypy"),
    ".go": ("go ",),
    ".rs": ("cargo",),
    **dict.fromkeys((".js", ".jsx", ".ts", ".tsx", ".vue", ".svelte"), ("npm", "yarn", "bun")),
}
COMPILERS = ("go build", "go vet", "cargo build", "dotnet build")
SKIP_SLOW_TESTS = "-short"
SHELL_CHECKERS = ("bash -n", "shellcheck")  # These say nothing of a file that they were not given.
