"""Running the checks that a work tree owes.

Theory of operation
-------------------

A run of `supervisor check` is a short session of its own, played through the pipeline in memory (`session`). The
tree's changes are its edits, whoever made them (`changes`). `evidence/` says what they owe, and `plan` picks the
commands from that. Each command is a call of the session, so its verdict is read just as an agent's would be. There is
no second set of rules about what is owed, or about what vouches.

The command has two halves, which speak in `steps`:

- The `conductor` thinks. It takes the session through its plan (`running`), weighs the outcome (`results`) and words it
  (`wording`, `json_output`). It runs in the daemon's worker, which has done the imports and keeps a map of the tree.
  Where there is no daemon to reach, as in a client's sandbox, the same code runs in the command's own process.
- The command itself acts. It takes the `tree_lock`, and does the `jobs`: `processes` starts and ends each command, and
  `output_files` keeps what it prints. So a project's code runs only in the caller's environment and sandbox. These
  modules import nothing slow, since the command may add only half a second to what it runs.
"""
