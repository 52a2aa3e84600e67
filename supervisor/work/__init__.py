"""Structured work: three ways to tell whether an agent has finished what it was given.

- A *room* is a folder for one task. It holds a brief, a *bar* (what must be true when the task is done, in words and
  perhaps as a script) and, at the end, a result. A *sweep* runs the scripts to see which results hold. See `rooms`.
- A *pipeline* takes work through *phases*. A phase has inputs, outputs and *conditions*, which must hold before it
  starts or before it counts as completed. A *run* is one execution of a pipeline, in a folder of its own. See
  `definitions`, `conditions` and `runs`. Definitions and messages call a condition a "gate". Files can be written by
  anyone, so the `assessor` holds a verdict against the log, and code against its evidence.
- A *contract* says what a subagent's answer must contain, such as certain headings or a *ruling*: a first line like
  `VERDICT: PASS`. See `contracts` and `rulings`.

A *fault* is a phrase that says why a condition does not hold, such as "plan.json is missing".
"""
