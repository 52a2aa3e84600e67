import pytest

from supervisor.gates import DEFAULT_MODES
from supervisor.policy.text import parse_policy
from supervisor.text.errors import UserError


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('colour = "red"', "line 1: unknown key `colour`. Known: on_failure, on_unknown, "),
        ('[gates.scatter]\nmode = "block"', "line 2: `mode` cannot be `block`. It takes off, "),
        ('[gates.lint]\nmode = "off"', "line 1: unknown gate `lint`. Known: required-reads, "),
        ('[gates.scatter]\nexempt = "docs/"', "line 2: `exempt` is no key of this table. Move it to the top"),
        ('[[guards]]\ncommand = "a"\nbranch = "main|master"', "line 3: `branch` has `main|master`, which names no"),
    ],
)
def test_a_mistake_that_is_no_typo_gets_no_guess(text, message):
    with pytest.raises(UserError) as raised:
        parse_policy(text.encode(), "policy.toml", DEFAULT_MODES)
    assert message in str(raised.value)


def test_the_user_hears_of_a_fault_by_the_files_short_name(agent, policy, monkeypatch):
    monkeypatch.setenv("HOME", str(agent.home.path))
    policy('colour = "red"')
    assert " ~/.config/supervisor/policy.toml, line 1" in agent.propose("ls").to_user
