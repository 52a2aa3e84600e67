"""The service that owns the log, and the means to talk to it."""
