"""What names mean in Rust, C#, Kotlin, PHP and Ruby."""

import json

import pytest
from support import Cache, Upstream
from support.navigation import listed, marked

FILES = {
    "Cargo.toml": '[package]\nname = "the-shop"\n[dependencies]\nledger = "1"\n',
    "src/lib.rs": "pub mod till;\npub use self::till::{open, Till as Register};\n",
    "src/till.rs": """\
pub trait Priced { fn price(&self) -> u32; }
pub struct Till { total: u32 }
pub struct Other;
pub enum Place { Desk(Till), Hall { other: Other } }
impl Till {
    pub fn new() -> Self { Self { total: 0 } }
    pub fn total(&self) -> u32 { self.total }
}
impl Other { pub fn total(&self) -> u32 { 0 } }
impl Priced for Till { // +rs-priced
    fn price(&self) -> u32 { self.total() } // +rs-total
}
pub fn open() -> Result<Till, ()> { Ok(Till::new()) }
""",
    "src/main.rs": """\
use the_shop::{till::*, Register};
fn run(place: Place, all: Vec<Box<Till>>, any: &dyn Priced, book: ledger::Book) {
    let till = the_shop::open()?; // +rs-open
    assert_eq!(till.total(), 1); // +rs-total
    Register::total(&till); // +rs-total
    till.price(); // +rs-price
    any.price(); // ?rs-price
    let till = Other;
    till.total();
    book.total();
    match place {
        Place::Desk(it) => it.total(), // +rs-total
        Place::Hall { other } => other.total(),
    };
    all.iter().map(|each| each.total()); // +rs-total
    book.pages().total(); // ?rs-total
    book.pages().open();
    mystery::open(); // ?rs-open
}
""",
    "Cart.cs": """\
namespace Shop;
public partial class Cart : IPriced { // +cs-priced
    public Cart(int size) {}
    public void Pay(int cents) {}
    public void Pay(string code) {}
    public Cart Copy() => new Cart(1); // +cs-new
}
public interface IPriced {}
public static class Gifts { public static Cart AddGift(this Cart cart, int count = 1) => cart; }
""",
    "Use.cs": """\
using Shop;
namespace Shop { public partial class Cart { void Close() { Pay(1); } } } // +cs-pay
namespace App {
    class Box { public void AddGift() {} }
    class Big : Cart { Big() : base(2) {} } // +cs-new +cs-priced
    class Page {
        async void Run(Cart cart, Box box, List<Cart> carts, Task<Cart> later, Stream stream) {
            cart.AddGift(); // +cs-gift
            cart?.Copy().AddGift(count: 2).Pay(3); // +cs-gift +cs-pay
            Gifts.AddGift(cart); // +cs-gift
            box.AddGift();
            cart.Pay("code");
            foreach (var each in carts) each.Pay(1); // +cs-pay
            (await later).Pay(1); // +cs-pay
            stream.Pay(1);
            stream.Next().AddGift(); // ?cs-gift
        }
    }
}
""",
    "jvm/shop/Basket.kt": """\
package shop

class Basket(val clerk: Clerk, size: Int = 1) {
    fun weigh(): Int = 1

    companion object {
        fun empty() = Basket(Clerk())
    }
}

fun Basket.wrap(): Basket {
    weigh() // +kt-weigh
    return this
}
""",
    "jvm/shop/Clerk.java": """\
package shop;
public class Clerk {
    public void greet() {}
    int serve(Basket basket) {
        BasketKt.wrap(basket); // ?kt-wrap
        return basket.weigh(); // +kt-weigh
    }
}
""",
    "jvm/app/Main.kt": """\
package app

import shop.Basket
import shop.wrap as pack

class Scale {
    fun weigh() = 2

    fun run(all: List<Basket>, thing: Any) {
        val basket = Basket.empty()
        basket.clerk.greet() // +kt-greet
        basket.pack() // +kt-wrap
        weigh()
        basket.apply { weigh() } // +kt-weigh
        all.forEach { it.weigh() } // +kt-weigh
        if (thing is Basket) thing.weigh() // ?kt-weigh
    }
}
""",
    "php/Order.php": """\
<?php
namespace Shop;
trait Logs { function note() {} }
class Order {
    use Logs;
    function __construct(public ?Order $parent = null) {}
    static function make(): static { return new static(); } // +php-new
    function ship($how) {}
}
class Parcel { function ship($how) {} }
""",
    "php/use.php": """\
<?php
namespace App;
use Shop\\{Order as Sale, Parcel};
function run(Parcel $parcel, \\DateTime $day, $any) {
    $sale = new Sale(); // +php-new
    $sale->parent?->ship(1); // +php-ship
    \\Shop\\Order::make()->note(); // +php-note
    $parcel->ship(1);
    $day->ship(1);
    $any->ship(1); // ?php-ship
    if ($any) { $sale = $parcel; }
    $sale->ship(1); // ?php-ship
}
""",
    "lib/invoice.rb": """\
module Billing
  module Stamped
    def stamp; end
  end
  class Invoice
    include Stamped
    def initialize(sum); end
    def self.settle; end
    def settle
      stamp # +rb-stamp
    end
  end
end
""",
    "lib/desk.rb": """\
class Billing::Invoice
  def close = settle # +rb-settle
end
class Desk
  def initialize
    @invoice = Billing::Invoice.new(1) # +rb-new
  end
  def settle; end
  def run(any, stamp)
    @invoice.settle # +rb-settle
    Billing::Invoice.settle
    settle
    stamp
    any.settle # ?rb-settle
  end
end
""",
}
# Each function loses its parameter `b` in the last commit. PHP lets a call pass too much, so there it gains one.
EDITED = {
    "src/bin/tip.rs": "fn tip(a: u8, b: u8) {}\nfn main() {\n    tip(1, 2); // +break\n}\n",
    "Tip.cs": "class Tip {\n  void Give(int a, int b) {}\n  void Run() { Give(1, 2); } // +break\n}\n",
    "jvm/Tip.kt": "fun tip(a: Int, b: Int = 1) {}\nfun main() {\n    tip(1)\n    tip(1, b = 2) // +break\n}\n",
    "php/tip.php": "<?php\nfunction tip($a) {}\ntip(1); // +break\ntip(1, 2);\n",
    "lib/tip.rb": "def tip(a, b: 1); end\ntip(1)\ntip(1, b: 2) # +break\n",
}
EDITS = [(", b: u8", ""), (", int b", ""), (", b: Int = 1", ""), ("($a)", "($a, $b)"), (", b: 1", "")]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("others")
    upstream = Upstream(folder / "shop")
    before = upstream.commit(FILES | EDITED)
    upstream.commit({path: text.replace(*edit) for (path, text), edit in zip(EDITED.items(), EDITS, strict=True)})
    with Cache(folder / "cache") as cache:
        server = cache.serve(upstream)
        server.impact = lambda: cache.cli("impact", "--base", before, "--json", urls=[upstream])
        yield server


@pytest.mark.parametrize(
    ("name", "at", "tag"),
    [
        ("total", "src/till.rs:7", "rs-total"),
        ("open", "src/till.rs:13", "rs-open"),
        ("Till::price", None, "rs-price"),
        ("Gifts.AddGift", None, "cs-gift"),
        ("Cart.Pay(int)", None, "cs-pay"),
        ("Cart.Cart", None, "cs-new"),
        ("Basket.weigh", None, "kt-weigh"),
        ("wrap", None, "kt-wrap"),
        ("Clerk.greet", None, "kt-greet"),
        ("Order::ship", None, "php-ship"),
        ("Order::__construct", None, "php-new"),
        ("Logs::note", None, "php-note"),
        ("settle", "lib/invoice.rb:9", "rb-settle"),
        ("Stamped.stamp", None, "rb-stamp"),
        ("Invoice.initialize", None, "rb-new"),
    ],
)
def test_callers(server, name, at, tag):
    reply = server.call("find_symbol", name=name, show="callers", limit=100, **({"at": at} if at else {}))
    assert listed(reply) == marked(FILES, tag)


@pytest.mark.parametrize(("name", "tag"), [("Priced", "rs-priced"), ("IPriced", "cs-priced")])
def test_implementations(server, name, tag):
    assert listed(server.call("find_symbol", name=name, show="implementations")) == marked(FILES, tag)


def test_a_call_that_no_longer_fits_is_a_break(server):
    breaks = json.loads(server.impact().stdout)["breaks"]
    assert {f"{each['path']}:{each['line']}": each["certain"] for each in breaks} == marked(EDITED, "break")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Maker.java", "class Sql {}\nclass Maker {\n Sql Sql() {}\n void run() {\n  new Sql();\n  Sql();\n }\n}\n"),
        ("Maker.cs", "class Sql {}\nclass Maker {\n Sql Sql() {}\n void Run() {\n  new Sql();\n  Sql();\n }\n}\n"),
    ],
)
def test_new_means_the_class_beside_a_function_of_its_name(upstream, serve, path, text):
    upstream.commit({path: text})
    reply = serve(upstream).call("find_symbol", name="Sql", at=f"{path}:6", show="callers")
    assert listed(reply) == {f"{path}:6": True}


def test_a_class_whose_name_ends_in_an_accent_is_found_from_another_file(upstream, serve):
    use = "class Use {\n void Run(Café it) { it.Pay(); }\n}\n"
    upstream.commit({"A.cs": "class Café { public void Pay() {} }\n", "Use.cs": use})
    assert listed(serve(upstream).call("find_symbol", name="Pay", show="callers")) == {"Use.cs:2": True}
