"""Go's and Java's imports lead into the installed packages, and into the toolchain's standard library."""

import math
import zipfile

import pytest
from support import Cache, Reply, Upstream
from support.library import ask, running_library
from support.navigation import listed, marked, place
from support.registry import pom_of

from acdc_mcp.settings import load_settings

KIT = "package kit\n\ntype Till struct{}\n\nfunc Open() *Till { return nil }\n"
INSTALLED = {
    "go/VERSION": "go1.22.1",
    "go/src/runtime/a.go": "package runtime\n",
    "go/src/io/io.go": "package io\n\ntype Closer interface {\n\tClose() error\n}\n",
    "go/src/os/file.go": "package os\n\ntype File struct{}\n\nfunc (f *File) Close() error { return nil }\n",
    "go/src/slices/slices.go": "package slices\n\nfunc Clone[S ~[]E, E any](s S) S { return s }\n",
    "modules/example.com/kit@v1.0.0/kit.go": f"{KIT}\nfunc (t *Till) Close() error {{ return nil }}\n",
    "modules/example.com/kit@v2.0.0/kit.go": f"{KIT}\n\nfunc (t *Till) Close() error {{ return nil }}\n",
    "jdk/release": 'JAVA_VERSION="21.0.2"\n',
    ".m2/repository/x/kit/1/kit-1.pom": pom_of("x:kit:1"),
    ".m2/repository/x/kit/1/kit-1.jar": "",
}
ARCHIVES = {
    "jdk/lib/src.zip": {
        "java.base/java/lang/Object.java": "package java.lang;\npublic class Object {}\n",
        "java.base/java/lang/Class.java": "package java.lang;\npublic final class Class<T> {}\n",
        "java.base/java/lang/ref/Reference.java": "package java.lang.ref;\npublic class Reference<T> {\n"
        "  public T get() { return null; }\n}\n",
    },
    ".m2/repository/x/kit/1/kit-1-sources.jar": {
        "x/Kit.java": "package x;\npublic class Kit {\n  public static <T> T make(Class<T> type) { return null; }\n"
        "  public static int count() { return 0; }\n}\n"
    },
}
FILES = {
    "go.mod": "module example.com/app\n\ngo 1.21\n\nrequire example.com/kit v1.0.0\n",
    "main.go": """\
package main

import (
	"io"
	"os"
	"slices"

	"example.com/kit"
)

type Drawer struct{}

func (Drawer) Close() error { return nil }

func shut(closer io.Closer, file *os.File, all []Drawer) {
	closer.Close()
	file.Close() // @file
	kit.Open().Close() // @till
	slices.Clone(all)[0].Close() // +close
}
""",
    "pom.xml": pom_of(
        "x:app:1",
        "<dependencies><dependency><groupId>x</groupId><artifactId>kit</artifactId><version>1</version>"
        "</dependency></dependencies>",
    ),
    "src/main/java/app/Shop.java": """\
package app;

import java.lang.ref.Reference;
import org.mockito.Mockito;
import x.Kit;

class Shop {
    void sell(int count) {}
    void sell(long count) {}

    void run(Reference<Shop> held) {
        held.get().sell(1); // +sell @get
        Kit.make(Shop.class).sell(Kit.count()); // +sell @make
        Mockito.mock(Shop.class).sell(1); // +sell
        sell(Kit.count() + 1L);
    }
}
""",
}


@pytest.fixture(scope="module")
def find(tmp_path_factory):
    home = tmp_path_factory.mktemp("installed")
    for path, text in INSTALLED.items():
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_text(text)
    (home / "jdk/lib").mkdir()
    for path, files in ARCHIVES.items():
        with zipfile.ZipFile(home / path, "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
    app = Upstream(home / "app")
    app.commit(FILES)
    folders = {"HOME": "", "USERPROFILE": "", "GOROOT": "go", "GOMODCACHE": "modules", "JAVA_HOME": "jdk"}
    with pytest.MonkeyPatch.context() as patch, Cache(home / "cache") as cache:
        for variable, folder in folders.items():
            patch.setenv(variable, str(home / folder))
        settings = load_settings({"workspace": str(app.path), "standard_libraries": "true"}, cache.variables())
        with running_library(settings) as library:
            yield lambda **arguments: Reply(ask(library, "find_symbol", math.inf, **arguments), False)


@pytest.mark.parametrize(("name", "tag"), [("Drawer.Close", "close"), ("Shop.sell(int)", "sell")])
def test_installed_types_decide_what_a_call_means(find, name, tag):
    assert listed(find(name=name, show="callers")) == marked(FILES, tag)


@pytest.mark.parametrize(
    ("name", "tag", "source", "definition"),
    [
        ("Close", "file", "pkg:std/go@1.22.1", "os/file.go:5"),
        ("Close", "till", "pkg:golang/example.com/kit@v1.0.0", "kit.go:7"),
        ("get", "get", "pkg:std/java@21.0.2", "java.base/java/lang/ref/Reference.java:3"),
        ("make", "make", "pkg:maven/x/kit@1", "x/Kit.java:3"),
    ],
)
def test_a_definition_is_found_in_the_version_that_is_installed(find, name, tag, source, definition):
    reply = find(name=name, show="definitions", at=place(FILES, tag))
    assert ([each for each, _ in reply.hits], listed(reply)) == ([source], {definition: True})
