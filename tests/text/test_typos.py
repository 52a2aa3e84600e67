import pytest

from supervisor.cli.commands import SUMMARIES
from supervisor.events import MODES
from supervisor.gates import DEFAULT_MODES
from supervisor.policy.models import Policy
from supervisor.text.typos import closest, typo_hint

KEYS = Policy.model_fields


@pytest.mark.parametrize(
    ("word", "known", "guess"),
    [
        ("dney", MODES, "deny"),
        ("DENY", MODES, "deny"),
        ("block", MODES, None),
        ("on", MODES, None),
        ("", MODES, None),
        ("gaurds", KEYS, "guards"),
        ("runChecks", KEYS, "run_checks"),
        ("max-check-second", KEYS, "max_check_seconds"),
        ("handoff", KEYS, "handoff_after_calls"),
        ("ignore", KEYS, None),
        ("hooks", KEYS, None),
        ("shell", DEFAULT_MODES, "shell-guard"),
        ("verify-before-push", DEFAULT_MODES, "verify-before-publish"),
        ("verify-before-merge", DEFAULT_MODES, None),
        ("verify", DEFAULT_MODES, None),
        ("staus", SUMMARIES, "status"),
        ("run", SUMMARIES, None),
        ("update", SUMMARIES, None),
    ],
)
def test_only_a_close_word_is_guessed(word, known, guess):
    assert closest(word, known) == guess


def test_without_a_guess_the_choices_are_named():
    assert typo_hint("block", MODES) == "Known: off, watch, warn, ask and deny."


def test_commands_and_options_get_the_same_care(home):
    assert "Did you mean" not in home.cli("run", expect=2)
    assert "Did you mean" not in home.cli("rooms", "clean", expect=2)
    assert "--source" not in home.cli("install", "--force", expect=2)
    assert "--apply" in home.cli("install", "--aply", expect=2)
