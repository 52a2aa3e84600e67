"""Which files Vitest and Jest take for tests, where their settings say so in plain strings."""

import posixpath
import re
from collections.abc import Callable

from supervisor.events import Check
from supervisor.reach.index import FileIndex
from supervisor.reach.inputs.object_literals import COMPUTED, SPREAD, LiteralSettings, literal_settings
from supervisor.reach.inputs.vocabulary import command_words, has_word, may_have_word
from supervisor.reach.settings import fits_glob, fits_simple_regex, settings_in, strings_at, table_at
from supervisor.text.paths import absolute, inside, relative

TestFileFilter = Callable[[str], bool]  # Whether a runner takes the file at a path for a test.

_CONFIG_ENDINGS = (".ts", ".mts", ".cts", ".js", ".mjs", ".cjs", ".json")
# What each takes with no settings: `cart.test.ts` and `cart.spec.jsx`, and for Jest all in `__tests__` too.
_VITEST_DEFAULT = re.compile(r"\.(?:test|spec)\.[cm]?[jt]sx?$")
_JEST_DEFAULT = re.compile(r"(?:/__tests__/.*|[./](?:test|spec))\.[cm]?[jt]sx?$")
# With one of these keys or options, more decides than the lists that we read.
_VITEST_UNKNOWNS = (SPREAD, "projects", "workspace", "root", "dir", "includeSource", "typecheck", "extends")
_JEST_UNKNOWNS = (SPREAD, "projects", "rootDir", "testRegex")
_OVERRIDING_OPTIONS = "--root --dir --typecheck --rootDir --roots --projects --testMatch --testRegex --workspace"
# It builds on other settings: `import base from "../vitest.shared"`, `from "@shop/jest-config"`.
_OTHER_CONFIG = re.compile(
    r"""mergeConfig|(?:from|require\()\s*+["'](?!vitest/|vite-)[^"'\n]{0,200}(?:config|base|shared)"""
)


def vitest_filter(index: FileIndex, check: Check) -> TestFileFilter | None:
    """Which files Vitest takes for tests. None where its settings are computed, or spread over several files."""
    config = _config_of(index, check, "vitest.config", "vite.config")
    if config is None or index.completions(f"{check.root}/vitest.workspace", _CONFIG_ENDINGS):
        return None
    settings = _settings_of(index, config)
    if settings is None or any((key,) in settings or ("test", key) in settings for key in _VITEST_UNKNOWNS):
        return None
    is_set_elsewhere = ("test",) in settings and not any(len(keys) > 1 and keys[0] == "test" for keys in settings)
    included = settings.get(("test", "include"))
    if is_set_elsewhere or COMPUTED in (included or ()):
        return None
    excluded = [pattern for pattern in settings.get(("test", "exclude"), []) if pattern != COMPUTED]

    def collects(path: str) -> bool:
        from_root = relative(path, check.root)
        if any(fits_glob(from_root, pattern, if_unreadable=False) for pattern in excluded):
            return False
        if included is None:
            return _VITEST_DEFAULT.search(path) is not None
        return _fits_any(from_root, included)

    return collects


def jest_filter(index: FileIndex, check: Check) -> TestFileFilter | None:
    """Which files Jest takes for tests. None where its settings are computed, or spread over several files."""
    config = _config_of(index, check, "jest.config")
    if config is None:
        return None
    settings = _settings_of(index, config)
    if not config:
        table = table_at(settings_in(index, f"{check.root}/package.json"), "jest")
        settings = {(key,): strings_at(value) for key, value in table.items()}
    if settings is None or any((key,) in settings for key in _JEST_UNKNOWNS):
        return None
    config_folder = posixpath.dirname(config) or check.root

    def listed(key: str) -> list[str]:
        return [entry.replace("<rootDir>", config_folder) for entry in settings.get((key,), [])]

    patterns = listed("testMatch")
    is_preset_local = any(preset.startswith((".", "/", "@", COMPUTED)) for preset in listed("preset"))
    if COMPUTED in (*patterns, *listed("roots")) or is_preset_local:
        return None
    roots = [absolute(root, config_folder) for root in listed("roots")] or [config_folder]
    ignored = [pattern for pattern in listed("testPathIgnorePatterns") if pattern != COMPUTED]
    if may_have_word(command_words(index, check), "--testPathIgnorePatterns"):
        ignored = []

    def collects(path: str) -> bool:
        if not any(inside(path, root) for root in roots) or any(fits_simple_regex(path, each) for each in ignored):
            return False
        if not patterns:
            return _JEST_DEFAULT.search(path) is not None
        return _fits_any(path, patterns) or _fits_any(path.lstrip("/"), patterns)

    return collects


def _fits_any(path: str, patterns: list[str]) -> bool:
    return any(fits_glob(path, pattern, if_unreadable=True) for pattern in patterns if not pattern.startswith("!"))


def _config_of(index: FileIndex, check: Check, *stems: str) -> str | None:
    """The file with a run's settings. It is "" where there is none, and None where we cannot tell."""
    if has_word(command_words(index, check), *_OVERRIDING_OPTIONS.split()):
        return None
    for given in check.filters:
        option, _, value = given.partition(" ")
        if option == "--dir":
            return None
        if option in ("-c", "--config"):
            return absolute(value, check.root)
    for folder in index.folders_from(check.root):
        for stem in stems:
            if found := index.completions(f"{folder}/{stem}", _CONFIG_ENDINGS):
                if folder == check.root:
                    return found[0]
                return None  # A runner may or may not look that far up.
    return ""


def _settings_of(index: FileIndex, config: str) -> LiteralSettings | None:
    if not config:
        return {}
    text = index.text_of(config)
    if text is None or "{" not in text or _OTHER_CONFIG.search(text):
        return None
    return literal_settings(text)
