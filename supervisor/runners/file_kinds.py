"""Telling from its path alone whether a file is code, configuration or prose, and whether it holds secrets."""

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
_SCRIPT_FOLDERS = names("bin scripts script libexec")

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
    configures_a_tool = stem.endswith(".config") or name.startswith(".")  # `vite.config.ts`, `.eslintrc.js`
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
