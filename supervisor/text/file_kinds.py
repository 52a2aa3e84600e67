"""What kind of file a path is, by its name."""

from functools import lru_cache
from typing import Literal

from supervisor.text.options import names

FileKind = Literal["code", "config", "prose"]

CODE = names(
    "py pyi pyx js jsx mjs cjs ts tsx mts cts vue svelte astro go rs java kt kts scala groovy clj cljs cs fs vb c h cc "
    "cpp cxx hpp hh cu m mm swift rb erb php pl pm lua r jl ex exs erl hs ml mli dart zig nim sh bash zsh fish ps1 "
    "bats sql proto graphql css scss sass less html htm jinja j2 ipynb sol elm f90 tcl asm s"
)
# Prose, and whatever else no check is about: pictures, logs, leftovers.
PROSE = names(
    "md mdx mdc markdown rst txt adoc asciidoc org tex rtf pdf doc docx png jpg jpeg gif svg ico webp mp3 mp4 wav woff "
    "woff2 ttf log out tmp bak orig rej swp pyc patch diff pid prof"
)
PROSE_NAMES = names("readme license licence copying notice authors changelog changes contributors todo codeowners")
CONFIG_TEXTS = ("requirements", "constraints", "cmakelists")
SCRIPT_FOLDERS = names("bin scripts script libexec")


@lru_cache(maxsize=4096)
def kind_of(path: str) -> FileKind:
    folder, _, name = path.lower().rpartition("/")
    stem, _, extension = name.rpartition(".")
    if not stem:
        in_scripts = folder.rpartition("/")[2] in SCRIPT_FOLDERS and not name.startswith(".")
        return "prose" if name.partition("-")[0] in PROSE_NAMES else "code" if in_scripts else "config"
    if extension in PROSE or name.endswith("~"):
        return "config" if name.startswith(CONFIG_TEXTS) and extension == "txt" else "prose"
    if extension in CODE:
        return "config" if stem.endswith(".config") or name.startswith(".") else "code"
    return "config"


SECRET_NAMES = names(".env .netrc .pypirc credentials credentials.json secrets.json secrets.yaml secrets.yml .pgpass")
SECRET_ENDINGS = (".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".tfstate", "_rsa", "_dsa", "_ecdsa", "_ed25519")
TEMPLATE_WORDS = ("example", "sample", "template", "dist", "default", "public", "cert", "schema")


def is_secret(path: str) -> bool:
    """Whether a file's name says that it must not be committed."""
    name = path.lower().rpartition("/")[2]
    looks_secret = (
        name in SECRET_NAMES or name.startswith((".env.", "service-account")) or name.endswith(SECRET_ENDINGS)
    )
    return looks_secret and kind_of(path) != "prose" and not any(word in name for word in TEMPLATE_WORDS)
