"""Secrets that their own shape gives away, mostly by a prefix that their issuer puts on them."""

import re
from collections.abc import Iterator
from functools import cache

from supervisor.text.secrets.hints import Hint
from supervisor.text.secrets.values import SecretSpan

_ALNUM = "[A-Za-z0-9]"
_HEX = "[0-9a-fA-F]"
_BASE64 = "[A-Za-z0-9+/=]"
_URL_SAFE = "[A-Za-z0-9_-]"

# Each pattern is its own example: a prefix, and at least so many characters. They are the hint too, see `Hint`.
_TOKENS_BY_ISSUER = {
    "1Password": rf"A3-[A-Z0-9]{{6}}-[A-Z0-9-]{{29,}}|ops_eyJ{_BASE64}{{30,}}",
    "Adobe": rf"p8e-{_ALNUM}{{32,}}",
    "age": r"AGE-SECRET-KEY-\w{20,}",
    "Airtable": rf"pat{_ALNUM}{{14}}\.{_HEX}{{32,}}",
    "Alibaba": rf"LTAI{_ALNUM}{{16,}}",
    "Anthropic, OpenAI and the like": (  # But no `sk-learn-notes-of-2024`.
        rf"sk-(?:ant|proj|svcacct|admin|or|live|test)-{_URL_SAFE}{{16,}}|sk-(?:\w{{1,12}}-)?\w{{20}}{_URL_SAFE}*"
    ),
    "Artifactory": rf"(?:AKCp|cmVmd){_ALNUM}{{40,}}",
    "Atlassian": r"AT[AC]TT3[\w=-]{30,}",
    "Authress": rf"(?:sc|ext|scauth|authress)_{_ALNUM}{{5,30}}\.{_ALNUM}{{4,6}}\.acc[_-][\w.+/=-]{{40,}}",
    "AWS": rf"(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])[A-Z0-9]{{16,}}|(?:ABSK|bedrock-api-key-){_BASE64}{{28,}}",
    "Brevo": rf"xkeysib-{_URL_SAFE}{{40,}}",
    "ClickHouse": rf"4b1d{_ALNUM}{{0,20}}[G-Zg-z]{_ALNUM}{{17,}}",  # But no commit whose id begins so.
    "Clojars": rf"(?i:clojars)_{_ALNUM}{{40,}}",
    "Cloudflare": rf"v1\.0-{_HEX}{{24}}-{_HEX}{{40,}}",
    "Databricks": rf"dapi{_HEX}{{32,}}(?:-\d)?",
    "DigitalOcean": r"do[opr]_v1_\w{30,}",
    "Docker": rf"dckr_[op]at_{_URL_SAFE}{{20,}}",
    "Doppler": r"dp\.(?:st|pt|ct|sa)\.[\w.-]{20,}",
    "Duffel and Shippo": r"(?:duffel|shippo)_(?:test|live)_[\w=-]{40,}",
    "Dynatrace": rf"dt0c01\.{_ALNUM}{{24}}\.{_ALNUM}{{40,}}",
    "EasyPost": rf"EZ[AT]K{_ALNUM}{{40,}}",
    "Facebook": rf"EAA[MC]{_ALNUM}{{60,}}",
    "Flutterwave": rf"FLW(?:SEC|PUB)K(?:_TEST)?-{_URL_SAFE}{{12,}}",
    "Fly": rf"fo1_{_URL_SAFE}{{40,}}|fm(?:1[ar]|2)_{_BASE64}{{40,}}",
    "Frame.io": r"fio-u-[\w=-]{40,}",
    "GitHub": rf"gh[pousr]_{_ALNUM}{{20,}}|github_pat_\w{{20,}}",
    "GitLab": (
        rf"(?:gl(?:pat|rt|dt|ft|cbt|ffct|imt|agent|oas|ptt|soat)-|GR1348941){_URL_SAFE}{{16,}}(?:\.[0-9a-z]{{9}})?"
    ),
    "GitLab's cookie": r"_gitlab_session=\w{32,}",
    "Google": rf"AIza{_URL_SAFE}{{30,}}|ya29\.[\w.-]{{20,}}|GOCSPX-{_URL_SAFE}{{20,}}",
    "Grafana": rf"(?:glc_|eyJrIjoi){_BASE64}{{32,}}|glsa_\w{{32,}}",
    "Groq, Perplexity, Replicate and xAI": rf"(?:gsk_|pplx-|r8_|xai-){_ALNUM}{{36,}}",
    "Harness": rf"[ps]at\.{_URL_SAFE}{{22}}\.{_ALNUM}{{24}}\.{_ALNUM}{{20,}}",
    "HashiCorp": rf"hv[sbr]\.{_URL_SAFE}{{20,}}",
    "Heroku": rf"HRKU-{_URL_SAFE}{{36,}}",
    "Hugging Face": rf"(?:hf|api_org)_{_ALNUM}{{30,}}",
    "Infracost": rf"ico-{_ALNUM}{{32,}}",
    "Intra 42": rf"s-s4t2(?:ud|af)-{_HEX}{{40,}}",
    "a JSON Web Token": rf"eyJ{_URL_SAFE}{{8,1000}}\.ey{_URL_SAFE}{{5,}}\.[\w=-]*|ZXlK{_BASE64}{{40,}}",
    "Linear": rf"lin_(?:api|oauth)_{_ALNUM}{{32,}}",
    "Mailgun": rf"key-{_HEX}{{32,}}",
    "New Relic": rf"NR(?:AK|JS|II)-{_URL_SAFE}{{19,}}",
    "Notion": rf"(?:ntn|secret)_{_ALNUM}{{40,}}",
    "npm": rf"npm_{_ALNUM}{{30,}}",
    "Octopus": r"API-[A-Z0-9]{26,}",
    "OpenShift": rf"sha256~{_URL_SAFE}{{43,}}",
    "PlanetScale": r"pscale_(?:tkn|oauth|pw)_[\w=.-]{32,}",
    "Postman": rf"PMAK-{_URL_SAFE}{{40,}}",
    "Prefect": rf"pn[ub]_{_ALNUM}{{36,}}",
    "Pulumi": rf"pul-{_HEX}{{40,}}",
    "PyPI": rf"pypi-Ag{_URL_SAFE}{{20,}}",
    "ReadMe and RubyGems": rf"(?:rdme|rubygems)_{_ALNUM}{{40,}}",
    "Scalingo": rf"tk-us-{_URL_SAFE}{{40,}}",
    "SendGrid": r"SG\.[\w.=-]{33,}",
    "Sentry": r"sntry[su]_[\w+/=]{40,}",
    "SettleMint": rf"sm_[aps]at_{_ALNUM}{{16,}}",
    "Shopify": rf"shp(?:at|ca|pa|ss)_{_HEX}{{32,}}",
    "Slack": rf"(?:xoxe\.)?xox[a-z]-{_URL_SAFE}{{8,}}|xapp-{_URL_SAFE}{{10,}}",
    "Sourcegraph": r"sgp_\w{40,}",
    "Square": rf"EAAA{_URL_SAFE}{{22,}}|sq0(?:atp|csp)-{_URL_SAFE}{{22,}}",
    "Stripe": r"[sr]k_(?:live|test|prod)_\w{10,}|whsec_\w{16,}",
    "Supabase": rf"sbp_{_HEX}{{40,}}|sb_secret_{_URL_SAFE}{{20,}}",
    "Tailscale": rf"tskey-{_URL_SAFE}{{20,}}",
    "Twilio": rf"(?:AC|SK){_HEX}{{32,}}",
    "the webhooks of Slack, Discord and Teams": (
        r"hooks\.slack\.com/(?:services|workflows|triggers)/[\w+/]{20,}"
        r"|discord(?:app)?\.com/api/webhooks/[\w/-]{30,}|webhook\.office\.com/webhookb2/[\w@/-]{40,}"
    ),
}
# Tokens with no prefix, each as its start and the rest. Only the rest is the hint, since any id might be such a start.
_UNPREFIXED_BY_ISSUER = {
    "Azure": (r"[\w~.]{3}", r"\dQ~[\w~.-]{31,}"),
    "Discord": (rf"[MNO]{_URL_SAFE}{{23,25}}", rf"\.{_URL_SAFE}{{6}}\.{_URL_SAFE}{{27,}}"),
    "Facebook": (r"\d{14,15}", rf"\d[|%]{_URL_SAFE}{{27,}}"),
    "HashiCorp": (rf"{_ALNUM}{{14}}", r"\.atlasv1\.[\w=-]{40,}"),
    "Mailchimp": (r"[0-9a-z]{32}", r"-us\d{1,2}"),
    "MaxMind": (rf"{_ALNUM}{{6}}_{_ALNUM}{{29}}", "_mmk"),
    "Telegram": (r"(?:bot)?\d{7,9}", rf"\d:{_URL_SAFE}{{35,}}"),
}
_ANY_TOKEN = "|".join([*_TOKENS_BY_ISSUER.values(), *(start + rest for start, rest in _UNPREFIXED_BY_ISSUER.values())])
# A token begins a word, or follows a short option (`-k`), an escape (`\n`, `%3D`) or a colour's code (`[0m`).
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\s-[A-Za-z])|(?<=^-[A-Za-z])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\[0m))"

_PRIVATE_KEY_START = r"BEGIN[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?--|PuTTY-User-Key-File-\d"
# From `-----BEGIN RSA PRIVATE KEY-----` to its last line, or to the end of the text.
_PRIVATE_KEY = re.compile(
    rf"(?:-{{4,5}} ?)?(?:{_PRIVATE_KEY_START}).*?(?:END[A-Z0-9 ]{{0,40}}-{{4,5}}|Private-MAC: \w+|\Z)", re.DOTALL
)

HINT = Hint(*_TOKENS_BY_ISSUER.values(), *(rest for _, rest in _UNPREFIXED_BY_ISSUER.values()), _PRIVATE_KEY_START)


def spans_in(text: str) -> Iterator[SecretSpan]:
    if HINT.is_in(text):
        yield from tokens_in(text)
        for match in _PRIVATE_KEY.finditer(text):
            yield SecretSpan(*match.span())


def tokens_in(text: str) -> Iterator[SecretSpan]:
    for match in _any_token().finditer(text):
        yield SecretSpan(*match.span())


@cache
def _any_token() -> re.Pattern[str]:
    """It is slow to compile, and most processes never meet a secret."""
    return re.compile(rf"{_WORD_START}(?:{_ANY_TOKEN})", re.ASCII)
