"""The append-only log, and the summaries that can be rebuilt from it."""
