"""A recursive-descent parser for bash's grammar, and for the additions of zsh that agents use.

It is our own because the Python parsers misread common lines without reporting an error, such as the redirect in
`cd x && pytest 2>&1 | tail`. The tests hold it against both shells. In outline, the grammar is:

    sequence = and_or, each ended by `;`, `&` or a line end
    and_or   = pipe, joined by `&&` or `||`
    pipe     = perhaps `!` or `time`, and then command, joined by `|` or `|&`
    command  = compound (`if`, `for`, `( )`, `{ }`, ...) with redirects, or simple
    simple   = assignments, words and redirects
"""

import re
from dataclasses import dataclass

from supervisor.shell.dialects import BASH, Dialect
from supervisor.shell.lexer import Heredoc, Lexer, ShellSyntaxError, TextSpan
from supervisor.shell.syntax import (
    AndOr,
    Assignment,
    Background,
    Branches,
    For,
    Function,
    If,
    Node,
    Opaque,
    Pipe,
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

# The commands whose arguments may be assignments.
DECLARATIONS = frozenset(("export", "local", "declare", "readonly", "typeset"))

# A reserved word, where it is a whole word: `if`, but not the start of `ifconfig`.
_KEYWORD = re.compile(
    r"(?:if|then|elif|else|fi|for|select|while|until|do|done|case|esac|function|time|in|\{|\}|!|\[\[)"
    r"(?![^ \t\n;&|<>()])"
)
# A descriptor and an operator, as in `2>`. But `<(` and `>(` start a process substitution.
_REDIRECT = re.compile(r"([0-9]{1,4})?(<<<|<<-|<<|&>>|&>|>>|>&|<&|>\||<>|>(?!\()|<(?!\())")
# `name=`. The second group is set where only a part of the value changes: `name+=`, `name[1]=`.
_ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)(\[[^\]\n]{0,200}\]\+?|\+)?=")
# Blanks, and then a whole word that can be nothing but an argument, such as ` --stat` or ` tests/test_*.py`.
_PLAIN_ARGUMENT = re.compile(r"[ \t]+([\w./:,@%+*~-]+)(?![^ \t\n;])")
_FUNCTION_NAME = re.compile(r"([\w:.-]{1,100})[ \t]*\([ \t]*\)")  # `name()`
_CASE_END = re.compile(r";;&|;;|;&")
_TEST_OPERATOR = re.compile(r"[&|<>()]+")  # Between `[[` and `]]` these are mere words.
# In zsh: the end of `>!` and `&!`, or of `&|`; and `repeat 3`, which starts a loop.
_FORCING_SIGN = re.compile(r"[!|]")
_REPEAT = re.compile(r"repeat[ \t]+\$?\w+")


@dataclass(slots=True)
class ParsedScript:
    """The result of parsing a text."""

    tree: Sequence
    heredoc_spans: list[TextSpan]  # Where the bodies of its here-documents lie in the text.


def parse(text: str, dialect: Dialect = BASH) -> ParsedScript:
    """Parse any text, and never raise. Like bash, keep the commands in front of a syntax error."""
    parser = _Parser(text, dialect)
    items: list[Node] = []
    try:
        parser.parse_into(items, closers=())
    except ShellSyntaxError:
        items.append(Unparsed())
    return ParsedScript(Sequence(items), parser.heredoc_spans)


class _Parser(Lexer):
    """Bash's grammar, with a method for each rule."""

    def parse_sequence(self, *closers: str) -> Sequence:
        items: list[Node] = []
        self.budget.depth += 1
        self.parse_into(items, closers)
        self.budget.depth -= 1
        return Sequence(items)

    def parse_into(self, items: list[Node], closers: tuple[str, ...]) -> None:
        """Append the commands of a sequence to `items`, which keeps them if a later one raises."""
        while True:
            self.spend()
            self.skip_newlines()
            if self._is_at_closer(closers):
                return
            node = self._parse_and_or()
            if self.accept("&"):
                self._skip_forcing_sign()
                node = Background(node)
            elif not (self._is_at_closer(closers) or self.accept(";") or self.peek() == "\n"):
                raise ShellSyntaxError("expected the end of a command")
            items.append(node)

    def _skip_forcing_sign(self) -> None:
        if self.dialect.may_be_zsh:
            self.take(_FORCING_SIGN)

    def _peek_keyword(self) -> str:
        """The reserved word that comes next, or ""."""
        self.peek()
        if keyword := _KEYWORD.match(self.text, self.position):
            return keyword[0]
        return ""

    def _accept_keyword(self, keyword: str) -> bool:
        return self._peek_keyword() == keyword and self.accept(keyword)

    def _is_at_closer(self, closers: tuple[str, ...]) -> bool:
        char = self.peek()
        if not char:
            return True
        if not closers:
            return False
        if char == ";":
            return "esac" in closers and _CASE_END.match(self.text, self.position) is not None
        if char == ")":
            return ")" in closers
        return self._peek_keyword() in closers

    def _parse_block(self, closer: str) -> Sequence:
        """Parse a sequence, and move past the word that must close it."""
        body = self.parse_sequence(closer)
        self.expect(closer)
        return body

    def _parse_and_or(self) -> Node:
        first = self._parse_pipe()
        rest: list[tuple[str, Node]] = []
        while self.peek():
            operator = self.text[self.position : self.position + 2]
            if operator not in ("&&", "||"):
                break
            self.position += 2
            self.skip_newlines()
            rest.append((operator, self._parse_pipe()))
        if not rest:
            return first
        return AndOr(first, rest)

    def _parse_pipe(self) -> Node:
        negated = False
        while (keyword := self._peek_keyword()) in ("!", "time"):
            self.spend()
            self.accept(keyword)
            self.accept("-p ")  # The one option of `time`.
            if keyword == "!":
                negated = not negated
        commands = [self._parse_command()]
        while self.peek() == "|" and not self.is_at("||"):
            self.position += 1
            if self.is_at("&"):
                self.position += 1
                commands[-1] = _with_errors_piped(commands[-1])
            self.skip_newlines()
            commands.append(self._parse_command())
        if len(commands) == 1 and not negated:
            return commands[0]
        return Pipe(commands, negated=negated)

    def _parse_command(self) -> Node:
        self.spend()
        compound = self._parse_compound()
        if compound is None:
            return self._parse_simple()
        redirects = []
        while redirect := self._parse_redirect():
            redirects.append(redirect)
        if not redirects:
            return compound
        return Redirected(compound, redirects)

    def _parse_compound(self) -> Node | None:
        """Parse a compound command, or return None where a simple one comes next."""
        keyword = self._peek_keyword()
        if not keyword or keyword == "time":  # Behind a `|`, `time` is the program of that name.
            return self._parse_parenthesised()
        self.accept(keyword)
        match keyword:
            case "{":
                return self._parse_block("}")
            case "if":
                return self._parse_if()
            case "for" | "select":
                return self._parse_for()
            case "while" | "until":
                return Branches(words=[], bodies=[self._parse_block("do"), self._parse_block("done")])
            case "case":
                return self._parse_case()
            case "[[":
                return self._parse_test()
            case "function":
                name = _literal_text(self.read_word())
                if self.accept("("):
                    self.expect(")")
                return self._parse_function_body(name)
        raise ShellSyntaxError(f"unexpected {keyword}")

    def _parse_parenthesised(self) -> Node | None:
        """Parse the compound commands that start with no keyword: `((sum))`, `(subshell)`, `name() body`, `repeat`."""
        if self.is_at("((") and (arithmetic := self.read_arithmetic()):
            return Simple(words=[[Text("let")], [arithmetic]])
        if self.accept("("):
            return Subshell(self._parse_block(")"))
        if name := self.take(_FUNCTION_NAME):
            return self._parse_function_body(name[1])
        if self.dialect.may_be_zsh and self.take(_REPEAT):
            return Branches(words=[], bodies=[self._parse_loop_body()])
        return None

    def _parse_function_body(self, name: str) -> Function:
        self.skip_newlines()
        self.budget.depth += 1
        body = self._parse_command()
        self.budget.depth -= 1
        return Function(name, body)

    def _parse_if(self) -> If:
        self.budget.depth += 1
        condition = self._parse_block("then")
        then = self.parse_sequence("elif", "else", "fi")
        otherwise: Node | None = None
        if self._accept_keyword("elif"):
            otherwise = self._parse_if()
        elif self._accept_keyword("else"):
            otherwise = self._parse_block("fi")
        else:
            self.expect("fi")
        self.budget.depth -= 1
        return If(condition, then, otherwise)

    def _parse_for(self) -> For:
        name = ""
        values: list[Word] = []
        if self.peek() == "(":  # `for ((i = 0; i < 3; i++))`
            self.read_bracketed("(", ")")
        else:
            name = _literal_text(self.read_word())
            self.skip_newlines()
            if self._accept_keyword("in"):
                while word := self.read_word():
                    values.append(word)
            elif self.dialect.may_be_zsh and self.accept("("):  # `for name (a b)`
                while word := self.read_word():
                    values.append(word)
                self.expect(")")
        return For(name, values, self._parse_loop_body())

    def _parse_loop_body(self) -> Sequence:
        """Parse `do ... done`. In zsh, one command may stand in its place."""
        self.accept(";")
        self.skip_newlines()
        if self._peek_keyword() == "do" or not self.dialect.may_be_zsh:
            self.expect("do")
            return self._parse_block("done")
        self.budget.depth += 1
        body = self._parse_and_or()
        self.budget.depth -= 1
        return Sequence([body])

    def _parse_case(self) -> Branches:
        branches = Branches(words=[self.read_word()], bodies=[])
        self.skip_newlines()
        self.expect("in")
        self.skip_newlines()
        while not self._accept_keyword("esac"):
            self.accept("(")
            branches.words.append(self.read_word())
            while self.accept("|"):
                branches.words.append(self.read_word())
            self.expect(")")
            branches.bodies.append(self.parse_sequence("esac"))
            self.take(_CASE_END)
            self.skip_newlines()
        return branches

    def _parse_test(self) -> Simple:
        """Parse the rest of `[[ ... ]]`, as if `[[` were a program."""
        words: list[Word] = [[Text("[[")]]
        while words[-1] != [Text("]]")]:
            self.skip_newlines()
            if operator := self.take(_TEST_OPERATOR):
                words.append([Text(operator[0])])
            elif word := self.read_word():
                words.append(word)
            else:
                raise ShellSyntaxError("expected ]]")
        return Simple(words=words)

    def _parse_simple(self) -> Simple:
        command = Simple()
        while True:
            if redirect := self._parse_redirect():
                command.redirects.append(redirect)
            elif assignment := self._parse_assignment(command.words):
                command.assignments.append(assignment)
            elif not self._is_at_closing_brace() and (word := self.read_word()):
                command.words.append(word)
                while argument := self.take(_PLAIN_ARGUMENT):  # Most are, and need none of the tests above.
                    self.spend()
                    command.words.append([Text(argument[1])])
            elif command.words or command.assignments or command.redirects:
                return command
            else:
                raise ShellSyntaxError("expected a command")

    def _is_at_closing_brace(self) -> bool:
        """In zsh a `}` needs no `;` in front of it."""
        return not self.dialect.may_be_bash and self._peek_keyword() == "}"

    def _parse_assignment(self, earlier_words: list[Word]) -> Assignment | None:
        start = _ASSIGNMENT.match(self.text, self.position)
        if not start:
            return None
        if earlier_words and _literal_text(earlier_words[0]) not in DECLARATIONS:
            return None  # It is an argument, as in `make CC=gcc`.
        name, changes_a_part = start.groups()
        self.position = start.end()
        if self.is_at("("):  # An array.
            return Assignment(name, [self.read_bracketed("(", ")")])
        value: Word = []
        if self.current() not in " \t#":  # `read_word` would skip these, and take the next word for the value.
            value = self.read_word()
        if changes_a_part:
            value = [Opaque(value)]
        return Assignment(name, value)

    def _parse_redirect(self) -> Redirect | None:
        if self.peek() not in "<>&0123456789":
            return None
        start = self.take(_REDIRECT)
        if not start:
            return None
        digits, operator = start.groups()
        if operator.endswith(">"):
            self._skip_forcing_sign()
        redirect = Redirect(descriptor=None, operator=operator, target=self.read_word())
        if digits:
            redirect.descriptor = int(digits)
        if not redirect.target:
            raise ShellSyntaxError("a redirect lacks its target")
        if operator in ("<<", "<<-"):
            is_quoted = any(isinstance(part, Text) and part.quoted for part in redirect.target)
            self.pending_heredocs.append(Heredoc(redirect, _literal_text(redirect.target), expands=not is_quoted))
            redirect.target = []  # The lexer puts the body here once it gets to the next line.
        return redirect


def _literal_text(word: Word) -> str:
    """A word as it was typed, less its quotes and substitutions."""
    pieces = []
    for part in word:
        if isinstance(part, Text):
            pieces.append(part.value)
        elif isinstance(part, Variable):
            pieces.append(f"${part.name}")
    return "".join(pieces)


def _with_errors_piped(node: Node) -> Node:
    """A command with `2>&1` added, since `a |& b` is short for `a 2>&1 | b`."""
    merge = Redirect(descriptor=2, operator=">&", target=[Text("1")])
    if isinstance(node, Simple | Redirected):
        node.redirects.append(merge)
        return node
    return Redirected(node, [merge])
