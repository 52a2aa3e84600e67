"""Taking the environment's secrets out of what a check has printed.

A failing test may print one with no label, and then the log's redaction cannot know it. Only the process that runs the
check has the environment, so it is done there, before the output goes anywhere else.
"""

import os
import re
from collections.abc import Mapping

# A shorter value may as well be a word of the output, and so may one such as `postgres`. Verdicts rest on those.
_SHORTEST_SECRET = 8
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{,11}")


def without_secrets_of(environment: Mapping[str, str], output: str) -> str:
    """Mask the values of those variables that look like secrets."""
    printed = {name: value for name, value in environment.items() if _may_be_secret(value) and value in output}
    if not printed:
        return output
    # These are slow to import, and an output seldom holds more of the environment than its folders.
    from supervisor.text.secrets import secret_spans
    from supervisor.text.secrets.values import MASK

    secrets = {value for name, value in printed.items() if secret_spans(f"{name}={value}")}
    for secret in sorted(secrets, key=len, reverse=True):  # The longest first, since one may hold another.
        output = output.replace(secret, MASK)
    return output


def _may_be_secret(value: str) -> bool:
    return len(value) >= _SHORTEST_SECRET and not _PLAIN_WORD.fullmatch(value) and not os.path.isdir(value)
