"""Turns a client's settings and MCP servers into two files of sources, with no secret in either.

`settings.json` has the settings in the client's own form. `settings.toml` has the servers, for the other clients.
"""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from supervisor.clients.fields import Fields
from supervisor.clients.sources import McpServer
from supervisor.files.merging import Addition, entries_of, remove_additions, settings_of, with_texts_changed
from supervisor.harness.layers import CLIENT_SETTINGS_FILE
from supervisor.harness.placeholders import HARNESS_PLACEHOLDER, has_placeholder
from supervisor.install.adoption.files import LeftBehind
from supervisor.install.adoption.secrets import SECRET, holds_secret
from supervisor.text.secrets.values import looks_random


def adoptable_settings(settings: Fields, not_the_users: list[Addition], left: list[LeftBehind]) -> dict[str, Any]:
    """The settings without some additions of ours, and without each entry that holds a secret."""
    users_own = remove_additions(settings.raw, not_the_users)
    entries = []
    for entry in entries_of(users_own):
        if holds_secret(_label_of(entry), entry.value):
            left.append(LeftBehind(f"{CLIENT_SETTINGS_FILE}:{_place_of(entry, settings)}", SECRET))
        else:
            entries.append(entry)
    return settings_of(entries)


def _label_of(entry: Addition) -> str:
    if entry.is_item:
        return ""
    return entry.keys[-1]


def _place_of(entry: Addition, settings: Fields) -> str:
    """Where an entry is, such as `env.TOKEN` or `hooks.Stop[1]`."""
    place = ".".join(entry.keys)
    if not entry.is_item:
        return place
    table = settings
    for key in entry.keys[:-1]:
        table = table.child(key)
    return f"{place}[{table.raw[entry.keys[-1]].index(entry.value)}]"


def settings_source(settings: dict[str, Any], folder: Path) -> tuple[bytes, bool]:
    """The content of `settings.json`, which names no home folder where it can, and whether it must be verbatim."""
    is_verbatim = has_placeholder(json.dumps(settings))
    if not is_verbatim:
        whole_name = re.compile(rf"(?<![\w.-]){re.escape(str(folder))}(?![\w.-])")
        settings = with_texts_changed(settings, lambda text: whole_name.sub(HARNESS_PLACEHOLDER, text))
    text = json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace"), is_verbatim


def servers_source(servers: Mapping[str, Fields], left: list[LeftBehind]) -> bytes:
    """The content of `settings.toml`, which is empty if no server goes along. Of variables it has only the names."""
    tables = {}
    for name, entry in servers.items():
        subject = f"MCP server {name}"
        arguments = entry.raw.get("args")
        command = [entry.text("command"), *map(str, arguments if isinstance(arguments, list) else [])]
        url = entry.text("url")
        if holds_secret("", [*command, url]) or any(map(looks_random, re.split(r"[/?&= ]", " ".join([*command, url])))):
            left.append(LeftBehind(subject, SECRET))
        elif entry.child("headers").raw:
            left.append(LeftBehind(subject, "it is sent headers, which may be credentials"))
        elif url:
            tables[name] = McpServer(url=url)
        elif entry.text("command"):
            tables[name] = McpServer(command=command, env=list(entry.child("env").raw))
            left += [LeftBehind(f"{name}:{key}", "a server's variable: export it") for key in tables[name].env]
        else:
            left.append(LeftBehind(subject, "it has neither a command nor a URL"))
    if not tables:
        return b""
    mcp = {name: server.model_dump(exclude_defaults=True) for name, server in tables.items()}
    return tomlkit.dumps({"mcp": mcp}).encode()
