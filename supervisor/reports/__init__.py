"""What the log tells people: where sessions stand, why a gate objected, the report on a harness, and backtests.

The report is made in three stages. `usage` reads what happened in a period from the log's summary tables. `report`
gathers the results of `audit`, `costs`, `gate_audit`, `corrections`, `overhead`, `changes` and `trends`, and turns them
into one ranked list of `actions`. `report_page` lays all that out as a `page.Page`, which the terminal, `markdown` and
`html` each show in their own way.
"""
