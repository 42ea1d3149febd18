"""What each host sends to a hook, how it wants to be answered, and how its settings name a hook."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from acdc_mcp.errors import UsageError
from acdc_mcp.printable import quoted

_DECISION, _FOLLOW_UP, _NESTED = "a decision", "a follow-up", "a nested decision"


class HookHost(NamedTuple):
    file: str
    form: str = _DECISION
    """That of the output which sends the agent back to work."""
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
        "~/.cursor/hooks.json, or .cursor/hooks.json in a project", _FOLLOW_UP, "sessionStart", "stop", None, False
    ),
    "vscode": HookHost(".github/hooks/acdc.json in a project", _NESTED, has_groups=False),
}
_GUESTS = {"workspace_roots": _FOLLOW_UP, "timestamp": _NESTED}
"""Cursor and VS Code also run the hooks in Claude Code's settings. Each has a field that gives it away."""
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
    forms: tuple[str, ...]

    def answer(self, text: str) -> dict[str, Any]:
        decision = {"decision": "block", "reason": text}
        fields: dict[str, dict[str, Any]] = {_DECISION: decision, _FOLLOW_UP: {"followup_message": text}}
        fields[_NESTED] = {"hookSpecificOutput": {"hookEventName": "Stop", **decision}}
        return {key: value for form in self.forms for key, value in fields[form].items()}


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
        (HOOK_HOSTS[host].form, *(_GUESTS[it] for it in _GUESTS if host == "claude-code" and it in fields)),
    )


def _first(fields: Mapping[str, Any], *keys: str) -> str:
    return next((str(fields[key]) for key in keys if fields.get(key)), "")
