"""Which changed lines no test ran: `supervisor check --cover`.

Theory of operation
-------------------

A check's command is never rewritten, since the runner may be several scripts deep. Only its environment changes, so
that the ecosystem's own coverage starts wherever the runner does, and writes outside the tree (`ecosystems/`, with
`probes/` and `wrappers`). Reports that the check writes into the tree by itself are read too (`written_reports`,
`report_paths`, `formats/`).

All of these add to one `findings.Findings`. In the end `result` holds that against the changed lines (`changed_lines`,
`outlines`), and each changed file is measured, left out by the project, or not measured for a reason. That nothing
was heard of a file never counts as its having run. `measurement` ties this to a run of checks.
"""
