"""What a change leaves behind, and the files that belong to it. A line that must be listed ends in `<` and its name."""

import json
import re
from functools import reduce

import pytest
from support import Cache, Upstream

BEFORE = {
    "app/__init__.py": "",
    "app/models.py": """\
class Base:
    def describe_self(self): ...

class Order(Base):
    due_after: int
    total: int

    def grand_total(self):
        return _with_tax(self.due_after)

    def describe_self(self): ...

def _with_tax(amount):  # <_with_tax
    return amount

class Invoice:
    total: int
""",
    "app/net.py": """\
import os

def fetch_rate():
    return os.environ["SHOP_RATE_URL"], os.environ["SHOP_OLD_TOKEN"], os.environ["SHOP_HOME_DIR"]

def options(parser):
    parser.add_argument("--dry-run")
    parser.add_argument("--color", help="light_theme")
""",
    "app/views.py": """\
from app.models import Order

@route("/orders/<int:number>/pay")
def pay(number):
    return render("shop/receipt.html", t("cart.pay_now"), "dark_theme")

@route("/orders:export")
def export(): ...
""",
    "app/queries.py": """\
import os
from app.models import Invoice, Order

Order.objects.only("grand_total")  # <grand_total
Order.objects.filter(due_after__lt=1)  # <due_after
Order.objects.order_by("total")  # <total
Invoice.objects.order_by("total")
Order().grand_total()
home = os.environ["SHOP_HOME_DIR"]
theme = "light_theme"
""",
    "app/migrations/0001_initial.py": 'fields = ["due_after"]\n',
    "tests/test_net.py": """\
@stubbed("app.net.fetch_rate")  # <fetch_rate
def test_rate(client):
    client.post(f"/orders/{7}/pay")  # </orders/<int:number>/pay
    client.post("/orders/7/payment")
    client.post("/orders:export")  # </orders:export
    client.post(order_url + "/pay")  # </orders/<int:number>/pay
    client.post("/bills/" + number + "/pay")
""",
    "templates/order.html": """\
{{ order.grand_total }} <grand_total
{{ order.total }} <total
{{ invoice.total }} The total is due. {{ order.describe_self }}
{% include "shop/receipt.html" %} <templates/shop/receipt.html
{% include "mail/receipt.html" %} {{ grand_total_text }}
{{ t("cart.pay_now") }} <cart.pay_now
""",
    "templates/shop/receipt.html": "<p>Thank you for your order</p>\n",
    "templates/mail/receipt.html": "<p>Paid</p>\n",
    "web/order.ts": "export const late = (order: any) => order.dueAfter; // <dueAfter\n",
    "locales/en.json": '{\n  "cart": {\n    "pay_now": "Pay now"\n  }\n}\n',
    "locales/de.json": '{\n  "cart": {\n    "pay_now": "Jetzt zahlen", "": "<pay_now"\n  }\n}\n',
    "compose.yaml": """\
environment:
  SHOP_RATE_URL: x  # <SHOP_RATE_URL
  SHOP_OLD_TOKEN: x  # <SHOP_OLD_TOKEN
  SHOP_HOME_DIR: x
""",
    "README.md": "Run it with --dry-run. <--dry-run\nIt was formerly `grand_total`.\n",
    "CHANGELOG.md": "Added grand_total and --dry-run.\n",
}
EDITS = {
    "app/models.py": [
        ("grand_total", "amount_due"),
        ("due_after", "due_at"),
        ("    total: int\n\n", "    net: int\n\n"),
        ("return _with_tax(self.due_at)", "return (self.due_at)"),
        ("\n    def describe_self(self): ...\n\ndef", "\ndef"),
    ],
    "app/net.py": [
        ("fetch_rate", "load_rate"),
        (', os.environ["SHOP_OLD_TOKEN"], os.environ["SHOP_HOME_DIR"]', ""),
        ("SHOP_RATE_URL", "SHOP_RATES"),
        ("--dry-run", "--preview"),
        ("light_theme", "dark_theme"),
    ],
    "app/views.py": [
        ("/pay", "/settle"),
        (":export", ":dump"),
        ("shop/receipt", "shop/bill"),
        ("pay_now", "check_out"),
    ],
    "locales/en.json": [("pay_now", "check_out")],
}
CLIENT = {
    "pay.js": "fetch(`${host}/api/orders/${id}/pay`); // </orders/<int:number>/pay\n",
    "own.py": 'def fetch_rate(): ...\nname = "fetch_rate"\ntoken = environ["SHOP_RATE_URL"]\n',
}
REPLACEMENTS = {
    "_with_tax": "",
    "grand_total": "amount_due",
    "due_after": "due_at",
    "dueAfter": "dueAt",
    "total": "net",
    "fetch_rate": "load_rate",
    "/orders/<int:number>/pay": "/orders/<int:number>/settle",
    "/orders:export": "/orders:dump",
    "templates/shop/receipt.html": "templates/shop/bill.html",
    "cart.pay_now": "cart.check_out",
    "pay_now": "check_out",
    "SHOP_RATE_URL": "SHOP_RATES",
    "SHOP_OLD_TOKEN": "",
    "--dry-run": "--preview",
}
MARK = re.compile(r'(?:  #| //|, "": ")? ?<(?!p>|/p>|int)(\S+?)"?$', re.MULTILINE)


def edited(path):
    text = BEFORE[path]
    for old, new in EDITS.get(path, ()):
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leftovers")
    shop, client = Upstream(folder / "shop"), Upstream(folder / "client")
    shop.commit({path: MARK.sub("", text) for path, text in BEFORE.items()})
    client.commit({path: MARK.sub("", text) for path, text in CLIENT.items()})
    for path in EDITS:
        (shop.path / path).write_text(MARK.sub("", edited(path)))
    shop.git("mv", "templates/shop/receipt.html", "templates/shop/bill.html")
    with Cache(folder / "cache") as cache:
        shop.server = cache.serve(client, workspace=shop.path)
        shop.answer = json.loads(cache.cli("impact", "--json", urls=[client], workspace=shop.path).stdout)
        yield shop


def test_each_line_that_still_spells_a_lost_name_is_listed_and_no_other(shop):
    texts = {path: edited(path) for path in BEFORE} | CLIENT
    assert {(it["path"], it["line"]): (it["name"], it["replacement"]) for it in shop.answer["leftovers"]} == {
        (path, number): (mark[1], REPLACEMENTS[mark[1]])
        for path, text in texts.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (mark := MARK.search(line))
    }


def test_the_quick_check_gives_the_new_name(shop):
    text = shop.server.call("find_impact", show="breaks").text
    assert "; 18 lines left behind" in text.partition("\n")[0]
    assert "templates/order.html\n(grand_total is now amount_due)\n1: {{ order.grand_total }}\n" in text
    assert "(_with_tax has no use left)" in text


def test_the_files_with_leftovers_are_companions(shop):
    reasons = {each["path"]: each["reasons"] for each in shop.answer["companions"]}
    assert set(reasons) >= {each["path"] for each in shop.answer["leftovers"]} - set(EDITS)
    assert reasons["README.md"][0] == "still has --dry-run"


WEB = {
    "shop/models.py": "class UserProfile:\n    show_notes: bool\n"
    "class Dish:\n    variations = Key()\nsort = 'variations'\n",
    "shop/urls.py": "urls = [path('_auth/', include('auth.urls'))]\n",
    "shop/views.py": """\
from http_codes import status
def home():
    return render("auth/home.html", {"twitter": 1, "title": 2, "rows": 3}, banner=4), status.HTTP_410_GONE
""",
    "shop/fixtures/users.json": '[{"model": "userprofile", "show_notes": true}]\n',
    "tests/test_shop.py": """\
from http_codes import status
from users import User
assert User().profile.show_notes and status.HTTP_410_GONE
assert User().other.show_notes
client.get("/_auth/login")
""",
    "templates/home.html": """\
{% if twitter %}
{{ banner|upper }}
<a href="https://twitter.com">{{ user.twitter }} {{ title }} {% for rows in all %}{{ rows }}{% endfor %}</a>
<form data-controller="menu pay-form">
<user-card></user-card>
<p class="text-sm menu">menu</p>
<p class="old-price"></p>
""",
    "templates/other.html": '<p class="text-sm" fill="currentColor">{{ shop.open.all }}</p>\n',
    "templates/third.html": '<p fill="currentColor">{{ shop.open.all }}</p>\n',
    "web/a.css": ".old-price { margin-left: 0; display: inline-block }\n",
    "web/b.css": "p {\n  margin-left: 0;\n  display: inline-block;\n}\n",
    "web/controllers/menu_controller.js": "export default class {}\n",
    "web/components/UserCard.vue": "<template><p/></template>\n",
    "web/copied.js": "(function () {\n  lib.hooks = {\n    selected: function () {},\n  };\n})();\n",
    "web/admin.ts": "export default function Admin() { return 'admin page' }\n",
    "web/use.ts": "load('@angular/core/testing')\nload('lib/core/testing.ts')\nquery('selected')\n",
    "infra/core/testing.ts": "export {}\n",
    "dom/dom.go": "package dom\n\nfunc CloneNode(deep bool) bool { return !deep }\n",
    "form/settings.go": "package form\n\ntype ReadMode int\ntype SettingsForm struct {\n\tReadMode int\n}\n",
    "form/feed.go": 'package form\n\ntype RDF int\n\nvar root = "RDF"\n',
    "schema.prisma": "model Board {\n  slug String\n  shareId Int\n  id Int\n}\nmodel Share {\n  slug String\n}\n",
    "web/boards/save.ts": "save({ slug: 1 })\nlet slug = 2\n",
    "web/boards/shares.ts": "save({ slug: 1 })\n",
    "web/keyboard.ts": "save({ slug: 1 })\n",
    "web/one.tsx": 'show(<Dialog variant="sheet" />)\n',
    "web/two.tsx": 'show(<Dialog variant="sheet" />)\n',
    "ci/one.yml": "uses: some/build-push@v6\n",
    "ci/two.yml": "uses: some/build-push@v6\n",
    "start.sh": "export TOOL_HOME=/opt\ntrue\necho $TOOL_HOME\n",
    "ui/settings.html": "{{ .form.ReadMode }}\n",
    "dom/page.html": "<script>node.cloneNode(false)</script>\n",
    "dom/more.html": '<a href="https://other.invalid/CloneNode">\n{% include "parts/CloneNode.html" %}\n',
    "web/style.ts": "let body\npaint({ maxHeight: 1 })\n",
    "web/c.css": "p {\n  max-height: 0;\n}\n",
    "web/api.ts": "take(body.shareId)\n",
    "locales/en.json": '{\n"admin": "Admin",\n"bold": "Bold"\n}\n',
    "locales/it.json": '{\n"bold": "Bold"\n}\n',
    "app/seller.rb": "class Sale::Seller\n  def name; end\nend\n",
    "app/family.rb": 'has_many :a, class_name: "Sale::Seller"\nhas_many :b, class_name: "Seller"\n',
}
WEB_EDITS = {
    "shop/models.py": [("show_notes: bool", "pass"), ("variations", "variation_group"), ("Key", "Text")],
    "shop/urls.py": [("_auth/", "auth/")],
    "shop/views.py": [('"twitter": 1, ', ""), (', "rows": 3}, banner=4), status.HTTP_410_GONE', "})")],
    "templates/other.html": [("text-sm", "text-xs"), ("currentColor", "currentcolor"), ("open.all", "open.new.all")],
    "web/a.css": [("old-price", "list-price"), ("margin-left", "margin-inline"), ("inline-block", "inline-flex")],
    "web/admin.ts": [("Admin", "Page")],
    "form/settings.go": [("type ReadMode", "type readMode")],
    "form/feed.go": [("type RDF", "type rdf")],
    "schema.prisma": [("  slug String\n  shareId Int\n", "")],
    "web/style.ts": [("maxHeight: 1 })", "flexShrink: 1 })\nbody.shareId")],
    "web/one.tsx": [("sheet", "modal")],
    "ci/one.yml": [("build-push", "push-action")],
    "start.sh": [("export TOOL_HOME=/opt", "if true; then\n  TOOL_HOME=/opt\nfi")],
    "dom/dom.go": [("CloneNode", "Clone")],
    "locales/it.json": [("Bold", "Grassetto")],
    "app/seller.rb": [("Sale::", "")],
}


def test_an_application_has_leftovers_in_markup_and_data_and_its_libraries_words_are_none(tmp_path, upstream, cache):
    client = Upstream(tmp_path / "client")
    client.commit({"dish.ts": "read(item.variations)\n", "other.ts": "read(item.variations)\n"})
    upstream.commit(WEB)
    for path, edits in WEB_EDITS.items():
        (upstream.path / path).write_text(reduce(lambda text, edit: text.replace(*edit), edits, WEB[path]))
    upstream.git("rm", "-qr", "web/controllers", "web/components", "web/copied.js", "infra")
    done = cache.cli("impact", "--show", "breaks", "--json", urls=[client], workspace=upstream.path)
    assert {f"{it['path']}:{it['line']}": it["name"] for it in json.loads(done.stdout)["leftovers"]} == {
        "app/family.rb:1": "Sale::Seller",
        "dish.ts:1": "variations",
        "shop/fixtures/users.json:1": "show_notes",
        "templates/home.html:1": "twitter",
        "templates/home.html:2": "banner",
        "templates/home.html:4": "web/controllers/menu_controller.js",
        "templates/home.html:5": "web/components/UserCard.vue",
        "templates/home.html:7": "old-price",
        "tests/test_shop.py:5": "_auth/",
        "web/boards/save.ts:1": "slug",
        "web/use.ts:2": "infra/core/testing.ts",
    }
    assert {it["path"] for it in json.loads(done.stdout)["breaks"]} == {"shop/models.py", "tests/test_shop.py"}
    unchecked = [it for it in json.loads(done.stdout)["notes"] if "analysed" in it or "template" in it]
    assert unchecked == [
        "Not analysed, so their changes may break anything: "
        "schema.prisma, start.sh, web/components/UserCard.vue, ci/one.yml.",
        "1 changed template must be rendered to be checked.",
    ]


def test_a_value_that_travels_undeclared_is_left_behind_where_it_is_still_read(upstream, cache):
    files = {
        "ui/view.go": 'package ui\n\nvar data = map[string]any{\n\t"okText": 1,\n\t"badText": 2,\n}\n',
        "ui/other.go": "package ui\n\nfunc text() int {\n\tokText := 1\n\treturn okText\n}\n",
        "ui/short.js": "function show(badText) { render({ badText }) }\n",
        "ui/page.html": "{{ if .okText }}\n{{ .user.okText }} {{ .badText }}\n",
        "guard.py": "def guard(request, g):\n    request.tenant = 1\n    g.shop = 2\n",
        "views.py": "def a(request, tenant):\n    return request.tenant\n\ndef b(g):\n    g.shop = g.shop\n",
    }
    upstream.commit(files)
    (upstream.path / "ui/view.go").write_text(files["ui/view.go"].replace("Text", "Flash"))
    (upstream.path / "guard.py").write_text("def guard(request, g):\n    g.store = 2\n    request.account = 1\n")
    done = cache.cli("impact", "--show", "breaks", "--json", workspace=upstream.path)
    assert [(it["path"], it["line"], it["replacement"]) for it in json.loads(done.stdout)["leftovers"]] == [
        ("ui/page.html", 1, "okFlash"),
        ("views.py", 2, "request.account"),
    ]


SOUND = {
    "another type's method in Rust": (
        {
            "a.rs": "struct Hook;\nimpl Hook { pub fn is_done(&self) {} }\n",
            "b.rs": "struct Job;\nimpl Job { pub fn is_done(&self) {} }\nfn run(job: Job) { job.is_done() }\n",
        },
        {"a.rs": ("is_done", "has_ended")},
    ),
    "a path of the system": (
        {"a.py": 'def quiet():\n    return open("/dev/null")\n', "ci.yml": "run: make 2>/dev/null\n"},
        {"a.py": ('open("/dev/null")', "None")},
    ),
    "a translated value, in a folder with a capital": (
        {f"Locale/{each}/all.php": "<?php return [\n'Pink' => 'Rosa_hell',\n];\n" for each in ("de", "it")},
        {"Locale/de/all.php": ("Rosa_hell", "Hell_rot")},
    ),
    "a built asset": (
        {"a.py": "def rename_group(): ...\n", "public/build/a.js": 'show("rename_group");\n'},
        {"a.py": ("rename_group", "edit_group")},
    ),
    "one workflow takes another secret": (
        {"ci/a.yml": "hook: ${{ secrets.OLD_HOOK }}\n", "ci/b.yml": "a: ${{ secrets.OLD_HOOK }}\nb: NEW_HOOK\n"},
        {"ci/a.yml": ("OLD_HOOK", "NEW_HOOK")},
    ),
    "a script drops another program's flag": (
        {"ship.sh": "npm publish --workspaces --tag a\n", "package.json": '{"test": "npm test --workspaces"}\n'},
        {"ship.sh": (" --workspaces", "")},
    ),
    "a template takes another constant": (
        {"a.html.erb": "<%= Config::PLAIN_VALUES %>\n", "config.rb": "class Config\n  PLAIN_VALUES = 1\nend\n"},
        {"a.html.erb": ("PLAIN_VALUES", "MAIL_VALUES")},
    ),
    "a translated value": (
        {"lang/de.json": '{"save": "Save_changes"}\n', "lang/fr.json": '{"save": "Save_changes"}\n'},
        {"lang/de.json": ("Save_changes", "Jetzt_speichern")},
    ),
    "a translated value, in code and in XML": (
        {f"lang/{each}/app.php": "<?php return [\n'cell' => 'Scope',\n];\n" for each in ("cy", "ar")}
        | {f"res/values-{each}/strings.xml": '<string name="a">x\\nLand</string>\n' for each in ("is", "de")},
        {"lang/cy/app.php": ("Scope", "Cwmpas"), "res/values-is/strings.xml": ("Land", "Landsvaedi")},
    ),
    "a function, in a translation": (
        {"a.py": "def forgot_password(): ...\n", "locales/en.yml": "forgot_password: Forgot it?\n"},
        {"a.py": ("forgot_password", "start_reset")},
    ),
    "a removed plain function, where no owner stands": (
        {"jobs.py": "def kill(): ...\ndef run(): ...\n", "a.py": 'import jobs\nverbs = ["kill"]\n'},
        {"jobs.py": ("def kill(): ...\n", "")},
    ),
    "a private function, in a far folder": (
        {"one/a.go": "package one\n\nfunc matchList() {}\n", "two/b.go": 'package two\n\nvar a = "matchList"\n'},
        {"one/a.go": ("func matchList() {}", "")},
    ),
    "a guide to migrating": (
        {"a.py": "def acl_log(): ...\n", "docs/migration-guides/v8.md": "Replace `acl_log()`.\n"},
        {"a.py": ("acl_log", "audit_log")},
    ),
    "a URL that ends as a template's path does": (
        {"views/settings/features.html": "<p>\n", "views/menu.html": '<a href="/settings/features">\n'},
        {"views/settings/features.html": None},
    ),
    "one use takes another key": (
        {
            "a.js": 't("notSet")\n',
            "b.js": 't("notSet")\n',
            "en.json": '{\n"notSet": "x",\n"other": "y"\n}\n',
        },
        {"a.js": ("notSet", "noneYet"), "en.json": ('"other"', '"noneYet": "z",\n"other"')},
    ),
    "one use takes another file": (
        {"a.html": '<img src="dark_logo.png">\n', "b.html": '<img src="dark_logo.png">\n'}
        | {"dark_logo.png": "", "pale_logo.png": "", "dark_logo.txt": "x\n", "pale_logo.txt": "y\n"}
        | {"c.html": '{% include "dark_logo.txt" %}\n', "d.html": '{% include "dark_logo.txt" %}\n'},
        {"c.html": ("dark_logo", "pale_logo")},
    ),
    "a private function": (
        {"api.go": "package api\n\nfunc parseFilter() {}\n", "web.ts": 'emit("parseFilter")\n'}
        | {"ci.yml": "step: parseFilter\n"},
        {"api.go": ("parseFilter", "readFilter")},
    ),
    "a plain function, in another language": (
        {"api.py": "def refresh(): ...\n", "web.ts": 'emit("refresh")\n'},
        {"api.py": ("refresh", "reload")},
    ),
    "a plain field, where nothing shows its owner": (
        {"song.py": "class Song:\n    title: str\n    genre: str\n", "other.py": 'sort = "genre"\n'},
        {"song.py": ("    genre: str\n", "")},
    ),
    "a default export": (
        {"a.ts": "export default function Search() {}\n", "b.ts": 'show("Search")\n'},
        {"a.ts": ("Search", "Page")},
    ),
    "a query of XPath": (
        {"a.py": 'find("//div/span")\n', "tests/test_a.py": 'find("//div/span")\n'},
        {"a.py": ('"//div/span"', "None")},
    ),
    "another program's flag": (
        {"a.py": 'subprocess.run(["npm", "--no-audit"])\n', "README.md": "Run npm ci --no-audit\n"},
        {"a.py": (', "--no-audit"', "")},
    ),
    "a media type": (
        {"image.png": "x\n", "a.html": '<link type="image/png">\n'},
        {"image.png": None},
    ),
    "a reserved field": (
        {"a.proto": "message A {\n  int32 view_count = 1;\n  int32 id = 2;\n}\n"}
        | {"b.proto": 'message B {\n  reserved "view_count";\n}\n'},
        {"a.proto": ("  int32 view_count = 1;\n", "")},
    ),
    "another tool's key": (
        {".lint.yml": "version: 1\nexclude: x\n", "README.md": "Set `exclude` in the app.\n"},
        {".lint.yml": ("exclude: x\n", "")},
    ),
    "another companion object's member": (
        {
            "A.kt": "class Alpha {\n  companion object {\n    const val PAGE_SIZE = 1\n  }\n}\n",
            "B.kt": "class Beta {\n  companion object {\n    const val PAGE_SIZE = 1\n  }\n}\n",
            "README.md": "See `Beta.PAGE_SIZE`.\n",
        },
        {"A.kt": ("PAGE_SIZE", "PAGE_LIMIT")},
    ),
}


@pytest.mark.parametrize("case", SOUND)
def test_sound_work_leaves_nothing_behind(upstream, cache, case):
    files, edits = SOUND[case]
    upstream.commit(files)
    for path, edit in edits.items():
        if edit:
            assert edit[0] in files[path]
            (upstream.path / path).write_text(files[path].replace(*edit))
        else:
            upstream.git("rm", "-q", path)
    done = cache.cli("impact", "--show", "breaks", "--json", workspace=upstream.path)
    assert json.loads(done.stdout)["leftovers"] == []


def test_companions_come_from_lists_lines_and_earlier_history(upstream, cache):
    kinds = "KINDS = [\n    'email',\n    'slack',\n    'pager',\n{}]\n"
    others = {f"other/file{number}.py": f"value = {number}\n" for number in range(12)}
    upstream.commit({"kinds.py": kinds.format(""), "web/icons.css": ".email {}\n.slack {}\n.pager {}\n", **others})
    for number in range(6):
        upstream.commit({"api.py": f"limit = {number}\n", "docs/spec.txt": f"{number}\n"})
    base = upstream.commit()
    head = upstream.commit({"api.py": "limit = 9\n", "kinds.py": kinds.format("    'matrix',\n")})
    for number in range(9):
        upstream.commit({"api.py": f"later = {number}\n", "other/file0.py": f"later = {number}\n"})
    done = cache.cli("impact", "--base", base, "--head", head, "--json", workspace=upstream.path)
    reasons = {each["path"]: each["reasons"] for each in json.loads(done.stdout)["companions"]}
    assert set(list(reasons)[:2]) == {"docs/spec.txt", "web/icons.css"}
    assert "changed in 6 of the last 6 commits of api.py" in reasons["docs/spec.txt"]
    assert "has pager, slack, email and not matrix" in reasons["web/icons.css"]
    assert done.returncode == 0


def test_no_keyword_or_import_is_a_reason_for_a_companion(upstream, cache):
    start = "import json\nimport logging\n{}def run(items):\n    for item in items:\n        pass\n{}"
    upstream.commit({"a.py": start.format("", ""), "b.py": start.format("", "    while items:\n        yield\n")})
    (upstream.path / "a.py").write_text(start.format("import shlex\n", "    while items:\n        yield\n"))
    (companion,) = json.loads(cache.cli("impact", "--json", workspace=upstream.path).stdout)["companions"]
    assert not re.search(r"\b(?:import|def|for|while|yield|pass|not shlex)\b", str(companion["reasons"]))


def test_the_leftovers_that_do_not_fit_are_counted_by_file(upstream, cache):
    pages = {f"{name}.html": "".join(f"{{{{ order.grand_total }}}}{n}\n" for n in range(300)) for name in "abc"}
    pages["0.html"] = "{{ it.grand_total }}\n" * 8
    upstream.commit({"order.py": "class Order:\n    def grand_total(self): ...\n", **pages})
    (upstream.path / "order.py").write_text("class Order:\n    def amount_due(self): ...\n")
    done = cache.cli("impact", "--show", "breaks", workspace=upstream.path, max_reply_size="4KB")
    shown = done.stdout.count("{{ order.grand_total }}")
    assert "1: {{ it.grand_total }}\n(the same at 2, 3, 4, 5, 6 and 2 more)\n" in done.stdout
    assert done.stdout.endswith(f"({900 - shown} more lines, in a.html ({300 - shown}), b.html (300), c.html (300))\n")
    assert done.returncode == 0
