"""Hooks that name no session. They cannot be logged, so they are counted, and a call still meets the guards.

The other gates rest on what a session has done before, and would accuse an agent of whom we know nothing.
"""

import json
import time
from collections import Counter
from pathlib import Path

from supervisor.clients.adapter import Activity, Adapter, BadPayload, Speech, ToolUse
from supervisor.clients.payloads import load_payload
from supervisor.daemon.hook_deadline import deadline_for
from supervisor.daemon.protocol import Request
from supervisor.events import Decision
from supervisor.gates import own_guards, protected_paths, shell_guard
from supervisor.observe.exclusion import is_excluded
from supervisor.pipeline import Answer, Pipeline
from supervisor.pipeline.arrivals import Arrival
from supervisor.pipeline.engine import Engine
from supervisor.pipeline.hook_observers import LiveObserver
from supervisor.store.log import Log

_STAND_IN = "sessionless"  # The id of the session in the log in memory.
_GUARDS = (shell_guard.GATE.name, protected_paths.GATE.name, own_guards.GATE.name)
_NOT_LOGGED = "supervisor: this call came with no session id, so it is not logged. See `supervisor doctor`."


class SessionlessHooks:
    """Counts such hooks, and judges each call among them as the first of a session that is then thrown away."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.counts: Counter[str] = Counter()  # By the name of the client, since the daemon's start.

    async def reply_of_guards(self, request: Request, client: Adapter) -> bytes:
        """Return what the hook is to print if the guards hold its call up, and else nothing."""
        activity = _call_in(request, client)
        if activity is None or self._is_excluded(activity):
            return b""
        deadline = deadline_for(request, activity)
        answer = await self._judge(Arrival(activity, client, time=time.time(), deadline=deadline))
        if answer is None:
            return b""
        objections = tuple(objection for objection in answer.decision.objections if objection.gate in _GUARDS)
        speech = Speech.of(Decision(objections=objections), answer.subject)
        if not speech.refusal and not speech.question:
            return b""
        return client.reply(activity, Speech(refusal=speech.refusal, question=speech.question, to_user=_NOT_LOGGED))

    def _is_excluded(self, activity: Activity) -> bool:
        patterns = tuple(self._engine.policies.user_policy().log.exclude)
        return is_excluded(activity.cwd, patterns, home=self._engine.home, session=activity.session)

    async def _judge(self, arrival: Arrival) -> Answer | None:
        real = self._engine
        with Log.open(None) as log:
            engine = Engine(real.places, log, real.worker, home=Path(real.home), hook_files=real.hook_files)
            engine.global_state = real.global_state
            engine.policies = real.policies
            try:
                return await Pipeline(LiveObserver(engine), engine.sessions).run(arrival)
            finally:
                engine.jobs.cancel_all()


def _call_in(request: Request, client: Adapter) -> Activity | None:
    """Return a payload's activity, under an id of ours, if it announces a call."""
    try:
        members = load_payload(request.body).raw | {"session_id": _STAND_IN}
        activity = client.parse(json.dumps(members).encode(), request.fields)
    except BadPayload:
        return None
    if not any(isinstance(happening, ToolUse) for happening in activity.happenings):
        return None
    activity.unattended = activity.unattended or request.is_unattended
    return activity
