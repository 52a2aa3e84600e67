"""What must hold for the rows of every ecosystem, so that a slip in a new one shows at once."""

import importlib
import pkgutil
import re

import pytest

from supervisor.runners import ecosystems
from supervisor.runners.outputs import read_output
from supervisor.runners.registry import ECOSYSTEMS, LAUNCHERS, OUTPUT_FORMATS, RUNNERS
from supervisor.runners.traits import task_command
from supervisor.shell.analysis import analyse

MODULES = [module.name for module in pkgutil.iter_modules(ecosystems.__path__)]
each_ecosystem = pytest.mark.parametrize("name", MODULES)


def ecosystem_named(name):
    return importlib.import_module(f"{ecosystems.__name__}.{name}").ECOSYSTEM


def step_of(command):
    [step] = analyse(command, "/project").steps
    return step


@each_ecosystem
def test_every_module_is_registered(name):
    assert ecosystem_named(name) in ECOSYSTEMS


@each_ecosystem
def test_each_command_of_a_runner_is_recognised_as_that_runner(name):
    for runner in ecosystem_named(name).runners:
        if runner.read_arguments:  # It may need arguments of its own.
            continue
        for command in runner.commands:
            check = step_of(command).check
            assert (check.runner, check.kind) == (runner.name, runner.kind), command


@each_ecosystem
def test_a_suggested_command_would_count_as_a_check_of_its_kind(name):
    for rule in ecosystem_named(name).suggestion_rules:
        assert step_of(rule.command).check.kind == rule.kind, rule.command


@each_ecosystem
def test_a_formatter_formats_when_it_is_told_to_write(name):
    for formatter in ecosystem_named(name).formatters:
        for option in formatter.write_options.split() or [""]:
            assert step_of(f"{formatter.command} {option} .").effect == "formats", formatter.command


@each_ecosystem
def test_the_command_inside_a_wrapper_is_seen(name):
    for wrapper in ecosystem_named(name).wrappers:
        own_operands = "operand " * wrapper.own_operands
        assert step_of(f"{wrapper.command} {own_operands} pytest -q").argv == ("pytest", "-q"), wrapper.command


@pytest.mark.parametrize("launcher", [name for name, launcher in LAUNCHERS.items() if launcher.task_file])
def test_a_suggested_task_is_recognised_as_that_task(launcher):
    check = step_of(task_command(launcher, "lint")).check
    assert (check.launcher, check.task, check.kind) == (launcher, "lint", "lint")


@pytest.mark.parametrize("runner", OUTPUT_FORMATS)
def test_an_output_format_is_consistent(runner):
    output_format = OUTPUT_FORMATS[runner]
    for field, value in output_format._asdict().items():
        if field.endswith("_count") and value:
            assert re.compile(value).groups == 1, field
    assert read_output(output_format, "", single_run=True).says is None
    if output_format.sample_failure:
        assert read_output(output_format, output_format.sample_failure, single_run=True).says == "bad"


def test_a_runner_that_is_looked_for_behind_tasks_has_an_output_format():
    assert [name for name, runner in RUNNERS.items() if runner.rank_in_tasks and not runner.output] == []
