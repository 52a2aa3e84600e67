import codecs

import pytest

from supervisor.gates import DEFAULT_MODES
from supervisor.observe.policies import read_policy
from supervisor.policy.editing import Append, plan_edit
from supervisor.text.errors import UserError

EXEMPT_DOCS = Append("exempt", "docs/**")
ALLOW_CLOCK = Append("allow", {"tests": ["test_clock"]})
GUARD = '[[guards]]\ncommand = "pip"  # We use uv.\n'


@pytest.fixture
def file(tmp_path):
    return tmp_path / "policy.toml"


def edited(file, text, *changes):
    file.write_text(text)
    plan_edit(file, changes, DEFAULT_MODES).apply()
    return file.read_text()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", 'exempt = ["docs/**"]\n'),
        ("exempt = ['a']  # Mine.\n", "exempt = ['a', \"docs/**\"]  # Mine.\n"),
        ('exempt = "a"  # Mine.\n', 'exempt = ["a", "docs/**"]  # Mine.\n'),
        ('exempt = [\n  "a",  # Mine.\n]\n', 'exempt = [\n  "a",  # Mine.\n  "docs/**",\n]\n'),
        ('exempt = ["docs/**"]\n', 'exempt = ["docs/**"]\n'),
        (f"# On pip.\n{GUARD}", f'exempt = ["docs/**"]\n\n# On pip.\n{GUARD}'),
        ("# Mine.\n\n# [[guards]]\n", '# Mine.\n\nexempt = ["docs/**"]\n\n# [[guards]]\n'),
    ],
)
def test_a_list_grows_and_all_else_stays(file, before, after):
    assert edited(file, before, EXEMPT_DOCS) == after


def test_tables_keep_their_order_and_their_comments(file):
    tables = f'{GUARD}\n# Checks.\n[[checks]]\ncommand = """\n[[guards]]\n# make"""\n\n# More.\n{GUARD}'
    text = edited(file, f'exempt = ["a"]\n{tables}', EXEMPT_DOCS, ALLOW_CLOCK)
    assert text == f'exempt = ["a", "docs/**"]\n{tables}\n[[allow]]\ntests = ["test_clock"]\n'


@pytest.mark.parametrize(
    ("before", "allowed_before"),
    [
        ("# Nothing yet.", []),
        ('allow = [{ tests = "old" }]\n', [("old",)]),
        (f'[[allow]]\ntests = "old"\n{GUARD}', [("old",)]),
    ],
)
def test_a_table_is_added_however_the_file_spells_its_own(file, before, allowed_before):
    edited(file, before, Append("allow", {"tests": ['a "b"\\']}))
    assert [each.tests for each in read_policy(str(file)).policy.allow] == [*allowed_before, ('a "b"\\',)]


@pytest.mark.parametrize(("mark", "encoding"), [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (b"\xff\xfe", "utf-16-le")])
def test_it_is_saved_as_it_was_and_through_its_link(file, tmp_path, mark, encoding):
    target = tmp_path / "dotfile.toml"
    target.write_bytes(mark + '# Café\r\nexempt = ["a"]\r\n'.encode(encoding))
    file.symlink_to(target)
    plan_edit(file, [EXEMPT_DOCS], DEFAULT_MODES).apply()
    assert file.is_symlink()
    assert target.read_bytes() == mark + '# Café\r\nexempt = ["a", "docs/**"]\r\n'.encode(encoding)


def test_a_plan_shows_its_lines_and_writes_nothing(file):
    assert plan_edit(file, [EXEMPT_DOCS], DEFAULT_MODES).diff == '+exempt = ["docs/**"]'
    assert not file.exists()


def test_a_file_that_is_or_would_be_broken_is_left_alone(file):
    with pytest.raises(UserError, match="line 1: not valid TOML"):
        edited(file, "exempt = ]\n", EXEMPT_DOCS)
    with pytest.raises(UserError, match="as it would be"):
        edited(file, GUARD, Append("allow", {"gate": "scatter"}))
    assert file.read_text() == GUARD


def test_a_save_between_the_plan_and_its_writing_is_kept(file):
    edit = plan_edit(file, [EXEMPT_DOCS], DEFAULT_MODES)
    file.write_text(GUARD)
    with pytest.raises(UserError, match="changed a moment ago"):
        edit.apply()
    assert file.read_text() == GUARD


def test_a_list_that_outgrows_its_line_gets_a_line_for_each_string(file):
    paths = [f"~/shop/checkout/payments/step_{number}.py" for number in range(5)]
    rows = "".join(f'    "{path}",\n' for path in paths)
    changes = [*(Append("exempt", path) for path in paths), Append("allow", {"gate": "scatter", "paths": paths})]
    assert edited(file, "exempt = []  # Mine.\n", *changes) == (
        f'exempt = [\n{rows}]  # Mine.\n\n[[allow]]\ngate = "scatter"\npaths = [\n{rows}]\n'
    )
