"""Models, settings and what is called from afar, with no framework installed.

A fixture in `tests/fixtures/frameworks/` starts with its questions: what to show, of which name, and the tag that marks
the lines of the answer. Its files follow, each under `-- path --`.
"""

import json
import re
from pathlib import Path

import pytest
from support import Cache, Upstream
from support.navigation import listed, marked

QUESTIONS, FILES = [], {}
for fixture in sorted((Path(__file__).parents[1] / "fixtures/frameworks").glob("*.txt")):
    head, *parts = re.split(r"(?m)^-- (\S+) --\n", fixture.read_text("utf-8"))
    QUESTIONS += [(fixture.stem, *each.split()) for each in head.splitlines()]
    FILES[fixture.stem] = dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    upstreams = [Upstream(folder / each) for each in FILES]
    for upstream, files in zip(upstreams, FILES.values(), strict=True):
        upstream.commit(files)
    with Cache(folder / "cache") as cache:
        yield cache.serve(*upstreams)


@pytest.mark.parametrize(("project", "show", "name", "tag"), QUESTIONS)
def test_the_uses_that_a_framework_makes(server, project, show, name, tag):
    assert listed(server.call("find_symbol", name=name, show=show, repo=project)) == marked(FILES[project], tag)


def callees(server, project, name, depth):
    text = server.call("find_symbol", name=name, show="callees", depth=depth, repo=project).text
    return sorted(re.findall(r"(?m)^\((\w+)(?: in (\w+))?, lines [\d-]+(?:; (.*))?\)\n\d+: ", text))


def test_callees_go_through_an_interface_to_a_listener_and_a_mappers_sql(server):
    first = [("method", "Till", "called at 5")]
    assert callees(server, "spring", "Mailer.checkOut", 1) == first
    assert callees(server, "spring", "Mailer.checkOut", 2) == sorted(
        [
            *first,
            ("method", "CardTill", "implements Till.pay"),
            ("class", "", "called by CardTill.pay at 12"),
            ("method", "Mailer", "called by CardTill.pay at 12"),
            ("method", "OrderMapper", "called by CardTill.pay at 11"),
            ("statement", "", "implements OrderMapper.close: <!-- +close --> UPDATE orders SET open = 0"),
        ]
    )


def test_the_callees_of_a_function_that_starts_jobs(server):
    assert callees(server, "rails", "Order.normalize", 6) == [
        ("method", "CleanJob", "called at 6"),
        ("method", "OrderMailer", "called at 7"),
        ("method", "RemindJob", "called at 4, 5"),
    ]


def test_the_tests_that_reach_a_receiver_and_a_statement(cache, upstream):
    files = {f"{project}/{path}": text for project in ("django", "spring") for path, text in FILES[project].items()}
    files["django/orders/test_save.py"] = "from orders.models import Order\ndef test_it(): Order().save()\n"
    files["django/orders/test_other.py"] = "from orders.models import Profile\ndef test_it(): Profile().save()\n"
    files["spring/src/test/java/shop/TillTest.java"] = (
        "package shop;\nclass TillTest { @Test void pays(OrderMapper mapper) { mapper.close(1); } }\n"
    )
    upstream.commit(files)
    edits = {
        "django/orders/signals.py": ("instance, **kwargs): ...", "instance, **kwargs): print(1)"),
        "spring/src/main/resources/OrderMapper.xml": ("open = 0", "open = 1"),
    }
    for path, edit in edits.items():
        (upstream.path / path).write_text(files[path].replace(*edit))
    answer = json.loads(cache.cli("impact", "--json", workspace=upstream.path).stdout)
    assert sorted(each["path"] for each in answer["tests"] if each["chain"]) == [
        "django/orders/test_save.py",
        "spring/src/test/java/shop/TillTest.java",
    ]


def test_the_strings_that_name_a_renamed_field_and_not_those_of_its_namesake(cache, upstream):
    upstream.commit(files := FILES["django"])
    before, _, after = files["orders/models.py"].rpartition("    due_after = models")
    (upstream.path / "orders/models.py").write_text(f"{before}    due_on = models{after}")
    answer = json.loads(cache.cli("impact", "--show=breaks", "--json", workspace=upstream.path).stdout)
    breaks = {f"{each['path']}:{each['line']}": each["certain"] for each in answer["breaks"]}
    left = {f"{each['path']}:{each['line']}": each["replacement"] for each in answer["leftovers"]}
    assert breaks == dict.fromkeys(["orders/models.py:17", *(f"orders/views.py:{each}" for each in (14, 16, 25))], True)
    assert left == {
        place: "due_on" for place, is_sure in marked(files, "due").items() if is_sure and place not in breaks
    }
