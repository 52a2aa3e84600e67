"""Seeded noise into our own daemon's socket, and into the C shim under the sanitizers."""

import contextlib
import json
import random
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

from supervisor.clients import CLIENTS
from supervisor.clients.claude.puppet import Puppet
from supervisor.daemon import control
from tests.rig import CHECKOUT, RULES, Project, need

ODD_BYTES = [b"\0", b"\n", b"\t", b'"', b"\\", b"{", b"[" * 3000, b"\xff", b" ", b"=", b"9" * 30, b"-1", b"x" * 70_000]
ODD_VALUES = [None, True, -1, 2**70, 1e308, "", "\0", "\ud800", "../" * 50, "$(", [], [None], {}, {"a": {}}, "x" * 9000]


def mangled(chance, text):
    for _ in range(chance.randint(0, 3)):
        at = chance.randint(0, len(text))
        text = text[:at] + chance.choice([b"", *ODD_BYTES]) + text[at + chance.choice([0, 1, 5, len(text)]) :]
    return text


def retyped(chance, value):
    if isinstance(value, dict):
        return {key: retyped(chance, each) for key, each in value.items()}
    return chance.choice(ODD_VALUES) if chance.random() < 0.15 else value


def usual_payloads(project):
    payloads = []
    agent = Puppet(lambda payload: payloads.append(payload) or b"", project.path, project.environment)
    agent.begin(), agent.prompt("Go."), agent.read("cart.py"), agent.edit("cart.py", "price", "cost")
    agent.run("cat cart.py | head -1"), agent.subagent().stop(), agent.stop()
    return payloads


def test_no_frame_fails_the_daemon(home):
    home.policy(RULES)
    project, chance = Project(home), random.Random(1)
    payloads, outcomes = usual_payloads(project), set()
    home.cli("start")
    pid = home.pid()
    for _ in range(1500):
        body = json.dumps(retyped(chance, json.loads(chance.choice(payloads)))).encode()
        client = chance.choice(["claude"] * 4 + list(CLIENTS))
        frame = f"supervisor/1 hook {len(body)} client={client} time=1\n".encode() + body
        with socket.socket(socket.AF_UNIX) as link, contextlib.suppress(BrokenPipeError, ConnectionResetError):
            control.connect(home.places, link)
            link.sendall(mangled(chance, frame) if chance.random() < 0.4 else frame)
            link.shutdown(socket.SHUT_WR)
            outcomes.add(link.recv(100).partition(b" ")[0])
    assert outcomes == {b"ok", b"invalid"}, home.places.daemon_log.read_text()[-3000:]
    assert home.pid() == pid
    assert project.agent().change().refusal
    home.cli("sessions")


def test_the_c_shim_survives_any_payload_reply_and_prepared_file(home, request):
    need(request, shutil.which("cc"), "a C compiler")
    home.shim = home.root / "supervisor-hook"
    flags = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    subprocess.run(["cc", *flags, "-o", home.shim, CHECKOUT / "hooks/shim.c"], check=True)
    home.policy('on_failure = "closed"\n')
    home.cli("start")
    home.cli("stop")
    prepared = home.places.state / "replies-claude"
    chance, rules, payloads = random.Random(2), prepared.read_bytes(), usual_payloads(Project(home))

    def answer(reply):
        with listener.accept()[0] as link, contextlib.suppress(OSError):
            link.recv(1 << 20)
            link.sendall(reply)

    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor(1) as pool:
        listener.bind(str(home.places.socket))
        listener.listen()
        listener.settimeout(10)
        for _ in range(300):
            prepared.write_bytes(mangled(chance, rules))
            served = pool.submit(answer, mangled(chance, chance.choice([b"ok 2\n{}", b"invalid 3\nbad", b"error 0\n"])))
            variables = {"ASAN_OPTIONS": "detect_leaks=0", f"{'A' * chance.randrange(2000)}ATTENDED": "1"}
            done = home.hook(mangled(chance, chance.choice(payloads)), **variables)
            assert b"Sanitizer" not in done.stderr
            served.result()
    assert home.places.spool.stat().st_size > 0
