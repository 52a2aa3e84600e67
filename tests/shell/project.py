"""A project at /app that exists only as its package scripts, and short ways to ask about a command in it."""

from supervisor.shell.analysis import analyse
from supervisor.shell.surroundings import Script, Surroundings
from supervisor.shell.verdicts import read_verdicts


class Project(Surroundings):
    def __init__(self, scripts):
        self._scripts = scripts or {}

    def tree_of(self, path):
        return "/app"

    def script(self, folder, launcher, task):
        if task not in self._scripts:
            return None
        return Script(body=self._scripts[task], folder=folder)


def steps_of(command, scripts=None):
    return analyse(command, "/app", Project(scripts)).steps


def check_of(command, scripts=None):
    [check] = [step.check for step in steps_of(command, scripts) if step.check]
    return check


def result_of(command, output, status=0, scripts=None):
    """How the last check of a command line ended."""
    return read_verdicts(steps_of(command, scripts), status, output)[-1]
