"""The files that `go test`, `go vet` and `go build` compile, by packages, modules and build tags."""

import posixpath
import re

from supervisor.events import Check
from supervisor.reach.imports.go import PLATFORMS, go_outline, is_always_built
from supervisor.reach.imports.links import GO_PACKAGE
from supervisor.reach.index import FileIndex
from supervisor.reach.inputs.vocabulary import CheckInputs, known_inputs, target_paths, unknown_inputs
from supervisor.reach.packages import package_folder_of
from supervisor.text.options import names
from supervisor.text.paths import relative

# The toolchain sets these by itself.
_IMPLICIT_TAGS = PLATFORMS | names("unix cgo gc gccgo race msan asan")
_TAGS_JOINED_BY_AND = re.compile(r"[\w &!]+")  # `integration && !race`


def go_inputs(index: FileIndex, check: Check) -> CheckInputs:
    """The sources in a check's packages. `go test` compiles those with no tests too, so their files can fail it."""
    certain: list[str] = []
    possible: list[str] = []
    left_out: list[str] = []
    for target in target_paths(check):
        folder = target.removesuffix(GO_PACKAGE)
        files = index.files_below(folder)
        if folder != target:
            files = index.files_in(folder)
        sources = [path for path in files if path.endswith(".go")]
        if not sources:  # Such as an import path.
            return unknown_inputs(index, "go")
        module = package_folder_of(index, "go", f"{folder}/.")
        in_workspace = any(index.has(f"{above}/go.work") for above in index.folders_from(folder))
        for path in sources:
            is_test = path.endswith("_test.go")
            is_in_module = package_folder_of(index, "go", path) == module
            is_entered = (is_in_module or in_workspace or not module) and not _is_skipped_by_dots(
                relative(path, folder)
            )
            if not is_entered or (is_test and check.kind == "build"):
                continue
            if path != target and _needs_missing_tag(index, path, check.tags):
                left_out.append(path)
            elif is_in_module and is_always_built(index, path) and (is_test or check.kind != "test"):
                certain.append(path)
            else:
                possible.append(path)
    return known_inputs("go", certain, possible)._replace(left_out=frozenset(left_out))


def _is_skipped_by_dots(relative_path: str) -> bool:
    """Whether a file is in a folder that `./...` does not enter."""
    folders = filter(None, posixpath.dirname(relative_path).split("/"))
    return any(name in ("testdata", "vendor") or name.startswith(("_", ".")) for name in folders)


def _needs_missing_tag(index: FileIndex, path: str, tags: tuple[str, ...] | None) -> bool:
    """Whether a file is built only with a tag of the project's own, which the command does not give."""
    outline = go_outline(index, path)
    if tags is None or outline is None or not _TAGS_JOINED_BY_AND.fullmatch(outline.constraint):
        return False
    needed = {tag.strip() for tag in outline.constraint.split("&&") if "!" not in tag}
    return bool(needed - set(tags) - _IMPLICIT_TAGS)
