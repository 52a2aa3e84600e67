"""The answers that the rules of evidence get about a runner."""

import pytest

from supervisor.events import Check
from supervisor.runners import traits
from supervisor.runners.registry import ANY_MANIFEST


def test_a_task_or_a_configured_command_has_no_special_traits():
    runner = "./smoke.sh"
    assert traits.manifests_of(runner) == ANY_MANIFEST
    assert not traits.is_compiler(runner)
    assert not traits.checks_only_named_files(runner)
    assert not traits.prints_one_summary(runner)
    assert not traits.prints_summary_per_package(runner)
    assert not traits.names_only_unbuilt_packages(runner, ["example.com/cart"])


def test_go_names_a_package_where_its_tests_do_not_build():
    assert traits.names_only_unbuilt_packages("go", ["example.com/cart"])
    assert not traits.names_only_unbuilt_packages("go", ["example.com/cart", "TestSum/a.b"])
    assert not traits.names_only_unbuilt_packages("go", [])


def test_only_a_flag_for_slow_tests_counts_as_one():
    assert traits.only_skips_slow_tests("-short")
    assert not traits.only_skips_slow_tests("-run TestSum")
    assert not traits.only_skips_slow_tests("")


@pytest.mark.parametrize(
    ("check", "command"),
    [
        (Check(runner="go", kind="test"), "go test ./..."),
        (Check(runner="vitest", kind="test"), "vitest run"),
        (Check(runner="vitest", kind="test", launcher="pnpm", task="unit"), "pnpm run unit"),
        (Check(runner="lint", kind="lint", launcher="make", task="lint"), "make lint"),
    ],
)
def test_the_command_that_runs_all_of_a_check(check, command):
    assert traits.whole_command_of(check) == command
