"""What a transcript tells of a session's costs, read in memory."""

import json
import uuid

import pytest

from supervisor.clients.claude.transcripts import read_passages
from supervisor.clients.history import ReadingStats
from supervisor.events import HookRan
from supervisor.events.costs import FacetsSized, HookInTurn, HooksSummed, RequestsSent
from tests.billed import Billed


@pytest.fixture
def past(tmp_path):
    return Billed(None, tmp_path)


def told(past, kind, records=None):
    """The events of one kind that the records give, by the id under which an import would log each."""
    path = past.folder / f"{uuid.uuid4()}.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records or past.records))
    passages = read_passages([path], ReadingStats())
    return {each.id: event for each in passages if isinstance(event := each.activity.happenings[0], kind)}


def sums(past):
    return [(sent.requests, sent.cold, sent.cached, sent.fresh) for sent in told(past, RequestsSent).values()]


def test_a_request_counts_once_however_many_records_it_has(past):
    past.request(fresh=1000, blocks=3).request(cached=990, fresh=50, blocks=2, ends=True)
    past.records += past.records[1:3]
    assert sums(past) == [(2, 1, 990, 1050)]


def test_a_request_whose_first_block_has_no_numbers_counts_by_a_later_one(past):
    past.request(fresh=1000, blocks=2)
    past.records[1]["message"]["usage"] = {"input_tokens": 0}
    assert sums(past) == [(1, 1, 0, 1000)]


@pytest.mark.parametrize("usage", [None, "many", {"input_tokens": "9"}, {"input_tokens": -9}, {"input_tokens": 1e99}])
def test_a_usage_that_makes_no_sense_is_no_request(past, usage):
    past.add("assistant", message={"id": "m", "usage": usage, "content": []})
    assert sums(past) == []


def test_the_clients_own_message_is_no_request(past):
    past.request(fresh=1000)
    past.records[-1]["message"]["model"] = "<synthetic>"
    assert sums(past) == []


def test_the_head_of_a_request_is_fresh_again_once_the_cache_has_lapsed(past):
    past.request(cached=300, fresh=700).request(cached=1000, fresh=4000).request(cached=300, fresh=4800)
    assert sums(past) == [(3, 2, 1600, 9500)]


def test_each_request_is_counted_once_wherever_an_import_finds_the_file_cut(tmp_path):
    past = Billed(None, tmp_path, days_ago=0.01).request(fresh=100, blocks=2).request(cached=100, fresh=7)
    past.add("system", subtype="compact_boundary").request(fresh=30).prompt("And then?")
    past.request(cached=30, fresh=1).request(cached=31, fresh=2, blocks=2, ends=True)
    logged = {}
    for length in range(1, len(past.records) + 1):
        logged = told(past, RequestsSent, past.records[:length]) | logged
    assert [(sent.requests, sent.fresh) for sent in logged.values()] == [(2, 107), (1, 30), (2, 3)]


def test_a_turn_that_goes_on_after_hours_loses_nothing_to_an_import_in_between(past):
    before = told(past.request(fresh=100), RequestsSent)
    after = told(past.wait(hours=2).request(fresh=200), RequestsSent)
    assert sorted(sent.fresh for sent in (after | before).values()) == [100, 200]


def test_a_resumed_file_that_begins_at_a_compaction_repeats_no_sum(past):
    past.request(fresh=100).add("system", subtype="compact_boundary").request(fresh=30)
    assert told(past, RequestsSent, past.records[2:]).items() < told(past, RequestsSent).items()


@pytest.mark.parametrize(
    ("agent_type", "attachments", "without"),
    [
        ("Explore", [], ("instructions", "agents", "hook-output")),
        ("general-purpose", [], ("agents", "hook-output")),
        ("reviewer", [], ("skills", "agents", "servers", "hook-output")),
        ("reviewer", ["skill_listing"], ("agents", "servers", "hook-output")),
    ],
)
def test_a_subagent_goes_without_some_of_the_harness(past, agent_type, attachments, without):
    past.delegate(agent_type, attachments, fresh=500)
    [sent] = told(past, RequestsSent).values()
    assert (sent.fresh, sent.without) == (500, without)


def test_a_listing_gives_each_facets_size(past):
    listing = "- ship: " + "x" * 31 + "\n- step: one\n- tools:saw"
    past.attach("skill_listing", content=listing, names=["ship", "tools:saw"])
    past.attach("agent_listing_delta", addedTypes=["aide"], addedLines=["y" * 400])
    past.attach("deferred_tools_delta", addedNames=["Monitor", "mcp__my_db__get", "mcp__my_db__put"])
    past.attach("mcp_instructions_delta", addedNames=["my db"], addedBlocks=["z" * 800])
    past.attach("instructions", files=[{"path": "/shop/AGENTS.md", "content": "w" * 40}])
    context = json.dumps({"hookSpecificOutput": {"additionalContext": "v" * 80}})
    past.attach("hook_success", hookEvent="SessionStart", command="greet", stdout=context)
    assert {sized.facet: dict(sized.tokens) for sized in told(past, FacetsSized).values()} == {
        "skill": {"ship": 13, "tools:saw": 3},
        "agent": {"aide": 100},
        "mcp": {"my_db": 8},
        "mcp-instructions": {"my_db": 200},
        "rule": {"/shop/AGENTS.md": 10},
        "hook": {"greet": 20},
    }


def test_a_tool_that_is_not_deferred_costs_its_whole_definition(past):
    schema = {"name": "mcp__db__get", "description": "x" * 360}
    deferred = {"name": "mcp__db__put", "schema": schema | {"defer_loading": True}}
    past.attach("prompt_snapshot", tools=[{"name": "mcp__db__get", "schema": schema}, deferred, {"name": "Read"}])
    assert [sized.tokens for sized in told(past, FacetsSized).values()] == [(("db", 100),)]


def test_only_the_slowest_hook_of_a_moment_ever_runs_alone(past):
    past.hooks("PreToolUse", lint=3, scan=1).hooks("PreToolUse", scan=5).stop_hooks(lint=2, scan=4, bell=None)
    [summed] = told(past, HooksSummed).values()
    assert {hook.command: hook.overlapped_seconds for hook in summed.hooks} == {"lint": 3, "scan": 3, "bell": 0}


def test_a_lone_stop_hook_without_a_time_ran_from_its_start_to_the_summary(past):
    past.start_hook("save", firing="f1").wait(seconds=6).stop_hooks(firing="f1", save=None)
    past.start_hook("save", firing="f2").start_hook("bell", firing="f2").stop_hooks(firing="f2", save=None, bell=None)
    assert [summed.hooks for summed in told(past, HooksSummed).values()] == [
        (HookInTurn(command="save", starts=1, inferred_runs=1, inferred_seconds=7),),
        (HookInTurn(command="bell", starts=1), HookInTurn(command="save", starts=1)),
    ]


def test_a_stop_hook_with_neither_start_nor_time_still_counts_as_a_run(past):
    past.stop_hooks(firing="f1", save=None)
    assert [summed.hooks for summed in told(past, HooksSummed).values()] == [(HookInTurn(command="save", starts=1),)]


@pytest.mark.parametrize("timed_out", [True, False])
def test_a_hook_that_was_cut_off_took_its_time(past, timed_out):
    past.attach("hook_cancelled", hookEvent="PreToolUse", command="scan", durationMs=30_000, timedOut=timed_out)
    assert list(told(past, HookRan).values()) == [HookRan(command="scan", seconds=30, failed=timed_out)]
