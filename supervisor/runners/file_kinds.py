"""Telling from its path alone what a file is: code, configuration or prose, a secret, a throwaway, part of a check."""

import re
from functools import lru_cache
from typing import Literal

from supervisor.runners.registry import ECOSYSTEMS
from supervisor.text.options import names

FileKind = Literal["code", "config", "prose"]

_COMMON_CODE_EXTENSIONS = names(
    "py pyi pyx js jsx mjs cjs ts tsx mts cts vue svelte astro go rs java kt kts scala groovy clj cljs cs fs vb c h cc "
    "cpp cxx hpp hh cu m mm swift rb erb php pl pm lua r jl ex exs erl hs ml mli dart zig nim sh bash zsh fish ps1 "
    "bats sql proto graphql css scss sass less html htm jinja j2 ipynb sol elm f90 tcl asm s"
)
_ECOSYSTEM_EXTENSIONS = names(" ".join(ecosystem.extensions for ecosystem in ECOSYSTEMS))  # Each with its dot.
_CODE_EXTENSIONS = _COMMON_CODE_EXTENSIONS | {extension.removeprefix(".") for extension in _ECOSYSTEM_EXTENSIONS}
# Prose, and whatever else no check is about: pictures, logs, leftovers.
_PROSE_EXTENSIONS = names(
    "md mdx mdc markdown rst txt adoc asciidoc org tex rtf pdf doc docx png jpg jpeg gif svg ico webp mp3 mp4 wav woff "
    "woff2 ttf log out tmp bak orig rej swp pyc patch diff pid prof"
)
_PROSE_NAMES = names("readme license licence copying notice authors changelog changes contributors todo codeowners")
# How the names begin of `.txt` files that a tool reads, such as `requirements-dev.txt`.
_CONFIG_TEXT_PREFIXES = ("requirements", "constraints", "cmakelists")
_CONFIG_SUFFIXES = (".config", ".example", ".sample", ".template")  # Before the extension, as in `settings.sample.py`.
_SCRIPT_FOLDERS = names("bin scripts script libexec")
_TEST_FOLDERS = names("test tests spec specs __tests__ e2e")

_SECRET_NAMES = names(".env .netrc .pypirc credentials credentials.json secrets.json secrets.yaml secrets.yml .pgpass")
_SECRET_PREFIXES = (".env.", "service-account")
_SECRET_SUFFIXES = (
    ".pem",
    ".key",
    ".p12",
    ".pfx",
    ".jks",
    ".keystore",
    ".tfstate",
    "_rsa",
    "_dsa",
    "_ecdsa",
    "_ed25519",
)
# A name with one of these is a template or the public half of a key, such as `.env.example` or `cert.pem`.
_HARMLESS_WORDS = ("example", "sample", "template", "dist", "default", "public", "cert", "schema")

_SCRATCH_FOLDERS = names("tmp temp scratch .tmp .temp .scratch _tmp _temp _scratch scratchpad .scratchpad")
# Below these a project keeps what it ships or runs, so that `src/debug_panel.ts` and `lib/temp/units.rb` are meant.
_SOURCE_FOLDERS = names("src source sources lib app apps pkg internal cmd include components packages crates")
# A name's first part in `debug_cart.py`, `repro.js`, `tmp-check.sh`, `scratch2.go` or `cart_tmp.py`. A bare `debug.ts`
# is mostly a module, and `temp_sensor.c` is about temperature.
_SCRATCH_STEM = re.compile(
    r"_?(?:(?:tmp|scratch|scratchpad|repro)\d*(?:[_-].*)?|temp\d*|debug\d+"
    r"|(?:debug|reproduce)[_-].+|temp[_-](?:test|debug|check|script|fix).*)|.+[_-](?:tmp|scratch|repro)"
)
# What modules are called that help with debugging for good: `debug_utils.py`, `debug-panel.tsx`.
_LASTING_WORDS = names("util utils helper helpers tools toolbar panel view log logger logging info mode config dir")

_CHECK_SETTINGS_NAMES = names(
    "pyproject.toml setup.cfg tox.ini tox.toml noxfile.py conftest.py pytest.ini pytest.toml mypy.ini ruff.toml "
    "ty.toml pyrefly.toml pyrightconfig.json basedpyrightconfig.json flake8 pylintrc pylintrc.toml coveragerc bandit "
    "package.json deno.json deno.jsonc bunfig.toml biome.json biome.jsonc tslint.json turbo.json nx.json project.json "
    "angular.json flowconfig cargo.toml clippy.toml rustfmt.toml nextest.toml deny.toml staticcheck.conf revive.toml "
    "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts gradle.properties build.sbt testng.xml "
    "junit-platform.properties lint.xml rspec rakefile spec_helper.rb rails_helper.rb test_helper.rb standard.yml "
    "composer.json package.swift analysis_options.yaml dart_test.yaml mix.exs credo.exs test_helper.exs "
    "cmakelists.txt cmakepresets.json meson.build clang-tidy clang-format directory.build.props editorconfig "
    "globalconfig shellcheckrc makefile gnumakefile justfile taskfile.yml taskfile.yaml pre-commit-config.yaml "
    "gitignore eslintignore prettierignore stylelintignore markdownlintignore semgrepignore"
)
# How names begin that come in several formats or flavours, such as `tsconfig.build.json` and `.eslintrc.cjs`.
_CHECK_SETTINGS_PREFIXES = tuple(
    names(
        "eslintrc oxlintrc prettierrc stylelintrc mocharc nycrc c8rc tsconfig. jsconfig. golangci. rubocop.y "
        "rubocop_todo. swiftlint. phpunit.xml phpunit.dist phpstan.neon phpstan.dist phpstan-baseline psalm.xml "
        "psalm-baseline phpcs.xml detekt.y detekt-baseline checkstyle.xml lint-baseline eslint-suppressions "
        "jest.setup. vitest.setup. vitest.workspace. setuptests. markdownlint. yamllint"
    )
)
_CHECK_SETTINGS_SUFFIXES = (".csproj", ".fsproj", ".runsettings", ".ruleset", ".xctestplan", ".xcscheme")
# `eslint.config.mjs`, `jest.e2e.config.js` or `karma.conf.js`.
_CHECKER_CONFIG = re.compile(
    r"(?:eslint|oxlint|prettier|stylelint|jest|vitest|vite|playwright|cypress|karma|wdio|ava)(?:[.-][\w-]+)?\.conf"
)

_EXPECTED_VALUE_FOLDERS = names(
    "__snapshots__ __image_snapshots__ __file_snapshots__ __fixtures__ snapshots fixtures fixture testdata test_data "
    "test-data golden goldens expected baselines cassettes"
)
_EXPECTED_VALUE_MARKS = names("snap snapshot ambr golden expected approved verified stdout stderr fixture fixtures")


@lru_cache(maxsize=4096)
def kind_of(path: str) -> FileKind:
    """Classify a file by its path. Whatever is not known as code or prose counts as configuration."""
    folder, _, name = path.lower().rpartition("/")
    stem, _, extension = name.rpartition(".")
    if not stem:
        return _kind_without_extension(folder, name)
    if extension == "txt" and name.startswith(_CONFIG_TEXT_PREFIXES):
        return "config"
    is_editor_backup = name.endswith("~")
    if extension in _PROSE_EXTENSIONS or is_editor_backup:
        return "prose"
    configures_a_tool = stem.endswith(_CONFIG_SUFFIXES) or name.startswith(".")  # `vite.config.ts`, `.eslintrc.js`
    if extension in _CODE_EXTENSIONS and not configures_a_tool:
        return "code"
    return "config"


def _kind_without_extension(folder: str, name: str) -> FileKind:
    """Classify a file such as `LICENSE-MIT`, `bin/deploy`, `Makefile` or `.gitignore`."""
    first_word = name.partition("-")[0]
    if first_word in _PROSE_NAMES:
        return "prose"
    folder_name = folder.rpartition("/")[2]
    if folder_name in _SCRIPT_FOLDERS and not name.startswith("."):
        return "code"
    return "config"


def is_secret(path: str) -> bool:
    """Whether a file's name says that it must not be committed."""
    name = path.lower().rpartition("/")[2]
    looks_secret = name in _SECRET_NAMES or name.startswith(_SECRET_PREFIXES) or name.endswith(_SECRET_SUFFIXES)
    if not looks_secret or kind_of(path) == "prose":
        return False
    return not any(word in name for word in _HARMLESS_WORDS)


def is_scratch(path_in_tree: str) -> bool:
    """Whether a path, relative to its work tree, names a throwaway file such as agents write to try something out.

    A scratch file owes no check, so a name that may as well be a lasting module's is none.
    """
    *folders, name = path_in_tree.lower().split("/")
    for folder in folders:
        if folder in _SOURCE_FOLDERS:
            return False
        if folder in _SCRATCH_FOLDERS:
            return True
    stem = name.lstrip(".").partition(".")[0]
    words = stem.replace("-", "_").split("_")
    is_lasting_test = words[0] == "test" or not _TEST_FOLDERS.isdisjoint(folders)
    if words[-1] in _LASTING_WORDS or (is_lasting_test and words[-1] == "repro"):
        return False
    return _SCRATCH_STEM.fullmatch(stem) is not None


def sets_checks(path: str) -> bool:
    """Whether a file configures a test runner, linter or type checker, or is a manifest that may."""
    name = path.lower().rpartition("/")[2].removeprefix(".")
    if name in _CHECK_SETTINGS_NAMES or path.endswith(".cargo/config.toml"):
        return True
    if name.startswith(_CHECK_SETTINGS_PREFIXES) or name.endswith(_CHECK_SETTINGS_SUFFIXES):
        return True
    return _CHECKER_CONFIG.match(name) is not None


def holds_expected_values(path: str) -> bool:
    """Whether a file holds what tests compare with: a snapshot, a golden file, test data or a fixture.

    Give the path within its work tree, since the folders above that say nothing of the file.
    """
    *folders, name = path.lower().split("/")
    if any(folder in _EXPECTED_VALUE_FOLDERS or folder.endswith("-snapshots") for folder in folders):
        is_shipped_code = kind_of(path) == "code" and folders[-1] == "snapshots"  # A feature may be called that.
        return not is_shipped_code or not _TEST_FOLDERS.isdisjoint(folders)
    extensions = name.split(".")[1:]  # Of `cart.test.ts.snap` or `total.golden.json`.
    return not _EXPECTED_VALUE_MARKS.isdisjoint(extensions)
