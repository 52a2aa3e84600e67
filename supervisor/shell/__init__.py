"""What a command line does, and what a check's output says. Pure."""
