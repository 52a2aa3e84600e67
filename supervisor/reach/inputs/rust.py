"""The files that cargo compiles: those of the crates that it picks, and the libraries that those depend on."""

from supervisor.events import Check
from supervisor.reach.files import Sight
from supervisor.reach.graph import sources_in
from supervisor.reach.index import FileIndex
from supervisor.reach.inputs.vocabulary import (
    CheckInputs,
    command_words,
    has_word,
    known_inputs,
    may_have_word,
    unknown_inputs,
)
from supervisor.reach.packages import package_folder_of, packages_in, with_dependencies
from supervisor.reach.settings import settings_in, value_at
from supervisor.reach.workspaces import picked_folders
from supervisor.text.paths import inside, relative

_MORE_TARGETS = ("--all-targets", "--tests", "--examples", "--example", "--benches", "--bench")
_OUTSIDE_THE_LIBRARY = ("tests", "examples", "benches")


def cargo_inputs(index: FileIndex, check: Check) -> CheckInputs:
    words = command_words(index, check)
    picked = _picked_crates(index, check, words)
    if picked is None:
        return unknown_inputs(index, "rust")
    used = {needed for crate in picked for needed in with_dependencies(index, "rust", crate)}
    may_be_any_crate = words is None and not check.packages  # An unknown command may have said `--workspace`.
    is_narrowed = any(given.startswith(("--test ", "--exclude ", "--bin ")) for given in check.filters)

    by_sight: dict[Sight, list[str]] = {"yes": [], "maybe": [], "no": []}
    for path in sources_in(index, "rust"):
        crate = package_folder_of(index, "rust", path)
        is_outside_library = relative(path, crate).partition("/")[0] in _OUTSIDE_THE_LIBRARY
        sight: Sight = "no"
        if crate in picked and is_outside_library:
            sight = _sight_outside_library(index, check, crate, path, words)
        elif crate in picked and not is_narrowed:
            sight = "yes"
        elif not crate or may_be_any_crate or (crate in used and not is_outside_library):
            sight = "maybe"
        by_sight[sight].append(path)
    return known_inputs("rust", by_sight["yes"], by_sight["maybe"])


def _sight_outside_library(index: FileIndex, check: Check, crate: str, path: str, words: list[str] | None) -> Sight:
    """Whether cargo builds a file among a crate's tests, examples or benchmarks."""
    folder, _, rest = relative(path, crate).partition("/")
    named = {given.removeprefix("--test ") for given in check.filters if given.startswith("--test ")}
    if folder == "tests" and rest.partition("/")[0].removesuffix(".rs") in named:
        return "yes"
    is_narrowed = bool(named) or "--lib" in check.filters or "--doc" in check.filters
    if check.kind == "test" and not is_narrowed:
        if folder == "tests":
            return "yes"
        return "maybe"
    # The manifest may give a test any path, and tests may share a module in a folder.
    is_declared = value_at(settings_in(index, f"{crate}/Cargo.toml"), "test") is not None
    if may_have_word(words, *_MORE_TARGETS) or (named and (is_declared or "/" in rest or "*" in "".join(named))):
        return "maybe"
    return "no"


def _picked_crates(index: FileIndex, check: Check, words: list[str] | None) -> set[str] | None:
    """The folders of the crates that a command is for. None where we cannot tell."""
    crates = packages_in(index, "rust")
    if check.root not in crates or has_word(words, "--manifest-path"):
        return None
    if has_word(words, "--workspace", "--all"):
        return set(crates)
    if check.packages:
        return picked_folders(index, "rust", check)
    manifest = settings_in(index, f"{check.root}/Cargo.toml")
    if value_at(manifest, "package") is None or value_at(manifest, "workspace", "default-members"):
        return {folder for folder in crates if inside(folder, check.root)}
    return {check.root}
