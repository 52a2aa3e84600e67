"""Whether tests in one language get at a file in another: they start a program, or it is compiled into their code.

The language of the tests is called the *host*.
"""

from typing import NamedTuple

from supervisor.reach.graph import Reached, sources_in
from supervisor.reach.imports.escapes import has_any
from supervisor.reach.index import FileIndex, remembered
from supervisor.runners.languages import language_of
from supervisor.text.options import names

# A test that starts processes, and has one of these words in a string, may run code of that language.
_PROGRAMS_BY_LANGUAGE = {
    "python": names("python python3 uv pytest poetry"),
    "javascript": names("node npm npx pnpm yarn bun deno tsx"),
    "go": names("go"),
    "rust": names("cargo target"),
    "c": names("make cmake gcc cc clang g++ build"),
    "jvm": names("java mvn gradle gradlew"),
    "dotnet": names("dotnet"),
    "swift": names("swift xcodebuild"),
    "ruby": names("ruby bundle"),
    "php": names("php"),
    "shell": names("sh bash zsh make"),
}


class _NativeBuild(NamedTuple):
    """How a project builds code of other languages into that of its tests."""

    languages: str  # Those of the code that is compiled in.
    manifests: str  # The names of the files that show whether a project does so.
    signs: str = ""  # One of them must hold one of these. With none, it is enough that it exists.


_NATIVE_BUILDS = {
    "python": _NativeBuild(
        languages="rust c go",
        manifests="pyproject.toml setup.py setup.cfg Cargo.toml CMakeLists.txt",
        signs="maturin pyo3 setuptools-rust setuptools_rust Extension ext-modules ext_modules ython.Build cython "
        "Cython pybind11 nanobind scikit-build scikit_build cffi mesonpy cdylib SHARED",
    ),
    "javascript": _NativeBuild(
        languages="rust c go",
        manifests="package.json Cargo.toml binding.gyp",
        signs="napi neon node-gyp node-addon target_name wasm cmake-js emcc cdylib",
    ),
    "rust": _NativeBuild(languages="c", manifests="build.rs"),
    "go": _NativeBuild(languages="rust", manifests="Cargo.toml", signs="staticlib cdylib"),
}
_NATIVE_LANGUAGES = ("c", "rust")
# By host, the text with which a source calls native code directly.
_FOREIGN_CALLS = {"go": 'import "C"', "python": "ctypes"}


def may_run_language_of(reached: Reached, path: str) -> bool:
    """Whether tests talk to a server, or start a program of the kind that runs this file."""
    programs = _PROGRAMS_BY_LANGUAGE.get(language_of(path), frozenset())
    return reached.calls_server or reached.is_cut_short or not programs.isdisjoint(reached.process_words)


@remembered
def is_compiled_into(index: FileIndex, host: str, language: str) -> bool:
    """Whether a project may compile code of one language into that of `host`, as an extension or a library."""
    build = _NATIVE_BUILDS.get(host)
    if build is None:
        return language in _NATIVE_LANGUAGES
    may_call_directly = language in _NATIVE_LANGUAGES and host in _FOREIGN_CALLS
    if may_call_directly and any(_calls_foreign_code(index, path) for path in sources_in(index, host)):
        return True
    if language not in build.languages.split():
        return False
    for name in build.manifests.split():
        for path in index.named(name.partition(".")[0]):
            if path.endswith(f"/{name}") and (not build.signs or has_any(index.text_of(path) or "", build.signs)):
                return True
    return False


@remembered
def _calls_foreign_code(index: FileIndex, path: str) -> bool:
    return _FOREIGN_CALLS[language_of(path)] in (index.text_of(path) or "")
