"""Generated noise into our own daemon's socket, and into the C shim under the sanitizers."""

import contextlib
import json
import select
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

from hypothesis import given
from hypothesis import strategies as st

from supervisor.clients import CLIENTS
from supervisor.clients.claude.puppet import Puppet
from supervisor.daemon import control
from tests.properties import examples, sometimes
from tests.rig import CHECKOUT, RULES, Project, need

ODD_BYTES = [b"\0", b"\n", b"\t", b'"', b"\\", b"{", b"\xff", b" ", b"=", b"-1", b"9" * 30, b"[" * 3000, b"x" * 70_000]
ODD_VALUES = [None, True, -1, 2**70, 1e308, "", "\0", "\ud800", "$(", [], [None], {}, {"a": {}}, "../" * 50, "x" * 9000]
REPLIES = [b"ok 2\n{}", b"invalid 3\nbad", b"error 0\n"]


@st.composite
def mangled(draw, originals):
    """One of `originals`, with up to three stretches dropped or replaced by odd bytes."""
    text = draw(originals)
    for _ in range(draw(st.integers(0, 3))):
        # Not drawn from the text's own length, which differs from run to run.
        start = len(text) * draw(st.integers(0, 1000)) // 1000
        end = start + draw(st.sampled_from([0, 1, 5, len(text)]))
        text = text[:start] + draw(st.sampled_from([b"", *ODD_BYTES])) + text[end:]
    return text


@st.composite
def retyped(draw, value):
    """A JSON value with odd values in place of some of its members."""
    if isinstance(value, dict):
        return {key: draw(retyped(member)) for key, member in value.items()}
    if draw(sometimes(15)):
        return draw(st.sampled_from(ODD_VALUES))
    return value


@st.composite
def frames(draw, payloads):
    """A hook's request with odd values in its payload. Some are mangled too."""
    payload = json.loads(draw(st.sampled_from(payloads)))
    body = json.dumps(draw(retyped(payload))).encode()
    client = draw(st.just("claude") | st.sampled_from(list(CLIENTS)))  # The payloads are Claude Code's.
    frame = f"supervisor/1 hook {len(body)} client={client} time=1\n".encode() + body
    if draw(sometimes(40)):
        return draw(mangled(st.just(frame)))
    return frame


def usual_payloads(project):
    """Return what the hooks of a short session are given."""
    payloads = []

    def keep(payload):
        payloads.append(payload)
        return b""

    agent = Puppet(keep, project.path, project.environment)
    agent.begin()
    agent.prompt("Go.")
    agent.read("cart.py")
    agent.edit("cart.py", "price", "cost")
    agent.run("cat cart.py | head -1")
    agent.subagent().stop()
    agent.stop()
    return payloads


def test_no_frame_fails_the_daemon(home):
    home.policy(RULES)
    project = Project(home)
    payloads = usual_payloads(project)
    home.cli("start")
    pid = home.pid()
    outcomes = set()

    @examples(300)
    @given(frames(payloads))
    def is_answered(frame):
        # The daemon hangs up on a bad header without waiting for the body.
        with socket.socket(socket.AF_UNIX) as link, contextlib.suppress(BrokenPipeError, ConnectionResetError):
            control.connect(home.places, link)
            link.sendall(frame)
            link.shutdown(socket.SHUT_WR)
            outcome = link.recv(100).partition(b" ")[0]
            assert outcome in (b"ok", b"invalid"), home.places.daemon_log.read_text()[-3000:]
            outcomes.add(outcome)

    is_answered()
    assert outcomes == {b"ok", b"invalid"}
    assert home.pid() == pid
    assert project.agent().change().refusal
    home.cli("sessions")


def answer_once(listener, reply, shim_run):
    """Answer the shim in the daemon's place. Return False if it ended without asking."""
    while not select.select([listener], [], [], 0.05)[0]:
        if shim_run.done():
            return False
    link, _ = listener.accept()
    with link, contextlib.suppress(OSError):
        link.recv(1 << 20)
        link.sendall(reply)
    return True


def test_the_c_shim_survives_any_payload_reply_and_prepared_file(home, request):
    need(request, shutil.which("cc"), "a C compiler")
    home.shim = home.root / "supervisor-hook"
    flags = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    subprocess.run(["cc", *flags, "-o", home.shim, CHECKOUT / "hooks/shim.c"], check=True)
    home.policy('on_failure = "closed"\n')
    home.cli("start")
    home.cli("stop")
    prepared_file = home.places.state / "replies-claude"

    @examples(60)
    @given(
        payload=mangled(st.sampled_from(usual_payloads(Project(home)))),
        reply=mangled(st.sampled_from(REPLIES)),
        prepared=mangled(st.just(prepared_file.read_bytes())),
        name_length=st.integers(0, 2000),  # Of a variable that the shim copies into its header.
    )
    def survives(payload, reply, prepared, name_length):
        prepared_file.write_bytes(prepared)
        variables = {"ASAN_OPTIONS": "detect_leaks=0", f"{'A' * name_length}ATTENDED": "1"}
        shim_run = pool.submit(home.hook, payload, **variables)
        has_asked = answer_once(listener, reply, shim_run)
        assert b"Sanitizer" not in shim_run.result().stderr
        assert has_asked

    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor(1) as pool:
        listener.bind(str(home.places.socket))
        listener.listen()
        survives()
    assert home.places.spool.stat().st_size > 0
