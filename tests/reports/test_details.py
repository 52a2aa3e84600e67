"""What a session's page is made from, and the catches of a whole log."""

import pytest

from supervisor.reports import session_cache
from supervisor.reports.catches.listing import CATCHES_SHOWN, CatchFilter, CatchListing, SessionCatches
from supervisor.reports.catches.outcomes import Catch, CatchOutcome, Worth
from supervisor.reports.catches.source import CatchSource
from supervisor.reports.details.session import ENTRIES_SHOWN, TURNS_SHOWN, Bookmarks
from supervisor.reports.details.source import DetailSource
from supervisor.reports.excerpts import backwards, forwards
from supervisor.reports.objections.accounts import explain_objections
from supervisor.store import removal
from tests.memory import MemoryHome
from tests.rig import TEST, Project

FROM_THE_START = Bookmarks()


class Watcher:
    """Looks at a session again and again, as an open page does."""

    def __init__(self, agent):
        self.agent = agent
        self.source = DetailSource(agent.home.places)

    def view(self, bookmarks=FROM_THE_START):
        assert self.agent.records
        return self.source.view(self.agent.home.engine.log, self.agent.session, bookmarks)

    def evidence(self):
        """Each file's evidence, once that is seen to agree with `verify`."""
        view = self.view()
        evidence = {file.path: file.evidence for file in view.files.items}
        assert sorted(path for path, word in evidence.items() if word == "unverified") == self.agent.unverified
        assert view.finding_count == self.agent.outcome.finding_count
        return evidence


def counting_reads(log, monkeypatch):
    """Return a list that gets each record which is read from now on."""
    read, records = [], log.records

    def counted(*args, **options):
        found = records(*args, **options)
        read.extend(found)
        return found

    monkeypatch.setattr(log, "records", counted)
    return read


def test_each_file_has_the_evidence_that_verify_gives(agent):
    watcher = Watcher(agent)
    agent.change()
    agent.write("README.md", "# The cart\n")
    assert watcher.evidence() == {"cart.py": "unverified", "README.md": "owes nothing"}
    agent.run(TEST)
    assert watcher.evidence()["cart.py"] == "tested"
    agent.edit("cart.py", "return", "# Multiply.\n    return")
    assert watcher.evidence()["cart.py"] == "tested"
    agent.write("tool.py", "print(1)\n")
    agent.run("python tool.py")
    assert watcher.evidence()["tool.py"] == "ran"
    agent.prompt("supervisor: skip")
    agent.edit("cart.py", "count * price", "price + count")
    assert watcher.evidence()["cart.py"] == "waived"


def test_a_check_names_its_failing_tests_until_it_passes(agent):
    watcher = Watcher(agent)
    agent.break_it()
    agent.run(TEST)
    view = watcher.view()
    [check] = view.checks.items
    assert check.is_finding
    assert ["test_three" in name for name in check.failing] == [True]
    assert view.files.items[0].failing == TEST
    agent.edit("cart.py", "price + count", "count * price")
    assert "has not run since" in watcher.view().checks.items[0].remark
    agent.run(TEST)
    [check] = watcher.view().checks.items
    assert (check.verdicts, check.failing, check.is_finding) == (("fail", "pass"), (), False)


def test_an_objection_has_the_account_that_why_gives(agent):
    watcher = Watcher(agent)
    agent.break_it()
    agent.stop()
    watcher.view()
    agent.run(TEST)
    agent.stop()
    accounts = [shown.account for shown in reversed(watcher.view().objections.items)]
    assert accounts == explain_objections(agent.session, agent.records, agent.home.places)
    assert [account.gate for account in accounts[-2:]] == ["verify-before-stop"] * 2


def test_turns_come_latest_first_and_every_line_can_be_reached(agent):
    for _ in range(ENTRIES_SHOWN + 5):
        agent.read("cart.py")
    for number in range(2, TURNS_SHOWN + 3):
        agent.stop()
        agent.prompt(f"Step {number}.")
    watcher = Watcher(agent)
    turns = watcher.view().turns
    assert [turn.prompt.text for turn in turns.items[:2]] == [f"Step {TURNS_SHOWN + 2}.", f"Step {TURNS_SHOWN + 1}."]
    _second, first = watcher.view(Bookmarks(turn=turns.following)).turns.items
    [earlier] = watcher.view(Bookmarks(turn=1, entry=first.entries.following)).turns.items
    labels = [entry.summary.label for entry in (*first.entries.items, *earlier.entries.items)]
    assert labels == ["stop", *["read"] * (ENTRIES_SHOWN + 5), "prompt", "start"]


@pytest.mark.parametrize("count", [0, 1, 3, 7])
def test_excerpts_cover_their_list_once(count):
    items = list(range(count))
    for take, expected in ((forwards, items), (backwards, items[::-1])):
        excerpts = [take(items, None, 3)]
        while excerpts[-1].following:
            excerpts.append(take(items, excerpts[-1].following, 3))
        assert [item for excerpt in excerpts for item in excerpt.items] == expected
        assert [excerpt.previous for excerpt in excerpts] == [None, *(excerpt.first for excerpt in excerpts[:-1])]
        assert take(items, 99, 3).items[:1] == items[-1:]


def test_an_open_page_reads_only_what_is_new(agent, monkeypatch):
    agent.change()
    watcher = Watcher(agent)
    position = watcher.view().overview.position
    agent.run(TEST)
    log = agent.home.engine.log
    read = counting_reads(log, monkeypatch)
    watcher.source.view(log, agent.session, FROM_THE_START)
    assert min(record.position for record in read) == position


def test_nothing_is_kept_of_sessions_that_were_asked_for_in_vain(agent):
    source = DetailSource(agent.home.places)
    assert source.view(agent.home.engine.log, "nobody", FROM_THE_START) is None
    assert not (source._kept or source._folding_locks)


def test_only_a_long_session_is_folded_ahead_and_only_where_there_is_room(agent, monkeypatch):
    count = len(agent.records)
    log, source = agent.home.engine.log, DetailSource(agent.home.places)
    read = counting_reads(log, monkeypatch)
    source.fold_ahead(log, agent.session)
    monkeypatch.setattr("supervisor.reports.details.source._EVENTS_WORTH_FOLDING_AHEAD", count)
    monkeypatch.setattr("supervisor.reports.details.source._MAX_EVENTS_KEPT", count - 1)
    source.fold_ahead(log, agent.session)
    assert read == []
    monkeypatch.setattr("supervisor.reports.details.source._MAX_EVENTS_KEPT", count)
    source.fold_ahead(log, agent.session)
    assert len(read) == count
    source.view(log, agent.session, FROM_THE_START)
    assert len(read) == count + 1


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
    source, watcher = CatchSource(log, places.overviews), Watcher(forgotten)
    assert len(listed(source)) == 2
    assert watcher.view()
    assert b"secret" in places.overviews.read_bytes()

    removal.erase(log.connection, forgotten.session)
    session_cache.drop_sessions(places.overviews, [forgotten.session])
    removal.archive(log, places.state, archived.session)
    assert listed(source) == []
    assert source.catch_up(seconds=0).archived == 1
    assert watcher.source.view(log, forgotten.session, FROM_THE_START) is None
    assert b"secret" not in places.overviews.read_bytes()


def test_catches_are_counted_filtered_and_paged():
    def catch(number, outcome, gate="verify-before-stop"):
        return Catch((number,), 1e9 + number * 86400, gate, "end its turn", "Run it.", outcome, "")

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
