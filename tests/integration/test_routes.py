"""Routes, their clients and templates, in applications whose frameworks are not installed."""

import json
import re
from types import SimpleNamespace

import pytest
from support import Cache, Upstream
from support.navigation import listed, marked

DJANGO = {
    "site/urls.py": """\
from django.urls import include, path, re_path
from rest_framework.routers import DefaultRouter
from shop import views

router = DefaultRouter()
router.register("items", views.ItemViewSet, basename="item")
urlpatterns = [
    path("shop/", include("shop.urls")),
    re_path(r"^old/(?P<year>[0-9]{4})/?$", views.archive),
    path("v1/", include([path("", include(router.urls))])),
]
urlpatterns += [path(f"{each}/export/", views.archive) for each in views.KINDS]
old = [path("sale/", views.archive, name="sale")]
old = [path("", include((old, "old")))]
urlpatterns += old
""",
    "shop/__init__.py": "",
    "shop/urls.py": """\
from django.contrib.auth.decorators import login_required
from django.urls import path
from . import views

app_name = "shop"
urlpatterns = [
    path("carts/<int:id>/pay", login_required(views.pay), name="pay"),
    path("carts/<slug:name>/<slug:action>", views.archive),
    path("orders/", views.Orders.as_view(), name="orders"),
]
""",
    "shop/views.py": """\
from django.shortcuts import render
from django.views import View
from rest_framework import viewsets
from rest_framework.decorators import action

def pay(request, id):
    return render(request, "shop/cart.html")
def archive(request): ...
class Orders(View):
    def get(self, request): ...
    def post(self, request): ...
class ItemViewSet(viewsets.ReadOnlyModelViewSet):
    def list(self, request): ...
    @action(detail=True, methods=["post"])
    def mark_sold(self, request): ...
""",
    "shop/models.py": "class Order:\n    def grand_total(self): ...\nclass Invoice:\n    def grand_total(self): ...\n",
    "shop/money.py": "def format_price(value): ...\n",
    "shop/templatetags/prices.py": """\
from django import template
from shop.money import format_price
register = template.Library()

@register.filter(name="euros")
def in_euros(value):
    return format_price(value)
@register.simple_tag
def banner(): ...
""",
    "shop/templates/shop/cart.html": """\
{% include "shop/_line.html" %}
<form action="{% url 'shop:pay' 7 %}"> +pay
{# {% url 'shop:pay' 7 %} #}
{% banner %} +banner
""",
    "shop/templates/shop/_line.html": """\
{{ order.grand_total|euros }} ?total +euros
{{ invoice.grand_total }} euros
{{ "order.grand_total|euros" }}
""",
    "shop/tests/test_pay.py": """\
from django.urls import reverse

class Pay:
    def url(self, id):
        return "/shop/carts/%d/pay" % id
    def test_pay(self, id):
        self.client.post(f"/shop/carts/{id}/pay?now=1")  # +pay
        self.client.post(self.url(7))  # +pay
        self.client.post(reverse("shop:pay", args=[7]))  # +pay
        self.assertRedirects(None, "/shop/carts/7/pay")  # ?pay
""",
    "shop/tests/test_orders.py": """\
from django.urls import reverse

def test_orders(client):
    client.get("/shop/carts/mine/pay")
    client.get("/shop/orders/")
    client.post("/shop/orders/")  # +order
    client.get(reverse("shop:orders"))
    client.post(reverse("shop:orders"))  # +order
    client.post(reverse("item-mark-sold"))  # +sold
    client.post("/v1/items/3/mark_sold/")  # +sold
    client.get(reverse("old:sale"))  # +sale
""",
    "openapi.yaml": "openapi: 3.0.0\npaths:\n  /shop/orders/:\n    get:\n    post:\n",
}
FRONT = {
    "src/api.ts": """\
import axios from "axios";
const http = axios.create({ baseURL: "/shop" });
export const send = (path: string, options = {}) => fetch(`/shop${path}`, { ...options });
export const PATHS = { orders: "/shop/orders/" };
export function pay(id: number) {
  fetch(`/shop/carts/${id}/pay`, { method: "POST" }); // ?pay
  http.post<void>("/carts/" + id + "/pay"); // ?pay
  send(`/carts/${id}/pay`); // ?pay
  send("/orders/", { method: "POST" }); // ?order
  send("/orders/");
}
""",
    "src/page.ts": 'import { PATHS } from "./api";\nfetch(PATHS.orders, { method: "post" }); // ?order\n',
    "package.json": '{"dependencies": {"vue": "3"}}',
    "src/format.ts": "export function shorten(text: string) { return text; }\n",
    "src/Item.ts": "export class Item { priceTag() { return 1; } }\n",
    "src/Cart.vue": """\
<script setup>
import { shorten } from "./format"; // +shorten
</script>
<template>
  <p :title="shorten(name)"> +shorten
  {{ shorten(name) }}</p> +shorten
  {{ first().priceTag() }} ?price
</template>
""",
    "src/Cart.svelte": """\
<script>
import { shorten } from "./format"; // +shorten
</script>
<p>{shorten(name)}</p> +shorten
""",
}
PYTHON = {
    "blog/__init__.py": """\
from flask import Blueprint, Flask
posts = Blueprint("posts", __name__, url_prefix="/ignored")
admin = Blueprint("admin", __name__, url_prefix="/admin")
def create():
    app = Flask(__name__)
    app.register_blueprint(posts, url_prefix="/posts")
    posts.register_blueprint(admin)
""",
    "blog/views.py": """\
from blog import admin, posts

@posts.route("/<int:id>", methods=["GET", "POST"])
def show(id): ...
@admin.delete("/<path:rest>")
def purge(rest):
    url_for("posts.show")  # +show
class Feed:
    def get(self):
        url_for(".show")  # +show
posts.add_url_rule("/feed", view_func=Feed.as_view("feed"))
""",
    "api.py": """\
from fastapi import APIRouter, FastAPI
PREFIX = "/api"
app = FastAPI(); users = APIRouter(prefix="/users")
app.include_router(users, prefix=f"{PREFIX}/v2")

@users.get("/{id}")
def user(id): ...
@users.get("/me")
def me(): ...
""",
    "script.py": """\
import httpx, requests
BASE = "http://localhost:8000/api"
requests.request("GET", "{}/v2/users/me".format(BASE))  # +me
with httpx.Client(base_url=BASE) as api:
    api.get("/v2/users/me")  # +me
requests.get("https://api.example.org/api/v2/users/me")  # ?me
requests.get(f"{BASE}/v2/users/{other}")
""",
}
NODE = {
    "server/app.js": """\
const express = require("express");
const app = express();
const table = [{ path: "/books", router: require("./books") }];
table.forEach((each) => { app.use("/v1" + each.path, each.router); });
app.use(express.Router().use("/v2", require("./books")));
app.get("view engine"); const guards = []; app.use(guards);
app.get("/ping/:n?", (request, response) => {});
""",
    "server/books.js": """\
const router = require("express").Router();
function list() {}
function add() {}
router.route("/").get(list).post(guard(), wrap(add));
router.delete("/:id(\\\\d+)", guard(), add);
module.exports = router;
""",
    "nest/main.ts": 'import { NestFactory } from "@nestjs/core";\napp.setGlobalPrefix("nest");\n',
    "nest/cats.ts": """\
import { Controller, Get, Post } from "@nestjs/common";
@Controller("cats")
export class Cats {
  @Get(":id") find() {}
  @Post() create() {}
}
""",
    "web/package.json": '{"dependencies": {"next": "15"}}',
    "web/src/app/(shop)/api/[id]/route.ts": "function read() {}\nexport { read as GET };\nexport function PUT() {}\n",
    "web/src/app/docs/[[...slug]]/page.tsx": "export default function Docs() {}\n",
    "web/src/app/_private/page.tsx": "export default function Hidden() {}\n",
    "web/pages/api/old/index.js": "export default function old() {}\n",
}
GO = {
    "go.mod": "module shop\n",
    "main.go": """\
package main

import (
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
)

func show(w http.ResponseWriter, r *http.Request) {}
func guard() {}
func notes() http.Handler {
	r := chi.NewRouter()
	r.Route("/{id:[0-9]+}", func(r chi.Router) {
		r.With(guard).Put("/tags", show)
	})
	return r
}
func addUsers(group *gin.RouterGroup) { group.GET("/:id", guard, show) }
func up(g *gin.Engine) { g.Match([]string{"GET", "HEAD"}, "/up", show) }
func main() {
	root, inner := http.NewServeMux(), chi.NewRouter()
	inner.Mount("/notes", notes())
	root.Handle("/api/", http.StripPrefix("/api", inner))
	root.HandleFunc("POST /files/{name...}", show)
	addUsers(gin.Default().Group("/users"))
}
""",
    "echo.go": """\
package main

import ("net/http"; "github.com/labstack/echo/v4")

func init() { http.HandleFunc("/static/", show) }
func more() { echo.New().Group("/e").DELETE("/:id", show, guard) }
""",
    "gorilla.go": """\
package main

import "github.com/gorilla/mux"

func old() { mux.NewRouter().PathPrefix("/g").Subrouter().HandleFunc("/{id}", show).Methods("PATCH") }
""",
    "web/note.tmpl": """\
<form action="/files/{{ .Name }}" ?upload
  method="post">
<form method="POST" action="{{ route "/files/%s" .Name }}"> ?upload
<button data-url="/files/a?now=1"> ?upload
<button hx-post='/files/b'> ?upload
<a href="/files/a" data-method="post"> ?upload
<a href="/files/a"> <form action="/files/a"> <a hx-get="/files/a"> <img src="/files/a">
<form method="post" action="https://other.invalid/files/a"> <form method="post" action="//other.invalid/files/a">
""",
    "main_test.go": """\
package main

import ("net/http"; "net/http/httptest"; "fmt")

func TestTags() {
	httptest.NewRequest(http.MethodPut, fmt.Sprintf("/api/notes/%d/tags", 7), nil) // +tags
	httptest.NewRequest("GET", "/api/notes/7/tags", nil)
	httptest.NewRequest("PUT", "/api/notes/x/tags", nil)
}
""",
}
SPRING = {
    "src/main/java/Owners.java": """\
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.*;

interface Api { @DeleteMapping("/{id}") void remove(int id); }
@Controller
@RequestMapping("/owners")
class Owners implements Api {
    static final String EDIT = "/edit";
    @GetMapping({"/{id}", "/{id}" + EDIT})
    String show(int id) { return "owners/details"; }
    @RequestMapping(path = "/new", method = RequestMethod.POST)
    String add() { return "redirect:/owners"; }
    public void remove(int id) {}
}
class Owner { String getCity() { return ""; } }
""",
    "src/main/java/Pets.java": """\
import org.springframework.web.bind.annotation.*;

@RestController
@RequestMapping("api")
class Pets implements PetsApi {
    @Override public void deletePet(int id) {}
    @Override public void listPets() {}
    void addPet() {}
}
""",
    "src/main/resources/openapi.yml": """\
openapi: 3.0.1
paths:
  /pets:
    get:
      operationId: list-pets
      links: {next: {}}
        operationId: deletePet
    post:
      operationId: addPet
  /pets/{id}:
    delete:
      operationId: deletePet
""",
    "src/main/resources/application.properties": "server.servlet.context-path=/clinic/\n",
    "web/pets.js": 'fetch("http://localhost:9966/clinic/api/pets/" + id, { method: "DELETE" }); // +pet\n',
    "src/main/resources/templates/owners/details.html": """\
<p th:text="${owner.city}"></p> ?city
<form th:action="@{/owners/new}"> +add
""",
    "src/test/java/OwnersTest.java": """\
class OwnersTest {
    void test() {
        mvc.perform(post("/owners/new")); // +add
        mvc.perform(get("/owners/{id}", 1));
        mvc.perform(delete("/api/pets/1")); // +pet
    }
}
""",
}
RAILS = {
    "config/routes.rb": """\
Rails.application.routes.draw do
  root "photos#index"
  get "/top(/:page)" => "photos#index"
  namespace :admin do
    resources :photos, only: [:index, :update] do
      post :rotate, on: :member
      resource :caption, only: :show
    end
  end
  resource :search, only: :show
end
""",
    "app/controllers/photos_controller.rb": "class PhotosController\n  def index\n  end\nend\n",
    "app/controllers/admin/photos_controller.rb": "class Admin::PhotosController\n  def rotate\n  end\nend\n",
    "app/controllers/searches_controller.rb": "class SearchesController\n  def show\n  end\nend\n",
    "app/helpers/photos_helper.rb": "module PhotosHelper\n  def thumbnail(photo)\n  end\nend\n",
    "app/views/photos/index.html.erb": """\
<%= link_to thumbnail(photo), +thumbnail
  rotate_admin_photo_path(photo) %> +rotate
thumbnail <%# thumbnail %>
""",
    "spec/photos_spec.rb": 'post "/admin/photos/#{id}/rotate.json" # +rotate\n',
}
APPS = {"django": DJANGO, "front": FRONT, "python": PYTHON, "node": NODE, "chi": GO, "spring": SPRING, "rails": RAILS}
TABLES = {
    "django": """\
ANY /old/<year>  archive
ANY /sale/  archive
ANY /shop/carts/<int:id>/pay  pay
ANY /shop/carts/<slug:name>/<slug:action>  archive
GET /shop/orders/  Orders.get
POST /shop/orders/  Orders.post
GET /v1/items/  ItemViewSet.list
GET /v1/items/<pk>/  ItemViewSet
POST /v1/items/<pk>/mark_sold/  ItemViewSet.mark_sold
ANY /…/export/  archive""",
    "python": """\
GET /api/v2/users/me  me
GET /api/v2/users/{id}  user
GET /posts/<int:id>  show
POST /posts/<int:id>  show
DELETE /posts/admin/<path:rest>  purge
GET /posts/feed  Feed.get""",
    "node": """\
GET /api/[id]  read
PUT /api/[id]  PUT
ANY /api/old  old
GET /docs/[[...slug]]  Docs
POST /nest/cats  Cats.create
GET /nest/cats/:id  Cats.find
GET /ping/:n?
GET /v1/books  list
POST /v1/books  add
DELETE /v1/books/:id(\\d+)  add
GET /v2  list
POST /v2  add
DELETE /v2/:id(\\d+)  add""",
    "chi": """\
PUT /api/notes/{id:[0-9]+}/tags  show
DELETE /e/:id  show
POST /files/{name...}  show
PATCH /g/{id}  show
ANY /static/*  show
GET /up  show
HEAD /up  show
GET /users/:id  show""",
    "spring": """\
GET /api/pets  Pets.listPets
DELETE /api/pets/{id}  Pets.deletePet
POST /owners/new  Owners.add
DELETE /owners/{id}  Owners.remove
GET /owners/{id}  Owners.show
GET /owners/{id}/edit  Owners.show""",
    "rails": """\
GET /  PhotosController.index
GET /admin/photos  Admin.PhotosController
PATCH /admin/photos/:id  Admin.PhotosController
PUT /admin/photos/:id  Admin.PhotosController
POST /admin/photos/:id/rotate  Admin.PhotosController.rotate
GET /admin/photos/:photo_id/caption
GET /search  SearchesController.show
GET /top(/:page)  PhotosController.index""",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("routes")
    upstreams = [Upstream(folder / each) for each in APPS]
    for upstream, files in zip(upstreams, APPS.values(), strict=True):
        upstream.commit(files)
    with Cache(folder / "cache") as cache:
        yield cache.serve(*upstreams)


@pytest.mark.parametrize("app", TABLES)
def test_the_table_of_routes(server, app):
    head, table = server.call("find_symbol", name="/*", repo=app).text.split("\n\n")
    assert "\n".join(row.rpartition("  ")[0] for row in table.split("\n")[1:]) == TABLES[app]
    assert ("built at run time in 1 route" in head) == (app == "django")


@pytest.mark.parametrize(
    ("name", "handlers"),
    [
        ("POST /shop/carts/7/pay", {"shop/views.py:6": True}),
        ("https://shop.example.org/shop/carts/<int:id>/pay?x=1", {"shop/views.py:6": True}),
        ("/shop/carts/mine/pay", {"shop/views.py:8": True}),
        ("/old/2024", {"shop/views.py:8": True}),
        ("/old/24", {}),
        ("post /shop/orders/", {"shop/views.py:11": True}),
        ("POST /shop/orders", {"shop/views.py:11": False}),
        ("GET /api/v2/users/me", {"api.py:9": True}),
        ("GET /api/v2/users/:other", {"api.py:7": True}),
        ("PUT /api/v2/users/7", {}),
        ("GET /ping", {"server/app.js:7": True}),
        ("GET /docs/a/b", {"web/src/app/docs/[[...slug]]/page.tsx:1": True}),
        ("GET /top/2.json", {"app/controllers/photos_controller.rb:2": True}),
    ],
)
def test_a_request_leads_to_its_handler(server, name, handlers):
    assert listed(server.call("find_symbol", name=name, show="definitions")) == handlers


@pytest.mark.parametrize(
    ("name", "tag", "others"),
    [
        ("POST /shop/carts/7/pay", "pay", {}),
        ("views.pay", "pay", {"shop/urls.py:7": True}),
        ("Orders.post", "order", {"openapi.yaml:5": True}),
        ("mark_sold", "sold", {}),
        ("/sale/", "sale", {}),
        ("in_euros", "euros", {}),
        ("banner", "banner", {}),
        ("Order.grand_total", "total", {}),
        ("shorten", "shorten", {}),
        ("Item.priceTag", "price", {}),
        ("GET /posts/7", "show", {}),
        ("GET /api/v2/users/me", "me", {}),
        ("PUT /api/notes/1/tags", "tags", {}),
        ("POST /files/a", "upload", {}),
        ("Owners.add", "add", {}),
        ("DELETE /api/pets/1", "pet", {"src/main/resources/openapi.yml:11": False}),
        ("Owner.getCity", "city", {}),
        ("rotate", "rotate", {"config/routes.rb:6": False}),
        ("thumbnail", "thumbnail", {}),
    ],
)
def test_the_users_of_a_link_are_uses(server, name, tag, others):
    files = {path: text for each in APPS.values() for path, text in each.items()}
    reply = server.call("find_symbol", name=name, show="references", limit=20)
    uses = "\n## ".join(it for it in reply.text.split("\n## ") if not re.search(r"\n\((string|template|config)\b", it))
    assert listed(SimpleNamespace(text=uses)) == marked(files, tag) | others


def test_a_request_that_matches_nothing_gets_the_near_routes(server):
    text = server.call("find_symbol", name="/old/24", repo="django").text
    assert "Note: Near routes: ANY /old/<year>.\n" in f"{text}\n"


def test_the_overview_counts_routes_by_their_prefixes(server):
    text = server.call("list_files", repo="django", overview=True).text
    assert '\nRoutes (find_symbol with name="/*" lists them): /shop 4, /v1/items 3, /old 1, /sale 1, /… 1\n' in text


def _impact(cache, upstream, edits, *arguments, urls=()):
    upstream.commit(DJANGO)
    for path, (old, new) in edits.items():
        (upstream.path / path).write_text(DJANGO[path].replace(old, new))
    return json.loads(cache.cli("impact", *arguments, "--json", workspace=upstream.path, urls=urls).stdout)


def test_a_server_sees_an_edit_to_a_prefix_in_another_file(cache, upstream):
    upstream.commit({**PYTHON, "api.py": PYTHON["api.py"].replace('PREFIX = "/api"', "from names import PREFIX")})
    server = cache.serve(workspace=upstream.path)
    for prefix in ("/one", "/two", "/two"):
        (upstream.path / "names.py").write_text(f"\ufeffPREFIX = '{prefix}'\r\n", "utf-8")
        assert listed(server.call("find_symbol", name=f"{prefix}/v2/users/me", show="definitions")) == {
            "api.py:9": True
        }


def _breaks(answer):
    return {f"{each['path']}:{each['line']}": each["certain"] for each in answer["breaks"]}


def test_a_changed_route_breaks_the_clients_that_now_match_nothing(cache, upstream, tmp_path):
    front = Upstream(tmp_path / "front")
    front.commit(FRONT)
    cache.sync(front)
    edits = {
        "shop/urls.py": ('"orders/", views.Orders.as_view(), name="orders"', '"sales/", views.Orders.as_view()'),
        "shop/tests/test_orders.py": ('client.get("/shop/orders/")', 'client.get("/shop/sales/")'),
    }
    certain = [*(f"shop/tests/test_orders.py:{each}" for each in (6, 7, 8)), "openapi.yaml:4", "openapi.yaml:5"]
    possible = ["src/api.ts:9", "src/api.ts:10", "src/page.ts:2"]
    answer = _impact(cache, upstream, edits, urls=[front])
    assert _breaks(answer) == dict.fromkeys(certain, True) | dict.fromkeys(possible, False)


def test_a_moved_route_puts_its_test_first_and_a_guessed_request_of_any_word_is_no_break(cache, upstream):
    files = {
        "package.json": '{"dependencies": {"next": "15"}}',
        "app/[name]/route.ts": "export function GET() {}\n",
        "e2e/a.test.ts": "it('a', () => { cy.get('a'); sendRedirect('/8') })\n",
        "e2e/b.test.ts": "it('b', () => { fetch('/7') })\n",
    }
    upstream.commit(files)
    upstream.git("mv", "app/[name]", "app/files")
    answer = json.loads(cache.cli("impact", "--json", workspace=upstream.path).stdout)
    assert _breaks(answer) == {"e2e/b.test.ts:1": True}
    assert [(it["path"], it["distance"]) for it in answer["tests"]] == [("e2e/b.test.ts", 1)]


def test_a_route_that_moves_into_a_helper_breaks_nothing_for_certain(cache, upstream):
    edits = {
        "shop/urls.py": (
            'path("orders/", views.Orders.as_view(), name="orders")',
            '*login_required("orders", views.Orders)',
        )
    }
    lines = [*(f"shop/tests/test_orders.py:{each}" for each in (5, 6, 7, 8)), "openapi.yaml:4", "openapi.yaml:5"]
    assert _breaks(_impact(cache, upstream, edits)) == dict.fromkeys(lines, False)


def test_a_function_that_only_a_filter_calls_reaches_templates_views_and_tests(cache, upstream):
    answer = _impact(cache, upstream, {}, "format_price", "--depth=4")
    assert answer["tests"][0]["path"] == "shop/tests/test_pay.py"
    assert [(each["path"], each["handler"]) for each in answer["routes"]] == [("/shop/carts/<int:id>/pay", "pay")]
    assert {f"{hit['path']}:{line['number']}" for hit in answer["hits"] for line in hit["lines"]} == {
        "shop/templatetags/prices.py:7",
        "shop/templates/shop/_line.html:1",
        "shop/templates/shop/cart.html:1",
        "shop/views.py:7",
    }
