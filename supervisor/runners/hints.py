from supervisor.runners import registry, traits  # BRIDGE

# Call traits.command_hints_for(path), is_compiler(runner), checks_only_named_files(runner)  # BRIDGE
# and only_skips_slow_tests(option) in place of these four.  # BRIDGE
RUNNER_HINTS = {ext: eco.command_hints for eco in registry.ECOSYSTEMS for ext in eco.extensions.split()}  # BRIDGE
COMPILERS = tuple(filter(traits.is_compiler, registry.RUNNERS))  # BRIDGE
SHELL_CHECKERS = tuple(filter(traits.checks_only_named_files, registry.RUNNERS))  # BRIDGE
SKIP_SLOW_TESTS = "-short"  # BRIDGE
