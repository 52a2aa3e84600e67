"""What a command line does, and how its checks ended. Pure: nothing here runs a command or looks at a disk.

An agent seldom runs a bare `pytest`. It runs something like this, and we get one exit status and one text back:

    cd api && ruff check && uv run pytest -k cart 2>&1 | tail -3

That status is `tail`'s, so it does not say whether the tests passed. We find out in two rounds: `analysis.analyse`
reads the text before the command runs, and `verdicts.read_verdicts` reads its result afterwards.

Before the command runs
-----------------------

1. Lexing and parsing (`lexer`, `parser`) turn the text into a tree (`syntax`). Here that is an `AndOr` of two `Simple`
   commands and a `Pipe`.

2. Following the flow (`flow`, `control_flow`) walks the tree as bash or zsh would (`dialects`), and lists each simple
   command. It keeps the shell's state (`scope`, `builtins`), expands words (`words`), takes off wrappers such as
   `uv run` (`wrappers`), and traces where output goes (`plumbing`, `streams`, `filters`). Here it lists `cd`, `ruff`,
   `pytest` and `tail`. The last three run in `api`, and the agent sees three lines of what pytest prints.

3. Statuses (`status`) are worked out on the same walk. We cannot know an exit status yet, so we keep what each outcome
   would prove. Here 0 proves that ruff passed, and nothing about pytest. Any other status proves that ruff failed,
   since we take it that `cd` and `tail` do not.

4. Steps (`steps`) are those commands in the form that the log keeps. Each says whether it is a check and what it
   selects (`roles`, `configured`), and what it does to files (`effects`, `git`, `sweeps`). For the guards,
   `hook_switches` says whether it turns git's hooks off, and `wipes` whether it wipes a database or the like.

After it has run
----------------

5. Verdicts (`verdicts`) come from the exit status where that proves one, from a status that the line printed itself
   (`echoes`), or else from the runner's output (`readings`). With status 0 and `1 failed, 4 passed in 0.2s`, ruff's
   verdict is `pass` and pytest's is `fail`. With `| head -3` no summary would show, and pytest's would be `unknown`.
   `sight` says what it proves that no failure shows, and `no_runs` whether a check ever got to check anything.
   `complaints` reads the shell's own errors.

One rule holds throughout: what cannot be known stays unknown. A word that only the running shell can expand is marked
`UNRESOLVED`, and text that does not parse becomes a step that may do anything. So does what lies beyond the line's
`budget`, whose commands are then only listed for the guards (`skimming`).

This package knows the shell, git and the Unix tools. What it knows of any language's tools comes from `runners/`.
"""
