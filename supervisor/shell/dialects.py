"""The shells that run agents' commands, and what each calls things.

We read a line as bash does, and depart from that where zsh may run it:

    in bash                                         in zsh
    `${PIPESTATUS[0]}` is a pipe's first status     `${pipestatus[1]}` is, and the other name is empty
    an unquoted variable is split into words        it stays one word, unless it is written `${=name}`
    each command of a pipe runs in a subshell       the last runs in the shell itself
    `set -e` does not hold inside `$(...)`          it does
    `a > log | b` writes only to the file           it writes to the pipe as well
    `status` is a variable like any other           it is `$?`, and to assign it ends the line
    a glob that matches nothing stays as it is      its command does not run (see `complaints`)

Where the shell is not known, we keep only what holds in both.
"""

from typing import NamedTuple


class Dialect(NamedTuple):
    """Which shells a text may be meant for."""

    may_be_bash: bool
    may_be_zsh: bool


BASH = Dialect(may_be_bash=True, may_be_zsh=False)
ZSH = Dialect(may_be_bash=False, may_be_zsh=True)
EITHER = Dialect(may_be_bash=True, may_be_zsh=True)

# What `sh` lacks of bash is an error in it, and so proves no pass.
_DIALECT_BY_PROGRAM = {"bash": BASH, "sh": BASH, "dash": BASH, "zsh": ZSH}

READ_ONLY_IN_ZSH = "status"


def dialect_of(shell: str) -> Dialect:
    """The dialect of the shell with this name, which is empty where it is not known."""
    return _DIALECT_BY_PROGRAM.get(shell, EITHER)
