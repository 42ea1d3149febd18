"""What the readers keep of strings, records, decorators, extents and guards, in each language."""

import re

import pytest

from acdc_mcp.facts.cache import FactsCache
from acdc_mcp.facts.model import NONE, Flag, Form, GuardKind, Op, Region
from acdc_mcp.facts.reading import read_facts
from acdc_mcp.languages import language_for


def facts_of(path, text):
    return read_facts(language_for(path, text.encode()), text.encode())


def shown(facts, number):
    """An expression in one notation for all languages. Whatever is neither a literal nor a name is `?`."""
    expr = facts.exprs[number]
    parts = [shown(facts, each) for each in expr.args]
    match expr.op:
        case Op.STRING:
            return repr(expr.name).replace("{", "{{").replace("\\x00", "<{}>").format(*parts)
        case Op.LIST:
            return f"[{', '.join(parts)}]"
        case Op.RECORD:
            return f"{{{', '.join(parts)}}}"
        case Op.CALL | Op.NEW:
            return f"{shown(facts, expr.of)}({', '.join(parts)})"
        case Op.DECORATOR:
            return f"@{expr.name}({', '.join(parts)})"
        case Op.KEYWORD:
            return f"{expr.name}={shown(facts, expr.of)}"
        case Op.SPREAD:
            return f"...{shown(facts, expr.of)}"
    return expr.name if expr.at != NONE else "?"


def outermost(facts):
    """The calls and literals that no other one holds."""
    kinds = (Op.STRING, Op.LIST, Op.RECORD, Op.CALL, Op.NEW)
    placed = {number: it for number, it in enumerate(facts.exprs) if it.op in kinds and it.start != NONE}
    held = {number for each in facts.exprs if each.start != NONE for number in (*each.args, each.of)}
    return [shown(facts, number) for number in placed if number not in held]


def words_in(facts, text, region):
    return " ".join(word[0] for word in re.finditer(r"\w+", text) if facts.region_at(word.start()) is region)


def declarations(facts, text):
    """Each as its visibility, its decorators, its head and the first two words of its body."""
    found = []
    for each in facts.bindings:
        if each.name and each.name != "self":
            head, body = text[each.start : each.body_at], text[each.body_at : each.end]
            words = [each.visibility.name.lower(), *(shown(facts, it) for it in each.decorators)]
            found.append(" ".join([*words, "<", *head.split(), "|", *body.split()[:2], ">"]))
    return found


LITERALS = {
    "a.py": (
        r'''
"""Doc."""
urls = [path(f"a/{b!r}\n{{" "c", view, name="x" + y + "z"), *more]  # note
d = {"k": r"\d", key: 1, **rest}
get("/a/%s/%d" % (b, c), 1, None)
''',
        [
            "[path('a/<b>\\n{c', view, name='x<y>z'), ...more]",
            "{k='\\\\d', =?, ...rest}",
            "[b, c]",
            "get('/a/<b>/<c>', ?, ?)",
        ],
        "a c x z k d a s d",
        "Doc note",
    ),
    "a.tsx": (
        r"""
import x from "./x"; // note
get(`/a/${b}\n` + c, "it\"s", { a: 1, "b": [c, ...d], e, [f]: 2, ...g, h() {} });
<A b="c" d {...e} f={1}>hi {x}</A>;
""",
        [
            "get('/a/<b>\\n<c>', 'it\"s', {a=?, b=[c, ...d], e=e, =?, ...g, h=?})",
            "A({b='c', d=?, ...e, f=?, children=[?, x]})",
        ],
        "x a it s b c hi",
        "note",
    ),
    "a.go": (
        r"""
package a // note
var x = T{a: "b\n" + c, d: []U{{e: 1}}, f: map[string]int{`g`: 2}}
""",
        ["{a='b\\n<c>', d=[{e=?}], f={g=?}}"],
        "b g",
        "note",
    ),
    "A.java": (
        r"""
/** Doc. */ class A { static final String B = "a\"" + c + "d"; int[] e = new int[] {1, 2}; }
""",
        ["'a\"<c>d'", "[?, ?]"],
        "a d",
        "Doc",
    ),
    "a.kt": (
        r'''
val a = f("b$c ${d}\n" + e, g = """h""") // note
''',
        ["f('b<c> <d>\\n<e>', g='h')"],
        "b h",
        "note",
    ),
    "a.cs": (
        r"""
class A { object b = new B($"c{d}\n" + e, f: @"g\n") { H = [1, ..i] }; } // note
""",
        ["B('c<d>\\n<e>', f='g\\\\n')", "{H=[?, ...i]}"],
        "c g n",
        "note",
    ),
    "a.php": (
        r"""<?php
f("a$b {$c->d}\n" . $e, ['g\n' => 1, ...$h], i: [1]); # note
$j = <<<E
k $l
E;
""",
        ["f('a<$b> <d>\\n<$e>', {g\\n=?, ...$h}, i=[?])", "'\\nk <$l>'"],
        "a g n k",
        "note",
    ),
    "a.rb": (
        r"""
f("a#{b}\n" "c", :d, { e: 1, "f" => %w[g h], **i }, j: "k" + l) # note
""",
        ["f('a<b()>\\nc', 'd', {e=?, f=['g', 'h'], ...i()}, j='k<l()>')"],
        "a c f g h k",
        "note",
    ),
    "a.rs": (
        r"""
fn f() { g(A { b: "c\n", d, ..e }, [r#"f"#]); } /// note
""",
        ["g({b='c\\n', d=d, ...e}, ['f'])"],
        "c f",
        "note",
    ),
}


@pytest.mark.parametrize("path", LITERALS)
def test_strings_lists_and_records(path):
    text, literals, in_strings, in_comments = LITERALS[path]
    facts = facts_of(path, text)
    assert outermost(facts) == literals
    assert (words_in(facts, text, Region.STRING), words_in(facts, text, Region.COMMENT)) == (in_strings, in_comments)


DECLARATIONS = {
    "a.py": (
        r"""
@app.route("/a", methods=["GET"])
@login
def f(a: int = 1, *b):
    c = 2
class A(B):
    x: int = 3
""",
        [
            "public @app.route('/a', methods=['GET']) @login() < "
            '@app.route("/a", methods=["GET"]) @login def f(a: int = 1, *b): | c = >',
            "public < a: int = | 1 >",
            "public < *b | >",
            "public < c = | 2 >",
            "public < class A(B): | x: int >",
            "public < x: int = | 3 >",
        ],
    ),
    "a.ts": (
        r"""
@Controller("a") export class A {
  @Get(":id") protected f(@Param("id") id = 1) { g() } @Input() private b = 2 }
export const c = (d) => d, e = 3;
""",
        [
            'public @Controller(\'a\') < @Controller("a") export class A | { @Get(":id") >',
            'protected @Get(\':id\') < @Get(":id") protected f(@Param("id") id = 1) | { g() >',
            "public @Param('id') < @Param(\"id\") id = | 1 >",
            "private @Input() < @Input() private b = | 2 >",
            "public < c = (d) => | d >",
            "public < d | >",
            "public < e = | 3 >",
        ],
    ),
    "a.go": (
        r"""
package a
type A struct { B int `json:"b,omitempty" db:"c"` }
func (a A) f(x int) { g() }
const C = "c"
""",
        [
            "public < A struct | { B >",
            "public @json('b,omitempty') @db('c') < B int `json:\"b,omitempty\" db:\"c\"` | >",
            "package < func (a A) f(x int) | { g() >",
            "public < a A | >",
            "public < x int | >",
            'public < C = | "c" >',
        ],
    ),
    "A.java": (
        r"""
@RequestMapping({"/a", "/b"}) public class A {
  @Value(value = "k") String b = "c"; protected void f(@Param("p") int p) { } }
interface I { void g(); }
""",
        [
            "public @RequestMapping(['/a', '/b']) < "
            '@RequestMapping({"/a", "/b"}) public class A | { @Value(value >',
            'package @Value(value=\'k\') < @Value(value = "k") String b = | "c"; >',
            'protected < protected void f(@Param("p") int p) | { } >',
            "public @Param('p') < @Param(\"p\") int p | >",
            "package < interface I | { void >",
            "public < void g(); | >",
        ],
    ),
    "a.kt": (
        r"""
@A("x", b = ["c"]) class A(@D private val x: Int = 1) {
    @E internal fun f(@P p: Int) = 2
    @V protected val y = 3
}
""",
        [
            "public @A('x', b=['c']) < @A(\"x\", b = [\"c\"]) class A(@D private val x: Int = 1) | { @E >",
            "private @D() < @D private val x: Int = | 1 >",
            "public < (@D private val x: Int = 1) | >",
            "internal @E() < @E internal fun f(@P p: Int) | = 2 >",
            "public @P() < p: Int | >",
            "protected @V() < @V protected val y = | 3 >",
        ],
    ),
    "a.cs": (
        r"""
[Route("a", Name = "b")] class A {
  [Key] public int B { get; set; } int c = 1; protected void F([FromBody] int p = 2) { } }
""",
        [
            "internal @Route('a', Name='b') < [Route(\"a\", Name = \"b\")] class A | { [Key] >",
            "public @Key() < [Key] public int B | { get; >",
            "private < int c = | 1; >",
            "protected < protected void F([FromBody] int p = 2) | { } >",
            "public @FromBody() < [FromBody] int p = | 2 >",
        ],
    ),
    "a.php": (
        r"""<?php
#[Route("/a", name: "b")] class A { #[Id] protected $b = 1; private function f(#[P] $p = 2) { } }
""",
        [
            "public @Route('/a', name='b') < #[Route(\"/a\", name: \"b\")] class A | { #[Id] >",
            "protected @Id() < #[Id] protected $b = | 1; >",
            "private < private function f(#[P] $p = 2) | { } >",
            "public < #[P] $p = | 2 >",
            "public @P() < #[P] $p = | 2 >",
        ],
    ),
    "a.rb": (
        r"""
class A
  def f(a = 1) = 2
  def g; end
  protected :g
  private
  def h; end
end
""",
        [
            "public < class A | def f(a >",
            "public < def f(a = 1) = | 2 >",
            "public < a = | 1 >",
            "protected < def g; end | >",
            "private < def h; end | >",
        ],
    ),
    "a.rs": (
        r"""
#[derive(Debug)]
/// Doc.
#[serde(rename = "x")]
pub(crate) struct A { #[serde(skip)] pub b: i32, c: i32 }
const D: &str = "d";
impl Drop for A { fn drop(&mut self) { } }
""",
        [
            "internal @derive(Debug) @serde(rename='x') < "
            '#[derive(Debug)] /// Doc. #[serde(rename = "x")] pub(crate) struct A | { #[serde(skip)] >',
            "public @serde(skip) < #[serde(skip)] pub b: i32 | >",
            "package < c: i32 | >",
            'package < const D: &str = | "d"; >',
            "public < fn drop(&mut self) | { } >",
        ],
    ),
}


@pytest.mark.parametrize("path", DECLARATIONS)
def test_decorators_visibility_and_extents(path):
    text, expected = DECLARATIONS[path]
    assert declarations(facts_of(path, text), text) == expected


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "f(1, None, a.b, c=2)"),
        ("a.ts", "f(1, null, a.b, c=2)"),
        ("a.go", "package a\nvar x = f(1, nil, a.b, c+2)"),
        ("A.java", "class A { int x = f(1, null, a.b, c=2); }"),
        ("a.kt", "val x = f(1, null, a.b, c=2)\n"),
        ("a.cs", "class A { int x = f(1, null, a.b, c:2); }"),
        ("a.php", "<?php f(1, null, $a->b, c:2);"),
        ("a.rb", "f(1, nil, A::B, c:2)"),
        ("a.rs", "fn g() { f(1, None, &a.b, c+2); }"),
    ],
)
def test_each_argument_has_its_extent(path, text):
    facts = facts_of(path, text)
    (call,) = (facts.exprs[each.call] for each in facts.exprs if each.name == "f" and each.call != NONE)
    written = text[text.index("f(") + 2 : text.rindex(")")].split(", ")
    assert [text[facts.exprs[each].start : facts.exprs[each].end] for each in call.args] == written


@pytest.mark.parametrize(
    ("path", "text", "kinds"),
    [
        ("a.py", "try:\n  import HERE\nexcept ImportError:\n  pass", [GuardKind.IMPORT]),
        ("a.py", "with suppress(ImportError):\n  import HERE", [GuardKind.IMPORT]),
        ("a.py", "try:\n  import HERE\nexcept ImportError:\n  raise SystemExit", []),
        ("a.py", "try:\n  import HERE\nexcept ImportError:\n  print()\n  sys.exit(1)", []),
        ("a.py", "with pytest.raises(TypeError):\n  HERE()", [GuardKind.MISUSE]),
        ("a.py", "import lib\nif lib.__version__ < '2':\n  pass\nelse:\n  HERE()", [GuardKind.VERSION]),
        ("a.py", "from lib import VERSION\nNEW = VERSION >= (2,)\ndef f():\n  if NEW: HERE()", [GuardKind.VERSION]),
        (
            "a.py",
            "try:\n  import a\n  OK = True\nexcept ImportError:\n  OK = False\nif OK: HERE()",
            [GuardKind.VERSION],
        ),
        ("a.py", "from compat import NEW\nif not NEW: HERE()", [GuardKind.FLAG]),
        ("a.py", "def f(doc):\n  if doc.version is None: HERE()", []),
        ("a.py", "import sys\nif sys.version_info > (3,): HERE()", []),
        ("a.ts", "// @ts-expect-error\n// why\nHERE()", [GuardKind.SUPPRESSED]),
        ("a.ts", "// @ts-ignore\nf()\nHERE()", []),
        ("a.ts", "'// @ts-ignore'\nHERE()", []),
        ("a.ts", "// @ts-nocheck\nf()\nHERE()", [GuardKind.SUPPRESSED]),
        ("a.go", "//go:build ignore\n\npackage a\nvar x = HERE", [GuardKind.NOT_BUILT]),
        ("a.go", "//go:build !ignore\n\npackage a\nvar x = HERE", []),
    ],
)
def test_guards(path, text, kinds):
    assert [each.kind for each in facts_of(path, text).guards_at(text.index("HERE"))] == kinds


def test_fields_after_the_marker_are_keyword_only():
    facts = facts_of("a.py", "class A:\n  a: int\n  _: KW_ONLY\n  b: int")
    assert [each.name for each in facts.bindings if each.has(Flag.KEYWORD_ONLY)] == ["b"]


def test_declarations_around_a_place():
    text = "class A:\n  def f(self):\n    x = lambda: HERE\n  def g(self): pass"
    facts = facts_of("a.py", text)
    assert [facts.bindings[each].name for each in facts.declarations_at(text.index("HERE"))] == ["A", "f"]


def test_a_flow_file_has_facts():
    facts = facts_of("a.js", "// @flow\nexport function f(a: ?Till, b: {| c: number |}): void { g(a) }\n")
    assert (facts.unread, outermost(facts)) == ([], ["g(a)"])


HEADED = """\
import a.b
from .c import d
from e import *
LIMIT = 1
class F:
    def g(self, h): return d("i")
"""


def test_a_header_loads_without_the_facts(tmp_path):
    language, text = language_for("a.py", b""), HEADED.encode()
    FactsCache(tmp_path).fill(language, text)
    header = FactsCache(tmp_path).header(language, text, lambda: pytest.fail("the facts were loaded"))
    assert (header.imports, header.strings) == ([".c", ".c.d", "a", "a.b", "e"], ["i"])
    exprs = facts_of("a.py", HEADED).exprs
    assert [exprs[each].at for each in header.references["d"]] == [HEADED.index("d\n"), HEADED.index("d(")]


def test_new_takes_a_value_in_go():
    facts = facts_of("a.go", 'package a\nfunc f() { g(new("new(1), b"), new(h(a, b)), new(T), x.new(a + b)) }\n')
    assert (facts.unread, outermost(facts)[-1]) == ([], "g('new(1), b', h(a, b), ?, new(?))")


def test_pointers_in_go():
    facts = facts_of("a.go", "package a\nfunc (t *T) f(b *U, c V) { g(&d, e, new(W)) }\nfunc (x X) h() {}")
    pointers = [each for each in facts.exprs if each.form is Form.POINTER and max(each.at, each.start) != NONE]
    assert [each.name or facts.exprs[each.of].name for each in pointers] == ["T", "U", "d", "W"]


@pytest.mark.parametrize(
    ("path", "text"),
    [("a.ts", "const a: T = b; c satisfies U; d as V"), ("a.go", "package a\nvar a T = b\nfunc f() { a = c; a += d }")],
)
def test_values_that_are_given_a_declared_type(path, text):
    facts = facts_of(path, text)
    assert [shown(facts, value) for _, value in facts.conversions] == ["b", "c"]


def test_a_heredoc_is_the_value_of_the_word_that_begins_it():
    facts = facts_of("a.rb", "def f(x)\n  g(<<~A, <<~B)\none #{x}\nA\ntwo\nB\nend\n")
    assert outermost(facts) == ["g('\\none <x>\\n', '\\ntwo\\n')"]
