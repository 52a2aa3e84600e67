"""What a plain command leaves in a file. Where we say, real bash must agree."""

import subprocess

import pytest

from supervisor.shell.rewrites import text_after
from supervisor.shell.surroundings import Surroundings

BEFORE = "a = f(1) + f(1)  # a/b\n"


@pytest.mark.parametrize(
    "line",
    [
        "echo '# More.' >> cart.py",
        "echo a  = 2 > cart.py",
        "cat >> cart.py <<'EOF'\nb = '$a'\nEOF",
        "cat <<EOF > cart.py\nb = 2\nEOF",
        "sed -i.old 's/f(1)/g/' cart.py",
        "sed -i.old 's|f(1)|g|g' cart.py",
        r"sed -i.old 's/a\/b/c/' cart.py",
    ],
)
def test_a_plain_command_is_followed(tmp_path, line):
    (tmp_path / "cart.py").write_text(BEFORE)
    subprocess.run(["bash", "-c", line], cwd=tmp_path, check=True)
    assert text_after(line, "/shop", Surroundings(), step=0, before=BEFORE) == (tmp_path / "cart.py").read_text()


@pytest.mark.parametrize(
    "line",
    [
        "echo $SECRET >> cart.py",
        "cat >> cart.py <<EOF\nb = $a\nEOF",
        "cat tax.py > cart.py",
        "sed -i 's/f.*/g/' cart.py",
        "sed -i 's/f/&&/' cart.py",
        "sed -E -i 's/f(1)/g/' cart.py",
        "sed -i 's/f/g/; 1d' cart.py",
    ],
)
def test_any_other_is_not(line):
    assert text_after(line, "/shop", Surroundings(), step=0, before=BEFORE) is None
