"""What the user has done about earlier reports, and what that has saved.

Nothing here trusts that advice was followed. `snapshots` records the harness at each report, `facets` compares those
records with the harness of today, and `hooks` looks at the times of hooks. So an edit by hand counts like one by
`prune`, and what was restored does not count.
"""
