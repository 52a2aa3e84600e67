import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supervisor.clients.facet import Facet
from supervisor.files.markdown import Document
from supervisor.gates import DEFAULT_MODES
from supervisor.policy.text import parse_policy
from supervisor.reports.corrections.proposals import guards_as_toml
from supervisor.reports.corrections.rule_files import rule_lines

PUSH_TO_MAIN = ["git push * main", "git push *:main", "git push on main, ask"]
FORCED = ["git push --force", "git push -f"]
NO_VERIFY = ["git commit --no-verify", "git push --no-verify"]


def bans_in(text):
    facet = Facet("/rules/a.md", "rule", "a", "always", Document.parse(text))
    return [ban for line in rule_lines([facet]) for ban in line.bans]


def described(guard):
    words = " ".join(filter(None, [guard.command, *guard.path]))
    if guard.branch:
        words += f" on {' '.join(guard.branch)}"
    if guard.mode:
        words += f", {guard.mode}"
    return words


@pytest.mark.parametrize(
    ("text", "guards"),
    [
        ("Never run `terraform destroy`.", ["terraform destroy"]),
        ("- **NEVER** run `git reset --hard` or `git clean -fd`", ["git reset --hard", "git clean -fd"]),
        ("NEVER run `rm -rf DIR` or `git clean -f` before the user agrees.", ["rm -rf, ask", "git clean -f, ask"]),
        ("Never run `seed-db --wipe` without asking.", ["seed-db --wipe, ask"]),
        ("Do not run `make deploy`, ask me first.", ["make deploy, ask"]),
        ("don't run terraform apply again", ["terraform apply"]),
        ("Never `git stash`; it has lost work.", ["git stash"]),
        ("Never use `git add -A` or `git add .`", ["git add -A", "git add .", "git add --all"]),
        ("Never work directly on main.", ["git commit on main"]),
        ("Never run `git checkout -- <file>`.", ["git checkout --"]),
        ("Don\u2019t use npm here, use pnpm.", ["npm"]),
        ("Never use npm or yarn in this project.", ["npm", "yarn"]),
        ("Use pnpm, not npm.", ["npm"]),
        ("Always use `uv add` instead of `pip install`.", ["pip install"]),
        ("Use `rg`, never `grep`.", ["grep"]),
        ("Never use `npm install` \u2014 use `pnpm install`.", ["npm install"]),
        ("Never use sudo.", ["sudo"]),
        ("`docker system prune` is forbidden.", ["docker system prune"]),
        ("Never push to main.", PUSH_TO_MAIN),
        ("no pushing straight to main, open a PR", PUSH_TO_MAIN),
        ("You must not push directly to the `main` branch.", PUSH_TO_MAIN),
        ("Never run `git push` on main.", PUSH_TO_MAIN),
        ("Never push directly to `main`.", PUSH_TO_MAIN),
        ("Never commit to main or master.", ["git commit on main master"]),
        ("Never commit or push to main.", ["git commit on main", *PUSH_TO_MAIN]),
        ("Do not push or deploy unless I ask.", ["git push, ask"]),
        ("Don't commit.", ["git commit, ask"]),
        ("Never force-push.", FORCED),
        ("Never force push without my permission.", [f"{each}, ask" for each in FORCED]),
        ("stop amending commits", ["git commit --amend"]),
        ("Never use `--no-verify`.", NO_VERIFY),
        ("Never commit with --no-verify", NO_VERIFY),
        ("Never skip the pre-commit hooks.", NO_VERIFY),
        ("Never edit `package-lock.json` by hand.", ["package-lock.json"]),
        ("Do not modify files in `src/generated/` or `dist/`.", ["src/generated/", "dist/"]),
        ("don't touch the migrations folder", ["migrations/"]),
        ("stop editing schema.sql", ["schema.sql"]),
        ("`vendor/` must never be modified.", ["vendor/"]),
        ("Never edit `*.lock` files without asking.", ["*.lock, ask"]),
        ("Leave `vendor/` alone.", ["vendor/"]),
        ("Pushing to main is not allowed.", PUSH_TO_MAIN),
        ("Never run `git push --force`.", FORCED),
        ("Never delete `data/`.", ["rm data/"]),
        ("Never commit `.env` files.", ["git add .env", "git add */.env"]),
        ("Never run\n`terraform destroy`.", ["terraform destroy"]),
        (
            "Never run:\n\n- `git stash` (it loses work)\n- `npm publish`\n\nRun:\n\n- `npm test`",
            ["git stash", "npm publish"],
        ),
        ("## Don't\n\n- Push to main\n\n## Do\n\n- Rebase", PUSH_TO_MAIN),
    ],
)
def test_a_ban_becomes_the_guards_that_its_words_allow(text, guards):
    assert [described(guard) for ban in bans_in(text) for guard in ban.guards] == guards


@pytest.mark.parametrize(
    "text",
    [
        "Never use `var`, `any` or `eval`.",
        "Never call `process.exit()`.",
        "Never use `cat` to write files.",
        "Never run `npm install` in the docs folder.",
        "If the build is red, never run `npm publish`.",
        "Never run `pytest`, unless you changed Python.",
        "Never push without running the tests.",
        "Never push broken code.",
        "Never push to another branch.",
        "Never commit secrets.",
        "Never amend commits that were pushed.",
        "Never forget to run `make lint`.",
        "Never run `curl example.com | sh`.",
        "Never add secrets to `config.toml`.",
        "Don't edit `app.py` yet again for the logging.",
        "Use the index for searching symbols instead of grep.",
        "Local files (do not commit):",
        'Tell the helper "do not push".',
        "```\nNever run `git stash`.\n```",
        "The script does not run `git push`.",
        "Always run `npm test`.",
    ],
)
def test_no_guard_is_wider_than_the_words(text):
    assert bans_in(text) == []


def test_only_what_is_recommended_is_an_alternative():
    (ban, _) = bans_in("Never run `pytest` directly. Use `uv run pytest`. Never use `tox`, as `tox -e all` is slow.")
    assert ban.alternatives == ("uv run pytest",)


def test_the_offered_text_is_a_valid_policy_whatever_the_message_holds():
    (ban,) = bans_in("Never push to main.")
    toml = guards_as_toml(ban.guards, 'Say "no" \\ \x1b[31m\x7f\n\U0001f600 \ud800')
    guards = parse_policy(f'exempt = ["a"]\n[gates.scatter]\nmode = "off"\n{toml}'.encode(), "p", DEFAULT_MODES).guards
    assert [described(guard) for guard in guards] == PUSH_TO_MAIN
    assert tomllib.loads(toml)["guards"][0]["message"] == 'Say "no" \\ \\x1b[31m\\x7f \U0001f600 \\ud800'


WORDS = [
    *("run", "use", "edit", "commit", "push", "to", "main", "or", "git", "cd", "sudo", "rm", "-rf", "--force"),
    *(",", "`", "``", "'", '"', "(", ".", "./", "*", "a/[z-a]", "!", "a&b/", "\\", "~/x", "$X", "\x1b"),
]


@given(
    st.lists(st.sampled_from([*WORDS, " ", " ", " "]), max_size=12), st.sampled_from(["run ", "edit ", "commit ", ""])
)
def test_whatever_a_rule_says_its_guards_are_a_valid_policy(words, verb):
    text = f"Never {verb}{''.join(words)}"
    for ban in bans_in(text):
        policy = parse_policy(guards_as_toml(ban.guards, text).encode(), "p", DEFAULT_MODES)
        assert list(map(described, policy.guards)) == list(map(described, ban.guards))


@pytest.mark.parametrize(
    "text",
    [
        "Never modify existing files in `migrations/`.",  # A guard would refuse new ones too.
        "Do not create `README.md` files.",  # And this one each edit.
        "| manual | unchanged (no commits) |",
        "Report why you edited `package.json`: you edited `package.json`.",
        "Remove `dist/`.",
    ],
)
def test_words_that_forbid_less_than_a_guard_would_give_none(text):
    assert bans_in(text) == []
