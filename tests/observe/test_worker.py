"""No project can use up the worker. A job here reads a named pipe, and so hangs until the test writes to it."""

import asyncio
import os
from pathlib import Path

import pytest

from supervisor.observe import worker, worker_process
from supervisor.observe.worker import WorkerError
from supervisor.observe.worker_process import WorkerProcess
from tests.rig import PATIENCE

pytestmark = pytest.mark.slow


@pytest.fixture
def pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    return str(tmp_path / "pipe")


def with_a_worker(story):
    async def play():
        process = WorkerProcess()
        try:
            await asyncio.wait_for(story(process), PATIENCE)
        finally:
            await process.close()

    asyncio.run(play())


def test_a_tree_whose_jobs_hang_leaves_room_for_another(pipe, tmp_path):
    async def story(process):
        hanging = [asyncio.create_task(process.run(os.open, pipe, os.O_RDONLY)) for _ in range(worker.MAX_THREADS)]
        await asyncio.sleep(0)
        assert await process.run(os.listdir, str(tmp_path)) == ["pipe"]
        assert not any(job.done() for job in hanging)
        for job in hanging:
            job.cancel()

        with Path(pipe).open("w"):  # The jobs that had begun end, and give their places back.
            assert await process.run(os.path.basename, pipe) == "pipe"

    with_a_worker(story)


def test_a_job_that_never_ends_fails_and_the_next_one_works(pipe, monkeypatch):
    async def story(process):
        with monkeypatch.context() as patch, pytest.raises(WorkerError):
            patch.setattr(worker_process, "JOB_DEADLINE", 0.05)
            await process.run(os.open, pipe, os.O_RDONLY)
        assert await process.run(os.path.basename, pipe) == "pipe"

    with_a_worker(story)
