"""What a session's page is made from."""

from supervisor.reports.details.session import ENTRIES_SHOWN, TURNS_SHOWN, Bookmarks
from supervisor.reports.details.source import DetailSource
from supervisor.reports.objections.accounts import explain_objections
from supervisor.store import removal
from tests.memory import MemoryHome
from tests.reports.reads import counting_reads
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
    for _ in range(2 * ENTRIES_SHOWN):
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
    assert labels == ["stop", *["read"] * (2 * ENTRIES_SHOWN), "prompt", "start"]


def test_a_turn_is_not_cut_for_the_sake_of_a_few_lines(agent):
    for _ in range(ENTRIES_SHOWN):
        agent.read("cart.py")
    [turn] = Watcher(agent).view().turns.items
    assert len(turn.entries.items) == turn.entries.total > ENTRIES_SHOWN


def test_an_open_page_reads_only_what_is_new(agent, monkeypatch):
    agent.change()
    watcher = Watcher(agent)
    position = watcher.view().overview.position
    agent.run(TEST)
    log = agent.home.engine.log
    read = counting_reads(log, monkeypatch)
    watcher.source.view(log, agent.session, FROM_THE_START)
    assert min(record.position for record in read) == position


def test_a_forgotten_session_is_not_shown_from_memory():
    with MemoryHome() as home:
        agent = Project(home).agent()
        watcher = Watcher(agent)
        assert watcher.view()
        removal.erase(home.engine.log.connection, agent.session)
        assert watcher.source.view(home.engine.log, agent.session, FROM_THE_START) is None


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
