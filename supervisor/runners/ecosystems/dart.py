"""Dart and Flutter."""

from supervisor.runners.vocabulary import Ecosystem, Executor, Formatter, Runner

ECOSYSTEM = Ecosystem(
    runners=(Runner(name="dart", kind="test", commands=("dart test", "flutter test"), filter_options="--name"),),
    formatters=(Formatter(command="dart format"),),
    executors=(Executor(command="dart run"), Executor(command="dart")),
    language="dart",
    also_compiles="c",
    extensions=".dart",
)
