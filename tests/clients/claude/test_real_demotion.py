"""The real Claude Code honours what `prune --demote` writes."""

import json

from tests.rig import Project, write


def test_demoted_rules_come_only_with_their_subject(home, claude):
    shop = Project(home, {"infra/main.tf": "# Empty.\n"})
    rules = {"terraform.md": "\ufeffName it in snake case.\r\n".encode(), "gh.md": "Fill in `gh pr create` whole.\n"}
    write(home.claude / "rules", rules)
    home.cli("prune", "--demote", "terraform", "gh", "--apply")
    turns = [[["Read", {"file_path": str(shop.path / "infra/main.tf")}]], [["Skill", {"skill": "gh-rules"}]], "Done."]
    sent = [json.dumps(request) for request in claude(shop, {"Look around.": turns}).requests]
    assert "Use it before you run gh." in sent[0]
    assert ["in snake case" in request for request in sent] == [False, True, True]
    assert ["Fill in `gh pr create`" in request for request in sent] == [False, False, True]
