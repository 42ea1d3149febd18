"""The checker's rules, one marked fixture at a time.

A fixture in `tests/fixtures/breaks/` holds cases, each under `== title ==`. A case holds files, each under `-- path --`
or `-- old path => new path --`. A line that starts with `-` is there only before the change, and with `+` only after.
"""

import json
import re
from pathlib import Path

import pytest
from support.navigation import listed, marked

FIXTURES = Path(__file__).parents[1] / "fixtures/breaks"


def states_of(fixture):
    """The files before and after the change. Each case has a folder of its own."""
    before, after = {}, {}
    cases = re.split(r"(?m)^== .* ==\n", fixture.read_text("utf-8"))
    for number, case in enumerate(cases[1:] or cases):
        parts = re.split(r"(?m)^-- (\S+)(?: => (\S+))? --\n", case)[1:]
        for old, new, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            for files, path, own, other in ((before, old, "-", "+"), (after, new or old, "+", "-")):
                lines = [each.removeprefix(own) for each in text.splitlines(True) if not each.startswith(other)]
                files.update({f"case{number}/{path}": "".join(lines)} if lines else {})
    return before, after


def breaks_of(cache, upstream, before, after, *arguments):
    if before:
        upstream.commit(before)
    for path in before.keys() - after.keys():
        (upstream.path / path).unlink()
    for path, text in after.items():
        (upstream.path / path).parent.mkdir(parents=True, exist_ok=True)
        (upstream.path / path).write_text(text)
    done = cache.cli("impact", "--show=breaks", "--json", *arguments, workspace=upstream.path)
    assert done.stdout, done.stderr
    answer = json.loads(done.stdout)
    assert done.returncode == any(each["certain"] for each in answer["breaks"]), answer["notes"]
    return answer


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("*.txt")), ids=lambda each: each.stem)
def test_the_lines_that_break(cache, upstream, fixture):
    before, after = states_of(fixture)
    breaks = breaks_of(cache, upstream, before, after)["breaks"]
    assert {f"{each['path']}:{each['line']}": each["certain"] for each in breaks} == marked(after, "break")


def test_a_missing_name_gets_the_near_ones_on_a_branch_without_commits(cache, upstream):
    files = {
        "till.py": "class Till:\n    def ring_up(self, price): ...\n\ndef open_drawer(): ...\n",
        "use.py": "from till import Till, open_draw\nTill().ringup()\nTill().ring_up(1, prize=2)\n",
    }
    breaks = breaks_of(cache, upstream, {}, files)["breaks"]
    assert [(each["line"], each["reason"], each["near"]) for each in breaks] == [
        (1, "open_draw is not defined", ["open_drawer"]),
        (2, "Till.ringup is not defined", ["ring_up"]),
        (3, "the call does not fit Till.ring_up: there is no parameter `prize`", ["price"]),
    ]


def test_an_interface_that_adds_to_the_platforms_lacks_only_what_it_had(cache, upstream):
    config = "declare global {\n  interface Window { theme: string }\n}\nexport const size = 1;\n"
    before = {"config.ts": config, "page.ts": "export const theme = window.theme;\n"}
    after = {"config.ts": config.replace("theme", "look"), "page.ts": before["page.ts"] + "window.getSelection();\n"}
    breaks = breaks_of(cache, upstream, before, after)["breaks"]
    assert [(each["line"], each["certain"]) for each in breaks] == [(1, True)]


def test_a_bundle_is_not_checked(cache, upstream):
    def bundle(name):
        return "".join(f"function {name}{n}(a){{return a.b+{name}{n // 2}(a)}}" for n in range(2000))

    after = {"static/app.js": bundle("g") + "f0();\n"}
    answer = breaks_of(cache, upstream, {"static/app.js": bundle("f") + "f0();\n"}, after)
    assert (answer["breaks"], answer["not_analysed"]) == ([], ["static/app.js"])


def test_a_common_name_far_from_the_change_is_only_counted(cache, upstream):
    before = {"till.py": "class Till:\n    def shut(self): ...\n", "far.py": "def run(door):\n    door.shut()\n"}
    answer = breaks_of(cache, upstream, before, before | {"till.py": "class Till: ...\n"})
    assert (answer["breaks"], answer["unlisted_breaks"]) == ([], 1)


@pytest.mark.parametrize("name", ["Visitor", "Visitor.head"])
def test_lambdas_implement_a_java_interface(serve, upstream, name):
    tree = """\
class Tree {
  void walk(Visitor visitor) {}
  void note(String node) {}
  void later(Runnable task) {}

  Visitor quiet() {
    return node -> {}; // +lambda
  }

  void run() {
    walk(node -> note(node)); // +lambda
    walk(this::note); // +lambda
    Visitor kept = node -> {}; // +lambda
    later(() -> {});
  }
}
"""
    upstream.commit(files := {"Visitor.java": "interface Visitor {\n  void head(String node);\n}\n", "Tree.java": tree})
    assert listed(serve(upstream).call("find_symbol", name=name, show="implementations")) == marked(files, "lambda")


def test_a_command_is_reached_by_the_tests_that_name_it_in_a_string(cache, upstream):
    files = {
        "tool.py": "import click\n\ndef helper(): ...\n\n@click.command()\ndef add_files():\n    helper()\n",
        "test_one.py": 'def test_one(run):\n    run(["add-files", "a"])\n',
        "test_two.py": 'def test_two(run):\n    run(["add", "files"])\n',
    }
    upstream.commit(files)
    answer = json.loads(cache.cli("impact", "helper", "--json", workspace=upstream.path).stdout)
    assert [(each["path"], each["distance"]) for each in answer["tests"]] == [("test_one.py", 2)]
