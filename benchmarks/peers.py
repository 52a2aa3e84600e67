"""The same shell calls through our shim and through other hooks. The peers come from their registries."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.rig import SHIM, TRUE, Home, Result

NAH, SAFETY_NET = "nah==0.11.0", "cc-safety-net@2.4.5"
FOLDER = Path(__file__).parent.parent / ".cache/peers"
PLAIN_PYTHON = (
    "import json, re, sys; sys.exit(bool(re.search('--force', json.load(sys.stdin)['tool_input']['command'])))"
)
BASH_AND_JQ = "command=$(jq -r .tool_input.command); [[ $command != *--force* ]]"
CALLS = 30


def hooks() -> Iterator[tuple[str, tuple[str, ...]]]:
    yield "`/bin/true`", TRUE
    yield "a plain Python hook", (str(Path(sys.executable).resolve()), "-c", PLAIN_PYTHON)
    if shutil.which("jq"):
        yield "a bash and jq hook", ("/bin/bash", "-c", BASH_AND_JQ)
    if not (nah := FOLDER / "nah/bin/nah").exists():
        subprocess.run([sys.executable, "-m", "venv", FOLDER / "nah"], check=True)
        subprocess.run([nah.with_name("pip"), "install", "-q", "--disable-pip-version-check", NAH], check=True)
    yield f"`{NAH}`", (str(nah), "_claude-hook")
    if not (net := FOLDER / "node_modules/.bin/cc-safety-net").exists():
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", FOLDER, SAFETY_NET], check=True)
    yield f"`{SAFETY_NET}`", (str(net), "hook", "--coding-cli")


def beside_peers(home: Home, payloads: list[bytes]) -> Iterator[Result]:
    parsed = (json.loads(payload) for payload in payloads)
    calls = [each for each in parsed if (each["hook_event_name"], each.get("tool_name")) == ("PreToolUse", "Bash")]
    quiet = {"CC_SAFETY_NET_NO_UPDATE_CHECK": "1"}
    for number, (name, argv) in enumerate(hooks()):
        anew = (json.dumps(call | {"session_id": f"peer{number}"}).encode() for call in calls[:CALLS])
        pairs = [(home.timed(SHIM, call)[0], home.timed(argv, call, quiet)[0]) for call in anew]
        ours, theirs = map(median, zip(*pairs, strict=True))
        yield Result("a shell call", ours, name, theirs)
