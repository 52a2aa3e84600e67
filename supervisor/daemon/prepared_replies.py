"""The replies that a shim prints by itself when the daemon is silent. docs/protocol.md has their file's format."""

from supervisor.clients import CLIENTS
from supervisor.clients.adapter import Adapter, PreparedReply
from supervisor.clients.replies import REFUSED
from supervisor.clients.routing import guests_of
from supervisor.files.atomic import write_atomically
from supervisor.files.places import Places
from supervisor.policy.models import Policy

NOTICE = "supervisor is not answering, so {consequence}. Run `supervisor start`, or `supervisor doctor` to see why."
REFUSAL = (
    f'{REFUSED} supervisor: it is not answering, and its policy says `on_failure = "closed"`. '
    "Try once more; if that is refused too, ask the user to run `supervisor start`."
)


def prepare_replies(places: Places, policy: Policy) -> None:
    """Write each client's file of replies, where the policy's `on_failure` makes it differ from what is there."""
    if policy.on_failure == "closed":
        notice = NOTICE.format(consequence="edits and commands are refused")
        refusal = REFUSAL
    else:
        notice = NOTICE.format(consequence="calls go through unchecked")
        refusal = None
    for client in CLIENTS.values():
        path = places.state / f"replies-{client.name}"
        content = b"".join(_as_line(prepared) for prepared in _replies_on_line_of(client, notice, refusal))
        if not path.exists() or path.read_bytes() != content:
            write_atomically(path, content)


def _replies_on_line_of(host: Adapter, notice: str, refusal: str | None) -> list[PreparedReply]:
    """Other clients run this line too. They get replies of their own where the shim can tell their payloads apart."""
    replies = host.prepared_replies(notice, refusal)
    for guest in guests_of(host):
        taken = [reply.members for reply in replies]
        replies += [reply for reply in guest.prepared_replies(notice, refusal) if reply.members not in taken]
    # The shim prints only the first that applies, so no notice may stand before a refusal.
    return sorted(replies, key=lambda reply: reply.action.startswith("once:"))


def _as_line(prepared: PreparedReply) -> bytes:
    conditions = " ".join(f"{name}={value}" for name, value in prepared.members.items())
    return f"{prepared.action}\t{conditions}\t".encode() + prepared.reply + b"\n"
