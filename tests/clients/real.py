"""The real clients from npm, headless, in a project's throwaway home."""

import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from tests.rig import CHECKOUT, write

MODULES = CHECKOUT / ".cache/clients/node_modules"
MODEL = Path(__file__).with_name("scripted_model.py")
PROGRAMS = {
    "claude": "@anthropic-ai/claude-code-*/claude",
    "codex": "@openai/codex-*/vendor/*/*/codex",
    "copilot": "@github/copilot-*/copilot",
    "gemini": ".bin/gemini",
    "opencode": "opencode-*-*/bin/opencode",
    "omp": ".bin/omp",
}


def program(client):
    return next(iter(sorted(MODULES.glob(PROGRAMS[client]))), None)


def isolation():
    for prefix in (["unshare", "-n"], ["unshare", "-rn"]):
        if shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
            return prefix
    return []


def claude(home, url, prompt):
    quiet = dict.fromkeys(("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY"), "1")
    command = [program("claude"), "-p", prompt, "--allowedTools", "Read,Edit,Write,Bash,Agent,Skill"]
    return command, quiet | {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}


def codex(home, url, prompt):
    settings = [
        'model_provider="mock"',
        f'model_providers.mock={{name="mock", base_url="{url}/v1", env_key="MOCK_KEY"}}',
        "check_for_update_on_startup=false",
        "analytics.enabled=false",
    ]
    options = [word for setting in settings for word in ("-c", setting)]
    (home.path / ".codex").mkdir(exist_ok=True)
    return [program("codex"), "exec", *options, "-m", "gpt-5.5", "-s", "danger-full-access", prompt], {
        "MOCK_KEY": "dummy"
    }


def copilot(home, url, prompt):
    variables = {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_MODEL": "mock"}
    variables |= {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_PROVIDER_API_KEY": "dummy"}
    variables["XDG_CACHE_HOME"] = str(MODULES.parent / "unpacked")  # It unpacks itself at its first start.
    return [program("copilot"), "-p", prompt, "--allow-all-tools"], variables


def gemini(home, url, prompt):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    path = home.path / ".gemini/settings.json"
    write(path.parent, {path.name: json.dumps(json.loads(path.read_text()) | settings)})
    variables = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    variables |= {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy", "GEMINI_CLI_NO_RELAUNCH": "true"}
    return [program("gemini"), "-m", "gemini-2.5-pro", "--yolo", "-p", prompt], variables


def opencode(home, url, prompt):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"}}
    settings = {
        "provider": {"mock": provider | {"models": {"m": {}, "gpt-5": {}}}},
        "autoupdate": False,
        "share": "disabled",
    }
    # Else it fetches its plugin types at start.
    lock = json.dumps({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}})
    write(home.path / ".config/opencode", {"node_modules/.keep": "", "package-lock.json": lock})
    variables = {"OPENCODE_CONFIG_CONTENT": json.dumps(settings), "OPENCODE_DISABLE_MODELS_FETCH": "1"}
    return [program("opencode"), "run", "-m", "mock/m", prompt], variables


def omp(home, url, prompt):
    provider = {"baseUrl": f"{url}/v1", "apiKey": "dummy", "api": "openai-completions", "models": [{"id": "m"}]}
    settings = {"disabledProviders": ["ollama", "llama.cpp", "lm-studio"], "startup": {"checkUpdate": False}}
    files = {"models.yml": {"providers": {"mock": provider}}, "config.yml": settings}
    folder = home.path / ".omp/agent"
    write(
        folder,
        {
            name: json.dumps(data)
            for name, data in files.items()
            if name != "config.yml" or not (folder / name).exists()
        },
    )
    return [next(MODULES.glob("@oven/bun-*/bin/bun")), program("omp").resolve(), "--model", "mock/m", "-p", prompt], {}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def run(client, project, scripts, adjust=lambda command: command):
    """Run a client in a project against the scripted model, and return the requests that the model got."""
    port = free_port()
    setup = {each.__name__: each for each in (claude, codex, copilot, gemini, opencode, omp)}[client]
    command, variables = setup(project.home, f"http://127.0.0.1:{port}", next(iter(scripts)))
    prefix = isolation()
    job = {"command": adjust(list(map(str, command))), "scripts": scripts, "isolated": bool(prefix), "port": port}
    done = subprocess.run(
        [*prefix, sys.executable, MODEL],
        input=json.dumps(job),
        cwd=project.path,
        env=project.environment | variables | {"PWD": str(project.path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["status"] == 0, result["output"]
    return result["requests"]
