"""Bash's words: quoting, expansions and here-documents."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from supervisor.shell.syntax import Opaque, Redirect, Sequence, Substitution, Text, Variable, Word

MAX_DEPTH = 40
MAX_PIECES = 20_000

BLANKS = re.compile(r"(?:[ \t]+|\\\n)*(?:#[^\n]*)?")
PLAIN = re.compile(r"""[^ \t\n;&|<>()'"`$\\]+""")
IN_QUOTES = re.compile(r'[^"`$\\]+')
IN_HEREDOC = re.compile(r"[^`$\\]+")
IN_BRACKETS = re.compile(r"""[^(){}'"`$\\]+""")
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9?@*#$!-]")
BRACED_NAME = re.compile(r"\{([A-Za-z_][A-Za-z0-9_]*(?:\[[0-9]{1,3}\])?|\?)\}")
ANSI_STRING = re.compile(r"'((?:[^'\\]|\\.)*+)'", re.DOTALL)
BACKTICKS = re.compile(r"`((?:[^`\\]|\\.)*+)`", re.DOTALL)
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "e": "\x1b", "\\": "\\", "'": "'", '"': '"'}


class ShellSyntaxError(Exception):
    pass


@dataclass
class Budget:
    """Shared with nested parsers, so that no text takes long."""

    pieces: int = MAX_PIECES
    depth: int = 0


@dataclass
class Heredoc:
    redirect: Redirect
    delimiter: str
    expands: bool


@dataclass
class Lexer(ABC):
    text: str
    budget: Budget = field(default_factory=Budget)
    at: int = 0
    awaited: list[Heredoc] = field(default_factory=list)
    heredoc_spans: list[tuple[int, int]] = field(default_factory=list)

    @abstractmethod
    def sequence(self, *closers: str) -> Sequence: ...

    def spend(self) -> None:
        self.budget.pieces -= 1
        if self.budget.pieces < 0 or self.budget.depth > MAX_DEPTH:
            raise ShellSyntaxError("too long or too deep")

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.at)
        if found:
            self.at = found.end()
        return found

    def peek(self) -> str:
        """Skip blanks and a comment, and give the next character."""
        char = self.text[self.at : self.at + 1]
        if char in " \t\\#":
            self.take(BLANKS)
            return self.text[self.at : self.at + 1]
        return char

    def accept(self, symbol: str) -> bool:
        self.peek()
        found = self.text.startswith(symbol, self.at)
        if found:
            self.at += len(symbol)
        return found

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise ShellSyntaxError(f"expected {symbol}")

    def skip_newlines(self) -> None:
        while self.peek() == "\n":
            self.spend()
            self.at += 1
            awaited, self.awaited = self.awaited, []
            for heredoc in awaited:
                self.read_heredoc(heredoc)

    def read_heredoc(self, heredoc: Heredoc) -> None:
        tabs = r"\t*" if heredoc.redirect.operator == "<<-" else ""
        closing = re.compile(rf"^{tabs}{re.escape(heredoc.delimiter)}(?:$|(?=\)))", re.MULTILINE)
        found = closing.search(self.text, self.at)
        end = found.start() if found else len(self.text)
        body = self.text[self.at : end]
        self.heredoc_spans.append((self.at, end))
        self.at = found.end() if found else end
        if self.text.startswith("\n", self.at):
            self.at += 1
        heredoc.redirect.target = [Text(body, quoted=True)]
        if heredoc.expands and ("$" in body or "`" in body):
            depth = self.budget.depth
            try:
                heredoc.redirect.target = type(self)(body, self.budget).quoted(IN_HEREDOC, closer="")
            except ShellSyntaxError:  # Bash finds these only when it runs the command.
                self.budget.depth = depth
                heredoc.redirect.target.append(Opaque())

    def word(self) -> Word:
        """The next word; empty at an operator."""
        self.peek()
        parts: Word = []
        while True:
            self.spend()
            if plain := self.take(PLAIN):
                parts.append(Text(plain[0]))
            char = self.text[self.at : self.at + 1]
            if char and char in "'\"`$\\":
                parts += self.special(char)
            elif char == "(" and plain and plain[0][-1] in "?*+@!":
                parts.append(self.bracketed("(", ")"))
            elif self.text.startswith(("<(", ">("), self.at):
                self.at += 2
                parts.append(Substitution(self.until_parenthesis(), process=True))
            else:
                return parts

    def special(self, char: str) -> Word:
        if char == "'":
            end = self.text.find("'", self.at + 1)
            if end < 0:
                raise ShellSyntaxError("unclosed quote")
            value, self.at = self.text[self.at + 1 : end], end + 1
            return [Text(value, quoted=True)]
        if char == '"':
            self.at += 1
            return self.quoted(IN_QUOTES, closer='"')
        if char == "\\":
            escaped = self.text[self.at + 1 : self.at + 2]
            self.at += 1 + len(escaped)
            return [] if escaped == "\n" else [Text(escaped or "\\", quoted=True)]
        return [self.backticks() if char == "`" else self.dollar(quoted=False)]

    def quoted(self, plain: re.Pattern[str], closer: str) -> Word:
        parts: Word = []
        while True:
            self.spend()
            if found := self.take(plain):
                parts.append(Text(found[0], quoted=True))
            char = self.text[self.at : self.at + 1]
            if char == closer:
                self.at += 1
                return parts or [Text("", quoted=True)]
            if not char:
                raise ShellSyntaxError("unclosed quote")
            if char == "\\":
                escaped = self.text[self.at + 1 : self.at + 2]
                self.at += 1 + len(escaped)
                if escaped != "\n":
                    parts.append(Text(escaped if escaped in "$`\\" + closer else "\\" + escaped, quoted=True))
            else:
                parts.append(self.backticks() if char == "`" else self.dollar(quoted=True))

    def dollar(self, quoted: bool) -> Text | Variable | Substitution | Opaque:
        self.at += 1
        if name := self.take(NAME):
            return Variable(name[0], quoted)
        if name := self.take(BRACED_NAME):
            return Variable(name[1], quoted)
        if self.text.startswith("{", self.at):
            return self.bracketed("{", "}")
        if self.text.startswith("((", self.at) and (arithmetic := self.arithmetic()):
            return arithmetic
        if self.text.startswith("(", self.at):
            self.at += 1
            return Substitution(self.until_parenthesis())
        if not quoted and (string := self.take(ANSI_STRING)):
            return Text(re.sub(r"\\(.)", lambda found: ESCAPES.get(found[1], found[0]), string[1]), quoted=True)
        return Text("" if not quoted and self.text.startswith('"', self.at) else "$", quoted=True)

    def arithmetic(self) -> Opaque | None:
        """`((…))`, unless it turns out to be two subshells."""
        start = self.at
        self.at += 1
        inner = self.bracketed("(", ")")
        if self.text.startswith(")", self.at):
            self.at += 1
            return inner
        self.at = start
        return None

    def bracketed(self, opener: str, closer: str) -> Opaque:
        self.budget.depth += 1
        parts: Word = []
        level = 0
        while True:
            self.spend()
            self.take(IN_BRACKETS)
            char = self.text[self.at : self.at + 1]
            if not char:
                raise ShellSyntaxError(f"expected {closer}")
            if char not in "(){}":
                parts += self.special(char)
                continue
            self.at += 1
            level += (char == opener) - (char == closer)
            if not level:
                self.budget.depth -= 1
                return Opaque(parts)

    def until_parenthesis(self) -> Sequence:
        outer, self.awaited = self.awaited, []
        body = self.sequence(")")
        self.expect(")")
        self.awaited = outer + self.awaited
        return body

    def backticks(self) -> Substitution:
        found = self.take(BACKTICKS)
        if not found:
            raise ShellSyntaxError("unclosed backtick")
        return Substitution(type(self)(re.sub(r"\\([`$\\])", r"\1", found[1]), self.budget).sequence())
