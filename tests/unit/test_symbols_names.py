import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.fuzz import seeded

from acdc_mcp.syntax import Definition
from acdc_mcp.syntax.qualified_name import QualifiedName


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Session.send", "Session send"),
        ("Foo::bar", "Foo bar"),
        ("Foo#bar", "Foo bar"),
        ("\\Foo\\Bar", "Foo Bar"),
        ("$obj->run", "run"),
        ("Foo::$bar", "Foo bar"),
        ("$ZodType", "$ZodType"),
        ("(*Engine).Run", "Engine Run"),
        ("gin.(*Engine).Run", "gin Engine Run"),
        ("func (e *Engine) Run(addr string)", "Engine Run"),
        ("self.send()", "send"),
        ("Vec<Box<T>>::push", "Vec push"),
        ("struct page", "page"),
        ("empty?", "empty?"),
        ("Hash#[]", "Hash []"),
        ("Foo::~Foo", "Foo ~Foo"),
        ("Foo::operator ==", "Foo operator=="),
        ("operator.add", "operator add"),
        ("Foo.prototype.bar", "Foo bar"),
        ("Ecto.Changeset.cast/4", "Ecto Changeset cast"),
        ("&get!/2", "get!"),
        ("Semigroup.|+|", "Semigroup |+|"),
        ("List.::", "List ::"),
        ("(((", ""),
        ("", ""),
    ],
)
def test_parse(text, parts):
    *qualifiers, name = parts.split(" ")
    parameters = {"func (e *Engine) Run(addr string)": ("addr string",), "self.send()": ()}.get(text)
    assert QualifiedName.parse(text) == QualifiedName(tuple(qualifiers), name, parameters)


@seeded(100)
@given(st.text() | st.text("operator ()<>[].:#$*~\\\n"))
def test_parse_never_raises(text):
    assert isinstance(QualifiedName.parse(text).name, str)


@pytest.mark.parametrize(
    ("text", "container", "path", "expected"),
    [
        ("it", "A.B", "a.py", True),
        ("other", "", "a.py", False),
        ("B.it", "A.B", "x.py", True),
        ("A.it", "A.B", "x.py", False),
        ("flask.app.it", "", "src/flask/app.py", True),
        ("app.flask.it", "", "src/flask/app.py", False),
        ("flask.it", "Flask", "src/flask/app.py", False),
        ("gin.Engine.it", "Engine", "gin/context.go", True),
        ("tokio_util::sync::it", "", "tokio-util/src/sync/mutex.rs", True),
        ("Buffer.it", "Buffer.Companion", "a.kt", True),
    ],
)
def test_matches(text, container, path, expected):
    definition = Definition("it", "function", container, "it()", 1, 1, 1, 0)
    assert QualifiedName.parse(text).matches(definition, path) is expected
