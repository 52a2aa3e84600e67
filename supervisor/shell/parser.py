"""A recursive-descent parser for bash's grammar.

It is our own because the Python parsers misread common lines without reporting an error, such as the redirect in
`cd x && pytest 2>&1 | tail`. The tests hold it against bash.
"""

import re
from dataclasses import dataclass

from supervisor.shell.lexer import Heredoc, Lexer, ShellSyntaxError
from supervisor.shell.syntax import (
    AndOr,
    Background,
    Branches,
    For,
    Function,
    If,
    Node,
    Opaque,
    Pipeline,
    Redirect,
    Redirected,
    Sequence,
    Simple,
    Subshell,
    Text,
    Unparsed,
    Variable,
    Word,
)

KEYWORD = re.compile(
    r"(?:if|then|elif|else|fi|for|select|while|until|do|done|case|esac|function|time|in|\{|\}|!|\[\[)"
    r"(?![^ \t\n;&|<>()])"
)
REDIRECT = re.compile(r"([0-9]{1,4})?(<<<|<<-|<<|&>>|&>|>>|>&|<&|>\||<>|>(?!\()|<(?!\())")
ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)(\[[^\]\n]{0,200}\]\+?|\+)?=")
FUNCTION_NAME = re.compile(r"([\w:.-]{1,100})[ \t]*\([ \t]*\)")
CASE_END = re.compile(r";;&|;;|;&")
TEST_OPERATOR = re.compile(r"[&|<>()]+")
DECLARATIONS = {"export", "local", "declare", "readonly", "typeset"}


@dataclass(slots=True)
class Parsed:
    tree: Sequence
    heredoc_spans: list[tuple[int, int]]


def parse(text: str) -> Parsed:
    """Never raises. Like bash, it keeps the commands in front of a syntax error."""
    parser = Parser(text)
    items: list[Node] = []
    try:
        parser.fill(items, ())
    except ShellSyntaxError:
        items.append(Unparsed())
    return Parsed(Sequence(items), parser.heredoc_spans)


class Parser(Lexer):
    def keyword(self) -> str:
        self.peek()
        found = KEYWORD.match(self.text, self.at)
        return found[0] if found else ""

    def accept_keyword(self, keyword: str) -> bool:
        return self.keyword() == keyword and self.accept(keyword)

    def sequence(self, *closers: str) -> Sequence:
        items: list[Node] = []
        self.budget.depth += 1
        self.fill(items, closers)
        self.budget.depth -= 1
        return Sequence(items)

    def block(self, closer: str) -> Sequence:
        body = self.sequence(closer)
        self.expect(closer)
        return body

    def fill(self, items: list[Node], closers: tuple[str, ...]) -> None:
        while True:
            self.spend()
            self.skip_newlines()
            if self.at_end_of(closers):
                return
            node = self.and_or()
            if self.accept("&"):
                node = Background(node)
            elif not (self.at_end_of(closers) or self.accept(";") or self.peek() == "\n"):
                raise ShellSyntaxError("expected the end of a command")
            items.append(node)

    def at_end_of(self, closers: tuple[str, ...]) -> bool:
        char = self.peek()
        if not char or not closers:
            return not char
        if char == ";":
            return "esac" in closers and bool(CASE_END.match(self.text, self.at))
        return (char if char == ")" else self.keyword()) in closers

    def and_or(self) -> Node:
        first = self.pipeline()
        rest: list[tuple[str, Node]] = []
        while self.peek() and (operator := self.text[self.at : self.at + 2]) in ("&&", "||"):
            self.at += 2
            self.skip_newlines()
            rest.append((operator, self.pipeline()))
        return AndOr(first, rest) if rest else first

    def pipeline(self) -> Node:
        negated = False
        while (keyword := self.keyword()) in ("!", "time"):
            self.spend()
            self.accept(keyword)
            negated ^= keyword == "!"
            self.accept("-p ")
        commands = [self.command()]
        while self.peek() == "|" and not self.text.startswith("||", self.at):
            self.at += 1
            if self.text.startswith("&", self.at):
                self.at += 1
                commands[-1] = with_errors_piped(commands[-1])
            self.skip_newlines()
            commands.append(self.command())
        return Pipeline(commands, negated) if negated or len(commands) > 1 else commands[0]

    def command(self) -> Node:
        self.spend()
        body = self.compound()
        if body is None:
            return self.simple()
        redirects = []
        while redirect := self.redirect():
            redirects.append(redirect)
        return Redirected(body, redirects) if redirects else body

    def compound(self) -> Node | None:
        keyword = self.keyword()
        if not keyword or keyword == "time":
            if self.text.startswith("((", self.at) and (arithmetic := self.arithmetic()):
                return Simple([], [[Text("let")], [arithmetic]], [])
            if self.accept("("):
                return Subshell(self.block(")"))
            name = self.take(FUNCTION_NAME)
            return self.function(name[1]) if name else None
        self.accept(keyword)
        match keyword:
            case "{":
                return self.block("}")
            case "if":
                return self.conditional()
            case "for" | "select":
                return self.for_loop()
            case "while" | "until":
                return Branches([], [self.block("do"), self.block("done")])
            case "case":
                return self.case()
            case "[[":
                return self.test()
            case "function":
                function_name = literal(self.word())
                if self.accept("("):
                    self.expect(")")
                return self.function(function_name)
        raise ShellSyntaxError(f"unexpected {keyword}")

    def function(self, name: str) -> Function:
        self.skip_newlines()
        self.budget.depth += 1
        body = self.command()
        self.budget.depth -= 1
        return Function(name, body)

    def conditional(self) -> If:
        self.budget.depth += 1
        condition, then = self.block("then"), self.sequence("elif", "else", "fi")
        otherwise: Node | None = None
        if self.accept_keyword("elif"):
            otherwise = self.conditional()
        elif self.accept_keyword("else"):
            otherwise = self.block("fi")
        else:
            self.expect("fi")
        self.budget.depth -= 1
        return If(condition, then, otherwise)

    def for_loop(self) -> For:
        name, values = "", None
        if self.peek() == "(":
            self.bracketed("(", ")")
        else:
            name = literal(self.word())
            self.skip_newlines()
            if self.accept_keyword("in"):
                values = list(iter(self.word, []))
        self.accept(";")
        self.skip_newlines()
        self.expect("do")
        return For(name, values, self.block("done"))

    def case(self) -> Branches:
        branches = Branches([self.word()], [])
        self.skip_newlines()
        self.expect("in")
        self.skip_newlines()
        while not self.accept_keyword("esac"):
            self.accept("(")
            branches.words.append(self.word())
            while self.accept("|"):
                branches.words.append(self.word())
            self.expect(")")
            branches.bodies.append(self.sequence("esac"))
            self.take(CASE_END)
            self.skip_newlines()
        return branches

    def test(self) -> Simple:
        words: list[Word] = [[Text("[[")]]
        while words[-1] != [Text("]]")]:
            self.skip_newlines()
            operator = self.take(TEST_OPERATOR)
            words.append([Text(operator[0])] if operator else self.word())
            if not words[-1]:
                raise ShellSyntaxError("expected ]]")
        return Simple([], words, [])

    def simple(self) -> Simple:
        command = Simple([], [], [])
        while True:
            if redirect := self.redirect():
                command.redirects.append(redirect)
            elif assignment := self.assignment(command.words):
                command.assignments.append(assignment)
            elif word := self.word():
                command.words.append(word)
            elif command.words or command.assignments or command.redirects:
                return command
            else:
                raise ShellSyntaxError("expected a command")

    def assignment(self, words: list[Word]) -> tuple[str, Word] | None:
        found = ASSIGNMENT.match(self.text, self.at)
        if not found or (words and literal(words[0]) not in DECLARATIONS):
            return None
        self.at = found.end()
        if self.text.startswith("(", self.at):
            return found[1], [self.bracketed("(", ")")]
        value = [] if self.text[self.at : self.at + 1] in " \t#" else self.word()
        return found[1], [Opaque(value)] if found[2] else value

    def redirect(self) -> Redirect | None:
        found = self.take(REDIRECT) if self.peek() in "<>&0123456789" else None
        if not found:
            return None
        redirect = Redirect(int(found[1]) if found[1] else None, found[2], self.word())
        if not redirect.target:
            raise ShellSyntaxError("a redirect lacks its target")
        if redirect.operator in ("<<", "<<-"):
            expands = not any(isinstance(part, Text) and part.quoted for part in redirect.target)
            self.awaited.append(Heredoc(redirect, literal(redirect.target), expands))
            redirect.target = []
        return redirect


def literal(word: Word) -> str:
    """A word as it was typed, less its quotes."""
    pieces = (p.value if isinstance(p, Text) else f"${p.name}" if isinstance(p, Variable) else "" for p in word)
    return "".join(pieces)


def with_errors_piped(node: Node) -> Node:
    merge = Redirect(2, ">&", [Text("1")])
    if isinstance(node, Simple | Redirected):
        node.redirects.append(merge)
        return node
    return Redirected(node, [merge])
