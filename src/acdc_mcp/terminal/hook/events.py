"""What each host sends to a hook, how it wants to be answered, and how its settings name a hook."""

import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from acdc_mcp.errors import UsageError
from acdc_mcp.printable import quoted

Json = dict[str, Any]


def _decision(text: str) -> Json:
    return {"decision": "block", "reason": text}


def _follow_up(text: str) -> Json:
    return {"followup_message": text}


def _nested_decision(text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": "Stop", **_decision(text)}}


class HookHost(NamedTuple):
    file: str
    answer: Callable[[str], Json] = _decision
    """Makes the output that sends the agent back to work with a text."""
    start: str = "SessionStart"
    stop: str = "Stop"
    timeout: int | None = 60
    """In the host's own unit."""
    has_groups: bool = True
    """Whether its settings list groups of commands under an event, and not the commands themselves."""
    remark: str = ""


HOOK_HOSTS = {
    "claude-code": HookHost("~/.claude/settings.json, or .claude/settings.json in a project"),
    "codex": HookHost("~/.codex/hooks.json", remark="Codex skips a hook, silently, until you trust it in /hooks."),
    "gemini-cli": HookHost("~/.gemini/settings.json", stop="AfterAgent", timeout=60_000),
    "cursor": HookHost(
        "~/.cursor/hooks.json, or .cursor/hooks.json in a project", _follow_up, "sessionStart", "stop", None, False
    ),
    "vscode": HookHost(".github/hooks/acdc.json in a project", _nested_decision, has_groups=False),
}
_STARTS = {host.start for host in HOOK_HOSTS.values()}
_STOPS = {host.stop for host in HOOK_HOSTS.values()}


class Event(NamedTuple):
    is_start: bool
    conversation: str
    """The host's id for it, or nothing."""
    folders: list[Path]
    must_stop: bool
    """Whether a hook has just sent the agent back, or the user has interrupted it."""
    follow_ups: int
    """Cursor's count of the times that hooks have sent the agent back."""
    answer: Callable[[str], Json]


def read_event(host: str, given: bytes) -> Event:
    try:
        fields = json.loads(given)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise UsageError("The input is no JSON object. A host runs this command: see host-settings HOST --hooks.")
    name = _first(fields, "hook_event_name", "hookEventName") or HOOK_HOSTS[host].stop
    if name not in _STARTS | _STOPS:
        raise UsageError(f"{quoted(name)} is no event of this hook. host-settings {host} --hooks prints its two.")
    folders = [fields["cwd"]] if fields.get("cwd") else fields.get("workspace_roots", [os.getcwd()])
    follow_ups = fields.get("loop_count") or 0
    if not (isinstance(folders, list) and all(isinstance(it, str) for it in folders) and isinstance(follow_ups, int)):
        raise UsageError("The event's cwd, workspace_roots or loop_count has the wrong type.")
    return Event(
        name in _STARTS,
        _first(fields, "conversation_id", "session_id", "sessionId", "transcript_path"),
        [Path(re.sub(r"^/(?=[A-Za-z]:)", "", each)) for each in folders],  # Cursor writes /c:/ for a Windows drive
        bool(fields.get("stop_hook_active")) or fields.get("status") in ("aborted", "error"),
        follow_ups,
        _answer_for(host, fields),
    )


def _first(fields: Mapping[str, Any], *keys: str) -> str:
    return next((str(fields[key]) for key in keys if fields.get(key)), "")


def _answer_for(host: str, fields: Mapping[str, Any]) -> Callable[[str], Json]:
    """Cursor and VS Code also run the hooks in Claude Code's settings. Each has a field that gives it away."""
    if host == "claude-code" and "workspace_roots" in fields:
        return lambda text: _decision(text) | _follow_up(text)
    if host == "claude-code" and "timestamp" in fields:
        return lambda text: _decision(text) | _nested_decision(text)
    return HOOK_HOSTS[host].answer
