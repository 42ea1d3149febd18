"""The readers that go by pattern take any text, and quickly."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.fuzz import seeded

from acdc_mcp.search.ranked.formats import explain
from acdc_mcp.syntax import go_types
from acdc_mcp.syntax.blanking import only_code
from acdc_mcp.syntax.imports import imports_in
from acdc_mcp.syntax.languages import LANGUAGES
from acdc_mcp.syntax.mentions import chain_before, may_define, occurrences, use_at
from acdc_mcp.syntax.supertypes import heads_in

PIECES = "name class impl for import from as use type func struct interface export extends new require é . , ; : :: = *"
TEXTS = st.lists(st.sampled_from([*PIECES.split(), *"()[]{}<>\"'`\\%$#\n\t", " ", " ", " "]), max_size=40).map("".join)


@seeded(400)
@given(st.sampled_from([each.name for each in LANGUAGES]), TEXTS)
def test_any_text_is_read_without_an_error(language, source):
    text = f"{source}\n".encode()
    code = only_code(language, text)
    assert len(code) == len(text)
    assert all(0 <= each.span[0] <= each.span[1] <= len(text) for each in imports_in(language, text, code))
    assert all(head.at <= head.end <= len(text) for head in heads_in(language, code))
    assert all(each.name for each in go_types.methods_in(code))
    for at in occurrences(text, "name"):
        assert use_at(language, code, at, at + 4)
        assert all(chain_before(language, code, at))
    assert may_define(language, text, "name") <= (b"name" in text)
    assert (found := explain(text, 0, b"name: new name")) is None or found.size <= len(b"name: new name")


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("python", "from . import (a,\n  b as c)\nimport x.y, z as w", "a=.:a c=.:b x=x: w=z:"),
        ("typescript", 'import d, { type T, a as b } from "m"\nexport * from "n"', "d=m:default T=m:T b=m:a *=n:"),
        ("javascript", "const { a: b } = require('m'), c = require('n').d", "b=m:a c=n:d"),
        ("rust", "pub use a::{self, b::{C as D, *}};", "a=:a D=a.b:C *=a.b:"),
        ("go", 'import (\n\t"fmt"\n\tdb "x/y"\n\t. "z"\n)', "=fmt: db=x/y: *=z:"),
        ("php", "use A\\B as C;", "C=A:B"),
    ],
)
def test_imports(language, source, expected):
    text = f"{source}\n".encode()
    found = imports_in(language, text, only_code(language, text))
    assert [f"{each.local}={each.module}:{each.name}" for each in found] == expected.split()


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("python", "class A(b.B[T], C, metaclass=M):", "B C"),
        ("csharp", "class A<T> : B<T>, IC where T : D\n{", "B IC"),
        ("cpp", "class API_EXPORT A final : public n::B, private C {", "B C"),
        ("kotlin", "class A(val x: X) : B(x), C by c {", "B C"),
        ("scala", "class A(x: X) extends B(x) with C {", "B C"),
        ("swift", "extension A: B, C {", "B C"),
        ("ruby", "class A < N::B\n  include C\nend", "B C"),
        ("php", "class A extends \\N\\B implements C\n{", "B C"),
        ("rust", "trait A<T>: B<T> + ?Sized + C + 'static {", "B C"),
        ("elixir", "defimpl B, for: A do", "B"),
    ],
)
def test_supertypes(language, source, expected):
    (head,) = heads_in(language, only_code(language, f"{source}\n".encode()))
    assert (head.name, [chain[-1] for chain in head.supertypes]) == ("A", expected.split())
