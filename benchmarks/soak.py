"""Instances search while upstream changes and leaders are killed: python -m benchmarks.soak

Every commit writes its number into each of a fixed count of files, so a reply that mixes two commits, lacks a file or
goes back in time gives itself away. Meanwhile a workspace is edited and asked what that breaks, old versions are asked
for, packages are downloaded, and a repository comes and goes in a listed folder. The hook checks the same workspace,
through the same cache.
Two instances are never killed, and their memory and descriptors are watched.
Prints one JSON object, and exits 1 if a promise was broken or the goals were not reached in time. Linux only.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from acdc_mcp.sync.prune import disk_use
from benchmarks.client import PRODUCT, Client, cache_flags

REPOSITORIES = 3
STAMPED_FILES = 8
RESTING_FILES = 60
PACKAGE_VERSIONS = 40
SPARED_INSTANCES = 2
VISITOR = "visitor"
PATIENCE = 90
MOST_FAULTS = 10
ROUNDS_A_CONVERSATION = 20
SLACK = {"memory": 16 << 20, "descriptors": 8, "disk": 4 << 20}
"""How far the last quarter's median may lie above the second quarter's."""


def git(path, *arguments):
    settings = ["-c", "user.name=Soak", "-c", "user.email=soak@example.invalid", "-c", "gc.auto=0"]
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *settings, *arguments], cwd=path, env=env, check=True, capture_output=True)


class Upstream:
    def __init__(self, path, seed):
        self.path = path
        self.version = 0
        self._random = random.Random(seed)
        path.mkdir()
        git(self.path, "init", "--initial-branch=main")
        for number in range(RESTING_FILES):
            (path / f"resting{number}.txt").write_text(self._noise())
        self.commit()

    def _noise(self):
        return self._random.randbytes(3000).hex(" ", 4).replace("0 ", "0\n")

    def commit(self):
        """Edits, adds and deletes files, and now and then rewrites history."""
        self.version += 1
        for old in self.path.glob("stamped*"):
            old.unlink()
        for number in self._random.sample(range(2 * STAMPED_FILES), STAMPED_FILES):
            (self.path / f"stamped{number}.txt").write_text(f"soakstamp {self.version}\n{self._noise()}")
        (self.path / f"resting{self._random.randrange(RESTING_FILES)}.txt").write_text(self._noise())
        git(self.path, "add", "--all")
        git(self.path, "commit", "--message=Change", *["--amend"] * (self.version > 1 and self._random.random() < 0.3))
        git(self.path, "tag", f"v{self.version}.0.0")
        self.released = self.version


class Workspace:
    """One file says how often it has been edited. Another's edit breaks one call, and so does any upgrade of `till`."""

    def __init__(self, path):
        self.path = path
        self.edits = 0
        self.index = path.with_name("index")
        site = ".venv/lib/python3.11/site-packages"
        committed = {"cash.py": "def pay(a): ...\n", "shop.py": "import cash, till\ncash.pay(1)\ntill.ring(1)\n"}
        installed = {f"{site}/{name}": text for name, text in _wheel_files(0, "price").items()}
        for name, text in {**committed, **installed, ".venv/pyvenv.cfg": "", ".gitignore": ".venv\n"}.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_text(text)
        for arguments in (["init"], ["add", "--all"], ["commit", "--message=Start"]):
            git(path, *arguments)
        self._publish()
        self.edit()

    def _publish(self):
        (self.index / "till").mkdir(parents=True)
        names = [f"till-{version}.0-py3-none-any.whl" for version in range(1, PACKAGE_VERSIONS + 1)]
        for version, name in enumerate(names, 1):
            with zipfile.ZipFile(self.index / "till" / name, "w") as wheel:
                for inside, text in _wheel_files(version, f"price, tax{version}").items():
                    wheel.writestr(inside, text)
        (self.index / "till/index.html").write_text("".join(f'<a href="{each}">{each}</a>' for each in names))

    def edit(self):
        edited = {"cash.py": f"def pay(a, b{self.edits}): ...\n", "edited.txt": f"soakedit {self.edits + 1}\n"}
        for name, text in edited.items():
            (self.path.parent / "draft").write_text(text)
            os.replace(self.path.parent / "draft", self.path / name)
        self.edits += 1


def _wheel_files(version, parameters):
    info = f"till-{version}.0.dist-info"
    return {
        "till.py": f"def ring({parameters}): ...\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: till\nVersion: {version}.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "till.py,,\n",
    }


def stamps(reply):
    """The commit numbers that a reply shows, by repository."""
    found = {}
    for repo, version in re.findall(r"^## (.+?): .+\n1: soakstamp (\d+)$", reply, re.MULTILINE):
        found.setdefault(repo, []).append(int(version))
    return found


class Instance(threading.Thread):
    """Searches until the soak ends, and starts its server again after each kill."""

    def __init__(self, soak):
        super().__init__(daemon=True)
        self.client = self.killed = None
        self.searches = self.impact_calls = 0
        self.versions = {}
        self._soak = soak

    def run(self):
        while not self._soak.is_over.is_set():
            try:
                with Client(self._soak.command) as self.client:
                    while not self._soak.is_over.is_set():
                        self._search()
                        time.sleep(self._soak.pause)
            except Exception as error:
                if self.killed is None or self.killed is not self.client:
                    self._soak.faults.append(f"failed call: {error!r}")
                self.client = None

    def _search(self):
        if self.searches % 10 == 9:
            self._read_the_workspace()
        if self.searches % 100 == 20:
            self._search_a_version()
        if self.searches % 25 == 5:
            self._expect_a_break("2: cash.pay(1)", show="breaks" if self.searches % 2 else "all")
        if self.searches % 200 == 60:
            self._expect_a_break("3: till.ring(1)", upgrade=f"till@{1 + self.searches // 200 % PACKAGE_VERSIONS}.0")
        mode = ("ranked", "literal", "regex")[self.searches % 3]
        reply = self.client.call("search_code", query="soakstamp", mode=mode, limit=100, context_lines=0)
        self.searches += 1
        found = stamps(reply)
        is_whole = all(each == each[:1] * STAMPED_FILES for each in found.values())
        if not is_whole or any(found.get(repo, [0])[0] < version for repo, version in self.versions.items()):
            self._soak.faults.append(f"mixed, partial or older reply: {reply}")
        elif re.search(r"(?:repo\d|project) (?:is stale|failed to sync)", reply):
            self._soak.faults.append(f"failed sync: {reply[:600]}")
        self.versions = {repo: each[0] for repo, each in found.items() if not repo.endswith(VISITOR)}

    def _read_the_workspace(self):
        finished = self._soak.workspace.edits
        reply = self.client.call("search_code", query="soakedit", mode="literal", repo="workspace/")
        if int(re.search(r"soakedit (\d+)", reply)[1]) < finished:
            self._soak.faults.append(f"an edit was missed: {reply}")

    def _expect_a_break(self, line, **arguments):
        reply = self.client.call("find_impact", **arguments)
        self.impact_calls += 1
        if "1 certain and 0 possible breaks" not in reply or line not in reply:
            self._soak.faults.append(f"the wrong impact for {arguments}: {reply}")

    def _search_a_version(self):
        version = max(1, self._soak.upstreams[0].released - self.searches % 7)
        reply = self.client.call(
            "search_code", query="soakstamp", mode="literal", context_lines=0, repo=f"repo0@{version}.0.0"
        )
        if list(stamps(reply).values()) != [[version] * STAMPED_FILES]:
            self._soak.faults.append(f"the wrong version for {version}: {reply}")

    def children(self):
        """Only a leader has any."""
        client = self.client
        with suppress(psutil.Error):
            return psutil.Process(client.process.pid).children(recursive=True) if client else []
        return []


def running(processes):
    found = []
    for process in processes:
        with suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def stage_of(children):
    words = set()
    for child in children:
        with suppress(psutil.Error):
            words.update(child.cmdline())
    stages = ("gc", "clone", "pull", "fetch", "cat-file", "ls-tree", "diff", "ls-remote", "acdc_mcp.workers.main")
    return next((stage.rpartition(".")[2] for stage in stages if stage in words), "other")


def wait_until(probe, seconds):
    deadline = time.monotonic() + seconds
    while not probe() and time.monotonic() < deadline:
        time.sleep(0.05)
    return probe()


class Soak:
    def __init__(self, folder, options):
        self.faults = []
        self.is_over = threading.Event()
        self.pause = options.pause
        self._options = options
        self._cache = folder / "cache"
        self._random = random.Random(options.seed)
        (folder / "acme").mkdir()
        self.upstreams = [Upstream(folder / f"acme/repo{n}", options.seed + n) for n in range(REPOSITORIES)]
        self.workspace = Workspace(folder / "project")
        self._visitor = Upstream(folder / VISITOR, options.seed).path
        flags = [*cache_flags(self._cache, [folder / "acme/*"]), f"--workspace={self.workspace.path}"]
        self.command = [*PRODUCT, *flags, "--git-repos-update-interval=1s", "--max-reply-size=100000"]
        self.command.append("--standard-libraries=false")
        os.environ.update(dict.fromkeys(("PIP_INDEX_URL", "UV_DEFAULT_INDEX"), self.workspace.index.as_uri()))
        self._instances = [Instance(self) for _ in range(options.instances)]
        self._kills = Counter()
        self._conversations = 0
        self._started = time.monotonic()
        self._samples = {name: [] for name in SLACK}

    def run(self):
        for instance in self._instances:
            instance.start()
        while not (self._has_reached_goals() or self._must_give_up()):
            self._random.choice(self.upstreams).commit()
            self.workspace.edit()
            if self._random.random() < 0.1:
                self._move_the_visitor()
            if self.workspace.edits % ROUNDS_A_CONVERSATION == 2:
                self._converse()
            for _ in range(8):
                self._kill_a_leader()
            self._sample()
            time.sleep(self._options.rest)
        self._finish()
        return {
            "seconds": round(self._seconds()),
            "cpu_seconds": round(sum(os.times()[:4])),
            "searches": self._searches(),
            "commits": sum(each.version for each in self.upstreams),
            "edits": self.workspace.edits,
            "impact_calls": sum(each.impact_calls for each in self._instances),
            "hook_conversations": self._conversations,
            "kills": self._kills.total(),
            "kills_by_stage": dict(self._kills),
            "versions_kept": len(list(self._cache.glob("clones/.versions/[!.]*/.git"))),
            "bundles_kept": len(list(self._cache.glob("indexes/.bundles/[!.]*"))),
            "medians_by_quarter": self._trends(),
            "faults": self.faults[:MOST_FAULTS],
        }

    def _converse(self):
        """The hook tells of the break once, unless the break was already there when the conversation began."""
        self._conversations += 1
        if self._conversations % 2:
            events = [("Stop", True), ("Stop", False)]
        else:
            events = [("SessionStart", False), ("Stop", False)]
        for name, must_speak in events:
            event = {"session_id": str(self._conversations), "cwd": str(self.workspace.path), "hook_event_name": name}
            command = [*self.command, "hook", "claude-code", f"--time-limit={PATIENCE}s"]
            result = subprocess.run(command, input=json.dumps(event), capture_output=True, text=True)
            is_right = "shop.py:2: " in result.stdout if must_speak else not result.stdout
            if not is_right or result.returncode or result.stderr:
                self.faults.append(f"the wrong answer from the hook to {event}: {result.stdout}{result.stderr}")

    def _move_the_visitor(self):
        """It joins the organisation, or leaves it."""
        link = self.upstreams[0].path.with_name(VISITOR)
        link.unlink() if link.is_symlink() else link.symlink_to(self._visitor)

    def _searches(self):
        return sum(each.searches for each in self._instances)

    def _seconds(self):
        return time.monotonic() - self._started

    def _has_reached_goals(self):
        goals = self._options
        has_lasted = self._seconds() >= 60 * goals.minutes
        return has_lasted and self._kills.total() >= goals.kills and self._searches() >= goals.searches

    def _must_give_up(self):
        return len(self.faults) >= MOST_FAULTS or self._seconds() > 60 * self._options.minutes + self._options.seconds

    def _kill_a_leader(self):
        time.sleep(self._random.uniform(0, 0.1))
        for instance in self._instances[SPARED_INSTANCES:]:
            client, children = instance.client, instance.children()
            stage = stage_of(children)
            # A leader spends much of its time starting a worker, and the other stages are the delicate ones.
            if children and (stage != "worker" or self._random.random() < 0.05):
                instance.killed = client
                client.process.kill()
                self._kills[stage] += 1
                if not wait_until(lambda children=children: not running(children), 10):
                    self.faults.append(f"orphans of a killed leader: {running(children)}")
                return

    def _sample(self):
        spared = [each.client for each in self._instances[:SPARED_INSTANCES] if each.client and each.versions]
        if len(spared) == SPARED_INSTANCES:
            self._samples["memory"].append(max(each.private_bytes() for each in spared))
            self._samples["descriptors"].append(max(psutil.Process(each.process.pid).num_fds() for each in spared))
            # Versions, and the bundles of their indexes, have limits by count, which a short run does not reach.
            counted = [*self._cache.glob("*/.versions"), *self._cache.glob("*/.bundles")]
            self._samples["disk"].append(disk_use(self._cache) - sum(map(disk_use, counted)))

    def _finish(self):
        if not (self.faults or self._has_reached_goals()):
            self.faults.append("the goals were not reached in time")
        last = {str(each.path).lstrip("/"): each.version for each in self.upstreams}
        if not wait_until(lambda: all(each.versions == last for each in self._instances), PATIENCE):
            self.faults.append("the last commits did not reach every instance")
        self.is_over.set()
        for instance in self._instances:
            instance.join(PATIENCE)
            if instance.is_alive():
                self.faults.append("an instance hangs")
                if client := instance.client:
                    client.process.kill()
        if not wait_until(lambda: not self._leftovers(), 10):
            self.faults.append(f"orphans at the end: {self._leftovers()}")

    def _leftovers(self):
        every = psutil.process_iter(["cmdline"])
        return running(each for each in every if str(self._cache) in " ".join(each.info["cmdline"] or []))

    def _trends(self):
        """The first quarter is left out of the verdict, since caches are still filling then."""
        trends = {}
        for name, samples in self._samples.items():
            if size := len(samples) // 4:
                trends[name] = [int(statistics.median(samples[n * size : (n + 1) * size])) for n in range(4)]
                if trends[name][3] > trends[name][1] + SLACK[name]:
                    self.faults.append(f"{name} grows")
        return trends


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--instances", type=int, default=8)
    parser.add_argument("--kills", type=int, default=200, help="Goal.")
    parser.add_argument("--searches", type=int, default=50_000, help="Goal.")
    parser.add_argument("--minutes", type=float, default=0, help="Goal.")
    parser.add_argument("--seconds", type=float, default=1800, help="How long after those minutes to give up.")
    parser.add_argument("--pause", type=float, default=0, help="Seconds between searches. It leaves time for restarts.")
    parser.add_argument("--rest", type=float, default=0, help="Seconds between commits, and between edits.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="acdc-soak-") as folder:
        report = Soak(Path(folder).resolve(), options).run()
    print(json.dumps(report, indent=1))
    return int(bool(report["faults"]))


if __name__ == "__main__":
    sys.exit(main())
