"""Putting the supervisor in place, and taking it away again."""
