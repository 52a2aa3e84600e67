"""Corrections become rules: a facet after the same correction twice, and a guard only after evidence.

It takes no model, only the grammar of orders.

1. `own_words` leaves out what was pasted into a prompt, and `rule_files` gives the sentences of the user's rules.
2. `meanings` says what a sentence tells the agent: by its `directives` and their `terms`, by one of the `themes`, or
   as a `foreign` order.
3. `repeats` groups the sentences of several sessions that mean the same.
4. `bans` turns a clause that forbids a command or a path into guards, and `breaches` tries those on `past_calls`.
5. `learning` makes a `Lesson` of each, with the `proposals` for it.

Every step would rather miss a correction than show one that nobody made.
"""

from supervisor.reports.corrections.learning import lessons
from supervisor.reports.corrections.lesson import Breaches, GuardBacktest, GuardOffer, Lesson, NewRule
from supervisor.reports.corrections.repeats import Saying
from supervisor.reports.corrections.rule_files import RuleLine

__all__ = [
    "Breaches",
    "GuardBacktest",
    "GuardOffer",
    "Lesson",
    "NewRule",
    "RuleLine",
    "Saying",
    "lessons",
]
