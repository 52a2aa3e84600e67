"""Go's own coverage, by a wrapper that gives each `go test` a profile to write.

GOFLAGS would not do: it also has `go build` make instrumented programs, and each `go test` of a script overwrite the
last one's profile.
"""

import posixpath
import shlex

from supervisor.checking.coverage.findings import Findings, Site
from supervisor.checking.coverage.formats import go_profile
from supervisor.checking.coverage.formats.report import DamagedReport
from supervisor.checking.coverage.report_paths import go_import_path
from supervisor.checking.coverage.wrappers import wrap
from supervisor.checking.coverage.written_reports import add_report
from supervisor.text.paths import inside

EXTENSIONS: tuple[str, ...] = (".go",)
NOT_MEASURED = (
    "No `go test` measured it. Have the check find `go` on the PATH, or write a profile into the tree with "
    "`-coverprofile=cover.out -coverpkg=./...`."
)

# A command with a profile of its own is left alone, and `written_reports` finds that. `-C` must stay the first flag.
_ADD_PROFILE = """
profile=-coverprofile={folder}/profile.$$
packages=-coverpkg={packages}
case " $* $GOFLAGS " in
    *-coverprofile* | *-coverpkg* | *" -c "* | *" -fuzz"*) ;;
    " test -C "*) folder=$3; shift 3; set -- test -C "$folder" "$profile" "$packages" "$@" ;;
    " -C $2 test "*) folder=$2; shift 3; set -- test -C "$folder" "$profile" "$packages" "$@" ;;
    " test "*) shift; set -- test "$profile" "$packages" "$@" ;;
esac
"""


def instrument(site: Site, environment: dict[str, str]) -> None:
    """Only the changed packages are measured, but by the tests of all packages."""
    names = (go_import_path(path, site.tree) for path in _sources(site))
    if packages := sorted({posixpath.dirname(name) for name in names if name}):
        body = _ADD_PROFILE.format(folder=shlex.quote(str(site.folder)), packages=shlex.quote(",".join(packages)))
        wrap("go", body, site.folder / "bin", environment)


def collect(site: Site, findings: Findings) -> None:
    for profile in site.folder.glob("profile.*"):
        content = profile.read_bytes()
        if not content:
            continue
        try:
            named = add_report(go_profile.read(content), str(profile), site, findings)
        except DamagedReport:  # The run was cut short.
            continue
        for path in _sources(site):
            if path not in named and inside(path, site.root):
                # No test links it, or it is for another platform. Go counts only what stands in functions.
                findings.lines_of(path).add(site.files[path].outline.in_blocks, ran=False)


def _sources(site: Site) -> list[str]:
    return [path for path in site.files if not path.endswith("_test.go") and "/testdata/" not in path]
