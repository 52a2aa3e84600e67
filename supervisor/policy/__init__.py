"""The policy: its models, its text form, and how the user's and a project's are layered."""
