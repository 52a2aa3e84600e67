"""Telling which installed copies a call would change."""

import pytest

from supervisor.events import Write
from supervisor.observe.call_starts import _copies_among

COPIES = ["/c/rules/git.md", "/c/skills/tag/SKILL.md", "/c/rules-old/git.md", "/c/rules/[id].md", "/c/CLAUDE.md"]


@pytest.mark.parametrize(
    ("path", "changed"),
    [
        ("/c/CLAUDE.md", {"/c/CLAUDE.md"}),
        ("/c/rules", {"/c/rules/git.md", "/c/rules/[id].md"}),
        ("/c/rules/[id].md", {"/c/rules/[id].md"}),
        ("/c/rules*/git.md", {"/c/rules/git.md", "/c/rules-old/git.md"}),
        ("/*/skills", {"/c/skills/tag/SKILL.md"}),
        ("/c", set(COPIES)),
        ("/c/rule", set()),
        ("/shop/*.md", set()),
    ],
)
def test_a_delete_finds_the_copies_by_name_folder_or_pattern(path, changed):
    found = _copies_among([Write(path=path, how="delete")], dict.fromkeys(COPIES, "/source"))
    assert {copy for copy, _ in found} == changed
