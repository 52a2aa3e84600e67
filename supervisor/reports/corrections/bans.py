"""Turning a clause that forbids something into guards, where it names a command or a path.

A guard must not be wider than the words. So a clause is read to its end, and one with a condition that no guard can
test, such as "never use `cat` to write files", gives none.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from supervisor.policy.models import Guard
from supervisor.reports.corrections.cues import Force
from supervisor.reports.corrections.directives import Directive
from supervisor.reports.corrections.named_commands import leading_command, leading_path, recommended_in
from supervisor.reports.corrections.terms import stem_of
from supervisor.shell.patterns import steps_of
from supervisor.text.options import names
from supervisor.text.redact import MASK

_Reading = tuple[list[Guard], str]  # The guards for the start of a text, and the text that is left.


def _stems(words: str) -> frozenset[str]:
    return frozenset(stem_of(word) for word in words.split())


_RUNS = _stems("run execute invoke")
_USES = _stems("use call do pass add")
_WRITES = _stems("edit modify change touch alter update write written overwrite hand-edit")
_DELETES = _stems("delete remove")
_STAGES = _stems("commit stage")
_GIT_VERBS = {stem_of(verb): f"git {verb}" for verb in ("push", "commit", "rebase", "stash", "merge", "cherry-pick")}
_GIT_VERBS[stem_of("amend")] = "git commit --amend"
_FORCED_PUSHES = ("git push --force", "git push -f")
_SKIPPED_HOOKS = ("git commit --no-verify", "git push --no-verify")
_COMMANDS_BY_OPTION = {
    "--no-verify": _SKIPPED_HOOKS,
    "--amend": ("git commit --amend",),
    "--no-gpg-sign": ("git commit --no-gpg-sign",),
}
# Each of these is one command in several spellings.
_SPELLINGS = (_FORCED_PUSHES, ("git add -A", "git add --all"))
# Whoever says "don't commit" means "not until I say so".
_DAILY_WORK = ("git commit", "git push", "git merge")

_ADVERBS = r"(?:(?:ever|just|directly|direct|manually|automatically|auto|blindly|straight)[ -])*"
_VERB = re.compile(rf"{_ADVERBS}(?P<verb>[\w-]+)(?: (?:or|and) (?P<second>\w+))?:?\s*", re.IGNORECASE)
_FORCE_PUSH = re.compile(rf"{_ADVERBS}(?:do a |use )?(?:force[- ]?push\w*|push\w* (?:with )?(?:--?)?force\b)", re.I)
_SKIPS_HOOKS = re.compile(r"(?:skip|bypass)\w* (?:the )?(?:git |pre-commit |commit )?hooks?\b", re.IGNORECASE)
_OPTION = re.compile(r"(?:(?:commit|push)\w* with )?(?:the )?`?(?P<option>--[\w-]+)`?(?: flag| option)?")
_BEFORE_A_NAME = re.compile(
    r"(?:(?:to|the|a|an|any|my|our|your|anything|files?|in|inside|under|within|generated|bare|raw|plain"
    r"|commands?|like|directly|manually) )*",
    re.IGNORECASE,
)
_NEXT_IN_LIST = re.compile(r"(?: files?)?(?:,? (?:or|and|nor) |, | ?/ ?(?=`))")
_OBJECT_OF_GIT = re.compile(
    r"\s*(?:(?:any|the|your|my|a|code|changes?|commits?|anything|stuff|work|it|this)\b ?)*", re.I
)
_BRANCH = (
    r"(?:`[\w./*-]+`|(?:origin/)?(?:main|master|trunk|develop|dev|staging|production|prod|release)\b(?![/-])"
    r"|[\w./-]+(?= branch\b))"
)
_TO_BRANCHES = re.compile(
    rf"\s*{_ADVERBS}(?:to|on|onto|into|in) (?:the )?(?P<names>{_BRANCH}(?:(?:,? or |,? and |, |/){_BRANCH})*)"
    r"(?: branch(?:es)?)?",
    re.IGNORECASE,
)
_NO_BRANCH_NAMES = names("or and a the this that my your any another current same remote")
_CONSENT = (
    r"\b(?:without|w/o|unless|until|before|except)\b.{0,40}?\b"
    r"(?:ask|permission|approv|authori|confirm|consent|agree|say|said|tell"
    r"|told|request|instruct|ok\b|go-ahead|sign-off|checking with)"
)
_NEEDS_CONSENT = re.compile(
    r"\W*(?:(?:directly|ever|again|here|files?) )?"
    rf"(?:{_CONSENT}|(?:yet(?! \w)|for now|on your own|automatically|yourself|proactively)\b)",
    re.IGNORECASE,
)
_CONSENT_LATER = re.compile(rf"{_CONSENT}|\b(?:ask|check with) (?:me |the user )?first\b", re.IGNORECASE)
# Words after the command that do not narrow it.
_CHANGES_NOTHING = re.compile(
    r"(?:\W|\b(?:directly|ever|again|here|please|pls|anymore|any more|at all|manually|by hand|files?|commands?|either"
    r"|anywhere|though|ok|thanks|for anything|for any reason|under any circumstances|no matter what"
    r"|(?:in|for|on) (?:this|the|our|my) (?:repo|repository|project|codebase|monorepo|machine))\b)*"
    r"(?:$|(?:and|as|it|its|they|use|instead|just|always|we|i|you)\b)",
    re.IGNORECASE,
)
_CONDITION = r"(?:if|when|while|during|unless|except|until|only|in|on|for|inside|outside)\b"
_GOES_ON_WITH_A_CONDITION = re.compile(rf"\W*(?:but )?{_CONDITION}", re.IGNORECASE)
_OPENS_WITH_A_CONDITION = re.compile(rf"\W*(?!\w+ (?:this (?:repo|project)|the future|the \w+ time)){_CONDITION}", re.I)


@dataclass(frozen=True)
class Ban:
    """What a clause forbids, in the terms of the policy."""

    guards: tuple[Guard, ...]  # A call that any of them matches goes against it. They have no message yet.
    alternatives: tuple[str, ...] = ()  # The commands that are recommended in its place.
    yields_to_consent: bool = False  # What the user asks for does not go against it.
    is_daily_work: bool = False  # It forbids every commit or push, and does not say until when.

    @property
    def subjects(self) -> frozenset[tuple[str, tuple[str, ...]]]:
        """What two wordings of one ban have in common."""
        return frozenset((guard.subject, guard.branch) for guard in self.guards)

    def covers(self, other: "Ban") -> bool:
        """Whether the other names one of its commands or paths, or a longer form: `npm install` of `npm`."""
        return any(
            branches == other_branches and f"{other_subject} ".startswith(f"{subject} ")
            for subject, branches in self.subjects
            for other_subject, other_branches in other.subjects
        )

    def only_asking(self) -> "Ban":
        return replace(self, guards=tuple(guard.model_copy(update={"mode": "ask"}) for guard in self.guards))


def ban_in(directive: Directive, sentence: str, context: str = "") -> Ban | None:
    """`context` is the text around the sentence, which may recommend another command."""
    if not directive.forbids or directive.is_statement or directive.force == Force.REQUEST:
        return None
    if MASK in sentence or _OPENS_WITH_A_CONDITION.match(sentence):
        return None
    if directive.rest.startswith("):") or directive.matter.count('"') % 2:  # A label or a quotation.
        return None
    try:
        guards, rest = _read((directive.matter + directive.rest).strip())
    except ValueError:  # A policy would not take that name as a pattern.
        return None
    if not guards or not all(len(steps_of(guard.command)) == 1 for guard in guards if guard.command):
        return None

    # The end of the clause is where the directive's own ends, unless a list of names has run on beyond that.
    beyond = directive.rest[-len(rest) :] if rest else ""
    within = rest.removesuffix(beyond)
    needs_consent = bool(_NEEDS_CONSENT.match(rest) or (not within and _CONSENT_LATER.search(beyond)))
    if not needs_consent and (not _CHANGES_NOTHING.match(within) or _GOES_ON_WITH_A_CONDITION.match(beyond)):
        return None

    banned = {guard.command for guard in guards}
    alternatives = tuple(command for command in recommended_in(context or sentence) if command not in banned)
    is_daily_work = all(guard.command in _DAILY_WORK and not guard.branch for guard in guards)
    ban = Ban(tuple(guards), alternatives, is_daily_work=is_daily_work and not needs_consent)
    if needs_consent or is_daily_work:
        return replace(ban.only_asking(), yields_to_consent=True)
    return ban


def _read(text: str) -> _Reading:
    if match := _FORCE_PUSH.match(text):
        return _on_branches(list(_FORCED_PUSHES), text[match.end() :])
    if match := _SKIPS_HOOKS.match(text):
        return _guards_on(_SKIPPED_HOOKS), text[match.end() :]
    commands, rest = _list_of(text, lambda part: leading_command(part, is_run=False))
    if commands:
        return _on_branches(commands, rest)
    match = _VERB.match(text)
    if match is None:
        return [], text
    verbs = [stem_of(verb.lower()) for verb in (match["verb"], match["second"]) if verb]
    return _read_object(verbs, text[match.end() :])


def _read_object(verbs: list[str], text: str) -> _Reading:
    """Read what follows a verb, or two as in "commit or push"."""
    option = _OPTION.match(text) or _OPTION.match(text.removeprefix("with "))
    if option and option["option"] in _COMMANDS_BY_OPTION:
        return _guards_on(_COMMANDS_BY_OPTION[option["option"]]), option.string[option.end() :]
    if not (_RUNS | _USES).isdisjoint(verbs):
        commands, rest = _list_of(text, lambda part: leading_command(part, is_run=not _RUNS.isdisjoint(verbs)))
        if commands:
            return _on_branches(commands, rest)

    paths, rest = _list_of(text, leading_path)
    if paths and not _WRITES.isdisjoint(verbs):
        return [Guard(path=(path,)) for path in paths], rest
    if paths and verbs[0] in _DELETES:
        return [Guard(command="rm", path=tuple(paths))], rest
    if paths and verbs[0] in _STAGES and not _TO_BRANCHES.match(text):
        return _guards_on(tuple(f"git add {pattern}" for path in paths for pattern in _as_operands(path))), rest
    if verbs == ["work"] and _TO_BRANCHES.match(text):
        return _on_branches(["git commit"], text)
    if git_commands := [_GIT_VERBS[verb] for verb in verbs if verb in _GIT_VERBS]:
        filler = _OBJECT_OF_GIT.match(text)
        return _on_branches(git_commands, " " + text[filler.end() if filler else 0 :])
    return [], text


def _list_of(text: str, leading: Callable[[str], tuple[str, str] | None]) -> tuple[list[str], str]:
    """Read "a, b or c", and return the names and the text after them."""
    listed: list[str] = []
    rest = text
    while True:
        filler = _BEFORE_A_NAME.match(text)
        found = leading(text[filler.end() if filler else 0 :])
        if found is None:
            return listed, rest
        name, rest = found
        listed.append(name)
        separator = _NEXT_IN_LIST.match(rest)
        # After a bare comma may come what is recommended: "not npm, pnpm is faster".
        if separator is None or (separator[0] == ", " and not re.match(r", `[^`]+`(?:,| or | and |\W*$)", rest)):
            return listed, rest
        text = rest[separator.end() :]


def _on_branches(commands: list[str], text: str) -> _Reading:
    """Narrow git's commands to the branches that the text names, if it does."""
    for spellings in _SPELLINGS:
        if any(command in spellings for command in commands):
            commands = list(dict.fromkeys([*commands, *spellings]))
    match = _TO_BRANCHES.match(text)
    if match is None or not all(command.startswith("git ") for command in commands):
        return _guards_on(tuple(commands)), text
    words = re.findall(r"`[^`]+`|[\w.-]+", match["names"].replace("origin/", ""))
    branches = tuple(word.strip("`") for word in words if word.lower() not in _NO_BRANCH_NAMES)
    if not branches:
        return [], text

    guards = []
    for command in commands:
        if not command.startswith("git push"):
            guards.append(Guard(command=command, branch=branches))
            continue
        # A push names where it goes, or else takes the branch that is checked out. From there it may still name
        # another, so that guard only asks.
        for branch in branches:
            guards += _guards_on((f"{command} * {branch}", f"{command} *:{branch}"))
        guards.append(Guard(command=command, branch=branches, mode="ask"))
    return guards, text[match.end() :]


def _guards_on(commands: tuple[str, ...]) -> list[Guard]:
    return [Guard(command=command) for command in commands]


def _as_operands(path: str) -> list[str]:
    """The patterns for a path as a command would be given it, from its own folder or from one above."""
    if path.endswith("/"):
        return [path.rstrip("/"), f"{path}*"]
    if path.startswith("*"):
        return [path]
    return [path, f"*/{path}"]
