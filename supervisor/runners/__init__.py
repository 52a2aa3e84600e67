"""What we know of each ecosystem's tools: which commands check code, and how to read what they print. Pure.

The knowledge is data, in `ecosystems/`: one module for Python, one for Go, and so on. The other modules apply it, and
treat no tool specially.

    vocabulary   the types of that data, with every field explained
    registry     the list of ecosystems, and tables that are derived from it
    recognition  is this command a check or a formatter, and what does it select?
    tasks        which task does `npm test` or `make check` run?
    file_kinds   is this file code, configuration or prose?
    outputs      what does a check's output say?
    traits       what the rules of evidence need to know about a runner

To add an ecosystem
-------------------

1. Write a module in `ecosystems/`. `elixir.py` is a small one to copy. This is enough for a `.gleam` file to owe a
   check, and for `gleam test` to count as one, to be understood behind a pipe, and to be suggested:

       from supervisor.runners.vocabulary import Ecosystem, OutputFormat, Runner, SuggestionRule

       ECOSYSTEM = Ecosystem(
           runners=(
               Runner(
                   name="gleam",
                   kind="test",
                   commands=("gleam test",),
                   manifests=("gleam.toml",),
                   output=OutputFormat(
                       success=r"[1-9]\\d* passed, no failures",
                       failure=r"\\d+ passed, \\d+ failures",
                       one_summary=True,
                   ),
               ),
           ),
           suggestion_rules=(SuggestionRule(marker="gleam.toml", command="gleam test", kind="test"),),
           extensions=".gleam",
       )

2. Import it in `registry.py`, and add it to `ECOSYSTEMS` there. `tests/runners/test_registry.py` checks its rows.

"""
