"""Runs the command as `python -m supervisor`, which is how a command starts the daemon."""

from supervisor.cli import main

main()
