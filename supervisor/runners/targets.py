"""Ways to find a check's targets that runners of several ecosystems share."""

from supervisor.text.operands import operand_path
from supervisor.text.options import Options


def first_file_only(paths: list[str], _options: Options, cwd: str) -> list[str]:
    """For an interpreter that checks syntax, as in `bash -n a.sh b.sh`. Further operands are the script's arguments."""
    return [operand_path(path, cwd) or cwd for path in paths[:1]]


def whole_folder(_paths: list[str], _options: Options, cwd: str) -> list[str]:
    """For a build whose operands name what it makes, or where it starts, and leave no source out."""
    return [cwd]
