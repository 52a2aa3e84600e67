"""JavaScript's coverage: that of Jest and Vitest, which `probes/preload.cjs` turns on, and else Node's own.

Node's own serves `node --test`, Mocha, AVA and whatever else loads files through Node.
"""

import json
import re
from importlib.resources import files

from pydantic import BaseModel

from supervisor.checking.coverage.ecosystems import node
from supervisor.checking.coverage.findings import Findings, Site
from supervisor.checking.coverage.formats import istanbul
from supervisor.checking.coverage.formats.report import DamagedReport
from supervisor.checking.coverage.written_reports import add_report
from supervisor.text.paths import inside, relative

EXTENSIONS: tuple[str, ...] = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
NOT_MEASURED = (
    "No test measured it under Node, Jest or Vitest. A check must keep the NODE_OPTIONS and NODE_V8_COVERAGE that it "
    "is given, or else write an LCOV report into the tree."
)

_MEASURES_ITSELF = "own"
_INSTALLERS = {"pnpm-lock.yaml": "pnpm add -D", "yarn.lock": "yarn add -D", "bun.lock": "bun add -d"}


class _Runner(BaseModel):
    """What the probe says of one run of Jest or Vitest."""

    pid: int
    folder: str
    obstacle: str  # `_MEASURES_ITSELF`, the name of a missing package, or nothing.


def instrument(site: Site, environment: dict[str, str]) -> None:
    probe = files("supervisor.checking.coverage.probes") / "preload.cjs"
    preload = site.folder / probe.name
    preload.write_bytes(probe.read_bytes())
    option = f"--require {json.dumps(str(preload), ensure_ascii=False)}"
    patterns = sorted({pattern for path in site.files for pattern in _patterns_for(relative(path, site.tree))})
    (site.folder / "request.json").write_text(json.dumps({"option": option, "patterns": patterns}))

    environment["NODE_OPTIONS"] = f"{environment.get('NODE_OPTIONS', '')} {option}".strip()
    environment["NODE_V8_COVERAGE"] = str(site.folder / "v8")
    environment["NX_DAEMON"] = "false"  # One that started now would outlive the file that its NODE_OPTIONS name.


def collect(site: Site, findings: Findings) -> None:
    runners = [_Runner.model_validate_json(path.read_bytes()) for path in site.folder.glob("runner-*.json")]
    for runner in runners:
        _collect_from(runner, site, findings)
    # These two rewrite each file before Node sees it.
    rewriting = tuple(f"coverage-{runner.pid}-" for runner in runners)
    dumps = [path for path in site.folder.glob("v8/coverage-*.json") if not path.name.startswith(rewriting)]
    node.collect(dumps, site, findings, are_all_tests=not runners)


def _collect_from(runner: _Runner, site: Site, findings: Findings) -> None:
    within = [path for path in site.files if inside(path, runner.folder)]
    if runner.obstacle:
        findings.obstacles.update(dict.fromkeys(within, _reason_for(runner, site)))
        return
    report_file = site.folder / f"report-{runner.pid}" / "coverage-final.json"
    try:
        report = istanbul.read(report_file.read_bytes())
    except (OSError, DamagedReport):
        reason = "The runner ended before it wrote its coverage. Its full output says why."
        findings.obstacles.update(dict.fromkeys(within, reason))
        return
    named = add_report(report, str(report_file), site, findings)
    findings.left_out.update(path for path in within if path not in named)  # It was asked for each of them.


def _patterns_for(relative_path: str) -> list[str]:
    """Globs for a file, as seen from each folder above it, since any of those may be the runner's root."""
    parts = re.sub(r"[*\[\](){}!+@|,\\]", "?", relative_path).split("/")
    return ["/".join(parts[first:]) for first in range(len(parts))]


def _reason_for(runner: _Runner, site: Site) -> str:
    if runner.obstacle == _MEASURES_ITSELF:
        return (
            "The check measures coverage by itself, and wrote no report that has this. Give it the reporter `lcov`, "
            "and have it include the file."
        )
    installer = site.installer(runner.folder, _INSTALLERS) or "npm install -D"
    return f"Vitest needs a package to measure coverage. Run `{installer} {runner.obstacle}`."
