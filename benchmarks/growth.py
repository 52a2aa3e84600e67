"""What ten times the size costs."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmarks.rig import Home, Result, new_home
from benchmarks.workload import Race, answered, fill_log, new_project, work


def tenfold(what: str, size: int, unit: str, measure: Callable[[int], float]) -> Result:
    small = measure(size)
    return Result(f"{what}, {size * 10:,} {unit}", measure(size * 10), f"{size:,}", small)


def growth(model: Home, project: Path, session: str) -> Iterator[Result]:
    def report(home: Home) -> float:
        home.start()
        return median(home.timed(home.command("report", "--json"))[0] for _ in range(3))

    def by_events(count: int) -> float:
        with new_home() as home:
            fill_log(home, model, session, count)
            return report(home)

    def by_facets(count: int) -> float:
        with new_home() as home:
            fill_log(home, model, session, 10_000)
            for number in range(count):
                (folder := home.root / f".claude/skills/s{number}").mkdir(parents=True)
                body = " ".join(f"step{number * word}" for word in range(200))
                (folder / "SKILL.md").write_text(f"---\nname: s{number}\ndescription: Task {number}.\n---\n{body}\n")
            return report(home)

    def by_sessions(count: int) -> float:
        race = Race(model)
        agents = [race.agent(project) for _ in range(count)]
        for agent in agents:
            agent.begin()
        race.ours.clear()
        for number in range(200):
            agents[number % count].read("shop/m1.py")
        return median(race.ours)

    def by_files(count: int) -> float:
        race, stops = Race(model), []
        agent = race.agent(new_project(model, count))
        work(agent, 1)
        for number in range(5):
            agent.prompt("Change it.")
            time.sleep(0.5)
            agent.run(f"python -c \"open('data/0/1.py', 'w').write('N = {number}')\"")
            agent.stop()
            stops.append(race.ours[-1])
        return median(stops)

    def by_payload(kilobytes: int) -> float:
        race = Race(model)
        agent = race.agent(project)
        for _ in range(30):
            answered(agent, "pytest -v", "tests/test_cart.py::test_cart PASSED    [ 50%]\n" * 22 * kilobytes)
        return median(race.ours[1::2])

    yield tenfold("`report`", 20_000, "events", by_events)
    yield tenfold("`report`", 50, "skills", by_facets)
    yield tenfold("a decision", 10, "sessions at once", by_sessions)
    yield tenfold("a stop after a script's edit", 2_000, "files", by_files)
    yield tenfold("a check's result", 30, "kB of output", by_payload)
