"""All that the board shows of one session: its turns, changed files, checks and objections.

`session.SessionDetails` folds a session's records as they come, and gives out one `Excerpt` of each list at a time.
`source` keeps those of the sessions that were looked at lately, so a page that is open costs only its new events.
"""
