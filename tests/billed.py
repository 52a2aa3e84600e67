"""Past sessions whose transcripts tell what they cost: the usage of each request, and the times of hooks."""

import datetime
import uuid

from tests.past import Past


class Billed(Past):
    def wait(self, **length):
        self.time += datetime.timedelta(**length)
        return self

    def request(self, cached=0, fresh=0, blocks=1, ends=False, **members):
        """Add the answer to one request. The client writes a record for each of its blocks."""
        usage = {"input_tokens": 1, "cache_creation_input_tokens": fresh - 1, "cache_read_input_tokens": cached}
        message = {"id": f"msg_{uuid.uuid4().hex}", "usage": usage, "content": [{"type": "text", "text": "Well."}]}
        for _ in range(blocks):
            self.add("assistant", message=message | {"stop_reason": "end_turn" if ends else "tool_use"}, **members)
        return self

    def delegate(self, agent_type, attachments=(), **usage):
        """Add a subagent that gets these kinds of attachment, and makes one request."""
        arguments = {"prompt": "Look around.", "subagent_type": agent_type}
        call = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": "Agent", "input": arguments}
        self.add("assistant", message={"content": [call]})
        own = {"isSidechain": True, "agentId": uuid.uuid4().hex}
        self.add("user", message={"content": arguments["prompt"]}, **own)
        for kind in attachments:
            self.add("attachment", attachment={"type": kind}, **own)
        self.request(ends=True, **usage, **own)
        return self.add("user", message={"content": [{"type": "tool_result", "tool_use_id": call["id"]}]})

    def hooks(self, moment, **seconds):
        """Add the hooks that ran side by side at one moment of one call."""
        call = uuid.uuid4().hex
        for command, length in seconds.items():
            self.attach("hook_success", hookEvent=moment, toolUseID=call, command=command, durationMs=length * 1000)
        return self

    def start_hook(self, command, firing=""):
        return self.add("progress", toolUseID=firing, data={"type": "hook_progress", "command": command})

    def stop_hooks(self, firing="", **seconds):
        """Add the summary of a stop. A hook whose seconds are None has no time in it."""
        hooks = []
        for command, length in seconds.items():
            hooks.append({"command": command})
            if length is not None:
                hooks[-1]["durationMs"] = length * 1000
        return self.add("system", subtype="stop_hook_summary", toolUseID=firing, hookInfos=hooks)
