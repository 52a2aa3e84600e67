"""The languages whose imports we do not follow. A test there is known to see the files whose main types it names."""

import re

from supervisor.reach.imports.escapes import Signs, Traces, files_named, find_traces, literals_in
from supervisor.reach.imports.links import UNREADABLE, Links
from supervisor.reach.index import FileIndex, remembered
from supervisor.reach.names import is_test_file, nearest_to, words_of
from supervisor.reach.packages import may_use
from supervisor.runners.languages import language_of

_SIGNS = Signs(
    processes="Process popen Open3 system( exec( proc_open System.cmd",
    clients="HttpClient URLSession Net::HTTP RestAssured curl",
    stand_ins="Mock mock WebApplicationFactory",
)
_SHELL_SIGNS = Signs(processes="", clients="curl wget")
_COMMENT_OR_STRING = re.compile(r'//[^\n]*+|#[ \t][^\n]*+|/\*(?>(?:[^*]++|\*(?!/))*)|"[^"\n]*+"')
_TYPE_NAME = re.compile(r"\b[A-Z]\w{2,80}+\b")  # `CartItem`
_MAX_TYPE_NAMES = 2000


def links_by_name(index: FileIndex, path: str) -> Links:
    outline = _outline_of(index, path)
    if outline is None:
        return UNREADABLE
    type_names, traces = outline
    language = language_of(path)
    certain = []
    for name in type_names:
        # `CartItem` is in `CartItem.swift`, or in `cart_item.rb`.
        namesakes = index.named(name) or index.named("_".join(words_of(name)))
        usable = [
            file
            for file in namesakes
            if language_of(file) == language and not is_test_file(file) and may_use(index, language, path, file)
        ]
        certain += nearest_to(path, usable)
    possible = files_named(index, path, traces)
    return traces.with_links(certain, possible, is_incomplete=True)


@remembered
def _outline_of(index: FileIndex, path: str) -> tuple[tuple[str, ...], Traces] | None:
    """The types that a file names, if it holds tests, and its traces. None where it is unreadable."""
    text = index.text_of(path)
    if text is None:
        return None
    if language_of(path) == "shell":
        return (), find_traces(index, path, text, _SHELL_SIGNS, set())
    traces = find_traces(index, path, text, _SIGNS, literals_in(text))
    if not traces.holds_tests:
        return (), traces
    type_names = set(_TYPE_NAME.findall(_COMMENT_OR_STRING.sub(" ", text)))
    return tuple(sorted(type_names)[:_MAX_TYPE_NAMES]), traces
