"""Prepares a harness's sources for one client, which then renders them in its own format.

Here placeholders are filled in, the names of models and tools are looked up, and agents get the text that they inline.
"""

import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from supervisor.clients import CLIENTS
from supervisor.clients.adapter import Adapter
from supervisor.clients.sources import TOOL_KEYS, Rendering, Source, SourceNote
from supervisor.clients.vocabulary import TOOLS, NamedTool, read_tool
from supervisor.files.markdown import Document
from supervisor.files.text import decode_text, text_from
from supervisor.harness.inlining import inline_requests, inlined_block
from supervisor.harness.layers import FACET_FOLDERS, INDEX_FILE, INSTRUCTION_FILES, MODELS_FILE, Layers
from supervisor.harness.manifest import is_among
from supervisor.harness.model_tiers import choose_model
from supervisor.harness.placeholders import filled_in, has_placeholder
from supervisor.harness.source_settings import home_client, read_settings
from supervisor.text.errors import Faults, UserError
from supervisor.text.typos import closest, typo_hint

_KEYS_WITH_TOOLS = (*TOOL_KEYS, "disallowedTools")
_ALL_TOOLS = "*"
# Tools may also be parted by spaces, though not within their limits: `Read Bash(git add:*)`.
_TOOL = re.compile(r"(?:\([^)]*\)|\S)+")


def render_harness(layers: Layers, client: Adapter) -> Rendering:
    """The copies and settings that an install gives a client. Nothing is written. Raises UserError, with all faults."""
    faults = Faults()
    rendering = render_despite_faults(layers, client, faults)
    faults.raise_any()
    return rendering


def render_despite_faults(layers: Layers, client: Adapter, faults: Faults) -> Rendering:
    """Like `render_harness`, for a caller that goes on to find more faults. With any, the result is incomplete."""
    layers.check(faults)
    reader = _SourceReader(layers, client, faults)
    sources = list(reader.read_sources())
    template = read_settings(layers, client, faults, reader.notes)
    rendering = Rendering(files={}, settings={})
    with faults.caught():
        rendering = client.render(sources, template)
    return replace(rendering, notes=(*rendering.notes, *reader.notes))


def must_be_verbatim(name: str, content: bytes, client: Adapter) -> bool:
    """Whether an install would change or refuse a client's own file, if it took that for an ordinary source."""
    if not name.endswith(".md"):
        return False
    try:
        content.decode()
    except UnicodeError:
        return True
    document = Document.parse(decode_text(content))
    if document.problem or has_placeholder(document.text):
        return True
    if not _defines_a_facet(name):
        return False
    model = document.value("model")
    if model not in ("", "inherit") and client.vocabulary.tier_of(model) is None:
        return True
    for key in _KEYS_WITH_TOOLS:
        tools = [read_tool(written, client.vocabulary, others=()) for written in _tools_under(key, document)]
        if not all(tool and tool.is_own for tool in tools):
            return True
    return bool(inline_requests(document))


def _defines_a_facet(name: str) -> bool:
    """Whether a client takes a model and tools from a Markdown file's frontmatter."""
    return name.startswith(("agents/", "commands/")) or (name.startswith("skills/") and name.endswith("/SKILL.md"))


def _tools_under(key: str, document: Document) -> list[str]:
    tools: list[str] = _TOOL.findall(" ".join(document.values(key)))
    if _ALL_TOOLS in tools:
        return []  # As where there is no list.
    return tools


@dataclass(frozen=True)
class _SourceReader:
    """Reads sources for one client. A source's `name` is its path within its layer."""

    layers: Layers
    client: Adapter
    faults: Faults
    notes: list[SourceNote] = field(default_factory=list)

    def read_sources(self) -> Iterator[Source]:
        for name in self.layers.holders:
            if name_here := self._name_in_this_client(name):
                with self.faults.caught():
                    yield replace(self._read_source(name), name=name_here)

    def _name_in_this_client(self, name: str) -> str | None:
        """What this client calls a source, or None if the source is not for it."""
        layer = self.layers.holders[name]
        top = name.partition("/")[0]
        if top in (INDEX_FILE, *FACET_FOLDERS) or layer.manifest.client == self.client.name:
            return name
        if name in INSTRUCTION_FILES:
            by_preference = (self.client.instruction_file, *INSTRUCTION_FILES)
            chosen = next(file for file in by_preference if file in self.layers.holders)
            if name == chosen:
                return self.client.instruction_file
            self.notes.append(SourceNote(name, f"not installed, as {chosen} is the instruction file"))
            return None
        if home_client(layer) is self.client:
            return name
        self.notes.append(
            SourceNote(top, f"installed only for {home_client(layer).title}, as all hooks and their files are")
        )
        return None

    def _read_source(self, name: str) -> Source:
        layer = self.layers.holders[name]
        origin = layer.folder / name
        try:
            mode = stat.S_IMODE(origin.stat().st_mode)
            content = origin.read_bytes()
        except OSError as error:
            raise UserError(f"{origin}: {error.strerror}. Mend that, then run this again.") from None
        source = Source(name, origin, content, executable=bool(mode & stat.S_IXUSR))
        if layer.manifest.client == self.client.name:
            source = replace(source, is_native=True, mode=mode)
        elif layer.manifest.client:
            source = replace(source, is_foreign=True)
        if not name.endswith(".md"):
            return source

        is_verbatim = is_among(name, layer.manifest.verbatim)
        if is_verbatim and home_client(layer) is self.client:
            return source
        document = self._read_document(name)
        if name.startswith("agents/") and not is_verbatim:
            document = self._with_inlined_text(document, source)
        is_as_saved = document.text == decode_text(content, errors="replace")
        if not (source.is_native and is_as_saved):
            source = replace(source, content=document.text.encode())
        source = replace(source, document=document)
        if not _defines_a_facet(name):
            return source
        # What a verbatim source gets wrong is no error. Other clients do without it, and a note says so.
        faults = Faults() if is_verbatim else self.faults
        named_tools = {key: tuple(self._named_tools(source, key, faults)) for key in _KEYS_WITH_TOOLS}
        return replace(source, model=self._model_of(source, faults), named_tools=named_tools)

    def _read_document(self, name: str) -> Document:
        layer = self.layers.holders[name]
        origin = layer.folder / name
        if is_among(name, layer.manifest.verbatim):
            return Document.parse(decode_text(origin.read_bytes(), errors="replace"))
        text = text_from(origin.read_bytes(), origin)
        document = Document.parse(filled_in(text, origin, self.layers, self.client.folder(), self.faults))
        if document.problem:
            self.faults.add(f"{origin}: {document.problem}. Mend it, then run this again.")
        return document

    def _with_inlined_text(self, agent: Document, source: Source) -> Document:
        requests = inline_requests(agent)
        if not requests:
            return agent
        text = agent.with_keys({"inline": None})
        for key, name in requests:
            if name in self.layers.holders:
                text += inlined_block(name, self._read_document(name).body)
                continue
            remedy = "Add that file, or take its name out."
            if guess := closest(name, self.layers.holders):
                remedy = f"Did you mean {guess}?"
            self.faults.add(f"{source.origin}, line {agent.line_of(key)}: no layer has {name}. {remedy}")
        return Document.parse(text)

    def _model_of(self, source: Source, faults: Faults) -> str:
        written = source.document.value("model")
        model = ""
        with faults.caught():
            location = f"{source.origin}, line {source.document.line_of('model')}"
            model = choose_model(written, self.layers, self.client, location)
        is_another_clients = any(client.vocabulary.tier_of(written) is not None for client in CLIENTS.values())
        if not model and written not in ("", "inherit") and (is_another_clients or source.is_foreign):
            reason = f"its default model stands in for the one named. {MODELS_FILE} can name one for each tier"
            self.notes.append(SourceNote(source.name, reason))
        return model

    def _named_tools(self, source: Source, key: str, faults: Faults) -> Iterator[NamedTool]:
        vocabularies = [client.vocabulary for client in CLIENTS.values()]
        if isinstance(source.document.keys.get(key), dict):
            self.notes.append(SourceNote(source.name, f"may have every tool, as `{key}` is a table. Write a list"))
        for written in _tools_under(key, source.document):
            tool = read_tool(written, self.client.vocabulary, others=vocabularies)
            if tool is None:
                place = f"{source.origin}, line {source.document.line_of(key)}"
                faults.add(f"{place}: no tool `{written}`. {_hint_at_tool(written)}")
            yield tool or NamedTool(written)


def _hint_at_tool(written: str) -> str:
    """Guess at a mistyped tool, among the names that are written in its style."""
    name = written.partition("(")[0]
    known = [*TOOLS, *(tool for client in CLIENTS.values() for tool in client.vocabulary.tools)]
    if guess := closest(name, [tool for tool in known if tool.islower() == name.islower()]):
        return f"Did you mean `{guess}`?"
    return typo_hint(name, TOOLS)
