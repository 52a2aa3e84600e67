"""Folds, which build the state of a session from its events. Pure.

A fold records facts and draws no conclusion from them: it keeps that `pytest` passed while a file had a certain
content, and leaves it to `evidence/` to say what that pass is worth. `session.Session` is the whole state, and
`handlers.HANDLERS` says what each kind of event does to it. Most other modules hold one part of the state.

Two things go beyond that. To keep only the failures that still stand, the fold must know when one run takes the place
of another (`selections`). And when a gate gives way on a subagent's contract, the fold words the news for its parent.

A fold updates its state in place, since copying would make each event cost as much as the session is long. It still
depends on nothing but the state and the event.
"""
