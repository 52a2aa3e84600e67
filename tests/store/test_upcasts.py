"""A row that an earlier version wrote stays as it is, and every reader gets its event in the present form."""

import json

import pytest

from supervisor.events import EVENT_TYPES, WITHHELD, Event, FacetUsed, Prompted, upcasts
from supervisor.store import queries, removal, schema
from supervisor.store.export import export_line, rows_in
from supervisor.store.log import Log, LogReader
from supervisor.store.rows import Row, decode
from supervisor.store.salvage import salvage
from supervisor.store.summaries import Summaries
from supervisor.store.sync import withhold_prompt
from supervisor.text.errors import UserError


class Reviewed(Event):
    """Version 1 had one `file`, version 2 called it `path`, and version 3 has several."""

    kind = "reviewed"
    version = 3
    paths: tuple[str, ...]


REVIEW = Reviewed(paths=("cart.py",))


def rename_field(old, new):
    def upcast(fields):
        fields[new] = fields.pop(old)
        return fields

    return upcast


def allow_several_paths(fields):
    fields["paths"] = [fields.pop("path")]
    return fields


@pytest.fixture(autouse=True)
def reviewed_is_registered(monkeypatch):
    monkeypatch.setitem(EVENT_TYPES, Reviewed.kind, Reviewed)
    monkeypatch.setitem(upcasts.UPCASTS, (Reviewed.kind, 1), rename_field("file", "path"))
    monkeypatch.setitem(upcasts.UPCASTS, (Reviewed.kind, 2), allow_several_paths)


@pytest.fixture
def add_version(monkeypatch):
    """Give one of the product's own events a next version, and return the version that this leaves behind."""

    def add(event_type, upcast):
        old_version = event_type.version
        monkeypatch.setattr(event_type, "version", old_version + 1)
        monkeypatch.setitem(upcasts.UPCASTS, (event_type.kind, old_version), upcast)
        return old_version

    return add


@pytest.fixture
def log():
    with Log.open(None) as log:
        yield log


def stored_row(kind, version, position=1, **fields):
    body = json.dumps(fields, separators=(",", ":"))
    return Row(position=position, session="s", time=1000.0, origin="live", kind=kind, version=version, body=body)


def events_in(log):
    return [record.event for record in log.records("s")]


@pytest.mark.parametrize(
    ("version", "body"),
    [(1, '{"file": "cart.py"}'), (2, '{"path": "cart.py"}'), (3, '{"paths": ["cart.py"]}')],
)
def test_each_version_decodes_to_the_present_event(version, body):
    assert decode("reviewed", version, body) == REVIEW


def test_a_later_version_is_refused():
    with pytest.raises(UserError, match="newer supervisor"):
        decode("reviewed", 4, '{"paths": []}')


def test_a_version_below_the_first_reads_as_the_first():
    assert decode("reviewed", 0, '{"file": "cart.py"}') == REVIEW


def test_the_log_upcasts_on_reading_and_keeps_the_row(log):
    row = stored_row("reviewed", 1, file="cart.py")
    log.append([row])
    assert events_in(log) == [REVIEW]
    assert log.rows("s") == [row]


def test_an_export_carries_an_old_row_as_it_is(tmp_path):
    row = stored_row("reviewed", 1, file="cart.py")
    (tmp_path / "export.jsonl").write_bytes(export_line(row))
    assert list(rows_in(tmp_path / "export.jsonl")) == [row]


def test_an_old_row_comes_back_from_an_archive(log, tmp_path):
    log.append([stored_row("reviewed", 1, file="cart.py")])
    removal.archive(log, tmp_path, "s")
    assert events_in(log) == []
    removal.unarchive(log, "s", removal.archived_rows(tmp_path, "s"))
    assert events_in(log) == [REVIEW]


def test_salvage_keeps_an_old_row_and_drops_one_that_cannot_be_upcast(tmp_path):
    path = tmp_path / "log.db"
    with Log.open(path) as log:
        log.append([stored_row("reviewed", 1, file="cart.py"), stored_row("reviewed", 1, position=2, fxle="till.py")])
    salvage(path, tmp_path / "backups")
    with LogReader.open(path) as salvaged:
        assert [event for event in events_in(salvaged) if isinstance(event, Reviewed)] == [REVIEW]


def test_the_summaries_count_an_old_row(log, add_version):
    old_version = add_version(FacetUsed, rename_field("title", "name"))
    log.append([stored_row(FacetUsed.kind, old_version, facet="skill", title="ship")])
    Summaries(log).step()
    tallies = log.connection.execute(schema.tallies.select())
    assert [(tally.topic, tally.name) for tally in tallies] == [("skill", "ship")]


def test_a_report_finds_the_text_of_an_old_prompt(log, add_version):
    old_version = add_version(Prompted, rename_field("typed", "text"))
    log.append([stored_row(Prompted.kind, old_version, typed="Use pnpm.")])
    assert [prompt.text for prompt in queries.prompts(log, since=0, until=2000)] == ["Use pnpm."]


def test_the_text_of_an_old_prompt_is_withheld_from_a_team(add_version):
    old_version = add_version(Prompted, rename_field("typed", "text"))
    shared = withhold_prompt(stored_row(Prompted.kind, old_version, typed="A private wish.", skip=True))
    assert "private" not in shared.body
    assert decode(shared.kind, shared.version, shared.body) == Prompted(text=WITHHELD, skip=True)
