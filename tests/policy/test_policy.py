import pytest

from supervisor.gates import DEFAULT_MODES
from supervisor.policy.text import parse_policy
from supervisor.text.errors import UserError
from tests.rig import RULES, Project, eventually, save_until_noticed

GUARD = '[[guards]]\ncommand = "make deploy"\nmessage = "Not from here."\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('on_failur = "open"', "line 1: unknown key `on_failur`. Did you mean `on_failure`"),
        (f'{RULES}\n[[reads]]\nfile = ["a"]', "line 5: unknown key `file`. Did you mean `files`"),
        ('\n[gates.read-befor-edit]\nmode = "deny"', "line 2: unknown gate `read-befor-edit`. Did you mean `read-b"),
        ('[gates.shell-guard]\nmode = "Deny"', "line 2: `mode` cannot be `Deny`. Did you mean `deny`"),
        ('[[checks]]\ncommand = "a"\nexpect = { contians = "b" }', "line 3: unknown validator `contians`. Did you"),
        ('[[checks]]\ncommand = "a"\nexpect = {}', "line 3: `expect` would pass everything"),
        ('[[guards]]\ncontent = "("', "line 2: `content` is not a regular expression"),
        ('[reads]\nfiles = ["a"]', r"Write \[\[reads\]\]"),
        ("\n\nmode = deny", "line 3: not valid TOML"),
    ],
)
def test_an_error_names_the_line_and_the_mend(text, message):
    with pytest.raises(UserError, match=f"^policy.toml.*{message}"):
        parse_policy(text.encode(), "policy.toml", DEFAULT_MODES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_policy_as_editors_save_it(encoding, newline):
    content = RULES.replace("\n", newline).encode(encoding)
    assert parse_policy(content, "policy.toml", DEFAULT_MODES).reads[0].files == ("docs/rules.md",)


def test_a_broken_policy_leaves_the_last_good_one_even_over_a_restart(home):
    home.policy(GUARD)
    agent = Project(home).agent()
    home.policy(GUARD.replace("message", "mesage"))
    home.kill()
    heard = agent.propose("make deploy")
    assert "Not from here." in heard.refusal
    assert heard.to_user.startswith("supervisor: ~/.config/supervisor/policy.toml")
    assert "Did you mean `message`? The last good version stays" in heard.to_user
    assert "last good version" not in agent.propose("make deploy").to_user
    assert "mesage" in home.cli("status")


def test_the_watcher_prepares_replies_for_a_new_policy(home):
    def save_atomically(setting):
        draft = home.places.config / "draft"
        draft.write_text(f'on_failure = "{setting}"\n')
        draft.replace(home.places.policy)

    def would_refuse():
        return "deny" in (home.places.state / "replies-claude").read_text()

    home.cli("start")
    save_atomically("closed")
    save_until_noticed(home.places.policy, would_refuse)
    save_atomically("open")
    eventually(lambda: not would_refuse())
    save_atomically("closed")
    eventually(would_refuse)


def test_a_cloned_policy_can_only_require_tracked_files_until_it_is_trusted(project, shared_home):
    loose = '[gates.shell-guard]\nmode = "off"\n[[reads]]\nfiles = ["~/.gitconfig", "untracked.md"]\n'
    project.commit({".supervisor.toml": RULES + GUARD + loose})
    project.write({"untracked.md": "Mine.\n"})
    agent = project.agent()
    assert "supervisor trust" in agent.greeting.to_user
    assert "Read docs/rules.md first" in agent.change().refusal
    agent.read("docs/rules.md")
    assert not agent.propose("make deploy")
    assert agent.propose("git push --force").question

    shared_home.cli("trust", cwd=project.path)
    project.shell("git worktree add -q ../other")
    for each in (agent, project.agent(folder="../other")):
        assert "Not from here." in each.propose("make deploy").refusal

    project.write({".supervisor.toml": GUARD + "# changed\n"})
    assert not agent.propose("make deploy").refusal
