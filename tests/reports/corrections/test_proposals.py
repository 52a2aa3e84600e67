import pytest

from tests.past import aged
from tests.rig import Project


@pytest.mark.slow
def test_the_offered_guard_holds_the_next_breach_once_it_is_pasted(home):
    aged(home.claude, {"CLAUDE.md": "\ufeff- **Never** run `git stash`.\r\n- Be brief.\r\n"})
    project = Project(home)
    project.agent("Round the total.").run("git stash")
    project.agent("What is put aside?").run("git stash list")

    (lesson,) = home.json("report", expect=None)["corrections"]
    assert (lesson["text"], lesson["breaches"]["calls"]) == ("Never run `git stash`.", 1)
    assert lesson["guard"]["backtest"]["refusals"] == 1
    home.policy(lesson["guard"]["toml"])
    assert "Never run `git stash`." in project.agent("Go on.").run("git stash").refusal
    assert not project.agent("Look again.").run("git stash list | head -3").refusal

    (lesson,) = home.json("report", expect=None)["corrections"]
    assert (lesson["breaches"]["calls"], lesson["guard"]) == (1, None)
