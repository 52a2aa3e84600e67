"""Catches: each refusal, and what came of it. The fold is pure.

A **catch** is all the refusals for one cause. An agent that is refused a commit, and then twice a stop, over the same
unchecked file is one catch. `fold` opens a `Trail` for each, which follows the session from there:

- `debt_trail`, where a check was owed: did one run, did it fail on the refused work, and was that mended?
- `trails`, for the rest: was the file read, did the call run after all, was the next stop accepted?

`outcomes` has all that a trail may find. A trail claims only what the log shows, and it ends with its turn, since what
follows the user's next prompt may be the user's doing. Objections that refused nothing get no trail, and are kept
apart. `source` follows the log, and keeps the catches of all sessions in a `listing`.
"""
