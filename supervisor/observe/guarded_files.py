"""Whether the supervisor's own settings are there to be deleted, so that no gate speaks of a file that is not."""

import os
from collections.abc import Iterator

from supervisor.events import UNKNOWN, CallStarted, ContextSeen, FileSeen
from supervisor.observe.files import facts_of
from supervisor.shell.patterns import touches


def look_at_guarded_files(call: CallStarted, context: ContextSeen) -> Iterator[FileSeen]:
    deletions = [write for step in call.steps for write in step.writes if write.how == "delete"]
    if not deletions:
        return
    for path in dict.fromkeys(context.own_settings + context.own_hooks):
        if not any(touches(deletion, path) for deletion in deletions):
            continue
        if os.path.isfile(path) or not os.path.lexists(path):
            yield FileSeen(path=path, digest=facts_of(path).digest)
        else:
            yield FileSeen(path=path, digest=UNKNOWN)  # A folder or a link, which is there all the same.
