"""Adapters that were written against 0.1.0 keep working unchanged."""

import inspect
import json
from pathlib import Path
from typing import ClassVar

import pytest

from supervisor.clients import CLIENTS, adapter, folder_variables, home_folder_names, is_instruction_file
from supervisor.clients.adapter import Adapter, Drafts, Headway, Prompt, Speech, ToolResult, ToolUse, finish, take_patch
from supervisor.clients.bridged import Bridged
from supervisor.text.errors import UserError

RELEASED_METHODS = {
    "facets": "projects",
    "facets_at": "folder",
    "facets_in": "root",
    "fill": "use arguments",
    "folder": "",
    "happenings": "hook activity",
    "harness_folders": "project",
    "hook_settings": "hook_line",
    "is_present": "",
    "obstacle": "project",
    "parse": "payload fields",
    "passages": "files headway",
    "prepared_replies": "notice refusal",
    "probe": "session",
    "render": "sources template",
    "render_reply": "moment speech",
    "reply": "activity speech",
    "result": "use hook",
    "session_of": "payload",
    "settings_files": "project",
    "shell_folder": "hook",
    "transcripts_in": "paths",
    "wire": "drafts hook_line status_line",
}
RELEASED_FIELDS = {
    "Activity": "session happenings cwd agent unattended moment",
    "Facet": (
        "path kind name delivery document client project plugin aliases scope trigger problem unreachable installed "
        "line timeout enforces scripts"
    ),
    "Headway": "skipped_lines",
    "Passage": "id time activity",
    "PreparedReply": "action members reply",
    "Rendering": "files settings inputs",
    "SettingsTemplate": "model unreadable shell mcp own",
    "Source": "name origin content executable document model",
    "Speech": "refusal question to_agent to_user",
    "ToolResult": (
        "use outcome status output shown cut_short output_file ranges lines old_content new_content created ran_in "
        "task finished facet seconds"
    ),
    "ToolUse": "call tool action paths command new_text old_text whole subject prompt anonymous",
    "Transcript": "client project files",
}


class Hooked(Adapter):
    """It has only what 0.1.0 insisted on, and one override that calls up."""

    name = "hooked"
    title = "Hooked"
    folder_argument = "dir"
    actions: ClassVar = {"sh": "shell", "patch": "edit"}
    moments: ClassVar = {"Before": "PreToolUse", "After": "PostToolUse"}

    def folder(self):
        return Path.home() / ".hooked"

    def fill(self, use, arguments):
        use.command = arguments.text("line")
        take_patch(use, arguments.text("patch"))

    def result(self, use, hook):
        return finish(ToolResult(use, output=hook.text("printed")), hook.number("code"))

    def render_reply(self, moment, speech):
        return f"{moment}: {speech.refusal or speech.to_user}".encode()

    def happenings(self, hook, activity):
        if activity.moment == "Typed":
            return [Prompt(hook.text("words"))]
        return super().happenings(hook, activity)


class Plugged(Bridged):
    name = "opencode"  # So that there is a bridge of its name.
    title = "Plugged"
    plugins = "addons"
    actions: ClassVar = {}

    def folder(self):
        return Path.home() / ".plugged"

    def fill(self, use, arguments):
        pass

    def result(self, use, hook):
        return ToolResult(use)


@pytest.fixture(autouse=True)
def temporary_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))


def parse(client, moment, **members):
    payload = {"session_id": "one", "cwd": "/shop", "hook_event_name": moment, **members}
    return client.parse(json.dumps(payload).encode(), {})


def test_a_subclass_of_adapter_translates_both_ways():
    client = Hooked()
    call = {"tool_name": "sh", "tool_use_id": "c1", "tool_input": {"line": "make", "dir": "lib"}}
    use = ToolUse("c1", "sh", "shell", command="make")

    before = parse(client, "Before", **call)
    assert (before.cwd, before.happenings) == ("/shop/lib", [use])
    assert client.reply(before, Speech(refusal="No.")) == b"Before: No."
    assert parse(client, "After", **call, code=2, printed="Oh.").happenings == [ToolResult(use, "failed", 2, "Oh.")]
    assert parse(client, "Typed", words="Go on.").happenings == [Prompt("Go on.")]
    assert ("always", {"hook_event_name": "Before", "tool_name": "sh"}, b"Before: Down.") in client.prepared_replies(
        "Silent.", "Down."
    )


def test_what_a_subclass_leaves_out_has_a_default(monkeypatch):
    client = Hooked()
    assert client.session_of(client.probe("one")) == "one"
    assert list(client.passages([], Headway())) == list(client.facets([])) == client.settings_files("") == []

    client.wire(Drafts(), None)
    with pytest.raises(UserError, match="cannot install its hooks in Hooked"):
        client.wire(Drafts(), "supervisor-hook hooked")

    built_in = (folder_variables(), home_folder_names())
    monkeypatch.setitem(CLIENTS, client.name, client)
    assert (folder_variables(), home_folder_names()) == built_in
    assert is_instruction_file(client.instruction_file)


def test_a_subclass_of_bridged_installs_its_bridge_and_removes_it(tmp_path):
    client = Plugged()
    drafts = Drafts()
    client.wire(drafts, "supervisor-hook")
    [change] = drafts.changes
    assert change.path == tmp_path / ".plugged/addons/supervisor.js"
    assert client.reply(parse(client, "Stop"), Speech(refusal="No.")) == b'{"refusal": "No."}'

    client.wire(drafts, None)
    assert drafts.changes == []


def test_no_more_methods_are_abstract():
    assert Adapter.__abstractmethods__ == {"folder", "fill", "result", "render_reply"}
    assert Bridged.__abstractmethods__ == {"folder", "fill", "result"}


@pytest.mark.parametrize("client", [Hooked(), Plugged(), *CLIENTS.values()], ids=lambda client: client.title)
def test_methods_keep_their_names_and_parameters(client):
    assert isinstance(client, Adapter)
    for method, parameters in RELEASED_METHODS.items():
        assert list(inspect.signature(getattr(client, method)).parameters) == parameters.split(), method


@pytest.mark.parametrize("name", RELEASED_FIELDS)
def test_types_keep_their_fields_in_order(name):
    released = RELEASED_FIELDS[name].split()
    present = list(inspect.signature(getattr(adapter, name)).parameters)
    assert present[: len(released)] == released
