"""What a session's changes owe, and what vouches for them. Pure.

Theory of operation
-------------------

`state/` records what happened. This package says what that is worth, whenever a gate or a report asks. It never changes
the state. It has three main terms:

- A **change** is a file that the session has edited, with all its edits taken together (`state.edits.Change`).
- A **run** is one run of a check: of tests, a type checker, a linter or a build (`state.checks.Run`). A failed run is
  **red** until a later run that selects at least the same tests takes its place.
- The **debt** is what the session still owes: the changes that nothing vouches for, and the red runs that are its own
  doing (`debt.Debt`).

Say an agent edits `cart.py`, runs `ruff check`, which passes, and wants to stop. `debt.owed` asks of each change:

1. What does it need? (`requirements`) `cart.py` is code in a package that has tests, so it accepts only a `"test"`
   voucher. A **voucher** is a reason to trust one content of a file. Prose would need none.
2. What does it have? (`coverage`) The fold has kept the checks that passed on its present content. `vouchers_from`
   is the one place that says what a run is worth for a file: here, a `"lint"` voucher.
3. Do the two meet? They do not, so `cart.py` is unchecked. If `pytest` then passes, the debt is paid. The next edit
   makes a new content, which has no vouchers yet.

Of each red run it asks whether the failure still says anything about the present code (`doubt`), and whether the
session caused it (`blame`). What we do not know never counts against the agent, and never counts as a pass.

The answers depend on nothing but the state. `coverage` and `doubt` each keep a cache, only so as not to judge the same
facts twice.

The other modules answer one question each: what a final message claims (`claims`), what a command line stages and
commits (`staging`, `commits`), and which files must be read before a call (`required_reads`).
"""
