"""The block that makes an MCP host start this install, with the settings that were given."""

import json
import os
import shlex
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from acdc_mcp.errors import UsageError
from acdc_mcp.project import current_project
from acdc_mcp.redaction import redact
from acdc_mcp.settings import CURRENT_PROJECT, OPTIONS, Settings
from acdc_mcp.sources.forges.dialects import DIALECTS


class Host(NamedTuple):
    file: str
    reference: str = ""
    """How it spells one of its own variables. Without a spelling, values are written out."""
    project: str = CURRENT_PROJECT
    """The workspace that means the project it has open. Empty if it has no such thing."""
    add_command: str = ""
    """Its own command for the same job. The variables follow it, and then the server's command."""


HOSTS = {
    "claude-code": Host(
        "~/.claude.json, or .mcp.json in a project", "${NAME:-}", add_command="claude mcp add --scope user acdc"
    ),
    "claude-desktop": Host("claude_desktop_config.json, which Settings > Developer opens", project=""),
    "codex": Host("~/.codex/config.toml", add_command="codex mcp add acdc"),
    "cursor": Host("~/.cursor/mcp.json, or .cursor/mcp.json in a project", "${env:NAME}", "${workspaceFolder}"),
    "vscode": Host("your user's mcp.json, or .vscode/mcp.json in a project", "${env:NAME}", "${workspaceFolder}"),
    "gemini-cli": Host("~/.gemini/settings.json", "${NAME}", add_command="gemini mcp add --scope user acdc"),
}
_OTHER_NAMES = {"claude": "claude-code", "vs-code": "vscode", "code": "vscode", "gemini": "gemini-cli"}
_WORKSPACE = "ACDC_MCP_WORKSPACE"
_NETWORK = ("SSH_AUTH_SOCK", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "GIT_SSL_CAINFO")
_TOOLCHAINS = (
    *("GOPATH", "GOMODCACHE", "GOROOT", "CARGO_HOME", "RUSTUP_HOME", "JAVA_HOME", "GRADLE_USER_HOME", "GEM_HOME"),
    *("PYENV_ROOT", "MAMBA_ROOT_PREFIX", "WORKON_HOME", "HATCH_DATA_DIR", "POETRY_VIRTUALENVS_PATH", "XDG_DATA_HOME"),
)
"""Where packages are installed, for every project alike."""
_ACTIVATED = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "BUNDLE_PATH", "GOFLAGS", "GOWORK")
"""These differ from project to project, so today's value must not be written down."""


def host_block(typed: str, settings: Settings, flags: Mapping[str, str]) -> tuple[str, list[str]]:
    """The block, and remarks for the person who pastes it."""
    name = "-".join(typed.lower().replace("_", " ").split())
    name = _OTHER_NAMES.get(name, name)
    if name not in HOSTS:
        raise UsageError(f"HOST must be one of: {', '.join(HOSTS)}.")
    host = HOSTS[name]
    env, remarks = _settings_for(host, settings, flags)
    # Only what is set now is passed on, since some hosts hand an unset variable over as text.
    tokens = {variable for each in DIALECTS for variable in (*each.variables, *each.own_variables)}
    wanted = (*_NETWORK, *(sorted({*tokens, "BITBUCKET_EMAIL"}) if any("*" in url for url in settings.urls) else ()))
    passed = [variable for variable in wanted if os.environ.get(variable)]
    command, *arguments = _command()
    server: dict[str, Any] = {"command": command, "args": arguments, "env": env}
    if name == "codex":  # it drops every variable that is not named, and skips a named one that is unset
        block = _toml({**server, "env_vars": [*passed, *_TOOLCHAINS, *_ACTIVATED]})
        remarks.append("Codex's command cannot set env_vars, so add that line from the block afterwards.")
    else:
        for variable in (*passed, *filter(os.environ.get, _TOOLCHAINS)):
            value = os.environ[variable]
            if host.reference or variable in _TOOLCHAINS or (variable in _NETWORK and "@" not in value):
                env[variable] = host.reference.replace("NAME", variable) or value
            else:
                remarks.append(f"{variable} holds a credential, and was left out. Add it by hand if it is needed.")
        key, entry = ("servers", {"type": "stdio", **server}) if name == "vscode" else ("mcpServers", server)
        block = json.dumps({key: {"acdc": entry}}, indent=2, ensure_ascii=False)
    words = _add_command(name, server)
    return block, [f"Add this to {host.file}." + (f" Or run:\n  {shlex.join(words)}" if words else ""), *remarks]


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
    start = HOSTS[name].add_command.split()
    variables = [word for pair in server["env"].items() for word in ("--env", "=".join(pair))]
    if name == "gemini-cli":  # here only the command's arguments may follow the dashes
        return [*start, server["command"], *variables, *(["--", *server["args"]] if server["args"] else [])]
    return [*start, *variables, "--", server["command"], *server["args"]] if start else []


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
