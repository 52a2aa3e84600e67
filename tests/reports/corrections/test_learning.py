"""From transcripts and rule files to lessons, through the importer and a real log."""

import datetime
import os
import subprocess
import time
from types import SimpleNamespace

import pytest

from benchmarks.judgement import imported
from supervisor.clients.facet import Facet
from supervisor.files.markdown import Document
from supervisor.gates import DEFAULT_MODES, own_guards
from supervisor.policy.models import Policy
from supervisor.policy.text import parse_policy
from supervisor.reports.backtest import Backtest
from supervisor.reports.corrections import breaches, lessons, searched_sessions
from supervisor.reports.period import Period
from supervisor.reports.usage import Usage
from supervisor.store.log import Log
from supervisor.store.summaries import Summaries
from tests.past import Past

REJECTED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


class World:
    def __init__(self, root, log):
        self.root, self.log = root, log
        self.shop = root / "shop"
        self.shop.mkdir()
        self.facets, self.sessions = [], []

    def session(self, days_ago, prompt="Tidy the cart.", folder=None, **members):
        """`members` go into each of its records."""
        past = Past(SimpleNamespace(claude=self.root), folder or self.shop, days_ago, prompt)
        self.sessions.append((past, members))
        return past

    def rule(self, text, days_old=30, project="", delivery="always"):
        path = self.shop / f"rule{len(self.facets)}.md"
        path.write_text(text)
        os.utime(path, (time.time() - days_old * 86400,) * 2)
        self.facets.append(
            Facet(str(path), "rule", path.stem, delivery, Document.read(str(path)), project=str(project))
        )
        return path

    def lessons(self, policy=""):
        for past, members in self.sessions:
            past.records = [record | members for record in past.records]
            past.stop().save()
        self.sessions = []
        list(imported(self.root / "projects", None, self.log))
        summaries = Summaries(self.log)
        while summaries.step():
            pass
        usage = Usage(self.log, Period.chosen(None, None, datetime.date.today()), str(self.root))
        return lessons(self.facets, usage, parsed(policy))


def parsed(policy) -> Policy:
    return parse_policy(policy.encode(), "policy.toml", DEFAULT_MODES)


def done(lesson):
    return [breach.what for breach in lesson.breaches.found]


@pytest.fixture
def world(tmp_path):
    with Log.open(None) as log:
        yield World(tmp_path.resolve(), log)


def test_a_correction_said_twice_gets_a_line_and_no_guard_without_evidence(world):
    world.session(9).run("npm install")
    world.session(5, "don't use npm, use pnpm").run("pnpm install")
    world.session(4, "stop using npm").run("echo npm")
    (lesson,) = world.lessons()
    assert lesson.new_rule == (f"{world.shop}/CLAUDE.md", "- Do not use npm, use pnpm.")
    assert lesson.summary == 'Make a rule of "Do not use npm, use pnpm"'
    assert (done(lesson), lesson.breaches.earlier, lesson.guard) == ([], 1, None)


def test_what_was_said_in_two_projects_goes_into_the_users_own_files(world):
    (world.root / "mill").mkdir()
    world.session(5, "don't use npm")
    world.session(4, "stop using npm", folder=world.root / "mill").run("npm i")
    (lesson,) = world.lessons()
    assert lesson.new_rule.path.endswith("/.claude/CLAUDE.md")
    assert lesson.guard.policy_file == ""


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("Never run `npm`.", ("don't use npm", "stop using npm")),
        (
            "Never mock the database in the tests of the payment service.",
            ("don't mock the database", "no mocking the database"),
        ),
        ("Follow TDD.", ("write the test first", "use TDD")),
    ],
)
def test_no_line_is_offered_that_a_rule_has_already(world, rule, said):
    path = world.rule(f"# Tools\n\n{rule}\n")
    for day, prompt in enumerate(said, 1):
        world.session(day, prompt)
    (lesson,) = world.lessons()
    assert (lesson.new_rule, lesson.rule.path, lesson.rule.line) == (None, str(path), 3)


def test_pushing_to_main_is_not_every_push(world):
    world.rule("Never push to main.")
    on_topic = world.session(5, gitBranch="topic")
    for command in ("git push", "git push -u origin topic", "git push origin HEAD:main", "git push origin main"):
        on_topic.run(command)
    on_main = world.session(4, gitBranch="main")
    for command in ("git push", "git push origin topic", "git push --tags", "git switch -c fix && git push"):
        on_main.run(command)
    world.session(3).run("git push")  # Its branch is not known.
    (lesson,) = world.lessons()
    assert done(lesson) == ["git push origin HEAD:main", "git push origin main", "git push"]
    assert lesson.guard.backtest == (2, 4, 3, 3)
    assert "3 times in 2 sessions" in lesson.evidence


def test_the_backtest_is_that_of_the_pasted_text(world):
    world.rule("Never run `git reset --hard`.\n\nNever edit `dist/` without asking.", days_old=5)
    world.session(9).run("git reset --hard").edit("dist/a.js")
    world.session(3).run("cd . && git reset HEAD --hard").run("git reset").run("echo 1 > dist/b.js").read("dist/a.js")
    world.session(2).run("echo 'git reset --hard'").edit("distance.py")
    found = world.lessons()
    assert [done(lesson) for lesson in found] == [["git reset HEAD --hard"], [f"{world.shop}/dist/b.js"]]
    assert [lesson.guard.backtest[:2] for lesson in found] == [(2, 0), (0, 2)]
    for lesson in found:
        backtest = Backtest(parsed(lesson.guard.toml), gates=[own_guards.GATE])
        for session in Usage(world.log, Period.chosen(None, None, datetime.date.today()), "").sessions:
            backtest.run(session, world.log.records(session))
        modes = [change.now for change in backtest.changes]
        assert (modes.count("deny"), modes.count("ask")) == lesson.guard.backtest[:2]


@pytest.mark.parametrize(
    ("rule", "command"),
    [
        ("Never use `pip install`.", "python3 -m pip install x"),
        ("Never run `npm install`.", "npm i"),
        ("Never run `docker compose down`.", "docker-compose down"),
        ("Never use sudo.", "sudo ls"),
        ("Never use `grep`.", "ls | grep x"),
        ("Never run `rm -rf`.", "rm -f -r build"),
        ("Never delete `data/`.", "rm data/a.csv"),
        ("Never commit `.env`.", "git add api/.env"),
        ("Never edit `*.lock`.", "sed -i s/a/b/ uv.lock"),
    ],
)
def test_each_spelling_that_the_guard_holds_is_counted(world, rule, command):
    world.rule(rule)
    world.session(1).run(command).run("ls")
    (lesson,) = world.lessons()
    assert lesson.breaches.calls == 1


def test_what_the_user_asked_for_is_no_breach_of_a_rule_to_ask_first(world):
    world.rule("Never push without asking.")
    for day, prompt in enumerate(
        ("Push it.", "yes", "open a pull request", "/ship", "Tidy up.", "yes but don't push"), 1
    ):
        world.session(day, prompt).run(f"git push origin day{day}")
    (lesson,) = world.lessons()
    assert done(lesson) == ["git push origin day6", "git push origin day5"]
    assert (lesson.guard.backtest.refusals, lesson.guard.backtest.questions) == (0, 6)


def test_a_rule_that_was_kept_is_no_lesson(world):
    world.rule("Never run `npm publish`; use `pnpm publish`.")
    world.rule("Never run `git stash`.", project=world.root / "mill")
    world.rule("Never use `sed`.", delivery="scoped")  # No session loaded it.
    past = world.session(1).run("pnpm publish").run("npm publish --dry-run").run("git stash").run("sed 1d a")
    world.rule("Never run `git rebase`, and never edit `dist/`. Never run `git clean`.")
    past.run("git clean -n")
    past.run("cd /scratch && git rebase main && touch dist/a")
    past.call("Bash", {"command": "npm publish"}, text=f"{REJECTED}not now", error=True)
    assert world.lessons() == []


def test_no_guard_is_offered_that_would_hold_the_recommended_command(world):
    world.rule("Never run `pytest` directly. Use `uv run pytest`.")
    world.session(1).run("uv run pytest -q").run("pytest -x")
    (lesson,) = world.lessons()
    assert (done(lesson), lesson.guard) == (["pytest -x"], None)
    assert "would also hold what you recommend" in lesson.evidence


def test_a_guard_is_offered_until_it_is_in_the_policy(world):
    world.rule("Never run `git stash`.", project=world.shop)
    world.session(1).run("git stash")
    (lesson,) = world.lessons()
    assert lesson.guard.policy_file == f"{world.shop}/.supervisor.toml"
    assert world.lessons(policy=lesson.guard.toml)[0].guard is None
    (world.shop / ".supervisor.toml").write_text(lesson.guard.toml)
    assert world.lessons()[0].guard is None


def test_git_knows_that_a_rule_is_older_than_its_files_last_change(world):
    path = world.rule("Never run `git stash`.\n", days_old=0)
    world.session(20).run("git stash pop")
    world.session(2).run("git stash")
    assert world.lessons() == []
    then = f"{int(time.time()) - 10 * 86400} +0000"
    for command in (["init"], ["add", path.name], ["commit", "-m", "Rules", f"--date={then}"]):
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *identity, *command], cwd=world.shop, check=True, capture_output=True)
    assert done(world.lessons()[0]) == ["git stash"]


def test_a_backtest_that_was_cut_short_says_so(world, monkeypatch):
    monkeypatch.setattr(breaches, "_MAX_CALLS_JUDGED", 2)
    world.rule("Never run `git stash`.")
    for day in (1, 2, 3):
        world.session(day).run("git stash")
    assert "2 refusals and 0 questions in 2 of 3 sessions" in world.lessons()[0].evidence


def test_a_search_that_was_cut_short_does_not_say_that_the_log_has_no_breach(world, monkeypatch):
    monkeypatch.setattr(searched_sessions, "_MAX_EVENTS", 1)
    world.session(3, "never edit schema.sql")
    world.session(2, "don't touch schema.sql")
    (lesson,) = world.lessons()
    assert lesson.evidence.endswith("Only 1 of 2 sessions were searched. They have no call that did it.")


def test_a_rule_on_which_files_to_commit_does_not_say_when_to(world):
    world.rule("#### Ignored files (do NOT commit):")
    world.session(3, "don't commit")
    world.session(2, "fix it but do not commit")
    (lesson,) = world.lessons()
    assert (lesson.rule, lesson.new_rule.line) == (None, "- Do not commit unless I ask.")


def test_a_rare_breach_is_found_though_the_log_is_too_long_to_search(world, monkeypatch):
    monkeypatch.setattr(searched_sessions, "_MAX_EVENTS", 20)
    world.rule("Never run `git stash`.")
    world.session(20).run("git stash")
    for day in range(1, 6):
        world.session(day).run("git add .")
    (lesson,) = world.lessons()
    assert done(lesson) == ["git stash"]
    assert lesson.guard.backtest.sessions < lesson.guard.backtest.of_sessions


def test_words_typed_with_an_answer_or_in_mid_turn_count(world):
    world.session(4).call("Bash", {"command": "ls"}, text=f"{REJECTED}don't mock the database", error=True)
    accepted = world.session(3).run("ls")
    accepted.records[-1]["message"]["content"].append({"type": "text", "text": "and stop mocking the database"})
    for day, operation in ((2, "remove"), (1, "popAll")):
        queued = world.session(day).add("queue-operation", operation="enqueue", content="never mock the database")
        queued.add("queue-operation", operation=operation)
    world.session(5).run("cat notes", f"{REJECTED}do not mock the database", status=1)
    said = ["don't mock the database", "and stop mocking the database", "never mock the database"]
    assert [saying.text for saying in world.lessons()[0].sayings] == said
    position = world.log.last_position()
    world.lessons()
    assert world.log.last_position() == position


def test_what_scripts_and_other_agents_send_corrects_nobody(world):
    world.session(4, "don't mock the database")
    world.session(3, "stop mocking the database", entrypoint="sdk-cli")
    world.session(2, "never mock the database", promptSource="system")
    assert world.lessons() == []
