"""The catches of a whole log."""

import pytest

from supervisor.reports import session_cache
from supervisor.reports.catches.listing import CATCHES_SHOWN, CatchFilter, CatchListing, SessionCatches
from supervisor.reports.catches.outcomes import Catch, CatchOutcome, Worth
from supervisor.reports.catches.source import CatchSource
from supervisor.reports.overviews.overview import SILENCE_OF_THE_ENDED
from supervisor.store import removal
from tests.memory import MemoryHome
from tests.reports.reads import counting_reads
from tests.rig import TEST, Project


@pytest.fixture
def shop():
    """A project whose log has no other test's sessions."""
    with MemoryHome() as home:
        yield Project(home)


def refused_agent(shop, name):
    agent = shop.agent(f"Add {name}.")
    agent.write(f"test_{name}.py", "import cart\n")
    assert agent.stop().refusal
    return agent


def listed(source):
    assert source.catch_up(seconds=60).unread == 0
    return [(each.title, each.catch.outcome) for each in source.listing.select(CatchFilter()).catches.items]


def test_catches_follow_the_log_and_are_folded_once(shop, monkeypatch):
    log, cache = shop.home.engine.log, shop.home.places.overviews
    source = CatchSource(log, cache)
    quiet = shop.agent("Add nothing yet.")
    tax = refused_agent(shop, "tax")
    assert listed(source) == [("Add tax.", CatchOutcome.PENDING)]
    tax.run(TEST)
    quiet.change()
    quiet.stop()
    expected = [("Add nothing yet.", CatchOutcome.PENDING), ("Add tax.", CatchOutcome.PASSED)]
    assert listed(source) == expected

    read = counting_reads(log, monkeypatch)
    assert listed(CatchSource(log, cache)) == expected
    assert read == []
    cache.write_bytes(b"damaged" * 1000)
    assert listed(CatchSource(log, cache)) == expected


def test_old_sessions_are_not_kept_in_memory_in_place_of_live_ones(shop, monkeypatch):
    monkeypatch.setattr("supervisor.reports.catches.source._MAX_FOLDS_KEPT", 2)
    *_old, live = (refused_agent(shop, name) for name in ("tax", "fee", "tip"))
    a_day_later = live.records[0].time + SILENCE_OF_THE_ENDED
    source = CatchSource(shop.home.engine.log, cache=None, clock=lambda: a_day_later)
    assert len(listed(source)) == 3

    position = live.records[-1].position
    live.run(TEST)
    read = counting_reads(shop.home.engine.log, monkeypatch)
    assert listed(source)[0] == ("Add tip.", CatchOutcome.PASSED)
    assert min(record.position for record in read) > position


def test_the_first_answer_does_not_wait_for_all_sessions(shop):
    for name in ("tax", "tip"):
        refused_agent(shop, name)
    source = CatchSource(shop.home.engine.log, cache=None)
    assert source.catch_up(seconds=0).unread == 1
    assert [each.title for each in source.listing.select(CatchFilter()).catches.items] == ["Add tip."]
    assert source.catch_up(seconds=0).unread == 0


def test_a_session_that_leaves_the_log_leaves_the_catches_and_their_file(shop):
    log, places = shop.home.engine.log, shop.home.places
    forgotten, archived = refused_agent(shop, "secret"), refused_agent(shop, "old")
    assert archived.records  # This settles the summaries, which are all that an archived session leaves in the log.
    source = CatchSource(log, places.overviews)
    assert len(listed(source)) == 2
    assert b"secret" in places.overviews.read_bytes()

    removal.erase(log.connection, forgotten.session)
    session_cache.drop_sessions(places.overviews, [forgotten.session])
    removal.archive(log, places.state, archived.session)
    assert listed(source) == []
    assert source.catch_up(seconds=0).archived == 1
    assert b"secret" not in places.overviews.read_bytes()


def test_catches_are_counted_filtered_and_paged():
    def catch(number, outcome, gate="verify-before-stop"):
        return Catch((number,), 1e9 + number * 86400, (gate,), "end its turn", "Run it.", outcome, "")

    listing = CatchListing()
    passes = [catch(number, CatchOutcome.PASSED) for number in range(CATCHES_SHOWN + 2)]
    listing.put("a", SessionCatches("/shop", "A", passes))
    others = [catch(50, CatchOutcome.NOT_RUN, "own-guards"), catch(51, CatchOutcome.WATCHED)]
    listing.put("b", SessionCatches("/blog", "B", others))

    everything = listing.select(CatchFilter())
    assert everything.totals == {Worth.HARMLESS: CATCHES_SHOWN + 2, Worth.HELD: 1, Worth.UNREFUSED: 1}
    rest = listing.select(CatchFilter(), everything.catches.following).catches.items
    assert [each.catch for each in (*everything.catches.items, *rest)] == [others[0], *reversed(passes)]
    for wanted in (CatchFilter(project="/blog"), CatchFilter(gate="own-guards"), CatchFilter(first_day="2001-10-20")):
        assert [each.catch for each in listing.select(wanted).catches.items] == others[:1]
    assert [each.catch for each in listing.select(CatchFilter(worth=Worth.UNREFUSED)).catches.items] == others[1:]


def test_a_catch_of_several_gates_is_found_under_each():
    gates = ("verify-before-commit", "verify-before-stop")
    listing = CatchListing()
    catch = Catch((1, 2), 1e9, gates, "run `git commit`", "Run it.", CatchOutcome.PASSED, "")
    listing.put("a", SessionCatches("/shop", "A", [catch]))
    assert listing.select(CatchFilter()).gates == list(gates)
    assert [listing.select(CatchFilter(gate=gate)).refusal_count for gate in (*gates, "scatter")] == [1, 1, 0]
