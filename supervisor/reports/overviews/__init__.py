"""Where each session stands, for `sessions`, `status`, the status line and the board.

An `overview.Overview` is a small value, which `describing` makes from a session's state, with the debt that `verify`
gives. The daemon does that for the sessions in its memory. Any other process asks a `source.OverviewSource`, which
folds only the rows that are new to it, and keeps what it has worked out in `session_cache`.

Silence changes a state too, and no event tells of that. So an overview is stored as of its session's last event, and
`Overview.as_of` ages it when it is read.
"""
