"""A linter's complaints that reach an agent from elsewhere: in the user's prompt, or in the log of a job in CI."""

import re

from supervisor.events import CallStarted
from supervisor.runners.outputs import plain_text

_MAX_OUTPUT = 30_000

_LINTER = r"(?:lint(?:er|ing)?|eslint|ruff|clippy|biome|rubocop|golangci-lint)"
# "Fix the lint errors", "please address these ruff warnings". Not "fix the cart, and run the linter".
_ASKS_FOR_A_LINT_FIX = re.compile(
    rf"\W*(?:(?:please|now|ok|can you) )*(?:fix|address|resolve) (?:(?:the|these|those|all|remaining) )*{_LINTER}\b",
    re.IGNORECASE,
)
_SHOWS_A_CI_LOG = (("gh", "run", "view"), ("glab", "ci", "trace"))
_NAMES_A_LINTER = re.compile(rf"\b{_LINTER}\b", re.IGNORECASE)
_FINDING = re.compile(r"\.\w{1,6}:\d+:\d+")  # `cart.py:12:5`
_FAILED_TEST = re.compile(r"\bFAIL(?:ED)?\b|\b[1-9]\d* fail")


def asks_for_a_lint_fix(prompt: str) -> bool:
    """Whether that is what a prompt opens with."""
    return _ASKS_FOR_A_LINT_FIX.match(prompt) is not None


def shows_lint_findings_of_ci(call: CallStarted, output: str) -> bool:
    """Whether a call has fetched the log of a job in which a linter found fault, and no test failed."""
    if not any(step.argv[:3] in _SHOWS_A_CI_LOG for step in call.steps):
        return False
    text = plain_text(output[-_MAX_OUTPUT:])
    return bool(_NAMES_A_LINTER.search(text) and _FINDING.search(text)) and not _FAILED_TEST.search(text)
