"""Reading bash's words from text: quoting, expansions and here-documents.

A word may hold commands, as in `"$(git status)"`, so there is no separate stream of tokens. The parser is a subclass of
the lexer, and the two call each other.
"""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple

from supervisor.shell.dialects import Dialect
from supervisor.shell.syntax import Opaque, Redirect, Sequence, Substitution, Text, Variable, Word, WordPart

_MAX_DEPTH = 40
_MAX_PIECES = 20_000

# Spaces, tabs and escaped line ends, and then perhaps a comment.
_BLANKS = re.compile(r"(?:[ \t]+|\\\n)*(?:#[^\n]*)?")

# A run of characters that have no special meaning, in each of the places where a word can stand.
_PLAIN_IN_WORD = re.compile(r"""[^ \t\n;&|<>()'"`$\\]+""")
_PLAIN_IN_QUOTES = re.compile(r'[^"`$\\]+')
_PLAIN_IN_HEREDOC = re.compile(r"[^`$\\]+")
_PLAIN_IN_BRACKETS = re.compile(r"""[^(){}'"`$\\]+""")

# What may follow a `$`: `HOME`, `1` or `?`; in braces `{HOME}`, `{PIPESTATUS[0]}` or `{?}`; a string such as `'a\tb'`.
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9?@*#$!-]")
_BRACED_NAME = re.compile(r"\{([A-Za-z_][A-Za-z0-9_]*(?:\[-?[0-9]{1,3}\])?|\?)\}")
# And in zsh: `=name` or `{=name}`; a name with a subscript, `pipestatus[1]`; a name with a modifier, `file:h`.
_SPLIT_NAME = re.compile(r"=([A-Za-z_]\w*)|\{=([A-Za-z_]\w*)\}")
_SUBSCRIPTED_NAME = re.compile(r"[A-Za-z_]\w*+\[-?[0-9]{1,3}\]")
_MODIFIED_NAME = re.compile(r"[A-Za-z_]\w*+:[aAcehlPqQrstu]")
_ANSI_STRING = re.compile(r"'((?>(?:[^'\\]|\\.)*))'", re.DOTALL)
_ANSI_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "e": "\x1b", "\\": "\\", "'": "'", '"': '"'}

_BACKTICKS = re.compile(r"`((?>(?:[^`\\]|\\.)*))`", re.DOTALL)
_QUOTING_OR_EXPANSION = frozenset("'\"`$\\")
_EXTENDED_GLOB_SIGNS = "?*+@!"  # In front of a parenthesis, as in `!(*.py)`.


class ShellSyntaxError(Exception):
    """The text is not bash as we know it, or it is beyond our bounds."""


@dataclass
class ParseBudget:
    """How much work a text may still cause. Nested parsers share it, so that no text takes long."""

    pieces: int = _MAX_PIECES
    depth: int = 0


@dataclass
class Heredoc:
    """A here-document whose `<<` has been read. Its body starts on the next line."""

    redirect: Redirect
    delimiter: str
    expands: bool  # The delimiter has no quotes, so `$` and backticks work in the body.


class TextSpan(NamedTuple):
    """A part of a text, as the bounds of a slice."""

    start: int
    end: int


@dataclass
class Lexer(ABC):
    """Reads words from a text, from left to right. Each `read_` method moves past what it returns."""

    text: str
    dialect: Dialect
    budget: ParseBudget = field(default_factory=ParseBudget)
    position: int = 0
    pending_heredocs: list[Heredoc] = field(default_factory=list)
    heredoc_spans: list[TextSpan] = field(default_factory=list)  # Where the bodies that have been read lie.

    @abstractmethod
    def parse_sequence(self, *closers: str) -> Sequence:
        """Parse commands up to one of `closers`, which is left unread, or else to the end of the text."""

    def spend(self) -> None:
        """Count one piece of work. Every loop calls this, and so comes to an end."""
        self.budget.pieces -= 1
        if self.budget.pieces < 0 or self.budget.depth > _MAX_DEPTH:
            raise ShellSyntaxError("too long or too deep")

    def current(self) -> str:
        """The character at the position, or "" at the end."""
        return self.text[self.position : self.position + 1]

    def is_at(self, symbol: str) -> bool:
        return self.text.startswith(symbol, self.position)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Match a pattern at the position, and move past what it matches."""
        match = pattern.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def peek(self) -> str:
        """Skip blanks and a comment, and give the next character."""
        # This is the parser's most frequent call, so it does without `current`.
        char = self.text[self.position : self.position + 1]
        if char in " \t\\#":
            self.take(_BLANKS)
            return self.text[self.position : self.position + 1]
        return char

    def accept(self, symbol: str) -> bool:
        """Move past `symbol` if it comes next, and say whether it did."""
        self.peek()
        if not self.text.startswith(symbol, self.position):
            return False
        self.position += len(symbol)
        return True

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise ShellSyntaxError(f"expected {symbol}")

    def skip_newlines(self) -> None:
        """Move past line ends, and read the bodies of the here-documents that start behind them."""
        while self.peek() == "\n":
            self.spend()
            self.position += 1
            heredocs = self.pending_heredocs
            self.pending_heredocs = []
            for heredoc in heredocs:
                self._read_heredoc(heredoc)

    def read_word(self) -> Word:
        """The next word. It is empty where an operator or the end comes next."""
        self.peek()
        parts: Word = []
        while True:
            self.spend()
            plain = self.take(_PLAIN_IN_WORD)
            if plain:
                parts.append(Text(plain[0]))
            char = self.current()
            if char in _QUOTING_OR_EXPANSION:
                parts += self._read_quoting_or_expansion(char)
            elif char == "(" and plain and self._opens_a_pattern(behind=plain[0]):
                parts.append(self.read_bracketed("(", ")"))
            elif self.text.startswith(("<(", ">("), self.position):
                self.position += 2
                parts.append(Substitution(self._read_until_parenthesis(), is_process=True))
            else:
                return parts

    def _opens_a_pattern(self, *, behind: str) -> bool:
        """Whether the parenthesis at the position belongs to a word, as in `!(*.py)`, or in zsh's `*.py(N)`."""
        return behind[-1] in _EXTENDED_GLOB_SIGNS or (self.dialect.may_be_zsh and not self.is_at("()"))

    def read_arithmetic(self) -> Opaque | None:
        """Read `((...))`. Where it turns out to be two subshells, return None and stay in place."""
        start = self.position
        self.position += 1
        inner = self.read_bracketed("(", ")")
        if self.is_at(")"):
            self.position += 1
            return inner
        self.position = start
        return None

    def read_bracketed(self, opener: str, closer: str) -> Opaque:
        """Read from an opening bracket to the one that closes it. Only quotes and expansions inside are kept."""
        self.budget.depth += 1
        parts: Word = []
        open_brackets = 0
        while True:
            self.spend()
            self.take(_PLAIN_IN_BRACKETS)
            char = self.current()
            if not char:
                raise ShellSyntaxError(f"expected {closer}")
            if char in _QUOTING_OR_EXPANSION:
                parts += self._read_quoting_or_expansion(char)
                continue
            self.position += 1
            if char == opener:
                open_brackets += 1
            elif char == closer:
                open_brackets -= 1
            if open_brackets == 0:
                self.budget.depth -= 1
                return Opaque(parts)

    def _read_heredoc(self, heredoc: Heredoc) -> None:
        indent = ""
        if heredoc.redirect.operator == "<<-":
            indent = r"\t*"
        # The delimiter stands alone on its line, or in front of the `)` that closes a substitution.
        closing_line = re.compile(rf"^{indent}{re.escape(heredoc.delimiter)}(?:$|(?=\)))", re.MULTILINE)
        start = self.position
        if closing := closing_line.search(self.text, start):
            end = closing.start()
            self.position = closing.end()
        else:
            end = len(self.text)
            self.position = end
        if self.is_at("\n"):
            self.position += 1
        self.heredoc_spans.append(TextSpan(start, end))
        heredoc.redirect.target = self._heredoc_word(self.text[start:end], expands=heredoc.expands)

    def _heredoc_word(self, body: str, *, expands: bool) -> Word:
        has_expansions = expands and ("$" in body or "`" in body)
        if not has_expansions:
            return [Text(body, quoted=True)]
        depth = self.budget.depth
        try:
            return type(self)(body, self.dialect, self.budget)._read_quoted(_PLAIN_IN_HEREDOC, closer="")
        except ShellSyntaxError:  # Bash finds these only when it runs the command.
            self.budget.depth = depth
            return [Text(body, quoted=True), Opaque()]

    def _read_quoting_or_expansion(self, char: str) -> Word:
        """Read what starts with `char`, which is the current character and stands outside any quotes."""
        if char == "'":
            return [self._read_single_quoted()]
        if char == '"':
            self.position += 1
            return self._read_quoted(_PLAIN_IN_QUOTES, closer='"')
        if char == "`":
            return [self._read_backticks()]
        if char == "$":
            return [self._read_dollar(quoted=False)]
        escaped = self._read_escape()
        if escaped == "\n":
            return []
        return [Text(escaped or "\\", quoted=True)]

    def _read_escape(self) -> str:
        """Read a backslash, and return the character behind it. That is "" at the end of the text."""
        self.position += 1
        escaped = self.current()
        self.position += len(escaped)
        return escaped

    def _read_single_quoted(self) -> Text:
        start = self.position + 1
        end = self.text.find("'", start)
        if end < 0:
            raise ShellSyntaxError("unclosed quote")
        self.position = end + 1
        return Text(self.text[start:end], quoted=True)

    def _read_quoted(self, plain_pattern: re.Pattern[str], closer: str) -> Word:
        """Read the inside of double quotes and their `closer`. For a here-document that is "", the end of the text."""
        parts: Word = []
        while True:
            self.spend()
            if plain := self.take(plain_pattern):
                parts.append(Text(plain[0], quoted=True))
            char = self.current()
            if char == closer:
                self.position += 1
                return parts or [Text("", quoted=True)]
            if not char:
                raise ShellSyntaxError("unclosed quote")
            if char == "`":
                parts.append(self._read_backticks())
            elif char == "$":
                parts.append(self._read_dollar(quoted=True))
            else:
                escaped = self._read_escape()
                if escaped in "$`\\" + closer:
                    parts.append(Text(escaped, quoted=True))
                elif escaped != "\n":  # In front of any other character, a backslash stands for itself.
                    parts.append(Text("\\" + escaped, quoted=True))

    def _read_dollar(self, *, quoted: bool) -> WordPart:
        self.position += 1
        if self.dialect.may_be_zsh and (expansion := self._read_zsh_expansion(quoted=quoted)):
            return expansion
        if name := self.take(_NAME):
            return Variable(name[0], quoted=quoted)
        if name := self.take(_BRACED_NAME):
            return Variable(name[1], quoted=quoted)
        if self.is_at("{"):
            return self.read_bracketed("{", "}")
        if self.is_at("((") and (arithmetic := self.read_arithmetic()):
            return arithmetic
        if self.is_at("("):
            self.position += 1
            return Substitution(self._read_until_parenthesis())
        if not quoted:
            if string := self.take(_ANSI_STRING):
                return Text(re.sub(r"\\(.)", _ansi_character, string[1]), quoted=True)
            if self.is_at('"'):  # `$"text"` asks for a translation, and is otherwise the same as `"text"`.
                return Text("", quoted=True)
        return Text("$", quoted=True)

    def _read_zsh_expansion(self, *, quoted: bool) -> WordPart | None:
        if name := self.take(_SPLIT_NAME):
            return Variable(name[1] or name[2], splits=True)
        if name := self.take(_SUBSCRIPTED_NAME):
            if self.dialect.may_be_bash:  # There the brackets are plain text.
                return Opaque()
            return Variable(name[0], quoted=quoted)
        if self.take(_MODIFIED_NAME):
            return Opaque()
        return None

    def _read_until_parenthesis(self) -> Sequence:
        """Read the commands of a substitution. A line end inside it starts no here-document from outside."""
        outer_heredocs = self.pending_heredocs
        self.pending_heredocs = []
        body = self.parse_sequence(")")
        self.expect(")")
        self.pending_heredocs = outer_heredocs + self.pending_heredocs
        return body

    def _read_backticks(self) -> Substitution:
        backticks = self.take(_BACKTICKS)
        if not backticks:
            raise ShellSyntaxError("unclosed backtick")
        unescaped = re.sub(r"\\([`$\\])", r"\1", backticks[1])
        return Substitution(type(self)(unescaped, self.dialect, self.budget).parse_sequence())


def _ansi_character(escape: re.Match[str]) -> str:
    return _ANSI_ESCAPES.get(escape[1], escape[0])
