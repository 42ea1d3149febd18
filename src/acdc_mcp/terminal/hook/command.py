"""Answers one event. Whatever goes wrong, the exit status is 0: hosts take 2 as an order to keep the agent working."""

import json
import logging
import os
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError, word_error
from acdc_mcp.history import starting_point
from acdc_mcp.history.starting_point import State
from acdc_mcp.project import checkout_around
from acdc_mcp.settings import Settings, load_settings
from acdc_mcp.sources.failures import StoppedError, SyncError
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.terminal.hook.conversations import Conversation, key_of, open_conversation
from acdc_mcp.terminal.hook.events import HOOK_HOSTS, Event, read_event
from acdc_mcp.terminal.hook.findings import Finding, findings_in, message
from acdc_mcp.terminal.hook.problems import hook_folder, log_problem
from acdc_mcp.terminal.host_settings import host_named

_MOST_TIMES_HELD = 3
"""In a row. Only a host that does not say that it has just sent its agent back ever comes to this."""
_MOST_EVENT_BYTES = 32 << 20
"""An event holds the prompt and the agent's last message, so it can be large."""
_SHARE_FOR_WORK = 0.8
"""Of the time limit. The check then ends with what it has found, and the rest is for saying that."""


def run_hook(host: str, flags: Mapping[str, str], seconds: float) -> None:
    host = host_named(host, HOOK_HOSTS)
    logging.disable()

    def give_up() -> None:
        log_problem(flags, f"hook {host}: it took over {seconds:g}s, so the agent's work was not checked.")
        os._exit(0)  # the workers and git end when their pipes close

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()
    deadline = time.monotonic() + seconds * _SHARE_FOR_WORK
    try:
        event = read_event(host, b"" if sys.stdin.isatty() else sys.stdin.buffer.read(_MOST_EVENT_BYTES))
        settings = load_settings(flags, os.environ)
        folder = hook_folder(settings.index_dir) / key_of(event.conversation)
        with open_conversation(folder) as conversation:
            call = _Call(host, flags, settings, event, conversation, folder, deadline)
            text = call.note_start() if event.is_start else call.judge_stop()
        if text:  # only now that it is on record as said
            print(json.dumps(event.answer(text)), flush=True)
    except Exception as error:
        log_problem(flags, f"hook {host}: {_worded(error)}")


def _worded(error: Exception) -> str:
    if isinstance(error, StoppedError):
        return "git did not finish in time."
    if isinstance(error, SyncError):
        return f"{error.reason}. {error.cure}".strip()
    return word_error(error) if isinstance(error, UsageError | OSError) else f"An unexpected error: {error!r}"


@dataclass
class _Call:
    host: str
    flags: Mapping[str, str]
    settings: Settings
    event: Event
    conversation: Conversation
    folder: Path
    """The conversation's, in the cache."""
    deadline: float
    command: str = "acdc-mcp impact --show breaks"
    """The one by which the agent sees the findings that the message has no room for."""

    def note_start(self) -> str:
        """A host sends this event again when it resumes or compacts a conversation. The first one counts."""
        if self.event.conversation and self.conversation.started_at is None:
            self.conversation.started_at = int(time.time())
            for checkout in self._checkouts():
                key, now = key_of(checkout.top), State.of(checkout, self._budget())
                self.conversation.starts[key] = starting_point.remember(checkout, now, self.folder / key)
                self.conversation.checked[key] = now.digest()
        return ""

    def judge_stop(self) -> str:
        """What the agent is to be told, if anything."""
        conversation, event = self.conversation, self.event
        was_just_held = event.follow_ups not in (0, conversation.follow_ups)
        conversation.follow_ups = event.follow_ups
        findings: list[Finding] = []
        if not (event.must_stop or was_just_held or conversation.times_held >= _MOST_TIMES_HELD):
            findings = list(self._new_findings())
        conversation.times_held = conversation.times_held + 1 if findings else 0
        return message(findings, self.command) if findings else ""

    def _checkouts(self) -> list[Checkout]:
        tops = (checkout_around(folder.resolve()) for folder in self.event.folders if folder.is_dir())
        return [Checkout(top, top, top / ".git") for top in dict.fromkeys(tops) if top]

    def _new_findings(self) -> Iterator[Finding]:
        checkouts = self._checkouts()
        if not checkouts:
            self._log(", ".join(map(str, self.event.folders)), "It is in no project's git checkout.")
        told = set(self.conversation.told)
        for checkout in checkouts:
            try:
                findings = self._check(checkout)
            except Exception as error:  # the other checkouts of the conversation still get their check
                self._log(checkout.top, _worded(error))
                continue
            for finding in findings:
                if (key := key_of(*finding.identity)) not in told:
                    told.add(key)
                    self.conversation.told.append(key)
                    yield finding

    def _check(self, checkout: Checkout) -> list[Finding]:
        conversation, key = self.conversation, key_of(checkout.top)
        now, start = State.of(checkout, self._budget()), conversation.starts.get(key)
        if now.digest() and now.digest() == conversation.checked.get(key):
            return []
        base = starting_point.Base(now.commit)
        if conversation.started_at is not None:
            base = starting_point.base_of(checkout, now, start, conversation.started_at)
        if base.commit == now.commit and not now.stamps and not (start and start.stamps):
            return []
        from acdc_mcp.terminal.hook.check import quick_check

        with ExitStack() as stack:
            commit, objects = base.commit, None
            if (start and start.stamps) or (now.commit and not commit):
                states = (start or State("", {}), now, self.folder / key, self._budget())
                commit, objects = stack.enter_context(starting_point.starting_commit(checkout, commit, *states))
            reply, names = quick_check(self.settings, checkout, commit, objects, self.deadline)
        data = reply.data()
        if data["finished"]:
            conversation.checked[key] = now.digest()
        else:
            self._log(checkout.top, reply.headline)
        if base.commit not in ("", now.commit):
            self.command = f"acdc-mcp impact --show breaks --base {base.commit[:12]}"
        # A path is from the top of the checkout only where the agent stands there.
        is_at_top = [folder.resolve() for folder in self.event.folders] == [checkout.top]
        prefixes = {str(name): "" if is_at_top and it == checkout.top else f"{it}/" for it, name in names.items()}
        # What merged commits left behind is not the agent's. They built, so a break comes from the merge or the agent.
        return [each for each in findings_in(data, prefixes) if each.is_break or not base.has_merge]

    def _budget(self) -> Budget:
        return Budget(self.deadline - time.monotonic())

    def _log(self, folder: object, problem: str) -> None:
        log_problem(self.flags, f"hook {self.host} in {folder}: {problem}")
