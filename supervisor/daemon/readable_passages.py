"""Reading a transcript of any client, so that one which cannot be read is noted and stops no other."""

from collections.abc import Iterator

from supervisor.clients import CLIENTS
from supervisor.clients.history import ReadingStats, Transcript, UnreadableHistory
from supervisor.daemon.protocol import UnreadFile
from supervisor.events.activity import Passage


def readable_passages(transcript: Transcript, stats: ReadingStats, unread: list[UnreadFile]) -> Iterator[Passage]:
    """Yield as much of a transcript as can be read. If that is not all, add its file and the cause to `unread`."""
    cause = transcript.problem
    if not cause:
        if transcript.is_doubtful:
            cause = "it holds no session in a format that we know"
        try:
            for passage in CLIENTS[transcript.client].read_transcript(transcript, stats):
                cause = ""
                yield passage
        except UnreadableHistory as error:
            cause = str(error)
        except OSError as error:
            cause = error.strerror or str(error)
    if cause:
        unread.append(UnreadFile(str(transcript.files[0]), cause))
