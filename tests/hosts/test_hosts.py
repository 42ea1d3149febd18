"""The real hosts, with the blocks that `host-settings` prints, against a scripted model. Run them by `tox -e hosts`.

Only the copies that package.json pins are run, and never a host that is installed on the machine. Each runs in a
network namespace with loopback alone, with an empty environment, a fresh home and a made-up key.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.cache import COMMAND
from support.programs import need

from acdc_mcp.tools import INSTRUCTIONS, TOOLS

HERE = Path(__file__).parent
MODULES = HERE / "node_modules"
PORT = 8123
MODEL = f"http://127.0.0.1:{PORT}"
KEY = "made-up"
TASK = "Give pay a currency."
BREAK = "use.py:2: the call does not fit pay: `currency` is missing"
WHEN_TO_CALL = INSTRUCTIONS.splitlines()[0]
DEFINITION = "## workspace/repo: lib.py"

pytestmark = pytest.mark.skipif(not os.environ.get("RUN_HOSTS"), reason="tox -e hosts installs and runs the hosts")


class Machine:
    """A fresh home, and a checkout in which `use.py` calls `pay`."""

    def __init__(self, folder, checkout):
        self.folder, self.checkout, self.home = folder, checkout, folder / "home"
        self.home.mkdir()
        programs = folder / "programs"
        programs.mkdir()
        for name in ("bash", "env", "git", "node", "sh"):
            (programs / name).symlink_to(need(name))
        self.env = {"HOME": str(self.home), "PATH": str(programs), "TMPDIR": str(folder), "SHELL": need("sh")}

    def block(self, host, *flags):
        command = [COMMAND, "host-settings", host, "--standard-libraries=false", *flags]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, check=True).stdout

    def paste(self, path, text):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(text if isinstance(text, str) else json.dumps(text))

    def run(self, command, env, call, *, has_hook=True):
        """The model looks up `pay`, breaks it and stops, and when sent back mends its caller. Returns its requests."""
        steps = [{"call": {**call, "arguments": {"name": "pay"}}}]
        if has_hook:
            steps.append({"files": {str(self.checkout / "lib.py"): "def pay(amount, currency):\n    pass\n"}})
            steps.append({"files": {str(self.checkout / "use.py"): "from lib import pay\npay(1, 'EUR')\n"}})
        plan = {"command": list(map(str, command)), "env": self.env | env, "cwd": str(self.checkout)}
        files = [self.folder / "plan.json", self.folder / "requests.json"]
        files[0].write_text(json.dumps({**plan, "steps": steps, "port": PORT, "ip": need("ip")}))
        apart = [need("unshare"), *(["--map-root-user"] if os.getuid() else []), "-n", "-p", "-f", "--mount-proc"]
        model = [sys.executable, "-I", HERE / "scripted_model.py", *files]
        subprocess.run([*apart, "--kill-child", *model], env={}, stdin=subprocess.DEVNULL, check=True)
        assert not (self.home / ".acdc-mcp/indexes/.hooks/problems.log").exists()
        return json.loads(files[1].read_text())

    def has_start_on_record(self):
        (record,) = self.home.glob(".acdc-mcp/indexes/.hooks/*/record.json")
        return json.loads(record.read_text())["started_at"] is not None


@pytest.fixture
def machine(tmp_path, upstream):
    upstream.commit({"lib.py": "def pay(amount):\n    pass\n", "use.py": "from lib import pay\npay(1)\n"})
    return Machine(tmp_path, upstream.path)


def program(pattern):
    """Of an installed package for this platform. The C library is taken to be glibc."""
    return min((each for each in MODULES.glob(pattern) if "musl" not in each.parts[len(MODULES.parts) + 1]), key=str)


def holds(request, text):
    return json.dumps(text)[1:-1] in json.dumps(request)


def undescribed(request):
    return [name for name, tool in TOOLS.items() if not holds(request, tool.description)]


def assert_told_once(machine, requests):
    """The tool's reply is in the second request, and the hook's in the third and last."""
    assert [holds(each, DEFINITION) for each in requests] == [False, True, True]
    assert [holds(each, BREAK) for each in requests] == [False, False, True]
    assert machine.has_start_on_record()


def test_claude_code(machine):
    machine.paste(".claude.json", machine.block("claude-code"))
    machine.paste(".claude/settings.json", machine.block("claude-code", "--hooks"))
    env = {"ANTHROPIC_BASE_URL": MODEL, "ANTHROPIC_API_KEY": KEY, "ENABLE_TOOL_SEARCH": "true"}
    env |= dict.fromkeys(["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"], "1")
    env["MCP_CONNECT_TIMEOUT_MS"] = "60000"  # a busy machine takes longer to start the server than it would wait
    command = [program("@anthropic-ai/claude-code-*/claude"), "-p", TASK, "--allowedTools", "mcp__acdc"]
    requests = machine.run(command, env, {"name": "mcp__acdc__find_symbol"})
    assert undescribed([tool for tool in requests[0]["tools"] if not tool.get("defer_loading")]) == []
    assert holds(requests[0], WHEN_TO_CALL)
    assert_told_once(machine, requests)


def test_codex(machine):
    settings = f"""
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        features = {{ plugins = false, apps = false }}
        model_providers.scripted = {{ name = "s", base_url = "{MODEL}/v1", env_key = "KEY", wire_api = "responses" }}
    """
    machine.paste(".codex/config.toml", f"{settings}\n{machine.block('codex')}")
    machine.paste(".codex/hooks.json", machine.block("codex", "--hooks"))
    command = [need("node"), MODULES / "@openai/codex/bin/codex.js", "exec", "--dangerously-bypass-hook-trust", TASK]
    requests = machine.run(command, {"KEY": KEY}, {"namespace": "mcp__acdc", "name": "find_symbol"})
    assert holds(requests[0], WHEN_TO_CALL)
    assert undescribed(requests[0]) == []
    assert_told_once(machine, requests)


def test_gemini_cli(machine):
    settings = json.loads(machine.block("gemini-cli")) | json.loads(machine.block("gemini-cli", "--hooks"))
    settings["mcpServers"]["acdc"]["trust"] = True  # as host-settings says for -p
    settings["security"] = {"auth": {"selectedType": "gemini-api-key"}}
    settings["general"] = {"enableAutoUpdate": False, "enableAutoUpdateNotification": False}
    settings |= {"privacy": {"usageStatisticsEnabled": False}, "telemetry": {"enabled": False}}
    machine.paste(".gemini/settings.json", settings)
    env = {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": MODEL, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    command = [need("node"), MODULES / ".bin/gemini", "-m", "gemini-2.5-flash", "-p", TASK]
    requests = machine.run(command, env, {"name": "mcp_acdc_find_symbol"})
    assert undescribed(requests[0]) == []
    assert holds(requests[0], WHEN_TO_CALL)
    assert_told_once(machine, requests)


def test_opencode(machine):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{MODEL}/v1", "apiKey": KEY}}
    settings = {"model": "scripted/m", "provider": {"scripted": {**provider, "models": {"m": {}}}}}
    machine.paste(".config/opencode/opencode.json", settings | json.loads(machine.block("opencode")))
    env = {f"OPENCODE_DISABLE_{it}": "1" for it in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")}
    command = [program("opencode-*-*/bin/opencode"), "run", "--title", "t", TASK]
    requests = machine.run(command, env | {"npm_config_registry": MODEL}, {"name": "acdc_find_symbol"}, has_hook=False)
    assert undescribed(requests[0]) == []
    assert holds(requests[0], WHEN_TO_CALL)
    assert [holds(each, DEFINITION) for each in requests] == [False, True]
