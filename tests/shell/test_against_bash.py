"""Seeded command lines of harmless stubs, run in real bash, and any text at all."""

import itertools
import os
import random
import subprocess

import pytest

from supervisor.runners.formats import FORMATS
from supervisor.runners.outputs import plain, read
from supervisor.shell.analysis import analyse
from supervisor.shell.verdicts import judge
from tests.shell.test_outputs import CAPTURED

# Each stub notes that it ran, and ends with the status that its variable gives.
STUB = '#!/bin/sh\necho "$1" >>"$RAN"\neval "exit \\$STATUS_$1"\n'
WRAPPED = ["{}", "{}", "env A=1 {}", "time {}", "timeout 9 {}", "{} 2>&1", "{} >/dev/null", "A=1 {}", "command {}"]
JOINED = ["{} && {}", "{} || {}", "{}; {}", "{}\n{}", "{} | {}", "if {}; then {}; fi", "{} & wait; {}"]
AROUND = [
    "( {} )",
    "{{ {}; }}",
    "! {{ {}; }}",
    "{{ {}; }} | cat",
    "{{ {}; }} 2>&1 | tail -3",
    "( set -o pipefail; {{ {}; }} | tail -3 )",
    "( set -e; {} )",
    'x="$( {} )"',
    'echo "$( {} )"',
    "( {}; exit $? )",
    "( {}; s=$?; echo done; exit $s )",
    "( {{ {}; }} | cat; exit ${{PIPESTATUS[0]}} )",
    "{} || true",
    "{} || exit 1",
    "cd . && {}",
    "for i in 1; do {}; done",
    "cat <<'END' | cat\nnot; a && command\nEND\n{}",
]


def command_line(chance, names):
    if len(names) > 1:
        cut = chance.randrange(1, len(names))
        line = chance.choice(JOINED).format(command_line(chance, names[:cut]), command_line(chance, names[cut:]))
    else:
        line = chance.choice(WRAPPED).format(f"pytest {names[0]}")
    if chance.random() < 0.1 and "'" not in line:
        return f"bash -c '{line}'"
    return chance.choice(AROUND).format(line) if chance.random() < 0.5 else line


@pytest.mark.parametrize("seed", range(4))
def test_what_we_say_of_an_exit_status_holds_in_bash(seed, tmp_path):
    (tmp_path / "pytest").write_text(STUB)
    (tmp_path / "pytest").chmod(0o755)
    chance, ran, proving, said_to_prove = random.Random(seed), tmp_path / "ran", 0, 0
    for _ in range(100):
        names = "abc"[: chance.randint(1, 3)]
        line = command_line(chance, names)
        if subprocess.run(["bash", "-nc", line], capture_output=True).returncode:
            continue
        steps = {step.argv[1]: step for step in analyse(line, str(tmp_path)).steps if step.check}
        assert sorted(steps) == list(names), line
        passed_whenever_zero = dict.fromkeys(names, True)
        for codes in itertools.product((0, 1), repeat=len(names)):
            ran.write_text("")
            variables = {f"STATUS_{name}": str(code) for name, code in zip(names, codes, strict=True)}
            variables |= {"RAN": str(ran), "PATH": f"{tmp_path}:{os.environ['PATH']}"}
            status = subprocess.run(["bash", "-c", line], env=variables, input=b"", capture_output=True).returncode
            for name, code in zip(names, codes, strict=True):
                step, did_run = steps[name], name in ran.read_text()
                assert step.runs != ("never" if did_run else "always"), (line, name, codes)
                if status == 0:
                    passed_whenever_zero[name] &= did_run and code == 0
                elif step.failure_shows:
                    assert did_run and code, (line, name, codes)
        for name, step in steps.items():
            assert passed_whenever_zero[name] or not step.success_shows, (line, name)
            proving += passed_whenever_zero[name]
            said_to_prove += step.success_shows
    assert said_to_prove > 0.9 * proving, "to call every status masked would be safe, and useless"


PIECES = [*"'\"`$(){}[]<>|&;!#\\\n\t =*~\0é", "<<E\n", "$(", "${", "((", "pytest ", "git ", "bash -c ", "if ", "case "]
PIECES += ["for ", "done", "cd ", "sed -i ", "head -", "| tail -n ", "| grep -E ", "2>&1", "npm run ", "9" * 30, "-"]


def test_no_text_makes_the_analysis_raise():
    chance = random.Random(0)
    texts = ["".join(chance.choices(PIECES, k=chance.randint(1, 25))) for _ in range(4000)]
    for text in texts + [piece * 20_000 for piece in PIECES]:
        steps = analyse(text, "/project").steps
        assert len(judge(steps, chance.choice([0, 1, None]), text)) == sum(bool(step.check) for step in steps)


@pytest.mark.parametrize("text", ["rm 'x", "echo $(", "if true; then", "((((("])
def test_what_cannot_be_parsed_is_never_safe(text):
    assert "unknown" in [step.effect for step in analyse(text, "/project").steps]


def test_no_text_makes_a_reader_raise_or_hang():
    chance = random.Random(0)
    lines = [line for runs in CAPTURED.values() for line in runs["fail"]["output"]]
    texts = ["\n".join(line[: chance.randint(0, 80)] for line in chance.choices(lines, k=40)) for _ in range(100)]
    texts += [piece * 40_000 for piece in ("\n", " \n", "1 failed, ", "=", "\x1b[", "9", "[INFO] No tests to run.\n")]
    for text, form in itertools.product(map(plain, texts), FORMATS.values()):
        assert read(form, text, single_run=True).says in (None, "good", "bad", "empty")
