"""Plans how a rule that every session loads would come only with its subject, in a way that the client honours.

A rule about files gets `paths:`, and the client loads it once an agent reads or writes such a file. A rule about a
program has no files to go by. It becomes a skill, of which a session pays for only one line until it is invoked.
"""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from supervisor.clients.facet import Facet
from supervisor.files.links import leads_out_of
from supervisor.files.markdown import Document
from supervisor.files.places import bundled, tilde
from supervisor.harness.archive import obstacle_to_moving
from supervisor.harness.scoping import with_scope
from supervisor.harness.stamp import STAMP_FILE, Stamp, sha256_of_file
from supervisor.policy.models import RequiredRead
from supervisor.text.wording import listed

_CLIENT_WITH_SCOPES_AND_SKILLS = "claude"
_UNEDITABLE = "We add it only to text saved as UTF-8, with LF or CRLF line endings and no `paths:` yet."
_RELATIVE_LINK = re.compile(r"\]\((?![a-z]+:|[#/~])")


class NewScope(NamedTuple):
    """The rule stays where it is, and gets `paths:`."""

    patterns: tuple[str, ...]
    files: tuple[Path, ...]  # Real paths: the rule's, and for an installed copy also its source's.
    stamp: Path  # That of the rule's folder, whether or not there is one.

    @property
    def remaining_tokens(self) -> int:
        return 0


class NewSkill(NamedTuple):
    """The rule goes to the archive, and a skill takes its place."""

    path: Path
    text: str
    is_of_a_copy: bool  # The rule was installed from a source, which the skill will not follow.

    @property
    def remaining_tokens(self) -> int:
        """What each session pays for the skill's line in the listing."""
        return Facet(
            str(self.path), "skill", self.path.parent.name, "listed", Document.parse(self.text)
        ).standing_tokens


class ByHand(NamedTuple):
    """We cannot demote it."""

    mend: str  # What the user can do, as a sentence.


Demotion = NewScope | NewSkill | ByHand


def plan_demotion(facet: Facet, subject: RequiredRead) -> Demotion:
    """How to have a facet loaded only when `subject` comes up. Nothing is changed."""
    if facet.delivery == "required":
        return ByHand(f"Give its `[[reads]]` entry in the policy a trigger: `{_as_toml(subject)}`.")
    if facet.imported_by:
        return ByHand(
            f"Take its import out of {tilde(facet.imported_by)}, and make it a rule with `paths:` or a skill."
        )
    harness_folder = Path(facet.path.removesuffix(f"/rules/{facet.name}.md"))
    is_plain_rule = facet.kind == "rule" and str(harness_folder) != facet.path and not facet.plugin
    if not is_plain_rule or facet.clients != (_CLIENT_WITH_SCOPES_AND_SKILLS,):
        entry = f"files = {json.dumps([tilde(facet.path)], ensure_ascii=False)}` and `{_as_toml(subject)}"
        return ByHand(f"Have the client stop loading it, and give the policy a `[[reads]]` entry with `{entry}`.")
    if subject.paths:
        # The client matches nothing to a pattern that starts with `./`.
        patterns = tuple(dict.fromkeys(pattern.removeprefix("./") for pattern in subject.paths))
        return _plan_scope(facet, patterns, harness_folder)
    return _plan_skill(facet, subject.commands, harness_folder)


def _as_toml(subject: RequiredRead) -> str:
    if subject.paths:
        return f"paths = {json.dumps(subject.paths, ensure_ascii=False)}"
    return f"commands = {json.dumps(subject.commands, ensure_ascii=False)}"


def _plan_scope(rule: Facet, patterns: tuple[str, ...], harness_folder: Path) -> Demotion:
    entry = f"`paths: {json.dumps(patterns, ensure_ascii=False)}`"
    files = [Path(os.path.realpath(rule.path))]
    if rule.project and leads_out_of(files[0], Path(rule.project)):
        return ByHand(f"A link leads out of its project, to {tilde(files[0])}. Give it {entry} there.")

    stamp = Stamp.in_folder(harness_folder)
    name = os.path.relpath(rule.path, harness_folder)
    if name in stamp.copies:
        sources = [Path(source) for source in stamp.inputs if source.endswith(f"/{name}")]
        if len(sources) != 1 or sources[0].is_relative_to(bundled("facets")):
            return ByHand(f"It is an installed copy. Give its source {entry}, and install again.")
        if sha256_of_file(files[0]) != stamp.copies[name] or not sources[0].is_file():
            return ByHand("It is an installed copy that has drifted. `supervisor drift` shows what to do first.")
        files.append(Path(os.path.realpath(sources[0])))

    for file in files:
        if not (os.access(file, os.R_OK | os.W_OK) and os.access(file.parent, os.W_OK)):
            return ByHand(f"{tilde(file)} is read-only. Give it {entry} where it is made.")
        if with_scope(file.read_bytes(), patterns) is None:
            return ByHand(f"Give {tilde(file)} {entry} yourself. {_UNEDITABLE}")
    return NewScope(patterns, tuple(dict.fromkeys(files)), harness_folder / STAMP_FILE)


def _plan_skill(rule: Facet, programs: tuple[str, ...], harness_folder: Path) -> Demotion:
    name = re.sub(r"[^a-z0-9]+", "-", f"{rule.name.lower()}-rules").strip("-")
    folder = harness_folder / "skills" / name
    if obstacle := obstacle_to_moving(rule):
        return ByHand(f"It could be a skill, but {obstacle}")
    if os.path.lexists(folder):
        return ByHand(f"Move its text into the skill {tilde(folder)}.")
    if rule.project and leads_out_of(folder, Path(rule.project)):
        return ByHand(f"It could be a skill, but a link leads out of its project, to {os.path.realpath(folder)}.")
    if any(rule.document.imports()) or _RELATIVE_LINK.search(rule.document.body):
        return ByHand("Make it a skill, and mend its links and imports, which start from its present folder.")
    description = f"Our rules for {listed(programs)}. Use it before you run {' or '.join(programs)}."
    frontmatter = f"---\nname: {name}\ndescription: {json.dumps(description, ensure_ascii=False)}\n---\n"
    is_copy = os.path.relpath(rule.path, harness_folder) in Stamp.in_folder(harness_folder).copies
    return NewSkill(folder / "SKILL.md", frontmatter + rule.document.body, is_of_a_copy=is_copy)
