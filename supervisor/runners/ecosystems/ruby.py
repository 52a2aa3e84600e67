"""Ruby, with RSpec, Rails and Rake."""

from supervisor.runners.targets import first_file_only
from supervisor.runners.vocabulary import (
    Ecosystem,
    Executor,
    Interpreter,
    Launcher,
    OutputFormat,
    Runner,
    SuggestionRule,
    Wrapper,
)

# `3 examples, 1 failure`. A failure is `rspec ./spec/cart_spec.rb:4 # Cart sums`.
_RSPEC_OUTPUT = OutputFormat(
    success=r"[1-9]\d* examples?, 0 failures(?:, \d+ pending)?$",
    failure=r"\d+ examples?, (?:[1-9]\d* failures?|.* occurred outside)",
    nothing_ran=r"0 examples, 0 failures$",
    failed_item=r"rspec '?(\S+\.rb)\S* # (.+)",
    total_count=r"(\d+) examples?",
    failed_count=r"(\d+) failures?",
    one_summary=True,
)

# `3 runs, 5 assertions, 1 failures, 0 errors, 0 skips`.
_MINITEST_OUTPUT = OutputFormat(
    success=r"[1-9]\d* runs, \d+ assertions, 0 failures, 0 errors",
    failure=r"\d+ runs, \d+ assertions, (?:[1-9]|0 failures, [1-9])",
    nothing_ran=r"0 runs, 0 assertions",
    failed_item=r"(?:bin/)?rails test (\S+\.rb):\d",
    total_count=r"(\d+) runs",
    failed_count=r"(\d+) (?:failures|errors)",
    skipped_count=r"(\d+) skips",
    one_summary=True,
)

ECOSYSTEM = Ecosystem(
    runners=(
        Runner(
            name="rspec",
            kind="test",
            commands=("rspec",),
            output=_RSPEC_OUTPUT,
            manifests=("Gemfile",),
            valued_options="-f --format -r --require --seed -I",
            filter_options="-e --example -t --tag",
            filter_flags="--only-failures",
            rank_in_tasks={"test": 50},
        ),
        Runner(
            name="minitest", kind="test", commands=("rails test",), output=_MINITEST_OUTPUT, filter_options="-n --name"
        ),
        Runner(
            name="rubocop",
            kind="lint",
            commands=("rubocop",),
            output=OutputFormat(
                success=r"\d+ files? inspected, no offenses", failed_item=r"(\S+):\d+:\d+: [EF]: ", one_summary=True
            ),
        ),
        Runner(
            name="ruby -c",
            kind="build",
            commands=("ruby -c", "ruby -wc", "ruby -cw"),
            output=OutputFormat(
                success=r"Syntax OK$", failed_item=r"(?:ruby: )?(\S+):\d+: syntax error", one_summary=True
            ),
            find_targets=first_file_only,
            checks_only_named_files=True,
        ),
    ),
    launchers=(Launcher(program="rake", runs_several=True, idle_options="-T --tasks", task_failed=r"rake aborted!"),),
    wrappers=(Wrapper(command="bundle exec"), Wrapper(command="rbenv exec")),
    interpreters=(Interpreter(program="ruby"),),
    suggestion_rules=(SuggestionRule(marker="Gemfile", needs="*_spec.rb", command="bundle exec rspec", kind="test"),),
    suppression=r"# ?rubocop:disable",
    executors=(Executor(command="ruby", valued_options="-I -r", inline_options="-e"),),
    crash=r"\S+:\d+:in .*\([\w:]+(?:Error|Exception)\)$|.*\(SyntaxError\)$",
    language="ruby",
    also_compiles="c",
    extensions=".rb .rake",
    not_found=r"bundler: command not found|Don't know how to build task",
    misdirected=r"Could not locate Gemfile|No Rakefile found",
)
