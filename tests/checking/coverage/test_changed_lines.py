"""Which lines count as changed code, by real git."""

import pytest

from supervisor.checking.changes import look_at_tree, merge_base
from supervisor.checking.coverage.changed_lines import changed_sources
from supervisor.checking.coverage.outlines import outline_of
from tests.rig import Project

TEN = "".join(f"value_{number} = {number}\n" for number in range(1, 11))


def changed_in(project, base=None):
    tree = str(project.path)
    files = changed_sources(look_at_tree(tree, base), matters=lambda path: True)
    return {path.removeprefix(f"{tree}/"): sorted(file.changed) for path, file in files.items()}


def test_staged_unstaged_and_new_lines_count_and_moved_or_deleted_ones_do_not(memory_home):
    odd = 'a "b" é.py'
    files = {odd: TEN, "a b.py": TEN, "old.py": TEN.replace("value", "old"), "moved.py": "a = 1\n", "less.py": TEN}
    project = Project(memory_home, files | {".gitattributes": "*.py -diff\n"})
    project.shell("git config diff.noprefix true && git mv old.py renamed.py && mv moved.py there.py")
    project.write(
        {
            odd: TEN.replace("= 2", "= 0"),
            "a b.py": TEN + "++ b/less.py\n",  # In a patch, this looks like a file's name.
            "renamed.py": TEN.replace("value", "old") + "more = 1\n",
            "less.py": TEN.replace("value_3 = 3\n", "# Gone.\n"),
            "new.py": "\ufeff# New.\r\n\r\na = 1\r\n",
            "notes.md": "Prose.\n",
            "coverage/lcov-report/sorter.js": "sort();\n",
        }
    )
    assert changed_in(project) == {odd: [2], "a b.py": [11], "renamed.py": [11], "new.py": [3]}


def test_a_file_whose_lines_git_counts_otherwise_is_changed_as_a_whole(memory_home):
    project = Project(memory_home, {"a.py": "a = 1\rb = 2\r"})
    project.write({"a.py": "a = 1\rb = 3\r"})
    assert changed_in(project) == {"a.py": [1, 2]}


def test_a_branch_is_compared_with_where_it_began(memory_home):
    project = Project(memory_home, {"a.py": TEN})
    project.shell("git switch -qc work")
    project.commit({"a.py": TEN + "more = 1\n"})
    project.write({"a.py": "first = 1\n" + TEN + "more = 1\n"})
    assert changed_in(project, merge_base(str(project.path), "main")) == {"a.py": [1, 12]}


@pytest.mark.parametrize("setup", ["true", "git init -q && git add -A"])
def test_without_a_commit_every_line_is_new(memory_home, setup):
    project = Project(memory_home, {"a.py": "a = 1\nb = 2\n"}, git=False)
    project.shell(setup)
    assert changed_in(project) == {"a.py": [1, 2]}


@pytest.mark.parametrize(
    ("path", "text", "starts"),
    [
        (
            "a.py",
            '"""Doc\nstring."""\n# No.\n\nf(\n    1,\n    # No.\n)\ns = """\n# Yes."""\n',
            {5: 5, 6: 5, 9: 9, 10: 9},
        ),
        ("a.py", "f(\n# Never closed.\n1\n", {1: 1, 3: 3}),
        ("a.js", "#!/bin/node\n/* No\nno. */\nif (a) {\n  f(\n    1,\n  );\n} else {\n}\n", {4: 4, 5: 5, 6: 5, 8: 4}),
        ("a.ts", "import type { A } from 'a';\nexport interface B {\n  b: A;\n}\nexport const c = 1;\n", {5: 5}),
        ("a.lua", "-- No.\nreturn 1\n\n}\n", {2: 2}),
    ],
)
def test_each_line_of_code_belongs_to_a_statement(path, text, starts):
    outline = outline_of(path, text)
    assert {line: outline.start_of(line) for line in outline.code} == starts
