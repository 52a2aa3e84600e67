import pytest

from supervisor.observe.exclusion import is_excluded
from supervisor.policy.layers import layered, restrict_untrusted
from supervisor.policy.models import policy_from_json
from supervisor.policy.text import parse_policy
from supervisor.text.errors import UserError


def policy(text):
    return parse_policy(text.encode(), "policy.toml", ())


def test_a_project_can_take_back_what_the_user_exempts():
    both = layered({}, policy('exempt = "examples/**"'), policy('exempt = ["!examples/smoke.py", "/*.sh"]'))
    logged = policy_from_json(both.to_json())
    files = ["examples/demo.py", "examples/smoke.py", "run.sh", "bin/run.sh"]
    assert [file for file in files if logged.exempts(f"/shop/{file}", "/shop", "/home/me")] == [
        "examples/demo.py",
        "run.sh",
    ]


def test_an_untrusted_project_exempts_nothing():
    restricted = restrict_untrusted(policy('exempt = "*"'), is_tracked=lambda file: True)
    assert restricted.policy.exempt == ()
    assert restricted.is_partial


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('exempt = ["ok", "a[b"]', "line 1: `exempt` has the invalid pattern `a[b`: a `[` in it is not closed"),
        ("[[guards]]\npath = 'src\\'", "line 2: `path` has the invalid pattern `src\\`: a `\\` in it escapes nothing"),
        ('[[checks]]\ncommand = "a"\ncovers = "[z-a]"', "line 3: `covers` has the invalid pattern `[z-a]`: a range"),
        ('exempt = "{1..2000}"', "its braces give over 1,000 choices"),
        ('exempt = "!"', "`exempt` has a `!` with no pattern behind it"),
        ("exempt = true", "`exempt` should be a list"),
        ('exmpt = "a"', "Did you mean `exempt`?"),
    ],
)
def test_an_invalid_pattern_is_explained(text, message):
    with pytest.raises(UserError) as error:
        policy(text)
    assert message in str(error.value)


def test_a_logged_policy_with_an_invalid_pattern_still_loads():
    assert policy_from_json('{"guards": [{"path": ["a[b"]}]}').guards[0].path == ("a[b",)


def test_a_folder_can_be_taken_back_into_the_log():
    log = policy('[log]\nexclude = ["~/clients/*/", "!~/clients/open/"]').log
    folders = ["/home/me/clients/bank", "/home/me/clients/bank/api", "/home/me/clients/open", "/home/me/shop"]
    excluded = [is_excluded(folder, log.exclude, home="/home/me", session="s") for folder in folders]
    assert excluded == [True, True, False, False]
