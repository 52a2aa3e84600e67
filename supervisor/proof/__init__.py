"""The evidence on commits, by content and over all sessions."""
