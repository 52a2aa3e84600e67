"""`supervisor run-owed`, which is for the shims alone: they start it when the daemon answers a stop with an order.

Its standard input is a socket, whose other end the shim holds. The order comes as one line, and one byte goes back
when all is done. If that end closes first, the client has killed the shim or its time is up, and the checks are ended.
"""

import os
import select

from supervisor.checking.at_stop.executor import OrderExecutor
from supervisor.checking.at_stop.orders import Order
from supervisor.daemon import control
from supervisor.files.places import Places

_LINK = 0
_DONE = b"."


def run_owed() -> None:
    with open(_LINK, "rb", closefd=False) as link:
        order = Order.model_validate_json(link.readline())
    places = Places.from_environment()
    for result in OrderExecutor(order, os.environ, is_cancelled=_shim_has_gone).results():
        if _shim_has_gone():
            return
        with control.log_writer(places) as ask:
            ask("ran", result.model_dump_json().encode())
    os.write(_LINK, _DONE)


def _shim_has_gone() -> bool:
    readable, _, _ = select.select([_LINK], [], [], 0)  # It sends nothing after the order.
    return bool(readable)
