"""The policy file that `init` gives a project. Lines with `##` explain, and those with `#` work once uncommented."""

POLICY_TEMPLATE = r"""## supervisor's policy for this project. To use an example, take the `#` off its lines.
## After a change, run `supervisor trust`. `supervisor policy` shows what is in force.

## Files whose changes owe no check. Patterns match as in .gitignore.
# exempt = ["examples/**", "!examples/smoke.py"]

## A check that takes longer than this is not demanded.
# max_check_seconds = 300

## At a stop, run the checks that are owed, and send the agent back only if one fails.
## They run outside the client's sandbox, with all your rights.
# run_checks = true

## Each gate has a mode: off, watch, warn, ask or deny. `supervisor policy` lists the gates.
# [gates.read-before-edit]
# mode = "deny"

## What else an agent owes before it ends its turn.
# [gates.verify-before-stop]
# self_check = ["No debug output is left."]
# require_clean = true

## Ask you before a push, but only on these branches.
# [[guards]]
# command = "git push"
# branch = ["main", "release/*"]
# mode = "ask"

## Refuse a command, and say what to do instead. This also holds for `pip3` and `python -m pip`.
# [[guards]]
# command = "pip install"
# message = "Use `uv add`."

## Refuse a command until a check has passed since the last edit.
# [[guards]]
# command = "terraform apply"
# unless_passed = "terraform validate"

## Refuse changes to some files.
# [[guards]]
# path = ["vendor/**", "*.generated.ts"]
# message = "These are generated. Change their source."

## Warn of text that is about to be written. `content` is a regular expression.
# [[guards]]
# path = "*.py"
# content = 'breakpoint\('
# mode = "warn"

## An exception from one gate, as `supervisor dismiss --always` writes them.
# [[allow]]
# gate = "own-guards"
# guard = "pip install"
# commands = ["pip install -e ."]

## Have each agent read a file before its first edit,
# [[reads]]
# files = ["CONTRIBUTING.md"]

## or only once a prompt or an edit touches its subject.
# [[reads]]
# files = ["docs/api.md"]
# words = ["api"]
# paths = ["src/api/**"]

## A check that is not found by itself. For the files that it covers, no other will do.
# [[checks]]
# command = "./smoke.sh"
# covers = ["deploy/**"]
# expect = { contains = "ALL OK" }

## Something that should stay true, probed at each session's start.
# [[facts]]
# name = "node version"
# command = "node --version"
# expect = { regex = '^v22\.' }

## The one file in which notes on a topic belong.
# [[homes]]
# file = "docs/deploy.md"
# words = ["deploy", "rollback", "canary", "helm"]
"""
