"""The blocks that make an MCP host start this install, and run its hook, with the settings that were given."""

import json
import os
import re
import shlex
import sys
import sysconfig
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from acdc_mcp.errors import UsageError
from acdc_mcp.project import current_project
from acdc_mcp.redaction import redact
from acdc_mcp.settings import CURRENT_PROJECT, OPTIONS, Settings
from acdc_mcp.terminal import host_variables
from acdc_mcp.terminal.hook.events import HOOK_HOSTS


class Host(NamedTuple):
    file: str
    reference: str = ""
    """How it spells one of its own variables. Without a spelling, values are written out."""
    project: str = CURRENT_PROJECT
    """The workspace that means the project it has open. Empty if it has no such thing."""
    extras: Mapping[str, Any] = {}
    """What else its block needs, so that the model has the tools at its first turn. None of it grants a permission."""
    remark: str = ""


HOSTS = {
    "claude-code": Host(
        "~/.claude.json, or .mcp.json in a project",
        "${NAME:-}",
        extras={"alwaysLoad": True},  # or the model sees only the tools' names
        remark="With -p, where nobody can approve a call, also give claude --allowedTools mcp__acdc.",
    ),
    "claude-desktop": Host("claude_desktop_config.json, which Settings > Developer opens", project=""),
    "codex": Host(
        "~/.codex/config.toml",
        # Otherwise its first request may go out before the tools are listed, and would not describe them.
        extras={"required": True, "omit_tools_from": ["deferred"]},
        remark="With required = true, Codex waits for this server, and does not start without it.",
    ),
    "cursor": Host("~/.cursor/mcp.json, or .cursor/mcp.json in a project", "${env:NAME}", "${workspaceFolder}"),
    "vscode": Host("your user's mcp.json, or .vscode/mcp.json in a project", "${env:NAME}", "${workspaceFolder}"),
    "gemini-cli": Host(
        "~/.gemini/settings.json",
        "${NAME}",
        remark='With -p, Gemini CLI hides tools that need approval. To allow these, add "trust": true to the block.',
    ),
    "opencode": Host("~/.config/opencode/opencode.json, or opencode.json in a project", "{env:NAME}"),
}
_OTHER_NAMES = {"claude": "claude-code", "vs-code": "vscode", "code": "vscode", "gemini": "gemini-cli"}
_WORKSPACE = "ACDC_MCP_WORKSPACE"


def host_named(typed: str, among: Collection[str]) -> str:
    name = "-".join(typed.lower().replace("_", " ").split())
    name = _OTHER_NAMES.get(name, name)
    if name not in among:
        start = f"{name} has no hooks. " if name in HOSTS else ""
        raise UsageError(f"{start}HOST must be one of: {', '.join(among)}.")
    return name


def host_block(typed: str, settings: Settings, flags: Mapping[str, str]) -> tuple[str, list[str]]:
    """The block, and remarks for the person who pastes it."""
    name = host_named(typed, HOSTS)
    host = HOSTS[name]
    env, remarks = _settings_for(host, settings, flags)
    command, *arguments = _command()
    server: dict[str, Any] = {"command": command, "args": arguments, "env": env, **host.extras}
    if name == "codex":  # it drops every variable that is not named
        server["env_vars"] = host_variables.ever_needed(settings)
        remarks.append("After Codex's command, add required, omit_tools_from and env_vars from the block by hand.")
    else:
        passed = host_variables.set_now(settings)
        if name == "gemini-cli" and settings.package_downloads:
            passed.append("GOPRIVATE")  # it takes that for a secret, and would pass on GOPROXY without it
        for variable in passed:
            if host.reference or not host_variables.may_hold_a_secret(variable):
                env[variable] = host.reference.replace("NAME", variable) or os.environ[variable]
            else:
                remarks.append(f"{variable} may hold a credential, and was left out. Add it by hand if it is needed.")
    words = _add_command(name, server)
    where = f"Add this to {host.file}." + (f" Or run:\n  {shlex.join(words)}" if words else "")
    if name in HOOK_HOSTS:
        remarks.append("To have the agent's work checked whenever it stops, run this again with --hooks.")
    return _block(name, server), list(filter(None, [where, host.remark, *remarks]))


def hooks_block(typed: str, settings: Settings, flags: Mapping[str, str]) -> tuple[str, list[str]]:
    """The same for the hook. Not every host gives a hook variables, so its settings are flags."""
    name = host_named(typed, HOOK_HOSTS)
    host = HOOK_HOSTS[name]
    env, remarks = _settings_for(Host(""), settings, flags)
    if env.get(_WORKSPACE) == CURRENT_PROJECT:  # the event names the project
        del env[_WORKSPACE]
    words = [*_command(), "hook", name, *(f"{it.flag}={env[it.variable]}" for it in OPTIONS if it.variable in env)]
    entry: dict[str, Any] = {"type": "command", "command": _for_a_shell(words)}
    if host.timeout:
        entry["timeout"] = host.timeout
    entries = [{"hooks": [entry]}] if host.has_groups else [entry]
    block = {**({"version": 1} if name == "cursor" else {}), "hooks": {host.start: entries, host.stop: entries}}
    return _json(block), list(filter(None, [f"Add this to {host.file}.", host.remark, *remarks]))


def _block(name: str, server: Mapping[str, Any]) -> str:
    if name == "codex":
        return _toml(server)
    if name == "vscode":
        return _json({"servers": {"acdc": {"type": "stdio", **server}}})
    if name == "opencode":
        command = [server["command"], *server["args"]]
        return _json({"mcp": {"acdc": {"type": "local", "command": command, "environment": server["env"]}}})
    return _json({"mcpServers": {"acdc": server}})


def _json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def _for_a_shell(words: Sequence[str]) -> str:
    """On Windows it may be cmd, PowerShell or bash. All three take forward slashes and double quotes."""
    if sys.platform != "win32":
        return shlex.join(words)
    words = [word.replace("\\", "/") for word in words]
    return " ".join(word if re.fullmatch(r"[\w./:=-]+", word) else f'"{word}"' for word in words)


def _settings_for(host: Host, settings: Settings, flags: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """The settings as variables, and remarks on them."""
    given, remarks = _given(settings, flags), []
    env = {variable: redact(value) for variable, value in given.items()}
    if env != given:
        remarks.append("Credentials were left out of the URLs. Use a git credential helper, or put them back by hand.")
    here = (Path.cwd().resolve(), current_project())
    if host.project and settings.workspace:  # one block serves every project, so it must not name today's
        folders = [host.project if each in here else str(each) for each in settings.workspace]
        env[_WORKSPACE] = ",".join(dict.fromkeys(folders))
        if host.project in folders:
            remarks.append(f"The current folder became {host.project}: whichever project the host has open.")
    elif host.project and not settings.names_a_source and host.project != CURRENT_PROJECT:
        env[_WORKSPACE] = host.project
    elif not host.project and not settings.names_a_source:
        remarks.append("It names nothing to search. Run this again with --workspace or --git-repos-urls.")
    return env, remarks


def _add_command(name: str, server: Mapping[str, Any]) -> list[str]:
    """The words of the host's own command, if it has one."""
    if name == "vscode":
        return ["code", "--add-mcp", json.dumps({"name": "acdc", **server}, ensure_ascii=False)]
    if name == "claude-code":
        return ["claude", "mcp", "add-json", "--scope", "user", "acdc", json.dumps(server, ensure_ascii=False)]
    command, arguments = server["command"], server["args"]
    variables = [word for pair in server["env"].items() for word in ("--env", "=".join(pair))]
    if name == "gemini-cli":  # here only the command's arguments may follow the dashes
        rest = ["--", *arguments] if arguments else []
        return ["gemini", "mcp", "add", "--scope", "user", "acdc", command, *variables, *rest]
    return ["codex", "mcp", "add", "acdc", *variables, "--", command, *arguments] if name == "codex" else []


def _given(settings: Settings, flags: Mapping[str, str]) -> dict[str, str]:
    """A host starts the server in some other folder, so paths are made whole."""
    given = {}
    for option in OPTIONS:
        text = flags.get(option.field) or os.environ.get(option.variable, "")
        if text.strip() and not option.field.startswith("http"):
            value = getattr(settings, option.field)
            if isinstance(value, tuple):
                text = ",".join(_whole(str(each)) for each in value)
            given[option.variable] = str(value) if isinstance(value, Path) else text
    return given


def _whole(entry: str) -> str:
    is_local = entry.startswith((".", "~")) or os.path.isdir(entry.partition("#")[0].removesuffix("/*"))
    return os.path.abspath(os.path.expanduser(entry)) if is_local else entry


def _command() -> list[str]:
    script = Path(sysconfig.get_path("scripts"), "acdc-mcp.exe" if sys.platform == "win32" else "acdc-mcp")
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "acdc_mcp"]


def _toml(server: Mapping[str, Any]) -> str:
    """TOML spells strings and lists of them as JSON does."""
    rows = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in server.items() if key != "env"]
    variables = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in server["env"].items()]
    return "\n".join(["[mcp_servers.acdc]", *rows, "", "[mcp_servers.acdc.env]", *variables])
