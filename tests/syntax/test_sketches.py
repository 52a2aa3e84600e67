import pytest

from supervisor.syntax import fingerprint_of
from supervisor.syntax.sketches import may_have_same_syntax


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (
            "a.py",
            "def f(a):\n    return 'x#' + a\n",
            'def f(\n    a,\n):\n    """It\'s f."""\n    return "x#" + a  # 1\n',
        ),
        ("a.ts", "const a = 'http://x' // it's\nf(a)\n", '/* Two\n   lines. */\nconst a = "http://x";\nf(a);\n'),
        (
            "a.rs",
            "fn f<'a>(a: &'a u8) -> char { '\"' }\n",
            "// It's f.\nfn f<'a>(a: &'a u8) -> char {\n    '\"' // A\n}\n",
        ),
        ("a.sh", "echo a\n", "# Don't.\necho a\n"),
        ("a.css", "a{color:red}\n", "/* Links. */\na {\n  color: red;\n}\n"),
    ],
)
def test_what_the_parser_takes_for_the_same_is_not_ruled_out(path, old, new):
    assert fingerprint_of(path, old).syntax == fingerprint_of(path, new).syntax
    assert may_have_same_syntax(path, old.encode(), new.encode())


def test_other_code_is_ruled_out_without_a_parser():
    assert not may_have_same_syntax("a.py", b"a + b", b"a - b")
    assert not may_have_same_syntax("a.toml", b"a = 1", b"a = 1")
