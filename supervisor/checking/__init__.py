"""Running the checks that a work tree owes.

Theory of operation
-------------------

A run of `supervisor check` is a short session of its own, played through the pipeline in memory (`session`). The
tree's changes are its edits, whoever made them (`changes`). `evidence/` says what they owe, and `plan` picks the
commands from that. Each command is a call of the session, so its verdict is read just as an agent's would be. There is
no second set of rules about what is owed, or about what vouches.

`running` takes a session through its plan. It has `processes` start and end each command, `output_files` keep what it
prints, and `changes` watch that the content stays what it was. The result has the session's rows, ready to be stored.

The command may add only a fraction of a second to what it runs, and most of that goes into imports. So nothing here
imports SQLAlchemy or starts a worker process.
"""
