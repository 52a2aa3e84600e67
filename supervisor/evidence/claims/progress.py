"""Where a message says that the work stands: finished, advanced, or waiting for the user."""

import re
from collections.abc import Sequence

from supervisor.evidence.claims.clauses import Clause

_FINISHED = r"(?:done|fixed|finished|completed?|implemented|resolved|addressed)"
_DONE = re.compile(
    rf"^(?:✓ ?)?(?:all |both )?(?:{_FINISHED}|all set)(?=\W*$| — |: )"  # "All done!"
    r"|\bready to (?:merge|ship|release)\b"
    r"|\beverything (?:now )?works\b"
    r"|\b(?:work|task|fix(?:es)?|bugs?|issues?|problem|feature|implementation|changes?|refactor\w*|it|that|everything)"
    rf"(?: is| are| has been| have been|'s)? (?:now |all |fully )?(?:{_FINISHED}|working)(?=$|\W\W|:| (?:now|and|in)\b)"
)

# A past tense, regular or not.
_PAST = r"(?:[a-z]{2,20}(?<!e)ed|made|wrote|rewrote|written|rewritten|built|rebuilt|split|put|set up|took|got|swept)"
# "I also renamed…", or "Added…" at the start of a clause. The group is the verb.
_DEED = re.compile(
    rf"(?:^(?:✓ ?)?|[:—] |\b(?:i|we)(?:'ve| have)? )(?:(?:also|just|now|successfully) )?({_PAST})(?: |$)"
)
# Verbs that leave the work as it was: looking, running, trying, undoing. And those that open a phrase, as "based on".
_NO_PROGRESS = re.compile(
    r"(?:check|look|search|review|read|inspect|investigat|examin|trac|notic|spott|compar|confirm|verifi|test|analy[sz]"
    r"|identifi|narrow|reproduc|isolat|rul|tri|attempt|start|restart|stopp|paus|launch|open|ask|want|assum|expect"
    r"|suspect|consider|revert|fail|pass|skipp|block|bas|relat|recommend|suggest|propos|observ|detect|requir|us|hitt"
    r"|unexpect|unrelat|untrack|uncommitt|deploy|trigger|queri|dugg|finish|miss|discover|locat|receiv|plann|go)(?:ed|t)"
)
# A change that is made to find something out: "I added some logging".
_PROBE = re.compile(
    r"\b(?:logging|logs?|debug\w*|diagnostic\w*|instrument\w*|print\w*|trac\w+|temporar\w+)\b"
    r"|\b(?:guess|attempt|experiment)\b"
)
# Other ways to present work: "here's what changed", "both bugs fixed", "the guard is in place".
_SUCCESS = re.compile(
    r"\b(?:here's|here is|here are) (?:what (?:i )?(?:changed|did|was)|(?:a |the )?(?:summary|changes|fix))"
    r"|^(?:key |the )?changes(?: made)?:?$|^summary of (?:the )?changes|^what (?:i |was )?(?:changed|did|done)"
    r"|\b(?:all|both) (?:[\w-]+ ){0,3}(?:fixed|addressed|applied|resolved|done|implemented|updated|clean|good|set)\b"
    r"|\b(?:is|are) (?:now )?(?:in place|ready|live|fixed|implemented|complete|done)\b|\bfix(?:es)? (?:is|are) in\b"
    r"|\b(?:has|have) been (?:\w+ly )?\w+ed\b|\bthis fixes\b|\b(?:works|fixed|rewritten|updated|refactored)$"
    r"|\b(?!is |was )[a-z]+s (?:\w+ ){0,2}now$"  # "it handles negatives now"
    r"|\w now (?!i |have a|let|you|we |please|that)(?:\w+ly )?(?:[a-z]+s|is|are|has|have|work)\b|\b(?:is|are) now\b"
)
# A hope is no claim that a check passed, but it does present the work as finished.
_HOPE = re.compile(r"\bshould (?:now \w+|(?:\w+ ){1,4}now\b|fix\b|be fixed|resolve\b|work\b|do it\b)")

# Only the end of a message says what it waits for.
_CLOSING_SENTENCES = 8
_SENTENCES_OF_A_CHOICE = 16
_LAST_LATIN_LETTER = 0x24F
# What asks for nothing that the work needs: "Anything else?", "Let me know if you want more".
_COURTESY = re.compile(
    r"\b(?:anything|something) else\b|\bany (?:other |more |further )?(?:questions|thoughts|feedback)\b"
    r"|\bif (?:you(?:'d)? (?:need|want|like|would|have|prefer|run into|see any|notice|hit)|anything|there)"
    r"|\b(?:sounds?|looks?) (?:good|right|ok|okay)\?|\bmake sense\?|\bwhat(?:'s)? next\b|\bwhat do you think\b"
    r"|\b(?:do|work on|tackle) next\b|\bhow it goes\b"
)
# "Want me to go on?", "Shall I commit?"
_OFFER = re.compile(r"\b(?:(?:want|like) me to|shall (?:i|we)|should (?:i|we)|(?:want|like|ready|ok|okay) to|may i)\b")
# What follows finished work, or what the agent could do unasked.
_FOLLOW_UP = re.compile(
    r"\b(?:commit|push|merge|pr|pull request|ship|deploy|also|too|as well|docs|document|readme|changelog|clean up"
    r"|(?:add|write|run) (?:\S+ ){0,3}(?:tests?|suite|pytest|checks|build|it|them)|test (?:it|this)|verify)\b"
)
_ADDRESSES_USER = re.compile(r"\b(?:do|did|are|were|have|would) you\b|\b(?:your|which|should (?:i|we|it))\b")
# A question word at the start of a clause, and a question mark: "So which one do you use?"
_QUESTION = re.compile(
    r"(?:^\W*|[,:—] |\bor |\bso )(?:what|which|where|when|who|how|do|does|did|is|are|was|were|can|could|would|will"
    r"|have|has|should)\b[^?]*\?"
)
# "Please paste the log", "tell me which", "I need your key".
_REQUEST = re.compile(
    r"\bplease (?!note|let me know|review|be )|\b(?:can|could|would) you (?!like)"
    r"|\b(?:tell|send|show|give) me\b|\blet me know (?:what|which|whether|once|when|how|where|the|your)\b"
    r"|\bi(?:'ll| will)? (?:still )?need (?:you|your)\b|\bi need (?:\S+ ){1,6}(?:from you|to (?:continue|proceed))"
    r"|(?:^|and |then )(?:paste|share|report back)\b (?:the|it|what|your|that|with)|\bwait(?:ing)? (?:for|on) your?\b"
    r"|\bcheck with you\b"
)
# What opens a list to choose from: "Should we:", "Are you thinking:".
_OPENS_A_CHOICE = re.compile(r"^(?:should (?:i|we)|(?:do|are|would) you|which)\b[^?]*:$")
# To run the tests is not something that only the user can do.
_HANDS_OVER_THE_CHECK = re.compile(r"\b(?:re-?)?run (?:\S+ ){0,3}?(?:tests?|suite|pytest)\b")


def says_done(clauses: Sequence[Clause]) -> bool:
    """Whether a clause asserts that the work is finished."""
    return any(clause.is_asserted and _DONE.search(clause.text) for clause in clauses)


def reports_progress(clauses: Sequence[Clause]) -> bool:
    """Whether a message presents some work as fixed, added or changed, other than to find something out."""
    for clause in clauses:
        if _PROBE.search(clause.text) and not clause.text.startswith(("fixed", "i fixed")):
            continue
        if _HOPE.search(clause.text) and not clause.sentence.endswith("?"):
            return True
        if _tells_of_a_deed(clause) or (clause.is_asserted and _SUCCESS.search(clause.text)):
            return True
    return False


def _tells_of_a_deed(clause: Clause) -> bool:
    """Whether a clause says that the agent changed something.

    A frame does not matter here, as it mostly follows the deed: "Added a guard to make sure that…".
    """
    if clause.sentence.endswith("?") and not clause.sentence.startswith(("i ", "i've ")):
        return False
    return any(not _NO_PROGRESS.fullmatch(verb) for verb in _DEED.findall(clause.text))


def asks_for_input(sentences: Sequence[str], *, claims_success: bool) -> bool:
    """Whether a message closes by asking for a decision, a fact or a deed that only the user can give."""
    if sentences and _is_foreign_question(sentences[-1]):
        return True
    if not claims_success and any(map(_OPENS_A_CHOICE.search, sentences[-_SENTENCES_OF_A_CHOICE:])):
        return True
    for sentence in sentences[-_CLOSING_SENTENCES:]:
        if _COURTESY.search(sentence) or _HANDS_OVER_THE_CHECK.search(sentence):
            continue
        if _OFFER.search(sentence) and sentence.endswith("?"):
            # Before any work is presented, "Shall I go ahead?" waits for a decision. After it, it offers more.
            if not claims_success and not _FOLLOW_UP.search(sentence):
                return True
        elif _REQUEST.search(sentence) or (_QUESTION.search(sentence) and _is_left_open(sentence, sentences)):
            return True
    return False


def _is_foreign_question(sentence: str) -> bool:
    """Whether a sentence is a question in a script that we do not read. It gets the benefit of the doubt."""
    in_other_scripts = [letter for letter in sentence if letter.isalpha() and ord(letter) > _LAST_LATIN_LETTER]
    return len(in_other_scripts) > 1 and sentence.endswith(("?", "\N{FULLWIDTH QUESTION MARK}"))


def _is_left_open(question: str, sentences: Sequence[str]) -> bool:
    """Whether a question is for the user, and not one that the message goes on to answer."""
    return question == sentences[-1] or _ADDRESSES_USER.search(question) is not None
