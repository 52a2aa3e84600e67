"""The policy's `run_checks`: running what a session owes when it stops, in place of a refusal.

Theory of operation
-------------------

The daemon knows what a session owes, and only the shim has that session's environment. So the daemon answers the stop
with an order (`ordering`). The shim starts the `executor`, which runs each command and sends back its result. `orders`
has both messages. The environment never leaves the client's own processes, and the daemon runs no check.

A stop that gets an order is not logged. Its shim asks again after the runs, and the gates then judge it as any other.
So a replay needs to know nothing of this.
"""
