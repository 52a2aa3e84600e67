"""Standing orders that are not in English. Only their cues are known, so they count if repeated word for word."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FORBIDS = (
    r"不要(?![这這那])|不准|不许|不許|禁止|请勿|請勿|[别別](?![的人处處名])|永[远遠]不",  # Chinese
    r".+(?:ないで(?:ください)?|禁止(?:です)?)$",  # Japanese
    r".+지 ?(?:마|마세요|말아 ?주세요)$",  # Korean
    r"bitte (?:nicht|nie|kein\w*) |nie(?:mals)? |hör auf |(?:benutze?|verwende|mache?|schreibe?) (?:nie\w*|kein\w*) ",
    r"(?:nunca|no|jamás) (?:hagas|uses|pongas|toques|añadas|agregues|escribas|subas|borres|cambies|modifiques|crees) ",
    r"(?:nunca|não) (?:faça|use|coloque|altere|adicione|escreva|crie) (?!.*\b(?:the|to)\b)",  # Portuguese
    r"ne (?:pas|jamais) |n(?:e |')(?:fais|utilise|ajoute|modifie|touche|mets)\w* (?:pas|jamais) |arrête de ",  # French
    r"никогда не |не (?:надо|нужно|делай|используй|трогай|добавляй|пиши)",  # Russian
)
_DEMANDS = (
    r"一定要|[务務]必|[记記]得|始[终終]|一律|以[后後]都?要|[请請]使?用",
    r"必ず|常に|항상 ",
    r"(?:bitte )?immer (?!noch|wieder|wenn)|(?:benutze?|verwende|antworte|schreibe?) immer |vergiss nicht ",
    r"siempre (?:usa|haz|ejecuta|escribe|responde)|(?:usa|haz|ejecuta|escribe|responde) siempre |no olvides ",
    r"sempre (?:use|faça|execute|escreva|responda) ",
    r"(?:utilise|fais|réponds|écris) toujours |toujours \w+er |n'oublie pas ",
    r"всегда \w+[йи] |не забывай ",
)
_ORDER = re.compile(
    r"(?:(?:y|und|et|e|por favor) |[请請](?!勿|使?用))?"
    rf"(?P<text>(?:(?P<forbids>{'|'.join(_FORBIDS)})|{'|'.join(_DEMANDS)}).*)",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"[^,;!\u3002\uff0c\uff01\uff1b]+")
_MIN_BYTES = 15  # A shorter one, like "don't do that", names nothing.


class ForeignOrder(NamedTuple):
    text: str
    forbids: bool


def foreign_orders_in(sentence: str) -> Iterator[ForeignOrder]:
    for clause in _CLAUSE.findall(sentence):
        order = _ORDER.match(clause.strip(" .\\"))
        if order and len(order["text"].encode(errors="replace")) >= _MIN_BYTES and not clause.endswith(("?", "\uff1f")):
            yield ForeignOrder(order["text"], forbids=bool(order["forbids"]))
