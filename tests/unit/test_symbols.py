"""One small file for each language, and its outline as `kind container.name first:line:last`."""

from textwrap import dedent

import pytest

from acdc_mcp.index.declarations import declared_names
from acdc_mcp.languages import language_named, language_of
from acdc_mcp.languages.outlines import definitions_around, definitions_named, outline
from acdc_mcp.syntax.mentions import may_define

FILES = {
    "a.py": (
        """
        LIMIT = 3

        # Holds state.
        @final
        class Session(Base):
            retries: int = 0

            @cached("x")
            async def send(
                self,  # the session
                data: bytes,
            ) -> None:
                local = 1
                def inner(): ...
        """,
        """
        variable LIMIT 1:1:1
        class Session 3:5:14
          variable Session.retries 6:6:6
          method Session.send 8:9:14
            function Session.send.inner 14:14:14
        """,
    ),
    "a.go": (
        """
        package a

        const (
            // A is first.
            A = iota
            B
        )

        // Engine runs.
        type Engine[T any] struct {
            size int
        }

        func (e *Engine[T]) Run(addr string) error {
            var local int
        }

        type Doer interface {
            Do()
        }
        """,
        """
        constant A 4:5:5
        constant B 6:6:6
        struct Engine 9:10:12
          field Engine.size 11:11:11
        method Engine.Run 14:14:16
        interface Doer 18:18:20
          method Doer.Do 19:19:19
        """,
    ),
    "a.js": (
        """
        /** Adds. */
        export const add = (a, b) => {
          const local = 1;
        };
        app.use = function use(fn) {};
        Foo.prototype.bar = function () {};
        class View {
          #hidden() {}
        }
        describe("x", () => { var local; });
        exports.helper = () => 1;
        """,
        """
        function add 1:2:4
        method app.use 5:5:5
        method Foo.bar 6:6:6
        class View 7:7:9
          method View.hidden 8:8:8
        function helper 11:11:11
        """,
    ),
    "a.ts": (
        """
        export namespace Api {
          export interface Shape {
            area(): number;
          }
        }
        @Component({})
        export class Box {
          @Input()
          open(): void {}
        }
        export function pick(a: string): void;
        export function pick(a: unknown) {}
        type Id = string;
        """,
        """
        module Api 1:1:5
          interface Api.Shape 2:2:4
            method Api.Shape.area 3:3:3
        class Box 6:7:10
          method Box.open 8:9:9
        function pick 11:11:11
        function pick 12:12:12
        type Id 13:13:13
        """,
    ),
    "a.tsx": (
        """
        export default function Page() {
          return <div>hi</div>;
        }
        """,
        """
        function Page 1:1:3
        """,
    ),
    "A.java": (
        """
        class A {
          static final int MAX = 1;
          A() {}
          /** Runs. */
          @Override
          public void run() { int local; }
          enum Mode { ON }
        }
        """,
        """
        class A 1:1:8
          constant A.MAX 2:2:2
          constructor A.A 3:3:3
          method A.run 4:6:6
          enum A.Mode 7:7:7
            constant A.Mode.ON 7:7:7
        """,
    ),
    "a.rs": (
        """
        /// A list.
        #[derive(Debug)]
        pub struct List<T>(T);

        impl<T> Drop for &'a mut List<T> {
            fn drop(&mut self) { const LOCAL: u8 = 1; }
        }
        cfg_unix! {
            pub fn wait() {}
        }
        macro_rules! ready {
            () => {};
        }
        trait Read { fn read(&self); }
        """,
        """
        struct List 1:3:3
        method List.drop 6:6:6
        function wait 9:9:9
        macro ready 11:11:13
        trait Read 14:14:14
          method Read.read 14:14:14
        """,
    ),
    "a.c": (
        r"""
        struct page;
        #define MAX(a, b) \
            ((a) > (b) ? (a) : (b))
        typedef struct node {
            struct page *page;
            int (*visit)(void);
        } node_t;
        int __must_check probe(struct page *p);

        /*
         * Starts.
         */
        static char ** __init start(void)
        {
        #ifdef A
            if (a) {
        #else
            if (b) {
        #endif
                int local;
            }
        }

        SYSCALL_DEFINE1(close, unsigned int, fd)
        {
        }
        """,
        """
        macro MAX 2:2:3
        type node_t 4:7:7
        struct node 4:4:7
          field node.page 5:5:5
          field node.visit 6:6:6
        prototype probe 8:8:8
        function start 10:13:22
        function SYSCALL_DEFINE1 24:24:26
        """,
    ),
    "c.h": (
        """
        #ifdef __cplusplus
        extern "C" {
        #endif
        UV_EXTERN int uv_new(int class);
        #ifdef __cplusplus
        }
        #endif
        """,
        """
        prototype uv_new 4:4:4
        """,
    ),
    "cpp.h": (
        """
        namespace db {
        class DB_EXPORT Table {
         public:
          ~Table();
          bool operator==(const Table& other) const { return true; }
          int size_ GUARDED_BY(mutex_);
        };
        template <typename T>
        T& Cache<T>::Get(int key) {
          return x;
        }
        }
        """,
        """
        module db 1:1:12
          class db.Table 2:2:7
            prototype db.Table.~Table 4:4:4
            method db.Table.operator== 5:5:5
            field db.Table.size_ 6:6:6
          method db.Cache.Get 8:9:11
        """,
    ),
    "A.cs": (
        """
        namespace Acme.Json;

        /// <summary>Reads.</summary>
        [Serializable]
        public class Reader
        #if NET
            : IDisposable
        #endif
        {
            const int Max = 1;
            public int Depth { get; set; }
            public void Read() { var local = 1; }
        }
        """,
        """
        module Acme.Json 1:1:13
          class Acme.Json.Reader 3:5:13
            constant Acme.Json.Reader.Max 10:10:10
            property Acme.Json.Reader.Depth 11:11:11
            method Acme.Json.Reader.Read 12:12:12
        """,
    ),
    "a.rb": (
        """
        module Rack
          # A request.
          class Auth::Request < Base
            LIMIT = 1
            attr_reader :env
            def empty?
              true
            end
            def self.[](key) = 1
            def name=(value); end
          end
        end
        """,
        """
        module Rack 1:1:12
          class Rack.Auth.Request 2:3:11
            constant Rack.Auth.Request.LIMIT 4:4:4
            property Rack.Auth.Request.env 5:5:5
            method Rack.Auth.Request.empty? 6:6:8
            method Rack.Auth.Request.[] 9:9:9
            method Rack.Auth.Request.name= 10:10:10
        """,
    ),
    "a.php": (
        r"""
        <?php
        namespace App\Log;

        #[Attr]
        class Logger {
            const LEVEL = 1;
            private $name;
            /** Logs. */
            public function info(string $text): void {}
        }
        function helper() {}
        """,
        """
        module App.Log 2:2:11
          class App.Log.Logger 4:5:10
            constant App.Log.Logger.LEVEL 6:6:6
            property App.Log.Logger.name 7:7:7
            method App.Log.Logger.info 8:9:9
          function App.Log.helper 11:11:11
        """,
    ),
    "a.kt": (
        """
        open class Buffer
        internal constructor(val size: Int) {
          companion object {
            fun of() = 1
          }
        }

        /** Encodes. */
        fun String.encode(): Int {
          val local = 1
        }
        interface Sink
        """,
        """
        class Buffer 1:1:6
          property Buffer.size 2:2:2
          object Buffer.Companion 3:3:5
            method Buffer.Companion.of 4:4:4
        method String.encode 8:9:11
        interface Sink 12:12:12
        """,
    ),
    "a.swift": (
        """
        /// A route.
        @MainActor
        public struct Route {
            let path: String
            init(path: String) { let local = 1 }
            static func == (a: Route, b: Route) -> Bool { true }
        }
        extension App.Route: Codable {
            func encode() throws -> Data { Data() }
            var name: String { "x" }
        }
        protocol Responder {
            associatedtype Body
            func respond()
        }
        enum Method { case get, post }
        actor Store {}
        typealias Handler = () -> Void
        func boot<T>(_ app: T) {}
        """,
        """
        struct Route 1:3:7
          property Route.path 4:4:4
          constructor Route.init 5:5:5
          method Route.== 6:6:6
        method App.Route.encode 9:9:9
        property App.Route.name 10:10:10
        interface Responder 12:12:15
          type Responder.Body 13:13:13
          method Responder.respond 14:14:14
        enum Method 16:16:16
          constant Method.get 16:16:16
          constant Method.post 16:16:16
        class Store 17:17:17
        type Handler 18:18:18
        function boot 19:19:19
        """,
    ),
    "a.sh": (
        """
        #!/bin/bash
        ROOT=/srv
        # Builds.
        build-all() {
          local dir=1
        }
        function log::info { :; }
        """,
        """
        variable ROOT 2:2:2
        function build-all 3:4:6
        method log.info 7:7:7
        """,
    ),
    "a.scala": (
        """
        package a.b

        /** Adds. */
        trait Semigroup[A] extends Any {
          def |+|(other: A): A
          val zero: A
        }
        case class Sum(total: Int) extends Semigroup[Sum]
        object Sum {
          def of(x: Int): Sum = {
            val local = 1
            Sum(x)
          }
        }
        enum Colour { case Red, Green }
        """,
        """
        trait Semigroup 3:4:7
          method Semigroup.|+| 5:5:5
          property Semigroup.zero 6:6:6
        class Sum 8:8:8
          property Sum.total 8:8:8
        object Sum 9:9:14
          method Sum.of 10:10:13
        enum Colour 15:15:15
          constant Colour.Red 15:15:15
          constant Colour.Green 15:15:15
        """,
    ),
    "a.ex": (
        '''
        defmodule Ecto.Changeset do
          @moduledoc """
              def example(a), do: a
          """
          @limit 3
          @type t :: map
          @callback run(t) :: t

          @doc """
          Casts.
          """
          @spec cast(t, map) :: t
          def cast(data, params) when is_map(params) do
            data
          end

          defp get!(key), do: key
          defmacro is_ok, do: true
          def left <~> right, do: left
        end
        ''',
        """
        module Ecto.Changeset 1:1:20
          constant Ecto.Changeset.limit 5:5:5
          type Ecto.Changeset.t 6:6:6
          callback Ecto.Changeset.run 7:7:7
          function Ecto.Changeset.cast 9:13:15
          function Ecto.Changeset.get! 17:17:17
          macro Ecto.Changeset.is_ok 18:18:18
          function Ecto.Changeset.<~> 19:19:19
        """,
    ),
    "a.lua": (
        """
        local M = {}
        -- Opens.
        function M.open(path)
          local file = 1
        end
        function M:close() end
        local function helper() end
        M.run = function(a) return a end
        LIMIT = 3
        """,
        """
        variable M 1:1:1
        method M.open 2:3:5
        method M.close 6:6:6
        function helper 7:7:7
        method M.run 8:8:8
        variable LIMIT 9:9:9
        """,
    ),
    "a.tf": (
        """
        # The prefix.
        variable "prefix" {}
        resource "aws_s3_bucket" "logs" {
          dynamic "rule" {}
        }
        data "aws_ami" "base" {}
        module "vpc" {}
        locals {
          tags = {}
        }
        output "url" {}
        """,
        """
        variable var.prefix 1:2:2
        resource aws_s3_bucket.logs 3:3:5
        block data.aws_ami.base 6:6:6
        block module.vpc 7:7:7
        variable local.tags 9:9:9
        output url 11:11:11
        """,
    ),
    "a.proto": (
        """
        package acme.v1;
        option go_package = "x";
        // An order. message Fake {}
        message Order {
          repeated string items = 1 [deprecated = true];
          map<string, int32> counts = 2;
          enum State { OPEN = 0; }
        }
        service Till {
          rpc Pay(Order) returns (Order);
          rpc Watch(Order) returns (stream Order) {
            option deprecated = true;
          }
        }
        """,
        """
        module acme.v1 1:1:14
          message acme.v1.Order 3:4:8
            field acme.v1.Order.items 5:5:5
            field acme.v1.Order.counts 6:6:6
            enum acme.v1.Order.State 7:7:7
              constant acme.v1.Order.State.OPEN 7:7:7
          service acme.v1.Till 9:9:14
            method acme.v1.Till.Pay 10:10:10
            method acme.v1.Till.Watch 11:11:13
        """,
    ),
    "a.graphql": (
        '''
        """
        A type User in prose.
        """
        type User implements Node @key(fields: "id") {
          "The id."
          id: ID!
          posts(
            first: Int = 10
          ): [Post!]! @deprecated(reason: "no")
        }
        enum Role { ADMIN GUEST }
        union Actor =
          | User
        scalar Date
        query Me($id: ID) { user(id: $id) { type name } }
        ''',
        """
        type User 1:4:10
          field User.id 5:6:6
          field User.posts 7:7:9
        enum Role 11:11:11
          constant Role.ADMIN 11:11:11
          constant Role.GUEST 11:11:11
        type Actor 12:12:13
        type Date 14:14:14
        query Me 15:15:15
        """,
    ),
    "a.prisma": (
        """
        /// A model Fake { in prose }.
        model Board {
          id   String @id
          tags Json   @default("{}")
          @@index([id])
        }
        enum Role {
          ADMIN
        }
        """,
        """
        type Board 1:2:6
          field Board.id 3:3:3
          field Board.tags 4:4:4
        enum Role 7:7:9
          constant Role.ADMIN 8:8:8
        """,
    ),
    "a.sql": (
        """
        -- Orders. CREATE TABLE fake (a int);
        CREATE TABLE IF NOT EXISTS shop."orders" (
          id serial PRIMARY KEY,
          total numeric(10, 2) DEFAULT 0,
          CONSTRAINT positive CHECK (total > 0)
        );
        create unique index by_total on orders (total);
        CREATE OR REPLACE FUNCTION shop.pay(a int) RETURNS int AS $$
        BEGIN
          RETURN 1;
        END;
        $$ LANGUAGE plpgsql;
        CREATE PROCEDURE refund()
        BEGIN
          SELECT 1;
        END;
        ALTER TABLE orders ADD COLUMN note text;
        """,
        """
        table shop.orders 1:2:6
          field shop.orders.id 3:3:3
          field shop.orders.total 4:4:4
        index by_total 7:7:7
        function shop.pay 8:8:12
        procedure refund 13:13:16
        field orders.note 17:17:17
        """,
    ),
    "a.vue": (
        """
        <template><p>function fake() {}</p></template>
        <script setup lang="ts" generic="T extends Array<string>">
        const count = ref(0)
        function save(draft: T) {}
        </script>
        """,
        """
        constant count 3:3:3
        function save 4:4:4
        """,
    ),
    "a.svelte": (
        """
        <script>
          export let title
          function toggle() {}
        </script>
        <h1>{title}</h1>
        """,
        """
        variable title 2:2:2
        function toggle 3:3:3
        """,
    ),
    "a.rst": (
        """
        =====
        Guide
        =====

        Install
        -------

        ::

            Code
            ----

        Use
        ---
        """,
        """
        heading Guide 1:2:14
          heading Guide.Install 5:5:11
          heading Guide.Use 13:13:14
        """,
    ),
    "a.yaml": (
        """
        services:
          # The site.
          web:
            ports:
              - target: 80
            limits: {memory: 1G}
        """,
        """
        key services 1:1:6
          key services.web 2:3:6
            key services.web.ports 4:4:5
              key services.web.ports.target 5:5:5
            key services.web.limits 6:6:6
              key services.web.limits.memory 6:6:6
        """,
    ),
    "a.json": (
        """
        {
          "scripts": {
            "build": "tsc"
          }
        }
        """,
        """
        key scripts 2:2:4
          key scripts.build 3:3:3
        """,
    ),
    "a.toml": (
        """
        name = "x"
        [tool.ruff]
        line-length = 120

        [[bin]]
        path = "a"
        """,
        """
        key name 1:1:1
        key tool.ruff 2:2:3
          key tool.ruff.line-length 3:3:3
        key bin 5:5:6
          key bin.path 6:6:6
        """,
    ),
    "flow.js": (
        """
        function stop(belt: Belt | null): void { if (belt !== null) {} }
        type Options = {| +speed: ?number |};
        export function start(belt: ?Belt, options: Options): void {
          const local = 1;
          for (const each of belt) {}
        }
        """,
        """
        function stop 1:1:1
        type Options 2:2:2
        function start 3:3:6
        """,
    ),
    "Receipt.cs": (
        """
        record Receipt(int TotalPence);
        """,
        """
        class Receipt 1:1:1
          property Receipt.TotalPence 1:1:1
        """,
    ),
    "Receipt.java": (
        """
        record Receipt(int totalPence) {}
        """,
        """
        class Receipt 1:1:1
          field Receipt.totalPence 1:1:1
        """,
    ),
    "shop.ts": (
        """
        class Shop {
          constructor(private till: Till, readonly name?: string, plain: number) {}
        }
        """,
        """
        class Shop 1:1:3
          method Shop.constructor 2:2:2
          field Shop.till 2:2:2
          field Shop.name 2:2:2
        """,
    ),
    "shop.php": (
        """
        <?php
        class Shop { function __construct(private Till $till, $plain) {} }
        """,
        """
        class Shop 2:2:2
          method Shop.__construct 2:2:2
          property Shop.till 2:2:2
        """,
    ),
    "shop.py": (
        """
        class Shop:
            def __init__(self, till):
                self.till = till
                other.name = 1
        """,
        """
        class Shop 1:1:4
          method Shop.__init__ 2:2:4
          field Shop.till 3:3:3
        """,
    ),
    "a.md": (
        """
        ---
        # no heading
        ---
        # Guide

        ```sh
        # no heading
        ```

        Install
        -------
        text

        # Index ##
        """,
        """
        heading Guide 4:4:12
          heading Guide.Install 10:10:12
        heading Index 14:14:14
        """,
    ),
}


def source(path):
    return dedent(FILES[path][0]).lstrip("\n").encode()


def row(definition):
    name = ".".join(filter(None, (definition.container, definition.name)))
    lines = f"{definition.first_line}:{definition.line}:{definition.last_line}"
    return f"{'  ' * definition.depth}{definition.kind} {name} {lines}"


EXPORTS = """\
const till = require("./till");
var total = require("./till").total;
const compiled = __importDefault(require("compiled"));
const debug = require("debug")("shop");
exports.LIMIT = exports.ringUp = void 0;
exports.ringUp = wrap(async () => {});
module.exports.LIMIT = 3;
exports.debug = debug;
exports.cart = require("./cart");
"""
ANNOTATED = """\
UCLASS()
class GAME_API AHero : public AActor
{
public:
    UFUNCTION(BlueprintCallable, meta=(Category="Moves"))
    void Jump(UPARAM(ref) int& Height);
REFLECT(name)
int Size() { return 1; }
};
"""


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.js", EXPORTS, {"debug", "ringUp", "LIMIT"}),
        ("a.ts", EXPORTS, {"debug", "ringUp", "LIMIT"}),
        ("a.lua", 'local a = require("a")\nlocal b = require "b"\nlimit = 3\n', {"limit"}),
        ("a.cpp", ANNOTATED, {"AHero", "Jump", "Size"}),
    ],
)
def test_exports_are_definitions_and_imports_and_annotations_are_none(path, text, names):
    assert sorted(each.name for each in outline(path, text.encode()).definitions) == sorted(names)
    assert {name.decode() for _, found in declared_names(path, text.encode()) for name in found} == names


@pytest.mark.parametrize("path", FILES)
def test_outline(path):
    found = outline(path, source(path))
    assert [row(definition) for definition in found.definitions] == dedent(FILES[path][1]).strip().split("\n")
    assert found.complete


@pytest.mark.parametrize("path", FILES)
def test_definitions_named_agrees_with_the_outline(path):
    everything = outline(path, source(path)).definitions
    for name in {"local", "absent", "", *(definition.name for definition in everything)}:
        expected = tuple(definition for definition in everything if definition.name == name)
        assert definitions_named(path, source(path), name).definitions == expected


@pytest.mark.parametrize("path", FILES)
def test_definitions_around_agrees_with_the_outline(path):
    text = source(path)
    everything, lines = outline(path, text).definitions, text.split(b"\n")
    for each in (it for it in everything if it.name.encode() in lines[it.line - 1]):
        at = sum(len(line) + 1 for line in lines[: each.line - 1]) + lines[each.line - 1].find(each.name.encode())
        assert each in definitions_around(path, text, [at]).definitions


@pytest.mark.parametrize(
    "path", [path for path in FILES if language_named(language_of(path)).kind in ("code", "prose")]
)
def test_no_definition_is_ruled_out_before_parsing(path):
    found = outline(path, source(path))
    names = {each.name for each in found.definitions if each.name.isidentifier() and each.name != "Companion"}
    assert {name for name in names if not may_define(language_named(found.language), source(path), name)} == set()


@pytest.mark.parametrize(
    ("path", "name", "signature"),
    [
        ("a.py", "send", "async def send(self, data: bytes) -> None"),
        ("a.go", "Run", "func (e *Engine[T]) Run(addr string) error"),
        ("a.js", "add", "export const add = (a, b)"),
        ("A.java", "run", "public void run()"),
        ("a.c", "MAX", "#define MAX(a, b)"),
        ("a.c", "start", "static char ** __init start(void)"),
        ("a.c", "node_t", "typedef struct node { ... } node_t"),
        ("cpp.h", "Get", "template <typename T> T& Cache<T>::Get(int key)"),
        ("A.cs", "Json", "namespace Acme.Json"),
        ("A.cs", "Reader", "public class Reader : IDisposable"),
        ("a.swift", "encode", "func encode() throws -> Data"),
    ],
)
def test_signature(path, name, signature):
    assert [found.signature for found in definitions_named(path, source(path), name).definitions] == [signature]


def test_a_statement_is_no_method_after_a_syntax_error():
    found = outline("a.js", b"function stop(belt: # Belt | null): void { if (belt !== null) {} while (x) {} }")
    assert ([definition.full_name for definition in found.definitions], found.complete) == (["stop"], False)


def test_a_header_is_c_or_cpp_by_its_text():
    assert [outline(path, source(path)).language for path in ("c.h", "cpp.h")] == ["c", "cpp"]


def test_unsupported_language():
    assert language_of("a.py/notes.txt") is None
    assert outline("a.zig", b"fn a") is None
    assert definitions_named("py", b"def a(): ...", "a") is None


def test_only_a_newline_ends_a_line():
    assert outline("a.py", "# é\u2028\f\ndef é(): ...".encode()).definitions[0].line == 2


def test_a_syntax_error_keeps_the_other_definitions():
    found = outline("a.py", b"def good(): ...\n\ndef bad(:\n")
    assert found.definitions[0].name == "good"
    assert not found.complete
