"""The harness of a user: its facets, and what they cost."""
