"""A harness's static faults: those of how its parts reach an agent. General syntax is agnix's job."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from supervisor.clients.facet import Facet
from supervisor.files.markdown import Document
from supervisor.files.places import tilde
from supervisor.harness.layers import INLINED, inlined_by
from supervisor.harness.references import referrers
from supervisor.harness.twins import twins
from supervisor.observe.files import text_of
from supervisor.text.paths import absolute, upwards

MAX_AGENT_LINES = 100
MAX_INDEX_LINES = 100
MAX_INSTRUCTION_LINES = 200
LIKELY_MILLISECONDS = 1000
CODE_SPAN = re.compile(r"`+[^`]*`+")
LINK = re.compile(r"\[[^\]]*\]\(<?([^)\s>#?]+)[^)]*\)")
OWN_PATH = re.compile(r"\{\{ *harness *\}\}/([\w./-]*[\w/])")
PLACEHOLDER = re.compile(r"[:{}<>$*\\[\]]|\.\.\.|^/|path/to|\b(?:your|example|foo|xxx|NNNN)\b", re.IGNORECASE)
IS_FILE = re.compile(r"[^@]*\.(?:md|mdx|txt|json|toml|ya?ml)")
HOME_PATH = re.compile(r"(?:^|(?<=[\s(`\"']))~/(?:\.claude/[\w./-]*|[\w./-]*\w\.\w+)")
NORM = re.compile(r"^\W*(?:\d+\. )?\W*(?i:always|never|do not|don't|you must)\b|\b(?:MUST|NEVER|ALWAYS)\b")
NAMES_A_RULE = re.compile(r"\brule: *\S|\w-\w+ rule\b|\brules/[\w/-]+\.md|\binfrastructure\b", re.IGNORECASE)


class Finding(NamedTuple):
    path: str
    line: int
    rule: str
    message: str


def lint(facets: Sequence[Facet], layers: Sequence[str] = ()) -> list[Finding]:
    """`layers` are further folders in which a reference may have its target."""
    own = [replace(facet, document=without_inlined(facet.document)) for facet in facets]
    found = [finding for facet in own for check in CHECKS for finding in check(facet)]
    found += (finding for facet in own for finding in dead_references(facet, layers))
    return sorted({*found, *scoped_dependencies(own), *copied_bodies(own), *hooks_without_a_rule(own)})


def without_inlined(document: Document) -> Document:
    return Document.parse(INLINED.sub("", document.text)) if "<!-- inlined" in document.text else document


def is_index(facet: Facet) -> bool:
    heading = next((line for _, line in facet.document.prose() if line.startswith("# ")), "")
    says_so = facet.name in ("index", "index.md") or heading.lower().endswith("index")
    return facet.kind in ("instructions", "rule") and says_so


def broken(facet: Facet) -> Iterator[Finding]:
    if cause := facet.problem or facet.unreachable:
        rule = (
            "hook-script" if facet.is_entry else "frontmatter" if re.search("frontmatter|`", cause) else "unreachable"
        )
        yield Finding(facet.path, facet.line, rule, f"{cause[0].upper()}{cause[1:]}.")


def timeouts(facet: Facet) -> Iterator[Finding]:
    if facet.timeout and facet.timeout >= LIKELY_MILLISECONDS:
        message = (
            f"A timeout is in seconds, so this is {facet.timeout / 60:,.0f} minutes. Write {facet.timeout / 1000:g}."
        )
        yield Finding(facet.path, facet.line, "hook-timeout", message)


def agent_faults(facet: Facet) -> Iterator[Finding]:
    if facet.kind != "agent":
        return
    for line, name in facet.document.imports():
        if IS_FILE.fullmatch(name):
            yield Finding(facet.path, line, "agent-import", f"`@{name}` is not expanded in an agent. Inline its text.")
    for line, text in facet.document.prose():
        # In a command, the shell expands it.
        for path in HOME_PATH.findall(CODE_SPAN.sub(lambda span: "" if " " in span[0] else span[0], text))[:1]:
            yield Finding(facet.path, line, "home-path", f"A subagent's file tools want an absolute path, not {path}.")


def norms(facet: Facet) -> Iterator[Finding]:
    for line, text in facet.document.prose() if is_index(facet) else ():
        if NORM.search(text):
            yield Finding(facet.path, line, "index-norm", "An index only points. Move this norm into a rule.")


def size(facet: Facet) -> Iterator[Finding]:
    limits = {"agent": MAX_AGENT_LINES, "instructions": MAX_INSTRUCTION_LINES}
    limit, lines = MAX_INDEX_LINES if is_index(facet) else limits.get(facet.kind), facet.document.body.count("\n")
    if limit and lines > limit:
        message = f"{lines:,} lines, over {limit}. Move procedure into a skill, and reference into knowledge."
        yield Finding(facet.path, 1, "oversized", message)


CHECKS: tuple[Callable[[Facet], Iterator[Finding]], ...] = (broken, timeouts, agent_faults, norms, size)


def is_own(link: str) -> bool:
    """One that climbs out to anything but a page is about the user's project, which we may not have."""
    return link.endswith(".md") if link.startswith("../") else bool(re.search(r"\.\w{1,5}$|/", link))


def dead_references(facet: Facet, layers: Sequence[str]) -> Iterator[Finding]:
    document = facet.document
    named = [(document.line_of(key), name) for key, name in inlined_by(document)] if facet.kind == "agent" else []
    for line, text in document.prose():
        named += [(line, path) for path in OWN_PATH.findall(text)]
        links = (unquote(link) for link in LINK.findall(CODE_SPAN.sub("", text)) if not PLACEHOLDER.search(link))
        named += [(line, link) for link in links if is_own(link) and not text.lstrip().startswith(">")]
    if facet.delivery == "always":
        named += [(line, name) for line, name in document.imports() if IS_FILE.fullmatch(name)]
    # Authors write paths from the file, from the harness's root and from the project's.
    starts = (os.path.dirname(path) for path in (facet.path, os.path.realpath(facet.path)))
    folders = [*(folder for start in starts for folder in list(upwards(start))[:5]), *layers]
    for line, name in named:
        if not any(os.path.exists(absolute(name, folder, str(Path.home()))) for folder in folders):
            yield Finding(facet.path, line, "dead-reference", f"{name} does not exist. Mend or remove the reference.")


def scoped_dependencies(facets: Sequence[Facet]) -> Iterator[Finding]:
    for rule, users in referrers([facet for facet in facets if facet.scope or facet.kind == "agent"]).items():
        # What the install copies into an agent needs no loading.
        agents = [
            user
            for user in users
            if user.kind == "agent" and not any(map(rule.path.endswith, user.document.values("inline")))
        ]
        if rule.scope and agents:
            message = f"The agent {agents[0].name} depends on this rule, which `paths:` may keep from loading."
            yield Finding(rule.path, rule.document.line_of("paths"), "scoped-dependency", message)


def copied_bodies(facets: Sequence[Facet]) -> Iterator[Finding]:
    for first, second, share in twins(facets, likeness=0.9, of_smaller=True):
        original, copy = sorted((first, second), key=lambda facet: facet.tokens)
        message = f"It repeats {share:.0%} of {tilde(original.path)}. Keep the text in one place."
        yield Finding(copy.path, 1, "copied-body", message)


def hooks_without_a_rule(facets: Sequence[Facet]) -> Iterator[Finding]:
    written = "\n".join(facet.document.text for facet in facets if not facet.is_entry)
    for hook in (facet for facet in facets if facet.enforces and not facet.problem):
        own = "\n".join([hook.document.text, *(text_of(script) or "" for script in hook.scripts)])
        if hook.document.text and not (
            NAMES_A_RULE.search(own) or any(Path(each).stem in written for each in hook.scripts)
        ):
            message = "This hook names no rule, and no rule names it. Add `# rule: NAME` or `# infrastructure` to it."
            yield Finding(hook.path, hook.line, "hook-without-rule", message)
