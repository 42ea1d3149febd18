"""Lines that look like a use of one definition and mean another, and uses that do not spell the name."""

import pytest
from support import Cache, Upstream
from support.navigation import listed, marked, place

STARS = {f"stars/m{at}.py": "".join(f"from stars.m{(at + it) % 25} import *\n" for it in (1, 2, 3)) for at in range(25)}
BARRELS = {
    f"barrels/m{at}.ts": "".join(f"export * from './m{(at + it) % 25}'\n" for it in (1, 2, 3)) for at in range(25)
}
GLOBS = {f"src/g{at}.rs": "".join(f"pub use crate::g{(at + it) % 25}::*;\n" for it in (1, 2, 3)) for at in range(25)}
FILES = {
    **STARS,
    **BARRELS,
    **GLOBS,
    "stars/m24.py": STARS["stars/m24.py"] + "def far(): ...  # @py-far\n",
    "stars/use.py": "from stars.m0 import *\nfar()  # +py-far\nprint(nowhere)\n",
    "barrels/m24.ts": BARRELS["barrels/m24.ts"] + "export function far() {} // @ts-far\n",
    "barrels/use.ts": "import { far, nowhere } from './m0'\nfar(nowhere) // +ts-far\n",
    "src/g24.rs": GLOBS["src/g24.rs"] + "pub fn far() {} // @rs-far\n",
    "order.py": """\
class X:
    def go(self): ...  # @py-order
class Y:
    def go(self): ...  # @py-later
class B(X, Y): ...
class C(X): ...
class D(B, C): ...
D().go()  # +py-order
Y().go()  # +py-later

class A:
    def __h(self): ...  # @py-mangled
    def run(self, sub: "Sub", other):
        self.__h()  # +py-mangled
        sub.__h()  # +py-mangled
        other.__h()  # +py-mangled
class Heir(A):
    def walk(self):
        self.__h()
class Sub(A):
    def __h(self): ...  # @py-mangled-too
    def walk(self):
        self.__h()  # +py-mangled-too
""",
    "listed.py": """\
__all__ = ["shown"]
__all__ += ["added"]  # ?py-added
def shown(): ...
def added(): ...  # @py-added
def open(path): ...  # @py-unlisted
open("own")  # +py-unlisted
""",
    "plain.py": "def _quiet(): ...  # @py-underscore\n_quiet()  # +py-underscore\n",
    "starred.py": """\
def _quiet(): ...
from listed import *
from plain import *
open("x")
added()  # +py-added
""",
    "models.py": """\
class Model:
    def save(self): ...
    def touch(self):
        self.save()  # ?py-heir
class Cart(Model): ...
class Gift(Cart): ...
class User(Model): ...
Cart().save()  # +py-heir
Gift().save()  # +py-heir
User().save()
""",
    "table.py": """\
class Table:
    def __call__(self, a): ...  # @py-call
    def __getitem__(self, key): ...  # @py-item
shared = Table()
def make() -> Table: ...
""",
    "reader.py": """\
from table import shared
shared(1)  # +py-call
shared["a"]  # +py-item
shared["a"] = 1
del shared["a"]
{"a": 1}["a"]
""",
    "maker.py": "from table import make\nmake()(1)  # +py-call\nmake()\n",
    "package.json": '{"workspaces": ["packages/*"], "dependencies": {"react": "1", "kit": "file:vendored/kit"}}',
    "aside/ui/package.json": '{"name": "ui"}',
    "aside/ui/index.ts": "export function paint() {}\n",
    "packages/ui/package.json": '{"name": "ui"}',
    "packages/ui/index.ts": "export function paint() {} // @ts-workspace\n",
    "aside/kit/package.json": '{"name": "kit"}',
    "aside/kit/index.ts": "export function tool() {}\n",
    "vendored/kit/package.json": '{"name": "kit"}',
    "vendored/kit/index.ts": "export function tool() {} // @ts-linked\n",
    "pn/pnpm-workspace.yaml": "packages:\n  - 'libs/**'\n  - '!**/aside/**'\n",
    "pn/libs/aside/pen/package.json": '{"name": "pen"}',
    "pn/libs/aside/pen/index.ts": "export function draw() {}\n",
    "pn/libs/pen/package.json": '{"name": "pen"}',
    "pn/libs/pen/index.ts": "export function draw() {} // @ts-pnpm\n",
    "pn/app.ts": "import { draw } from 'pen'\ndraw() // +ts-pnpm\n",
    "web/Chart.tsx": "export default function Chart() {} // @ts-lazy\n",
    "web/Page.tsx": """\
import React, { lazy } from "react"
import dynamic from "next/dynamic"
import { once } from "./once"
const Graph = lazy(() => import("./Chart"))
const Plot = dynamic(() => import("./Chart"), { ssr: false })
const Again = React.lazy(() => import("./Chart"))
const load = once(() => import("./Chart"))
const a = <Graph /> // +ts-lazy
const b = <Plot /> // +ts-lazy
const c = <Again /> // +ts-lazy
load()
""",
    "web/sides.ts": """\
import { paint } from "ui"
import { tool } from "kit"
paint() // +ts-workspace
tool() // +ts-linked
class A {
  static f() {} // @ts-static
  g() {} // @ts-instance
  #h() {} // @ts-private
  run(b: B) { b.#h() } // +ts-private
}
class B extends A {
  f() {} // @ts-hiding
  static g() {}
  #h() {}
}
B.f() // +ts-static
new B().f() // +ts-hiding
new B().g() // +ts-instance
B.g()
""",
    "jvm/far/Base.java": """\
package far;
public class Base {
    void h() {} // @java-package
    int size;
    static void help() {} // @java-static
    public void save() {}
    void own() { h(); help(); } // +java-package +java-static
}
""",
    "jvm/near/Tools.java": "package near;\npublic class Tools { public static void help() {} } // @java-star\n",
    "jvm/near/Outer.java": """\
package near;
import static far.Base.*;
import static near.Tools.*;
class Outer {
    void h() {} // @java-outer
    void p() {} // @java-private
    static class Secret { private void p() {} }
    class Inner extends far.Base {
        void run() { h(); } // +java-outer
    }
    class Second extends Secret {
        void run() { p(); } // +java-private
    }
    static class Basket extends far.Base {
        void run() { save(); } // +java-heir
        public String toString() { return ""; } // @java-common
    }
    static class Person extends far.Base {
        void run() { save(); }
    }
    void all(Basket basket, Person person, far.Base base, Object any) {
        help(); // +java-star
        basket.save(); // +java-heir
        person.save();
        base.save(); // ?java-heir
        basket.toString(); // +java-common
        any.toString();
    }
}
""",
    "jvm/near/Crème.java": "package near;\npublic class Crème { Éclair e; }\n"
    "class Éclair { void eat() {} } // @java-accent\n",
    "jvm/near/Eater.java": "package near;\nclass Eater { void run(Éclair e) { e.eat(); } } // +java-accent\n",
    "jvm/kt/Sides.kt": """\
package kt
interface Face {
    fun go()
}
open class Walker {
    fun go() {} // @kt-order
    private fun p() {}
}
class Both : Face, Walker()
class Pair {
    fun f() {} // @kt-instance
    operator fun invoke(a: Int) {} // @kt-invoke
    fun p() {} // @kt-outer
    companion object {
        fun f() {} // @kt-companion
    }
    inner class Inner : Walker() {
        fun run() = p() // +kt-outer
    }
}
fun use(both: Both, pair: Pair) {
    both.go() // +kt-order
    Pair.f() // +kt-companion
    pair.f() // +kt-instance
    pair(1) // +kt-invoke
}
""",
    "Outer.cs": """\
class Hidden { void Run() {} }
class Outer {
    static void Run() {} // @cs-outer
    class Inner : Hidden {
        void Go() { Run(); } // +cs-outer
    }
}
""",
    "order.php": """\
<?php
trait Swift {
    function go() {} // @php-trait
}
class Slow {
    function go() {}
    private function h() {}
    function run() { $this->h(); }
}
class Runner extends Slow {
    use Swift;
    function h() {} // @php-private
    function __invoke($a) {} // @php-invoke
}
function race(Runner $runner) {
    $runner->go(); // +php-trait
    $runner->h(); // +php-private
    $runner(1); // +php-invoke
}
""",
    "order.rb": """\
module First
  def go; end
end
module Last
  def go; end # @rb-last
end
module Front
  def stop; end # @rb-prepend
end
class Car
  include First
  include Last
  prepend Front
  def stop; end
end
Car.new.go # +rb-last
Car.new.stop # +rb-prepend
""",
    "go.work": "go 1.22\nuse (\n\t./app\n\t./lib\n)\n",
    "aside/lib/go.mod": "module ex.com/lib\n",
    "aside/lib/lib.go": "package lib\nfunc Open() {}\n",
    "lib/go.mod": "module ex.com/lib\n",
    "lib/lib.go": "package lib\nfunc Open() {} // @go-work\nfunc min(a, b int) {} // @go-dot\n"
    "func own() { min(1, 2) } // +go-dot\n",
    "app/go.mod": "module ex.com/app\n",
    "app/types.go": """\
package app
type Café struct{}
type État struct{}
type Store struct{}
func (Store) Put() {}
type Till struct{ Store }
type Safe struct{ Store }
""",
    "app/methods.go": """\
package app
func (c Café) Pour() {} // @go-accent
func (e *État) Error() string { return "" } // @go-common
func (e *État) Close() error { return nil } // @go-close
""",
    "app/use.go": """\
package app
import (
	"io"
	. "ex.com/lib"
)
type Shutter interface{ Close() error }
func use(c Café, e *État, err error, closer io.Closer, own Shutter, till Till, safe Safe) {
	Open() // +go-work
	min(1, 2)
	c.Pour() // +go-accent
	e.Error() // +go-common +go-all
	err.Error() // ?go-all
	closer.Close()
	own.Close() // ?go-close
	till.Put() // +go-heir
	safe.Put()
}
""",
    "Cargo.toml": '[package]\nname = "app"\n[dependencies]\ncore-lib = { path = "crates/core" }\n',
    "aside/core/Cargo.toml": '[package]\nname = "core-lib"\n',
    "aside/core/src/lib.rs": "pub fn boot() {}\n",
    "crates/core/Cargo.toml": '[package]\nname = "core-lib"\n',
    "crates/core/src/lib.rs": "pub fn boot() {} // @rs-path\n",
    "src/lib.rs": "".join(f"pub mod g{at};\n" for at in range(25)) + "mod methods;\nmod user;\npub struct Café;\n",
    "src/methods.rs": """\
impl crate::Café {
    pub fn pour(&self) {} // @rs-accent
}
fn drop() {} // @rs-private
mod inner {
    use super::*;
    fn run() { drop() } // +rs-private
}
""",
    "src/user.rs": """\
use crate::g0::*;
use crate::methods::*;
fn run(c: crate::Café) {
    c.pour(); // +rs-accent
    far(); // +rs-far
    core_lib::boot(); // +rs-path
}
""",
}
NAMES = {
    "far": "py-far ts-far rs-far",
    "go": "py-order py-later kt-order php-trait rb-last",
    "stop": "rb-prepend",
    "__h": "py-mangled py-mangled-too",
    "#h": "ts-private",
    "h": "java-package java-outer php-private",
    "p": "java-private kt-outer",
    "Run": "cs-outer",
    "open": "py-unlisted",
    "added": "py-added",
    "_quiet": "py-underscore",
    "help": "java-static java-star",
    "min": "go-dot",
    "drop": "rs-private",
    "f": "ts-static ts-hiding kt-instance kt-companion",
    "g": "ts-instance",
    "paint": "ts-workspace",
    "tool": "ts-linked",
    "draw": "ts-pnpm",
    "Open": "go-work",
    "boot": "rs-path",
    "__call__": "py-call",
    "__getitem__": "py-item",
    "invoke": "kt-invoke",
    "__invoke": "php-invoke",
    "Chart": "ts-lazy",
    "Pour": "go-accent",
    "pour": "rs-accent",
    "eat": "java-accent",
    "Error": "go-common",
    "Close": "go-close",
    "toString": "java-common",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lookalikes")
    upstream = Upstream(folder / "shop")
    upstream.commit(FILES)
    with Cache(folder / "cache") as cache:
        yield cache.serve(upstream)


@pytest.mark.parametrize(("name", "tag"), [(name, tag) for name, tags in NAMES.items() for tag in tags.split()])
def test_callers(server, name, tag):
    assert listed(server.call("find_symbol", name=name, at=place(FILES, tag), show="callers")) == marked(FILES, tag)


@pytest.mark.parametrize(
    ("name", "tag"), [("Cart.save", "py-heir"), ("Basket.save", "java-heir"), ("Till.Put", "go-heir")]
)
def test_an_inherited_member_has_the_callers_of_the_class_that_was_named(server, name, tag):
    assert listed(server.call("find_symbol", name=name, show="callers")) == marked(FILES, tag)


def test_calls_through_an_interface_that_everything_has_are_counted_and_listed_as_references(server):
    asked = {"name": "Error", "at": place(FILES, "go-common")}
    counted = 'Not shown: 1 possible use through an interface that many types have (show="references").'
    assert counted in server.call("find_symbol", show="callers", **asked).text
    assert listed(server.call("find_symbol", show="references", **asked)) == marked(FILES, "go-all")
