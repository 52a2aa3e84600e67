"""Which of its two ways to send Claude Code's agent back from a stop.

After `"decision": "block"` the screen says "Stop hook reported a problem", and keeps that in its footer. Feedback, as
`additionalContext`, has the agent go on just the same, under "Stop hook says". But a client that does not know feedback
would let the stop through, so it is used only where we are sure.
"""

import re

from supervisor.events.activity import Activity, Stop

_OLDEST_TESTED_VERSION = (2, 1, 358)
_RELEASE = re.compile(r"claude-code_(\d{1,9})-(\d{1,9})-(\d{1,9})")


def is_taken_by(activity: Activity) -> bool:
    """Whether this is a stop that a person watches, in a client that goes on after feedback."""
    if activity.moment != "Stop" or activity.unattended:
        return False
    release = _RELEASE.match(activity.release)
    if not release or tuple(map(int, release.groups())) < _OLDEST_TESTED_VERSION:
        return False
    # Another client that was started from this one's shell inherits the variable, but lists no background tasks.
    return any(isinstance(each, Stop) and each.tasks is not None for each in activity.happenings)
