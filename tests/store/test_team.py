import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from supervisor.events import CallStarted, ContextSeen, FacetUsed, Record, Step, Write
from supervisor.store.log import Log
from supervisor.store.rows import encode
from tests.past import Past, aged, facet
from tests.postgres import Postgres, programs
from tests.rig import RULES, Home, Project, eventually, need
from tests.secret_samples import SECRET, TOKENS

pytestmark = pytest.mark.xdist_group("postgres")  # One worker runs them all, so one server is started.


@pytest.fixture(scope="module")
def server(request):
    need(request, programs(), "PostgreSQL")
    server = Postgres()
    yield server
    server.close()


@pytest.fixture
def url(server):
    return server.new_database()


@pytest.fixture
def other():
    with Home("other") as home:
        yield home


def bodies(server, url):
    return "".join(body for (body,) in server.ask(url, "SELECT body FROM events"))


def test_a_session_replays_elsewhere_without_its_prompt_and_is_forgotten_there_too(home, other, server, url):
    home.policy(RULES + '[log]\nexclude = "/secret-client"\n')
    agent = Project(home).agent("A private wish.")
    assert agent.change().refusal
    shipped = home.json("sync", "--store", url)
    assert shipped["events"] == len(agent.records)
    assert home.json("sync", "--store", url)["events"] == 0
    assert "private wish" not in bodies(server, url)
    assert "secret-client" not in bodies(server, url)
    assert shipped["machine"] in other.cli("sessions", "--store", url)
    there = other.json("replay", agent.session[:8], "--check", "--store", url)
    assert there["decisions"] == home.json("replay", agent.session)["decisions"] != []
    for statement in ("UPDATE events SET body = ''", "DELETE FROM events", "TRUNCATE events"):
        with pytest.raises(psycopg.errors.RaiseException, match="append-only"):
            server.ask(url, statement)
    assert "team's store" in home.cli("forget", agent.session)
    assert home.json("sync", "--store", url)["forgotten"] == 1
    assert [server.ask(url, f"SELECT * FROM {table}") for table in ("events", "sessions", "tallies")] == [[], [], []]


def test_no_secret_in_an_old_row_reaches_the_store(home, server, url):
    step = Step(argv=("mysql", f"-p{SECRET}"), cwd="/shop", effect="writes", writes=(Write(path=f"/shop/{TOKENS[0]}"),))
    call = CallStarted(call="c", tool="Bash", action="shell", command=f"mysql -p{SECRET}", steps=(step,))
    home.places.create()
    with Log.open(home.places.database) as log:
        log.append([encode("old", Record(1, time.time(), "live", call))])
    assert home.json("sync", "--store", url)["events"] == 1
    shared = bodies(server, url) + str(server.ask(url, "SELECT * FROM tallies")) + home.cli("export")
    assert shared.count("/shop/[redacted]") == 3
    assert SECRET not in shared
    with Log.open(home.places.database) as log:
        assert log.records("old")[0].event == call


def test_the_daemon_syncs_by_itself_and_with_prompts_if_told_to(home, server, url):
    Past(home, home.root, prompt="A shared wish.").save()
    home.cli("import")
    home.cli("sync", "--store", server.new_database())
    home.cli("stop")
    home.policy(f'[team]\nstore = "{url}"\nprompts = true\n')
    home.cli("start")
    eventually(lambda: server.ask(url, "SELECT to_regclass('events')") != [(None,)])
    eventually(lambda: "shared wish" in bodies(server, url))


def test_a_facet_is_pruned_only_when_nobody_uses_it(home, other, url):
    mine, theirs = Project(home), Project(other)
    aged(home.claude, {f"skills/{name}/SKILL.md": facet(name) for name in ("ship", "idle")})
    aged(home.claude, {"rules/read.md": facet("read", paths="'*.sql'")})
    aged(mine.path, {".claude/skills/deploy/SKILL.md": facet("deploy")})
    for day in range(1, 25):
        Past(home, mine.path, day).save()
    Past(other, theirs.path).skill("ship").skill("deploy").read(other.claude / "rules/read.md").save()
    for each in (home, other):
        each.cli("import")
    with ThreadPoolExecutor() as pool:  # Both find the store empty, and make its tables.
        list(pool.map(lambda each: each.cli("sync", "--store", url), (home, other)))

    def unused(*options):
        facets = home.json("report", *options, cwd=mine.path, expect=1)["facets"]
        assert all((each["advice"] == "prune") == (not each["uses"]) for each in facets if each["kind"] == "skill")
        return {each["name"] for each in facets if not each["uses"]}

    assert unused() == {"ship", "idle", "read", "deploy"}
    assert unused("--store", url) == {"idle"}
    home.cli("report", "--store", url, "--html", home.root / "team.html", expect=1)


def fill(home, count, session="s"):
    home.places.create()
    with Log.open(home.places.database) as log:
        events = [ContextSeen(client="claude", project="/shop"), *[FacetUsed(facet="skill", name="a\0b")] * (count - 1)]
        log.append([encode(session, Record(at, 2e9 + count, "live", each)) for at, each in enumerate(events, 1)])


def test_a_server_that_dies_in_mid_sync_gets_each_event_once(home, server, url):
    home.cli("sync", "--store", url)
    fill(home, 20_000)
    with psycopg.connect(url, autocommit=True) as holder:
        # An open transaction on one of its rows holds the sync there.
        name = home.places.machine.read_text().strip()
        holder.execute("BEGIN")
        holder.execute("INSERT INTO events VALUES (9000, %s, 0, '', '', 1, '')", [f"s@{name}"])
        command = [home.programs / "supervisor", "sync", "--store", url]
        with subprocess.Popen(command, env=home.environment, stderr=subprocess.PIPE, text=True) as sync:
            eventually(lambda: server.ask(url, "SELECT count(*) FROM events") == [(8000,)])
            server.crash()
            assert "Nothing is lost" in sync.stderr.read()
        holder.close()
    assert sync.returncode == 2
    server.start()
    assert home.json("sync", "--store", url)["events"] == 12_000
    assert server.ask(url, "SELECT count(*), count(DISTINCT position) FROM events") == [(20_000, 20_000)]
    assert server.ask(url, "SELECT times FROM tallies") == [(19_999,)]


def test_a_log_that_uses_old_positions_anew_is_still_shipped(home, server, url):
    fill(home, 10)
    home.cli("sync", "--store", url)
    home.places.database.unlink()
    fill(home, 15, "later")
    assert home.json("sync", "--store", url)["events"] == 15


def test_bad_stores_get_a_clear_error_without_the_password(home, server, url):
    assert "no PostgreSQL URL" in home.cli("sync", "--store", "sqlite:///x", expect=2)
    assert "sync --store URL` first" in home.cli("sessions", "--store", url, expect=2)
    said = home.cli("sync", "--store", server.url("missing").replace("team@", "team:hunter2@"), expect=2)
    assert "does not exist" in said
    assert "hunter2" not in said
    home.policy('[team]\nstore = "postgresql://me:hunter2@db/team"\n')
    said = home.cli("sync", expect=2)
    assert ".pgpass" in said
    assert "hunter2" not in said


def test_a_run_of_supervisor_check_is_shipped_only_as_a_session_took_it_over(home, server, url):
    project = Project(home)
    agent = project.agent()
    agent.change()
    home.cli("check", cwd=project.path)
    assert agent.verdicts == ["pass"]
    assert home.json("sync", "--store", url)["events"] == len(agent.records)
    assert len(server.ask(url, "SELECT * FROM sessions")) == 1
