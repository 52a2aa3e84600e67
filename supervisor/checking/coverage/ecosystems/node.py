"""Node's own coverage, which its test runner and c8 rest on too."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pydantic import ValidationError

from supervisor.checking.coverage.changed_lines import ChangedSource
from supervisor.checking.coverage.findings import Findings, Lines, Site
from supervisor.checking.coverage.formats import v8
from supervisor.files.text import decode_text
from supervisor.observe import git
from supervisor.observe.files import content_of
from supervisor.reach.names import is_test_code
from supervisor.text.paths import inside, relative

_HINT = re.compile(
    r"(?:/\*|//)\s*(?:node:coverage|[cv]8)\s+(?:ignore\s+)?(?P<verb>next|start|stop|disable|enable)\b\s*(?P<count>\d*)"
)
# With one of these, the project's code runs where Node cannot see it.
_BROWSER_DRIVER = re.compile(r"/node_modules/(?:@?playwright|cypress|karma|puppeteer|@wdio|selenium|@web/test-runner)")
_REWRITTEN = (
    "The tests ran a compiled form of the code, with no source map to this content. Turn on source maps, or have the "
    "check write an LCOV report into the tree."
)
_IN_BROWSER = "The tests drive a browser, where Node measures nothing. Have the check write an LCOV report."


def collect(dumps: Sequence[Path], site: Site, findings: Findings, *, are_all_tests: bool) -> None:
    """Add what Node's processes left. Unless these `are_all_tests`, a file that none of them loaded may have run."""
    loaded: set[str] = set()
    mapped: set[str] = set()
    for dump_file in dumps:
        try:
            dump = v8.Dump.model_validate_json(dump_file.read_bytes())
        except ValidationError:  # Its process was killed as it wrote.
            continue
        for script in dump.scripts:
            path = _path_at(script.url)
            loaded.add(path)
            if not inside(path, site.tree) or "/node_modules/" in path:
                continue
            cached = dump.maps.get(script.url)
            if cached and cached.data:
                mapped.add(path)
                _add_compiled(script, cached.line_lengths, cached.data, site, findings)
            elif path in site.files:
                _add_plain(script, site.files[path], findings)

    own = [path for path in loaded if inside(path, site.tree) and "/node_modules/" not in path]
    if not are_all_tests or not any(is_test_code(relative(path, site.tree)) for path in own):
        return
    others = [
        path
        for path in site.files
        if inside(path, site.root) and path not in loaded and not is_test_code(relative(path, site.tree))
    ]
    if any(_BROWSER_DRIVER.search(path) for path in loaded):
        findings.obstacles.update(dict.fromkeys(others, _IN_BROWSER))
    elif git.ignored_among(site.tree, [path for path in own if path not in mapped]):  # What git ignores was built.
        findings.obstacles.update(dict.fromkeys(others, _REWRITTEN))
    else:
        findings.never_loaded.update(others)


def _add_plain(script: v8.DumpedScript, file: ChangedSource, findings: Findings) -> None:
    text = (content_of(file.path) or b"").decode(errors="replace")
    lines = v8.lines_of_text(script, text)
    if lines is None:
        findings.obstacles[file.path] = _REWRITTEN
    else:
        _add(lines, file, findings)


def _add_compiled(
    script: v8.DumpedScript, line_lengths: list[int], source_map: v8.SourceMap, site: Site, findings: Findings
) -> None:
    paths = {index: _path_at(url or "") for index, url in enumerate(source_map.sources)}
    changed = {index: site.files[path] for index, path in paths.items() if path in site.files}
    if not changed:
        return
    by_source = v8.lines_by_source(script, line_lengths, source_map.mappings)
    contents = dict(enumerate(source_map.contents or ()))
    for index, file in changed.items():
        if _is_built_from(file, _path_at(script.url), contents.get(index)):
            _add(by_source.get(index, Lines()), file, findings)
        else:
            findings.obstacles[file.path] = "The tests ran a build that is older than this content. Build it anew."


def _is_built_from(file: ChangedSource, built: str, content_in_map: str | None) -> bool:
    if content_in_map is not None:
        return decode_text(content_in_map.encode(errors="replace")) == file.text
    try:
        return os.path.getmtime(built) >= os.path.getmtime(file.path)
    except OSError:  # The check made it, and has cleaned up.
        return True


def _add(lines: Lines, file: ChangedSource, findings: Findings) -> None:
    lines.add(_ignored_lines(file.text), ran=True)
    findings.lines_of(file.path).merge(lines)


def _ignored_lines(text: str) -> set[int]:
    """Those that a comment such as `/* node:coverage ignore next 2 */` or `/* c8 ignore start */` takes out."""
    ignored: set[int] = set()
    is_off = False
    lines = text.split("\n")
    for number, line in enumerate(lines, start=1):
        hint = _HINT.search(line)
        if hint and hint["verb"] == "next":
            count = int(hint["count"][:9] or 1)
            ignored.update(range(number, min(number + count, len(lines)) + 1))
        elif hint:
            is_off = hint["verb"] in ("start", "disable")
        if is_off:
            ignored.add(number)
    return ignored


def _path_at(url: str) -> str:
    """A script's file, without the query by which a test may load it anew. Empty for one of Node's own."""
    if url.startswith("file:"):
        return unquote(urlsplit(url).path)
    if url.startswith("/"):
        return url
    return ""
