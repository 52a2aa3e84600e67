"""A real PostgreSQL of our own, on a Unix socket alone."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg


def programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return found[-1] and Path(found[-1]).resolve().parent


class Postgres:
    def __init__(self):
        self.folder, self.databases = Path(tempfile.mkdtemp(prefix="pg")), 0
        self.options = {"cwd": self.folder, "env": {}, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.getuid() == 0:  # It refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self.options["user"] = "nobody"
        command = [programs() / "initdb", "-D", "data", "-U", "team", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(command, check=True, **self.options)
        self.start()

    def url(self, database="postgres"):
        return f"postgresql://team@/{database}?host={self.folder}"

    def start(self):
        # Only the server crashes here, never the machine, so nothing has to reach the disk.
        settings = ["-c", "listen_addresses=", "-c", "fsync=off"]
        command = [programs() / "postgres", "-D", "data", "-k", self.folder, *settings]
        deadline, self.process = time.monotonic() + 60, None
        while True:
            if self.process is None or self.process.poll() is not None:  # A killed one's children hold it up.
                self.process = subprocess.Popen(command, **self.options)
            try:
                return self.ask(self.url(), "SELECT 1")
            except psycopg.OperationalError:
                assert time.monotonic() < deadline
                time.sleep(0.1)

    def new_database(self):
        self.databases += 1
        self.ask(self.url(), f"CREATE DATABASE team{self.databases}")
        return self.url(f"team{self.databases}")

    def ask(self, url, statement):
        with psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def crash(self):
        """Every process ends at once, without a checkpoint."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def close(self):
        self.crash()
        shutil.rmtree(self.folder)
