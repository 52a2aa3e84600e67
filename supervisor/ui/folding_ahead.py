"""Folding long live sessions before anyone opens their page, which would otherwise take a second or more."""

import contextlib
import threading
import time

from sqlalchemy.exc import DBAPIError

from supervisor.files.places import Places
from supervisor.reports.details.source import DetailSource
from supervisor.store.guest import GuestReader
from supervisor.text.errors import UserError
from supervisor.ui.monitor import Monitor

_SECONDS_BETWEEN_ROUNDS = 5.0


def start_folding_ahead(details: DetailSource, places: Places, monitor: Monitor) -> None:
    threading.Thread(target=_fold_ahead, args=(details, places, monitor), daemon=True).start()


def _fold_ahead(details: DetailSource, places: Places, monitor: Monitor) -> None:
    last_round: dict[str, int] = {}
    while not monitor.is_stopping:
        positions = {overview.id: overview.position for overview in monitor.snapshot.log.live}
        grown = [session for session, position in positions.items() if position != last_round.get(session)]
        last_round = positions
        if grown:
            # Whatever is wrong with the log or a session, its page says so when it is opened.
            with contextlib.suppress(DBAPIError, UserError, ValueError), GuestReader.open(places.database) as log:
                for session in grown:
                    details.fold_ahead(log, session)
        time.sleep(_SECONDS_BETWEEN_ROUNDS)
