"""Telling from its path whether some tool makes a file again, so that to delete it loses nothing."""

from supervisor.text.options import names

# Dependencies, caches and build output, whether or not git has been told to ignore them.
_FOLDERS = names(
    "node_modules bower_components .pnpm-store .npm .yarn .next .nuxt .output .svelte-kit .astro .angular .vite "
    ".vite-temp .turbo .nx .parcel-cache .docusaurus .expo .nyc_output storybook-static playwright-report test-results "
    "__pycache__ .venv venv .tox .nox .eggs .hypothesis .ipynb_checkpoints htmlcov site-packages "
    ".gradle .kotlin .cxx .build .swiftpm DerivedData Pods .dart_tool .terraform .stack-work dist-newstyle "
    "zig-out CMakeFiles _build _site"
)
_FOLDER_ENDINGS = (".egg-info", ".dSYM", ".xcresult", ".lock")
# Among a project's sources, these may be a module's names.
_FOLDERS_BESIDE_SOURCES = names("build dist target coverage")
_CACHE_ENDINGS = ("_cache", "-cache", ".cache")
_SOURCE_FOLDERS = names("src lib app scripts internal pkg cmd")
_FOLDER_BEGINNINGS = ("cmake-build-", "bazel-", ".venv")
# These may as well hold a project's sources, so they count only where git ignores them.
_FOLDERS_IF_IGNORED = names(
    "out output bin obj lib es esm cjs pkg deps vendor gen generated __generated__ site public staticfiles release "
    "Release Debug artifacts cache tmp temp .tmp log logs reports .vercel .netlify .serverless"
)
_BEGINNINGS_IF_IGNORED = ("build-", "build_", "dist-", "target-")

_FILES = names(
    ".DS_Store Thumbs.db .coverage .eslintcache coverage.xml coverage.json lcov.info nohup.out "
    "a.out coverage.out cover.out package-lock.json pnpm-lock.yaml bun.lockb Package.resolved go.sum "
    "next-env.d.ts CMakeCache.txt compile_commands.json"
)
_FILE_ENDINGS = tuple(
    names(
        ".pyc .pyo .o .a .so .dylib .dll .exe .pdb .class .wasm .node .rlib .whl .tsbuildinfo .js.map .css.map "
        ".log .pid .sock .lock .tmp .orig .rej .gcda .gcno .profraw .prof .aux .toc .snap.new"
    )
)
# What compilers write beside their sources. A project that ignores these has them built.
_ENDINGS_IF_IGNORED = tuple(names(".obj .map .out .js .mjs .cjs .d.ts .css .jar .tgz .vsix .pb.go _pb2.py .g.dart"))


def is_rebuilt(path_in_tree: str, *, is_ignored: bool = False) -> bool:
    """Whether a file or folder is, or lies in, something that a tool makes. The path starts below its work tree."""
    parts = path_in_tree.split("/")
    name = parts[-1]
    if name in _FILES or name.endswith(_FILE_ENDINGS) or name.startswith(".coverage."):
        return True
    if is_ignored and name.endswith(_ENDINGS_IF_IGNORED):
        return True
    is_among_sources = False
    for part in parts:
        may_be_a_module = is_among_sources and not is_ignored and not part.startswith(".")
        is_output = part in _FOLDERS_BESIDE_SOURCES or part.endswith(_CACHE_ENDINGS)
        if _is_rebuilt_folder(part, is_ignored=is_ignored) or (is_output and not may_be_a_module):
            return True
        is_among_sources = is_among_sources or part in _SOURCE_FOLDERS
    return False


def _is_rebuilt_folder(name: str, *, is_ignored: bool) -> bool:
    if name in _FOLDERS or name.endswith(_FOLDER_ENDINGS) or name.startswith(_FOLDER_BEGINNINGS):
        return True
    return is_ignored and (name in _FOLDERS_IF_IGNORED or name.startswith(_BEGINNINGS_IF_IGNORED))
