import gzip
import json
import shlex
from types import UnionType
from typing import Literal, Union, get_args, get_origin

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from supervisor.daemon import control
from supervisor.events import EVENT_TYPES, CallStarted, Check, CheckRan, PolicyInForce, Record, Step
from supervisor.events.base import Value
from supervisor.policy.models import policy_from_json
from supervisor.store.log import Log
from supervisor.store.outgoing import OutgoingRows
from supervisor.store.queries import Count
from supervisor.store.redaction import Redactor
from supervisor.store.removal import archive
from supervisor.store.rows import decode, encode
from supervisor.text.redact import MASK
from tests.past import Past
from tests.properties import examples
from tests.rig import TEST, Project
from tests.secret_samples import LABELLED_COMMANDS, LABELLED_WORDS, SECRET, TOKENS

# Between them, their words become each kind of field: filters, targets, tasks, patterns, paths and printed text.
COMMANDS = [
    "pytest -q -k cart test_cart.py",
    "make test",
    "npm test -- --grep cart",
    "cargo test -p cart",
    "go test -tags fast -run Cart ./...",
    "uv run python cart.py",
    "grep -e FAIL README.md",
    "cat README.md",
    "sed -i s/a/b/ README.md",
    "cp README.md docs",
    "rm -r build",
    "git commit -m cart",
    "echo done",
    "cd docs",
    "docker exec db ls",
]
JOINTS = [" && ", " | ", "; ", " || ", "\n"]
FRAMES = ["%s", "%s > out.log 2>&1", "(%s)", "env A=1 %s", "pytest | %s", 'echo "$(%s)"']


@st.composite
def lines_with_a_secret(draw):
    """Command lines that differ only in where one secret stands, and a part of that secret."""
    if draw(st.booleans()):
        secret = draw(st.sampled_from(TOKENS))
        planted = draw(st.sampled_from(["%s", "'%s'", "--x=%s", "-k %s", "> %s", "docs/%s"])).replace("%s", secret)
    else:
        secret = draw(st.sampled_from([SECRET, f"{SECRET}-b_c", "correcthorse"]))
        labels = [words for words in LABELLED_WORDS if secret != "correcthorse" or "STRIPE" not in words]
        planted = draw(st.sampled_from(labels)).replace("%s", secret)
    words = draw(st.sampled_from(COMMANDS)).split()
    rest = draw(st.sampled_from(JOINTS)) + draw(st.sampled_from(COMMANDS))
    frame = draw(st.sampled_from(FRAMES))
    lines = [frame % (" ".join([*words[:index], planted, *words[index:]]) + rest) for index in range(len(words) + 1)]
    if draw(st.booleans()):
        lines = [f"bash -c {shlex.quote(line)}" for line in lines]
    return lines, secret[4:12]


@pytest.fixture(scope="module")
def shop(memory_home):
    return Project(memory_home)


def logged(agent):
    return "\n".join(record.event.model_dump_json() for record in agent.records)


def files_with(home, text):
    files = [file for file in home.places.state.rglob("*") if file.is_file()]
    contents = {file: file.read_bytes() for file in files}
    contents |= {file: gzip.decompress(contents[file]) for file in files if file.suffix == ".gz"}
    return [file.name for file, content in contents.items() if text.encode() in content]


@examples(4)
@given(lines_with_a_secret())
def test_a_secret_at_any_position_of_a_command_is_in_no_event(shop, planted):
    lines, part = planted
    for line in lines:
        agent = shop.agent()  # A session of its own, which has not learnt the secret from another line.
        agent.report(line, "1 failed in 0.1s", status=1)
        assert part not in logged(agent), line


@pytest.mark.slow
def test_a_secret_at_any_position_of_a_command_is_in_no_file(home):
    project = Project(home)
    parts = set()
    agents = []

    @settings(max_examples=12, phases=[Phase.generate])
    @given(lines_with_a_secret())
    def send_lines(planted):
        lines, part = planted
        parts.add(part)
        for line in lines:
            agents.append(project.agent())
            agents[-1].report(line, "1 failed in 0.1s", status=1)

    def files_with_a_secret():
        return {name for part in parts for name in files_with(home, part)}

    send_lines()
    assert files_with_a_secret() == set()
    home.cli("stop")
    send_lines()
    assert files_with_a_secret() == {"spool"}  # The shim keeps a payload as it came, until the daemon is back.
    home.cli("start")
    control.ask(home.places, "settle")
    assert files_with_a_secret() == set()
    exported = home.cli("export")
    assert MASK in exported
    assert [part for part in parts if part in exported] == []
    home.cli("stop")
    with Log.open(home.places.database) as log:
        for agent in agents:
            archive(log, home.places.old_sessions, agent.session)
    assert files_with(home, MASK)
    assert files_with_a_secret() == set()


@pytest.mark.slow
def test_a_secret_behind_a_programs_own_option_is_in_no_event(project):
    for command in LABELLED_COMMANDS:
        agent = project.agent()
        agent.report(command.replace("%s", SECRET))
        assert SECRET not in logged(agent), command


@pytest.mark.slow
def test_a_secret_is_in_no_file_whichever_way_it_came(home):
    project = Project(home)
    commands = [f"pytest {words}".replace("%s", SECRET) for words in LABELLED_WORDS[::3]]
    live, spooled = project.agent(), project.agent()
    past = Past(home, project.path, prompt=f"The token is {SECRET}.")
    for command in commands:
        live.report(command, f"ERROR: not found: {SECRET}", status=4)
        past.run(command)
    assert home.json("import", past.save())["sessions"] == 1
    with pytest.raises(control.RequestRefused):  # The daemon's own log quotes what it refuses.
        control.ask(home.places, "record", f"token={SECRET}".encode())
    assert MASK in home.places.daemon_log.read_text()
    home.cli("stop")
    for command in commands:
        spooled.report(command)
    assert files_with(home, SECRET) == ["spool"]
    home.cli("start")
    control.ask(home.places, "settle")
    assert files_with(home, SECRET) == []
    home.cli("stop")
    with Log.open(home.places.database) as log:
        archive(log, home.places.old_sessions, live.session)
    assert files_with(home, SECRET) == []
    exported = home.cli("export")
    assert SECRET not in exported
    assert exported.count('"command":"pytest --password [redacted]"') >= 3


def filled_with(text, annotation):
    """A value of some type, with `text` in each of its strings."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is str:
        return text
    if origin is Literal:
        return arguments[0]
    if origin is tuple:
        return tuple(filled_with(text, each) for each in arguments if each is not Ellipsis)
    if origin in (Union, UnionType):
        return filled_with(text, arguments[0])
    assert origin is None, f"store/redaction.py does not look into a {origin}"
    if issubclass(annotation, Value):
        fields = annotation.model_fields.items()
        return annotation.model_construct(**{name: filled_with(text, field.annotation) for name, field in fields})
    return annotation()


def test_every_string_of_every_kind_of_event_is_redacted():
    events = [filled_with(TOKENS[0], event_type) for event_type in EVENT_TYPES.values()]
    assert [event.kind for event in events if TOKENS[0] in repr(Redactor().redacted(event))] == []


def test_a_secret_that_was_once_labelled_is_known_without_its_label(project):
    agent = project.agent(f"The password is {SECRET}.")
    agent.report(f"./login admin {SECRET}")
    agent.stop(f"I used {SECRET}.")
    assert SECRET not in logged(agent)


def test_a_password_that_is_also_a_name_leaves_that_name_to_the_gates(project, agent):
    project.commit({"oauth2client.py": "x = 1\n"})
    agent.edit("oauth2client.py", "1", "2")
    agent.change()
    agent.run(f"DB_PASSWORD=unittest TOKEN=oauth2client SECRET={project.path.parent.name} {TEST}")
    assert agent.verdicts == ["pass"]
    assert f"{project.path}/oauth2client.py" in agent.outcome.state.files
    assert not agent.stop().refusal


def test_a_word_behind_a_label_in_prose_stays_in_the_name_of_a_file(project):
    project.commit({"oauth2client.py": "x = 1\n"})
    agent = project.agent("auth token: oauth2client is what we use")
    agent.edit("oauth2client.py", "1", "2")
    assert f"{project.path}/oauth2client.py" in agent.outcome.state.files


def test_a_project_in_a_folder_that_looks_like_a_secret_is_gated_as_any_other(project):
    project.path = project.path.rename(project.path.with_name(f"token={SECRET}"))
    agent = project.agent()
    agent.change()
    assert agent.stop().refusal
    agent.run(TEST)
    assert not agent.stop()


def test_a_file_whose_name_looks_like_a_secret_is_a_gap_and_no_reason_to_refuse(project, agent):
    agent.write(f"token={SECRET}/rates.py", "RATE = 2\n")
    assert agent.outcome.state.last_gap_at
    agent.run(f"python token={SECRET}/rates.py && {TEST}")
    assert not agent.stop().refusal
    assert SECRET not in logged(agent)


def test_a_policy_with_labels_in_its_patterns_and_commands_still_works(project, policy):
    check = f"DB_PASSWORD={SECRET} {TEST}"
    policy(f"[[guards]]\ncontent = 'password=(\\w+)'\n[[guards]]\ncommand = 'deploy'\nunless_passed = '{check}'\n")
    agent = project.agent()
    assert agent.write("a.py", "password=x\n").refusal
    agent.change()
    assert check in agent.propose("deploy").refusal
    agent.run(check)
    assert not agent.propose("deploy")


def on_the_way_out(event):
    row = OutgoingRows().redacted(encode("s", Record(1, 0, "live", event)))
    return decode(row.kind, row.version, row.body)


def test_a_policy_leaves_without_its_secrets_and_can_still_be_read():
    fact = {"name": "up", "command": f"curl -u me:{SECRET} host", "expect": {"regex": r"token=(\w+)"}}
    policy = json.dumps({"facts": [fact], "guards": [{"content": r"password=(\w+)"}]})
    shared = policy_from_json(on_the_way_out(PolicyInForce(policy=policy)).policy)
    assert (shared.facts[0].command, shared.guards[0].content) == (f"curl -u me:{MASK} host", r"password=(\w+)")


def test_what_the_first_release_left_in_its_rows_does_not_leave_the_machine():
    def ran(command, **selection):
        check = Check(runner="pytest", kind="test", root="/shop", **selection)
        return CheckRan(call="c", step=0, command=command, check=check, verdict="pass")

    rows = [
        ran(f"pytest --password {MASK}", targets=(f"/shop/{SECRET}",)),
        ran(f"make test DB_PASSWORD={MASK}", filters=("DB_PASSWORD=correcthorse",)),
        ran(f"pytest postgres://me:{MASK}@db/x", targets=("/shop/postgres:/me:correcthorse@db/x",)),
        CallStarted(call="c", tool="Bash", steps=(Step(argv=("mysql", "-pcorrecthorse"), cwd="/shop"),)),
        CallStarted(call="c", tool="Bash", steps=(Step(argv=("x", "--pass", "correcthorse"), cwd="/shop"),)),
    ]
    shared = "".join(on_the_way_out(event).model_dump_json() for event in rows)
    assert SECRET not in shared
    assert "correcthorse" not in shared


def test_counts_that_differ_only_in_a_secret_leave_as_one():
    counts = [Count("wrote", f"/shop/{token}", "", "s", "2026-01-01", 2, 0) for token in TOKENS[:2]]
    assert OutgoingRows().redacted_counts(counts) == [counts[0]._replace(name=f"/shop/{MASK}", times=4)]


@pytest.mark.slow
def test_a_fact_with_a_secret_is_run_as_it_is_written_and_never_logged(home):
    home.policy(f"[[facts]]\nname = 'up'\ncommand = 'echo TOKEN={SECRET} | wc -c'\nexpect = {{equals = '1'}}\n")
    agent = Project(home).agent()
    assert f"it is `{len(SECRET) + 7}`" in home.cli("drift", cwd=agent.folder, expect=1, stand_in=True)
    assert files_with(home, SECRET) == []
