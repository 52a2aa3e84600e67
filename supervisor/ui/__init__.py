"""The live board: a process of its own that reads the log, and writes only through the daemon."""
