"""`impact` exits 0 only if all that could hold a break was read, and 1 only if a line certainly breaks."""

import json
import math
import os
import shutil
import subprocess
from contextlib import ExitStack
from dataclasses import replace

import pytest
from support.cache import COMMAND
from support.library import new_call, running_library

from acdc_mcp.analysis import unread
from acdc_mcp.settings import load_settings
from acdc_mcp.tools import TOOLS

PAY, NEW_PAY = "def pay(a):\n    return a\n", "def pay(a, b):\n    return a\n"
CALLER, BYSTANDER = "from lib import pay\n\npay(1)\n", "print(1)\n"
PADDING = "# a line that only makes the file large\n" * 14_000
KEY = "-----BEGIN " + "PRIVATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" * 2 + "\n"


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


@pytest.fixture
def impact(cache):
    """Gives the exit status, the places of the certain breaks, and the paths that were not read."""
    libraries = {}
    with ExitStack() as stack:

        def ask(folder, staged=False, **arguments):
            if folder not in libraries:
                flags = {"workspace": str(folder), "workspace_dependencies": "false"}
                libraries[folder] = stack.enter_context(running_library(load_settings(flags, cache.variables())))
            asked = replace(TOOLS["find_impact"].check(arguments), staged=staged)
            ask.reply = asked.answer(new_call(libraries[folder], math.inf))
            return summary(ask.reply.exit_status, ask.reply.data())

        yield ask


def summary(status, data):
    certain = [f"{each['path']}:{each['line']}" for each in data["breaks"] if each["certain"]]
    return status, certain, [each["path"] for each in data["not_read"]]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"use.py": CALLER + PADDING}, {"lib.py": NEW_PAY}, (1, ["use.py:3"], [])),
        ({"use.py": f"x = '{'x' * 90}'\n" * 6000 + CALLER}, {"lib.py": NEW_PAY}, (1, ["use.py:6003"], [])),
        ({"use.py": BYSTANDER + PADDING}, {"lib.py": NEW_PAY}, (0, [], [])),
        ({"lib.py": PAY + PADDING, "use.py": CALLER}, {"lib.py": NEW_PAY + PADDING}, (1, ["use.py:3"], [])),
        ({"lib.py": PAY + PADDING, "use.py": CALLER}, {"lib.py": PAY + PADDING + BYSTANDER}, (0, [], [])),
        ({"use.py": CALLER}, {"lib.py": PAY + PADDING}, (0, [], [])),
        ({"use.py": CALLER + PADDING * 16}, {"lib.py": NEW_PAY}, (2, [], ["use.py"])),
        ({"use.py": BYSTANDER + PADDING * 16}, {"lib.py": NEW_PAY}, (0, [], [])),
        ({"app.min.js": "function pay(a){};" * 40_000}, {"lib.py": NEW_PAY}, (0, [], [])),
    ],
)
def test_a_large_file_is_read(upstream, impact, before, after, expected):
    upstream.commit({"lib.py": PAY, **before})
    write(upstream.path, after)
    assert impact(upstream.path) == expected
    assert "large" not in "".join(impact.reply.notes)


@pytest.mark.parametrize("room", [1 << 20, -1])
def test_what_a_sparse_checkout_leaves_out_is_read_from_git(upstream, impact, monkeypatch, room):
    monkeypatch.setattr(unread, "_MOST_KEPT_BYTES", room)
    go = {"go.mod": "module ex.com/m\n", "pay/pay.go": "package pay\n\nfunc Pay(a int) {}\n"}
    go["far/use.go"] = 'package far\n\nimport "ex.com/m/pay"\n\nfunc use() { pay.Pay(1) }\n'
    upstream.commit({"lib.py": PAY, "far/use.py": CALLER, "far/other.py": BYSTANDER, **go})
    upstream.git("sparse-checkout", "set", "--sparse-index", "pay")
    assert impact(upstream.path) == (0, [], [])
    write(upstream.path, {"lib.py": NEW_PAY, "pay/pay.go": "package pay\n\nfunc Pay() {}\n"})
    assert impact(upstream.path) == (1, ["far/use.go:5", "far/use.py:3"], [])


def test_what_a_partial_clone_lacks_is_no_pass(upstream, impact, tmp_path):
    base = upstream.commit({"lib.py": PAY, "far/use.py": CALLER, "far/notes.md": "pay\n", "README.md": "old\n"})
    docs = upstream.commit({"lib.py": NEW_PAY})
    upstream.commit({"README.md": "new\n"})
    upstream.git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone"
    upstream.git("clone", "--quiet", "--filter=blob:none", "--sparse", upstream.url, str(clone))
    assert impact(clone, base=docs) == (0, [], [])
    assert impact(clone, base=base) == (2, [], ["lib.py"])
    write(clone, {"lib.py": PAY})
    assert impact(clone) == (2, [], ["far/use.py"])
    assert impact.reply.headline.startswith("This is partial: far/use.py could hold a break and was not read")


def test_what_may_not_be_opened_is_read_from_git_or_is_no_pass(upstream, cache):
    prefix = ["unshare", "--user"] if os.geteuid() == 0 else []  # root ignores permissions
    if prefix and (not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode):
        pytest.skip("root cannot give up its rights here")

    def impact_without(*paths):
        for path in paths:
            (upstream.path / path).chmod(0)
        result = cache.cli("impact", "--json", workspace=upstream.path, prefix=prefix)
        for path in paths:
            (upstream.path / path).chmod(0o755 if (upstream.path / path).is_dir() else 0o644)
        return summary(result.returncode, json.loads(result.stdout))

    upstream.commit({"lib.py": PAY, "use.py": CALLER, "far/use.py": CALLER, "notes.md": "pay\n"})
    write(upstream.path, {"lib.py": NEW_PAY})
    assert impact_without("use.py", "far") == (1, ["far/use.py:3", "use.py:3"], [])
    assert impact_without("lib.py") == (2, [], ["lib.py"])
    upstream.commit({"use.py": BYSTANDER, "far/use.py": BYSTANDER})
    write(upstream.path, {"lib.py": PAY, "new/use.py": CALLER})
    assert impact_without("use.py", "far", "notes.md") == (0, [], [])
    assert impact_without("new") == (2, [], ["new/"])


def test_a_caller_that_git_takes_for_a_binary_file_is_read(upstream, impact):
    use = 'import { pay } from "./lib"\npay("\0")\n'
    upstream.commit({"lib.ts": "export function pay(a: string) {}\n", "use.ts": use, "film.ts": "\0pay(" * 99})
    write(upstream.path, {"lib.ts": "export function pay() {}\n"})
    assert impact(upstream.path) == (1, ["use.ts:2"], [])


def test_a_submodule_that_is_not_checked_out_gets_a_note(upstream, impact):
    commit = upstream.commit({"lib.py": PAY, ".gitmodules": '[submodule "sub"]\n\tpath = sub\n\turl = ../sub\n'})
    (upstream.path / "sub").mkdir()
    upstream.git("update-index", "--add", "--cacheinfo", f"160000,{commit},sub")
    write(upstream.path, {"lib.py": NEW_PAY})
    assert impact(upstream.path) == (0, [], [])
    assert "not checked out, and were not searched: sub." in impact.reply.text()


SOUND = {
    "a.py": "def f(a):\n    return a\n",
    "a.ts": "export function f(a: number) {\n  return a\n}\n",
    "b.tsx": "export const B = () => <p>b</p>\n",
    "a.js": "export function f(a) {\n  return a\n}\n",
    "a.go": "package a\n\nfunc f(a int) int {\n\treturn a\n}\n",
    "A.java": "class A {\n  int f(int a) {\n    return a;\n  }\n}\n",
    "a.rs": "fn f(a: u8) -> u8 {\n    a\n}\n",
    "a.rb": "def f(a)\n  a\nend\n",
    "a.c": "int f(int a) {\n  return a;\n}\n",
    "a.json": "{}\n",
}
CONFLICT = "<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> other\n"


def test_a_new_syntax_error_is_no_pass_in_the_main_languages(upstream, impact):
    upstream.commit({**SOUND, "old.py": "def f(:\n    pass\n", "old.go": "package a\n\nfunc g( {\n}\n"})
    unclosed = {path: f"{text}\nf(1, {{\n" for path, text in SOUND.items()}
    write(upstream.path, unclosed | {"testdata/bad.go": "func (", "new.py": "def f(:\n"})
    main = ["A.java", "a.go", "a.js", "a.py", "a.ts", "b.tsx", "new.py"]
    status, certain, paths = impact(upstream.path)
    assert (status, certain, sorted(paths)) == (2, [], main)
    upstream.git("clean", "-fdq")
    write(upstream.path, SOUND | {"old.py": "x = 1\ndef f(:\n    pass\n", "old.go": "package a\n\n\nfunc g( {\n}\n"})
    write(
        upstream.path, {"flow.js": "// @flow\nfunction f(a: ?number): void {}\n", "newer.py": "type A[T] = list[T]\n"}
    )
    assert impact(upstream.path) == (0, [], [])
    for text in ("def f(a):\nreturn a\n", "def f(a=1, b):\n    return a\n", "def f(a):\n    b = a\n      return b\n"):
        write(upstream.path, {"a.py": text})
        assert impact(upstream.path) == (2, [], ["a.py"])


UNKNOWN_FORMS = {
    "A.java": """\
import module java.base;
class A extends B {
  List<String> names;
  A(int x) { if (x < 0) { x = 0; } super(x); }
  int f(Object o) {
    return switch (o) { case Shape.Circle(final int r) -> r; case B _, C _ -> 1; case final D d -> 2; default -> 0; };
  }
}
""",
    "a.go": """\
package a

func (l List[T]) Map[U any](f func(T) U) List[U] { return nil }

var a, b = new(struct{}{}), new(func() {})
""",
    "a.ts": """\
import defer * as db from "db"
export { data } from "data" with { type: "json" }
export const rows = await db.$queryRaw<Array<{ id: number; at: () => void }>[]>`select 1`
for (await using each of rows) {}
abstract class Shape { static accessor #count = 0; override abstract area(): number }
type Keys = keyof readonly string[]
""",
    "b.tsx": """\
import styled from "styled-components"
const Box = styled.div<{ wide: boolean; n: 1 }>`top: 0`
export const B = () => <p>Q & A, and more.</p>
""",
    "a.js": 'export * from "data" with { type: "json" }\n',
    "a.py": "lazy import json\nclass Box[T: int = int, *Ts = *tuple[int]]: ...\nflat = [*row for row in [[1]]]\n",
}


def test_a_form_that_the_grammar_lacks_is_no_syntax_error_and_hides_none(upstream, impact):
    upstream.commit(SOUND)
    write(upstream.path, UNKNOWN_FORMS)
    assert impact(upstream.path) == (0, [], [])
    assert "may break anything: A.java, a.go, a.js, a.py, a.ts, b.tsx." in impact.reply.text()
    write(upstream.path, {path: f"{text}\nf(1, {{\n" for path, text in UNKNOWN_FORMS.items()})
    status, certain, paths = impact(upstream.path)
    assert (status, certain, set(paths)) == (2, [], set(UNKNOWN_FORMS))


def test_conflict_markers_are_a_certain_break_except_as_text(upstream, impact):
    upstream.commit(SOUND)
    write(upstream.path, {"a.py": f'SAMPLE = """\n{CONFLICT}"""\n', "a.ts": f"`\n{CONFLICT}`\n", "a.md": CONFLICT})
    assert impact(upstream.path) == (0, [], [])
    write(upstream.path, {path: text + CONFLICT for path, text in SOUND.items()})
    status, certain, _ = impact(upstream.path)
    assert (status, set(certain)) == (1, {f"{path}:{len(text.splitlines()) + 1}" for path, text in SOUND.items()})


def test_a_withheld_file_is_not_taken_for_deleted(upstream, impact):
    go = {"go.mod": "module m\n", "a.go": "package a\n\nfunc sign() {}\n", "b.go": "package a\n\nfunc b() { sign() }\n"}
    upstream.commit({"lib.py": PAY, "use.py": CALLER, **go})
    write(upstream.path, {"keys.py": f'KEY = """{KEY}"""\n'})
    assert impact(upstream.path) == (0, [], [])
    write(upstream.path, {"keys.py": f'KEY = """{KEY}"""\n{PAY}', "lib.py": "from keys import *\n"})
    write(upstream.path, {"keys.go": f"{go['a.go']}\nconst key = `{KEY}`\n", "a.go": "package a\n"})
    assert impact(upstream.path) == (2, [], ["keys.go", "keys.py"])
    write(upstream.path, {"keys.py": f'KEY = """{KEY}"""\n{CALLER}', "lib.py": NEW_PAY})
    assert impact(upstream.path)[:2] == (1, ["use.py:3"])


def test_a_newly_ignored_file_is_not_taken_for_deleted(upstream, impact):
    upstream.commit({"lib.py": PAY, "use.py": CALLER})
    upstream.git("rm", "--quiet", "--cached", "lib.py")
    write(upstream.path, {".gitignore": "lib.py\n"})
    assert impact(upstream.path) == impact(upstream.path, staged=True) == (0, [], [])
    assert "now ignored by git, so taken to be as they were: lib.py." in impact.reply.text()
    (upstream.path / "lib.py").unlink()
    assert impact(upstream.path)[0] == 1


def test_staged_is_what_a_commit_would_hold(upstream, impact):
    write(upstream.path, {"lib.py": PAY, "use.py": CALLER})
    upstream.git("add", "--all")
    assert impact(upstream.path, staged=True) == (0, [], [])
    upstream.commit()
    write(upstream.path, {"lib.py": NEW_PAY, "untracked.py": CALLER})
    assert impact(upstream.path, staged=True) == (0, [], [])
    upstream.git("add", "lib.py")
    write(upstream.path, {"use.py": CALLER.replace("(1)", "(1, 2)")})
    assert impact(upstream.path, staged=True) == (1, ["use.py:3"], [])
    (upstream.path / "use.py").unlink()
    write(upstream.path, {"lib.py": PAY})
    assert impact(upstream.path, staged=True) == (1, ["use.py:3"], [])
    upstream.git("add", "use.py")
    assert impact(upstream.path, staged=True) == (0, [], [])


def test_staged_in_a_hook_sees_what_that_commit_stages(upstream, cache):
    upstream.commit({"lib.py": PAY, "use.py": CALLER})
    write(upstream.path, {"lib.py": NEW_PAY, ".git/hooks/pre-commit": f"#!/bin/sh\nexec '{COMMAND}' impact --staged\n"})
    (upstream.path / ".git/hooks/pre-commit").chmod(0o755)
    command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.invalid", "commit", "--all", "--message=x"]
    result = subprocess.run(command, cwd=upstream.path, env=os.environ | cache.variables(), capture_output=True)
    assert (result.returncode, b"3: pay(1)" in result.stderr) == (1, True)


def test_a_closed_pipe_keeps_the_status_and_an_unforeseen_error_exits_2(upstream, cache, tmp_path):
    def into_closed_pipe(*arguments):
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as pipe:
            options = {"cwd": upstream.path, "env": os.environ | cache.variables(), "stdout": pipe, "stderr": pipe}
            return subprocess.run([COMMAND, *arguments], **options).returncode

    upstream.commit({"lib.py": PAY, "use.py": CALLER})
    assert [into_closed_pipe(*each) for each in (["impact"], ["status"], ["--help"], ["nonsense"])] == [0, 0, 0, 2]
    write(upstream.path, {"lib.py": NEW_PAY})
    assert into_closed_pipe("impact", "--json") == 1
    write(tmp_path / "fault", {"webencodings.py": "raise IndexError('unforeseen')\n"})
    result = cache.cli("impact", workspace=upstream.path, env={"PYTHONPATH": str(tmp_path / "fault")})
    assert (result.returncode, "IndexError('unforeseen')" in result.stderr.splitlines()[0]) == (2, True)


def test_a_new_import_of_generated_code_that_git_ignores_is_not_certain(upstream, impact):
    go = {"go.mod": "module m\n", "a.go": "package a\n"}
    upstream.commit({".gitignore": "schema.py\nmade.go\n", "shop/__init__.py": "", "shop/use.py": "", **go})
    write(upstream.path, {"shop/use.py": "from shop.schema import Order\n", "a.go": "package a\n\nvar a = made()\n"})
    assert impact(upstream.path)[0] == 1
    write(upstream.path, {"shop/schema.py": "class Order: ...\n", "made.go": "package a\n\nfunc made() int\n"})
    assert impact(upstream.path) == (0, [], [])


def test_a_module_that_moves_breaks_its_importers_whatever_it_is_called(upstream, impact):
    upstream.commit({"lib.py": PAY, "use.py": CALLER})
    upstream.git("mv", "lib.py", "money.py")
    status, certain, _ = impact(upstream.path, staged=True)
    assert (status, certain[:1]) == (1, ["use.py:1"])
