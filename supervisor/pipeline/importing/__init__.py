"""Past sessions, through the same observers, folds and gates as live ones.

An import runs in the command's own process, and hands the daemon finished rows. `importer` picks the passages that the
log lacks, `transcript_observer` observes them, and `imported_session` collects their rows.
"""
