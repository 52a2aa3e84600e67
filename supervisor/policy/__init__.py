"""The policy: what the user and a project tell the gates to demand.

`models` has all that a policy may say. `text` reads a file into those, and `faults` words what is wrong with one.
`layers` puts a project's policy over the user's.
"""
