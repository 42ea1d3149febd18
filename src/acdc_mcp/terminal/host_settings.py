"""The block that makes an MCP host start this install, with the settings that were given."""

import json
import os
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from acdc_mcp.errors import UsageError
from acdc_mcp.redaction import redact
from acdc_mcp.settings import OPTIONS, Settings
from acdc_mcp.sources.forges.dialects import DIALECTS


class Host(NamedTuple):
    file: str
    reference: str = ""
    """How it spells one of its own variables. Without a spelling, values are written out."""
    project: str = ""
    """How it spells the folder that it has open."""


HOSTS = {
    "claude-code": Host(".mcp.json at the top of a project", "${NAME:-}", "${CLAUDE_PROJECT_DIR:-.}"),
    "claude-desktop": Host("claude_desktop_config.json, which Settings > Developer opens"),
    "codex": Host("~/.codex/config.toml"),
    "cursor": Host("~/.cursor/mcp.json, or .cursor/mcp.json in a project", "${env:NAME}", "${workspaceFolder}"),
    "vscode": Host(".vscode/mcp.json in a project", "${env:NAME}", "${workspaceFolder}"),
    "gemini-cli": Host("~/.gemini/settings.json", "${NAME}"),
}
_OTHER_NAMES = {"claude": "claude-code", "vs-code": "vscode", "code": "vscode", "gemini": "gemini-cli"}
_NETWORK = ("SSH_AUTH_SOCK", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "GIT_SSL_CAINFO")


def host_block(typed: str, settings: Settings, flags: Mapping[str, str]) -> tuple[str, list[str]]:
    """The block, and remarks for the person who pastes it."""
    name = "-".join(typed.lower().replace("_", " ").split())
    name = _OTHER_NAMES.get(name, name)
    if name not in HOSTS:
        raise UsageError(f"HOST must be one of: {', '.join(HOSTS)}.")
    host, remarks = HOSTS[name], [f"Add this to {HOSTS[name].file}."]
    given = _given(settings, flags)
    env = {variable: redact(value) for variable, value in given.items()}
    if env != given:
        remarks.append("Credentials were left out of the URLs. Use a git credential helper, or put them back by hand.")
    if not (settings.workspace or settings.urls or settings.zoekt_urls):
        if host.project:
            env["ACDC_MCP_WORKSPACE"] = host.project
        else:
            remarks.append("It names nothing to search. Run this again with --workspace or --git-repos-urls.")
    # Only what is set now is passed on, since some hosts hand an unset variable over as text.
    tokens = {variable for each in DIALECTS for variable in (*each.variables, *each.own_variables)}
    wanted = (*_NETWORK, *(sorted({*tokens, "BITBUCKET_EMAIL"}) if any("*" in url for url in settings.urls) else ()))
    passed = [variable for variable in wanted if os.environ.get(variable)]
    command, *arguments = _command()
    server: dict[str, Any] = {"command": command, "args": arguments, "env": env}
    if name == "codex":
        return _toml({**server, "env_vars": passed}), remarks
    for variable in passed:
        value = os.environ[variable]
        if host.reference or (variable in _NETWORK and "@" not in value):
            env[variable] = host.reference.replace("NAME", variable) or value
        else:
            remarks.append(f"{variable} holds a credential, and was left out. Add it by hand if it is needed.")
    block = {"servers": {"acdc": {"type": "stdio", **server}}} if name == "vscode" else {"mcpServers": {"acdc": server}}
    return json.dumps(block, indent=2, ensure_ascii=False), remarks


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
