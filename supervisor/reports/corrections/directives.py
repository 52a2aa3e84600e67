"""The grammar of telling an agent what to do: which clauses of an English sentence forbid or demand something.

A cue counts only at the start of a clause, or with the agent as its subject. So "don't push" and "you should not push"
forbid, while "I don't know" and "the tests don't run" do not.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from supervisor.reports.corrections.cues import DONT, NOT, SOFTENERS, Force, cue_of
from supervisor.text.wording import as_sentence


class Directive(NamedTuple):
    """A clause that tells the agent to do something, or not to."""

    matter: str  # What follows the cue, to the end of the clause: "push to main".
    forbids: bool
    force: Force
    rest: str = ""  # What the sentence goes on to say.
    cue: str = ""  # The words before the matter.
    is_statement: bool = False  # Its matter begins with a subject, not a verb.
    is_implied: bool = False  # It is what a choice turns down, and no rule without that choice.

    @property
    def wanted(self) -> str:
        """The matter without what it turns down: "use tabs" of "use tabs rather than spaces"."""
        return _TURNED_DOWN.split(self.matter, maxsplit=1)[0]


# The verbs with which an order to an agent usually begins.
_VERB = (
    r"(?:add|amend|answer|ask|branch|build|bump|call|change|check|clean|commit|create|delete|deploy|divide|do|document"
    r"|edit|explain|fix|follow|force[- ]push|format|generate|give|group|import|include|install|keep|leave|lint|log|look"
    r"|make|mark|mention|merge|mock|modify|move|name|open|prefer|pull|push|put|read|rebase|rebuild|remove|reply|respond"
    r"|restart|reuse|review|run|save|search|skip|sort|speak|split|squash|stage|start|stash|stick|switch|test|touch"
    r"|update|use|verify|wait|work|write)"
)
# Words before a cue that change nothing: "ok, and please don't". A bare "no" is one, but not that of "no pushing".
_OPENERS = re.compile(
    r"(?:[\W_]*(?:ok|okay|yes|yeah|yep|no(?=[,.!]| (?:no|don|do|never|use|please|you|we|i)\b)|nope|oh|ah|hmm+|hey|wait"
    r"|well|fine|good|great|thanks|sorry|ugh|so|and|but|also|then|now|just|please|pls|plz|again|even|actually|seriously|btw"
    r"|important|critical|i think|maybe|for the \w+ time|once again|as always|remember(?=[,:]))\b)*[^\w`]*",
    re.IGNORECASE,
)
_CLAUSE_BREAK = re.compile(
    r"[,;:!()]+(?:\s|$)|\s\(|\s(?:-|--(?=\s+(?:use|prefer))|->|=>)\s|\s*[\u2014\u2013\u2192]\s*|\.{2,}\s"
    r"|\s(?:but|because|since|so that|otherwise|then)\s"
    rf"|\s(?=(?:and|so|just|also|please) (?:please )?(?:{DONT}|never|always|make sure|remember|use|let)\b)"
    rf"|\s(?=and (?:also )?{_VERB} |we (?:only|always|never) (?:do|use) )",
    re.IGNORECASE,
)
_CODE_SPAN = re.compile(r"`[^`]*`")
_SOFTENER = re.compile(rf"[\s,:]*{SOFTENERS}", re.IGNORECASE)
_IMPERATIVE = re.compile(rf"{_VERB} ", re.IGNORECASE)
_TRAILER = re.compile(r"(?:[ ,]+(?:please|pls|thanks|right|again|too|as well)\b|[ .!?\\])+$", re.IGNORECASE)
_FORGOTTEN = re.compile(r"forg[eo]t|remember", re.IGNORECASE)
_GERUND = re.compile(r"[\w-]{3,}ing\b")
_BEFORE_A_VERB = re.compile(rf"\b(?:{DONT}|to|should{NOT}|must{NOT}|let's not) $", re.IGNORECASE)
# Words that make sense only where and when they were typed.
_OF_THE_MOMENT = re.compile(
    r"\b(?:now|again|today|yet|here|in there|maybe|still|as well|too"
    r"|(?:this|that)(?! (?:repo|project|codebase|(?<=that )(?:is|are|you|we|just))\b)|these|those)\b"
    r"|^\w+ (?:it|them)\b|^(?:you|i) (?:\w+ed|forgot|did\w*|told|said)\b|https?:|…|\?$",
    re.IGNORECASE,
)
# A sentence that tells a story, or says how the program should behave: "if a user logs out, don't keep the cart".
_SUPPOSES = re.compile(
    r"\b(?:if|when|once|after|say|suppose) (?:i|an?|the|someone|users?|there|it|they)\b", re.IGNORECASE
)
_HABIT = re.compile(
    r"\b(?:first\W*$|before (?:you\b|\w+ing)|afterwards|(?:when|once) (?:you're |you are )?(?:done|finished))",
    re.IGNORECASE,
)
_STANDING = re.compile(r"\b(?:every time|each time|whenever you|from now on|going forward|always)\b", re.IGNORECASE)
# What is turned down for something else: "use pnpm instead of npm", "use pnpm, not npm".
_TURNED_DOWN = re.compile(r"\b(?:instead of|rather than|not)\s+(?:using |running )?", re.IGNORECASE)
_CONTRAST = re.compile(r", not (?!sure|yet|now|just|only)", re.IGNORECASE)  # "Put it in lib, not in bin."
_PRAISE = re.compile(r"\b(?:thanks|thank you|great|nice|perfect|looks good|well done)\b", re.IGNORECASE)
_CHOICE = re.compile(r"\b(?:use|uses|using|run)\b", re.IGNORECASE)
_LEAVE_ALONE = re.compile(r"leave (?P<subject>.{1,60}) (?:alone|untouched)\b", re.IGNORECASE)
# "`dist/` must never be edited", which is read as "never edit `dist/`".
_PASSIVE = re.compile(
    rf"(?P<subject>\S.{{0,60}}?) (?:(?:must|should|may|shall){NOT}(?: ever)? be (?P<verb>\w+ed|run|written)\b"
    r"|(?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|not allowed|off[- ]limits))",
    re.IGNORECASE,
)
# An order that has the thing as its subject: "imports go at the top", "the PR should be a draft".
_SHOULD = re.compile(
    rf"(?P<subject>(?:\S+ ){{1,4}}?)(?:(?:should|must)(?P<not>{NOT})?|ha(?:s|ve) to|(?P<place>belongs?|go(?:es)?(?= "
    r"(?:in|into|at|under) ))) (?P<predicate>.+)",
    re.IGNORECASE,
)


def directives_in(sentence: str) -> list[Directive]:
    """Return what a sentence forbids and demands, clause by clause."""
    is_question = sentence.rstrip("\"')").endswith("?")
    directives = []
    supposition = _SUPPOSES.search(sentence)
    for clause, rest in _clauses_of(sentence):
        if supposition and supposition.end() <= len(sentence) - len(rest) - len(clause):
            break
        if directive := _directive_in(clause, is_question=is_question and not rest.strip(" ?")):
            if directive.force == Force.COMPLAINT and _PRAISE.search(sentence):
                continue
            if _CONTRAST.match(rest):
                directive = directive._replace(force=max(directive.force, Force.REMINDER))
            directives.append(directive._replace(rest=rest))
    if not is_question and (turned_down := _turned_down_in(sentence, directives)):
        directives.append(turned_down)
    return directives


def as_rule(directive: Directive) -> str:
    """Word a directive as a line for an instruction file. It is empty where that would take more than a new start."""
    matter = _TRAILER.sub("", directive.matter)
    if re.match(
        r"\W*(?:and )?(?:use|not|instead|unless|without|until|when|before|after)\b", directive.rest, re.IGNORECASE
    ):
        matter += directive.rest.rstrip(" .!?")
    if not matter or directive.is_statement or directive.is_implied or not is_timeless(matter):
        return ""
    if directive.forbids and directive.force < Force.REMINDER:  # What was objected to once may be right elsewhere.
        return ""
    if "only" in directive.cue.lower():  # The matter alone would say less.
        return ""
    if _GERUND.match(matter):
        return f"Avoid {matter}." if directive.forbids else ""
    if not (_IMPERATIVE.match(f"{matter} ") or _BEFORE_A_VERB.search(directive.cue)):
        return ""
    if directive.forbids:
        return f"Do not {matter[0].lower()}{matter[1:]}."
    if _STANDING.search(directive.cue) or _FORGOTTEN.search(directive.cue):
        return f"Always {matter[0].lower()}{matter[1:]}."
    return as_sentence(matter)


def is_timeless(text: str) -> bool:
    """Whether words would make sense in an instruction file, away from the talk in which they were typed."""
    return _OF_THE_MOMENT.search(text) is None


def without_openers(sentence: str) -> str:
    """Take off the "ok, and please" with which a sentence begins."""
    return _after(_OPENERS, sentence) or sentence


def _clauses_of(sentence: str) -> Iterator[tuple[str, str]]:
    """Yield each clause with all that follows it. Nothing between backticks parts two clauses."""
    masked = _CODE_SPAN.sub(lambda span: "x" * len(span[0]), sentence)
    start = 0
    for clause_break in _CLAUSE_BREAK.finditer(masked):
        yield sentence[start : clause_break.start()], sentence[clause_break.start() :]
        start = clause_break.end()
    yield sentence[start:], ""


def _directive_in(clause: str, *, is_question: bool) -> Directive | None:
    clause = _after(_OPENERS, clause)
    if left_alone := _LEAVE_ALONE.match(clause):
        return Directive(f"touch {left_alone['subject']}", forbids=True, force=Force.RULE)
    if found := cue_of(clause):
        cue, after_cue = found
        if is_question and not cue.in_questions:
            return None
        matter = _after(_SOFTENER, after_cue)
        # One cue may lead to another: "from now on don't push", "can you make sure you lint".
        if not cue.forbids and after_cue != clause:
            inner = _directive_in(matter, is_question=False)
            if inner and (inner.forbids or inner.force > cue.force) and not inner.is_statement:
                return inner
        force = _force_of(matter, at_least=cue.force)
        return Directive(matter, forbids=cue.forbids, force=force, cue=clause.removesuffix(matter))
    if is_question or not clause:
        return None
    if passive := _PASSIVE.match(clause):
        verb = passive["verb"] or ("" if _GERUND.match(clause) else "use")
        matter = f"{verb} {passive['subject']}{clause[passive.end() :]}".strip()
        return Directive(matter, forbids=True, force=Force.REMINDER)
    if _IMPERATIVE.match(clause):
        return Directive(clause, forbids=False, force=_force_of(clause, at_least=Force.REQUEST))
    if should := _SHOULD.match(clause):
        force = Force.REMINDER if should["place"] else Force.REQUEST
        return Directive(should["subject"] + should["predicate"], bool(should["not"]), force, is_statement=True)
    return None


def _force_of(matter: str, at_least: Force) -> Force:
    """To say when something is due makes a habit of a request: "run the linter before you commit"."""
    if _STANDING.search(matter) or _HABIT.search(matter):
        return max(at_least, Force.REMINDER)
    return at_least


def _turned_down_in(sentence: str, directives: list[Directive]) -> Directive | None:
    """Return the ban that a choice implies, if the sentence has no other."""
    if any(directive.forbids for directive in directives) or not _CHOICE.search(sentence):
        return None
    turned_down = _TURNED_DOWN.search(sentence)
    if not turned_down or all(directive.force == Force.REQUEST for directive in directives):
        return None
    if re.search(r"\b(?:for|to|when|if) \w", sentence[: turned_down.start()]):  # It is for one purpose only.
        return None
    clause, rest = next(_clauses_of(sentence[turned_down.end() :]))
    force = max(Force.REMINDER, *(directive.force for directive in directives))
    return Directive(f"use {clause}", forbids=True, force=force, rest=rest, is_implied=True)


def _after(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.match(text)
    assert match is not None  # Each of them matches the empty text too.
    return text[match.end() :]
