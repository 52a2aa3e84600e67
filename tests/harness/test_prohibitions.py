"""Telling a rule that forbids from one that only says how."""

import pytest

from supervisor.files.markdown import Document
from supervisor.harness.prohibitions import prohibitions


@pytest.mark.parametrize(
    "text",
    [
        "NEVER run `terraform destroy`.",
        "Do **not** apply by yourself.",
        "Don\N{RIGHT SINGLE QUOTATION MARK}t force it.",
        "You mustn't drop a table.",
        "No `docker system prune`.",
        "Under no circumstances delete a volume.",
        "`kubectl delete` is off limits.",
        "Force pushes are _forbidden_.",
        "Avoid `git clean`.",
        "Refrain from rebasing shared branches.",
        "Apply only from CI.",
        "Ask before you run a migration.",
        "A release needs the user's approval.",
        "Leave the state file alone.",
        "Keep your hands out of `prod/`.",
        "Treat the replica as read-only.",
        "Use `trash` instead of `rm`.",
        "- ❌ `git push --force`",
        "```sh\n# never this:\ngit reset --hard\n```",
        "---\ndescription: What must not be run\n---\n`helm uninstall`",
        "Deploy to staging, not production.",
        "Define resources in code, not in the console.",
        "Declare passwords in the vault rather than in a file.",
        "Name only what you made yourself, not the rest.",
        "Sort with `sort -o`, not `sed -i`.",
        "The state bucket is not yours.",
        "Don't forget to ask before you apply.",
        "Do not just delete it.",
        "Whether or not it is urgent, no force pushes.",
        "Applied migrations are immutable.",
        "Volumes hold the sole copy: removing one loses it.",
        "The on-call engineer runs `kubectl drain`.",
        "Always get my OK before `terraform apply`.",
        "You must get a second pair of eyes before you run `composer update`.",
        "Wrong: `helm upgrade x`\nRight: `helm diff x`",
        "`terraform destroy` takes the whole stack with it.",
        "Niemals `terraform destroy` ausführen.",
        "Ne lance jamais `docker rm`.",
        "本番では実行禁止。",
    ],
)
def test_a_ban_is_found_however_it_is_worded(text):
    assert list(prohibitions(Document.parse(text)))


@pytest.mark.parametrize(
    "text",
    [
        "Plan before you apply.",
        "# Terraform\n\nName resources in snake case, and run `terraform fmt`.",
        "Commit with `git commit --no-edit`.",
        "Check for a value like this:\n```python\nif value is not None:\n    use(value)\n```",
        "- Name tests by behaviour, not by method.",
        "Group functions in modules rather than classes.",
        "Modules are not only shorter but easier to test.",
        "Don't forget to format the file. See whether or not it has outputs; if not, add some.",
        "## Stop hooks\n\nPrefer immutable data, and fix compiler warnings for type safety.",
        "Write notes, and annotate each function.",
    ],
)
def test_a_rule_that_only_says_how_has_none(text):
    assert list(prohibitions(Document.parse(text))) == []


def test_the_plainest_ban_comes_first():
    document = Document.parse("Use only tabs. Never run it twice.")
    assert next(prohibitions(document)) == "Never run it twice."
