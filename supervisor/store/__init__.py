"""The append-only log in SQLite, and all that is kept beside it or made from it.

`log` appends and reads `rows`, in a file that `database` opens. `summaries` counts those rows into tables that can be
rebuilt, and `queries` answers from them. Whole sessions leave the log through `removal`, and travel through `export`
and `team`. `salvage` starts a new log from what can be read of a damaged one.
"""
