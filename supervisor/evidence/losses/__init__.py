"""Would the only copy of something be lost? The answer comes in three steps, of which the second is an observer's.

1. `hazards` reads from a call which of its steps may destroy or stage work, and where. `git_hazards` does that for git,
   and `places` says which places are worth a look.
2. `observe/unsaved.py` lists what git could not bring back there, and no tool makes again.
3. `only_copies` takes from that list what the session made itself, and what `kept_copies` finds to be kept elsewhere.
"""
