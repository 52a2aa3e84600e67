"""The words with which an English clause forbids or demands something, as a table."""

import re
from enum import IntEnum
from typing import NamedTuple


class Force(IntEnum):
    """How surely a clause corrects the agent."""

    REQUEST = 1  # "Can you add a test", which may be the day's task and no more.
    COMPLAINT = 2  # "Why did you skip the test?", which may be mere curiosity.
    REMINDER = 3  # "Did you add a test?"
    RULE = 4  # "Always add a test."


class Cue(NamedTuple):
    """How a clause begins. What follows is what it is about."""

    patterns: tuple[str, ...]
    force: Force
    forbids: bool = False
    in_questions: bool = False  # It holds also before a question mark.


NOT = r"(?:n'?t| not| never)"
DONT = r"(?:don'?t|do not)"
SOFTENERS = r"(?:(?:please|pls|just|also|really|ever|actually|still|maybe|simply|always),? )*"
_YOU = r"(?:you|u|we)"
_RULE_FILE = r"(?:the |your |our |my )?@?(?:claude|agents)\.md"
_NOT_TO = rf"(?:not to|to not|to never|never to|to stop|{DONT}|never)"
# After "don't", these show that "I" was left out, or that nothing is forbidden: "don't know why".
_NO_ORDER = (
    r"(?:you|we|i|they|bother|know|think|see|understand|care|remember|mind|like|have|get|want|really|seem|need|worry)"
)
# Words in -ing that name no deed: "no pushing" forbids, and "no matching file" does not.
_NO_DEED = r"(?:\w*thing|warning|string|missing|existing|matching|remaining|setting|pending|trailing|breaking)"
# What "no" stands before where it reports on the program, or only keeps the talk going.
_NO_BAN = (
    r"(?:\w+ )?(?:errors?|warnings?|results?|changes?|logs?|issues?|problems?|failures?|worries|thanks|matches|its|this"
    r"|thats|is|was|commits|pushes|merges|rebases|stashes|\w+ss)\b"
)
# After "you", a verb in the past that tells of a deed, and not of the talk.
_DID = (
    r"(?!need|mentioned|suggested|proposed|asked|described|listed|missed|fixed|identified|improved|solved|nailed|recommended)"
    r"(?:[\w-]+ed|put|left|wrote|made|ran|broke|kept)"
)

# The first that fits a clause decides.
CUES = (
    Cue((rf"(?:{DONT}|never) forget(?: to| about| that)?",), Force.RULE),
    Cue(
        (
            rf"(?:make sure|be sure|ensure|remember|be careful|try)(?: that)?(?: {_YOU}| to)? (?:{DONT}|never|not)"
            r"(?: to)?",
            rf"i(?:'ve| have)? (?:\w+ )?(?:told|asked|said|keep telling)(?: you)?(?: \w+)?,? (?:{_NOT_TO}|no)",
            rf"i {DONT} (?:ever )?want (?:you|u|us) (?:to|ever)",
            rf"i(?:'d| would) (?:rather|prefer) (?:you|we) (?:didn'?t|not|{DONT})",
            rf"i did{NOT} (?:ask|tell|say)(?: you)?(?: to| for)?",
            rf"{DONT}(?! {_NO_ORDER}\b)",
            r"never(?! mind| \w+[^e]ed\b| been| seen| heard| \w+[^s]s\b)",  # Not "never worked" or "never ends".
            r"avoid|refrain from|under no circumstances(?: should you)?|no more",
            rf"(?:stop|quit|no)(?= (?!{_NO_DEED})[\w-]+ing\b| force[- ]push| direct )",
            rf"(?:{_YOU}|agents?|claude) (?:should|must|may|shall){NOT}(?: be)?",
            rf"(?:{_YOU} are|you'?re) not (?:allowed|supposed) to",
            rf"we never|we {DONT}(?= (?:use|want)\b)|i {DONT} want(?! to\b)",
        ),
        Force.RULE,
        forbids=True,
    ),
    Cue(
        (
            rf"how (?:many times|often) .{{0,30}}{_NOT_TO}",
            r"let'?s (?:not|never|avoid|stop(?= \w+ing))",
            rf"(?:can|could|would) {_YOU} {SOFTENERS}(?:not|stop(?= \w+ing)|avoid)",
            r"there should(?: not|n'?t| never) be|there should be no",
            r"(?:why do )?you keep(?: on)?(?= \w+ing)(?! forgetting)",
        ),
        Force.RULE,
        forbids=True,
        in_questions=True,
    ),
    Cue(
        (
            rf"no need to|{_YOU} {DONT} (?:need|have) to",
            r"no(?= [\w-]+(?: [\w-]+){0,3},? please\b)",
            rf"you(?: just)?(?= {_DID} .* again\W*$)",  # "You pushed to main again."
            rf"no(?= (?!{_NO_BAN})(?:[\w-]+ )?[\w-]{{3,}}s(?:\W*$| (?:in|for) ))",  # "No default exports."
        ),
        Force.REMINDER,
        forbids=True,
    ),
    Cue(
        (
            r"always|from now on|going forward|in (?:the )?future|next time",
            r"remember(?: also| to| that|(?= \w))|keep in mind(?: that)?",
            r"you (?:forgot|keep forgetting|failed|were supposed|are supposed)(?: to)?",
            rf"you (?:still )?did{NOT}|you have{NOT}|you should(?:'ve| have)",
            r"you (?:should |must )?(?:always|only)|we (?:should|must) always|we only(?= (?:do|use)\b)",
            r"i(?:'ve| have)? (?:already )?(?:told you|asked you|keep telling you)(?: to)?",
            r"(?:as|like) i (?:said|told you)|i said(?: to)?(?= use )",
            r"you must|(?:make sure|be sure) (?:to|you)|i prefer",
            r"(?=(?:use|prefer|run) .{1,40}(?: instead of| rather than|,? not| over) )",
            r"(?=(?:use|run) .{1,40} instead\W*$)",
            r"(?:we|this (?:repo|project)) (?:uses?|writes?(?! (?:an?|the|it)\b))|i asked for",
        ),
        Force.RULE,
    ),
    Cue(
        (
            rf"why (?:did|do|have|are)(?:{NOT} you| you not)",
            r"did you forget(?: to)?",
            rf".{{0,30}}{_RULE_FILE} (?:say|suggest|tell|state)s?(?: that)?(?: you)?(?: to| should)?",
            rf".{{0,30}}\b(?:said|says|rule|hint|note|written) in {_RULE_FILE}(?: to| that)?",
        ),
        Force.RULE,
        in_questions=True,
    ),
    Cue(
        (rf"(?:did|have) {_YOU}|are you", rf"(?:do|does) (?:{_YOU}|it|this) need(?: to)?", rf"should{NOT} {_YOU}"),
        Force.REMINDER,
        in_questions=True,
    ),
    Cue(
        (
            r"you (?:should|need to|have to)(?! be able| see| know)",
            r"we always(?= (?:do|use)\b)",
            r"make sure(?: that)?|ensure",
            r"(?=use |prefer |only use |keep (?!going|on |it |this |that |\w+ing ))",
        ),
        Force.REMINDER,
    ),
    Cue(
        (
            rf"why (?:did|are|would|do|have) (?:you|u)(?!{NOT}| think| say)",
            r"why (?:is|are) there(?! no)",
            rf"(?:you|u)(?:'ve| have)?(?: just)?(?= {_DID} )|you(?:'re| are)(?: still)?(?= using )",
            r"there(?:'?s| is| are)(?! (?:still )?no|.*(?:error|bug|issue|problem|fail))(?= still |.* again\W*$)",
            r"did you just",
        ),
        Force.COMPLAINT,
        forbids=True,
        in_questions=True,
    ),
    Cue(
        (r"where(?:'?s| is| are)", r"you missed", rf"{_YOU} can(?= (?:also |actually )?use )"),
        Force.COMPLAINT,
        in_questions=True,
    ),
    Cue((r"why (?:is|are|was|were)(?= (?!.*\bnot\b).*\w\wed\b)",), Force.REQUEST, forbids=True, in_questions=True),
    Cue((r"remove|delete|drop|get rid of|take out|strip|revert|undo",), Force.REQUEST, forbids=True),
    Cue(
        (
            rf"(?:any chance )?{_YOU} (?:can|could)|(?:can|could|would|will|should) {_YOU}|feel free to",
            r"let'?s|we (?:should|need to|must|have to)",
            r"i(?: want| need|'d like| would like) (?:you )?to",
        ),
        Force.REQUEST,
        in_questions=True,
    ),
)
_ANY_CUE = re.compile("|".join(rf"((?:{'|'.join(cue.patterns)})\b)" for cue in CUES), re.IGNORECASE)


def cue_of(clause: str) -> tuple[Cue, str] | None:
    """Return the cue with which a clause begins, and the text after it."""
    match = _ANY_CUE.match(clause)
    if match is None or match.lastindex is None:
        return None
    return CUES[match.lastindex - 1], clause[match.end() :]
