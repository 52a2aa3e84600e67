"""Putting the supervisor and a harness in place, checking that they work, and taking them away again.

An install sets up these things:

- The *shim* is the small program that passes a client's hook calls to the daemon. A link at a fixed path leads to it.
- A *hook line* is the shell command, in a client's settings, that calls the shim through that link.
- A *unit* is the file by which a service manager, launchd or systemd, runs the daemon.
- If the user asks for them, the *copies* of a harness's facets and their *stamp*. The `harness` package defines these.

All of them are among the user's own files. So `plan` works out every change before it makes the first, `changes` shows
and makes each one, and `backups` keeps what it takes to undo them. `doctor` tests the *chain* from a hook line through
the shim and the daemon to the log.
"""
