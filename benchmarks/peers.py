"""The speed table's rows for other hooks: the same shell calls through our shim and through each of them."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.bench import Bench
from benchmarks.rig import SHIM, TRUE, Result

_CALLS = 30

# Two published hooks. They are installed from their registries on first use.
_NAH = "nah==0.11.0"
_SAFETY_NET = "cc-safety-net@2.4.5"
_INSTALL_FOLDER = Path(__file__).parent.parent / ".cache/peers"
_NO_UPDATE_CHECK = {"CC_SAFETY_NET_NO_UPDATE_CHECK": "1"}

# The least that a hook of one's own would do: look for `--force` in the command.
_PLAIN_PYTHON = (
    "import json, re, sys; sys.exit(bool(re.search('--force', json.load(sys.stdin)['tool_input']['command'])))"
)
_BASH_AND_JQ = "command=$(jq -r .tool_input.command); [[ $command != *--force* ]]"


class _Peer(NamedTuple):
    name: str
    argv: tuple[str, ...]


def measure_peers(bench: Bench) -> Iterator[Result]:
    hooks = [json.loads(payload) for payload in bench.idle_race.payloads]
    shell_calls = [hook for hook in hooks if hook["hook_event_name"] == "PreToolUse" and hook["tool_name"] == "Bash"]
    for number, peer in enumerate(_peers()):
        our_seconds = []
        their_seconds = []
        for call in shell_calls[:_CALLS]:
            # In a session of its own, so that the daemon has not seen the call yet.
            payload = json.dumps(call | {"session_id": f"peer{number}"}).encode()
            our_seconds.append(bench.home.run(SHIM, payload).seconds)
            their_seconds.append(bench.home.run(peer.argv, payload, _NO_UPDATE_CHECK).seconds)
        yield Result(what="a shell call", ours=median(our_seconds), yardstick=peer.name, theirs=median(their_seconds))


def _peers() -> Iterator[_Peer]:
    yield _Peer("`/bin/true`", TRUE)
    yield _Peer("a plain Python hook", (str(Path(sys.executable).resolve()), "-c", _PLAIN_PYTHON))
    if shutil.which("jq"):
        yield _Peer("a bash and jq hook", ("/bin/bash", "-c", _BASH_AND_JQ))
    yield _Peer(f"`{_NAH}`", (str(_provide_nah()), "_claude-hook"))
    yield _Peer(f"`{_SAFETY_NET}`", (str(_provide_safety_net()), "hook", "--coding-cli"))


def _provide_nah() -> Path:
    environment = _INSTALL_FOLDER / "nah"
    program = environment / "bin/nah"
    if not program.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "-q", "--disable-pip-version-check", _NAH], check=True)
    return program


def _provide_safety_net() -> Path:
    program = _INSTALL_FOLDER / "node_modules/.bin/cc-safety-net"
    if not program.exists():
        subprocess.run(
            ["npm", "install", "--silent", "--ignore-scripts", "--prefix", _INSTALL_FOLDER, _SAFETY_NET], check=True
        )
    return program
