"""Folds: a session's state from its events. Pure.

A fold updates its state in place, since copying would make each event cost as much as the session is long. It still
depends on nothing but the state and the event.
"""
