"""The logs of 50 machines, into an empty PostgreSQL database and out again.

python -m benchmarks.team URL
"""

import sys
from statistics import median

from benchmarks.rig import new_home
from benchmarks.workload import Race, fill_log, new_project, work
from supervisor.daemon import control
from supervisor.store.log import LogReader
from supervisor.store.team import Sync, team_log

MACHINES, EVENTS = 50, 20_000


def main(url: str) -> None:
    with new_home() as model, new_home() as home:
        model.start()
        work(agent := Race(model).agent(new_project(model)), 30)
        control.ask(model.places, "settle")
        fill_log(home, model, agent.session, EVENTS)
        home.start()
        with LogReader.open(home.places.database) as log, team_log(url, may_migrate=True) as team:
            shipped = sum(Sync(log, team, f"machine{n}", False).run()["events"] for n in range(MACHINES - 1))
        print(f"{shipped:,} events of {MACHINES - 1} machines are there.")
        print(f"The last machine's first sync: {home.timed(home.command('sync', '--store', url))[0]:.2f} s")
        for command in (["sync"], ["sessions"], ["replay", "copy0@machine7"], ["report", "--json"]):
            took = median(home.timed(home.command(*command, "--store", url))[0] for _ in range(3))
            print(f"{command[0]}: {took:.2f} s")


if __name__ == "__main__":
    main(sys.argv[1])
