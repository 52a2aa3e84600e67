"""The background service around the pipeline: its socket, its life cycle and its schedule.

`claim` takes its lock, and `service` runs it. `server` reads requests, `operations` dispatches them, and `hooks` passes
each hook through its client's adapter and the pipeline. `control` is the other end of the socket, for commands.
`checks/` serves `supervisor check`.
"""
