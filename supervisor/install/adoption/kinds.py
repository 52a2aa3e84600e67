"""What no harness needs, wherever it lies, as far as a name tells: credentials, history, caches and backups."""

from collections.abc import Mapping
from fnmatch import fnmatchcase

CREDENTIALS = "credentials"
HISTORY = "transcripts and history"
TEMPLATE_SUFFIXES = (".example", ".sample", ".template")  # As in `.env.example`.
KEY_FOLDERS = (".ssh", ".aws", ".gnupg")

_CACHES = "caches and installed packages"
_FILES_BY_KIND = {
    CREDENTIALS: (
        ".env .env.* *.env .envrc .netrc .npmrc .pypirc .git-credentials *.pem *.key *.p12 *.pfx *.keystore id_rsa "
        "id_ecdsa id_ed25519 credentials *credentials*.json token token.json token.txt .token *.token cookies.txt "
        "cookies.json secrets.json secrets.y*ml secrets.toml auth.json .claude.json"
    ),
    HISTORY: "*.log *.log.[0-9]* *.db *.db-* *.sqlite *.sqlite3 *.sqlite-* *history.jsonl .*_history",
    _CACHES: "*.pyc *.pid *.tmp *.swp .DS_Store *.tsbuildinfo *.cache *[._-]cache.json cache.json",
    "backups": "*~ *.bak *.backup *.backup.* *.orig",
    "git's own files": ".git",
}
_FOLDERS_BY_KIND = {
    CREDENTIALS: " ".join([*KEY_FOLDERS, "secrets .secrets credentials"]),
    HISTORY: "logs .logs transcripts history sessions session-data",
    _CACHES: "node_modules __pycache__ .venv venv cache .cache *[._-]cache tmp .tmp .state",
    "backups": "backup backups",
    "git's own files": ".git",
}


def kind_of_file(name: str) -> str:
    """What a file of this name is, or "" if it may be a part of a harness."""
    if name.endswith(TEMPLATE_SUFFIXES):
        return ""
    return kind_by_name(name, _FILES_BY_KIND)


def kind_of_folder(name: str) -> str:
    return kind_by_name(name, _FOLDERS_BY_KIND)


def kind_by_name(name: str, patterns_by_kind: Mapping[str, str]) -> str:
    """The first kind that has a pattern for a name, or "". A kind's patterns have spaces between them."""
    for kind, patterns in patterns_by_kind.items():
        if any(fnmatchcase(name, pattern) for pattern in patterns.split()):
            return kind
    return ""
