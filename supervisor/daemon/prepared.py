"""The replies that a shim prints by itself when the daemon is silent."""

from supervisor.clients import CLIENTS
from supervisor.files.atomic import write_atomically
from supervisor.files.places import Places
from supervisor.policy.models import Policy

NOTICE = "supervisor is not answering, so {consequence}. Run `supervisor start`, or `supervisor doctor` to see why."
REFUSAL = (
    'supervisor is not answering, and its policy says `on_failure = "closed"`. '
    "Try once more; if that is refused too, ask the user to run `supervisor start`."
)


def prepare_replies(places: Places, policy: Policy) -> None:
    closed = policy.on_failure == "closed"
    notice = NOTICE.format(consequence="edits and commands are refused" if closed else "calls go through unchecked")
    for client in CLIENTS.values():
        lines = []
        for action, members, reply in client.prepared_replies(notice, REFUSAL if closed else None):
            conditions = " ".join(f"{name}={value}" for name, value in members.items())
            lines.append(f"{action}\t{conditions}\t".encode() + reply + b"\n")
        path, content = places.state / f"replies-{client.name}", b"".join(lines)
        if not path.exists() or path.read_bytes() != content:
            write_atomically(path, content)
