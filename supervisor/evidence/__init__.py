"""What a change owes, and what vouches for it. Pure."""
