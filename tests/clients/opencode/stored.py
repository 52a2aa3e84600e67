"""Past sessions as OpenCode stores and exports them."""

import json
import sqlite3
import time
import uuid

SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE session (id text PRIMARY KEY, parent_id text, directory text, title text, permission text,
                          time_created integer);
    CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created integer, data text);
    CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, data text);
"""


def new_database(path):
    """Return the connection of an OpenCode that runs. Its rows stay in the WAL until it is closed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(path, isolation_level=None)
    connection.executescript(SCHEMA)
    return connection


class Stored:
    """A session, built up message by message. A subagent's shares the clock of its parent."""

    def __init__(self, folder="/work/shop", prompt="Tidy the cart.", parent=None):
        self.id = f"ses_{uuid.uuid4().hex}"
        self.folder, self.parent, self.messages = str(folder), parent, []
        self.clock = parent.clock if parent else iter(range(int(time.time() - 86400) * 1000, 2**53, 1000))
        self.created = next(self.clock)
        self.prompt(prompt)

    def add(self, role, *parts, **info):
        info = {"role": role, "agent": "auditor" if self.parent else "build", **info}
        self.messages.append({"info": info | {"time": {"created": next(self.clock)}}, "parts": list(parts)})
        return self

    def prompt(self, text):
        return self.add("user", {"type": "text", "text": text})

    def call(self, tool, arguments, output="", call=None, status="completed", **metadata):
        state = {"status": status, "input": arguments, "output": output, "metadata": metadata}
        part = {"type": "tool", "tool": tool, "callID": call or f"call_{uuid.uuid4().hex}", "state": state}
        self.add("assistant", part, finish="tool-calls")
        state["time"] = {"start": next(self.clock), "end": next(self.clock)}
        return self

    def edit(self):
        return self.call("edit", {"filePath": "cart.py", "oldString": "a", "newString": "b"})

    def stop(self, text="That is all."):
        return self.add("assistant", {"type": "text", "text": text}, finish="stop")

    def store(self, connection):
        parent = self.parent and self.parent.id
        row = [self.id, parent, self.folder, "A tidy cart", None, self.created]
        connection.execute("REPLACE INTO session VALUES (?, ?, ?, ?, ?, ?)", row)
        for number, message in enumerate(self.messages):
            name, info = f"{self.id} {number:03}", message["info"]
            row = [name, self.id, info["time"]["created"], json.dumps(info)]
            connection.execute("REPLACE INTO message VALUES (?, ?, ?, ?)", row)
            rows = [[f"{name} {at}", name, self.id, json.dumps(part)] for at, part in enumerate(message["parts"])]
            connection.executemany("REPLACE INTO part VALUES (?, ?, ?, ?)", rows)
        return self

    def export(self, path):
        info = {"id": self.id, "directory": self.folder, "title": "A tidy cart", "time": {"created": self.created}}
        if self.parent:
            info["parentID"] = self.parent.id
        path.write_text(json.dumps({"info": info, "messages": self.messages}, indent=2))
        return path
