"""Whether a run covers a change. `vouchers_from` decides that, and all else here is built on it."""

from collections.abc import Set
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, get_args
from weakref import WeakKeyDictionary

from supervisor.events import Check, CheckKind
from supervisor.state.edits import Change, ContentFacts
from supervisor.state.selections import CheckScope
from supervisor.text.paths import inside, matches

CHECK_KINDS: frozenset[CheckKind] = frozenset(get_args(CheckKind))


@dataclass(frozen=True, slots=True)
class Declared:
    """The voucher from a pass of a command that the policy declares in `[[checks]]`: a check's `configured`."""

    command: str


class Mark(Enum):
    """The vouchers that are neither a kind of check nor a declared one."""

    ORIGINAL = auto()  # The content is what the file held before the session.
    WAIVED = auto()  # The user said `supervisor: skip`.
    SHELL_CHECKED = auto()  # A checker of shell scripts passed it, or it was run itself and ended well.


# A reason to trust one content of a file. A kind, such as "test", says that a check of that kind passed on it.
Voucher = CheckKind | Declared | Mark


class Purpose(Enum):
    """Why we ask what a check is worth.

    A prediction is the credit that a pass would get, except that it also counts a checker of shell scripts that is
    given a script from outside its own package. An estimate counts every check of the file's package.
    """

    CREDIT = auto()  # It has passed.
    PREDICT = auto()  # It has failed, gave no verdict or has yet to run: what would a pass be worth?
    ESTIMATE = auto()  # We know how long it took: does that tell how long checking the file would take?


def can_see(check: Check | CheckScope, path: str, tree: str) -> bool:
    """Whether a check's verdict may depend on a file. A declared check may see all of its work tree."""
    return check.tree == tree and (bool(check.configured) or inside(path, check.root))


def vouchers_from(check: CheckScope, path: str, tree: str, purpose: Purpose) -> set[Voucher]:
    """What a pass of a check is worth for one file. The caller sees to it that the run followed the edit."""
    if check.tree != tree:
        return set()
    in_package = inside(path, check.root)
    if purpose is Purpose.ESTIMATE and not in_package:
        return set()
    if purpose is Purpose.CREDIT and not can_see(check, path, tree):
        return set()

    vouchers: set[Voucher] = set()
    if check.configured:
        vouchers.add(declared(check.configured))
    if purpose is Purpose.ESTIMATE:
        vouchers.add(check.kind)  # Any check of the package tells how long its kind takes there.
    elif check.scripts is not None:
        # A checker of shell scripts says nothing of a file that it was not given.
        if matches(path, check.scripts, "/"):
            vouchers.add(Mark.SHELL_CHECKED)
    elif in_package and check.runner != check.configured:
        # A declared command that is no runner we know has its own name as its runner, and its kind is a guess.
        vouchers.add(check.kind)
    return vouchers


def declared(command: str) -> Voucher:
    """The voucher from a declared command. One that is named like a kind of check, as `lint` is, counts as the kind."""
    if command in CHECK_KINDS:
        return command
    return Declared(command)


def would_cover(check: Check, change: Change, accepted: Set[Voucher]) -> bool:
    """Whether a pass of a check would give a change one of the vouchers that it accepts."""
    vouchers = vouchers_from(CheckScope.of(check), change.path, change.tree, Purpose.PREDICT)
    return not vouchers.isdisjoint(accepted)


def vouchers_of(change: Change) -> frozenset[Voucher]:
    """All that vouches for a change as it stands."""
    return _vouchers_for(change, change.facts)


def is_tested_as_written(change: Change) -> bool:
    """Whether tests have passed on the content that the session last gave a file, whatever is on disk now."""
    return "test" in _vouchers_for(change, change.facts_of(change.written))


def is_unsure(change: Change) -> bool:
    """Whether a change might owe nothing: it had a voucher before edits that only a command's text tells of."""
    earlier = change.before_unsure_edits
    return earlier is not None and bool(_vouchers_for(change, earlier))


def _vouchers_for(change: Change, facts: ContentFacts) -> frozenset[Voucher]:
    """What the facts about one content of a changed file are worth."""
    vouchers = _credit_passes(change, facts.passes)
    if facts.original:
        vouchers |= {Mark.ORIGINAL}
    if facts.waived:
        vouchers |= {Mark.WAIVED}
    if facts.ran:
        vouchers |= {Mark.SHELL_CHECKED}
    return vouchers


class _Credit(NamedTuple):
    """Some passes, and what they are worth for one file."""

    passes: frozenset[CheckScope]
    vouchers: frozenset[Voucher]


_NO_CREDIT = _Credit(passes=frozenset(), vouchers=frozenset())
# A cache. Every decision asks about every changed file, and between two decisions few passes are added.
_last_credit: WeakKeyDictionary[Change, _Credit] = WeakKeyDictionary()


def _credit_passes(change: Change, passes: frozenset[CheckScope]) -> frozenset[Voucher]:
    """What some passes are worth for a file. Only those that are new since the last call have to be judged."""
    known = _last_credit.get(change, _NO_CREDIT)
    if known.passes is passes:
        return known.vouchers
    if not known.passes <= passes:
        known = _NO_CREDIT
    vouchers = known.vouchers
    for check in passes - known.passes:
        # In a repository of many packages, this rules out most passes far more quickly than `can_see` would.
        if check.configured or change.path.startswith(check.root):
            vouchers |= vouchers_from(check, change.path, change.tree, Purpose.CREDIT)
    _last_credit[change] = _Credit(passes, vouchers)
    return vouchers
