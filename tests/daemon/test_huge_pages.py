"""The daemon asks for huge pages, for its heap alone."""

from pathlib import Path

import pytest

from supervisor.daemon.huge_pages import heaps_in

MEMORY_MAP = """\
00400000-0041f000 r--p 00000000 fe:00 1201                       /usr/bin/python3.11
00945000-00a84000 rw-p 00544000 fe:00 1201                       /opt/my python/bin/python3.11
33000000-35000000 rw-p 00000000 00:00 0                          [heap]
7f0000000000-7f0000300000 rw-p 00000000 00:00 0
7f0000300000-7f0000400000 ---p 00000000 00:00 0
7f0000400000-7f0000408000 rw-s 00000000 fe:00 77                 /home/me/log.db-shm
7ffc00000000-7ffc00021000 rw-p 00000000 00:00 0                  [stack]
"""


def test_files_stacks_and_mere_reservations_are_left_out():
    assert list(heaps_in(MEMORY_MAP)) == [(0x33000000, 0x35000000), (0x7F0000000000, 0x7F0000300000)]


@pytest.mark.skipif(not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="this system has no huge pages")
def test_the_kernel_takes_the_advice(home):
    home.cli("start")
    lines = Path(f"/proc/{home.pid()}/smaps").read_text().splitlines()
    assert any(line.startswith("VmFlags:") and "hg" in line.split() for line in lines)
