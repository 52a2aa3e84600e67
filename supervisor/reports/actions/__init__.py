"""The report's one list of things to do, whatever each is about.

Each module here turns one kind of finding into `action.Action`s, and puts like findings into one. `benefit` weighs them
against each other, and `headline` sums them up. A new source is a module, its kinds' row in `headline`, and a line in
`report.Report`.
"""
