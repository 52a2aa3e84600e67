"""What only the world can tell: what files hold, what a command changed, what git says, which policy is in force.

Observers turn what they find into events, and change no state. `observer.observe` takes the quick looks that every
hook gets, through a `world.World`. The slow ones (`scans`, `trees`) are plain functions that run in the `worker`.
"""
