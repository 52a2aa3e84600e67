"""Run the real Claude Code against a scripted model on loopback, and print the requests that it made.

It is a program, so that the model and the client can share a network namespace. Its input is a JSON object:
`command`, and `scripts`, which has for each prompt the model's turns: a text, or a list of [tool, input].
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SET_INTERFACE_FLAGS, UP_AND_RUNNING = 0x8914, 0x41


def blocks_of(turn):
    if isinstance(turn, str):
        return [({"type": "text", "text": ""}, {"type": "text_delta", "text": turn})]
    return [
        (
            {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": tool, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
        )
        for tool, arguments in turn
    ]


def stream(turn):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    for index, (block, delta) in enumerate(blocks_of(turn)):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if isinstance(turn, str) else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count_tokens" in self.path:
            return self.answer("application/json", '{"input_tokens": 1}')
        turn = "Nothing more."
        if request.get("tools"):
            self.server.requests.append(request)
            opening = json.dumps(request["messages"][0])
            turns = next((turns for prompt, turns in self.server.scripts.items() if prompt in opening), [])
            turn = turns.pop(0) if turns else turn
        events = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in stream(turn))
        return self.answer("text/event-stream", events)

    def answer(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


def main():
    job = json.load(sys.stdin)
    if job["isolated"]:
        fcntl.ioctl(socket.socket(), SET_INTERFACE_FLAGS, struct.pack("16sH14x", b"lo", UP_AND_RUNNING))
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    server.scripts, server.requests = job["scripts"], []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY")
    model = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}", "ANTHROPIC_API_KEY": "dummy"}
    environment = os.environ | dict.fromkeys(quiet, "1") | model
    done = subprocess.run(job["command"], env=environment, input="", capture_output=True, text=True, timeout=120)
    json.dump({"status": done.returncode, "output": done.stdout + done.stderr, "requests": server.requests}, sys.stdout)


if __name__ == "__main__":
    main()
