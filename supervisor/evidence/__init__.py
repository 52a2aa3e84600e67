"""What a session's changes owe, and what vouches for them. Pure.

Theory of operation
-------------------

`state/` records what happened. This package says what that is worth, whenever a gate or a report asks. It never changes
the state. A **change** is a file that the session has edited, with all its edits taken together. A **run** is one run
of a check: of tests, a type checker, a linter or a build. Three questions are asked of each change:

1. **What changed?** (`contents`) Its present content is compared, by syntax, with each content that it has had. If only
   a comment was added since the tests passed, that pass still holds.
2. **Can this check see it?** (`sight`) Not if it is for another language or package, or if its tests' imports never
   lead there. What we do not know counts as "it may".
3. **What is the best evidence on it?** (`levels`) `tested`, `ran`, `built`, `linted` or `unchecked`.

`standing` holds the answers against what the file needs, and is the table of `docs/evidence.md` as code. Say an agent
edits `cart.py`, runs `ruff check`, and wants to stop. Behaviour has changed, the linter sees the file, and so it is
`linted`. But `test_cart.py` is known to import it, so it needs `tested`, and `remedies` names `pytest`.

A failed run is weighed by itself. `failures` asks whether it is the session's doing (`blame`), whether it still says
anything of the present code (`staleness`), and whether the tests that it names have run since (`reruns`).

The **debt** (`debt.owed`) is all of that together. What we do not know never counts against the agent, and never counts
as a pass. The answers rest on facts that slow observers log, and `questions` says which of those are still missing.
They depend on nothing but the state, so `memo` keeps the costly ones until the next event.

The other modules answer one question each: what a final message claims (`claims`), whether a check was made to pass by
weakening it (`weakening`), what a command line stages and commits (`staging`, `commits`), and which files must be read
before a call (`required_reads`).
"""
