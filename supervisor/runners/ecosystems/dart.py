"""Dart and Flutter."""

from supervisor.runners.vocabulary import Ecosystem, Formatter, Runner

ECOSYSTEM = Ecosystem(
    runners=(Runner(name="dart", kind="test", commands=("dart test", "flutter test"), filter_options="--name"),),
    formatters=(Formatter(command="dart format"),),
)
