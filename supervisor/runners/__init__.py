"""What we know of each ecosystem's tools: which commands check code, and how to read what they print. Pure.

The knowledge is data, in `ecosystems/`: one module for Python, one for Go, and so on. The other modules apply it, and
treat no tool specially.

    vocabulary   the types of that data, with every field explained
    registry     the list of ecosystems, and tables that are derived from it
    recognition  is this command a check or a formatter, and what does it select?
    tasks        which task does `npm test` or `make check` run?
    own_scripts  does this script of the project's run tests?
    executions   which of the project's code does this command run?
    languages    does this check work on that file's language?
    file_kinds   is this file code, configuration or prose?
    outputs      what does a check's output say?
    counts       the same for a script that follows no runner's format
    sightings    which runners show in a task's output? `hook_output` asks it of a commit's
    replays      did a build tool only replay an earlier result?
    failures     which file does a failure name?
    targets      ways to read a runner's operands that several ecosystems share
    traits       what the rules of evidence need to know about a runner

A new ecosystem is one module in `ecosystems/`, and its entry in `registry`. docs/extending.md has an example.
"""
