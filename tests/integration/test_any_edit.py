"""No edit of a file, in any language or prose format, makes a tool raise."""

import json
import math
import os
import random
import re
from contextlib import suppress
from textwrap import dedent

import pytest
from integration import test_resolve_go, test_resolve_java, test_resolve_others, test_resolve_python
from integration import test_resolve_typescript as test_resolve_scripts
from support import Cache, Upstream
from support.library import new_call, running_library
from unit import test_symbols

from acdc_mcp.errors import UsageError
from acdc_mcp.languages import all_languages, language_of
from acdc_mcp.settings import load_settings
from acdc_mcp.tools import TOOLS

CELL = {"cell_type": "code", "source": ["def cell(a):\n", "    return a\n"], "outputs": []}
FILES = {f"outlined/{path}": dedent(text) for path, (text, _) in test_symbols.FILES.items()}
FILES["a.cpp"] = FILES["outlined/cpp.h"]
FILES["app.properties"] = "# The shop\nshop.name=Corner\nshop.opens-at: 9\n"
FILES["book.ipynb"] = json.dumps({"cells": [CELL], "metadata": {}, "nbformat": 4}, indent=1)
for module in (test_resolve_go, test_resolve_java, test_resolve_others, test_resolve_python, test_resolve_scripts):
    FILES |= {f"{module.__name__.rpartition('_')[2]}/{path}": text for path, text in module.FILES.items()}
BY_LANGUAGE = {name: [path for path in FILES if language_of(path) == name] for name in all_languages()}
BY_LANGUAGE["other"] = [path for path in FILES if language_of(path) is None]

TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
INSERTS = [*"(){}[]<>,;:.=\"'`#\\\n\t\r@$*é\0\ufeff", "extra, ", "#", "/*", "'''", "\n=====\n", "\n<<<<<<< HEAD\n"]


def edited(text, chance):
    """An edit by lines, by tokens, or of a signature, as a person makes them and leaves them half done."""
    parts = text.splitlines(keepends=True) if chance.random() < 0.4 else TOKEN.findall(text)
    if not parts:
        return "x"
    at, other = chance.randrange(len(parts)), chance.randrange(len(parts))
    match chance.randrange(9):
        case 0:
            del parts[at : at + chance.choice([1, 1, 5, 1000])]
        case 1:
            parts.insert(at, parts[chance.choice([at, other])])
        case 2:
            parts[at], parts[other] = parts[other], parts[at]
        case 3:
            parts.insert(at, chance.choice(INSERTS))
        case 4:
            word = chance.choice(re.findall(r"\w+", text) or ["x"])
            return re.sub(rf"\b{word}\b", chance.choice([f"{word}_new", "é", ""]), text, count=chance.randrange(2))
        case 5:
            return re.sub(r"\(", lambda _: chance.choice(["(", "(", "(extra, "]), text)
        case 6:
            return re.sub(r"\([^()\n]*\)", lambda it: chance.choice([it[0], it[0], "()", ""]), text)
        case 7:
            return re.sub(r"(?m)^(?=[#\s=-])(.)", lambda it: it[1] * chance.randrange(3), text)
        case 8:
            return chance.choice(["", text.replace("\n", "\r\n"), text.replace("\n", " "), text.upper()])
    return "".join(parts)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    upstream = Upstream(tmp_path_factory.mktemp("edits") / "all")
    first = upstream.commit(FILES)
    with Cache(upstream.path.with_name("cache")) as cache:
        flags = {"workspace": str(upstream.path), "workspace_dependencies": "false"}
        with running_library(load_settings(flags, cache.variables())) as library:
            yield upstream, first, library


def test_every_language_has_a_file_to_edit():
    assert [language for language, paths in BY_LANGUAGE.items() if not paths] == []


@pytest.mark.parametrize("seed", range(2 * int(os.environ.get("FUZZ_TIMES", 1))))
def test_no_edit_makes_a_tool_raise(project, seed):
    """Each seed edits, moves or deletes a file of every language."""
    (upstream, first, library), chance = project, random.Random(seed)

    def ask(tool, **arguments):
        reply = TOOLS[tool].check(arguments).answer(new_call(library, math.inf))
        assert reply.text().encode() and json.dumps(reply.data())

    def ask_about(tool, **arguments):
        with suppress(UsageError):  # the file or the name may be gone
            ask(tool, **arguments)

    upstream.git("reset", "--quiet", "--hard", first)
    upstream.git("clean", "-fdq")
    paths = [chance.choice(each) for each in BY_LANGUAGE.values()]
    for path in paths:
        file, text, fate = upstream.path / path, FILES[path], chance.random()
        for _ in range(chance.choice([1, 1, 3])):
            text = edited(text, chance)
        file.unlink()
        if fate > 0.05:
            (file if fate > 0.15 else file.with_stem("moved")).write_bytes(text.encode())
    ask("find_impact")
    ask("compare_versions", output="diff")
    for offset in range(0, len(paths), 8):
        ask("compare_versions", offset=offset)
    upstream.commit()
    for path in chance.sample(paths, 8):
        name = chance.choice(re.findall(r"(\w+) ?[({]", FILES[path]) or re.findall(r"\w+", FILES[path]) or ["x"])
        ask("search_code", query=name)
        ask_about("list_files", path=path)
        ask_about("read_file", path=path, symbol=name)
        ask_about("find_symbol", name=name, show=chance.choice(["references", "callers", "callees", "implementations"]))
        ask_about("find_impact", symbol=name)
        ask_about("compare_versions", head="HEAD", path=path, symbol=name)
        ask_about("search_history", path=path, symbol=name)
