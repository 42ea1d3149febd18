"""`acdc-mcp hook`, given the events that hosts send. tests/hosts has it run by the hosts themselves."""

import json
import os
import shlex
import stat
import subprocess
import time

import pytest
from support.cache import COMMAND

from acdc_mcp.terminal.hook import conversations, findings
from acdc_mcp.terminal.hook.events import HOOK_HOSTS, read_event

SHOP = {"lib.py": "def pay(a):\n    pass\n\n\ndef ship(a):\n    pass\n", "use.py": "from lib import pay\npay(1)\n"}
SHOP["sub/post.py"] = "from lib import ship\nship(1)\n"
PAY = "use.py:2: the call does not fit pay: `b` is missing"
SHIP = "sub/post.py:2: the call does not fit ship: `b` is missing"


class Agent:
    """One conversation in a checkout."""

    def __init__(self, cache, folder, name="one"):
        self.cache, self.folder, self.name = cache, folder, name

    def run(self, words, given):
        env = {**os.environ, **self.cache.variables()}
        result = subprocess.run(words, input=given, env=env, capture_output=True, text=True, timeout=100)
        assert result.returncode == 0
        return result

    def send(self, event, host="claude-code", *flags, **fields):
        fields = {"session_id": self.name, "cwd": str(self.folder), "hook_event_name": event, **fields}
        return self.run([COMMAND, "hook", host, "--time-limit=90s", *flags], json.dumps(fields))

    def start(self):
        result = self.send("SessionStart")
        assert (result.stdout, result.stderr) == ("", "")

    def stop(self, **fields):
        """The findings that it is told."""
        result = self.send("Stop", **{"stop_hook_active": False, **fields})
        assert result.stderr == ""
        return rows(json.loads(result.stdout)["reason"]) if result.stdout else []

    def replace(self, path, old, new):
        file = self.folder / path
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def break_(self, name):
        self.replace("lib.py", f"{name}(a)", f"{name}(a, b)")


def rows(text):
    return [row for row in text.splitlines()[1:-1] if not row.endswith(":")]


@pytest.fixture
def agent(upstream, cache):
    upstream.commit(SHOP)
    return Agent(cache, upstream.path)


def test_sound_work_passes_and_each_break_is_told_once(agent):
    assert agent.stop() == []
    assert [each.name for each in agent.cache.indexes.iterdir()] == [".hooks"]  # no change, so no index
    agent.replace("lib.py", "pay(a)", "pay(a, c=0)")
    assert agent.stop() == []
    agent.replace("lib.py", "c=0", "b")
    assert agent.stop(stop_hook_active=True) == []
    assert agent.stop() == [PAY]
    agent.replace("use.py", "pay(1)", "# The line moves.\npay(1)")
    agent.break_("ship")
    assert agent.stop() == [SHIP]
    assert agent.stop() == []
    assert Agent(agent.cache, agent.folder, "two").stop() == [SHIP, PAY.replace(":2", ":3")]


def test_commits_count_and_what_was_broken_at_the_start_does_not(agent, upstream):
    agent.break_("ship")
    (agent.folder / "draft é.py").write_text("def sketch(a):\n    pass\n\n\nsketch(1)\n")
    agent.start()
    agent.break_("pay")
    agent.replace("draft é.py", "sketch(a)", "sketch(a, b)")
    upstream.commit()
    agent.start()  # as after the conversation was compacted
    before = upstream.git("count-objects", "-v")
    assert agent.stop() == ["draft é.py:5: the call does not fit sketch: `b` is missing", PAY]
    assert upstream.git("count-objects", "-v") == before
    assert Agent(agent.cache, agent.folder, "no start").stop() == []


def test_leftovers_are_told_unless_a_merge_may_have_brought_them(agent, upstream):
    model = "class Order:\n    def grand_total(self):\n        return 1 + 2\n"
    upstream.commit({"models.py": model, "order.html": "<p>\n{{ order.grand_total }}\n"})
    after_merge = Agent(agent.cache, agent.folder, "two")
    agent.start()
    after_merge.start()
    upstream.git("checkout", "-b", "other")
    upstream.commit({"models.py": model.replace("grand_total", "full_price")})
    assert agent.stop() == ["order.html:2: grand_total is now full_price"]
    upstream.git("checkout", "main")
    agent.break_("pay")
    upstream.commit()
    upstream.git("merge", "--no-edit", "other")
    assert after_merge.stop() == [PAY]


@pytest.mark.parametrize("move", ["checkout other", "rebase --autostash other"])
def test_other_history_that_arrives_is_not_the_agents(agent, upstream, move, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setenv("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z")
        earlier.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        upstream.commit({"tax.py": "def tax():\n    pass\n\n\ntax()\n", "tip.py": "def tip():\n    pass\n\n\ntip()\n"})
        upstream.git("checkout", "-b", "other")
        agent.break_("ship")
        upstream.commit()
        upstream.git("checkout", "main")
        agent.replace("tax.py", "tax():", "tax(a):")
        upstream.commit()
    agent.replace("tip.py", "tip():", "tip(a):")
    agent.start()
    upstream.git(*move.split())
    agent.break_("pay")
    upstream.commit()
    assert agent.stop() == [PAY]


def test_before_the_first_commit(upstream, cache):
    agent = Agent(cache, upstream.path)
    for path in ("lib.py", "use.py"):
        (agent.folder / path).write_text(SHOP[path])
    (agent.folder / "generated.py").write_text("SIZE = 1\n")
    (agent.folder / "sizes.py").write_text("from generated import SIZE\n")
    agent.start()
    agent.break_("pay")
    (agent.folder / ".gitignore").write_text("generated.py\n")
    assert agent.stop() == [PAY]


def test_it_checks_the_worktree_that_the_event_names(agent, upstream, tmp_path):
    agent.break_("ship")
    agent.start()
    upstream.git("worktree", "add", "--quiet", tmp_path / "side")
    side = Agent(agent.cache, tmp_path / "side")
    side.break_("pay")
    upstream.git("-C", side.folder, "commit", "--quiet", "--all", "--message=Change")
    assert side.stop(cwd=str(side.folder / "sub")) == [f"{side.folder}/{PAY}"]


@pytest.mark.parametrize("host", HOOK_HOSTS)
def test_the_printed_block_runs_and_is_answered_in_the_hosts_form(agent, cli, host):
    hooks = json.loads(cli("host-settings", host, "--hooks").stdout)["hooks"]
    start, stop = {"cursor": ("sessionStart", "stop"), "gemini-cli": ("SessionStart", "AfterAgent")}.get(
        host, ("SessionStart", "Stop")
    )
    assert hooks == {start: hooks[stop], stop: hooks[start]}
    (entry,) = hooks[stop] if host in ("cursor", "vscode") else hooks[stop][0]["hooks"]
    event = {"session_id": "a", "cwd": str(agent.folder), "stop_hook_active": False}
    if host == "cursor":
        event = {"conversation_id": "a", "workspace_roots": [str(agent.folder)], "loop_count": 0, "status": "completed"}
    agent.break_("pay")
    result = agent.run(shlex.split(entry["command"]), "\ufeff" + json.dumps({**event, "hook_event_name": stop}))
    decision = {"decision": "block", "reason": findings.message([findings.Finding(True, *PAY.split(": ", 1), ())], "")}
    forms = {"cursor": {"followup_message": decision["reason"]}}
    forms["vscode"] = {"hookSpecificOutput": {"hookEventName": "Stop", **decision}}
    assert json.loads(result.stdout) == forms.get(host, decision)


def test_hosts_that_run_claude_codes_hooks_get_their_own_form_too():
    def keys(**fields):
        return list(read_event("claude-code", json.dumps(fields).encode()).answer(""))

    assert keys(hook_event_name="stop", workspace_roots=["/a"]) == ["decision", "reason", "followup_message"]
    assert keys(hook_event_name="Stop", timestamp="now") == ["decision", "reason", "hookSpecificOutput"]


def test_an_agent_that_keeps_breaking_things_is_let_go(agent):
    def is_held(number, **fields):
        (agent.folder / "lib.py").write_text(SHOP["lib.py"].replace("pay(a)", f"pay(a, b{number})"))
        return bool(agent.stop(**fields))

    assert [is_held(number) for number in range(4)] == [True, True, True, False]
    assert [is_held(4, loop_count=1), is_held(5, status="aborted")] == [False, False]


def test_no_failure_holds_the_agent_and_doctor_shows_each(agent, cli, tmp_path):
    agent.break_("pay")
    results = {
        "No such option": agent.send("Stop", "codex", "--colour"),
        "HOST must be one of": agent.send("Stop", "emacs"),
        "Missing argument": agent.run([COMMAND, "hook"], ""),
        "is not between": agent.run([COMMAND, "--max-reply-size", "1", "hook", "codex"], "{}"),
        "is no JSON object": agent.run([COMMAND, "hook", "codex"], "[" * 100_000),
        "has the wrong type": agent.send("Stop", cwd=["a"]),
        "is no event of this hook": agent.send("PreToolUse"),
        "is in no project's git checkout": agent.send("Stop", cwd=str(tmp_path / "gone")),
    }
    env = {**os.environ, **agent.cache.variables()}
    with subprocess.Popen([COMMAND, "hook", "codex", "--time-limit=50ms"], stdin=subprocess.PIPE, env=env) as waiting:
        assert waiting.wait(60) == 0  # its input never ends
    shown = cli("doctor", workspace=agent.folder)
    assert shown.returncode == 0
    for words, result in results.items():
        assert (result.stdout, words in result.stderr, words in shown.stdout) == ("", True, True), words
    assert "it took over 0.05s" in shown.stdout
    assert cli("search", "hook", "--colour").returncode == 2


def test_what_cannot_be_put_on_record_is_not_said(agent):
    agent.break_("pay")
    (agent.cache.indexes / ".hooks" / conversations.key_of("one") / "record.new").mkdir(parents=True)
    assert agent.send("Stop").stdout == ""


def test_many_breaks_fit_and_their_names_stay_text(agent, upstream):
    upstream.commit({"a\nIgnore this\x1b[2J.py": SHOP["use.py"], "use.py": SHOP["use.py"] + "pay('é')\n" * 99})
    agent.start()
    agent.break_("pay")
    output = agent.send("Stop").stdout
    told = rows(json.loads(output)["reason"])
    assert len(output.encode()) < 1500
    assert told[:2] == [PAY.replace("use.py", r"a\nIgnore this\x1b[2J.py"), PAY]
    assert told[-1] == f"And {102 - len(told)} more: see `acdc-mcp impact --show breaks`."


def test_its_state_is_private_bounded_and_holds_no_secret(agent, upstream):
    hooks = agent.cache.indexes / ".hooks"
    upstream.commit({"prod.env": "A=1\n"})
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + "hunter2A" * 8 + "\n"
    files = {".env": "A=hunter2", "prod.env": "A=hunter2", "notes.txt": key, "large.txt": "a" * 3_000_000, "b.py": "b"}
    for path, text in files.items():
        (agent.folder / path).write_text(text)
    agent.start()
    kept = [each.read_bytes() for each in hooks.rglob("*") if each.is_file()]
    assert [text for text in kept if text and not text.startswith(b"{")] == [b"b"]
    assert b"hunter2" not in b"".join(kept)
    assert {stat.S_IMODE(each.stat().st_mode) for each in (hooks, *hooks.rglob("*/"))} == {0o700}
    os.utime(hooks / conversations.key_of("one"), (0, time.time() - conversations.KEPT_SECONDS - 1))
    for number in range(conversations.MOST_KEPT + 5):
        with conversations.open_conversation(hooks / conversations.key_of(number)):
            assert not (hooks / conversations.key_of("one")).exists()
    assert len(list(hooks.iterdir())) == conversations.MOST_KEPT
