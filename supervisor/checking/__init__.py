"""Running the checks that a work tree owes.

Theory of operation
-------------------

A run of `supervisor check` is a short session of its own, played through the pipeline in memory (`session`). The
tree's changes are its edits, whoever made them (`changes`). `evidence/` says what they owe, and `plan` picks the
commands from that. Each command is a call of the session (`calls`), so its verdict is read just as an agent's would be.
There is no second set of rules about what is owed, or about what vouches.

The work has two halves, and `messages` has what they say to each other:

- `instructions` decides. It goes through the plan, weighs the commands' `outcomes` (`results`) and words that
  (`wording`, `json_output`). It runs in the daemon's worker, which has done the imports and keeps a map of the tree.
  Where there is no daemon to reach, as in a client's sandbox, the same code runs in the caller's process.
- The caller's process follows those instructions. It takes the `tree_lock`, and does each command's `execution`:
  `processes` starts and ends it, and `output_files` keeps what it prints. So a project's code runs only in the caller's
  environment and sandbox. These modules import nothing slow, since we may add only half a second to the checks.

`at_stop/` uses the same parts for the policy's `run_checks`, and `coverage/` adds `--cover`.
"""
