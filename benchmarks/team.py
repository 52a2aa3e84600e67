"""Time a team's store: the logs of 50 machines go into an empty PostgreSQL database, and commands read them.

python -m benchmarks.team URL
"""

import sys

from benchmarks.rig import Home, new_home, supervisor
from benchmarks.workload import Race, fill_log, new_project, play_session
from supervisor.store.log import LogReader
from supervisor.store.sync import Sync
from supervisor.store.team import team_log

_MACHINES = 50
_EVENTS_PER_MACHINE = 20_000
_COMMANDS = (["sync"], ["sessions"], ["replay", "copy0@machine7"], ["report", "--json"])


def main(url: str) -> None:
    with new_home() as source, new_home() as home:
        session = _record_session(source)
        fill_log(home, source=source, session=session, events=_EVENTS_PER_MACHINE)
        home.start_daemon()

        other_machines = _MACHINES - 1
        shipped = _ship_as_other_machines(home, url, count=other_machines)
        print(f"{shipped:,} events of {other_machines} machines are there.")
        first_sync = home.run(supervisor("sync", "--store", url))
        print(f"The last machine's first sync: {first_sync.seconds:.2f} s")
        for arguments in _COMMANDS:
            seconds = home.median_seconds(supervisor(*arguments, "--store", url), runs=3)
            print(f"{arguments[0]}: {seconds:.2f} s")


def _record_session(home: Home) -> str:
    """Play a session into a home's log, and return its id."""
    home.start_daemon()
    agent = Race(home).new_agent(new_project(home))
    play_session(agent, turns=30)
    home.settle()
    return agent.session


def _ship_as_other_machines(home: Home, url: str, *, count: int) -> int:
    """Sync one log under the names of many machines, and return how many events that shipped."""
    shipped = 0
    with LogReader.open(home.places.database) as log, team_log(url, may_migrate=True) as team:
        for number in range(count):
            shipped += Sync(log, team, f"machine{number}", with_prompts=False).run().events
    return shipped


if __name__ == "__main__":
    main(sys.argv[1])
