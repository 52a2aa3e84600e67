"""What a rule is about, where its own name, heading or scope says so. A rule on conduct has no subject."""

import re

from supervisor.clients.facet import Facet
from supervisor.policy.models import RequiredRead

# Other editors' ways to scope a rule. Claude Code ignores them, and loads the rule always.
FOREIGN_SCOPES = ("globs", "applyTo", "fileMatchPattern")

# A topic's names, its files, and its programs.
TOPICS = (
    ("python pytest django fastapi", "*.py *.pyi", "python pytest uv pip poetry ruff mypy"),
    ("typescript javascript node react vue angular", "*.{js,jsx,ts,tsx,mjs,vue}", "node npm pnpm yarn bun tsc"),
    ("golang", "*.go", "go"),
    ("rust cargo", "*.rs", "cargo"),
    ("java kotlin gradle maven", "*.{java,kt,kts}", "mvn gradle"),
    ("ruby rails", "*.{rb,erb}", "ruby bundle rails rspec"),
    ("php laravel", "*.php", "php composer"),
    ("swift", "*.swift", "swift xcodebuild"),
    ("csharp fsharp dotnet", "*.{cs,fs,csproj}", "dotnet"),
    ("cpp cmake", "*.{c,cc,cpp,h,hpp}", "cmake ctest"),
    ("dart flutter", "*.dart", "dart flutter"),
    ("perl", "*.{pl,pm}", "perl"),
    ("css html", "*.{css,scss,html}", ""),
    ("sql postgres mysql", "*.sql", "psql mysql sqlite3"),
    ("terraform", "*.tf", "terraform tofu"),
    ("docker", "Dockerfile* *compose*.{yml,yaml}", "docker"),
    ("kubernetes k8s helm", "k8s helm charts", "kubectl helm"),
)


def subject_of(facet: Facet) -> RequiredRead | None:
    """As the trigger that would load it only when it matters."""
    document = facet.document
    if globs := [glob for key in FOREIGN_SCOPES for glob in document.values(key)]:
        everywhere = document.flag("alwaysApply") or {"*", "**", "**/*"}.intersection(globs)
        return None if everywhere else RequiredRead(files=(facet.path,), paths=tuple(globs))
    heading = next((line for _, line in document.prose() if line.startswith("# ")), "")
    title = set(re.findall(r"[a-z0-9]+", f"{facet.name} {heading}".lower())) - {"rule", "rules", "docs"}
    topics = [topic for topic in TOPICS if title.intersection(topic[0].split())]
    words, paths, commands = ([word for topic in topics for word in topic[at].split()] for at in range(3))
    # Else a word of its title counts where the text uses it as a program or a folder.
    quoted = re.findall(r"`([^`\n]+)`", document.body)
    commands += {text.split()[0] for text in quoted if " " in text.strip()} & title
    paths += [text for text in quoted if re.fullmatch(r"[\w./*-]+/[*/]*", text) and title.intersection(text.split("/"))]
    if not (paths or commands) or facet.name.startswith(("CLAUDE.", "AGENTS.")):
        return None
    named = dict.fromkeys([*words, *title.intersection(commands)])
    return RequiredRead(files=(facet.path,), words=tuple(named), paths=tuple(paths), commands=tuple(commands))
