"""The daemon's part in `supervisor check`. It never runs a project's command.

`instructing` tells that command what to do next. When the checks have ended, `delivery` sends their session to
`intake`, which logs it. Where the socket is out of reach, it goes by way of `waiting_files` and `vetting`.
"""
