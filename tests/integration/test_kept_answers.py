"""A server keeps what it has resolved. After any edits, it must answer as one that has kept nothing."""

import math
import os
import random
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from integration.test_any_edit import edited
from integration.test_impact_rules import states_of
from support.library import ask, new_call, running_library

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.library.request import Request
from acdc_mcp.navigation.states import forget_states
from acdc_mcp.settings import load_settings
from acdc_mcp.tools import TOOLS

FIXTURES = Path(__file__).parents[1] / "fixtures"
PATHS = sorted([*FIXTURES.glob("breaks/*.txt"), *FIXTURES.glob("frameworks/*.txt")])
SEEDS = range(int(os.environ.get("FUZZ_TIMES", 1)))
STEPS = 4


def next_files(files, before, after, chance):
    """A third of the files take either state of the fixture, and a few are edited at random or deleted."""
    paths = sorted({*before, *after})
    files = files | {path: chance.choice([before, after]).get(path) for path in chance.sample(paths, len(paths) // 3)}
    for path in chance.sample(paths, 1 + len(paths) // 10):
        files[path] = files.get(path) and edited(files[path], chance)
    return files


class ShortBudget(Budget):
    """Its time is up once it has been asked so many times."""

    def __init__(self, looks):
        super().__init__()
        self.looks = looks

    def is_spent(self):
        self.looks -= 1
        self.is_cancelled = self.looks < 0
        return super().is_spent()


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).unlink(missing_ok=True)
        if text:
            (folder / path).write_bytes(text.encode())


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("fixture", PATHS, ids=lambda each: f"{each.parent.name}-{each.stem}")
def test_a_warm_answer_is_the_cold_one(cache, upstream, fixture, seed):
    (before, after), chance = states_of(fixture), random.Random(seed)
    names = sorted({name for text in before.values() for name in re.findall(r"(\w+) ?[({]", text)})
    steps, files = [], before
    for _ in range(STEPS):
        files = next_files(files, before, after, chance)
        steps.append((files, chance.sample(names, 2), chance.random() < 0.3))
    first = upstream.commit(before)
    flags = {"workspace": str(upstream.path), "workspace_dependencies": "false"}

    def answers(library, prepare):
        upstream.git("reset", "--quiet", "--hard", first)
        upstream.git("clean", "-fdq")
        for files, names, is_committed in steps:
            write(upstream.path, files)
            questions = [("find_symbol", {"name": each, "show": "references"}) for each in names]
            for tool, arguments in [("find_impact", {}), *questions, ("find_impact", {"symbol": names[0]})]:
                prepare()
                with suppress(UsageError):  # the name may be gone
                    yield TOOLS[tool].check(arguments).answer(new_call(library, math.inf)).data()
            if is_committed:
                upstream.git("add", "--all")
                upstream.git("commit", "--quiet", "--allow-empty", "--message=Go on")

    with running_library(load_settings(flags, cache.variables())) as library:

        def run_out_of_time():
            if chance.random() < 0.3:
                budget = ShortBudget(2 ** chance.uniform(5, 11))
                with suppress(UsageError):
                    TOOLS["find_impact"].check({}).answer(Request(library, budget, math.inf))

        warm, cold = list(answers(library, run_out_of_time)), list(answers(library, forget_states))
    assert len(cold) > STEPS
    assert warm == cold


HEIRS = {
    "top.ts": "export class Top { run() {} }\n",
    "middle.ts": "import { Top } from './top';\nexport class Middle extends Top {}\n",
    "low.ts": "import { Middle } from './middle';\nexport class Low extends Middle { run() {} }\n",
    "user.ts": "import { Top } from './top';\nexport function start(top: Top) { top.run(); }\n",
}
OVERLOADS = {
    "Base.java": "class Base { void put(String a) {} }\n",
    "Heir.java": "class Heir extends Base { void put(int a, int b) {} }\n",
    "User.java": 'class User { void fill(Heir heir) { heir.put("x"); } }\n',
}


@pytest.mark.parametrize(
    ("files", "edit", "name", "user", "is_used"),
    [
        (HEIRS, {"middle.ts": "export class Middle {}\n"}, "Low.run", "user.ts", False),
        (OVERLOADS, {"Base.java": "class Base { void put(String b) {} }\n"}, "Base.put", "User.java", True),
    ],
    ids=["a class in between", "an inherited overload"],
)
def test_an_edit_of_a_third_file_is_seen(cache, upstream, files, edit, name, user, is_used):
    upstream.commit(files)
    flags = {"workspace": str(upstream.path), "workspace_dependencies": "false"}
    with running_library(load_settings(flags, cache.variables())) as library:
        callers = partial(ask, library, "find_symbol", math.inf, name=name, show="callers")
        assert user in callers()
        write(upstream.path, edit)
        warm = callers()
        forget_states()
        assert warm == callers()
    assert (user in warm) == is_used
