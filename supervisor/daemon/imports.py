"""A whole import. Projects share nothing, so each is read by one of several processes, its sessions in order."""

import json
import multiprocessing
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from functools import partial
from pathlib import Path

from supervisor.clients import CLIENTS
from supervisor.clients.history import ReadingStats, Transcript
from supervisor.daemon import control
from supervisor.daemon.importer import Importer
from supervisor.files.places import Places
from supervisor.policy.models import Policy
from supervisor.store.log import LogReader
from supervisor.text.errors import UserError

MAX_PROCESSES = 4
NICENESS = 5
FORK = multiprocessing.get_context("fork")
_bytes_read = FORK.Value("q", 0)


def run_import(
    places: Places, transcripts: Sequence[Transcript], policy: Policy, show: Callable[[int], None]
) -> Counter[str]:
    """Counts the new `sessions` and `events`, and the `skipped_lines`. `show` is told how many bytes are read."""
    os.nice(NICENESS)
    if not control.status(places):
        with control.owner(places) as ask:
            ask("settle", b"")
            return read_in_order(places, transcripts, policy, partial(partial, ask), show)
    control.ask(places, "settle")
    by_project = defaultdict(list)
    for transcript in transcripts:
        by_project[transcript.project].append(transcript)
    shares = sorted(by_project.values(), key=lambda share: -sum(each.size for each in share))
    post = partial(control.post, places)
    with ProcessPoolExecutor(min(MAX_PROCESSES, os.cpu_count() or 1), FORK) as pool:
        jobs = [pool.submit(read_in_order, places, share, policy, post) for share in shares]
        try:
            while wait(jobs, timeout=0.2).not_done:
                show(_bytes_read.value)
        finally:
            pool.shutdown(cancel_futures=True)
    counts = sum((job.result() for job in jobs), Counter[str]())
    # A session that was resumed in another project is in two shares, and one of them lost the race.
    for share in (share for share, job in zip(shares, jobs, strict=True) if job.result()["cut short"]):
        again = read_in_order(places, share, policy, post)
        if again["cut short"]:
            raise UserError(f"The daemon did not take all rows. See {places.daemon_log}, then run this again.")
        counts += again
    return counts


def read_back(places: Places, exports: Sequence[Path]) -> Counter[str]:
    counts = Counter[str]()
    if exports:
        with control.owner(places) as ask:
            for file in exports:
                counts.update(json.loads(ask("read-back", os.fsencode(file.absolute()))))
    return counts


def read_in_order(
    places: Places,
    transcripts: Sequence[Transcript],
    policy: Policy,
    post: control.Post,
    show: Callable[[int], None] = lambda read: None,
) -> Counter[str]:
    counts = Counter[str]()
    with LogReader.open(places.database) as log:
        importer = Importer(log, post, policy, str(Path.home()))
        try:
            for transcript in transcripts:
                client, stats = CLIENTS[transcript.client], ReadingStats()
                importer.take(client, client.passages(transcript.files, stats))
                counts["skipped_lines"] += stats.skipped_lines
                with _bytes_read.get_lock():
                    _bytes_read.value += transcript.size
                show(_bytes_read.value)
        except (control.Refused, control.Down):
            counts = Counter({"cut short": 1})
    return counts + Counter(sessions=importer.new_sessions, events=importer.new_events)
