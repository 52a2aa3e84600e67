"""The list of commands, grouped and ordered as `supervisor --help` shows them.

A command is a module here that has its name (`import_.py` for `import`, which is a keyword) and a Typer `app`, plus
one line in the table below. The docstring of its function is its own `--help`.
"""

from typing import NamedTuple


class CommandGroup(NamedTuple):
    """The commands that serve one purpose."""

    heading: str
    summaries: dict[str, str]  # By command. A summary of up to 65 characters fits on a line of 80 columns.


COMMAND_GROUPS = (
    CommandGroup(
        heading="Get started",
        summaries={
            "demo": "Watch the gates at work, without touching anything of yours.",
            "install": "Connect your coding clients, and start the daemon.",
            "doctor": "Check that everything is connected, and say what to fix.",
            "init": "Give this project a policy file and a knowledge folder.",
            "uninstall": "Disconnect your coding clients. Your log stays.",
        },
    ),
    CommandGroup(
        heading="See what your agents did",
        summaries={
            "sessions": "Show what each session is doing and what it owes.",
            "ui": "Watch all your sessions live, in a browser.",
            "replay": "Show what a session did, and the reason for each decision.",
            "import": "Read past sessions into the log.",
        },
    ),
    CommandGroup(
        heading="Prove your work",
        summaries={
            "check": "Run the checks that the work tree's changes owe.",
            "verify": "Say whether a session's edits, or a branch, passed their checks.",
            "receipt": "Keep the evidence on a commit in a git note, for CI.",
        },
    ),
    CommandGroup(
        heading="Control the gates",
        summaries={
            "why": "Explain the last refusal: the facts, and your ways out.",
            "dismiss": "Mark a refusal as wrong, for one session or for good.",
            "policy": "Show the policy in force here, and where each value comes from.",
            "explain": "Show what the gates would say to a shell command.",
            "pause": "Let the gates only watch for a while.",
            "resume": "End every pause.",
            "trust": "Let a project's policy apply in full, and its commands run.",
            "backtest": "Show what another policy would have decided in past sessions.",
        },
    ),
    CommandGroup(
        heading="Look after your rules, skills and agents",
        summaries={
            "report": "Show which of them earn their place, and which to remove.",
            "prune": "Move unused ones to an archive, or bring them back.",
            "lint": "Find faults in their files, such as dead links.",
            "adopt": "Turn the harness that you have into sources, for all clients.",
            "drift": "Show what no longer matches what was installed or declared.",
            "leaks": "Find your private details in files before you publish them.",
        },
    ),
    CommandGroup(
        heading="Organise larger work",
        summaries={
            "rooms": "Give each task a folder, and see which are really done.",
            "pipeline": "Take work through phases, each with conditions to meet.",
        },
    ),
    CommandGroup(
        heading="Run the daemon",
        summaries={
            "status": "Say whether the daemon runs, and which sessions are live.",
            "start": "Start the daemon in the background.",
            "stop": "Stop the daemon until you start it again.",
            "daemon": "Run the daemon in the foreground.",
        },
    ),
    CommandGroup(
        heading="Manage your data",
        summaries={
            "export": "Print sessions as JSON Lines, which `import` reads back.",
            "forget": "Erase a session for good.",
            "sync": "Copy the log to your team's PostgreSQL database.",
        },
    ),
)

SUMMARIES = {name: summary for group in COMMAND_GROUPS for name, summary in group.summaries.items()}
