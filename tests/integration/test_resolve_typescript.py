"""What the names of TypeScript and JavaScript mean."""

import json

import pytest
from support import Cache, Upstream
from support.navigation import listed, marked, place

TYPES = {
    "src/till.ts": """\
export interface Adds { total(): number }
export class Till implements Adds {
  constructor(readonly name = "") {}
  total() { return 0 }  // @total
  next(): this { return this }
  static async open() { return new Till() }  // +new
  #reset() {}
  close() { this.#reset() }  // +reset
}
export class Timed extends Till {
  constructor() { super("timed") }  // +new
  total() { return super.total() }  // +total
}
export class Plain extends Till {}
export class Stock { total() { return 1 } }
export class Box<out T> {
  constructor(public item: T) {}
  map<U>(change: (item: T) => U): Box<U> { return new Box(change(this.item)) }
}
export function pick(count: number): Stock
export function pick(name: string): Till
export function pick(what: any): any {}
export const isTill = (it: unknown): it is Till => true
""",
    "src/types.ts": """\
import { Adds, Box, Plain, Stock, Till, Timed, isTill, pick } from "./till.js"
import type { Socket } from "node:net"

async function all(tills: Till[], byName: Map<string, Till>, table: Record<string, Till>, pair: [Stock, Till]) {
  new Plain().total()  // +new +total
  new Timed().total()
  new Stock().total()
  ;(await Till.open()).next()?.next()!.total()  // +total
  tills.reduce((kept) => { kept.total(); return kept }, new Stock())
  tills[0].total()  // +total
  tills.filter(Boolean).map((it) => it.total())  // +total
  for (const [, till] of byName) till.total()  // +total
  Object.values(table).forEach((it) => it.total())  // +total
  table.main.total()  // +total
  const [stock, till] = pair
  stock.total()
  till.total()  // +total
  new Box(stock).map(() => till).item.total()  // +total
  pick("a").total()  // +total
  pick(1).total()
  const [first, second] = await Promise.all([Till.open(), Promise.resolve(stock)])
  first.total()  // +total
  second.total()
}
function scopes(till: Till, adds: Adds, socket: Socket, unknown: any, either: Till | string) {
  { const till = new Stock(); till.total() }
  till.total()  // +total
  ;[1].map((till: Stock) => till.total())
  adds.total()  // ?total
  socket.total()
  unknown.total()  // ?total
  ;(unknown as Till).total()  // +total
  if (typeof either !== "string") either.total()  // +total
  if (unknown instanceof Stock) unknown.total()
  if (!isTill(unknown)) return
  unknown.total()  // +total
}
type Shop = { till: Till } & { stock: Stock }
function shapes<T extends Till>({ till, stock }: Readonly<Shop>, bound: T, part: Shop["till"]) {
  till.total()  // +total
  stock.total()
  bound.total()  // +total
  part.total()  // +total
}
const handlers: { paid(till: Till): void } = {
  paid(till) { till.total() },  // +total
}
class Cache {
  #stock = new Stock()
  constructor(private till: Till) {}
  #reset() {}
  build() {
    this.#stock.total()
    this.#reset()
    return () => this.till.total()  // +total
  }
}
declare function make<T>(type: { new (): T } | string): T
make(Till).total()  // +total
function more(till: Till | undefined, typed: import("./till").Till) {
  const sum = 1 + till!.total()  // +total
  typed.total()  // +total
  ;({ till: new Stock(), ...{ till } }).till.total()  // +total
  for (const each of (function* () { yield till })()) each.total()  // +total
  const grown = []
  ;[...grown, new Stock()][0].total()  // ?total
}
const mixed = <B extends new () => {}>(base: B) => class extends base {}
class Mixed extends mixed(Till) { sum() { return this.total() } }  // +total
interface Loop extends Loop {}
declare const loop: Loop
loop.total()  // ?total
""",
    "src/auth.tsx": """\
import { useCallback, useRef } from "react"
import { Till } from "./till"

export function useAuth() {
  const logout = useCallback(() => {}, [])  // @logout
  return { logout }
}
export default function Button(props: { onPaid: (till: Till) => void }) {  // @button
  const { logout } = useAuth()
  logout()  // +logout
  useRef<Till>(null).current?.total()  // +total
}
""",
    "src/page.tsx": """\
import Pay, { useAuth } from "./auth"

const auth = useAuth()
auth.logout()  // +logout
const { logout: leave } = auth
leave()  // +logout
declare const session: { logout(): void }, wider: { logout(): void; login(): void }
session.logout()  // ?logout
wider.logout()
const other = (logout: () => void) => logout()
const page = <Pay onPaid={(till) => till.total()}>  {/* +button +total */}
</Pay>
""",
}
MODULES = {
    "package.json": json.dumps(
        {"name": "app", "imports": {"#cash": "./libs/cash/src/index.ts"}, "dependencies": {"react": "*", "lodash": "*"}}
    ),
    "tsconfig.json": '\ufeff{\r\n  // The paths are shared.\r\n  "extends": "./config/base",\r\n}\r\n',
    "config/base.json": """{"compilerOptions": {"baseUrl": "..", /* "paths": {} */ "paths": {
        "@acme/money": ["libs/cash/src/index.ts"], "@libs/*": ["gone/*", "libs/*/src"],}}}""",
    "libs/cash/package.json": json.dumps(
        {"name": "@acme/cash", "exports": {".": {"import": "./dist/esm/index.js"}, "./*": "./dist/*.js"}}
    ),
    "libs/cash/src/index.ts": """\
export * from "./round"
export * from "./index"
export { round as even } from "./round"
export * as all from "./round"
""",
    "libs/cash/src/round.ts": "export function round(n: number) { return n }  // @round\n",
    "src/imports.ts": """\
import { round, even, all } from "@acme/money"
import * as starred from "@libs/cash"
import { round as a } from "@acme/cash"
import { round as b } from "@acme/cash/round"
import { round as c } from "#cash"
import { round as d } from "libs/cash/src/round"
import * as lodash from "lodash"
import * as aliased from "bundlers-alias"

round(1)  // +round
even(1)  // +round
all.round(1)  // +round
starred.round(1)  // +round
a(1)  // +round
b(1)  // +round
c(1)  // +round
d(1)  // +round
lodash.round(1)
Math.round(1)
aliased.round(1)  // ?round
import("@acme/money").then((money) => money.round(1))  // +round
""",
    "src/Price.vue": """\
<template>
  <b>{{ round(2) }}</b>  <!-- +round -->
</template>
<script setup lang="ts">
import { round } from "@acme/money"
round(1)  // +round
</script>
""",
    "src/Price.svelte": '<script>\n  import { round } from "@acme/money"\n  round(1)  // +round\n</script>\n',
    "src/broken.ts": 'import { round } from "@acme/money"\nfunction f() {\n  round(1)  // ?round\n  let = ;\n}\n',
    "old/drawer.js": """\
function Drawer() { this.bell = require("./bell") }
Drawer.prototype.open = function () { this.bell.ring() }  // +ring @open
Drawer.prototype.pop = function () { this.open() }  // +open
module.exports = Drawer
""",
    "old/bell.js": """\
exports.ring = function () {}  // @ring
exports.twice = () => exports.ring()  // +ring
""",
    "old/main.js": """\
const Tray = require("./drawer")
const { ring, ring: chime } = require("./bell")
new Tray().open()  // +open
require("fs").open()
ring()  // +ring
chime()  // +ring
/** @param {Tray} tray */
function documented(tray, other) {
  tray.open()  // +open
  other.open()  // ?open
}
""",
    "src/clock/index.ts": "export default function tick() {}\n",
    "src/clock/hand.ts": 'import move from "./index"\nmove()  // +tick\n',
    "src/dollar.ts": "export function $fetch() {}\n$fetch()  // +dollar\nfetch()\n",
    "old/page.js": "new Drawer().open()  // ?open\nMath.round(1)\n",
    "src/wall.ts": 'import go from "./clock"\ngo()  // +tick\n',
    "src/long.js": f'import {{ round }} from "@acme/money"\nround(1){".next()" * 10_000}  // ?round\n',
    "src/packages.ts": """\
import * as z from "zod"
import { pad } from "padder"
z.email()  // @near
  .max()  // @chained
pad()  // @typed
""",
}
FILES = TYPES | MODULES


def package(folder, version, files, **more):
    manifest = json.dumps({"name": folder.rpartition("node_modules/")[2], "version": version, **more})
    return {f"{folder}/{path}": text for path, text in {"package.json": manifest, **files}.items()}


ZOD = "export interface Email {\n  max(): this\n}\nexport declare function email(): Email\n"
INSTALLED = {
    ".gitignore": "node_modules\n",
    **package("node_modules/zod", "4.0.0", {"v4/all.d.ts": ZOD, "v4/all.js": ""}, exports={".": "./v4/all.js"}),
    **package("node_modules/padder", "1.0.0", {"index.js": "exports.pad = () => {}\n"}),
    **package("node_modules/padder/node_modules/zod", "3.0.0", {"index.d.ts": ZOD}),
    **package("node_modules/@types/padder", "1.0.0", {"index.d.ts": "export function pad(): void\n"}),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typescript")
    for path, text in (FILES | INSTALLED).items():
        (folder / "app" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "app" / path).write_bytes(text.encode())
    library, user = Upstream(folder / "library"), Upstream(folder / "user")
    library.commit(
        {"package.json": '{"name": "mint", "main": "lib/main.js"}', "src/main.ts": "export default () => 1\n"}
    )
    user.commit({"use.js": 'import coin from "mint"\ncoin()\n', "package.json": '{"dependencies": {"mint": "*"}}'})
    with Cache(folder / "cache") as cache:
        yield cache.serve(library, user, workspace=folder / "app")


@pytest.mark.parametrize(
    ("name", "tag"),
    [
        ("Till.total", "total"),
        ("Till.constructor", "new"),
        ("Till.#reset", "reset"),
        ("Button", "button"),
        ("round", "round"),
        ("Drawer.open", "open"),
        ("ring", "ring"),
        ("tick", "tick"),
        ("$fetch", "dollar"),
    ],
)
def test_callers(server, name, tag):
    assert listed(server.call("find_symbol", name=name, show="callers", limit=100)) == marked(FILES, tag)


def test_callers_of_what_a_hook_returns(server):
    reply = server.call("find_symbol", name="logout", at=place(FILES, "logout"), show="callers")
    assert listed(reply) == marked(FILES, "logout")


@pytest.mark.parametrize(
    ("name", "tag", "package_name", "path", "line"),
    [
        ("email", "near", "zod@4.0.0", "v4/all.d.ts", 4),
        ("max", "chained", "zod@4.0.0", "v4/all.d.ts", 2),
        ("pad", "typed", "@types/padder@1.0.0", "index.d.ts", 1),
    ],
)
def test_a_definition_is_in_the_version_that_the_file_gets(server, name, tag, package_name, path, line):
    reply = server.call("find_symbol", name=name, at=place(FILES, tag), show="definitions")
    assert reply.hits == [(f"pkg:npm/{package_name}", path)]
    assert listed(reply) == {f"{path}:{line}": True}


def test_an_import_leads_into_another_repository(server):
    assert listed(server.call("find_symbol", name="coin", at="use.js:2", show="definitions")) == {"src/main.ts:1": True}
    assert listed(server.call("find_symbol", name="coin", at="use.js:2", show="callers")) == {"use.js:2": True}


def test_implementations(server):
    reply = server.call("find_symbol", name="Adds", show="implementations")
    assert list(listed(reply)) == ["src/till.ts:2", "src/till.ts:10", "src/till.ts:14"]


def test_a_static_method_is_not_the_instances_of_the_same_name(upstream, serve):
    upstream.commit({"a.ts": "class Row {\n  save() {}\n  static save() {}\n}\nnew Row().save();\nRow.save();\n"})
    server = serve(upstream)
    for line, call in ((2, "a.ts:5"), (3, "a.ts:6")):
        assert listed(server.call("find_symbol", name="save", at=f"a.ts:{line}", show="callers")) == {call: True}


def test_a_package_that_names_no_types_has_them_in_its_index(upstream, serve, cli):
    upstream.commit(
        {".gitignore": "node_modules\n", "package.json": "{}", "a.ts": 'import ink from "ink";\nink.red();\n'}
    )
    package = {
        "package.json": '{"name": "ink", "version": "1.0.0", "main": "source"}',
        "source/index.js": "module.exports = make();\n",
        "index.d.ts": "declare const ink: {\n  red(): string;\n};\nexport = ink;\n",
    }
    (upstream.path / "node_modules/ink/source").mkdir(parents=True)
    for path, text in package.items():
        (upstream.path / "node_modules/ink" / path).write_text(text)
    cli("sync", workspace=upstream.path)
    reply = serve(workspace=upstream.path).call("find_symbol", name="red", at="a.ts:2", show="definitions")
    assert listed(reply) == {"index.d.ts:2": True}
