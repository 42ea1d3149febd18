"""Frameworks and decorators are known by what their names are imported as, though none of them is installed."""

import json

import pytest
from support import Cache, Upstream
from support.navigation import listed, marked

BEANS = {
    "Pet.java": "class Pet { void feed() {} }\nclass Plant { void feed() {} }\n",
    "Bean.java": """\
import lombok.*;

@Data
@AllArgsConstructor
class Bean {
    private Pet pet;
    private boolean isOpen;
    @Getter(AccessLevel.NONE) private Pet hidden;
    private Plant spelled;
    Pet getSpelled() { return null; }
}
""",
    "Plain.java": "@interface Data {}\n@Data class Plain { private Pet pet; }\n",
    "Use.java": """\
class Use {
    void use(Bean bean, Plain plain) {
        bean.getPet().feed(); // +feed +pet
        bean.setPet(null); // +pet
        new Bean(null, true, null, null).getPet().feed(); // +feed +pet +bean
        bean.setOpen(bean.isOpen()); // +open
        bean.getSpelled().feed(); // +feed
        bean.getHidden().feed(); // ?feed
        plain.getPet().feed(); // ?feed ?pet
    }
}
""",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lombok")
    upstream = Upstream(folder / "beans")
    upstream.commit(BEANS)
    with Cache(folder / "cache") as cache:
        yield cache.serve(upstream)


@pytest.mark.parametrize(
    ("name", "show", "tag"),
    [
        ("Pet.feed", "callers", "feed"),
        ("Bean.pet", "references", "pet"),
        ("Bean.isOpen", "references", "open"),
        ("Bean", "callers", "bean"),
    ],
)
def test_what_lombok_writes(server, name, show, tag):
    assert listed(server.call("find_symbol", name=name, show=show)) == marked(BEANS, tag)


DECORATED = """\
import functools as tools
from functools import lru_cache as remembered
from compat import cache as passed_on

def cache(function): ...

@tools.cache
def by_module(a): ...
@remembered(maxsize=1)
def by_alias(a): ...
@passed_on
def by_another_module(a): ...
@cache
def by_namesake(a): ...
"""


def test_a_decorator_is_known_by_what_it_is_and_not_by_its_spelling(cache, upstream):
    calls = "lib.by_module(1)  # +break\nlib.by_alias(1)  # +break\nlib.by_another_module(1)  # +break\n"
    files = {
        "lib.py": DECORATED,
        "compat.py": "from functools import cache\n",
        "use.py": f"import lib\n{calls}lib.by_namesake(1)  # ?break\n",
    }
    upstream.commit(files)
    (upstream.path / "lib.py").write_text(DECORATED.replace("(a)", "(a, b)"))
    answer = json.loads(cache.cli("impact", "--json", workspace=upstream.path).stdout)
    assert {f"{each['path']}:{each['line']}": each["certain"] for each in answer["breaks"]} == marked(files, "break")


def test_the_tests_that_get_a_fixture(cache, upstream):
    fixtures = """\
from pytest import fixture as given
from lib import helper

@given(name="till")
def make_till(): helper()
@given
def shop(till): ...
"""
    upstream.commit(
        {
            "lib.py": "def helper(): ...\n",
            "tests/conftest.py": fixtures,
            "tests/test_a.py": "def test_direct(till): ...\ndef test_other(): ...\n",
            "tests/test_b.py": "def test_through(shop): ...\n",
            "tests/test_c.py": "import pytest\n@pytest.mark.usefixtures('till')\ndef test_marked(): ...\n",
            "tests/test_d.py": "def test_unrelated(make_till): ...\n",
        }
    )
    answer = json.loads(cache.cli("impact", "helper", "--json", workspace=upstream.path).stdout)
    assert sorted(each["path"] for each in answer["tests"]) == [f"tests/test_{each}.py" for each in "abc"]
