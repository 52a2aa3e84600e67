"""Past sessions as Claude Code writes them down, and harnesses of a given age."""

import datetime
import json
import os
import time
import uuid

from tests.rig import write


def facet(name, body="", **keys):
    """Return the text of a skill, agent or rule, with `keys` in its front matter."""
    lines = "".join(f"{key}: {value}\n" for key, value in {"name": name, "description": f"For {name}.", **keys}.items())
    return f"---\n{lines}---\n{body or f'All about {name}.'}\n"


def aged(folder, files, days=80):
    """Write files that were last changed so many days ago."""
    write(folder, files)
    for name in files:
        os.utime(folder / name, (time.time() - days * 86400,) * 2)


class Past:
    """A session in `folder`, built up record by record. `save` writes its transcript where `import` looks."""

    def __init__(self, home, folder, days_ago=1, prompt="Tidy the cart."):
        self.home, self.folder, self.session, self.records = home, folder, str(uuid.uuid4()), []
        self.time = datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=days_ago)
        self.prompt(prompt)

    def add(self, kind, **members):
        self.time += datetime.timedelta(seconds=1)
        common = {"uuid": str(uuid.uuid4()), "sessionId": self.session, "timestamp": self.time.isoformat()}
        self.records.append({"type": kind, "cwd": str(self.folder), **common, **members})
        return self

    def prompt(self, text):
        return self.add("user", message={"content": text})

    def attach(self, kind, **members):
        return self.add("attachment", attachment={"type": kind, **members})

    def call(self, tool, arguments, result=None, text="", error=False):
        call = f"toolu_{uuid.uuid4().hex}"
        self.add("assistant", message={"content": [{"type": "tool_use", "id": call, "name": tool, "input": arguments}]})
        answer = {"type": "tool_result", "tool_use_id": call, "content": text, "is_error": error}
        return self.add("user", message={"content": [answer]}, toolUseResult=result)

    def skill(self, name):
        return self.call("Skill", {"skill": name}, {"commandName": name})

    def read(self, name):
        return self.call("Read", {"file_path": str(self.folder / name)}, text="1\tfirst\n2\tsecond")

    def edit(self, name="cart.py", old="a", new="b"):
        arguments = {"file_path": str(self.folder / name), "old_string": old, "new_string": new}
        return self.call("Edit", arguments, {"originalFile": old})

    def run(self, command, output="", status=0):
        text = f"Exit code {status}\n{output}" if status else output
        return self.call("Bash", {"command": command}, text=text, error=bool(status))

    def stop(self, text="That is all."):
        return self.add("assistant", message={"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"})

    def save(self, name=None):
        path = self.home.claude / "projects/shop" / (name or f"{self.session}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in self.records))
        return path
