"""What only the world can tell: what files hold, what a command changed, what git says, which policy is in force.

What is found is returned as events, for the pipeline to log. Only `policies` logs one itself: the last good version of
a policy file. `activities.observe` takes the quick looks that every hook gets, through a `world.World`. The slow ones
(`scans`, `trees`) are plain functions that run in the `worker`.
"""
