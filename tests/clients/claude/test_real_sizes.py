"""Our sizes of facets, against what the real Claude Code sends to a scripted model."""

import json

import pytest

from supervisor.text.wording import tokens_in
from tests.past import aged, facet
from tests.rig import Project

pytestmark = [pytest.mark.slow, pytest.mark.end_to_end]

WORDS = "count the cents twice "
HARNESS = {
    "CLAUDE.md": WORDS * 200,
    "rules/till.md": WORDS * 100,
    "skills/brief/SKILL.md": facet("brief", description=WORDS * 10),
    "skills/wordy/SKILL.md": facet("wordy", description=WORDS * 200),
    "skills/manual/SKILL.md": facet("manual", description=WORDS * 50, **{"disable-model-invocation": "true"}),
    "agents/aide.md": facet("aide", description=WORDS * 20),
}


def test_a_harness_adds_to_a_request_what_the_report_says(home, claude):
    shop = Project(home)

    def tokens_sent():
        [request] = claude(shop, {"Say hello.": ["Hello."]}).requests
        return tokens_in(json.dumps(request, ensure_ascii=False))

    bare = tokens_sent()
    aged(home.claude, HARNESS)
    added = tokens_sent() - bare
    home.cli("import")
    report = home.json("report", expect=None)
    [project] = report["projects"]
    assert (project["sent"]["requests"], project["absent_tokens"]) == (2, 0)
    assert project["standing_tokens"] == pytest.approx(added, rel=0.1)
    assert sum(row["standing_tokens"] for row in report["facets"]) == pytest.approx(added, rel=0.1)
