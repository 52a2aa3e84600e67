"""The order of actions and their headline, in memory."""

import random
import re
import subprocess
from typing import get_args

import pytest

from supervisor.clients.facet import Facet
from supervisor.reports.actions.action import Action, ActionKind, Subject, ranked
from supervisor.reports.actions.benefit import Benefit
from supervisor.reports.actions.commands import shell_path
from supervisor.reports.actions.headline import headline
from supervisor.reports.actions.tokens import most_in_one_request
from supervisor.reports.figures import time_span
from supervisor.text.wording import printable


def action(kind, subjects=1, **benefit):
    return Action(kind=kind, title=kind, benefit=Benefit(**benefit), evidence="", subjects=[Subject("x")] * subjects)


def test_what_was_measured_goes_by_its_size_and_a_heap_of_faults_does_not_bury_it():
    requests = 7000
    in_order = [
        action("slow-hook", seconds=54 * 60),
        action("demote", tokens=5000, cached_tokens=5000 * requests),
        action("fault", faults=300),
        action("rule", sessions=3),
        action("gate", objections=166),
        action("prune", tokens=20, cached_tokens=20 * requests),
        action("server"),
    ]
    assert ranked(reversed(in_order)) == in_order


def test_a_fresh_token_weighs_more_than_a_cached_one():
    assert Benefit(fresh_tokens=1000).weight == Benefit(cached_tokens=10_000).weight


def test_a_saving_that_is_not_known_is_not_shown_as_none():
    assert str(Benefit()) == "saving unknown"


def test_the_headline_counts_every_subject_of_every_kind():
    for seed in range(300):
        chance = random.Random(seed)
        actions = [
            action(chance.choice(get_args(ActionKind)), chance.randint(1, 200), seconds=chance.choice([0, 3000]))
            for _ in range(chance.randint(1, 20))
        ]
        opening, _, rest = headline(ranked(actions)).partition(": ")
        kinds = dict.fromkeys(each.kind for each in ranked(actions))
        of_each_kind = [[each for each in actions if each.kind == kind] for kind in kinds]
        counts = [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", re.sub(r"\(.*?\)", "", rest))]
        assert opening.startswith(f"{len(actions)} thing"), seed
        assert counts == [sum(len(each.subjects) for each in of_kind) for of_kind in of_each_kind], seed
        waits = [sum(each.benefit.seconds for each in of_kind) for of_kind in of_each_kind]
        assert re.findall(r"\((.*?)\)", rest) == [time_span(seconds) for seconds in waits if seconds], seed


def test_the_headline_keeps_the_tokens_of_like_actions_without_adding_them():
    actions = [action("prune", 98, tokens=2000), action("prune", 46, tokens=1200)]
    assert headline(actions) == "2 things to do: 144 unused facets (at least 2,000 tokens a request)."


def test_the_tokens_of_two_projects_or_clients_are_not_added():
    def facet(client, project):
        return Facet("/x", "rule", "x", "always", client=client, project=project)

    sizes = [(facet("", ""), 1), (facet("claude", ""), 10), (facet("claude", "/a"), 100), (facet("claude", "/b"), 200)]
    assert most_in_one_request([*sizes, (facet("codex", ""), 50)]) == 211


@pytest.mark.parametrize("name", ["plain", "two words", "it's $HOME `x` *", "line\nbreak", "\x1b[2J!\\", "-é\u202e"])
def test_a_path_in_a_command_reaches_the_program_as_it_is(name, monkeypatch):
    monkeypatch.setenv("HOME", "/home/a b")
    for path in (f"/home/a b/{name}", f"/srv/{name}"):
        command = f"printf %s {shell_path(path)}"
        assert printable(command) == command
        assert "\n" not in command
        assert subprocess.run(["bash", "-c", command], capture_output=True, text=True).stdout == path
