"""Why a gate objected, and what the user can do about it.

The log keeps only an objection's words. For the rest, its session is folded up to that moment, and its gate judges the
event again. The violation's `Grounds` then say what it rested on, what a dismissal waives, and what would allow it.

    raised     the objections of a session, their ids, and which of them the user means
    grounds    judging one again
    facts      its grounds in words, each with its moment
    rules      the policy file that a guard or a required read is from
    accounts   all that `why` and the board show of it
    narrowing  the narrowest change of policy that ends it
    trial      what that change would have done in the past
"""
