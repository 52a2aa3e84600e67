"""The deadline of a hook, from what its request tells of its shim."""

from supervisor.daemon.protocol import Request
from supervisor.events import SessionStarted
from supervisor.events.activity import Activity
from supervisor.pipeline.deadline import Deadline, deadline_of_hook


def deadline_for(request: Request, activity: Activity) -> Deadline:
    starts_a_session = SessionStarted in map(type, activity.happenings)
    return deadline_of_hook(request.seconds_spent(), waits_long=starts_a_session or request.awaited_the_daemon)
