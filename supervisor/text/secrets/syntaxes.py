"""Secrets that their place gives away: in a URL, a header or a statement of SQL, or behind a program's short option."""

import re
from collections.abc import Iterator
from functools import cached_property

from supervisor.text.secrets.hints import Hint
from supervisor.text.secrets.values import SecretSpan, is_stand_in


class _Syntax:
    """One way to write a secret. It is the last of the pattern's groups that matched."""

    def __init__(self, hint: str, pattern: str) -> None:
        self.hint = Hint(hint)  # It is in every text that has a match, also once that is JSON.
        self._pattern = pattern

    @cached_property
    def regex(self) -> re.Pattern[str]:
        """Most are never needed."""
        return re.compile(self._pattern)


# `'X'` or `"X"`, also as they stand within another pair of the shell's quotes.
_QUOTED = r"""'["\\]'"?'([^'\n]{1,500})'|\\?'([^'\n]{1,500}?)\\?'|\\?"([^"\n]{1,500}?)\\?\""""
_WORD = rf"""(?:{_QUOTED}|(?![-<])([^\s"'`;&|)\\]{{1,500}}))"""  # One word of a command, but no option.
_ARGUMENTS = r"(?:[^\n;&|]|\\\n){0,300}?"  # Some more of the same command.
_PRINTED = rf"\b(?:echo(?: -n)?|printf(?: '?\"?%s(?:\\n)?'?\"?)?) +{_WORD} *\| *"  # `echo X |`
_USER_IN_URL = r"://?(?u:[^\s/\x22])*@"
_USER_OPTION = r"""(?:-[a-zA-Z]*[uU]|-a|-user|-auth)[ "',=\\]*[\w.@$+{}\\-]*[:%]"""
_READS_SECRET = r"--(?:password-stdin|with-token|passphrase-fd)|sudo -k?S|chpasswd|passwd --stdin|secret (?:set|put)"

# The options that take a secret, by program. One that ends in a space may also stand apart from its value.
_OPTIONS_BY_PROGRAM = {
    r"mysql\w*|mariadb[\w-]*|7z[arz]?|rar|unrar": "-p",  # With a space, `mysql -p shop` names a database.
    r"mongo(?:sh|dump|restore|export|import)?|twine|cypher-shell|cqlsh|ncftp": "-p ",
    r"(?:docker|podman|buildah|skopeo|nerdctl|registry|oras|az|oc|cf)\W{1,3}login": "-p ",
    r"(?:redis|valkey|keydb)-cli": "-a ",
    r"sqlcmd|bcp|isql|mosquitto_[ps]ub|zip|unzip|ipmitool": "-P ",
    r"ldap(?:search|add|modify|delete|passwd|whoami)|add-(?:generic|internet)-password": "-w ",
    r"(?:unlock|create)-keychain": "-p ",
    r"ssh-keygen": "-[NP] ",
    r"openssl": "-[kK] ",
    r"(?:secret|secrets)\W{1,3}set": "(?:-b|--body|--value) ",
    r"secretsmanager|put-parameter": "(?:--secret-string|--value) ",
}


def _command_of(programs: str) -> str:
    """A program and some of its arguments. It stops at the next such program, so that no text is gone over twice."""
    return rf"\b(?:{programs})(?=\s)(?:(?!\b(?:{programs})\s)[^\n;&|]|\\\n){{0,500}}?\s"


def _option_syntax(programs: str, option: str) -> _Syntax:
    if option.endswith(" "):
        option += "*=?"
    return _Syntax(hint=rf'(?:{programs})[\s"]', pattern=_command_of(programs) + option + _WORD)


_SYNTAXES = (
    *(_option_syntax(programs, option) for programs, option in _OPTIONS_BY_PROGRAM.items()),
    # `sshpass -p X ssh -p 22`, where only the first is one.
    _Syntax("sshpass", rf"\bsshpass +(?:-v +)?-p *{_WORD}"),
    # `https://me:X@host`. Where a URL was taken for a path, one of its slashes is gone.
    _Syntax(_USER_IN_URL, r"(?<=\w)://?[^\s/:\"']{0,100}:(?!\d{1,5}/)([^\s/\"']{1,300})@"),
    # The same with a slash in the password, which a port and a path would also explain.
    _Syntax(r"://[\w.-]+:[\w+=/-]+@", r"://[\w.-]{1,100}:(?![\d$])([\w+=-]{1,100}/[\w+=/-]{1,100})@\w"),
    # `https://X@host`, where it is too long for a user's name.
    _Syntax(_USER_IN_URL, r"\bhttps?://?((?=[\w-]{0,200}\d)[\w-]{14,200})@"),
    # `me:X@tcp(host)` for Go's MySQL driver, and `sqlplus me/X@db`.
    _Syntax(r"@(?:tcp|unix)\(", r"\w:([^\s:\"']{1,200})@(?:tcp|unix)\("),
    _Syntax("sqlplus", r"\bsqlplus (?:-\w+ )?[\"']?\w{1,100}/([^\s@\"']{1,200})"),
    # `curl -u me:X`, but not `docker run -u 1000:1000`, `-u root:root`, `date -u +%H:%M` or `git push -u a:b`.
    _Syntax(
        _USER_OPTION,
        _command_of("curl|wget|https?|xh|smbclient") + r"(?:-[a-zA-Z]{0,5}[uU]|-a|--(?:proxy-)?user|--auth)"
        r"""[ =]*(?:'[^\s:']{0,100}:([^'\n]{1,300})'|"[^\s:"]{0,100}:([^"\n]{1,300})"|[^\s:%]{0,100}[:%]([^\s"']+))""",
    ),
    # `curl -u X:`, where a key stands for the user.
    _Syntax(
        _USER_OPTION,
        _command_of("curl") + r"""(?:-[a-zA-Z]{0,5}u|--user)[ =]*["']?((?=[\w-]{0,200}\d)[\w-]{12,200}):(?![^\s"'])""",
    ),
    # `auth=('me', 'X')` and `HTTPBasicAuth('me', 'X')`.
    _Syntax(
        r"auth ?= ?\(|(?:Basic|Digest)Auth\(",
        rf"(?:\bauth ?= ?|(?:Basic|Digest)Auth)\([^\s,()]{{1,100}}, ?(?:{_QUOTED})",
    ),
    _Syntax(r"--user\W+[\w.@-]+:", r"--user[ =][\"']?([\w.@-]{1,100}):(?![\d$]+\b|\1\b)([^\s\"']{1,300})"),
    # `Bearer X`, unless the next word is ordinary English, as in "bearer authentication".
    _Syntax(r"(?i:bearer)\W", r"(?i:\bbearer) +(?=[\w.~+/=-]{0,200}[\d=_.-]\w|[\w+/]{20})([\w.~+/=|-]{8,})"),
    # `Authorization: Basic X`, also as JSON or with no scheme.
    _Syntax(
        r"(?i:authorization)\W*[:=]",
        r"""(?i:authorization)[\\"'\]]{0,4} ?[:=] ?[\\"']{0,4}"""
        r"(?:(?i:basic|bearer|token|bot|api-?key|key|ssws|oauth|negotiate) +([\w.~+/=:|-]{6,})"
        r"|(?=[\w.~+/=-]{0,200}\d)([\w.~+/=:-]{12,}))",
    ),
    # `Cookie: a=X; b=Y`, and `curl --cookie a=X`.
    _Syntax(r"(?i:cookie)\W", r"""(?i:cookie)(?:[\\"']{0,4}:| ) ?[\\"']{0,4}[\w.-]{1,100}=([^\n"'\\]{6,2000})"""),
    _Syntax(r"-b\W+[\w.-]+=", _command_of("curl") + r"""-b ["']?[\w.-]{1,100}=([^\s"']{6,2000})"""),
    # `IDENTIFIED BY 'X'`, `WITH PASSWORD 'X'`, `PASSWORD('X')` and `SET PASSWORD FOR me = 'X'`.
    _Syntax(r"(?i:identified)\W", rf"(?i:identified (?:with \w+ )?by(?: password)?) +(?:{_QUOTED}|(\w*\d\w*))"),
    _Syntax(
        r"(?i:password)\W",
        rf"(?:(?<![\w-])(?i:password)(?: +E?| ?\( ?| (?i:for) \S{{1,100}} ?= ?))(?!\"|\W\s)(?:{_QUOTED})",
    ),
    # `<password>X</password>`, `key="Password" value="X"` and `{"name": "DB_PASSWORD", "value": "X"}`.
    _Syntax(r"(?i:password|secret|token|apikey)>", r"<\w{0,30}(?i:password|secret|token|apikey)>([^<\n]{1,500})</"),
    _Syntax(
        r"(?i:(?:password|secret|token|api_?key)\W+(?:n\W+)?value)",
        r"""(?i:(?:password|secret|token|api_?key)[\\"',]{0,4}\s{1,30}[\\"']{0,4}value)[\\"']{0,4} ?[:=] ?""" + _WORD,
    ),
    # `openssl -passin pass:X`, `htpasswd -b file me X`, `lftp -u me,X`, `vault login X` and the like.
    _Syntax("pass:", rf"-pass(?:in|out|word)? +[\"']?pass:{_WORD}"),
    _Syntax("htpasswd", rf"\bhtpasswd +(?:-\w+ +){{0,3}}-(?:(?=\w*n)\w*b\w*|\w*b\w* +\S+) +\S+ +{_WORD}"),
    _Syntax("lftp", _command_of("lftp") + r"""-u *["']?[^\s,]{1,100},([^\s"']+)"""),
    _Syntax("rabbitmqctl", rf"\brabbitmqctl (?:add_user|change_password) \S+ {_WORD}"),
    _Syntax(r"vault\W+login", r"\bvault login ([\w.-]{8,})(?![\w=])"),
    _Syntax(r"cargo\W+login", r"""\bcargo login (?:--registry[ =]\S+ )?(?:-- )?["']?(?=[a-z]*[A-Z\d])(\w{8,})"""),
    # `poetry config pypi-token.pypi X` and `poetry config http-basic.pypi me X`.
    _Syntax(
        r"pypi-token\.|http-basic\.",
        rf"\bconfig (?:--local )?(?:pypi-token\.[\w-]+|http-basic\.[\w.-]+ +[^\s;&|]+) +{_WORD}",
    ),
    _Syntax("(?:redis|valkey)-cli", _command_of("(?:redis|valkey)-cli") + rf"(?i:auth) +{_WORD}"),
    # `echo X | docker login --password-stdin`, and the same with `<<< X`.
    _Syntax(_READS_SECRET, rf"{_PRINTED}{_ARGUMENTS}(?:{_READS_SECRET})"),
    _Syntax(_READS_SECRET, rf"(?:{_READS_SECRET}){_ARGUMENTS}<<< *{_WORD}"),
)

HINT = Hint(*dict.fromkeys(syntax.hint.pattern for syntax in _SYNTAXES))


def spans_in(text: str) -> Iterator[SecretSpan]:
    if not HINT.is_in(text):
        return
    for syntax in _SYNTAXES:
        if not syntax.hint.is_in(text):
            continue
        for match in syntax.regex.finditer(text):
            group = match.lastindex or 0
            if not is_stand_in(match[group]):
                yield SecretSpan(*match.span(group))
